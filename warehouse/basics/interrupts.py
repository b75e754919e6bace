"""Make Ctrl-C a plain `KeyboardInterrupt`, raised soon and only where it does no harm.

Python raises it in whatever code runs next. Numba crashes if that is one of its callbacks, an
import or a clean-up is left half done, and DuckDB turns it into errors of its own.
"""

import inspect
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType

RETRY_SECONDS = 0.02

_stoppers: list[Callable[[], object]] = []


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


class Hold:
    """Within this block, Ctrl-C waits for its end or for `let_through`."""

    def __init__(self) -> None:
        self._handler = signal.getsignal(signal.SIGINT) if _is_main_thread() else None
        self.is_waiting = False

    def __enter__(self) -> None:
        if callable(self._handler):
            signal.signal(signal.SIGINT, self)

    def __exit__(self, *_: object) -> None:
        if callable(self._handler):
            signal.signal(signal.SIGINT, self._handler)
            self._deliver()

    def __call__(self, *_: object) -> None:
        self.is_waiting = True

    def _deliver(self) -> None:
        if self.is_waiting and callable(self._handler):
            self.is_waiting = False
            self._handler(signal.SIGINT, inspect.currentframe())

    @staticmethod
    def let_through() -> None:
        """Raise a Ctrl-C that is being held: this is a safe place in long work."""
        if _is_main_thread() and isinstance(hold := signal.getsignal(signal.SIGINT), Hold):
            hold._deliver()


@contextmanager
def stopping(stop: Callable[[], object]) -> Iterator[None]:
    """Have Ctrl-C call `stop` from another thread. Python sees signals only between calls."""
    if not _is_main_thread():  # the work of other threads is not what the user means to stop
        yield
        return
    _stoppers.append(stop)
    try:
        yield
    finally:
        _stoppers.remove(stop)


class _Watch:
    """The signal's handler, and a thread that acts while the main one cannot."""

    def __init__(self) -> None:
        self.has_arrived = self._is_postponed = False
        self._outer_frames = set(_stack(inspect.currentframe()))

    def __call__(self, _: int, frame: FrameType | None) -> None:
        self.has_arrived = True
        self._is_postponed = any(map(_is_fragile, set(_stack(frame)) - self._outer_frames))
        if not self._is_postponed:
            raise KeyboardInterrupt

    def follow(self, signals: socket.socket) -> None:
        while True:
            try:
                if not (numbers := signals.recv(64)):
                    return
            except TimeoutError:
                numbers = b""
            if signal.SIGINT in numbers:
                signals.settimeout(RETRY_SECONDS)
                for stop in list(_stoppers):
                    with suppress(Exception):  # it may be ending just now
                        stop()
            elif self._is_postponed:
                self._is_postponed = False
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _is_fragile(frame: FrameType) -> bool:
    """Imports and clean-ups end by themselves, and `stopping` ends a query."""
    module = frame.f_globals.get("__name__", "")
    is_brief = frame.f_code.co_name in ("_find_and_load", "__enter__", "__exit__", "__del__")
    # Polars' core calls back into Python to make a data type, and panics if that fails.
    is_callback = module.startswith("polars.datatypes") or frame.f_code.co_name == "collect_schema"
    return (
        is_brief or is_callback or module.partition(".")[0] in ("weakref", "_weakrefset", "duckdb")
    )


@contextmanager
def interruptible() -> Iterator[None]:
    """After a Ctrl-C this block ends in `KeyboardInterrupt`, whatever a library made of it.

    A program's own handler of the signal is left in charge.
    """
    outer = signal.getsignal(signal.SIGINT)
    is_usual = outer is signal.default_int_handler or isinstance(outer, _Watch)
    if not (is_usual and _is_main_thread()):
        yield
        return
    watch, (receiver, sender) = _Watch(), socket.socketpair()
    thread = threading.Thread(target=watch.follow, args=[receiver], daemon=True)
    sender.setblocking(False)
    outer_descriptor = signal.set_wakeup_fd(sender.fileno(), warn_on_full_buffer=False)
    try:
        signal.signal(signal.SIGINT, watch)
        thread.start()
        yield
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt) or not watch.has_arrived:
            raise
    finally:
        signal.signal(signal.SIGINT, late := Hold())
        signal.set_wakeup_fd(outer_descriptor)
        sender.close()
        with suppress(RuntimeError):  # it was never started
            thread.join()
        receiver.close()
        signal.signal(signal.SIGINT, outer)
    if watch.has_arrived or late.is_waiting:
        raise KeyboardInterrupt
