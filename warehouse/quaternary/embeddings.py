"""The step `embeddings`: embed each new sequence, if the settings name an ESM-2 model."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.build.tasks import run_tasks
from warehouse.compute.columns import flatten, list_array
from warehouse.quaternary.methods.embeddings import embed
from warehouse.quaternary.steps import EMBEDDINGS_STEP
from warehouse.quaternary.tables import SEQUENCE_EMBEDDINGS
from warehouse.sql import connect
from warehouse.store import Snapshot, Writer
from warehouse.store.settings import QuaternarySettings

SEQUENCES_PER_TASK = 100

_SEQUENCES = """
    select sequence_hash, sequence from proteins
    union all
    select sequence_hash, sequence from internal.chain_sequences
"""
_UNWANTED = f"""
    select sequence_hash
    from sequence_embeddings
    where
        settings != $settings
        or version != $version
        or sequence_hash not in (select sequence_hash from ({_SEQUENCES}))
"""
_MISSING = f"""
    select distinct sequence_hash, sequence
    from ({_SEQUENCES})
    anti join sequence_embeddings using (sequence_hash)
    order by sequence_hash
"""


class Embedder(NamedTuple):
    model: str
    bfloat16: bool

    @classmethod
    def of(cls, settings: QuaternarySettings) -> "Embedder | None":
        return cls(settings.esm_model, settings.esm_bfloat16) if settings.esm_model else None

    def embed(self, sequences: Sequence[str], jobs: int | None) -> np.ndarray:
        parts = dict(self.embed_in_parts(sequences, jobs))
        return np.concatenate([parts[start] for start in sorted(parts)])

    def embed_in_parts(
        self, sequences: Sequence[str], jobs: int | None
    ) -> Iterator[tuple[int, np.ndarray]]:
        """Where each run of sequences starts, and its embeddings, as they finish."""
        starts = range(0, len(sequences), SEQUENCES_PER_TASK)
        tasks = [(self, start, sequences[start : start + SEQUENCES_PER_TASK]) for start in starts]
        return run_tasks(_embed, tasks, description="Embedding", jobs=jobs)


def run(writer: Writer, jobs: int | None) -> str:
    if not (embedder := Embedder.of(writer.settings.quaternary)):
        writer.clear(SEQUENCE_EMBEDDINGS)
        return "off; quaternary.esm_model turns it on"
    inputs = {"settings": json.dumps(embedder._asdict()), "version": EMBEDDINGS_STEP.version}
    with connect(writer.snapshot) as session:
        unwanted = [key for (key,) in session.rows(_UNWANTED, inputs)]
    writer.retire(SEQUENCE_EMBEDDINGS, "sequence_hash", unwanted)
    writer.commit()
    with connect(writer.snapshot) as session:
        missing = session.arrow(_MISSING)
    for start, matrix in embedder.embed_in_parts(missing["sequence"].to_pylist(), jobs):
        count, width = matrix.shape
        columns = {name: pa.repeat(value, count) for name, value in inputs.items()} | {
            "sequence_hash": missing["sequence_hash"][start : start + count],
            "embedding": list_array(matrix.ravel(), np.full(count, width)),
        }
        writer.add(SEQUENCE_EMBEDDINGS, pa.table(columns))
        writer.checkpoint()
    return f"{len(missing):,} sequences embedded by {embedder.model}"


def stored_embeddings(snapshot: Snapshot, sequence_hashes: pa.ChunkedArray) -> np.ndarray:
    """(sequences, width), in the order asked for."""
    keys = set(sequence_hashes.to_pylist())
    rows = snapshot.read(SEQUENCE_EMBEDDINGS, ["sequence_hash", "embedding"], keys=keys)
    places = pc.index_in(sequence_hashes, rows["sequence_hash"].combine_chunks()).to_numpy()
    return flatten(rows["embedding"]).reshape(len(rows), -1)[places]


def _embed(task: tuple[Embedder, int, Sequence[str]]) -> tuple[int, np.ndarray]:
    embedder, start, sequences = task
    return start, embed(sequences, embedder.model, bfloat16=embedder.bfloat16)
