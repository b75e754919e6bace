"""Rows of `scan` or `enzyme_predictions` as a table, with a card of the evidence."""

import re
from collections.abc import Mapping

import polars as pl

from warehouse.basics import ec
from warehouse.basics.confidence import CONFIDENT, CONFIDENT_PLDDT
from warehouse.basics.ids import to_structure_id
from warehouse.enzymes.families import family_name
from warehouse.ingest.formats.enzyme.nomenclature import Nomenclature
from warehouse.report.links import ENZYME, MCSA, PDB, PDB_CHAIN, UNIPROT
from warehouse.report.parts import Column, Pairs, Table, Tallies, Tone, tally
from warehouse.report.wording import capitalised, chance, identity, percent
from warehouse.sites.pages import columns
from warehouse.sites.pages.scenes import Scenes

NOTHING, UNNAMED, DOUBTED = "Nothing found", "Unnamed site", "Doubtful match"
STATES = {
    "intact": "No catalytic residue is changed. That is no proof of activity: a zymogen is intact.",
    "altered": "A catalytic residue is one that no working relative has, so it may be inactive.",
    "unresolved": "Nothing is altered, but a catalytic residue lacks atoms or is missing.",
    "not placed": "Where its site lies is not known, and so neither is whether that is intact.",
}

_TONES: Mapping[str, Tone] = {"intact": "good", "altered": "bad", "unresolved": "unsure"}
_EVIDENCE = {
    "both": "Its shape and its curated relatives agree.",
    "compact": "Curated relatives point at these residues, and they lie together in space.",
    "geometry": "Its shape alone; no curated relative speaks for it.",
    "sequence": "Its sequence alone, by likeness to curated relatives.",
}

_INPUT = Column("Input", "structure_id", links=[PDB])
_ENZYME = Column("Enzyme", "answer")
_CHAIN = Column("Chain", "chain")
_STATE = Column(
    "Site",
    "state",
    meaning=" ".join(f"`{state}`: {meaning}" for state, meaning in STATES.items()),
    tones=_TONES,
)
_PROTEIN = Column("Protein", "accession", links=[UNIPROT])
_LISTED = (
    _ENZYME,
    Column("EC", "ec", meaning="The Enzyme Commission number, only as deep as is 90% sure."),
    Column("Sure", "ec_probability", chance, "That the EC number is right in every stated digit."),
    _STATE,
    Column("Changes", "changes", is_clipped=True),
    _CHAIN,
    columns.RESIDUES,
    Column("Bound", "ligands", meaning="Metals and other molecules within 4 Å.", is_clipped=True),
    Column(
        "Site probability",
        "probability",
        chance,
        "That the residues are a catalytic site; without residues, that it is such an enzyme.",
    ),
    Column("Confident", "doubt", meaning=f"A row is confident with {CONFIDENT}."),
    Column("Class", "class"),
    columns.FAMILY,
    Column("Relative", "homologue", meaning="The closest curated protein or chain."),
)


def enzyme_table(
    rows: pl.DataFrame, scenes: Scenes, nomenclature: Nomenclature, query: str = ""
) -> Table:
    """`rows` also have `title`, and the `source` of their template. An empty one has no `rank`."""
    rows = _with_kinds(with_answers(rows), nomenclature).with_columns(
        doubt=pl.when(~pl.col("is_confident").all()).then("is_confident")
    )
    is_batch = rows["structure_id"].n_unique() > 1

    def family(name: str) -> str:
        known = family_name(name, nomenclature)
        return name + (f", the site of {known}" if known else "")

    card = (
        _ENZYME,
        *[_INPUT, columns.TITLE] * is_batch,
        _PROTEIN,
        Column("EC number", "ec ec_probability", _number, links=[ENZYME]),
        _STATE,
        Column("That means", "state", STATES.__getitem__),
        Column("Changes", "changes"),
        _CHAIN,
        Column("Residues", "roles residues", _roles),
        Column("Chains like A-2", "residues", _copies),
        Column("Bound there", "ligands"),
        Column("Evidence", "evidence probability residues is_confident rmsd min_plddt", _evidence),
        Column(
            "Closest relative",
            "homologue homologue_identity structure_id",
            _relative,
            links=[UNIPROT, PDB_CHAIN],
        ),
        Column("Shape", "rmsd source structure_id", _shape, links=[PDB]),
        columns.PLDDT,
        Column("Type of site", "family", family, links=[MCSA]),
        Column(
            "Also fits", "other_families", lambda names: "; ".join(map(family, names)), links=[MCSA]
        ),
    )
    listed = (_INPUT, *_LISTED, columns.TITLE, _PROTEIN) if is_batch else _LISTED
    return Table("Enzymes", "", rows, listed, card, scenes, query)


def with_answers(rows: pl.DataFrame) -> pl.DataFrame:
    empty = pl.when(pl.col("rank").is_null()).then(pl.lit(NOTHING))
    unnamed = empty.when("is_confident").then(pl.lit(UNNAMED)).otherwise(pl.lit(DOUBTED))
    return rows.with_columns(answer=pl.coalesce("enzyme_name", "EC " + pl.col("ec"), unnamed))


def _with_kinds(rows: pl.DataFrame, nomenclature: Nomenclature) -> pl.DataFrame:
    """What a summary counts is in the table too, for the filter to find."""
    digit = pl.col("ec").str.head(1)
    digits = rows.select(digit.drop_nulls().unique()).to_series()
    names = {n: f"{nomenclature.name(ec.written((n,)))} (EC {n})" for n in digits}
    unplaced = pl.when(pl.col("is_confident") & pl.col("residues").is_null())
    return rows.with_columns(
        digit.replace(names).alias("class"),
        state=pl.coalesce("site_state", unplaced.then(pl.lit("not placed"))),
    )


def tallies(rows: pl.DataFrame, inputs: int, nomenclature: Nomenclature) -> Tallies:
    """Of the confident rows, among so many inputs."""
    rows = _with_kinds(rows.filter("is_confident"), nomenclature)
    found, named = (part["structure_id"].n_unique() for part in (rows, rows.drop_nulls("ec")))
    outcomes = {"Named": named, UNNAMED: found - named, NOTHING: inputs - found}
    return Tallies(
        {
            "Inputs": {outcome: count for outcome, count in outcomes.items() if count},
            "Enzyme classes": tally(rows.unique(["structure_id", "class"])["class"]),
            "Sites": tally(map(capitalised, rows["state"].drop_nulls())),
        }
    )


def _number(number: str, probability: float) -> str:
    rest = "; no further digit is sure" * number.endswith("-")
    return f"{number}, {percent(probability)} sure{rest}"


def _roles(roles: str, residues: str) -> Pairs:
    pairs = zip(residues.split(", "), roles.split(", "), strict=False)
    said = [(residue, role.removeprefix(f"{residue} ")) for residue, role in pairs]
    return tuple(
        (residue, re.sub("^for the ", "altered: in place of the ", role)) for residue, role in said
    )


def _copies(residues: str) -> str:
    is_copied = re.search(r" \w+-\d+(,|$)", residues)
    return "Symmetry copies, which the biological assembly adds." if is_copied else ""


def _evidence(
    kind: str,
    probability: float,
    residues: str | None,
    is_confident: bool,
    rmsd: float | None,
    plddt: float | None,
) -> str:
    kind = "compact" if kind == "both" and rmsd is None else kind
    what = "these residues are the site" if residues else "it is such an enzyme"
    text = f"{_EVIDENCE[kind]} It is {percent(probability)} likely that {what}."
    if plddt is not None and plddt < CONFIDENT_PLDDT:
        return f"{text} But the model is unreliable there, with a pLDDT of {plddt:.0f}."
    return text + " This is not confident." * (not is_confident)


def _relative(homologue: str, share: float, structure_id: str) -> str:
    if to_structure_id(homologue.partition(":")[0]) == structure_id:
        return f"{homologue}: this very entry, so the answer repeats its curation"
    return f"{homologue}, {identity(share)} identical"


def _shape(rmsd: float, source: str | None, structure_id: str) -> str:
    if source == structure_id:
        return "Its template was cut from this very entry, so the fit is no evidence."
    return f"Fits {f'the known site of {source}' if source else 'a template'}, RMSD {rmsd:.2f} Å"
