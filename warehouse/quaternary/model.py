"""The step `quaternary_model`: fit the recommended model to its training set."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.basics.errors import InputError
from warehouse.basics.hashing import hash_values
from warehouse.basics.oligomers import MIXED
from warehouse.compute.columns import list_array, with_columns
from warehouse.compute.homology import cluster, index_files
from warehouse.compute.homology.ranking import Targets
from warehouse.compute.homology.sequences import pack
from warehouse.quaternary.clusters import kinship_hash
from warehouse.quaternary.embeddings import Embedder, stored_embeddings
from warehouse.quaternary.methods.caveats import condition
from warehouse.quaternary.methods.recommended import Labels, Recommended, describe
from warehouse.quaternary.methods.ridge import spread_over
from warehouse.quaternary.methods.votes import Matches
from warehouse.quaternary.steps import CHAINS_STEP, EMBEDDINGS_STEP, MODEL_STEP, PREDICTIONS_STEP
from warehouse.quaternary.study.cases import why_too_few
from warehouse.quaternary.tables import (
    KNOWN_SEQUENCES,
    QUATERNARY_MODEL_ARRAYS,
    QUATERNARY_MODEL_PROTEINS,
    QUATERNARY_MODELS,
)
from warehouse.sql import connect
from warehouse.store import Snapshot, Writer
from warehouse.store.settings import SETTINGS_FILE

MAX_FITTED = 20_000  # proteins that the regressions and weights are fitted to; all of them vote

_TRAINING_SET = "from internal.training_sequences order by accession"
_DATASETS = "select distinct dataset from internal.dataset_labels"


def content(snapshot: Snapshot) -> str:
    proteins = _training_set(snapshot).drop_columns("sequence")
    return hash_values(proteins.to_pydict(), EMBEDDINGS_STEP.version)


def write_index(snapshot: Snapshot, folder: Path, jobs: int | None) -> None:
    index_files.save_index(folder, pack(_training_set(snapshot)["sequence"].to_pylist()))


def run(writer: Writer, jobs: int | None) -> str:
    _check_training_dataset(writer)
    proteins = _training_set(writer.snapshot)
    subunits = proteins["subunits"].fill_null(MIXED).to_numpy()
    if problem := why_too_few(subunits):
        _drop_model(writer)
        return f"no model: it {problem}"

    identity, embedder = writer.settings.splits.identity, Embedder.of(writer.settings.quaternary)
    settings = {"identity": identity, "esm": embedder, "esm_version": EMBEDDINGS_STEP.version}
    labels = proteins.select(["subunits", "confidence"]).to_pydict()
    record = {
        "protein_count": len(proteins),
        "states": np.unique(subunits).tolist(),
        "input_hash": hash_values(kinship_hash(proteins, identity), labels),
        "settings": json.dumps(settings),
        "version": MODEL_STEP.version,
    }
    model_id = hash_values(record)
    is_stored = len(writer.snapshot.read(QUATERNARY_MODELS, keys=[model_id])) > 0
    if not is_stored:
        model = _fit(writer, proteins, subunits, jobs)
        _drop_model(writer)
        _store(writer, model_id, proteins, model)
    datasets = sorted(pc.list_flatten(proteins["datasets"]).unique().to_pylist())
    record |= {"model_id": model_id, "datasets": datasets}
    writer.overwrite(QUATERNARY_MODELS, QUATERNARY_MODELS.from_records([record]))
    verb = "already fitted" if is_stored else "fitted"
    outcome = f"{verb} to {len(proteins):,} proteins of {', '.join(datasets)}"
    return f"{outcome}; it is right only {assumed}" if (assumed := condition(subunits)) else outcome


def _training_set(snapshot: Snapshot) -> pa.Table:
    with connect(snapshot) as session:
        # The step before this one has just weighed the evidence, which takes a while.
        session.stand_in("internal.known_with_sequences", snapshot.read(KNOWN_SEQUENCES))
        return session.arrow(_TRAINING_SET)


def _check_training_dataset(writer: Writer) -> None:
    if not (wanted := writer.settings.quaternary.training_dataset):
        return
    with connect(writer.snapshot) as session:
        names = sorted(name for (name,) in session.rows(_DATASETS))
    if names and wanted not in names:
        raise InputError(
            writer.storage.locate(SETTINGS_FILE),
            f"quaternary.training_dataset is {wanted}; choose from {', '.join(names)}",
        )


def _drop_model(writer: Writer) -> None:
    for table in writer.snapshot.schema.dependents(QUATERNARY_MODELS):
        writer.clear(table)
    for step in (PREDICTIONS_STEP, CHAINS_STEP):
        writer.mark_unfinished(step.name)


def _fit(writer: Writer, proteins: pa.Table, subunits: np.ndarray, jobs: int | None) -> Recommended:
    identity = writer.settings.splits.identity
    families = cluster(proteins["sequence"].to_pylist(), identity=identity, jobs=jobs)
    targets = Targets.load(MODEL_STEP.index(writer.snapshot, writer.settings).local(), families)

    rows = np.sort(spread_over(families)[:MAX_FITTED])
    sequences, embeddings = proteins["sequence"].take(rows).to_pylist(), None
    if writer.settings.quaternary.esm_model:
        embeddings = stored_embeddings(writer.snapshot, proteins["sequence_hash"].take(rows))
    matches = Matches.find(pack(sequences), targets, jobs, is_thorough=True)
    labels = Labels(subunits, proteins["confidence"].to_numpy(), families)
    return Recommended.fit(labels, rows, describe(sequences, embeddings), matches)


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
    writer.add(QUATERNARY_MODEL_PROTEINS, with_columns(proteins, model_id=ids))
