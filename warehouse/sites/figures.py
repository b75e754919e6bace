"""The active-site sections of a store's report, after Kato and Nagano (2011)."""

from collections.abc import Iterator

import polars as pl

from warehouse.ingest.loading.targets import stored_targets
from warehouse.ingest.tables.sites import TEMPLATES
from warehouse.ingest.tables.structures import STRUCTURES
from warehouse.report import calibration
from warehouse.report.page import MAX_ROWS, Block, Figure, Missing, Section, Table
from warehouse.report.plots import calibration_plot, means
from warehouse.sites import plots
from warehouse.sites.matching.templates import Templates
from warehouse.sites.methods.models import SCORES
from warehouse.sites.search.page import match_table
from warehouse.sites.study.labelled import read_seen_structures
from warehouse.sites.tables import CANDIDATES
from warehouse.sql import Session

COUNTED = (STRUCTURES, TEMPLATES, CANDIDATES)

_BUILD = "warehouse build sites"
_TOP_SITES = f"""
    with top as materialized (
        select predicted_sites.*, count(*) over () as total
        from predicted_sites
        join templates using (template_id)
        where structure_id is distinct from source_structure_id
        order by is_confident desc, probability desc, rmsd, candidate_id
        limit {MAX_ROWS}
    )
    select
        top.*,
        title,
        atom_indexes,
        symmetry_copies,
        case is_positive when true then 'agrees' when false then 'disagrees' end as annotation
    from top
    join (select structure_id, title from structures) using (structure_id)
    join (select candidate_id, atom_indexes, symmetry_copies from internal.candidates)
        using (candidate_id)
    join (select candidate_id, is_positive from candidate_labels) using (candidate_id)
    order by is_confident desc, probability desc, rmsd, candidate_id
"""
_SUMMARY = """
    select
        split_kind as Split, analysis as Analysis, method as Method, roc as "ROC area",
        roc_low as "95% from", roc_high as "95% to", sensitivity as Sensitivity, roc5 as ROC5,
        template_count as Templates, structure_count as Structures
    from site_summary
    order by split_kind, analysis desc, roc desc, method
"""
_RECALL = """
    select
        template_id as Template, family as Family, candidates as Candidates,
        family_sites as "Annotated sites", found_sites as Found, recall as Recall, problem as Note
    from template_summary
    order by family_sites desc, template_id
"""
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


def sections(session: Session) -> list[Section]:
    with session.frugal(session.snapshot.row_count(CANDIDATES)):
        top, accuracy = _top_sites(session), list(_accuracy(session))
    return [
        Section("Active sites", "", [top]),
        Section(
            "Active sites: accuracy",
            "The figures of Kato and Nagano (2011), from this store's annotated structures. "
            "Grouped splits keep homologues on one side, and say what to expect of a new protein. "
            "Random splits are the paper's protocol, which homologues make easier. "
            "UMD and MDS are plain geometric scores, and WMD and DSDS their learned forms; "
            "ALIGNMENT is the baseline of sequence identity; `recommended` is the probability.",
            accuracy,
        ),
    ]


def _top_sites(session: Session) -> Block:
    snapshot, rows = session.snapshot, session.frame(_TOP_SITES)
    if rows.is_empty():
        return Missing(
            "Top matches",
            "No template has a match yet, outside the structure that it was cut from.",
            ["warehouse ingest structures PATH", "warehouse ingest templates PATH", _BUILD],
        )
    templates = Templates.read(snapshot, set(rows["template_id"]))
    caption = (
        "One row per physical site, from `predicted_sites`: the confident ones first, by "
        "probability. A template's match to its own structure is left out. These are predictions, "
        "not tests: the models may have learned from an annotated structure. Annotation is empty "
        "where the truth is unknown."
    )
    targets = stored_targets(snapshot, rows["structure_id"])
    return match_table(caption, snapshot, targets, templates, rows, rows["total"][0])


def _accuracy(session: Session) -> Iterator[Block]:
    session.materialize("site_summary")
    summary = session.frame("from site_summary")
    if summary.is_empty():
        yield Missing(
            "ROC curves, and method against method",
            "These need a template with true and false matches in annotated structures; "
            "the view template_summary says what each one lacks.",
            ["warehouse ingest sites PATH", _BUILD],
        )
    else:
        units = session.frame("from site_roc where test_set = 'all'")
        yield from _single(session, *(rows.filter(analysis="single") for rows in (summary, units)))
        yield from _multiple(*(rows.filter(analysis="multiple") for rows in (summary, units)))
        caption = "The numbers behind the figures, from `site_summary`."
        yield Table("All methods", caption, session.frame(_SUMMARY), is_folded=True)
        recall = session.frame(_RECALL)
        yield Table(
            "What the search found",
            "ROC cannot see a true site that the search missed. Recall is the share of a family's "
            "annotated sites, outside the template's own structure, that are candidates at all.",
            recall.head(MAX_ROWS),
            len(recall),
            is_folded=True,
        )
    yield _calibration(session)


def _single(session: Session, summary: pl.DataFrame, units: pl.DataFrame) -> Iterator[Block]:
    if summary.is_empty():
        return
    yield Figure(
        "One template against many structures",
        f"Means over {_tested(summary, 'template_count', 'templates')}. {_INTERVALS} "
        "The paper's Figure 1.",
        means(summary, ["roc", "sensitivity"]),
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


def _multiple(summary: pl.DataFrame, units: pl.DataFrame) -> Iterator[Block]:
    if summary.is_empty():
        yield Missing(
            "Many templates against one structure",
            "No test structure has both a true and a false match. More templates give more.",
            ["warehouse ingest templates PATH", _BUILD],
        )
        return
    yield Figure(
        "Many templates against one structure",
        f"Means over {_tested(summary, 'structure_count', 'structures')}. ROC5 is the area up to "
        f"the fifth false match. {_INTERVALS} The paper's Figure 3.",
        means(summary, ["roc", "roc5"]),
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
            ["warehouse ingest sites PATH", _BUILD],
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
