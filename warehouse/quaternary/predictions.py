"""The step `quaternary_predictions`: apply the recommended model to each new or changed protein."""

from warehouse.basics.progress import track
from warehouse.compute.columns import with_columns
from warehouse.ingest.tables.sequences import PROTEINS
from warehouse.quaternary.embeddings import stored_embeddings
from warehouse.quaternary.predictor import PROTEINS_PER_BATCH, Predictor
from warehouse.quaternary.steps import PREDICTIONS_STEP
from warehouse.quaternary.tables import PREDICTED_STATES
from warehouse.sql import connect
from warehouse.store import Writer

_CURRENT = """
    select accession
    from predicted_states
    semi join proteins using (accession, sequence_hash)
    where model_id = $model_id and version = $version
"""
_STALE = f"select accession from predicted_states except ({_CURRENT})"
_MISSING = f"select accession from proteins except ({_CURRENT}) order by accession"


def run(writer: Writer, jobs: int | None) -> str:
    snapshot = writer.snapshot
    if not (predictor := Predictor.read(snapshot)):
        return "no model to predict with"
    inputs = {"model_id": predictor.model_id, "version": PREDICTIONS_STEP.version}
    with connect(snapshot) as session:
        stale, missing = (
            session.arrow(query, inputs)["accession"].to_pylist() for query in (_STALE, _MISSING)
        )
    writer.retire(PREDICTED_STATES, "accession", stale)
    starts = range(0, len(missing), PROTEINS_PER_BATCH)
    for start in track(starts, "Predicting", len(starts)):
        keys = missing[start : start + PROTEINS_PER_BATCH]
        proteins = snapshot.read(PROTEINS, ["accession", "sequence", "sequence_hash"], keys=keys)
        proteins = proteins.sort_by("accession")
        embeddings = None
        if predictor.embedder:
            embeddings = stored_embeddings(snapshot, proteins["sequence_hash"])
        rows = predictor.predict(proteins["sequence"].to_pylist(), embeddings, jobs)
        ids = {name: proteins[name] for name in ("accession", "sequence_hash")}
        writer.add(PREDICTED_STATES, with_columns(rows, **ids))
        writer.checkpoint()
    return f"{len(missing):,} of {snapshot.row_count(PROTEINS):,} proteins predicted"
