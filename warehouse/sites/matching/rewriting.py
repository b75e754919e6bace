"""Write some structures' rows of `site_probabilities` anew, without a search."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa

from warehouse.build.tasks import run_tasks, split_by_size
from warehouse.ingest.tables.structures import GEOMETRY_TABLES, STRUCTURES
from warehouse.sites.matching.templates import TEMPLATE_TABLES
from warehouse.sites.tables import CANDIDATES, SITE_PROBABILITIES
from warehouse.store import DataFile, Snapshot, Writer, write_file
from warehouse.store.settings import SearchSettings

TASK_ATOMS = 400_000  # as the search's, so that a task reads one file of each table
ROWS_AT_A_TIME = 60_000


class Part(NamedTuple):
    """Some structures, and the files that may hold their rows."""

    snapshot: Snapshot
    ids: list[str]
    templates: Snapshot
    settings: SearchSettings

    def stored(self) -> pa.Table:
        shared = [c.name for c in SITE_PROBABILITIES.columns if c.type == "varchar" and c.repeats]
        return self.snapshot.read(SITE_PROBABILITIES, keys=self.ids, encoded=shared)

    def candidates(self, columns: Sequence[str]) -> Iterator[pa.Table]:
        parts = filter(len, self.snapshot.read_parts(CANDIDATES, columns, keys=self.ids))
        return map(pa.concat_tables, split_by_size(parts, len, ROWS_AT_A_TIME))


def part_of(writer: Writer, ids: list[str]) -> Part:
    files = writer.snapshot.narrowed([*GEOMETRY_TABLES, CANDIDATES, SITE_PROBABILITIES], ids)
    return Part(files, ids, writer.snapshot.only(TEMPLATE_TABLES), writer.settings.search)


def split(writer: Writer, ids: Collection[str], sizes: dict[str, int]) -> Iterator[Part]:
    parts = split_by_size(sorted(ids), sizes.__getitem__, TASK_ATOMS)
    return (part_of(writer, part) for part in parts)


def workers_for(parts: Sequence[object], jobs: int | None) -> int | None:
    """For two parts, workers would take longer to start than they save."""
    return jobs if len(parts) > 2 else 1


def rewrite(
    writer: Writer, ids: Collection[str], make: Callable[[Part], pa.Table], jobs: int | None
) -> int:
    """Give these structures the rows that `make` returns. Returns their number."""
    sizes = writer.snapshot.read(STRUCTURES, ["structure_id", "atom_count"], keys=ids).to_pydict()
    tasks = [(make, part) for part in split(writer, ids, dict(zip(*sizes.values(), strict=True)))]
    count = 0
    for done, file in run_tasks(
        _write, tasks, description="Scoring", jobs=workers_for(tasks, jobs)
    ):
        writer.retire(SITE_PROBABILITIES, "structure_id", done)
        writer.adopt(SITE_PROBABILITIES, file)
        writer.checkpoint()
        count += file.rows if file else 0
    return count


def _write(task: tuple[Callable[[Part], pa.Table], Part]) -> tuple[list[str], DataFile | None]:
    make, part = task
    return part.ids, write_file(part.snapshot.storage, SITE_PROBABILITIES, [make(part)])
