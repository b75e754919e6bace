"""The ROC views against scikit-learn and SciPy, on scores with many ties."""

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score, roc_curve

from warehouse.sites.methods.ranks import count_ranks
from warehouse.sites.study.tables import SITE_RANKS, STRUCTURE_CLUSTERS
from warehouse.sql import connect
from warehouse.store import Store
from warehouse.store.storage import open_storage
from warehouse.subjects import SCHEMA

METHODS, TEMPLATES, TRIALS = ("UMD", "DSDS", "MDS"), 9, 3


def rate_at(labels, scores, fpr):
    """The ROC curve's height, at its top where it rises straight up."""
    x, y, _ = roc_curve(labels, scores, drop_intermediate=False)
    return np.interp(fpr + 1e-12, x, y)


def roc5(labels, scores):
    """The area up to the fifth false positive, from scikit-learn's standardised partial area."""
    limit = min(5 / (~labels).sum(), 1)
    standardised, least = roc_auc_score(labels, scores, max_fpr=limit), limit**2 / 2
    return (
        standardised if limit == 1 else (least + (2 * standardised - 1) * (limit - least)) / limit
    )


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A session on made-up ranks, and the labels and scores behind them."""
    rng = np.random.default_rng(3)
    cases, rows = {}, []
    for template in range(TEMPLATES):
        for trial in range(1, TRIALS + 1 - (template == 0)):
            good, bad = rng.integers(1, 9), rng.choice([3, 20, 40, 137])
            labels = np.arange(good + bad) < good
            scores = np.round(rng.normal(labels[:, None] * [0.5, 3, 1], 1) * 2)
            counts = count_ranks(
                np.zeros(good, int), scores[labels], np.zeros(bad, int), scores[~labels]
            )
            for column, method in enumerate(METHODS):
                cases[method, f"t{template}", trial] = labels, scores[:, column]
                for i, found in enumerate(counts[:, column].tolist()):
                    ids = f"c{template}_{i}", f"t{template}", f"s{(template + i) % 12}"
                    rows.append(("all", "single", "random", trial, method, *ids, *found))
    records = [dict(zip(SITE_RANKS.column_names, row, strict=True)) for row in rows]
    clusters = [{"structure_id": f"s{i}", "cluster_id": f"s{i // 2}"} for i in range(12)]
    store = Store(open_storage(tmp_path_factory.mktemp("ranks")), SCHEMA)
    with store.writing("test") as writer:
        writer.overwrite(SITE_RANKS, SITE_RANKS.from_records(records))
        writer.overwrite(STRUCTURE_CLUSTERS, STRUCTURE_CLUSTERS.from_records(clusters))
    with connect(store.snapshot()) as session:
        yield session, cases


def by_template(cases, method, measure):
    return np.array(
        [
            np.mean([measure(*case) for key, case in cases.items() if key[:2] == (method, f"t{t}")])
            for t in range(TEMPLATES)
        ]
    )


def test_each_trial(study):
    session, cases = study
    rows = session.rows("select method, unit, trial, roc, sensitivity, roc5 from site_trial_roc")
    assert len(rows) == len(cases)
    for row in rows:
        case = cases[row[:3]]
        assert row[3:] == pytest.approx(
            (roc_auc_score(*case), rate_at(*case, 0.05), roc5(*case)), abs=1e-8
        )


def test_summary(study):
    session, cases = study
    rows = session.frame("from site_summary").to_dicts()
    assert len(rows) == len(METHODS)
    for row in rows:
        assert row["roc"] == pytest.approx(by_template(cases, row["method"], roc_auc_score).mean())
        assert row["template_count"] == TEMPLATES
        assert row["roc_low"] < row["roc"] < row["roc_high"] <= 1


def test_bootstrap_draws_as_many_clusters_as_there_are(study):
    draws = study[0].frame("select sum(times)::int as total from cluster_draws group by replicate")
    assert draws["total"].to_list() == [6] * 200


def test_paired_t_tests(study):
    session, cases = study
    rows = session.frame("from site_comparisons where measure = 'roc'").to_dicts()
    assert len(rows) == 6
    for row in rows:
        peer = stats.ttest_rel(
            *(by_template(cases, row[m], roc_auc_score) for m in ("method", "other_method"))
        )
        assert (row["t"], row["p_value"]) == pytest.approx((peer.statistic, peer.pvalue), rel=1e-5)


def test_median_and_quartile_curves(study):
    session, cases = study
    curves = session.frame("from site_roc_curves").filter(pl.col("method") == "MDS")
    assert len(curves) > 20
    for row in curves.to_dicts():
        rates = by_template(cases, "MDS", lambda *case, fpr=row["fpr"]: rate_at(*case, fpr))
        found = row["lower_quartile"], row["median"], row["upper_quartile"]
        assert found == pytest.approx(np.quantile(rates, [0.25, 0.5, 0.75]), abs=1e-8)
