"""The page of a `scan`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from warehouse.basics.confidence import CONFIDENT, CONFIDENT_PLDDT, CONFIDENT_PROBABILITY
from warehouse.basics.errors import WarehouseError
from warehouse.enzymes.pages.table import STATES, enzyme_table, tallies, with_answers
from warehouse.ingest.formats.enzyme.nomenclature import Nomenclature
from warehouse.ingest.formats.templates.library import ORIGIN
from warehouse.ingest.loading.targets import Target
from warehouse.report.page import write_page
from warehouse.report.parts import Block, Notice, Page, Section, Terms, failure_notices
from warehouse.report.wording import capitalised, counted, percent, plural, some
from warehouse.sites.pages.scenes import make_scenes
from warehouse.sites.search.request import Request


class Scanned(NamedTuple):
    request: Request
    targets: Sequence[Target]
    titles: Mapping[str, str | None]  # of every input that was scanned
    failures: Sequence[WarehouseError]
    reference_size: int
    nomenclature: Nomenclature
    doubtful: int  # rows left out for their pLDDT


def write_scan_page(path: Path, scanned: Scanned, rows: pl.DataFrame) -> None:
    rows = _with_every_input(rows, scanned)
    found, floor = rows.filter("is_confident"), scanned.request.min_probability or 0
    if len(scanned.titles) == 1:
        subject = "Scan of " + ": ".join(filter(None, rows.select("structure_id", "title").row(0)))
        title, findings = _of_one(rows, floor)
    else:
        subject = "Scan" + f" of {len(scanned.titles):,} inputs" * bool(scanned.titles)
        title, findings = _of_many(found, list(scanned.titles))
        title += f", at a probability of {floor:g} or more" * (floor > CONFIDENT_PROBABILITY)
    sections = _answers(scanned, rows)
    if found["structure_id"].n_unique() < len(scanned.titles):
        heading = "What to try next" + " where nothing was found" * bool(len(found))
        sections.append(Section(heading, "", [_advice(scanned)]))
    sections.append(Section("How it was scanned", "", [_method(scanned)]))
    warnings = failure_notices(scanned.failures)
    if scanned.doubtful:
        text = f"Left out for a pLDDT under {CONFIDENT_PLDDT}: {counted(scanned.doubtful, 'site')}."
        warnings.append(
            Notice(f"{text} To see all, add", f"--min-probability {CONFIDENT_PROBABILITY}")
        )
    write_page(path, Page(title, subject, findings, sections, warnings))


def _with_every_input(rows: pl.DataFrame, scanned: Scanned) -> pl.DataFrame:
    """A batch has its altered sites first, and its empty inputs last."""
    schema = dict.fromkeys(["structure_id", "title"], pl.String)
    inputs = pl.DataFrame(list(scanned.titles.items()), schema, orient="row")
    templates = pl.DataFrame(scanned.request.templates.rows)
    sources = templates.select("template_id", source="source_structure_id")
    rows = inputs.join(rows, on="structure_id", how="left", maintain_order="left_right")
    rows = rows.join(sources, on="template_id", how="left", maintain_order="left")
    if len(inputs) == 1:
        return rows
    order = [~pl.col("is_confident"), pl.col("site_state").ne_missing("altered")]
    return rows.sort(order, nulls_last=True, maintain_order=True)


def _answers(scanned: Scanned, rows: pl.DataFrame) -> list[Section]:
    is_batch, request = len(scanned.titles) > 1, scanned.request
    if not is_batch and rows["rank"].is_null().all():
        return []
    placed = rows.with_columns(pl.when(pl.col("chain").is_not_null()).then("residue_indexes"))
    scenes = make_scenes(request.snapshot, scanned.targets, request.templates.unweighted(), placed)
    blocks: list[Block] = [enzyme_table(rows, scenes, scanned.nomenclature)]
    if not is_batch:
        return [Section("The evidence", "", blocks)]
    summary = tallies(rows, len(scanned.titles), scanned.nomenclature)
    return [Section("Summary", "", [summary]), Section("Each input", "", blocks)]


def _of_one(rows: pl.DataFrame, floor: float) -> tuple[str, list[str]]:
    found = with_answers(rows.filter("is_confident"))
    if found.is_empty():
        return _of_none(floor)
    named = (
        found.drop_nulls("ec")
        .group_by("answer", "ec", maintain_order=True)
        .agg(
            pl.first("ec_probability"),
            pl.col("site_state").drop_nulls().unique(maintain_order=True),
        )
    )
    states = [state for state in STATES if state in found["site_state"]]
    count = found["site_state"].count()
    sites = f"{'an ' * (count == 1)}{some(states)} {plural(count, 'site')}"
    are_all_placed = bool(states) and all(map(len, named["site_state"]))
    title = some(named["answer"].to_list(), 3) + f", with {sites}" * are_all_placed
    if named.is_empty():
        title = f"{capitalised(sites if states else 'a site')}, of no enzyme that can be named"
    sentences = []
    for name, number, sure, own in named.rows():
        site = f"; its site is {some(own) or 'not confidently placed'}" * (not are_all_placed)
        sentences.append(
            f"{name}: " * (len(named) > 1) + f"EC {number}, {percent(sure)} sure{site}."
        )
    if changes := found["changes"].drop_nulls().unique(maintain_order=True).to_list():
        sentences.append(f"{capitalised(some(changes, 2))}.")
    if "altered" in states:
        sentences.append("An altered site may be inactive.")
    return title, [" ".join(sentences)] if sentences else []


def _of_none(floor: float) -> tuple[str, list[str]]:
    if floor > CONFIDENT_PROBABILITY:
        return f"Nothing has a probability of {floor:g} or more", []
    return "No enzyme found", [
        "No site is confident, and no enzyme can be named. That does not rule one out: it may "
        "be of a kind that neither the library nor the reference has."
    ]


def _of_many(found: pl.DataFrame, inputs: Sequence[str]) -> tuple[str, list[str]]:
    if not inputs:
        return "Nothing could be scanned", []
    answered, findings = set(found["structure_id"]), []
    altered = found.filter(site_state="altered")["structure_id"].unique(maintain_order=True)
    if count := len(altered):
        verb = plural(count, "has", "have")
        findings.append(
            f"{count:,} {verb} an altered site, and may be inactive: {some(altered.to_list())}."
        )
    if empty := [name for name in inputs if name not in answered]:
        findings.append(f"Nothing was found in {len(empty):,}: {some(empty)}.")
    if len(found):
        false = (1 - found["probability"]).sum()
        findings.append(f"Expected number of false hits: {false:.1f}, of {len(found):,}.")
    named = found.drop_nulls("ec")["structure_id"].n_unique()
    return f"Enzymes named in {named:,} of {len(inputs):,} inputs", findings


def _advice(scanned: Scanned) -> Terms:
    request, advice = scanned.request, {}
    if (request.min_probability or 0) > CONFIDENT_PROBABILITY:
        advice["Ask for less"] = "Leave out `--min-probability`."
    if request.top is None:
        advice["See weak matches"] = "Add `--top 5`. Most of those will be chance."
    if scanned.targets and ORIGIN not in request.templates.rows["origin"].to_pylist():
        advice["Use more templates"] = "Add `--library mcsa`, which needs the `mcsa` extra."
    advice["Use more relatives"] = (
        "For all of Swiss-Prot, run `warehouse fetch reference` and `warehouse build enzymes`."
    )
    if scanned.targets:
        advice["Test a hunch"] = (
            "If you expect certain residues, `warehouse check` says what is amiss."
        )
    else:
        advice["Use a structure"] = (
            "Scan a predicted model, whose shape can show what its sequence cannot."
        )
    return Terms("", advice)


def _method(scanned: Scanned) -> Terms:
    request, templates = scanned.request, pl.DataFrame(scanned.request.templates.rows)
    size = scanned.reference_size
    terms = {"Library": _library(templates)} if scanned.targets else {}
    terms["Reference"] = (
        f"The store's {counted(size, 'curated protein or chain', 'curated proteins and chains')}."
        if size
        else "None: the store has no curated proteins, so names come from shape alone."
    )
    limits = [
        *[f"each input's best {request.top}"] * bool(request.top),
        *[f"a probability of {request.min_probability or 0:g} or more"]
        * (request.min_probability is not None),
    ]
    terms["Shown"] = f"{capitalised(', with '.join(limits) or f'sites with {CONFIDENT}')}."
    return Terms("", terms)


def _library(templates: pl.DataFrame) -> str:
    if templates.is_empty():
        return "None, so names come from relatives alone."
    shipped = len(templates.filter(origin=ORIGIN))
    sources = {
        "from M-CSA, the Mechanism and Catalytic Site Atlas": shipped,
        "of the store's own": len(templates) - shipped,
    }
    said = [f"{counted(count, 'template')} {source}" for source, count in sources.items() if count]
    tolerance, rmsd = (
        " to ".join(dict.fromkeys(f"{end:g}" for end in templates[name].sort()[[0, -1]]))
        for name in ("tolerance", "max_rmsd")
    )
    return (
        f"{', and '.join(said)}. A match has each distance within {tolerance} Å of its template's, "
        f"and an RMSD of at most {rmsd} Å."
    )
