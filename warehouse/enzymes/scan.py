"""`scan`: which enzyme each input is, where its site lies, and whether that is intact."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.basics.confidence import CONFIDENT_PLDDT, CONFIDENT_PROBABILITY
from warehouse.basics.errors import InputError, WarehouseError
from warehouse.basics.lazy import lazily
from warehouse.basics.outputs import destination
from warehouse.build.tasks import run_tasks, split_by_size
from warehouse.enzymes.families import TemplateFacts
from warehouse.enzymes.identify import Evidence, answers, of_sequences, of_structures
from warehouse.enzymes.inputs import Inputs, Name, find_inputs
from warehouse.enzymes.methods.joining import LEAST_PROBABILITY
from warehouse.enzymes.reference.build import has_curated, read_nomenclature, write_index
from warehouse.enzymes.reference.index import TASK_RESIDUES, Reference
from warehouse.enzymes.steps import reference_index
from warehouse.enzymes.tables import STRUCTURE_ENZYMES
from warehouse.ingest.formats.enzyme.nomenclature import Nomenclature
from warehouse.ingest.formats.templates.package import package_folder
from warehouse.ingest.loading.targets import Titles, file_titles, read_targets, stored_titles
from warehouse.ingest.tables.sequences import PROTEINS
from warehouse.ingest.tables.sites import SITES, TEMPLATES
from warehouse.sites.matching.pipeline import Matcher, as_batch
from warehouse.sites.matching.ranking import ranked
from warehouse.sites.matching.templates import Templates
from warehouse.sites.search import matches
from warehouse.sites.search.request import LEARNED_SCORES, Request
from warehouse.sites.search.templates import scan_templates
from warehouse.sites.tables import SITE_PROBABILITIES
from warehouse.store import Snapshot
from warehouse.store.settings import Settings

with lazily():
    from warehouse.enzymes.pages import scan as page

# Any column of `ANSWER` can be named here.
COLUMNS = (
    *("structure_id", "rank", "enzyme_name", "ec", "ec_probability", "site_state", "changes"),
    *("residues", "roles", "ligands", "chain", "homologue", "homologue_identity", "evidence"),
    *("family", "probability", "rmsd", "is_confident", "min_plddt", "other_families"),
    "template_id",
)
NAMES_SHOWN = 50  # of the inputs in which nothing was found

_GET_REFERENCE = "`warehouse fetch reference` and `warehouse build enzymes`"

logger = logging.getLogger(__name__)


class Task(NamedTuple):
    inputs: matches.Task | dict[str, str]  # structures, or sequences by id
    reference: Reference
    nomenclature: Nomenclature
    floor: float  # of the probability of a row
    top: int | None


class Result(NamedTuple):
    rows: pa.Table
    failures: list[WarehouseError]
    titles: Titles  # of files


def scan(
    request: Request, names: Sequence[Name], library: str | None, settings: Settings
) -> pl.DataFrame:
    request.check()
    is_default = request.min_probability is None and request.top is None
    floor = CONFIDENT_PROBABILITY if is_default else request.min_probability or 0.0
    inputs = find_inputs(request.snapshot, names, request.jobs)
    with _reference(request.snapshot, settings) as reference:
        if not (reference_size := len(reference)):
            inputs = _without_reference(inputs)
        if inputs.structures:
            request = request._replace(templates=_templates(request.snapshot, library, reference))
        parts: list[matches.Task | dict[str, str]] = [
            *matches.search_tasks(
                request.snapshot, inputs.structures, request.templates, request.settings
            ),
            *map(dict, split_by_size(inputs.sequences.items(), lambda s: len(s[1]), TASK_RESIDUES)),
        ]
        nomenclature = read_nomenclature(request.snapshot)
        tasks = [Task(part, reference, nomenclature, floor, request.top) for part in parts]
        if inputs.structures and request.templates.rows:
            results = matches.run_searches(_scan, tasks, "Scanning", request.jobs)
        else:
            results = list(run_tasks(_scan, tasks, description="Scanning", jobs=request.jobs))
    failures = sorted((failure for result in results for failure in result.failures), key=str)
    rows = pl.DataFrame(pa.concat_tables([result.rows for result in results] or [_rows([], None)]))
    ids = [*sorted(target.structure_id for target in inputs.structures), *inputs.sequences]
    order = pl.col("structure_id").cast(pl.Enum(list(dict.fromkeys(ids))))
    rows = rows.with_columns(pl.col("rank").cast(pl.Int64)).sort(order, "rank")
    doubtful = _warn_of_doubtful(rows) if is_default else 0
    rows = rows.filter("is_confident") if is_default else rows
    scanned = _scanned(inputs, failures)
    _summarise(rows, scanned, floor)
    failures = [*inputs.failures, *failures]
    request.write_superposed(inputs.structures, rows)
    if request.report:
        known = inputs.descriptions | stored_titles(request.snapshot, inputs.structures)
        known |= {name: title for result in results for name, title in result.titles.items()}
        titles = {name: known[name] for name in scanned}
        facts = (titles, failures, reference_size, nomenclature, doubtful)
        about = page.Scanned(request, inputs.structures, *facts)
        page.write_scan_page(destination(request.report), about, rows)
    return request.result(rows, COLUMNS, failures)


@contextmanager
def _reference(snapshot: Snapshot, settings: Settings) -> Iterator[Reference]:
    """The stored index or, since a scan changes nothing in the store, one for this run."""
    if not (snapshot.row_count(PROTEINS) or snapshot.row_count(SITES)):
        yield Reference(None)
    elif (index := reference_index(snapshot, settings)).is_whole():
        yield Reference(index.local())
    elif not has_curated(snapshot):
        yield Reference(None)
    else:
        logger.info("Indexing the reference for this run; `warehouse build enzymes` would keep it.")
        with tempfile.TemporaryDirectory(prefix="warehouse-") as scratch:
            write_index(snapshot, Path(scratch))
            yield Reference(Path(scratch))


def _without_reference(inputs: Inputs) -> Inputs:
    if inputs.structures:
        logger.info("Named from geometry alone; to name more, run %s.", _GET_REFERENCE)
    cause = f"the store has no curated proteins to compare a sequence with; run {_GET_REFERENCE}"
    refused = [InputError(name, cause) for name in inputs.sequence_files if inputs.sequences]
    return inputs._replace(sequences={}, failures=[*inputs.failures, *refused])


def _templates(snapshot: Snapshot, library: str | None, reference: Reference) -> Templates:
    if library or snapshot.row_count(TEMPLATES) or package_folder() or not reference:
        return scan_templates(snapshot, library)
    logger.info("Named from homologues alone; the `mcsa` extra adds templates of sites.")
    return Templates()


def _scan(task: Task) -> Result:
    failures: list[WarehouseError] = []
    titles: Titles = {}
    if isinstance(task.inputs, dict):
        found = None
        evidence = of_sequences(task.reference, list(task.inputs), list(task.inputs.values()))
    else:
        found, evidence = _search(task, task.inputs, failures, titles)
    records = [
        row | {"structure_id": name}
        for name, rows in answers(evidence, task.nomenclature)
        for row in rows[: task.top]
        if row["probability"] >= task.floor
    ]
    return Result(_rows(records, found), failures, titles)


def _search(
    task: Task, search: matches.Task, failures: list[WarehouseError], titles: Titles
) -> tuple[pa.Table | None, Iterator[Evidence]]:
    if not (tables := read_targets(search.snapshot, search.targets, failures)):
        return None, iter(())
    titles |= file_titles(tables)
    found = None
    if search.templates.rows:
        matcher = Matcher(search.templates, as_batch(tables, search.settings), search.settings)
        found = matches.scored_matches(matcher, matcher.search(failures))
    if found is not None:
        # A less probable match changes neither which ones lead their sites, nor their ranks.
        found = found.filter(pc.field("probability") >= min(task.floor, LEAST_PROBABILITY))
    found = ranked(found, search.templates.rows) if found else None
    facts = TemplateFacts(search.templates, task.nomenclature)
    given = SITE_PROBABILITIES.from_records([]) if found is None else found
    evidence = of_structures(task.reference, tables, given, facts)
    failed = {getattr(failure, "structure_id", None) for failure in failures}
    return found, (one for one in evidence if one.protein.name not in failed)


def _rows(records: list[dict], found: pa.Table | None) -> pa.Table:
    """With what the report needs of each row's match, and its learned scores."""
    rows = STRUCTURE_ENZYMES.from_records(records)
    types = {"atom_indexes": pa.list_(pa.int32())} | dict.fromkeys(LEARNED_SCORES, pa.float64())
    for name, kind in types.items():
        column = pa.nulls(len(rows), kind)
        if found is not None:
            places = pc.index_in(rows["candidate_id"], found["candidate_id"].combine_chunks())
            column = found[name].take(places).cast(kind)
        rows = rows.append_column(name, column)
    return rows


def _warn_of_doubtful(rows: pl.DataFrame) -> int:
    if doubtful := (~rows["is_confident"] & (rows["min_plddt"] < CONFIDENT_PLDDT)).sum():
        message = "%d left out for a pLDDT under %d; --min-probability %g shows them"
        logger.warning(message, doubtful, CONFIDENT_PLDDT, CONFIDENT_PROBABILITY)
    return int(doubtful)


def _scanned(inputs: Inputs, failures: Sequence[WarehouseError]) -> list[str]:
    failed = {getattr(f, "structure_id", None) or getattr(f, "path", None) for f in failures}
    scanned = [
        t.structure_id for t in inputs.structures if not {t.structure_id, str(t.path)} & failed
    ]
    return [*scanned, *inputs.sequences]


def _summarise(rows: pl.DataFrame, scanned: Sequence[str], floor: float) -> None:
    answered = set(rows["structure_id"])
    if empty := [name for name in scanned if name not in answered]:
        listed = ", ".join(empty[:NAMES_SHOWN])
        if len(empty) > NAMES_SHOWN:
            listed += f" and the {len(empty) - NAMES_SHOWN:,} others that have no row"
        limit = f" with a probability of {floor:g} or more" * bool(floor)
        logger.info("No site found%s, and no enzyme named, in: %s", limit, listed)
    if len(rows) and len(scanned) > 1:
        logger.info(
            "Rows: %d, for %d of %d inputs; named: %d; altered: %d. "
            "Expected number of false hits: %.1f",
            *(len(rows), len(answered), len(scanned)),
            *(rows["ec"].count(), (rows["site_state"] == "altered").sum()),
            (1 - rows["probability"]).sum(),
        )
