"""The cores that this process may use, and how one of our own is tuned."""

import ctypes
import gc
import os

from warehouse.basics.errors import WarehouseError
from warehouse.basics.lazy import lazily

with lazily():
    import loky

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


class JobsError(WarehouseError, ValueError):
    """A user's mistake to a `Warehouse`, and a bad argument to a function on arrays."""


def core_count(jobs: int | None) -> int:
    """The number of workers or threads: `jobs`, or else every core that this process may use."""
    if jobs is not None and jobs < 1:
        raise JobsError(f"jobs must be at least 1, not {jobs}")
    return jobs or loky.cpu_count()


def tune_own_process() -> None:
    """For the program and its workers. One that only imports the package is left alone."""
    # Libraries make many objects as they load, and none of them is garbage.
    gc.set_threshold(400_000)
    # glibc would hand each large array back to the system, and fault the next one in page by page.
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 2**25)
        mallopt(_M_TRIM_THRESHOLD, 2**27)


def aws_environment() -> dict[str, str]:
    """What says where a bucket is, and who asks."""
    return {name: value for name, value in sorted(os.environ.items()) if name.startswith("AWS_")}
