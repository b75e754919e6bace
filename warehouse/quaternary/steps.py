"""The steps of the quaternary-structure analysis."""

from functools import partial

from warehouse.basics.lazy import lazily
from warehouse.build.step import Step
from warehouse.ingest.tables.sequences import AAINDEX, OLIGOMER_LABELS, PROTEIN_FEATURES, PROTEINS
from warehouse.ingest.tables.structures import ASSEMBLY_TABLES, CHAINS, STRUCTURES
from warehouse.mapping.steps import MAPPING_STEP
from warehouse.mapping.tables import CHAIN_MAPPINGS
from warehouse.quaternary.tables import (
    EVIDENCE_WEIGHTS,
    KNOWN_SEQUENCES,
    PROTEIN_CLUSTERS,
    PROTEIN_HOMOLOGUES,
    QUATERNARY_MODELS,
    SEQUENCE_EMBEDDINGS,
    SEQUENCE_FEATURES,
)

with lazily():
    from warehouse.quaternary import (
        chain_predictions,
        clusters,
        embeddings,
        evidence,
        features,
        labels,
        model,
        predictions,
    )
    from warehouse.quaternary.study import cross_validation, homology_study, lag_sweep, scale_screen

_LABELS = (OLIGOMER_LABELS, PROTEINS, PROTEIN_FEATURES)
_COHORTS = (*_LABELS, PROTEIN_CLUSTERS, PROTEIN_HOMOLOGUES, AAINDEX)

_on_labels = partial(Step, settings=("quaternary", "splits"))

# Its own dataset is among its inputs, since a user can remove that.
LABELS_STEP = Step("subunit_labels", labels, (PROTEINS, OLIGOMER_LABELS), version=3)
FEATURES_STEP = Step("features", features, (PROTEINS, AAINDEX), settings=("quaternary",))
EMBEDDINGS_STEP = Step("embeddings", embeddings, (PROTEINS, CHAINS), settings=("quaternary",))
CLUSTERS_STEP = _on_labels("protein_clusters", clusters, _LABELS, after=(LABELS_STEP,))
EVIDENCE_STEP = Step(
    "state_evidence",
    evidence,
    (OLIGOMER_LABELS, PROTEINS, CHAINS, *ASSEMBLY_TABLES, CHAIN_MAPPINGS),
    after=(LABELS_STEP, MAPPING_STEP),
)
MODEL_STEP = _on_labels(
    "quaternary_model",
    model,
    (*_LABELS, CHAINS, EVIDENCE_WEIGHTS, KNOWN_SEQUENCES, SEQUENCE_EMBEDDINGS),
    after=(EMBEDDINGS_STEP, EVIDENCE_STEP),
    version=2,
    has_index=True,
)
_predicting = partial(Step, after=(MODEL_STEP,), version=2)
PREDICTIONS_STEP = _predicting("quaternary_predictions", predictions, (PROTEINS, QUATERNARY_MODELS))
CHAINS_STEP = _predicting("chain_predictions", chain_predictions, (STRUCTURES, QUATERNARY_MODELS))

# It fits the recommended model too, so its version rises whenever that of MODEL_STEP does.
CROSS_VALIDATION_STEP = _on_labels(
    "cross_validation",
    cross_validation,
    (*_COHORTS, SEQUENCE_FEATURES, SEQUENCE_EMBEDDINGS),
    after=(FEATURES_STEP, CLUSTERS_STEP, EMBEDDINGS_STEP),
    version=4,
)
_long_study = partial(_on_labels, inputs=_COHORTS, after=(CLUSTERS_STEP,), is_default=False)
SCREEN_STEP = _long_study("scale_screen", scale_screen)
SWEEP_STEP = _long_study("lag_sweep", lag_sweep)
HOMOLOGY_STEP = _long_study(
    "homology_study", homology_study, after=(FEATURES_STEP, CLUSTERS_STEP), version=2
)

STEPS = (
    *(LABELS_STEP, FEATURES_STEP, EMBEDDINGS_STEP, CLUSTERS_STEP, CROSS_VALIDATION_STEP),
    *(EVIDENCE_STEP, MODEL_STEP, PREDICTIONS_STEP, CHAINS_STEP),
    *(SCREEN_STEP, SWEEP_STEP, HOMOLOGY_STEP),
)
