"""The quaternary-structure sections of a store's report, after Zhang et al. (2003)."""

from collections.abc import Iterator

import polars as pl

from warehouse.ingest.tables.sequences import PROTEINS
from warehouse.quaternary import plots
from warehouse.report import calibration
from warehouse.report.page import MAX_ROWS, Block, Figure, Missing, Section, Table
from warehouse.report.plots import calibration_plot, means
from warehouse.sql import Session

COUNTED = (PROTEINS,)

_BUILD = "warehouse build quaternary"
_INGEST_LABELS = "warehouse ingest labels PATH --dataset NAME"
_TOP_PROTEINS = f"""
    select
        accession as Protein, predicted_state as State, probability as Probability,
        is_held_out as "Held out", homologue as Homologue, homologue_identity as Identity,
        name as Name, organism as Organism, caveat as Caveat, count(*) over () as total
    from quaternary_predictions
    join proteins using (accession)
    order by is_uncertain, is_held_out desc, probability desc, accession
    limit {MAX_ROWS}
"""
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
    "The best point is picked on its own test folds, and so flatters. The dashed line is the fair "
    "figure: each fold uses the one that its training set chose."
)


def sections(session: Session) -> Iterator[Section]:
    yield Section("Quaternary structure", "", [_top_proteins(session)])
    summary = session.frame("from quaternary_summary")
    if summary.is_empty():
        commands = [_INGEST_LABELS, _BUILD, "warehouse build lag_sweep scale_screen"]
        reason = "No labelled dataset has been cross-validated."
        block = Missing("Accuracy, calibration, the m sweep and the scale screen", reason, commands)
        yield Section("Quaternary structure: accuracy", "", [block])
    unusable = []
    for (dataset,), rows in summary.partition_by("dataset", as_dict=True).items():
        if rows["accuracy"].is_null().all():
            unusable.append(Missing(dataset, f"Not evaluable: {rows['problem'][0]}."))
            continue
        yield Section(
            f"Quaternary dataset: {dataset}",
            "The figures of Zhang et al. (2003), by cross-validation on this dataset. Grouped "
            "folds keep homologues together, and say what to expect of a new family. Random folds "
            "are the paper's protocol, which also rewards remembering homologues.",
            [
                *_accuracy(rows),
                _calibration(session, dataset),
                _lag_sweep(session, dataset),
                *_scale_screen(session, dataset),
            ],
        )
    if unusable:
        advice = f"To evaluate these, add labels with `{_INGEST_LABELS}` and run `{_BUILD}`."
        yield Section("Datasets without figures", advice, unusable)


def _top_proteins(session: Session) -> Block:
    rows = session.frame(_TOP_PROTEINS)
    if rows.is_empty():
        return Missing(
            "Top predictions",
            "No protein has a predicted state yet. The model learns from labelled sequences.",
            ["warehouse ingest proteins PATH", _INGEST_LABELS, _BUILD],
        )
    return Table(
        "Top predictions",
        "From `quaternary_predictions`: those without a caveat first, then those held out of "
        "training, by probability. Where a protein is not held out, the model has seen its label.",
        rows.drop("total"),
        rows["total"][0],
    )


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
            )
    ranked = summary.sort(
        "split_kind", "task", "mcc", descending=[False, False, True], nulls_last=True
    )
    yield Table(
        "All models",
        "From `quaternary_summary`, with the paper's jackknife too.",
        ranked.select(*_SUMMARY_HEADINGS).rename(_SUMMARY_HEADINGS),
        is_folded=True,
    )


def _calibration(session: Session, dataset: str) -> Block:
    title = "Calibration of state probabilities"
    bins = calibration.binned(session, CALIBRATION, dataset)
    if bins.is_empty():
        return Missing(title, "No model that gives probabilities could be evaluated.", [_BUILD])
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
    scales = scales.pivot("split_kind", index="Scale", values=["MCC", "Accuracy"], separator=", ")
    caption = "From `scale_screen`, best first."
    yield Table("All scales", caption, scales.head(MAX_ROWS), len(scales), is_folded=True)


def _why_missing(title: str, rows: pl.DataFrame, step: str) -> Missing | None:
    if rows.is_empty():
        return Missing(title, "This study runs only when it is named.", [f"warehouse build {step}"])
    if rows["accuracy"].is_null().all():
        return Missing(title, f"Not evaluable: {rows['problem'][0]}.")
    return None


def _apart_from_chosen(rows: pl.DataFrame, column: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    rows, is_chosen = rows.drop_nulls("accuracy"), pl.col(column) == "chosen"
    return rows.filter(~is_chosen), rows.filter(is_chosen)
