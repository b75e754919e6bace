"""The stored recommended model at work."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.basics.oligomers import MIXED, state_name
from warehouse.compute.homology.index_files import UNREADABLE
from warehouse.compute.homology.ranking import Targets
from warehouse.compute.homology.sequences import pack
from warehouse.quaternary.embeddings import Embedder
from warehouse.quaternary.methods.caveats import find_caveats
from warehouse.quaternary.methods.nearest import Nearest
from warehouse.quaternary.methods.recommended import Recommended, describe, dimer_given_oligomer
from warehouse.quaternary.methods.votes import Matches
from warehouse.quaternary.steps import MODEL_STEP, PREDICTIONS_STEP
from warehouse.quaternary.stored_model import esm_of, usable_model
from warehouse.quaternary.tables import (
    QUATERNARY_MODEL_ARRAYS,
    QUATERNARY_MODEL_PROTEINS,
)
from warehouse.store import Snapshot
from warehouse.store.indexes import Index

PROTEINS_PER_BATCH = 4_000

_DECIMALS = 6  # hides the rounding that depends on a protein's place in its batch

logger = logging.getLogger(__name__)


class Predictor(NamedTuple):
    model_id: str
    model: Recommended
    proteins: pa.Table  # those that it was trained on
    targets: Targets
    embedder: Embedder | None

    @classmethod
    def read(cls, snapshot: Snapshot) -> "Predictor | None":
        """The stored model, unless there is none that this version can use."""
        if not (record := usable_model(snapshot)):
            return None
        rows = snapshot.read(QUATERNARY_MODEL_ARRAYS)
        arrays = {
            name.as_py(): numbers.values.to_numpy().reshape(shape.as_py())
            for name, shape, numbers in zip(
                rows["name"], rows["shape"], rows["numbers"], strict=True
            )
        }
        model, proteins = Recommended.from_arrays(arrays), snapshot.read(QUATERNARY_MODEL_PROTEINS)
        targets = _targets(snapshot, proteins["sequence"], model.labels.families)
        esm = esm_of(record)
        return cls(record["model_id"], model, proteins, targets, Embedder(*esm) if esm else None)

    def predict(
        self, sequences: Sequence[str], embeddings: np.ndarray | None, jobs: int | None
    ) -> pa.Table:
        """A row of `PREDICTION` for each sequence."""
        model, states, queries = self.model, self.model.states, pack(sequences)
        matches = Matches.find(queries, self.targets, jobs)
        descriptors = describe(sequences, embeddings)
        probabilities = model.probabilities(descriptors, matches)

        twins = self._twins(sequences)
        rows = np.flatnonzero(twins >= 0)
        confidence = model.labels.confidence[twins[rows]]
        probabilities[rows] *= 1 - confidence[:, None]
        probabilities[rows, model.labels.classes[twins[rows]]] += confidence

        nearest = Nearest.find(queries, self.targets.sequences, matches, twins, jobs)
        is_familiar = nearest.is_close | model.is_typical(descriptors)
        caveats = find_caveats(sequences, is_familiar, probabilities, model.labels.subunits)
        is_unjudged, texts = caveats.is_unjudged, pa.array(caveats.texts, pa.string())

        def judged(values: np.ndarray, *, is_known: bool | np.ndarray = True) -> pa.Array:
            return pa.array(values.round(_DECIMALS), mask=is_unjudged | np.logical_not(is_known))

        subunits = states[probabilities.argmax(axis=1)]
        names = [state_name(count) for count in subunits.tolist()]
        homologues = self.proteins.select(["accession", "subunits"]).take(
            pa.array(nearest.target, mask=nearest.target < 0)
        )
        columns = {
            "subunits": judged(subunits, is_known=subunits != MIXED),
            "predicted_state": np.where(is_unjudged, "uncertain", names),
            "probability": judged(probabilities.max(axis=1)),
            "monomer_probability": judged(probabilities @ (states == 1), is_known=1 in states),
            "dimer_probability_if_oligomer": judged(
                dimer_given_oligomer(probabilities, states), is_known=2 in states and states[-1] > 2
            ),
            "homologue": homologues["accession"],
            "homologue_identity": pa.array(nearest.identity, from_pandas=True),
            "homologue_subunits": homologues["subunits"],
            "is_uncertain": texts.is_valid(),
            "caveat": texts,
            "is_held_out": twins < 0,
            "model_id": pa.repeat(self.model_id, len(sequences)),
            "probabilities": pa.FixedSizeListArray.from_arrays(
                probabilities.round(_DECIMALS).ravel(), len(states), mask=pa.array(is_unjudged)
            ),
            "version": pa.repeat(PREDICTIONS_STEP.version, len(sequences)),
        }
        return pa.table(columns)

    def _twins(self, sequences: Sequence[str]) -> np.ndarray:
        """For each sequence, the surest training protein that has it too, or -1."""
        distinct = pa.array(sequences, pa.string()).dictionary_encode()
        places = (
            pc.index_in(self.proteins["sequence"], distinct.dictionary).fill_null(-1).to_numpy()
        )
        rows = np.flatnonzero(places >= 0)
        rows = rows[np.argsort(-self.model.labels.confidence[rows], kind="stable")]
        found, firsts = np.unique(places[rows], return_index=True)
        twins = np.full(len(distinct.dictionary), -1)
        twins[found] = rows[firsts]
        return twins[distinct.indices.to_numpy()]


def _targets(snapshot: Snapshot, sequences: pa.ChunkedArray, families: np.ndarray) -> Targets:
    """From the stored index or, if that is lost, one for this run."""
    content = snapshot.steps.get(MODEL_STEP.name, {}).get("content", "none")
    folder = Index(snapshot.storage, content).local()
    try:
        return Targets.load(folder, families)
    except UNREADABLE:
        logger.info("Indexing the training set for this run, as %s cannot be read.", folder)
        return Targets.of(pack(sequences.to_pylist()), families)
