"""Tables of cross-validations and their results."""

from warehouse.ingest.tables.sequences import ACCESSION, DATASET, VERSION
from warehouse.store import Column, Table

EVALUATION_ID = Column("evaluation_id", "varchar", "Hash of all that the evaluation depends on")

QUATERNARY_EVALUATIONS = Table(
    "quaternary_evaluations",
    "One row per cross-validation of a model on a dataset: what its scores were computed from.",
    ("evaluation_id",),
    EVALUATION_ID,
    Column("study", "varchar", "The step that ran it, such as cross_validation"),
    DATASET,
    Column("subset", "varchar", "all; or in homology_study B, or A1 to A5"),
    Column("task", "varchar", "dimer (against the other homo-oligomers), or subunits"),
    Column("split_kind", "varchar", "random, grouped or jackknife"),
    Column("model", "varchar", "svm, covariant, tree or recommended"),
    Column("feature_set", "varchar", "As in sequence_features; or HOM, HOM+ESM or chosen"),
    Column("lags", "integer", "The number m of autocorrelations, where there is one"),
    Column("protein_count", "integer", "Number of proteins with a label and features"),
    Column("problem", "varchar", "Why the dataset is not evaluable, if it is not"),
    Column("inner_mccs", "double[]", "In a screen or sweep, the MCC within each fold's rest"),
    Column("choices", "varchar[]", "For the feature set `chosen`, what each fold chose"),
    Column("input_hash", "varchar", "Hash of the dataset's proteins, labels and folds"),
    Column("settings", "varchar", "The settings of the features and the model, as JSON"),
    VERSION,
)

QUATERNARY_SCORES = Table(
    "quaternary_scores",
    "One row per evaluation, repeat and protein, scored by the model that did not train on it.",
    ("evaluation_id", "repeat", "accession"),
    EVALUATION_ID,
    Column("repeat", "integer", "Repeat of the cross-validation, from 1"),
    ACCESSION,
    Column("fold", "integer", "The protein's fold, from 1"),
    Column("model_id", "varchar", "The model that was fitted to the other folds"),
    Column("state", "varchar", "The labelled state, such as monomer or other homo-oligomer"),
    Column("predicted_state", "varchar", "The state that the model chose"),
    Column("score", "double", "In the dimer task, the decision value; above 0 is homodimer"),
    Column("probability", "double", "Of predicted_state; for dimer, given a homo-oligomer"),
    Column("nearest_identity", "float", "Identity to the best homologue in the other folds"),
    references=(QUATERNARY_EVALUATIONS,),
    built_with=QUATERNARY_EVALUATIONS,
)

_RATES = {
    "accuracy": "Share of right predictions",
    "tpr": "Share of homodimers that are found: sensitivity",
    "fpr": "Share of other homo-oligomers taken for homodimers: 1 - specificity",
    "ppv": "Share of predicted homodimers that are right",
    "npv": "Share of predicted other homo-oligomers that are right",
    "mcc": "Matthews' correlation coefficient",
}

QUATERNARY_FIGURES = Table(
    "quaternary_figures",
    "One row per evaluation and stratum of its proteins: means over the repeats.",
    ("evaluation_id", "breakdown", "stratum"),
    EVALUATION_ID,
    Column("breakdown", "varchar", "all, identity (to the nearest training sequence), evidence"),
    Column("stratum", "varchar", "all, a band of identity, or a kind of evidence"),
    Column("protein_count", "integer", "Proteins in the stratum"),
    *(Column(name, "double", meaning) for name, meaning in _RATES.items()),
    Column("calibration_error", "double", "Mean gap between probability and frequency"),
    Column("majority_accuracy", "double", "Accuracy of always giving the commonest state"),
    *(Column(f"{name}_sd", "double", "Standard deviation over the repeats") for name in _RATES),
    *(
        Column(f"{name}_{end}", "double", "End of the 95% bootstrap interval over clusters")
        for name in ("accuracy", "mcc")
        for end in ("low", "high")
    ),
    Column("repeat_count", "integer", "Repeats of the cross-validation"),
    references=(QUATERNARY_EVALUATIONS,),
    built_with=QUATERNARY_EVALUATIONS,
)
