"""The quaternary-structure sections of a store's page."""

from collections.abc import Iterator

from warehouse.ingest.tables.sequences import PROTEINS
from warehouse.quaternary.pages import accuracy, table
from warehouse.report.parts import Block, Column, Missing, Section, Table
from warehouse.sql import Session

COUNTED = (PROTEINS,)

_ORDER = "basis = 'predicted', confidence desc, accession"
_STATES = f"""
    select
        accession, name, organism, state, basis, confidence, curated_state, observed_state,
        predicted_state, state_probability as probability, is_held_out, caveat
    from protein_states
    left join (select accession, name, organism from proteins) using (accession)
    order by {_ORDER}
"""
_ORGANISM = Column("Organism", "organism", is_clipped=True)


def sections(session: Session) -> Iterator[Section]:
    yield Section("Assemblies", "", _states(session))
    yield from accuracy.sections(session)


def _states(session: Session) -> list[Block]:
    rows = session.frame(_STATES)
    if rows.is_empty():
        reason = "No protein has a state yet. The model learns from labelled sequences."
        commands = ["warehouse ingest proteins PATH", accuracy.INGEST_LABELS, accuracy.BUILD]
        return [Missing("States", reason, commands)]
    states = Table(
        "Assemblies",
        "One row per protein, from `protein_states`: the known states first, and the surest.",
        rows,
        (table.PROTEIN, *table.ANSWER, table.NAME, _ORGANISM),
        (table.PROTEIN, table.NAME, _ORGANISM, *table.ANSWER, *table.SIDES),
        query=f"from protein_states order by {_ORDER}",
    )
    return [table.tallies(rows), states]
