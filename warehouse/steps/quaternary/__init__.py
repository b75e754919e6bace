"""The steps of the quaternary-structure analysis."""

from warehouse.steps.step import Step
from warehouse.store.tables.quaternary import SEQUENCE_FEATURES
from warehouse.store.tables.sequences import AAINDEX, OLIGOMER_LABELS, PROTEINS

FEATURES_STEP = Step("features", "quaternary", "quaternary.features", (PROTEINS, AAINDEX))

CROSS_VALIDATION_STEP = Step(
    "cross_validation",
    "quaternary",
    "quaternary.cross_validation",
    (OLIGOMER_LABELS, PROTEINS, SEQUENCE_FEATURES),
    settings=("quaternary", "splits"),
    after=(FEATURES_STEP.name,),
)

STEPS = (FEATURES_STEP, CROSS_VALIDATION_STEP)
