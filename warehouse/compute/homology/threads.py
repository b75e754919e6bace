"""Spread kernels that release the GIL over threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

# Small enough to balance threads and to let Ctrl-C through, large enough to hide the overhead.
_CHUNK = 256


def map_chunks(work: Callable[[int, int], T], count: int, jobs: int) -> list[T]:
    """`work(start, stop)` for consecutive pieces of `range(count)`; there is at least one."""
    if count <= _CHUNK:
        return [work(0, count)]
    starts = range(0, count, _CHUNK)
    with ThreadPoolExecutor(jobs) as pool:
        return list(pool.map(work, starts, [*starts[1:], count]))
