"""What the pages say of a protein's or a chain's state."""

import polars as pl

from warehouse.report.links import UNIPROT
from warehouse.report.parts import Column, Tallies, tally
from warehouse.report.wording import capitalised, chance, percent

BASES = {
    "curated": "Curators or your labels say so.",
    "observed": "Its structures' biological assemblies show it.",
    "predicted": "It is predicted from the sequence.",
}


def _prediction(state: str, probability: float | None, is_held_out: bool | None) -> str:
    if probability is None:
        return state
    seen = "" if is_held_out else ". The model learned from this very sequence, so that is no test"
    return f"{state}, {percent(probability)} likely{seen}"


NAME = Column("Name", "name", is_clipped=True)
PROTEIN = Column("Protein", "accession", links=[UNIPROT])
ANSWER = (
    Column(
        "State",
        "state",
        meaning="A monomer, so many identical subunits, or a `hetero-oligomer`: a part of a "
        "complex with other proteins.",
    ),
    Column("Basis", "basis", meaning=" ".join(f"`{name}`: {text}" for name, text in BASES.items())),
    Column("Confidence", "confidence", chance, "How likely the state is to be right."),
)
CAVEAT = Column("Caveat", "caveat", meaning="Why the prediction is in doubt.", is_clipped=True)
SIDES = (
    Column("Curated as", "curated_state"),
    Column("Observed as", "observed_state"),
    Column("Predicted as", "predicted_state probability is_held_out", _prediction),
    CAVEAT._replace(heading="Its caveat"),
)


def tallies(rows: pl.DataFrame) -> Tallies:
    states, bases = (map(capitalised, rows[name].drop_nulls()) for name in ("state", "basis"))
    return Tallies({"States": tally(states), "Basis": tally(bases)})
