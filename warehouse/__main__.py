"""The program. It takes charge of Ctrl-C before it loads anything."""

import gc
import signal
import sys

from warehouse.basics.interrupts import interruptible
from warehouse.basics.lazy import lazily
from warehouse.basics.process import tune_own_process

with lazily():
    from warehouse import cli


def run() -> None:
    try:
        with interruptible():
            tune_own_process()
            main = cli.main
        main(prog_name="warehouse")
    except KeyboardInterrupt:
        sys.exit("\nAborted!")
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        gc.freeze()  # or Python would look through the libraries' objects several times more


if __name__ == "__main__":
    run()
