"""The steps of the active-site analysis."""

from warehouse.steps.step import Step
from warehouse.store.tables.site_models import SITE_ALIGNMENTS, SITE_MODELS, STRUCTURE_CLUSTERS
from warehouse.store.tables.sites import CANDIDATES, SITES, TEMPLATES
from warehouse.store.tables.structures import STRUCTURES

_LABELS = (STRUCTURES, SITES, TEMPLATES, CANDIDATES, STRUCTURE_CLUSTERS)

TRANSFER_STEP = Step(
    "transfer",
    "sites",
    "sites.transfer",
    (STRUCTURES, SITES),
    settings=("sites.transfer_identity",),
    version=2,
    is_optional=True,
)
TEMPLATES_STEP = Step(
    "site_templates",
    "sites",
    "sites.templates",
    (STRUCTURES, SITES),
    settings=("sites.tolerance", "sites.max_rmsd"),
    after=("transfer",),
    version=2,
    is_optional=True,
)
# Its version covers the shipped ranker too, which gives each candidate its probability.
CANDIDATES_STEP = Step(
    "candidates",
    "sites",
    "sites.candidates",
    (STRUCTURES, TEMPLATES),
    settings=("search",),
    after=("site_templates",),
)
CLUSTERS_STEP = Step(
    "structure_clusters",
    "sites",
    "sites.clusters",
    (STRUCTURES, SITES, TEMPLATES),
    settings=("splits.identity",),
    after=("transfer", "site_templates"),
    version=2,
)
MODELS_STEP = Step(
    "site_models",
    "sites",
    "sites.models",
    _LABELS,
    settings=("sites.trials", "sites.unknown_is_negative", "splits.seed"),
    after=("candidates", "structure_clusters"),
    version=2,
)
SCORES_STEP = Step(
    "site_scores", "sites", "sites.scores", (CANDIDATES, SITE_MODELS), after=("candidates",)
)
ALIGNMENTS_STEP = Step(
    "site_alignments",
    "sites",
    "sites.alignments",
    (STRUCTURES, SITES),
    after=("transfer",),
    version=3,
)
RANKS_STEP = Step(
    "site_ranks",
    "sites",
    "sites.ranks",
    (*_LABELS, SITE_MODELS, SITE_ALIGNMENTS),
    settings=MODELS_STEP.settings,
    after=("site_models", "site_alignments"),
    version=2,
)

STEPS = (
    TRANSFER_STEP,
    TEMPLATES_STEP,
    CANDIDATES_STEP,
    CLUSTERS_STEP,
    MODELS_STEP,
    SCORES_STEP,
    ALIGNMENTS_STEP,
    RANKS_STEP,
)
