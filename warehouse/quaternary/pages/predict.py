"""The page of a `predict`."""

from pathlib import Path

import polars as pl

from warehouse.quaternary.explanations import explanation, row_name
from warehouse.quaternary.pages import table
from warehouse.report.links import PDB, UNIPROT
from warehouse.report.page import write_page
from warehouse.report.parts import Column, Notice, Page, Pairs, Section, Table, Terms
from warehouse.report.wording import capitalised, counted, percent, plural, some


def _chances(dimer: float, monomer: float | None, mixed: float | None) -> Pairs:
    chances = {
        "a monomer": monomer,
        "in a mixed complex": mixed,
        "a dimer, if a homo-oligomer": dimer,
    }
    return tuple((percent(p), f"that it is {what}") for what, p in chances.items() if p is not None)


_INPUT = Column("Input", "input", links=[PDB, UNIPROT])
_EVIDENCE = Column("Evidence", "evidence", is_clipped=True, links=[UNIPROT])
_LISTED = (_INPUT, *table.ANSWER, _EVIDENCE, table.NAME)
_CARD = (
    *(_INPUT, table.NAME, table.PROTEIN._replace(names="protein"), *table.ANSWER, _EVIDENCE),
    *table.SIDES,
    Column(
        "By the model",
        "dimer_probability_if_oligomer monomer_probability mixed_probability",
        _chances,
    ),
)


def write_predict_page(path: Path, rows: pl.DataFrame, labels: int, warnings: list[str]) -> None:
    """`rows` also have each input's `name`. The model learned from so many `labels`."""
    said = [(row_name(row), explanation(row) or None) for row in rows.iter_rows(named=True)]
    rows = rows.with_columns(
        pl.DataFrame(said, {"input": pl.String, "evidence": pl.String}, orient="row")
    ).with_columns(protein=pl.when(pl.col("structure_id").is_not_null()).then("accession"))
    states = Table("States", "", rows, _LISTED, _CARD)
    if len(rows) == 1:
        subject = "Assembly of " + ": ".join(filter(None, rows.select("input", "name").row(0)))
        title, findings = _of_one(rows.row(0, named=True))
        sections = [Section("The evidence", "", [states])]
    else:
        subject = f"Assembly of {len(rows):,} sequences and chains"
        title, findings = _of_many(rows)
        if rows["structure_id"].n_unique() == 1 and rows["structure_id"][0]:
            subject = "Assembly of " + ": ".join(
                filter(None, rows.select("structure_id", "name").row(0))
            )
            title, findings = _of_a_structure(rows), [f"Its chains have {title}.", *findings]
        sections = [
            Section("Summary", "", [table.tallies(rows)]),
            Section("Each one", "", [states]),
        ]
    terms = {
        "Known states": "A curated or observed state goes before a prediction.",
        "The model": f"It learned from {counted(labels, 'labelled sequence')}, and weighs the "
        "states of an input's relatives with its composition. With no relative, it is seldom sure.",
    }
    sections.append(Section("How it was predicted", "", [Terms("", terms)]))
    notices = [Notice(*capitalised(text).split("`")[:2]) for text in warnings]
    write_page(path, Page(title, subject, findings, sections, notices))


def _of_one(row: dict) -> tuple[str, list[str]]:
    if row["confidence"] is None:
        return "Its state is uncertain", [f"{capitalised(row['caveat'])}."]
    guess = "Best guess: " * (row["basis"] == "predicted" and row["confidence"] < 0.5)
    sure = f"{table.BASES[row['basis']]} It is {percent(row['confidence'])} likely to be right."
    return capitalised(guess + row["state"]), [sure]


def _of_a_structure(rows: pl.DataFrame) -> str:
    states, formulas = (
        some(rows[name].drop_nulls().unique(maintain_order=True).to_list(), 2)
        for name in ("state", "stoichiometry")
    )
    return capitalised(states) + f" ({formulas} in this file)" * bool(formulas)


def _of_many(rows: pl.DataFrame) -> tuple[str, list[str]]:
    predicted = rows.filter(basis="predicted")
    doubted = len(predicted.filter("is_uncertain"))
    title = f"{len(rows) - len(predicted):,} known and {counted(len(predicted), 'predicted state')}"
    doubt = f"{counted(doubted, 'prediction')} {plural(doubted, 'has', 'have')} a caveat."
    return title, [doubt] * bool(doubted)
