"""The steps of the active-site analysis."""

from warehouse.steps.step import Step
from warehouse.store.tables.site_models import SITE_ALIGNMENTS, SITE_MODELS, STRUCTURE_CLUSTERS
from warehouse.store.tables.sites import CANDIDATES, SITES, TEMPLATES
from warehouse.store.tables.structures import STRUCTURES

_LABELS = (STRUCTURES, SITES, TEMPLATES, CANDIDATES, STRUCTURE_CLUSTERS)

CANDIDATES_STEP = Step(
    "candidates", "sites", "sites.candidates", (STRUCTURES, TEMPLATES), settings=("search",)
)
CLUSTERS_STEP = Step(
    "structure_clusters",
    "sites",
    "sites.clusters",
    (STRUCTURES, SITES, TEMPLATES),
    settings=("splits",),
)
MODELS_STEP = Step(
    "site_models",
    "sites",
    "sites.models",
    _LABELS,
    settings=("sites", "splits"),
    after=(CANDIDATES_STEP.name, CLUSTERS_STEP.name),
)

STEPS = (CANDIDATES_STEP, CLUSTERS_STEP, MODELS_STEP)
