"""The step `state_evidence`: find how often each kind of evidence proves right in this store."""

from warehouse.quaternary.tables import EVIDENCE_WEIGHTS, KNOWN_SEQUENCES
from warehouse.sql import connect
from warehouse.store import Writer


def run(writer: Writer, jobs: int | None) -> str:
    with connect(writer.snapshot) as session:
        session.stand_in("internal.state_claims", session.arrow("from internal.state_claims"))
        measured = session.arrow("from internal.evidence_agreement order by all")
        session.stand_in(EVIDENCE_WEIGHTS.sql_name, measured)
        known = session.arrow(
            "from internal.known_with_sequences order by sequence_hash, accession"
        )
    writer.overwrite(EVIDENCE_WEIGHTS, measured)
    writer.overwrite(KNOWN_SEQUENCES, known)
    return f"{len(known):,} proteins and chains have a curated or observed state"
