"""The page of a `check`."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from warehouse.ingest.loading.targets import Target
from warehouse.report.page import write_page
from warehouse.report.parts import Column, Page, Section, Table, Tallies, Terms, tally
from warehouse.report.wording import capitalised, counted, hundredths, plural
from warehouse.sites.matching.templates import Templates
from warehouse.sites.pages import columns
from warehouse.sites.pages.motif import motif_name, motif_origin
from warehouse.sites.pages.scenes import make_scenes
from warehouse.sites.search.motif import Motif
from warehouse.sites.search.verdicts import CONTACT_SHARE, NOT_CHECKED
from warehouse.store import Snapshot

_VERDICT = Column(
    "Verdict", "verdict", tones={"passes": "good", "fails": "bad", NOT_CHECKED: "unsure"}
)
_REASON = Column("Reason", "reason", columns.spelled)
_WORST = Column(
    "Worst (Å)",
    "worst_distance",
    hundredths,
    "The most by which a distance between two atoms differs from the motif's.",
    is_low_best=True,
)
_MEASURES = (columns.RMSD, _WORST, columns.PLDDT, columns.RESIDUES)
_LISTED = (columns.STRUCTURE, _VERDICT, _REASON, *_MEASURES, columns.TITLE)
_CARD = (columns.STRUCTURE, columns.TITLE, _VERDICT, _REASON, *_MEASURES)


class Checked(NamedTuple):
    snapshot: Snapshot
    targets: Sequence[Target]
    motif: Motif
    versions: Templates  # of the motif, with those that near misses fit


def write_check_page(path: Path, checked: Checked, rows: pl.DataFrame) -> None:
    rows = rows.with_columns(
        verdict=pl.when("passes")
        .then(pl.lit("passes"))
        .when(pl.col("reason").str.starts_with(NOT_CHECKED))
        .then(pl.lit(NOT_CHECKED))
        .otherwise(pl.lit("fails")),
    )
    size = pl.col("residue_indexes").list.len().cast(int)
    order = [~pl.col("passes"), pl.col("verdict") == NOT_CHECKED, -size, "rmsd", "structure_id"]
    rows = rows.sort(order, nulls_last=True)
    scenes = make_scenes(checked.snapshot, checked.targets, checked.versions, rows)
    caption = (
        "A structure that fails shows its nearest miss. Where the motif is absent, that is a "
        "chance fit somewhere else."
    )
    table = Table("Structures", caption * (not rows["passes"].all()), rows, _LISTED, _CARD, scenes)
    sections = [Section("The evidence", "", [table])]
    if len(rows) > 1:
        sections = [Section("Summary", "", [_tallies(rows)]), Section("Each one", "", [table])]
    sections.append(Section("How it was checked", "", [_limits(checked.motif)]))
    findings = [*_cause(rows), *motif_origin(checked.motif)]
    write_page(
        path, Page(_title(rows), f"Check for {motif_name(checked.motif)}", findings, sections)
    )


def _title(rows: pl.DataFrame) -> str:
    if len(rows) == 1:
        said = {"passes": "holds", "fails": "does not hold", NOT_CHECKED: "was not checked for"}
        return f"{rows['structure_id'][0]} {said[rows['verdict'][0]]} the motif"
    passing = int(rows["passes"].sum())
    verb = plural(passing, "holds", "hold")
    return f"{passing:,} of {counted(len(rows), 'structure')} {verb} the motif"


def _cause(rows: pl.DataFrame) -> list[str]:
    if len(rows) == 1 and (reason := rows["reason"][0]):
        return [f"{capitalised(columns.spelled(reason))}."]
    return []


def _tallies(rows: pl.DataFrame) -> Tallies:
    reasons = rows.filter(verdict="fails")["reason"].str.replace(r" is [\d.]+ Å.*", " is off")
    why = tally(columns.spelled(part) for reason in reasons for part in reason.split("; "))
    return Tallies({"Verdicts": tally(rows["verdict"]), "Why they fail": why})


def _limits(motif: Motif) -> Terms:
    tolerance = motif.row["tolerance"]
    limits = {
        "Distances": f"Each within {tolerance:g} Å of the motif's: `--tolerance`.",
        "Contacts": "No hydrogen bond, or bond to a metal or ligand, longer than the motif's by "
        f"over {CONTACT_SHARE * tolerance:g} Å.",
        "RMSD": f"At most {motif.row['max_rmsd']:g} Å: `--max-rmsd`.",
    }
    return Terms("", limits)
