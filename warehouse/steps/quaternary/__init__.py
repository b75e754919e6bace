"""The steps of the quaternary-structure analysis."""

from warehouse.steps.step import Step
from warehouse.store.tables.quaternary import (
    PROTEIN_CLUSTERS,
    PROTEIN_HOMOLOGUES,
    QUATERNARY_MODELS,
    SEQUENCE_EMBEDDINGS,
)
from warehouse.store.tables.sequences import AAINDEX, OLIGOMER_LABELS, PROTEIN_FEATURES, PROTEINS

_GROUP = "quaternary"
_SETTINGS = ("quaternary", "splits")
_LABELS = (OLIGOMER_LABELS, PROTEINS, PROTEIN_FEATURES)
_COHORTS = (*_LABELS, PROTEIN_CLUSTERS, PROTEIN_HOMOLOGUES, AAINDEX)

# Its own dataset is among its inputs, since a user can remove that.
LABELS_STEP = Step(
    "subunit_labels", _GROUP, "quaternary.labels", (PROTEINS, OLIGOMER_LABELS), version=2
)

FEATURES_STEP = Step(
    "features", _GROUP, "quaternary.features", (PROTEINS, AAINDEX), settings=("quaternary",)
)

EMBEDDINGS_STEP = Step(
    "embeddings", _GROUP, "quaternary.embeddings", (PROTEINS,), settings=("quaternary",)
)

CLUSTERS_STEP = Step(
    "protein_clusters",
    _GROUP,
    "quaternary.clusters",
    _LABELS,
    settings=_SETTINGS,
    after=(LABELS_STEP.name,),
)

# It fits the recommended model too, so its version rises whenever that of MODEL_STEP does.
CROSS_VALIDATION_STEP = Step(
    "cross_validation",
    _GROUP,
    "quaternary.cross_validation",
    (*_COHORTS, SEQUENCE_EMBEDDINGS),
    settings=_SETTINGS,
    after=(CLUSTERS_STEP.name, EMBEDDINGS_STEP.name),
    version=2,
)

MODEL_STEP = Step(
    "quaternary_model",
    _GROUP,
    "quaternary.model",
    (*_LABELS, SEQUENCE_EMBEDDINGS),
    settings=_SETTINGS,
    after=(CLUSTERS_STEP.name, EMBEDDINGS_STEP.name),
)

PREDICTIONS_STEP = Step(
    "quaternary_predictions",
    _GROUP,
    "quaternary.predictions",
    (PROTEINS, QUATERNARY_MODELS),
    after=(MODEL_STEP.name,),
)


def _long_study(name: str) -> Step:
    return Step(
        name,
        _GROUP,
        f"quaternary.{name}",
        _COHORTS,
        settings=_SETTINGS,
        after=(CLUSTERS_STEP.name,),
        is_default=False,
    )


SCREEN_STEP = _long_study("scale_screen")
SWEEP_STEP = _long_study("lag_sweep")
HOMOLOGY_STEP = _long_study("homology_study")

STEPS = (
    LABELS_STEP,
    FEATURES_STEP,
    EMBEDDINGS_STEP,
    CLUSTERS_STEP,
    CROSS_VALIDATION_STEP,
    MODEL_STEP,
    PREDICTIONS_STEP,
    SCREEN_STEP,
    SWEEP_STEP,
    HOMOLOGY_STEP,
)
