"""The step `chain_predictions`: apply the recommended model to the chains of each new structure."""

from warehouse.basics.progress import track
from warehouse.compute.columns import with_columns
from warehouse.ingest.tables.structures import CHAINS
from warehouse.quaternary.embeddings import stored_embeddings
from warehouse.quaternary.predictor import Predictor
from warehouse.quaternary.steps import CHAINS_STEP
from warehouse.quaternary.stored_model import usable_model
from warehouse.quaternary.tables import PREDICTED_CHAINS
from warehouse.sql import connect
from warehouse.store import Writer

STRUCTURES_PER_BATCH = 5_000

_CURRENT = """
    select structure_id
    from internal.predicted_chains
    where model_id = $model_id and version = $version
"""
_STALE = f"select structure_id from internal.predicted_chains except ({_CURRENT})"
_MISSING = f"select structure_id from chains except ({_CURRENT}) order by structure_id"
_SEQUENCES = """
    select sequence_hash, sequence
    from internal.chain_sequences
    where structure_id in (select unnest($ids))
    group by all
    order by all
"""
_ROWS = """
    select structure_id, chain, content_hash, predicted.*
    from internal.chain_sequences
    join structures using (structure_id)
    join predicted using (sequence_hash)
    where structure_id in (select unnest($ids))
    order by structure_id, chain
"""


def run(writer: Writer, jobs: int | None) -> str:
    snapshot = writer.snapshot
    if not (record := usable_model(snapshot)):
        return "no model to predict with"
    inputs = {"model_id": record["model_id"], "version": CHAINS_STEP.version}
    with connect(snapshot) as session:
        stale, missing = (
            session.arrow(query, inputs)["structure_id"].to_pylist() for query in (_STALE, _MISSING)
        )
        writer.retire(PREDICTED_CHAINS, "structure_id", stale)
        predictor, count = Predictor.read(snapshot) if missing else None, 0
        starts = range(0, len(missing), STRUCTURES_PER_BATCH)
        for start in track(starts, "Predicting chains", len(starts)):
            assert predictor
            ids = {"ids": missing[start : start + STRUCTURES_PER_BATCH]}
            distinct = session.arrow(_SEQUENCES, ids)
            hashes = distinct["sequence_hash"]
            embeddings = stored_embeddings(snapshot, hashes) if predictor.embedder else None
            predicted = predictor.predict(distinct["sequence"].to_pylist(), embeddings, jobs)
            session.connection.register("predicted", with_columns(predicted, sequence_hash=hashes))
            writer.add(PREDICTED_CHAINS, rows := session.arrow(_ROWS, ids))
            writer.checkpoint()
            count += len(rows)
    return f"{count:,} of {snapshot.row_count(CHAINS):,} chains predicted"
