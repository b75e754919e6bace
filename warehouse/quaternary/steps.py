"""The steps of the quaternary-structure analysis."""

from functools import partial

from warehouse.basics.lazy import lazily
from warehouse.build.step import Step
from warehouse.ingest.tables.sequences import AAINDEX, OLIGOMER_LABELS, PROTEIN_FEATURES, PROTEINS
from warehouse.quaternary.tables import (
    PROTEIN_CLUSTERS,
    PROTEIN_HOMOLOGUES,
    QUATERNARY_MODELS,
    SEQUENCE_EMBEDDINGS,
    SEQUENCE_FEATURES,
)

with lazily():
    from warehouse.quaternary import clusters, embeddings, features, labels, model, predictions
    from warehouse.quaternary.study import cross_validation, homology_study, lag_sweep, scale_screen

_LABELS = (OLIGOMER_LABELS, PROTEINS, PROTEIN_FEATURES)
_COHORTS = (*_LABELS, PROTEIN_CLUSTERS, PROTEIN_HOMOLOGUES, AAINDEX)

_on_labels = partial(Step, settings=("quaternary", "splits"))

# Its own dataset is among its inputs, since a user can remove that.
LABELS_STEP = Step("subunit_labels", labels, (PROTEINS, OLIGOMER_LABELS), version=3)
FEATURES_STEP = Step("features", features, (PROTEINS, AAINDEX), settings=("quaternary",))
EMBEDDINGS_STEP = Step("embeddings", embeddings, (PROTEINS,), settings=("quaternary",))
CLUSTERS_STEP = _on_labels("protein_clusters", clusters, _LABELS, after=(LABELS_STEP,))
MODEL_STEP = _on_labels(
    "quaternary_model",
    model,
    (*_LABELS, SEQUENCE_EMBEDDINGS),
    after=(CLUSTERS_STEP, EMBEDDINGS_STEP),
)
PREDICTIONS_STEP = Step(
    "quaternary_predictions", predictions, (PROTEINS, QUATERNARY_MODELS), after=(MODEL_STEP,)
)

# It fits the recommended model too, so its version rises whenever that of MODEL_STEP does.
CROSS_VALIDATION_STEP = _on_labels(
    "cross_validation",
    cross_validation,
    (*_COHORTS, SEQUENCE_FEATURES, SEQUENCE_EMBEDDINGS),
    after=(FEATURES_STEP, *MODEL_STEP.after),
    version=3,
)
_long_study = partial(_on_labels, inputs=_COHORTS, after=(CLUSTERS_STEP,), is_default=False)
SCREEN_STEP = _long_study("scale_screen", scale_screen)
SWEEP_STEP = _long_study("lag_sweep", lag_sweep)
HOMOLOGY_STEP = _long_study(
    "homology_study", homology_study, after=(FEATURES_STEP, CLUSTERS_STEP), version=2
)

STEPS = (
    *(LABELS_STEP, FEATURES_STEP, EMBEDDINGS_STEP, CLUSTERS_STEP, CROSS_VALIDATION_STEP),
    *(MODEL_STEP, PREDICTIONS_STEP, SCREEN_STEP, SWEEP_STEP, HOMOLOGY_STEP),
)
