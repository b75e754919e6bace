"""Say when a query's answer lacks entries only because `build` has not got to them."""

import logging

from warehouse.enzymes.steps import PREDICTIONS_STEP
from warehouse.enzymes.tables import STRUCTURE_ENZYMES
from warehouse.ingest.tables.sequences import PROTEINS
from warehouse.ingest.tables.sites import TEMPLATES
from warehouse.ingest.tables.structures import CHAINS, STRUCTURES
from warehouse.quaternary.steps import EVIDENCE_STEP
from warehouse.quaternary.tables import (
    KNOWN_SEQUENCES,
    PREDICTED_CHAINS,
    PREDICTED_STATES,
    QUATERNARY_MODELS,
)
from warehouse.sites.steps import CANDIDATES_STEP
from warehouse.sites.tables import CANDIDATES, SITE_PROBABILITIES
from warehouse.sql import Session
from warehouse.store import Table
from warehouse.store.settings import Settings

_UNSEARCHED = "structures anti join internal.searched_structures using (structure_id)"
_UNPREDICTED = "proteins anti join predicted_states using (accession, sequence_hash)"
_UNPREDICTED_CHAINS = "chains anti join internal.predicted_chains using (structure_id)"

logger = logging.getLogger(__name__)


def warn_of_unbuilt(session: Session, query: str) -> None:
    def warn(table: Table, lacking: str, text: str, step: str) -> None:
        if count := session.rows(f"select count(*) from {lacking}")[0][0]:
            share = f"{count:,} of {snapshot.row_count(table):,} {table.name}"
            logger.warning("%s %s; run `warehouse build %s`", share, text, step)

    snapshot, read = session.snapshot, set(session.read_by(query))
    if read & {CANDIDATES.sql_name, SITE_PROBABILITIES.sql_name} and snapshot.row_count(STRUCTURES):
        if not snapshot.row_count(TEMPLATES):
            logger.warning(
                "no structure has been searched for sites, as the store has no templates; "
                "run `warehouse ingest templates --library mcsa`, and then `warehouse build`"
            )
        elif CANDIDATES_STEP.why_stale(snapshot, Settings()):  # else counting is a waste
            text = "have not been searched with every template, so their sites are missing"
            warn(STRUCTURES, _UNSEARCHED, text, CANDIDATES_STEP.name)
        if lost := snapshot.row_count(CANDIDATES) - snapshot.row_count(SITE_PROBABILITIES):
            logger.warning("%d candidates have no probability; run `warehouse build`", lost)
    if STRUCTURE_ENZYMES.sql_name in read:
        if PREDICTIONS_STEP.why_stale(snapshot, Settings()):
            logger.warning("the enzyme predictions are not current; run `warehouse build enzymes`")
        if snapshot.row_count(STRUCTURES) and not snapshot.row_count(TEMPLATES):
            logger.warning(
                "the store has no templates, so its structures are named without geometry; "
                "run `warehouse ingest templates --library mcsa`, and then `warehouse build`"
            )
    if KNOWN_SEQUENCES.sql_name in read and EVIDENCE_STEP.why_stale(snapshot, Settings()):
        advice = f"run `warehouse build {EVIDENCE_STEP.name}`"
        logger.warning("curated and observed states are not current; %s", advice)
    if PREDICTED_STATES.name in read and snapshot.row_count(QUATERNARY_MODELS):
        text = "have no current prediction of their state"
        warn(PROTEINS, _UNPREDICTED, text, "quaternary_predictions")
    if PREDICTED_CHAINS.sql_name in read and snapshot.row_count(QUATERNARY_MODELS):
        warn(CHAINS, _UNPREDICTED_CHAINS, "have no prediction of their state", "chain_predictions")
