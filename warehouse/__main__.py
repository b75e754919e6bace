"""The program. It takes charge of Ctrl-C before it loads anything."""

import gc
import signal
import sys

from warehouse.interrupts import interruptible


def run() -> None:
    try:
        with interruptible():
            from warehouse.cli import OWN_PROCESS, main
        main(prog_name="warehouse", obj=OWN_PROCESS)
    except KeyboardInterrupt:
        sys.exit("\nAborted!")
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        gc.freeze()  # or Python would look through the libraries' objects several times more


if __name__ == "__main__":
    run()
