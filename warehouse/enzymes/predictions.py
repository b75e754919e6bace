"""The step `enzyme_predictions`: answer for each structure and protein whose evidence is new."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import pyarrow.compute as pc

from warehouse.basics.hashing import hash_values
from warehouse.build.tasks import run_tasks, split_by_size
from warehouse.enzymes.families import TemplateFacts
from warehouse.enzymes.identify import MATCH_COLUMNS, Evidence, answers, of_sequences, of_structures
from warehouse.enzymes.methods.joining import LEAST_PROBABILITY
from warehouse.enzymes.reference.build import read_nomenclature
from warehouse.enzymes.reference.index import TASK_RESIDUES, Reference
from warehouse.enzymes.reference.proteins import read_proteins
from warehouse.enzymes.steps import PREDICTIONS_STEP, reference_index
from warehouse.enzymes.tables import PROTEIN_ENZYMES, STRUCTURE_ENZYMES
from warehouse.ingest.formats.enzyme.nomenclature import Nomenclature
from warehouse.ingest.loading.targets import read_stored
from warehouse.ingest.tables.sequences import ENZYME_NUMBERS, PROTEINS
from warehouse.sites.matching.rewriting import split, workers_for
from warehouse.sites.matching.templates import Templates
from warehouse.sites.tables import SITE_PROBABILITIES
from warehouse.sql import connect
from warehouse.store import Addition, Snapshot, Table, Writer, write_unless_few
from warehouse.store.indexes import Index

# A new template changes only the structures in which it has a match that counts.
_STRUCTURES = """
    with matches as (
        select
            structure_id,
            md5(string_agg(
                concat_ws(' ', candidate_id, probability, templates.family, ec, geometry_hash),
                ',' order by rank
            )) as match_hash
        from internal.site_probabilities
        join templates using (template_id)
        where probability >= $1
        group by structure_id
    )
    select structure_id, atom_count, concat(content_hash, geometry_hash, match_hash)
    from structures
    left join matches using (structure_id)
"""


class Task(NamedTuple):
    table: Table
    snapshot: Snapshot  # the files of its inputs
    hashes: dict[str, str]  # of each input
    reference: Index
    numbers: Snapshot
    templates: Snapshot | None = None


def run(writer: Writer, jobs: int | None) -> str:
    snapshot = writer.snapshot
    reference, numbers = reference_index(snapshot, writer.settings), snapshot.only([ENZYME_NUMBERS])
    names = snapshot.read(ENZYME_NUMBERS).sort_by("ec").to_pydict()
    method = hash_values(PREDICTIONS_STEP.version, reference.content, names)
    with connect(snapshot) as session:
        structures = session.rows(_STRUCTURES, [LEAST_PROBABILITY])
    columns = ["accession", "length", "sequence_hash"]
    proteins = read_proteins(snapshot, columns, curated=False).to_pydict().values()

    sizes, hashes = _pending(writer, STRUCTURE_ENZYMES, structures, method)
    tasks = [
        Task(STRUCTURE_ENZYMES, p.snapshot, _of(hashes, p.ids), reference, numbers, p.templates)
        for p in split(writer, hashes, sizes)
    ]
    structure_count = len(hashes)
    sizes, hashes = _pending(writer, PROTEIN_ENZYMES, zip(*proteins, strict=True), method)
    tasks += [
        Task(
            PROTEIN_ENZYMES,
            snapshot.narrowed([PROTEINS], ids),
            _of(hashes, ids),
            reference,
            numbers,
        )
        for ids in split_by_size(hashes, sizes.__getitem__, TASK_RESIDUES)
    ]
    for table, done, rows in run_tasks(
        _answer, tasks, description="Naming", jobs=workers_for(tasks, jobs)
    ):
        writer.retire(table, table.key[0], done)
        writer.adopt(table, rows)
        writer.checkpoint()
    return f"looked at {structure_count:,} structures and {len(hashes):,} uncurated proteins"


def _of(hashes: Mapping[str, str], ids: Iterable[str]) -> dict[str, str]:
    return {name: hashes[name] for name in ids}


def _pending(
    writer: Writer, table: Table, inputs: Iterable[tuple], method: str
) -> tuple[dict[str, int], dict[str, str]]:
    """The size and hash of each input that lacks a current answer. Retires those of no input."""
    key = table.key[0]
    done = dict(
        zip(*writer.snapshot.read(table, [key, "input_hash"]).to_pydict().values(), strict=True)
    )
    sizes, hashes = {}, {}
    for name, size, content in inputs:
        if done.pop(name, None) != (wanted := hash_values(method, content)):
            sizes[name], hashes[name] = size, wanted
    writer.retire(table, key, done)
    return sizes, hashes


def _answer(task: Task) -> tuple[Table, list[str], Addition]:
    table, nomenclature = task.table, read_nomenclature(task.numbers)
    found = dict(answers(_evidence(task, nomenclature), nomenclature))
    records = [
        row | {table.key[0]: name, "input_hash": input_hash}
        for name, input_hash in task.hashes.items()
        for row in [row for row in found.get(name, ()) if row["is_confident"]] or [{"rank": 0}]
    ]
    rows = write_unless_few(task.snapshot.storage, table, table.from_records(records))
    return table, list(task.hashes), rows


def _evidence(task: Task, nomenclature: Nomenclature) -> Iterator[Evidence]:
    snapshot, ids = task.snapshot, list(task.hashes)
    reference = Reference(task.reference.local())
    if task.templates is None:
        rows = snapshot.read(PROTEINS, ["accession", "sequence"], keys=ids).to_pydict()
        return of_sequences(reference, *rows.values()) if reference else iter(())
    matches = snapshot.read(SITE_PROBABILITIES, MATCH_COLUMNS, keys=ids)
    matches = matches.filter(pc.field("probability") >= LEAST_PROBABILITY)
    if not reference:
        ids = matches["structure_id"].unique().to_pylist()
    facts = TemplateFacts(_read_templates(task.templates), nomenclature)
    return of_structures(reference, read_stored(snapshot, ids), matches, facts)


_read_templates = functools.lru_cache(maxsize=1)(Templates.read)
