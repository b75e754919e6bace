"""The page of a `search`."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from warehouse.ingest.formats.enzyme.nomenclature import Nomenclature
from warehouse.ingest.loading.targets import Target
from warehouse.ingest.tables.sequences import ENZYME_NUMBERS
from warehouse.report.links import ENZYME, UNIPROT
from warehouse.report.page import write_page
from warehouse.report.parts import (
    Block,
    Column,
    Figure,
    Missing,
    Page,
    Section,
    Table,
    Terms,
    failure_notices,
    tally,
)
from warehouse.report.wording import counted, magnitude, plural
from warehouse.sites.pages import columns, plots
from warehouse.sites.pages.motif import motif_name, motif_origin
from warehouse.sites.pages.scenes import make_scenes
from warehouse.sites.search.finding import Found, Wanted
from warehouse.store import Snapshot

SIGNIFICANT = 0.01

_ITSELF = "the motif itself"
# The best match in another fold may rank far down, and is the one that people want to see.
_VIEWED = (pl.col("row") >= 60) & ~pl.col("fold").is_first_distinct()
_NOTE = Column("Note", "note", tones={_ITSELF: "unsure"})
_RANK = Column("Rank", "rank", is_low_best=True)
_EVALUE = Column(
    "E-value",
    "evalue",
    magnitude,
    "How many matches as close chance would give in the structures that were searched.",
    is_low_best=True,
)
_MISSING = Column("Lacks", "missing", columns.spelled, "The motif's residues that have no match.")
_FOLD = Column("Fold", "fold", meaning="The CATH topology of the match's chain.")
_PROTEIN = (
    Column("Enzyme", "enzyme", is_clipped=True),
    Column("EC", "ec", links=[ENZYME]),
    Column("Protein", "accession", links=[UNIPROT]),
    Column("Organism", "organism", is_clipped=True),
)
_SCORES = (columns.PROBABILITY, columns.PLDDT, *columns.LEARNED)
_LISTED = (
    *(columns.STRUCTURE, _RANK, _EVALUE, columns.RMSD, _FOLD, _MISSING, _NOTE, columns.TITLE),
    *(columns.RESIDUES, *_PROTEIN, *_SCORES),
)
_CARD = (
    *(columns.STRUCTURE, columns.TITLE, _NOTE, columns.RESIDUES, _MISSING, _EVALUE, columns.RMSD),
    *(_FOLD, *_PROTEIN, *_SCORES),
)


class Searched(NamedTuple):
    snapshot: Snapshot
    targets: Sequence[Target]
    wanted: Wanted
    found: Found


def write_search_page(path: Path, searched: Searched, rows: pl.DataFrame) -> None:
    """`rows` are the best of what was found, in their order."""
    motif, found = searched.wanted.motif, searched.found
    among = counted(len(searched.targets) - len(found.failures), "structure")
    title, sections = f"No match in {among}", [Section("Matches", "", [_advice(searched.wanted)])]
    findings = motif_origin(motif)
    if len(rows):
        rows = _with_notes(rows, motif.row["source_structure_id"])
        title = f"{counted(found.matches, 'match', 'matches')}, in {found.structures:,} of {among}"
        findings += _findings(rows, found.matches)
        scenes = make_scenes(searched.snapshot, searched.targets, motif.templates, rows, _VIEWED)
        rows = _with_names(rows, searched.snapshot)
        table = Table("Matches", "", rows, _LISTED, _CARD, scenes)
        sections = [Section("Matches", "", [table]), *_spread(rows, found.matches)]
    sections.append(Section("How it was searched", "", [_limits(searched.wanted, among)]))
    subject = f"Search for {motif_name(motif)}"
    write_page(path, Page(title, subject, findings, sections, failure_notices(found.failures)))


def _with_notes(rows: pl.DataFrame, source: str | None) -> pl.DataFrame:
    """Chance says nothing of a motif's match to itself, which therefore has no E-value."""
    is_own = pl.col("structure_id").eq_missing(pl.lit(source, pl.String))
    is_itself = is_own & (pl.col("rmsd") < columns.ITSELF)
    return rows.with_columns(
        is_itself=is_itself,
        note=pl.when(is_itself).then(pl.lit(_ITSELF)).when(is_own).then(pl.lit("its structure")),
        evalue=pl.when(~is_itself).then("evalue"),
    )


def _with_names(rows: pl.DataFrame, snapshot: Snapshot) -> pl.DataFrame:
    name = Nomenclature(snapshot.read(ENZYME_NUMBERS)).name
    names = {
        numbers: ", ".join(filter(None, map(name, numbers.split(", ")))) or None
        for numbers in rows["ec"].drop_nulls().unique()
    }
    return rows.with_columns(
        enzyme=pl.col("ec").replace_strict(names, default=None, return_dtype=pl.String)
    )


def _findings(rows: pl.DataFrame, total: int) -> list[str]:
    others = rows.filter(~pl.col("is_itself"))
    sentences = [f"What follows is of the top {len(rows):,} alone."] * (len(rows) < total)
    if len(others) < len(rows):
        sentences.append(f"{'One' if len(others) else 'That'} is {_ITSELF}.")
    if len(others):
        strong = others.filter(pl.col("evalue") <= SIGNIFICANT)
        count, other = len(strong), "other " * (len(others) < len(rows))
        said = f"{counted(count, f'{other}match', f'{other}matches')} {plural(count, 'is', 'are')}"
        said = said if count else f"No {other}match is"
        sentences.append(f"{said} too close for chance, with an E-value of {SIGNIFICANT} or less.")
        for fold, count in list(tally(strong["fold"]).items())[:1]:
            sentences.append(f"Of those, {count:,} {plural(count, 'has', 'have')} the fold {fold}.")
    return [" ".join(sentences)]


def _spread(rows: pl.DataFrame, total: int) -> list[Section]:
    title = "By RMSD and fold" + f": the top {len(rows):,} of {total:,}" * (len(rows) < total)
    if len(rows := rows.filter(~pl.col("is_itself"))) < 2:
        return []
    caption = (
        "Close matches in another fold may have arisen apart; a hump of loose ones in many folds "
        "is chance. The motif itself is left out."
    )
    if rows["fold"].is_null().all():
        caption = "No fold is known. For folds, run `warehouse fetch sifts`."
    figure = Figure(title, caption, plots.rmsd_by_fold(rows))
    return [Section("How the matches fall", "", [figure])]


def _advice(wanted: Wanted) -> Block:
    row = wanted.motif.row
    options = [f"`--tolerance {row['tolerance'] + 1:g} --max-rmsd {row['max_rmsd'] + 1:g}`"]
    if (missing := len(wanted.motif.lacking[-1]) + 1) <= row["residue_count"] - 2:
        options.append(f"`--missing {missing}`")
    if wanted.min_probability:
        options.append("a lower `--min-probability`")
    return Missing("What to try next", f"Repeat the search with {', or with '.join(options)}.")


def _limits(wanted: Wanted, among: str) -> Terms:
    row, missing = wanted.motif.row, len(wanted.motif.lacking[-1])
    limits = [
        f"Each distance within {row['tolerance']:g} Å of the motif's",
        f"an RMSD of at most {row['max_rmsd']:g} Å",
        *[f"up to {counted(missing, 'residue')} missing"] * bool(missing),
        *[f"a probability of {wanted.min_probability:g} or more"] * bool(wanted.min_probability),
    ]
    size = f"{counted(row['residue_count'], 'residue')}, {counted(row['atom_count'], 'atom')}."
    searched = f"The store's {among}, whatever their fold."
    return Terms("", {"Motif": size, "Searched": searched, "Limits": "; ".join(limits) + "."})
