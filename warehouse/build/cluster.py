"""Send tasks to a Dask cluster, whose workers share the store's folder or reach its bucket."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from warehouse.basics.errors import StoreError, WarehouseError
from warehouse.basics.lazy import lazily
from warehouse.build.tasks import Pool, using_pool
from warehouse.store.storage import Folder, Storage

with lazily():
    import distributed

CONNECT_SECONDS = 10
WAIT_SECONDS = 600  # for a first worker, which a batch system may still be starting


@contextmanager
def on_cluster(address: str, storage: Storage) -> Iterator[None]:
    """Within this block, `run_tasks` uses the scheduler at `address`, or in that scheduler file."""
    if not find_spec("distributed"):
        raise WarehouseError(
            "--scheduler needs the `cluster` extra; get it with: pip install 'dask[distributed]'"
        )
    place = {"scheduler_file" if Path(address).is_file() else "address": address}
    try:
        client = distributed.Client(**place, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WarehouseError(f"no Dask scheduler answers at {address} ({error})") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
            found = client.run(_describe_worker, storage)
        except TimeoutError as error:
            raise WarehouseError(f"the scheduler at {address} has no workers") from error
        except (ImportError, RuntimeError) as error:
            raise WarehouseError(
                f"a worker cannot run warehouse; is it installed there? ({error})"
            ) from error
        except StoreError as error:
            raise WarehouseError(f"a worker cannot reach the store: {error}") from error
        for worker, state in found.items():
            if state != _describe_worker(storage):
                raise WarehouseError(
                    f"worker {worker} must be able to write to {storage}, and have the same version"
                )
        pool = Pool(
            executor=client.get_executor(pure=False),
            size=lambda: sum(client.nthreads().values()),
            stop=lambda running: [future.cancel() for future in running],
            deaths=(distributed.KilledWorker, distributed.client.FutureCancelledError),
            shares_files=isinstance(storage, Folder),
        )
        with using_pool(pool):
            yield


def _describe_worker(storage: Storage) -> tuple[bool, str]:
    return storage.is_shared_with_writer(), metadata.version("protein-warehouse")
