"""The quaternary study in a store's page: the figures of Zhang et al. (2003)."""

from collections.abc import Iterator

import polars as pl

from warehouse.quaternary.pages import plots
from warehouse.quaternary.pages.findings import best_model
from warehouse.report import calibration
from warehouse.report.parts import Block, Figure, Missing, Section, Table, Terms, columns_of
from warehouse.report.plots import calibration_plot, means
from warehouse.sql import Session

BUILD = "warehouse build quaternary"
INGEST_LABELS = "warehouse ingest labels PATH --dataset NAME"

_TERMS = {
    "grouped, random": "How proteins are dealt into folds. Grouped folds keep homologues together, "
    "and say what to expect of a new family. Random ones are the paper's protocol, which also "
    "rewards remembering homologues.",
    "recommended": "The model of `predict`. HOM: it reads homologues' labels and the composition. "
    "ESM: and an embedding by the protein language model ESM-2 (Evolutionary Scale Modeling).",
    "svm, covariant, tree": "The paper's models: a support vector machine, a covariant "
    "discriminant, and a decision tree.",
    "COMP, SDDV": "The composition in amino acids; and the sequence's distribution of hydropathy "
    "values.",
    "FASG, NISK, WOLS, KYTJ": "The composition, with how a property repeats along the chain: "
    "Fasman's pK of the amino group, Nishikawa and Ooi's contact number, Wold's first principal "
    "property, and Kyte and Doolittle's hydropathy.",
    "MCC": "Matthews' correlation coefficient: 1 is perfect, and 0 is chance.",
    "TPR, FPR": "True-positive rate, the share of homodimers that are found; and false-positive "
    "rate, the share of the others that are called homodimers.",
}
CALIBRATION = """
    select
        split_kind,
        concat_ws('/', task, model) as series,
        probability,
        predicted_state = labelled_state as is_hit
    from quaternary_held_out
    where dataset = $1 and probability is not null and (model != 'svm' or feature_set = 'FASG')
"""
_SUMMARY_HEADINGS = {
    "split_kind": "Split",
    "task": "Task",
    "model": "Model",
    "feature_set": "Features",
    "accuracy": "Accuracy",
    "tpr": "TPR",
    "fpr": "FPR",
    "mcc": "MCC",
    "protein_count": "Proteins",
    "problem": "Note",
}
_TASKS = {"dimer": "Homodimer or other homo-oligomer", "subunits": "Number of subunits"}
_CALIBRATED = {
    "subunits/recommended": "recommended: subunits",
    "dimer/recommended": "recommended: dimer",
    "dimer/svm": "svm FASG: dimer",
}
_CHOSEN = (
    "The best point is picked on its own test folds, and so flatters. The dotted line is the fair "
    "figure: each fold uses the one that its training set chose."
)


def sections(session: Session) -> Iterator[Section]:
    summary = session.frame("from quaternary_summary")
    if summary.is_empty():
        commands = [INGEST_LABELS, BUILD, "warehouse build lag_sweep scale_screen"]
        reason = "No labelled dataset has been cross-validated."
        block = Missing("Accuracy, calibration, the m sweep and the scale screen", reason, commands)
        yield Section("Assembly accuracy", "", [block])
    unusable = []
    for (dataset,), rows in summary.partition_by("dataset", as_dict=True).items():
        if rows["accuracy"].is_null().all():
            unusable.append(Missing(dataset, f"Not evaluable: {rows['problem'][0]}."))
            continue
        yield Section(
            f"Assembly accuracy: {dataset}",
            "The figures of Zhang et al. (2003), by cross-validation on this dataset.",
            [
                Terms("", _TERMS),
                *_accuracy(rows),
                _calibration(session, dataset),
                _lag_sweep(session, dataset),
                *_scale_screen(session, dataset),
            ],
        )
    if unusable:
        advice = f"To evaluate these, add labels with `{INGEST_LABELS}` and run `{BUILD}`."
        yield Section("Other datasets", advice, unusable)


def _accuracy(summary: pl.DataFrame) -> Iterator[Block]:
    plotted = summary.drop_nulls("accuracy").filter(pl.col("split_kind") != "jackknife")
    plotted = plotted.with_columns(method=pl.concat_str("model", "feature_set", separator=" "))
    for task, title in _TASKS.items():
        if len(rows := plotted.filter(task=task)):
            yield Figure(
                title,
                f"{rows['protein_count'].to_numpy().max():,} proteins. Means over the repeats, "
                "with 95% bootstrap intervals over clusters of homologues. The dashed line is the "
                "accuracy of always giving the commonest state.",
                means(rows, ["accuracy", "mcc"]),
                best_model(rows),
            )
    ranked = summary.sort(
        "split_kind", "task", "mcc", descending=[False, False, True], nulls_last=True
    )
    yield Table(
        "All models",
        "From `quaternary_summary`, with the paper's jackknife too.",
        ranked,
        columns_of(_SUMMARY_HEADINGS),
        is_folded=True,
    )


def _calibration(session: Session, dataset: str) -> Block:
    title = "Calibration of state probabilities"
    bins = calibration.binned(session, CALIBRATION, dataset)
    if bins.is_empty():
        return Missing(title, "No model that gives probabilities could be evaluated.", [BUILD])
    return Figure(
        title,
        "The probability of the predicted state, from the model that did not train on the protein, "
        f"in the first repeat. {calibration.CAPTION}",
        calibration_plot(bins, _CALIBRATED, "Share that are right"),
    )


def _lag_sweep(session: Session, dataset: str) -> Block:
    title = "The m sweep"
    rows = session.frame("from lag_sweep where dataset = ?", [dataset])
    if missing := _why_missing(title, rows, "lag_sweep"):
        return missing
    tried, chosen = _apart_from_chosen(rows, "feature_set")
    return Figure(
        f"{title}: {tried['feature_set'][0]}",
        "The homodimer SVM, by the number of autocorrelations. "
        f"{_CHOSEN} The paper's Figures 1 and 2.",
        plots.lag_sweep(tried, chosen),
    )


def _scale_screen(session: Session, dataset: str) -> Iterator[Block]:
    title = "The scale screen"
    rows = session.frame("from scale_screen where dataset = ?", [dataset])
    if missing := _why_missing(title, rows, "scale_screen"):
        yield missing
        return
    tried, chosen = _apart_from_chosen(rows, "index_id")
    yield Figure(
        title,
        f"The homodimer SVM on each of {tried['index_id'].n_unique():,} AAindex scales that could "
        f"be evaluated; hover for names. {_CHOSEN}",
        plots.scale_screen(tried, chosen),
    )
    scales = tried.sort("split_kind", "mcc", "index_id", descending=[False, True, False]).select(
        "split_kind", Scale="index_id", MCC="mcc", Accuracy="accuracy"
    )
    scales = scales.pivot("split_kind", index="Scale", values=["MCC", "Accuracy"], separator="_")
    headings = columns_of({name: name.replace("_", ", ") for name in scales.columns})
    caption = "From `scale_screen`, best first."
    yield Table("All scales", caption, scales, headings, is_folded=True)


def _why_missing(title: str, rows: pl.DataFrame, step: str) -> Missing | None:
    if rows.is_empty():
        return Missing(title, "This study runs only when it is named.", [f"warehouse build {step}"])
    if rows["accuracy"].is_null().all():
        return Missing(title, f"Not evaluable: {rows['problem'][0]}.")
    return None


def _apart_from_chosen(rows: pl.DataFrame, column: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    rows, is_chosen = rows.drop_nulls("accuracy"), pl.col(column) == "chosen"
    return rows.filter(~is_chosen), rows.filter(is_chosen)
