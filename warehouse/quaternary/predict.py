"""`predict`: the oligomeric states of the sequences in a user's files."""

import logging
import os
import shlex
from collections.abc import Sequence
from importlib import resources

import polars as pl
import pyarrow as pa

from warehouse.basics.errors import BatchError, WarehouseError
from warehouse.ingest.loading.sequences import read_sequences
from warehouse.ingest.tables.sequences import OLIGOMER_LABELS
from warehouse.quaternary.predictor import NO_MONOMERS, PROTEINS_PER_BATCH, Predictor
from warehouse.quaternary.steps import MODEL_STEP
from warehouse.quaternary.tables import PREDICTED_STATES
from warehouse.store import Snapshot

logger = logging.getLogger(__name__)


def predict_files(
    snapshot: Snapshot, paths: Sequence[str | os.PathLike[str]], jobs: int | None
) -> pl.DataFrame:
    """A row for each id in these files, in their order."""
    if not (predictor := Predictor.read(snapshot)):
        raise WarehouseError(_how_to_train(snapshot))
    proteins = _read_files(paths)
    if 1 not in predictor.model.states:
        logger.warning(NO_MONOMERS)
    parts = [PREDICTED_STATES.from_records([])]
    for batch in proteins.iter_slices(PROTEINS_PER_BATCH):
        embedder, sequences = predictor.embedder, batch["sequence"].to_list()
        embeddings = embedder.embed(sequences, jobs) if embedder else None
        parts.append(predictor.predict(batch.to_arrow(), embeddings, jobs))
    return pl.DataFrame(pa.concat_tables(parts)).drop("probabilities", "sequence_hash", "version")


def _read_files(paths: Sequence[str | os.PathLike[str]]) -> pl.DataFrame:
    if not paths:
        raise WarehouseError("name at least one FASTA file")
    proteins, failures = read_sequences(paths)
    if failures:
        raise BatchError(failures, "nothing was predicted")
    return proteins


def _how_to_train(snapshot: Snapshot) -> str:
    command = shlex.join(["warehouse", "--store", str(snapshot.root)])
    build = f"{command} build {MODEL_STEP.name}"
    if snapshot.row_count(OLIGOMER_LABELS) and MODEL_STEP.name not in snapshot.steps:
        return f"the store has no trained model; make one with\n  {build}"
    sample = shlex.quote(str(resources.files("warehouse.sample") / "oligomers.tsv.gz"))
    return (
        "the store has no trained model; make one from Swiss-Prot entries, from a label table, or "
        f"from the small sample:\n  {command} ingest labels {sample} --dataset sample\n  {build}"
    )
