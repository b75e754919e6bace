"""The stored results against a plain recomputation from the public tables."""

import shutil

import builders
import numpy as np
import polars as pl
import pytest
from scipy.spatial.transform import Rotation
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from warehouse import Warehouse
from warehouse.sites.ranker.fitted_chains import was_fitted_on
from warehouse.sites.ranker.network import shipped_ranker


def wmd(coordinates, template, weights):
    site = np.reshape(coordinates, (-1, 3))
    site, template = (p - weights @ p for p in (site, template))
    rotation, _ = Rotation.align_vectors(template, site, weights)
    return weights @ ((rotation.apply(site) - template) ** 2).sum(axis=1)


@pytest.fixture(scope="module")
def trial(demo):
    """The labelled candidates of random trial 2, with the four scores and two combinations."""
    rows = demo.sql(
        """
        from site_training_set
        join candidates using (structure_id, candidate_id, template_id)
        join site_splits using (structure_id)
        join site_models using (template_id, split_kind, trial)
        where split_kind = 'random' and trial = 2
        """
    )
    atoms = demo.sql("from template_atoms order by atom_number").partition_by(
        "template_id", as_dict=True
    )
    scores = []
    for row in rows.to_dicts():
        template = atoms[row["template_id"],].select("x", "y", "z").to_numpy().astype(float)
        deviation = wmd(row["coordinates"], template, np.array(row["atom_weights"]))
        dsds = np.dot(row["dali_scores"], row["pair_coefficients"]) + row["dsds_bias"]
        pints = row["intercepts"][5] + row["slopes"][5] * np.log(deviation + 1e-30) / 2
        odds = row["intercepts"][3] + row["slopes"][3] * dsds
        scores.append((-row["umd"], -deviation, row["mds"], dsds, -pints, odds))
    names = ["UMD", "WMD", "MDS", "DSDS", "WMD-PINTS", "DSDS-LR"]
    return rows.hstack(pl.DataFrame(scores, names, orient="row"))


@pytest.mark.parametrize(
    ("analysis", "unit", "method"),
    [
        *(("single", "template_id", method) for method in ("UMD", "WMD", "MDS", "DSDS")),
        *(("multiple", "structure_id", method) for method in ("WMD-PINTS", "DSDS-LR")),
    ],
)
def test_roc(demo, trial, analysis, unit, method):
    tested = trial.filter(~pl.col("is_train"), "is_random_test").partition_by(unit, as_dict=True)
    expected = {
        name: roc_auc_score(rows["is_positive"], rows[method])
        for (name,), rows in tested.items()
        if rows["is_positive"].n_unique() == 2
    }
    found = demo.sql(
        "select unit, roc from site_trial_roc where test_set = 'all' and split_kind = 'random' "
        "and trial = 2 and analysis = ? and method = ?",
        [analysis, method],
    )
    assert len(expected) >= 5
    assert dict(found.rows()) == pytest.approx(expected, abs=1e-6)


def test_a_model_is_fitted_on_its_training_rows_alone(trial):
    rows = trial.filter("is_train", template_id="trypsin_triad")
    good, bad = rows["is_positive"].sum(), (~rows["is_positive"]).sum()
    peer = SVC(kernel="linear", class_weight={1: 1000 / good, 0: 1000 / bad}, tol=1e-6)
    peer.fit(np.array(rows["dali_scores"].to_list()), rows["is_positive"].cast(int))
    assert (rows["positives"][0], rows["negatives"][0]) == (good, bad)
    assert rows["pair_coefficients"][0].to_numpy() == pytest.approx(peer.coef_[0], abs=0.01)


def test_a_sample_of_the_negatives_gives_the_same_scale(demo, tmp_path, monkeypatch, caplog):
    warehouse = Warehouse(shutil.copytree(demo.store.root, tmp_path / "copy"), jobs=1)
    (warehouse.store.root / "warehouse.toml").write_text("[sites]\ntrials = 1\n")
    query = "from site_predictions where template_id = 'trypsin_oxyanion'"
    monkeypatch.setattr("warehouse.sites.study.models.MAX_DALI_SCORES", 66 * 800)
    warehouse.build("site_models", "site_scores")
    assert "trypsin_oxyanion is fitted on a sample of 800 of its" in caplog.text
    sampled, whole = warehouse.sql(query), demo.sql(query)
    assert sampled["wmd_pints"].quantile(0.05) == pytest.approx(
        whole["wmd_pints"].quantile(0.05), abs=0.5
    )
    assert sampled["dsds_probability"].sum() == pytest.approx(
        whole["dsds_probability"].sum(), rel=0.3
    )


def test_every_method_is_summarised(demo):
    methods = demo.sql("select analysis, count(distinct method) from site_summary group by all")
    assert dict(methods.rows()) == {"single": 6, "multiple": 12}


def test_the_ranker_is_not_tested_on_what_it_was_fitted_on(demo, tmp_path, warehouse, sample):
    fitted = shipped_ranker().fitted_on[0]
    warehouse.ingest_structures(*sorted(builders.STRUCTURES.glob("[12]*_A.pdb.gz")))
    (tmp_path / f"{fitted}.pdb").write_text(builders.text_of(builders.STRUCTURES / "2fmj_A.pdb.gz"))
    warehouse.ingest_structures(tmp_path / f"{fitted}.pdb")
    sites = (sample / "sites.tsv").read_text().replace("2fmj_A\t", f"{fitted}\t")
    (tmp_path / "sites.tsv").write_text(sites)
    warehouse.ingest_sites(tmp_path / "sites.tsv")
    builders.store_triad_template(warehouse, tmp_path, tolerance=6, max_rmsd=4)
    (warehouse.store.root / "warehouse.toml").write_text("[sites]\ntrials = 6\n")
    warehouse.build("sites")
    related = warehouse.sql(
        "select distinct method from site_ranks join structure_clusters using (structure_id) "
        "where cluster_id in (select cluster_id from structure_clusters where structure_id = ?)",
        [fitted],
    )["method"]
    assert "DSDS" in related and "recommended" not in related


def test_weights_coefficients_and_predictions_agree(demo):
    row = demo.sql(
        "from site_predictions join candidates using (candidate_id) order by candidate_id"
    ).row(0, named=True)
    of_template = f"where template_id = '{row['template_id']}' order by all"
    weights = demo.sql(f"from atom_weights {of_template}")["weight"].to_numpy()
    template = demo.sql(f"from template_atoms {of_template}").select("x", "y", "z").to_numpy()
    coefficients = demo.sql(f"from pair_coefficients {of_template}")["coefficient"].to_numpy()
    bias = demo.sql(
        f"select dsds_bias from (from site_models where trial = 0) {of_template}"
    ).item()
    assert row["wmd"] == pytest.approx(
        wmd(row["coordinates"], template.astype(float), weights), abs=1e-4
    )
    assert row["dsds"] == pytest.approx(coefficients @ row["dali_scores"] + bias)


@pytest.mark.parametrize(
    ("limits", "family", "problem"),
    [
        ({"tolerance": 6, "max_rmsd": 4}, "other", "no positives"),
        ({"tolerance": 0.5}, "M0173", "no negatives"),
    ],
)
def test_a_template_that_cannot_be_evaluated(warehouse, tmp_path, limits, family, problem):
    builders.store_triad_template(warehouse, tmp_path, **limits)
    rows = "".join(f"1a0j_A,s,{family},A,{number},{name},true\n" for number, name in builders.TRIAD)
    (tmp_path / "sites.csv").write_text(builders.SITE_HEADER + rows)
    warehouse.ingest_sites(tmp_path / "sites.csv")
    warehouse.build()
    assert (
        warehouse.sql("select problem from template_summary").item() == f"not evaluable: {problem}"
    )
    assert warehouse.sql("from site_summary").is_empty()
    best = warehouse.sql("from site_predictions where rank = 1").row(0, named=True)
    assert best["dsds"] is None and best["probability"] > 0.5


def test_the_ranker_is_not_tested_on_its_training_chains_under_other_ids(demo):
    query = "select structure_id from site_ranks where method = 'recommended'"
    tested = set(demo.sql(query).to_series())
    assert "2fmj_A" in tested and tested.isdisjoint(["1bdm_A", "1civ_A", "5mdh_A"])


def test_a_training_chain_is_known_by_its_sequence(demo):
    sequences = dict(demo.sql("select structure_id, sequence from chains").rows())
    seen = sequences["5mdh_A"]
    variants = [seen, seen[20:-20], "MHHHHHH" + seen, seen[:100] + "W" + seen[101:]]
    assert all(map(was_fitted_on, variants))
    assert not any(map(was_fitted_on, [sequences["1a0j_A"], seen[::-1], "MK", ""]))
