"""The step `quaternary_model`: fit the recommended model to all of its training set."""

import json

import numpy as np
import pyarrow as pa

from warehouse.basics.errors import InputError
from warehouse.basics.hashing import hash_values
from warehouse.compute.columns import list_array
from warehouse.quaternary.clusters import Kinship, kinship_hash, stored_hashes
from warehouse.quaternary.embeddings import Embedder, stored_embeddings
from warehouse.quaternary.methods.recommended import Recommended, describe
from warehouse.quaternary.predictor import NO_MONOMERS
from warehouse.quaternary.steps import EMBEDDINGS_STEP, MODEL_STEP, PREDICTIONS_STEP
from warehouse.quaternary.study.cases import why_too_few
from warehouse.quaternary.tables import (
    QUATERNARY_MODEL_ARRAYS,
    QUATERNARY_MODEL_PROTEINS,
    QUATERNARY_MODELS,
)
from warehouse.sql import connect
from warehouse.store import Writer

_TRAINING_SET = """
    select accession, subunits, sequence_hash, sequence, datasets
    from quaternary_training_set
    inner join proteins using (accession, sequence_hash)
    order by accession
"""


def run(writer: Writer, jobs: int | None) -> str:
    proteins = _training_set(writer)
    subunits = proteins["subunits"].to_numpy()
    if problem := why_too_few(subunits):
        _drop_model(writer)
        return f"no model: it {problem}"

    identity, embedder = writer.settings.splits.identity, Embedder.of(writer.settings.quaternary)
    settings = {"identity": identity, "esm": embedder, "esm_version": EMBEDDINGS_STEP.version}
    record = {
        "protein_count": len(proteins),
        "states": np.unique(subunits).tolist(),
        "input_hash": hash_values(kinship_hash(proteins, identity), subunits.tolist()),
        "settings": json.dumps(settings),
        "version": MODEL_STEP.version,
    }
    model_id = hash_values(record)
    is_stored = len(writer.snapshot.read(QUATERNARY_MODELS, keys=[model_id])) > 0
    if not is_stored:
        _drop_model(writer)
        _store(writer, model_id, proteins, _fit(writer, proteins, jobs))
    datasets = sorted(proteins["datasets"].combine_chunks().flatten().unique().to_pylist())
    record |= {"model_id": model_id, "datasets": datasets}
    writer.overwrite(QUATERNARY_MODELS, QUATERNARY_MODELS.from_records([record]))
    verb = "already fitted" if is_stored else "fitted"
    outcome = f"{verb} to {len(proteins):,} proteins of {', '.join(datasets)}"
    return outcome if 1 in subunits else f"{outcome}; {NO_MONOMERS}"


def _training_set(writer: Writer) -> pa.Table:
    with connect(writer.snapshot) as session:
        names = [name for (name,) in session.rows("select distinct dataset from quaternary_labels")]
        wanted = writer.settings.quaternary.training_dataset
        if wanted and names and wanted not in names:
            raise InputError(
                writer.root / "warehouse.toml",
                f"quaternary.training_dataset is {wanted}; choose from {', '.join(sorted(names))}",
            )
        return session.arrow(_TRAINING_SET)


def _drop_model(writer: Writer) -> None:
    for table in writer.snapshot.schema.dependents(QUATERNARY_MODELS):
        writer.clear(table)
    writer.mark_unfinished(PREDICTIONS_STEP.name)


def _fit(writer: Writer, proteins: pa.Table, jobs: int | None) -> Recommended:
    snapshot, identity = writer.snapshot, writer.settings.splits.identity
    datasets = {input_hash: name for name, input_hash in stored_hashes(snapshot).items()}
    same = datasets.get(kinship_hash(proteins, identity))  # a dataset of just these proteins
    kinship = Kinship.read(snapshot, same) if same else Kinship.find(proteins, identity, jobs)
    embeddings = None
    if writer.settings.quaternary.esm_model:
        embeddings = stored_embeddings(snapshot, proteins["sequence_hash"])
    descriptors = describe(proteins["sequence"].to_pylist(), embeddings)
    return Recommended.fit(descriptors, proteins["subunits"].to_numpy(), *kinship)


def _store(writer: Writer, model_id: str, proteins: pa.Table, model: Recommended) -> None:
    names, arrays = zip(*sorted(model.to_arrays().items()), strict=True)
    numbers = np.concatenate([array.ravel() for array in arrays])
    columns = {
        "model_id": pa.repeat(model_id, len(names)),
        "name": names,
        "shape": [array.shape for array in arrays],
        "numbers": list_array(numbers, np.array([array.size for array in arrays])),
    }
    writer.add(QUATERNARY_MODEL_ARRAYS, pa.table(columns))
    ids = pa.repeat(model_id, len(proteins))
    writer.add(QUATERNARY_MODEL_PROTEINS, proteins.append_column("model_id", ids))
