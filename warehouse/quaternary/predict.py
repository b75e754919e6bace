"""`predict`: the oligomeric states of the sequences in a user's files."""

import logging
import os
import shlex
from collections.abc import Sequence
from importlib import resources

import polars as pl
import pyarrow as pa

from warehouse.basics.errors import BatchError, WarehouseError
from warehouse.ingest.formats.proteins.chunks import PROTEIN_SUFFIXES, read_proteins
from warehouse.ingest.loading.batch import Batch
from warehouse.ingest.loading.claims import refuse_conflicts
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
    batch = Batch.find("proteins", paths, PROTEIN_SUFFIXES)
    columns = ["accession", "sequence", "sequence_hash", "line"]
    parts = [
        pl.DataFrame(rows.select(columns)).with_columns(path=pl.lit(str(source.path)))
        for source, rows in batch.read_each(lambda source: read_proteins(source.path))
    ]
    if parts:
        refuse_conflicts(batch, pl.concat(parts), "accession", "sequence_hash", "sequences")
    if batch.failures:
        raise BatchError(batch.failures, "nothing was predicted")
    return pl.concat(parts).unique("accession", keep="first", maintain_order=True)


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
