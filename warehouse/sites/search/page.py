"""The table of matches with its 3D view, and the page of a `scan` or a `search`."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from warehouse.basics.confidence import CONFIDENT
from warehouse.basics.errors import WarehouseError
from warehouse.ingest.loading.targets import Target
from warehouse.report.page import (
    MAX_ROWS,
    Block,
    Missing,
    Notice,
    Page,
    Section,
    Table,
    write_page,
)
from warehouse.sites.matching.templates import Templates
from warehouse.sites.search.scenes import make_scenes
from warehouse.sites.search.superposed import MAX_MATCHES
from warehouse.store import Snapshot

MAX_FAILURES = 10

_HEADINGS = {
    "structure_id": "Structure",
    "rank": "Rank",
    "enzyme_name": "Enzyme",
    "ec": "EC",
    "site_state": "State",
    "changes": "Changes",
    "family": "Family",
    "residues": "Residues",
    "missing": "Missing",
    "evalue": "E-value",
    "probability": "Probability",
    "is_confident": "Confident",
    "min_plddt": "pLDDT",
    "rmsd": "RMSD (Å)",
    "annotation": "Annotation",
    "homologue": "Homologue",
    "template_id": "Template",
    "wmd": "WMD (Å²)",
    "dsds": "DSDS",
    "title": "Title",
    "organism": "Organism",
    "fold": "Fold",
}


def match_table(
    caption: str,
    snapshot: Snapshot,
    targets: Sequence[Target],
    templates: Templates,
    rows: pl.DataFrame,
    total: int,
) -> Table:
    """`rows` are the first of `total`, and have the columns of `candidates` that place a match.

    Any without a match come last.
    """
    shown = [name for name in _HEADINGS if name in rows and rows[name].is_not_null().any()]
    caption += f" Confident means {CONFIDENT}."
    viewed = rows.drop_nulls("template_id").head(MAX_MATCHES)
    if len(rows) > len(viewed) > 0:
        caption += f" Only the first {len(viewed)} have a 3D view."
    return Table(
        "Top matches",
        caption,
        rows.select(pl.col(name).alias(_HEADINGS[name]) for name in shown),
        total,
        scenes=make_scenes(snapshot, targets, templates, viewed),
    )


def write_hits_report(
    path: Path,
    snapshot: Snapshot,
    targets: Sequence[Target],
    templates: Templates,
    rows: pl.DataFrame,
    failures: Sequence[WarehouseError],
) -> None:
    block: Block = Missing("Top matches", "No match was found within the limits of this run.")
    if len(rows):
        # A scan ranks within each structure, so this puts every structure's best site first.
        best = rows.sort(
            pl.col("template_id").is_null(), "rank", -pl.col("probability"), "structure_id"
        )
        caption = "In order of rank, and then of probability."
        block = match_table(caption, snapshot, targets, templates, best.head(MAX_ROWS), len(rows))
    warnings = [Notice(f"Not searched: {failure}") for failure in failures[:MAX_FAILURES]]
    if len(failures) > MAX_FAILURES:
        warnings.append(Notice(f"{len(failures) - MAX_FAILURES:,} more could not be searched."))
    structure_ids = list({*(target.structure_id for target in targets), *rows["structure_id"]})
    template_ids = templates.rows["template_id"].to_pylist()
    if "missing" in rows:  # a search has one template, of which the others are parts
        del template_ids[1:]
    page = Page(
        "Active-site matches",
        f"{_named(template_ids, 'templates')} against {_named(structure_ids, 'structures')}"
        if template_ids
        else f"Curated proteins against {_named(structure_ids, 'sequences')}",
        {"matches": len(rows), "structures with a match": rows["structure_id"].n_unique()},
        warnings,
        [Section("Active sites", "", [block])],
    )
    write_page(path, page)


def _named(ids: Sequence[str], plural: str) -> str:
    return ids[0] if len(ids) == 1 else f"{len(ids):,} {plural}"
