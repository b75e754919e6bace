"""Tables of the quaternary-structure analysis."""

from warehouse.store.schema import Column, Table
from warehouse.store.tables.sequences import ACCESSION, DATASET, PROTEINS, SEQUENCE_HASH

FEATURE_SET = Column("feature_set", "varchar", "COMP, FASG, NISK, WOLS or KYTJ")
EVALUATION_ID = Column("evaluation_id", "varchar", "Hash of all that the evaluation depends on")
VERSION = Column("version", "integer", "Version of the step that made the row")

SEQUENCE_FEATURES = Table(
    "sequence_features",
    "One row per protein and feature set.",
    ("accession", "feature_set"),
    (
        ACCESSION,
        FEATURE_SET,
        Column("features", "float[]", "Percent of ACDEFGHIKLMNPQRSTVWY, then lags 1 to m"),
        Column("problem", "varchar", "Why features is null, if it is"),
        SEQUENCE_HASH,
        Column("settings", "varchar", "The scale's id and hash and the number of lags, as JSON"),
        VERSION,
    ),
    references=(PROTEINS,),
)

QUATERNARY_EVALUATIONS = Table(
    "quaternary_evaluations",
    "One row per cross-validation of a model on a dataset: what its scores were computed from.",
    ("evaluation_id",),
    (
        EVALUATION_ID,
        DATASET,
        Column("task", "varchar", "dimer: homodimer against the other homo-oligomers"),
        Column("split_kind", "varchar", "How the folds were drawn: random"),
        Column("model", "varchar", "svm"),
        FEATURE_SET,
        Column("protein_count", "integer", "Number of proteins with a label and features"),
        Column("problem", "varchar", "Why the dataset is not evaluable, if it is not"),
        Column("input_hash", "varchar", "Hash of the proteins' features, states and folds"),
        Column("settings", "varchar", "The model's settings, as JSON"),
        VERSION,
    ),
)

QUATERNARY_SCORES = Table(
    "quaternary_scores",
    "One row per evaluation, repeat and protein, scored by the model that did not train on it.",
    ("evaluation_id", "repeat", "accession"),
    (
        EVALUATION_ID,
        Column("repeat", "integer", "Repeat of the cross-validation, from 1"),
        ACCESSION,
        Column("fold", "integer", "The protein's fold, from 1"),
        Column("model_id", "varchar", "The model that was fitted to the other folds"),
        Column("state", "varchar", "The labelled state: homodimer or other homo-oligomer"),
        Column("predicted_state", "varchar", "The state that the model chose"),
        Column("score", "double", "The SVM's decision value; above 0 is homodimer"),
        Column("probability", "double", "Probability of predicted_state, given a homo-oligomer"),
    ),
    references=(QUATERNARY_EVALUATIONS,),
)
