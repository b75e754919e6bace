"""The stored recommended model at work."""

import json
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from warehouse.basics.oligomers import state_name
from warehouse.quaternary.embeddings import Embedder
from warehouse.quaternary.methods.neighbours import Hits
from warehouse.quaternary.methods.recommended import Recommended, describe, dimer_given_oligomer
from warehouse.quaternary.steps import MODEL_STEP, PREDICTIONS_STEP
from warehouse.quaternary.tables import (
    PREDICTED_STATES,
    QUATERNARY_MODEL_ARRAYS,
    QUATERNARY_MODEL_PROTEINS,
    QUATERNARY_MODELS,
)
from warehouse.store import Snapshot

PROTEINS_PER_BATCH = 20_000
MIN_KNOWN_RESIDUES = 30
NO_MONOMERS = "the model has seen no monomers, so it takes every protein for a homo-oligomer"

_DECIMALS = 6  # hides the rounding that depends on a protein's place in its batch


class Predictor(NamedTuple):
    model_id: str
    model: Recommended
    accessions: pa.ChunkedArray  # of the training proteins
    sequences: list[str]
    embedder: Embedder | None

    @classmethod
    def read(cls, snapshot: Snapshot) -> "Predictor | None":
        """The stored model, unless there is none that this version can use."""
        records = snapshot.read(QUATERNARY_MODELS).to_pylist()
        if not records or records[0]["version"] != MODEL_STEP.version:
            return None
        arrays = {
            row["name"]: np.reshape(row["numbers"], row["shape"])
            for row in snapshot.read(QUATERNARY_MODEL_ARRAYS).to_pylist()
        }
        proteins = snapshot.read(QUATERNARY_MODEL_PROTEINS)
        esm = json.loads(records[0]["settings"])["esm"]
        return cls(
            records[0]["model_id"],
            Recommended.from_arrays(proteins["subunits"].to_numpy(), arrays),
            proteins["accession"],
            proteins["sequence"].to_pylist(),
            Embedder(*esm) if esm else None,
        )

    def predict(
        self, proteins: pa.Table, embeddings: np.ndarray | None, jobs: int | None
    ) -> pa.Table:
        """Rows of `predicted_states` for these accessions, sequences and sequence hashes."""
        sequences, states = proteins["sequence"].to_pylist(), self.model.states
        hits = Hits.find(sequences, self.sequences, jobs)
        descriptors = describe(sequences, embeddings)
        probabilities = self.model.probabilities(descriptors, hits)
        caveats = _caveats(sequences, self.model.is_familiar(descriptors, hits), probabilities)
        is_unjudged = caveats.is_unjudged

        def judged(values: np.ndarray, *, is_known: bool = True) -> pa.Array:
            return pa.array(values.round(_DECIMALS), mask=is_unjudged | (not is_known))

        subunits = states[probabilities.argmax(axis=1)]
        names = [state_name(count) for count in subunits.tolist()]
        target, identity = hits.nearest(len(sequences))
        homologue = pa.array(target, mask=target < 0)
        trained_on = set(self.sequences)
        has_dimer_task = 2 in states and states[-1] > 2
        columns = {
            "accession": proteins["accession"],
            "subunits": judged(subunits),
            "predicted_state": np.where(is_unjudged, "uncertain", names),
            "probability": judged(probabilities.max(axis=1)),
            "monomer_probability": judged(probabilities[:, 0], is_known=1 in states),
            "dimer_probability_if_oligomer": judged(
                dimer_given_oligomer(probabilities, states), is_known=has_dimer_task
            ),
            "homologue": self.accessions.take(homologue),
            "homologue_identity": pa.array(identity, from_pandas=True),
            "homologue_subunits": pa.array(self.model.subunits).take(homologue),
            "is_uncertain": caveats.texts.is_valid(),
            "caveat": caveats.texts,
            "is_held_out": [sequence not in trained_on for sequence in sequences],
            "model_id": pa.repeat(self.model_id, len(sequences)),
            "probabilities": pa.FixedSizeListArray.from_arrays(
                probabilities.round(_DECIMALS).ravel(), len(states), mask=pa.array(is_unjudged)
            ),
            "sequence_hash": proteins["sequence_hash"],
            "version": pa.repeat(PREDICTIONS_STEP.version, len(sequences)),
        }
        return PREDICTED_STATES.conform(pa.table(columns))


class _Caveats(NamedTuple):
    texts: pa.Array
    is_unjudged: np.ndarray  # where the probabilities mean nothing, and are withheld


def _caveats(sequences: list[str], is_familiar: np.ndarray, probabilities: np.ndarray) -> _Caveats:
    known = np.array([len(sequence) - sequence.count("X") for sequence in sequences])
    is_short = known < MIN_KNOWN_RESIDUES
    is_mostly_unknown = 2 * known < np.array([len(sequence) for sequence in sequences])
    texts = np.full(len(sequences), None, object)
    texts[probabilities.max(axis=1) < 0.5] = "no state is more likely than not"
    texts[~is_familiar] = "unlike the training set, and without a close homologue in it"
    texts[is_mostly_unknown] = "most residues are unknown"
    texts[is_short] = f"fewer than {MIN_KNOWN_RESIDUES} known residues"
    return _Caveats(pa.array(texts, pa.string()), is_short | is_mostly_unknown | ~is_familiar)
