"""The steps of the active-site analysis."""

from warehouse.steps.step import Step
from warehouse.store.tables.sites import TEMPLATES
from warehouse.store.tables.structures import STRUCTURES

CANDIDATES_STEP = Step(
    "candidates", "sites", "sites.candidates", (STRUCTURES, TEMPLATES), settings=("search",)
)

STEPS = (CANDIDATES_STEP,)
