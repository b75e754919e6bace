"""Run independent tasks on all cores."""

import atexit
import gc
import itertools
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeVar

from warehouse.basics.errors import WarehouseError
from warehouse.basics.interrupts import Hold
from warehouse.basics.lazy import lazily
from warehouse.basics.process import aws_environment, core_count, tune_own_process
from warehouse.basics.progress import track

with lazily():
    from multiprocessing import resource_tracker

    import loky
    import threadpoolctl

Task = TypeVar("Task")
Result = TypeVar("Result")

# Each worker has one core, so the libraries in it must not start pools of their own.
_WORKER_ENVIRONMENT = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"), "1"
)
# loky would take the libraries that a worker loads for a leak, and restart it with a warning.
_WORKER_ENVIRONMENT |= {"LOKY_MAX_MEMORY_LEAK_SIZE": "4e9"}
# Starting the workers takes longer than a search, so they wait for a notebook's next call.
_IDLE_SECONDS = 300


class Pool(NamedTuple):
    """Workers, on this machine or on a cluster."""

    executor: Executor
    size: Callable[[], int]
    stop: Callable[[set[Future]], object]  # gives up the running tasks
    deaths: tuple[type[BaseException], ...]  # how it reports a task that kills its worker
    shares_files: bool = True  # whether a worker can open what this process can


_cluster: ContextVar[Pool | None] = ContextVar("cluster", default=None)


@contextmanager
def using_pool(pool: Pool) -> Iterator[None]:
    token = _cluster.set(pool)
    try:
        yield
    finally:
        _cluster.reset(token)


def workers_share_files() -> bool:
    return (pool := _cluster.get()) is None or pool.shares_files


def run_tasks(
    work: Callable[[Task], Result],
    tasks: Iterable[Task],
    *,
    description: str,
    jobs: int | None = None,
    total: int | None = None,
) -> Iterator[Result]:
    """Yield `work(task)` for each task as it finishes. Tasks are drawn only as workers free up.

    A cluster runs a task again if its worker dies, so `work` may only write files of new names.
    """
    if isinstance(tasks, Sequence):
        total = len(tasks)
    tasks = iter(tasks)
    first = list(itertools.islice(tasks, 2))
    tasks, work = itertools.chain(first, tasks), partial(_on_one_core, work)
    cluster = _cluster.get()
    if len(first) < 2 or jobs == 1 or (cluster is None and core_count(jobs) == 1):
        return track(map(work, tasks), description, total)
    with Hold():
        pool = cluster or _local_pool(core_count(jobs))
    return track(_run_in_pool(work, tasks, pool), description, total)


def _on_one_core(work: Callable[[Task], Result], task: Task) -> Result:
    """Small matrices are slower on several threads, and would round differently."""
    with _thread_pools(len(sys.modules)).limit(limits=1, user_api="blas"):
        return work(task)


@lru_cache(maxsize=1)
def _thread_pools(module_count: int) -> Any:
    """Finding the libraries takes milliseconds, so it is done again only after new imports."""
    return threadpoolctl.ThreadpoolController()


def split_by_size(
    items: Iterable[Task],
    size: Callable[[Task], float],
    limit: float,
    is_good_end: Callable[[Task], bool] = lambda _: False,
) -> Iterator[list[Task]]:
    """`items` in runs whose sizes just reach `limit`, or half of it at a good end."""
    part: list[Task] = []
    total = 0.0
    for item in items:
        part.append(item)
        total += size(item)
        if total >= limit or (2 * total >= limit and is_good_end(item)):
            yield part
            part, total = [], 0
    if part:
        yield part


def _local_pool(workers: int) -> Pool:
    # Unlike multiprocessing, loky needs no `if __name__ == "__main__"` in the caller's script.
    executor = loky.get_reusable_executor(
        workers,
        timeout=_IDLE_SECONDS,
        env=_WORKER_ENVIRONMENT | aws_environment(),  # if that changes, new workers start
        initializer=_start_worker,
        initargs=(os.getpid(),),
    )
    return Pool(
        executor, lambda: workers, lambda _: executor.shutdown(kill_workers=True), (BrokenExecutor,)
    )


def _run_in_pool(
    work: Callable[[Task], Result], tasks: Iterator[Task], pool: Pool
) -> Iterator[Result]:
    running: set[Future[Result]] = set()
    try:
        while True:
            for task in itertools.islice(tasks, max(2 * max(pool.size(), 1) - len(running), 0)):
                with Hold(), _deaf_children():
                    running.add(pool.executor.submit(work, task))
            if not running:
                return
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
    except pool.deaths as error:
        raise WarehouseError(
            "a worker process died, perhaps for lack of memory; run the command again to go on, "
            "with a lower --jobs if it recurs"
        ) from error
    finally:
        if running:
            pool.stop(running)


@contextmanager
def _deaf_children() -> Iterator[None]:
    """Workers started meanwhile inherit this, so Ctrl-C cannot hit them in their imports."""
    resource_tracker.ensure_running()  # or the first worker's start does, which unblocks the signal
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker(parent: int) -> None:
    _follow_parent(parent)
    tune_own_process()
    atexit.register(gc.freeze)  # as the program does, to end sooner


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""

    def exit_when_orphaned() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_when_orphaned, daemon=True).start()
