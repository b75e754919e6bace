"""Say when a query's answer lacks entries only because `build` has not got to them."""

import logging

from warehouse.sql import definitions
from warehouse.sql.connection import Session
from warehouse.store.tables.quaternary import PREDICTED_STATES, QUATERNARY_MODELS
from warehouse.store.tables.sequences import PROTEINS
from warehouse.store.tables.sites import CANDIDATES, TEMPLATES
from warehouse.store.tables.structures import STRUCTURES

_UNSEARCHED = """
    select count(*) from structures
    anti join (
        from searches where template_revision >= (select max(revision) from templates)
    ) using (structure_id)
"""
_UNPREDICTED = """
    select count(*) from proteins anti join predicted_states using (accession, sequence_hash)
"""

logger = logging.getLogger(__name__)


def warn_of_unbuilt(session: Session, query: str) -> None:
    snapshot, read = session.snapshot, definitions.with_inputs(definitions.names_in(query))
    if CANDIDATES.name in read and (total := snapshot.row_count(STRUCTURES)):
        if not snapshot.row_count(TEMPLATES):
            logger.warning(
                "no structure has been searched for sites, as the store has no templates; "
                "run `warehouse ingest templates --library mcsa`, and then `warehouse build`"
            )
        elif count := session.rows(_UNSEARCHED)[0][0]:
            logger.warning(
                "%s structures have not been searched with every template, so their sites are "
                "missing; run `warehouse build candidates`",
                f"{count:,} of {total:,}",
            )
    if PREDICTED_STATES.name in read and snapshot.row_count(QUATERNARY_MODELS):
        total = snapshot.row_count(PROTEINS)
        if count := session.rows(_UNPREDICTED)[0][0]:
            logger.warning(
                "%s proteins have no current prediction of their state; "
                "run `warehouse build quaternary_predictions`",
                f"{count:,} of {total:,}",
            )
