"""Tables of the quaternary-structure analysis."""

from warehouse.ingest.tables.sequences import ACCESSION, DATASET, PROTEINS, SEQUENCE_HASH, VERSION
from warehouse.store import Column, Table

FEATURE_SET = Column("feature_set", "varchar", "COMP, FASG, NISK, WOLS, KYTJ, SDDV or a scale's id")
MODEL_ID = Column("model_id", "varchar", "Hash of all that the model depends on")
GROUPING_HASH = Column("input_hash", "varchar", "Hash of the dataset's sequences and the settings")

SUBUNIT_READINGS = Table(
    "subunit_readings",
    "One row per protein with a SUBUNIT comment: the number of subunits that was read from it.",
    ("accession",),
    ACCESSION,
    Column("subunits", "integer", "Identical subunits in the complex; null when in doubt"),
    Column("evidence", "varchar", "experiment, curator, similarity, automatic or unstated"),
    Column("evidence_codes", "varchar[]", "The comment's codes, such as ECO:0000269"),
    Column("problem", "varchar", "Why subunits is null, if it is"),
    Column("text_hash", "varchar", "Hash of the protein's subunit_text"),
    VERSION,
    references=(PROTEINS,),
)

SEQUENCE_FEATURES = Table(
    "sequence_features",
    "One row per protein and feature set.",
    ("accession", "feature_set"),
    ACCESSION,
    FEATURE_SET,
    Column("features", "float[]", "Percent of ACDEFGHIKLMNPQRSTVWY then lags, or SDDV's bins"),
    Column("problem", "varchar", "Why features is null, if it is"),
    SEQUENCE_HASH,
    Column("settings", "varchar", "The scale's id and hash, and the lags or bins, as JSON"),
    VERSION,
    references=(PROTEINS,),
)

SEQUENCE_EMBEDDINGS = Table(
    "sequence_embeddings",
    "One row per distinct stored sequence, while quaternary.esm_model is set.",
    ("sequence_hash",),
    SEQUENCE_HASH,
    Column("embedding", "float[]", "Mean of the model's last layer over the residues"),
    Column("settings", "varchar", "The model and its precision, as JSON"),
    VERSION,
)

PROTEIN_CLUSTERS = Table(
    "protein_clusters",
    "One row per dataset and evaluated protein: the group of homologues that it belongs to.",
    ("dataset", "accession"),
    DATASET,
    ACCESSION,
    Column("cluster_id", "varchar", "Accession of the cluster's longest member"),
    GROUPING_HASH,
)

PROTEIN_HOMOLOGUES = Table(
    "protein_homologues",
    "One row per dataset, evaluated protein and each of its best alignments with the others.",
    ("dataset", "accession", "rank"),
    DATASET,
    ACCESSION,
    Column("rank", "integer", "Place by bit score, from 1"),
    Column("homologue", "varchar", "Accession of the other protein"),
    Column("identity", "double", "Identical pairs over alignment columns, from 0 to 1"),
    Column("coverage", "double", "Share of the protein that the alignment spans"),
    Column("evalue", "double", "Alignments this good to expect by chance; at most 10"),
    GROUPING_HASH,
    built_with=PROTEIN_CLUSTERS,
)

QUATERNARY_MODELS = Table(
    "quaternary_models",
    "One row: the recommended model, fitted to all of its training set.",
    ("model_id",),
    MODEL_ID,
    Column("datasets", "varchar[]", "The datasets that it learned from"),
    Column("protein_count", "integer", "Number of training proteins"),
    Column("states", "integer[]", "The numbers of subunits that it can predict"),
    Column("input_hash", "varchar", "Hash of the training proteins and their labels"),
    Column("settings", "varchar", "The clusters' identity and the ESM-2 model, as JSON"),
    VERSION,
)

QUATERNARY_MODEL_ARRAYS = Table(
    "quaternary_model_arrays",
    "One row per array of a model's fitted numbers.",
    ("model_id", "name"),
    MODEL_ID,
    Column("name", "varchar", "What the array is, such as composition.landmarks"),
    Column("shape", "integer[]", "Its size along each axis"),
    Column("numbers", "double[]", "Its numbers, with the last axis changing fastest"),
    references=(QUATERNARY_MODELS,),
    built_with=QUATERNARY_MODELS,
)

QUATERNARY_MODEL_PROTEINS = Table(
    "quaternary_model_proteins",
    "One row per model and training protein, as it was when the model was fitted.",
    ("model_id", "accession"),
    MODEL_ID,
    ACCESSION,
    Column("subunits", "integer", "Its label"),
    Column("sequence", "varchar", "Its sequence, in which the model looks for homologues"),
    references=(QUATERNARY_MODELS,),
    built_with=QUATERNARY_MODELS,
)

PREDICTED_STATES = Table(
    "predicted_states",
    "One row per protein: what the recommended model predicts.",
    ("accession",),
    ACCESSION,
    Column("subunits", "integer", "The likeliest number; null if the model cannot judge"),
    Column("predicted_state", "varchar", "The likeliest number in words, or uncertain"),
    Column("probability", "double", "Calibrated probability of that state"),
    Column("monomer_probability", "double", "Null if the model has seen no monomers"),
    Column("dimer_probability_if_oligomer", "double", "Of a homodimer, given a homo-oligomer"),
    Column("homologue", "varchar", "The best significant match among the training proteins"),
    Column("homologue_identity", "double", "Identity to it, from 0 to 1"),
    Column("homologue_subunits", "integer", "Its label"),
    Column("is_uncertain", "boolean", "Whether there is a caveat"),
    Column("caveat", "varchar", "Why the prediction is uncertain, if it is"),
    Column("is_held_out", "boolean", "False if the model trained on this very sequence"),
    MODEL_ID,
    Column("probabilities", "double[]", "One for each of the model's states"),
    SEQUENCE_HASH,
    VERSION,
    references=(PROTEINS, QUATERNARY_MODELS),
)
