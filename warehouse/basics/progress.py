"""Progress bars, which are shown only if stderr is a terminal."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from warehouse.basics.lazy import lazily

with lazily():
    from rich import console, progress

Item = TypeVar("Item")


def track(items: Iterable[Item], description: str, total: int | None) -> Iterator[Item]:
    """Yield `items` beneath a progress bar."""
    if not sys.stderr.isatty():
        return iter(items)
    stderr = console.Console(stderr=True)
    return iter(progress.track(items, description, total=total, console=stderr, transient=True))


@contextmanager
def waiting(description: str) -> Iterator[None]:
    """A moving bar and a clock, for work whose parts cannot be counted."""
    if not sys.stderr.isatty():
        yield
        return
    columns = (description, progress.BarColumn(), progress.TimeElapsedColumn())
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        bar.add_task(description, total=None)
        yield


@contextmanager
def byte_progress(name: str, done: int, total: int | None) -> Iterator[Callable[[int], None]]:
    """A bar for one large download, and the function that moves it on."""
    is_main = threading.current_thread() is threading.main_thread()
    if not (sys.stderr.isatty() and is_main and (total or 0) > 2**22):
        yield lambda _: None
        return
    columns = (*progress.Progress.get_default_columns(), progress.DownloadColumn())
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        yield partial(bar.advance, bar.add_task(name, completed=done, total=total))
