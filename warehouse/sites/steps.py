"""The steps of the active-site analysis."""

from warehouse.basics.lazy import lazily
from warehouse.build.step import Step
from warehouse.ingest.tables.sequences import PROTEINS
from warehouse.ingest.tables.sifts import CATH_DOMAINS, SIFTS_CATH, SIFTS_EC
from warehouse.ingest.tables.sites import SITES, TEMPLATES
from warehouse.ingest.tables.structures import STRUCTURES
from warehouse.mapping.tables import CHAIN_MAPPINGS
from warehouse.sites import ranker
from warehouse.sites.study.tables import SITE_ALIGNMENTS, SITE_MODELS, STRUCTURE_CLUSTERS
from warehouse.sites.tables import CANDIDATES

with lazily():
    from warehouse.sites.annotation import templates, transfer
    from warehouse.sites.index import build
    from warehouse.sites.matching import candidates, probabilities, rarity, scores
    from warehouse.sites.study import alignments, clusters, models, ranks

_ANNOTATED = (STRUCTURES, SITES)
_LABELS = (*_ANNOTATED, TEMPLATES, CANDIDATES, STRUCTURE_CLUSTERS)

TRANSFER_STEP = Step(
    "transfer",
    transfer,
    _ANNOTATED,
    settings=("sites.transfer_identity",),
    version=2,
    is_optional=True,
)
TEMPLATES_STEP = Step(
    "site_templates",
    templates,
    _ANNOTATED,
    settings=("sites.tolerance", "sites.max_rmsd"),
    after=(TRANSFER_STEP,),
    version=2,
    is_optional=True,
)
CANDIDATES_STEP = Step(
    "candidates", candidates, (STRUCTURES, TEMPLATES), ("search",), after=(TEMPLATES_STEP,)
)
PROBABILITIES_STEP = Step(
    "site_probabilities",
    probabilities,
    (TEMPLATES,),
    after=(CANDIDATES_STEP,),
    version=ranker.model_id(),
    is_eager=True,
)
RARITY_STEP = Step("template_rarity", rarity, (TEMPLATES,), after=(CANDIDATES_STEP,))
CLUSTERS_STEP = Step(
    "structure_clusters",
    clusters,
    (*_ANNOTATED, TEMPLATES),
    settings=("splits.identity",),
    after=(TRANSFER_STEP, TEMPLATES_STEP),
    version=2,
)
MODELS_STEP = Step(
    "site_models",
    models,
    _LABELS,
    settings=("sites.trials", "sites.unknown_is_negative", "splits.seed"),
    after=(CANDIDATES_STEP, CLUSTERS_STEP),
    version=2,
)
SCORES_STEP = Step("site_scores", scores, (SITE_MODELS,), after=(CANDIDATES_STEP,))
ALIGNMENTS_STEP = Step("site_alignments", alignments, _ANNOTATED, after=(TRANSFER_STEP,), version=3)
RANKS_STEP = Step(
    "site_ranks",
    ranks,
    (*_LABELS, SITE_MODELS, SITE_ALIGNMENTS),
    settings=MODELS_STEP.settings,
    after=(PROBABILITIES_STEP, MODELS_STEP, ALIGNMENTS_STEP),
    version=f"2 {PROBABILITIES_STEP.version}",
)
INDEX_STEP = Step(
    "motif_index",
    build,
    (STRUCTURES, PROTEINS, CHAIN_MAPPINGS, SIFTS_EC, SIFTS_CATH, CATH_DOMAINS),
    has_index=True,
)

STEPS = (
    *(TRANSFER_STEP, TEMPLATES_STEP, CANDIDATES_STEP, PROBABILITIES_STEP, RARITY_STEP),
    *(CLUSTERS_STEP, MODELS_STEP, SCORES_STEP, ALIGNMENTS_STEP, RANKS_STEP),
)
