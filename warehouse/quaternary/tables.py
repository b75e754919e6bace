"""Tables of the quaternary-structure analysis."""

from warehouse.ingest.tables.sequences import ACCESSION, DATASET, PROTEINS, SEQUENCE_HASH, VERSION
from warehouse.ingest.tables.structures import CHAIN, STRUCTURE_ID, STRUCTURES
from warehouse.store import Column, Table

FEATURE_SET = Column("feature_set", "varchar", "COMP, FASG, NISK, WOLS, KYTJ, SDDV or a scale's id")
MODEL_ID = Column("model_id", "varchar", "Hash of all that the model depends on")
GROUPING_HASH = Column("input_hash", "varchar", "Hash of the dataset's sequences and the settings")

SUBUNIT_READINGS = Table(
    "subunit_readings",
    "One row per protein with a SUBUNIT comment: the number of subunits that was read from it.",
    ("accession",),
    ACCESSION,
    Column("subunits", "integer", "Identical subunits; null in a mixed complex, or in doubt"),
    Column("evidence", "varchar", "experiment, curator, similarity, automatic or unstated"),
    Column("evidence_codes", "varchar[]", "The comment's codes, such as ECO:0000269"),
    Column("problem", "varchar", "Why subunits is null, if it is"),
    Column("text_hash", "varchar", "Hash of the protein's subunit_text"),
    VERSION,
    references=(PROTEINS,),
)

EVIDENCE_WEIGHTS = Table(
    "evidence_weights",
    "One row per kind of evidence for a state: how often it proves right in this store.",
    ("evidence",),
    Column("evidence", "varchar", "Such as comment: experiment, dataset: NAME or assembly: author"),
    Column("protein_count", "double", "Proteins with both it and the other side: curators or PDB"),
    Column("agreement", "double", "The share of those on which the two agree"),
    Column("reliability", "double", "How often it is right, from that and from what is expected"),
)

KNOWN_SEQUENCES = Table(
    "known_sequences",
    "One row per protein or chain whose state was curated or observed at the last build.",
    ("sequence_hash", "accession"),
    Column("sequence_hash", "varchar", "Empty for a protein that is not stored"),
    ACCESSION,
    Column("is_chain", "boolean", "Whether the accession is a chain's name, such as 1acb:I"),
    Column("subunits", "integer", "The state that the evidence favours; 0 is a mixed complex"),
    Column("basis", "varchar", "curated or observed"),
    Column("confidence", "double", "How likely that state is to be right"),
    Column("curated_state", "varchar", "In words"),
    Column("observed_state", "varchar", "In words"),
    Column("datasets", "varchar[]", "Those that give that state"),
    renamed="internal.known_sequences",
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
    "One row per distinct sequence of a protein or chain, while quaternary.esm_model is set.",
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
    Column("states", "integer[]", "The numbers of subunits that it knows; 0 is a mixed complex"),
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
    Column("subunits", "integer", "Its label; null for a part of a mixed complex"),
    Column("sequence", "varchar", "Its sequence, in which the model looks for homologues"),
    references=(QUATERNARY_MODELS,),
    built_with=QUATERNARY_MODELS,
)

PREDICTION = (
    Column("subunits", "integer", "The likeliest number; null if uncertain or in a mixed complex"),
    Column("predicted_state", "varchar", "The likeliest state in words, or uncertain"),
    Column("probability", "double", "Calibrated probability of that state"),
    Column("monomer_probability", "double", "Null if the model has seen no monomers"),
    Column("dimer_probability_if_oligomer", "double", "Of a homodimer, given a homo-oligomer"),
    Column("homologue", "varchar", "The best significant match among the training proteins"),
    Column("homologue_identity", "double", "Identity to it, from 0 to 1"),
    Column("homologue_subunits", "integer", "Its label; null for a part of a mixed complex"),
    Column("is_uncertain", "boolean", "Whether there is a caveat"),
    Column("caveat", "varchar", "Why the prediction is in doubt, or on what condition it holds"),
    Column("is_held_out", "boolean", "False if the model trained on this very sequence"),
    MODEL_ID,
    Column("probabilities", "double[]", "One for each of the model's states"),
)

PREDICTED_STATES = Table(
    "predicted_states",
    "One row per protein: what the recommended model predicts.",
    ("accession",),
    ACCESSION,
    *PREDICTION,
    SEQUENCE_HASH,
    VERSION,
    references=(PROTEINS, QUATERNARY_MODELS),
)

PREDICTED_CHAINS = Table(
    "predicted_chains",
    "One row per chain: what the recommended model predicts.",
    ("structure_id", "chain"),
    STRUCTURE_ID,
    CHAIN,
    *PREDICTION,
    Column("content_hash", "varchar", "The structure's, so that any revision drops the row"),
    VERSION,
    references=(STRUCTURES, QUATERNARY_MODELS),
    renamed="internal.predicted_chains",
)
