"""Find a motif in the stored structures: through the index, and in the tables where it has none."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.basics.chemistry import AMINO_ACIDS
from warehouse.basics.errors import WarehouseError
from warehouse.basics.process import core_count
from warehouse.basics.progress import track
from warehouse.compute.columns import encode, offsets_of, with_columns
from warehouse.compute.search import StructureBatch
from warehouse.compute.search.matches import Matches
from warehouse.ingest.loading.targets import Target
from warehouse.sites.index.directory import stretches
from warehouse.sites.index.excerpt import excerpts
from warehouse.sites.index.part import Stretch
from warehouse.sites.index.sieve_kernels import sift
from warehouse.sites.matching.pipeline import Matcher, read_batch
from warehouse.sites.search.compiling import run_compiled
from warehouse.sites.search.matches import Task, run_searches, scored_matches, search_tasks
from warehouse.sites.search.motif import Motif
from warehouse.store import Snapshot

LEAST_THREAD_ATOMS = 10_000_000
NOTICEABLE_ATOMS = 20_000_000  # in the tables, they take about a second

logger = logging.getLogger(__name__)


class Wanted(NamedTuple):
    motif: Motif
    min_probability: float
    top: int | None  # only so many need describing, if the geometry alone ranks them
    is_by_rmsd: bool


class Found(NamedTuple):
    rows: list[pa.Table]
    matches: int  # described or not
    structures: int
    failures: list[WarehouseError]

    @classmethod
    def joined(cls, parts: Iterable["Found"]) -> "Found":
        rows, matches, structures, failures = list(zip(*parts, strict=True)) or [()] * 4
        failed = sorted((failure for own in failures for failure in own), key=str)
        return cls([part for own in rows for part in own], sum(matches), sum(structures), failed)


def find(snapshot: Snapshot, directory: pa.Table, wanted: Wanted, jobs: int | None) -> Found:
    motif, threads = wanted.motif, core_count(jobs)
    share = max(pc.sum(directory["atom_count"]).as_py() / threads, LEAST_THREAD_ATOMS)
    indexed = list(stretches(snapshot.storage, directory, share))
    results = run_compiled(sift, partial(_in_index, wanted), indexed, partial(_in_threads, threads))
    found, is_left = [], np.ones(len(directory), bool)
    for stretch, result in zip(indexed, results, strict=True):
        if result is not None:
            found.append(result)
            is_left[stretch.rows] = False
    others = targets_of(directory.filter(is_left))
    if sum(target.atoms for target in others) > NOTICEABLE_ATOMS:
        logger.info(
            "%d structures are not indexed; run `warehouse build motif_index`.", len(others)
        )
    tasks = list(search_tasks(snapshot, others, motif.templates, motif.settings)) if others else []
    found += run_searches(partial(_in_tables, wanted), tasks, "Searching", jobs)
    return Found.joined(found)


def targets_of(directory: pa.Table) -> list[Target]:
    columns = (directory[name].to_pylist() for name in ("structure_id", "atom_count"))
    return [Target(name, None, atoms) for name, atoms in zip(*columns, strict=True)]


def _in_threads(
    threads: int, work: Callable[[Stretch], Found | None], tasks: Sequence[Stretch]
) -> list[Found | None]:
    """Workers would take longer to start than the whole search."""
    with ThreadPoolExecutor(threads) as pool:
        results = pool.map(work, tasks) if min(len(tasks), threads) > 1 else map(work, tasks)
        try:
            return list(track(results, "Searching", len(tasks)))
        finally:
            pool.shutdown(cancel_futures=True)


def _in_index(wanted: Wanted, stretch: Stretch) -> Found | None:
    """None if `vacuum` has just deleted the part."""
    searcher, assemblies = wanted.motif.searcher, wanted.motif.settings.assemblies
    batches = excerpts(stretch, searcher, assemblies=assemblies)
    with suppress(FileNotFoundError):
        return Found.joined(_in_batch(wanted, batch) for batch in batches)
    return None


def _in_tables(wanted: Wanted, task: Task) -> Found:
    ids = [target.structure_id for target in task.targets]
    return _in_batch(wanted, read_batch(task.snapshot, ids, task.settings))


def _in_batch(wanted: Wanted, batch: StructureBatch) -> Found:
    motif, owners = wanted.motif, [np.zeros(0, np.int32)]
    failures: list = []
    matcher = Matcher(motif.templates, batch, motif.settings)

    def matches() -> Iterator[Matches]:
        for part in matcher.searcher.matches(batch, failures):
            part = motif.fullest(part, batch)
            owners.append(part.structure)
            yield part

    chosen = _best(wanted, matches()) if wanted.top else matches()
    rows = scored_matches(matcher, matcher.searcher.rows(batch, chosen))
    if rows is None:
        return Found([], 0, 0, failures)
    rows = _with_version_and_chain(rows, matcher, batch)
    owner = np.concatenate(owners)
    if wanted.min_probability:
        rows = rows.filter(pc.greater_equal(rows["probability"], wanted.min_probability))
        owner, _ = encode(rows["structure_id"])
    return Found([rows], len(owner), len(np.unique(owner)), failures)


def _best(wanted: Wanted, parts: Iterable[Matches]) -> list[Matches]:
    """The `top`, and any that are as good as the last of them."""
    best: list[Matches] = []
    for part in parts:
        both = Matches.joined([*best, part])
        score = both.rmsd(wanted.motif.searcher.templates)
        # The RMSD that is reported is computed anew, and may differ in its last digits.
        least, most = score - 1e-4, score + 1e-4
        if not wanted.is_by_rmsd:
            least, most = (wanted.motif.log_rate(both.template, rmsd) for rmsd in (least, most))
        best = [both.take(least <= np.sort(most)[: wanted.top][-1])]
    return best


def _with_version_and_chain(rows: pa.Table, matcher: Matcher, batch: StructureBatch) -> pa.Table:
    """A match's chain is that of its first amino acid."""
    templates = matcher.searcher.templates
    version = pc.index_in(rows["template_id"].cast(pa.string()), templates.ids).to_numpy()
    is_protein = np.array(
        [not names or bool(names & AMINO_ACIDS.keys()) for names, *_ in templates.classes]
    )
    leading = templates.atom_class[templates.offsets[:-1, None] + templates.leading.clip(0)]
    first = (
        offsets_of(templates.residue_count[version])[:-1] + is_protein[leading].argmax(1)[version]
    )
    chain = batch.chain[batch.locate(rows)[2][first]]
    return with_columns(
        rows, version=version, chain=pa.array(batch.chains, pa.string()).take(chain)
    )
