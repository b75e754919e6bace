"""Make Ctrl-C stop a query. Python handles signals only between calls, and a query is one call."""

import contextlib
import signal
import socket
import sys
import threading


def watch_for_ctrl_c() -> None:
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.fileno())

    def watch() -> None:
        with sender:
            while number := receiver.recv(1):
                module = sys.modules.get("warehouse.sql.connection")
                if number[0] == signal.SIGINT and module:
                    with contextlib.suppress(Exception):  # a session may be closing just now
                        module.interrupt_sessions()

    threading.Thread(target=watch, daemon=True).start()
