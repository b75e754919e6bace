"""The step `candidates`: search each structure with the templates that it has not yet met."""

import functools
import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.basics.errors import BatchError, WarehouseError
from warehouse.basics.lazy import lazily
from warehouse.build.tasks import run_tasks
from warehouse.ingest.tables.sites import TEMPLATES
from warehouse.ingest.tables.structures import STRUCTURES
from warehouse.sites.index.part import Stretch
from warehouse.sites.matching.ranking import ranked
from warehouse.sites.matching.rewriting import TASK_ATOMS, Part, part_of, split, workers_for
from warehouse.sites.matching.templates import Templates
from warehouse.sites.steps import CANDIDATES_STEP
from warehouse.sites.tables import CANDIDATES, SEARCHES, SITE_PROBABILITIES
from warehouse.store import DataFile, Snapshot, Writer, write_file
from warehouse.store.settings import SearchSettings, Settings

with lazily():
    import polars as pl

    from warehouse.sites.annotation import recutting
    from warehouse.sites.index import directory, excerpt
    from warehouse.sites.matching import pipeline

MOST_INDEXED_TEMPLATES = 8
INDEXED_TASK_ATOMS = 10 * TASK_ATOMS


class Task(NamedTuple):
    """To search with the templates of later revisions than some structures have reached."""

    part: Part
    reached: int
    stretch: Stretch | None  # where the index has them


class Result(NamedTuple):
    candidates: DataFile | None
    probabilities: DataFile | None
    ranked: list[str]  # the structures whose earlier probabilities these replace
    searched: list[str]
    failures: list[WarehouseError]


class Backlog:
    """Which structures have not yet met which templates.

    Ingest retires the searches of changed structures, and the candidates of changed templates. So
    a structure lacks just the templates of later revisions than its search has reached.
    """

    def __init__(self, snapshot: Snapshot, settings: SearchSettings) -> None:
        columns = ["template_id", "revision", "origin", "source_structure_id"]
        templates = snapshot.read(TEMPLATES, columns)
        self.revisions = templates["revision"].to_pylist()
        self.revision = max(self.revisions, default=0)
        options = json.dumps(msgspec.to_builtins(settings))
        self.method = {"settings": options, "version": CANDIDATES_STEP.version}
        rows = snapshot.read(
            STRUCTURES, ["structure_id", "geometry_hash", "atom_count"]
        ).to_pydict()
        self.hashes = dict(zip(rows["structure_id"], rows["geometry_hash"], strict=True))
        self.sizes = dict(zip(rows["structure_id"], rows["atom_count"], strict=True))
        is_current = (pc.field("settings") == self.method["settings"]) & (
            pc.field("version") == self.method["version"]
        )
        rows = snapshot.read(SEARCHES).filter(is_current).to_pydict()
        self.reached = dict(zip(rows["structure_id"], rows["template_revision"], strict=True))
        past = zip(rows["snapshots"], rows["template_revisions"], strict=True)
        self._past = dict(zip(rows["structure_id"], past, strict=True))
        self.pending: dict[int, list[str]] = {}  # by the revision reached
        for structure_id in sorted(self.sizes):
            if (reached := self.reached.get(structure_id, 0)) < self.revision:
                self.pending.setdefault(reached, []).append(structure_id)
        # Those cut from a structure that has not been searched as it is now.
        self.perhaps_outdated = [
            row["template_id"]
            for row in templates.filter(pc.field("origin").isin(["residues", "sites"])).to_pylist()
            if (source := row["source_structure_id"]) in self.sizes and source not in self.reached
        ]

    def history(self, structure_id: str, snapshot: int) -> dict[str, list[int]]:
        """The columns of `searches` from which `site_arrivals` tells when a match was found."""
        snapshots, revisions = self._past.get(structure_id, ([], []))
        return {
            "snapshots": [*snapshots, snapshot],
            "template_revisions": [*revisions, self.revision],
        }


def explain(snapshot: Snapshot, settings: Settings) -> str:
    backlog = Backlog(snapshot, settings.search)
    parts = [
        f"{len(ids):,} structures with {sum(r > reached for r in backlog.revisions):,} templates"
        for reached, ids in sorted(backlog.pending.items())
    ]
    return f"would search {' and '.join(parts) or 'nothing'}"


def run(writer: Writer, jobs: int | None) -> str:
    settings = writer.settings.search
    backlog, recut = Backlog(writer.snapshot, settings), 0
    if backlog.perhaps_outdated and (
        recut := recutting.cut_again(writer, backlog.perhaps_outdated)
    ):
        writer.commit()
        backlog = Backlog(writer.snapshot, settings)
    tasks = [task for reached in backlog.pending for task in _tasks(writer, backlog, reached)]
    jobs = workers_for(tasks, jobs)
    searched = found = 0
    failures: list[WarehouseError] = []
    for result in run_tasks(_search, tasks, description="Searching", jobs=jobs):
        rows = [
            {
                "structure_id": name,
                "geometry_hash": backlog.hashes[name],
                "template_revision": backlog.revision,
            }
            | backlog.method
            | backlog.history(name, writer.snapshot.number + 1)
            for name in result.searched
        ]
        afresh = [name for name in result.searched if name not in backlog.reached]
        writer.retire(CANDIDATES, "structure_id", afresh)
        writer.retire(SITE_PROBABILITIES, "structure_id", [*afresh, *result.ranked])
        writer.retire(SEARCHES, "structure_id", result.searched)
        writer.adopt(CANDIDATES, result.candidates)
        writer.adopt(SITE_PROBABILITIES, result.probabilities)
        writer.add(SEARCHES, SEARCHES.from_records(rows))
        writer.checkpoint()
        searched += len(rows)
        found += result.candidates.rows if result.candidates else 0
        failures += result.failures
    outcome = (
        f"searched {searched:,} of {len(backlog.sizes):,} structures; {found:,} new candidates"
    )
    outcome += f"; {recut:,} templates cut again from revised structures" * bool(recut)
    if failures:
        writer.commit()
        raise BatchError(failures, outcome)
    return outcome


def _tasks(writer: Writer, backlog: Backlog, reached: int) -> Iterator[Task]:
    """The index is asked once for each template, so for many the tables are quicker."""
    ids = backlog.pending[reached]
    if sum(revision > reached for revision in backlog.revisions) <= MOST_INDEXED_TEMPLATES:
        located = directory.locate(writer.snapshot).filter(pl.col("structure_id").is_in(ids))
        for stretch in directory.stretches(writer.storage, located.to_arrow(), INDEXED_TASK_ATOMS):
            own = located["structure_id"].gather(stretch.rows).to_list()
            yield Task(part_of(writer, own), reached, stretch)
        ids = located.filter(pl.col("part").is_null())["structure_id"].to_list()
    yield from (Task(part, reached, None) for part in split(writer, ids, backlog.sizes))


def _search(task: Task) -> Result:
    part, reached, stretch = task
    templates, families = _read_templates(part.templates, reached)
    batches: Iterable[pipeline.StructureBatch]
    if stretch:
        searcher = pipeline.prepared(templates, part.settings)
        batches = excerpt.excerpts(stretch, searcher, assemblies=part.settings.assemblies)
    else:
        batches = [pipeline.read_batch(part.snapshot, part.ids, part.settings)]
    scored: list[pa.Table] = []
    failures: list = []

    def candidates() -> Iterator[pa.Table]:
        for batch in batches:
            matcher = pipeline.Matcher(templates, batch, part.settings)
            for rows in matcher.search(failures):
                scored.append(matcher.score(rows))
                yield rows

    found = write_file(part.snapshot.storage, CANDIDATES, candidates())
    ids, probabilities = [], None
    if scored:
        rows = pa.concat_tables(scored)
        ids = rows["structure_id"].unique().to_pylist()
        if reached:  # their earlier matches are ranked again, among the new ones
            earlier = part._replace(ids=ids).stored().select(rows.column_names)
            rows = pa.concat_tables([rows, earlier.cast(rows.schema)])
        probabilities = write_file(
            part.snapshot.storage, SITE_PROBABILITIES, [ranked(rows, families)]
        )
    failed = {failure.structure_id for failure in failures}
    return Result(found, probabilities, ids, [n for n in part.ids if n not in failed], failures)


@functools.lru_cache(maxsize=1)
def _read_templates(snapshot: Snapshot, reached: int) -> tuple[Templates, pa.Table]:
    """Those of later revisions, and the family of every template."""
    rows = snapshot.read(TEMPLATES, ["template_id", "family", "revision"])
    later = rows["template_id"].filter(pc.greater(rows["revision"], reached))
    return Templates.read(snapshot, later.to_pylist()), rows
