"""Tables of what is learned from labelled candidates, and of how well it does."""

from warehouse.ingest.tables.sites import FAMILY, TEMPLATE_ID, TEMPLATES
from warehouse.ingest.tables.structures import STRUCTURE_ID
from warehouse.sites.tables import CANDIDATE_ID
from warehouse.store import Column, Table

TRIAL = Column("trial", "integer", "Trial, from 1")

STRUCTURE_CLUSTERS = Table(
    "structure_clusters",
    "One row per structure that is annotated, or that a template was cut from.",
    ("structure_id",),
    STRUCTURE_ID,
    Column("cluster_id", "varchar", "First of the structures that homologous chains link it to"),
)

SITE_ALIGNMENTS = Table(
    "site_alignments",
    "One row per first site of site_twins and chain of an annotated structure that it aligns to.",
    ("structure_id", "source_structure_id", "source_site_id", "chain"),
    STRUCTURE_ID,
    Column("source_structure_id", "varchar", "The structure that has the site"),
    Column("source_site_id", "varchar", "The site"),
    Column("chain", "varchar", "The chain that the site's first chain aligns to"),
    FAMILY,
    Column("residue_indexes", "integer[]", "The residues that face the site's"),
    Column("identity", "double", "Sequence identity of the alignment"),
)

SITE_MODELS = Table(
    "site_models",
    "One row per template and training set that has positives and negatives.",
    ("template_id", "split_kind", "trial"),
    TEMPLATE_ID,
    Column("split_kind", "varchar", "random or grouped; or all, for every labelled candidate"),
    TRIAL._replace(meaning="Trial, from 1; 0 for all"),
    Column("model_id", "varchar", "Hash of the training rows and the step's version"),
    Column("positives", "integer", "Number of training positives"),
    Column("negatives", "integer", "Number of training negatives"),
    Column("atom_weights", "double[]", "WMD's weight of each atom"),
    Column("pair_coefficients", "double[]", "DSDS's coefficient of each DALI score"),
    Column("dsds_bias", "double", "Added to DSDS, so that 0 separates the classes"),
    Column("intercepts", "double[]", "LR on UMD, WMD, MDS and DSDS; PINTS's A for UMD and WMD"),
    Column("slopes", "double[]", "The slopes of the same six lines; the last two are PINTS's B"),
    Column("input_hash", "varchar", "Hash of the template's labelled candidates and all splits"),
    Column("version", "integer", "Version of the step that fitted it"),
    references=(TEMPLATES,),
)

SITE_RANKS = Table(
    "site_ranks",
    "One row per test positive, trial and method: how it ranks against its unit's test negatives.",
    ("test_set", "analysis", "split_kind", "trial", "method", "candidate_id"),
    Column("test_set", "varchar", "all, or unseen: what recommended was not fitted on"),
    Column("analysis", "varchar", "single (the unit is a template) or multiple (a structure)"),
    Column("split_kind", "varchar", "random or grouped"),
    TRIAL,
    Column("method", "varchar", "The score, such as UMD or WMD-PINTS"),
    CANDIDATE_ID,
    TEMPLATE_ID,
    STRUCTURE_ID,
    Column("negatives_above", "integer", "Negatives with a better score"),
    Column("negatives_tied", "integer", "Negatives with the same score"),
    Column("negatives", "integer", "All test negatives of the unit"),
)
