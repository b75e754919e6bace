"""Tables of the quaternary-structure analysis."""

from warehouse.store.schema import Column, Table
from warehouse.store.tables.sequences import ACCESSION, DATASET, PROTEINS, SEQUENCE_HASH, VERSION

FEATURE_SET = Column("feature_set", "varchar", "COMP, FASG, NISK, WOLS, KYTJ, SDDV or a scale's id")
EVALUATION_ID = Column("evaluation_id", "varchar", "Hash of all that the evaluation depends on")
MODEL_ID = Column("model_id", "varchar", "Hash of all that the model depends on")
GROUPING_HASH = Column("input_hash", "varchar", "Hash of the dataset's sequences and the settings")

SEQUENCE_FEATURES = Table(
    "sequence_features",
    "One row per protein and feature set.",
    ("accession", "feature_set"),
    (
        ACCESSION,
        FEATURE_SET,
        Column("features", "float[]", "Percent of ACDEFGHIKLMNPQRSTVWY then lags, or SDDV's bins"),
        Column("problem", "varchar", "Why features is null, if it is"),
        SEQUENCE_HASH,
        Column("settings", "varchar", "The scale's id and hash, and the lags or bins, as JSON"),
        VERSION,
    ),
    references=(PROTEINS,),
)

SEQUENCE_EMBEDDINGS = Table(
    "sequence_embeddings",
    "One row per distinct stored sequence, while quaternary.esm_model is set.",
    ("sequence_hash",),
    (
        SEQUENCE_HASH,
        Column("embedding", "float[]", "Mean of the model's last layer over the residues"),
        Column("settings", "varchar", "The model and its precision, as JSON"),
        VERSION,
    ),
)

PROTEIN_CLUSTERS = Table(
    "protein_clusters",
    "One row per dataset and evaluated protein: the group of homologues that it belongs to.",
    ("dataset", "accession"),
    (
        DATASET,
        ACCESSION,
        Column("cluster_id", "varchar", "Accession of the cluster's longest member"),
        GROUPING_HASH,
    ),
)

PROTEIN_HOMOLOGUES = Table(
    "protein_homologues",
    "One row per dataset, evaluated protein and each of its best alignments with the others.",
    ("dataset", "accession", "rank"),
    (
        DATASET,
        ACCESSION,
        Column("rank", "integer", "Place by bit score, from 1"),
        Column("homologue", "varchar", "Accession of the other protein"),
        Column("identity", "double", "Identical pairs over alignment columns, from 0 to 1"),
        Column("coverage", "double", "Share of the protein that the alignment spans"),
        Column("evalue", "double", "Alignments this good to expect by chance; at most 10"),
        GROUPING_HASH,
    ),
)

QUATERNARY_EVALUATIONS = Table(
    "quaternary_evaluations",
    "One row per cross-validation of a model on a dataset: what its scores were computed from.",
    ("evaluation_id",),
    (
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
        Column("state", "varchar", "The labelled state, such as monomer or other homo-oligomer"),
        Column("predicted_state", "varchar", "The state that the model chose"),
        Column("score", "double", "In the dimer task, the decision value; above 0 is homodimer"),
        Column("probability", "double", "Of predicted_state; for dimer, given a homo-oligomer"),
        Column("nearest_identity", "float", "Identity to the best homologue in the other folds"),
    ),
    references=(QUATERNARY_EVALUATIONS,),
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
    (
        EVALUATION_ID,
        Column(
            "breakdown", "varchar", "all, identity (to the nearest training sequence), evidence"
        ),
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
    ),
    references=(QUATERNARY_EVALUATIONS,),
)

QUATERNARY_MODELS = Table(
    "quaternary_models",
    "One row: the recommended model, fitted to all of its training set.",
    ("model_id",),
    (
        MODEL_ID,
        Column("datasets", "varchar[]", "The datasets that it learned from"),
        Column("protein_count", "integer", "Number of training proteins"),
        Column("states", "integer[]", "The numbers of subunits that it can predict"),
        Column("input_hash", "varchar", "Hash of the training proteins and their labels"),
        Column("settings", "varchar", "The clusters' identity and the ESM-2 model, as JSON"),
        VERSION,
    ),
)

QUATERNARY_MODEL_ARRAYS = Table(
    "quaternary_model_arrays",
    "One row per array of a model's fitted numbers.",
    ("model_id", "name"),
    (
        MODEL_ID,
        Column("name", "varchar", "What the array is, such as composition.landmarks"),
        Column("shape", "integer[]", "Its size along each axis"),
        Column("numbers", "double[]", "Its numbers, with the last axis changing fastest"),
    ),
    references=(QUATERNARY_MODELS,),
)

QUATERNARY_MODEL_PROTEINS = Table(
    "quaternary_model_proteins",
    "One row per model and training protein, as it was when the model was fitted.",
    ("model_id", "accession"),
    (
        MODEL_ID,
        ACCESSION,
        Column("subunits", "integer", "Its label"),
        Column("sequence", "varchar", "Its sequence, in which the model looks for homologues"),
    ),
    references=(QUATERNARY_MODELS,),
)

PREDICTED_STATES = Table(
    "predicted_states",
    "One row per protein: what the recommended model predicts.",
    ("accession",),
    (
        ACCESSION,
        Column("subunits", "integer", "The likeliest number; null if the model cannot judge"),
        Column("predicted_state", "varchar", "That number in words, or uncertain"),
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
    ),
    references=(PROTEINS, QUATERNARY_MODELS),
)
