"""The site study in a store's page: the figures of Kato and Nagano (2011)."""

from collections.abc import Iterator

import polars as pl

from warehouse.report import calibration
from warehouse.report.parts import Block, Figure, Missing, Section, Table, Terms, columns_of
from warehouse.report.plots import calibration_plot, means
from warehouse.sites.methods.models import SCORES
from warehouse.sites.pages import findings, plots
from warehouse.sites.study.labelled import read_seen_structures
from warehouse.sql import Session

BUILD = "warehouse build sites"

_TERMS = {
    "grouped, random": "How structures are split into training and test sets. Grouped splits keep "
    "homologues on one side, and say what to expect of a new protein. Random ones are the paper's "
    "protocol, which homologues make easier.",
    findings.OURS: "The probability in the table above, from a match's shape and surroundings.",
    findings.BASELINE: "The baseline: the sequence identity at which a known site aligns there.",
    "UMD, WMD": "Unweighted mean deviation, the square of the RMSD; and weighted mean deviation, "
    "with a learned weight for each atom.",
    "MDS, DSDS": "Mean DALI (distance-matrix alignment) score of the distances between atoms; and "
    "DALI score-based discriminative similarity, with a learned weight for each distance.",
    "Direct, LR, PINTS": "How templates' scores are compared: as they are; by a logistic "
    "regression; or by how often chance fits as well, after Patterns In Non-homologous Tertiary "
    "Structures.",
    "ROC area, ROC5": "The area under the receiver operating characteristic: how often a true "
    "match ranks above a false one, where 0.5 is chance. ROC5 stops at the fifth false one.",
    "Sensitivity": "The share of true matches that rank above 95% of the false ones.",
}
_SUMMARY = "from site_summary order by split_kind, analysis desc, roc desc, method"
_SUMMARY_HEADINGS = {
    "split_kind": "Split",
    "analysis": "Analysis",
    "method": "Method",
    "roc": "ROC area",
    "roc_low": "95% from",
    "roc_high": "95% to",
    "sensitivity": "Sensitivity",
    "roc5": "ROC5",
    "template_count": "Templates",
    "structure_count": "Structures",
}
_RECALL = "from template_summary order by family_sites desc, template_id"
_RECALL_HEADINGS = {
    "template_id": "Template",
    "family": "Family",
    "candidates": "Candidates",
    "family_sites": "Annotated sites",
    "found_sites": "Found",
    "recall": "Recall",
    "problem": "Note",
}
_CALIBRATION = """
    with unseen as (
        select is_positive, is_grouped_test, is_random_test, probability
        from site_training_set
        join internal.site_probabilities using (structure_id, candidate_id)
        where structure_id not in (select unnest($1::varchar[]))
    )
    select split_kind, 'recommended' as series, probability, is_positive as is_hit
    from unseen
    cross join (values ('grouped'), ('random')) as kinds (split_kind)
    where is_random_test and (is_grouped_test or split_kind = 'random')
"""
_INTERVALS = (
    "Bars are 95% bootstrap intervals over clusters of homologues. `recommended` is tested only "
    "where it was not fitted, so its test set can be smaller than the others'."
)
_POINTS = "Above the diagonal, the method on the vertical axis is better. Hover for names."


def section(session: Session) -> Section:
    title = "Match accuracy"
    session.materialize("site_summary")
    summary = session.frame(_SUMMARY)
    if summary.is_empty():
        missing = Missing(
            "ROC curves, and method against method",
            "These need a template with true and false matches in annotated structures; "
            "the view `template_summary` says what each one lacks.",
            ["warehouse ingest sites PATH", BUILD],
        )
        return Section(title, "", [missing, _calibration(session)])
    session.materialize("site_roc")
    units = session.frame("from site_roc where test_set = 'all'")
    comparisons = session.frame("from site_comparisons where measure = 'roc'")
    single, multiple = (
        [rows.filter(analysis=analysis) for rows in (summary, units, comparisons)]
        for analysis in ("single", "multiple")
    )
    return Section(
        title,
        "The figures of Kato and Nagano (2011), from this store's annotated structures.",
        [
            Terms("", _TERMS),
            *_single(session, *single),
            *_multiple(*multiple),
            *_tables(session, summary),
            _calibration(session),
        ],
        findings.against_alignment(comparisons),
    )


def _tables(session: Session, summary: pl.DataFrame) -> Iterator[Table]:
    caption = "The numbers behind the figures, from `site_summary`."
    yield Table("All methods", caption, summary, columns_of(_SUMMARY_HEADINGS), is_folded=True)
    yield Table(
        "What the search found",
        "ROC cannot see a true site that the search missed. Recall is the share of a family's "
        "annotated sites, outside the template's own structure, that are candidates at all.",
        session.frame(_RECALL),
        columns_of(_RECALL_HEADINGS),
        query=_RECALL,
        is_folded=True,
    )


def _single(
    session: Session, summary: pl.DataFrame, units: pl.DataFrame, comparisons: pl.DataFrame
) -> Iterator[Block]:
    if summary.is_empty():
        return
    yield Figure(
        "One template against many structures",
        f"Means over {_tested(summary, 'template_count', 'templates')}. {_INTERVALS} "
        "The paper's Figure 1.",
        means(summary, ["roc", "sensitivity"]),
        findings.best_method(summary, comparisons),
    )
    methods = [*SCORES, *sorted(set(summary["method"]).difference(SCORES))]
    yield Figure(
        "ROC curves",
        "The line is the median over templates, and the band spans the quartiles. The horizontal "
        "axis is logarithmic above 0.001. The paper's supplementary Figure 7.",
        plots.roc_curves(session.frame("from site_roc_curves"), methods),
    )
    yield Figure(
        "Method against method, by template",
        f"The ROC area of each template. {_POINTS} The paper's Figure 2.",
        plots.method_against_method(units, ["UMD", "WMD", "DSDS"]),
    )


def _multiple(
    summary: pl.DataFrame, units: pl.DataFrame, comparisons: pl.DataFrame
) -> Iterator[Block]:
    if summary.is_empty():
        yield Missing(
            "Many templates against one structure",
            "No test structure has both a true and a false match. More templates give more.",
            ["warehouse ingest templates PATH", BUILD],
        )
        return
    yield Figure(
        "Many templates against one structure",
        f"Means over {_tested(summary, 'structure_count', 'structures')}. {_INTERVALS} "
        "The paper's Figure 3.",
        means(summary, ["roc", "roc5"]),
        findings.best_method(summary, comparisons),
    )
    yield Figure(
        "Method against method, by structure",
        f"The ROC area of each structure; equal ones share a point. {_POINTS} "
        "The paper's Figure 4.",
        plots.method_against_method(units, ["UMD-PINTS", "WMD-PINTS", "DSDS-LR"]),
    )


def _tested(summary: pl.DataFrame, column: str, plural: str) -> str:
    counts = dict(summary.group_by("split_kind").agg(pl.max(column)).rows())
    return f"{plural}: {counts.get('grouped', 0):,} grouped, {counts.get('random', 0):,} random"


def calibration_bins(session: Session) -> pl.DataFrame:
    return calibration.binned(session, _CALIBRATION, read_seen_structures(session))


def _calibration(session: Session) -> Block:
    title, bins = "Calibration of site probabilities", calibration_bins(session)
    if bins.is_empty():
        return Missing(
            title,
            "This needs matches in annotated structures that the ranker was not fitted on, and "
            "that the template was not cut from.",
            ["warehouse ingest sites PATH", BUILD],
        )
    counts = "; ".join(
        f"{kind}, {part['hits'].sum():,} true among {part['count'].sum():,}"
        for (kind,), part in bins.partition_by("split_kind", as_dict=True).items()
    )
    return Figure(
        title,
        f"Held-out matches only: {counts}. True means in an annotated site of the template's own "
        "family, so a like site of another family can count as false. Left out are the PDB entries "
        "that the ranker was fitted on, their clusters (if the entry is stored under its PDB id), "
        "and each template's own structure; grouped also leaves out that structure's homologues. "
        + calibration.CAPTION,
        calibration_plot(bins, {"recommended": "recommended"}, "Share that are annotated sites"),
    )
