"""The first search after an installation compiles its kernels, and should be seen to."""

import logging
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from warehouse.basics.progress import waiting
from warehouse.compute.jit import is_compiled

Task = TypeVar("Task")
Result = TypeVar("Result")

logger = logging.getLogger(__name__)


def run_compiled(
    kernel: Callable[..., Any],
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    run: Callable[[Callable[[Task], Result], Sequence[Task]], Iterable[Result]],
) -> list[Result]:
    """`run(work, tasks)`. If `kernel` is new, one task goes first, so that it compiles once."""
    if not tasks or is_compiled(kernel):
        return list(run(work, tasks))
    logger.info("Compiling the search for this machine. That is done once, in about 20 seconds.")
    with waiting("Compiling"):
        first = work(tasks[0])
    return [first, *run(work, tasks[1:])]
