import hashlib

import numpy as np
import pytest
from Bio.SeqUtils.ProtParamData import kd
from oligomer_data import LABELS, OLIGOMERS, SETTINGS, build, configure, families, ingest
from sklearn import metrics
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.svm import SVC

from warehouse import Warehouse, WarehouseError
from warehouse.quaternary.methods.features import AMINO_ACIDS
from warehouse.quaternary.study.cohorts import read_cohorts
from warehouse.quaternary.study.experiments import RecommendedExperiment
from warehouse.subjects import SCHEMA

COMPOSITIONS = np.array([[row[2].count(acid) for acid in AMINO_ACIDS] for row in OLIGOMERS])
IS_DIMER = np.array([row[1] == 2 for row in OLIGOMERS])
COMP_SVM = "task = 'dimer' and model = 'svm' and feature_set = 'COMP' and split_kind = ?"


def derived(warehouse):
    names = [t.sql_name for t, topic in SCHEMA.topic_of.items() if "ssembl" in topic]
    return {name: warehouse.sql(f"from {name} order by all").rows() for name in names}


def folds_of(warehouse, split_kind, repeat, rows=OLIGOMERS):
    query = "select accession, fold from quaternary_splits where split_kind = ? and repeat = ?"
    folds = dict(warehouse.sql(query, [split_kind, repeat]).rows())
    return np.array([folds[row[0]] for row in rows])


def test_random_splits_deal_each_class_in_md5_order(built):
    order = sorted(LABELS, key=lambda r: (-r[1], hashlib.md5(f"0:2:{r[0]}".encode()).hexdigest()))
    assert folds_of(built, "random", 2, order).tolist() == [1, 2, 3] * (len(order) // 3)


def test_grouped_splits_keep_families_whole(built):
    first, second = (folds_of(built, "grouped", repeat, LABELS) for repeat in (1, 2))
    assert (first[::2] == first[1::2]).all()
    assert np.bincount(first).tolist() == [0, 32, 32, 32]
    assert (first != second).any()


def test_stored_features_use_the_built_in_scale(built):
    query = "select features from sequence_features where accession = 'p00a' and feature_set = ?"
    stored = built.sql(query, ["KYTJ"]).item().to_list()
    h = np.array([kd[letter] for letter in LABELS[0][2]])
    assert stored[20:] == pytest.approx([np.mean(h[:-j] * h[j:]) for j in range(1, 22)], abs=1e-5)


@pytest.mark.parametrize("split_kind", ["random", "grouped", "jackknife"])
def test_summary_agrees_with_scikit_learn(built, split_kind):
    splitters = [LeaveOneOut()]
    if split_kind != "jackknife":
        splitters = [PredefinedSplit(folds_of(built, split_kind, repeat)) for repeat in (1, 2)]
    figures = []
    for splitter in splitters:
        predicted = cross_val_predict(SVC(C=1000, gamma=0.044), COMPOSITIONS, IS_DIMER, cv=splitter)
        figures.append(
            [
                metrics.accuracy_score(IS_DIMER, predicted),
                metrics.recall_score(IS_DIMER, predicted),
                metrics.recall_score(~IS_DIMER, ~predicted),
                metrics.matthews_corrcoef(IS_DIMER, predicted),
            ]
        )
    summary = built.sql(f"from quaternary_summary where {COMP_SVM}", [split_kind])
    found = summary.select("accuracy", "tpr", "specificity", "mcc").row(0)
    assert found == pytest.approx(np.mean(figures, axis=0))
    if len(figures) > 1:
        assert summary["mcc_sd"].item() == pytest.approx(np.std(figures, axis=0, ddof=1)[3])


def test_svm_probabilities_are_calibrated_inside_the_training_folds(built):
    folds = folds_of(built, "random", 1)
    is_test, is_train = folds == 1, folds != 1
    inner = PredefinedSplit(folds[is_train])
    peer = CalibratedClassifierCV(SVC(C=1000, gamma=0.044), cv=inner, ensemble=False)
    peer.fit(COMPOSITIONS[is_train], IS_DIMER[is_train])
    query = f"""
        select if(predicted_state = 'homodimer', probability, 1 - probability) as dimer
        from quaternary_held_out where {COMP_SVM} order by accession
    """
    found = built.sql(query, ["random"])["dimer"].to_numpy()[is_test]
    assert found == pytest.approx(peer.predict_proba(COMPOSITIONS[is_test])[:, 1], abs=0.01)


def test_breakdown_shows_what_homologues_are_worth(built):
    query = """
        select split_kind, stratum, accuracy from quaternary_breakdown
        where model = 'recommended' and task = 'subunits' and breakdown = 'identity'
    """
    accuracy = {(kind, stratum): value for kind, stratum, value in built.sql(query).rows()}
    assert accuracy["random", "70-100%"] == 1
    assert [stratum for kind, stratum in accuracy if kind == "grouped"] == ["no homologue"]
    assert accuracy["grouped", "no homologue"] < 0.7


def test_labels_of_a_fold_do_not_reach_its_predictions(built):
    (cohort,) = read_cohorts(built.store.snapshot())
    is_test = cohort.folds["random"][0] == 1
    relabelled = cohort._replace(subunits=np.where(is_test, 4, cohort.subunits))
    before, after = (
        next(RecommendedExperiment(each, "random", None).run()).probabilities[0]
        for each in (cohort, relabelled)
    )
    assert (before == after).tolist() == is_test.tolist()


def test_second_build_changes_nothing(built):
    numbers = built.store.snapshot_numbers()
    assert set(build(built).values()) == {"up to date"}
    assert built.store.snapshot_numbers() == numbers


def test_updates_redo_only_what_is_stale_and_equal_a_fresh_build(copied, tmp_path):
    other = families([2, 4] * 5, "q", seed=1)
    ingest(copied, other, "other")
    assert build(copied)["cross_validation"].startswith("48 of 96 evaluations run")
    revised = [("p00a", 2, LABELS[0][2][::-1] + "W"), *LABELS[1:-3]]
    ingest(copied, revised, replace=True)
    assert copied.sql("from quaternary_predictions where accession = 'p00a'").is_empty()
    outcomes = build(copied)
    assert outcomes["features"] == "1 of 116 proteins computed"
    assert outcomes["protein_clusters"] == "1 of 2 datasets clustered"

    fresh = Warehouse(tmp_path / "fresh", jobs=1)
    ingest(fresh, LABELS)
    ingest(fresh, revised, replace=True)
    ingest(fresh, other, "other")
    build(fresh)
    assert derived(copied) == derived(fresh)


def test_changed_scale_refits_what_it_affects(copied, tmp_path):
    copied.ingest_aaindex()
    assert build(copied)["features"] == "0 of 96 proteins computed"
    path = tmp_path / "scale.txt"
    path.write_text(
        "H NISK860101\nI A/L R/K N/M D/F C/P Q/S E/T G/W H/Y I/V\n" + " 2" * 20 + "\n//"
    )
    copied.ingest_aaindex(path)
    assert build(copied)["cross_validation"].startswith("8 of 48 evaluations run")
    query = "select distinct features[21] from sequence_features where feature_set = 'NISK'"
    assert copied.sql(query).item() == 4


def test_scale_lags_gamma_and_kernel_come_from_the_settings(copied):
    own = "scale = 'ARGP820101'\nlags = 3\nkernel = 'polynomial'\ngamma = 0.001\ncost = 1\n"
    configure(copied, SETTINGS + own)
    assert build(copied)["quaternary_model"].startswith("already fitted")
    where = "feature_set = 'ARGP820101' and accession < 'p42'"
    rows = copied.sql(f"select features from sequence_features where {where} order by accession")
    features = np.array(rows["features"].to_list())
    assert features.shape == (84, 23)
    expected = cross_val_predict(
        SVC(kernel="poly", degree=2, coef0=1, gamma=0.001, C=1),
        features,
        IS_DIMER,
        cv=PredefinedSplit(folds_of(copied, "grouped", 1)),
        method="decision_function",
    )
    query = f"""
        select score from quaternary_held_out
        where {where} and model = 'svm' and task = 'dimer' and split_kind = 'grouped'
        order by accession
    """
    assert copied.sql(query)["score"].to_numpy() == pytest.approx(expected, abs=0.01)
    configure(copied)
    build(copied, "features")
    assert copied.sql(f"from sequence_features where {where}").is_empty()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("scale = 'NOPE'", "quaternary.scale .* neither built in nor ingested"),
        ("kernel = 'linear'", "rbf.polynomial.* - at `quaternary.kernel`"),
        ("training_dataset = 'mian'", "quaternary.training_dataset .* choose from main"),
    ],
)
def test_bad_setting_is_named(copied, line, cause):
    configure(copied, SETTINGS + line)
    with pytest.raises(WarehouseError, match=rf"warehouse\.toml: .*{cause}"):
        build(copied)


def test_large_dataset_is_evaluated_on_a_draw_but_trained_on_whole(copied):
    configure(copied, SETTINGS + "max_proteins = 60")
    assert "main is evaluated on 60 of its 96" in build(copied)["protein_clusters"]
    assert copied.sql("select max(protein_count) from quaternary_summary").item() == 60
    assert copied.sql("select protein_count from quaternary_models").item() == 96


def test_short_protein_is_left_out_only_where_it_must_be(copied):
    ingest(copied, [("short", 2, "MKXUBZ" * 4), ("unknown", 4, "X" * 50)])
    assert "2 without some set" in build(copied)["features"]
    query = "select feature_set, protein_count from quaternary_summary where task = 'dimer'"
    counts = dict(copied.sql(query).rows())
    assert counts == dict(COMP=85, FASG=85, KYTJ=85, SDDV=85, NISK=84, WOLS=84, HOM=86)  # noqa: C408
    query = "select problem from sequence_features where accession = 'short' and feature_set = ?"
    assert copied.sql(query, ["NISK"]).item() == "shorter than the 27 residues needed"
    assert copied.sql("from quaternary_scores where isnan(score) or isnan(probability)").is_empty()


@pytest.mark.parametrize("subunit_counts", [[2] * 15, [1] * 15, [2, 4]])
def test_unusable_dataset_is_reported(warehouse, subunit_counts):
    ingest(warehouse, families(subunit_counts))
    outcomes = build(warehouse)
    assert "main is not evaluable: needs 10 homodimers" in outcomes["cross_validation"]
    assert outcomes["quaternary_model"].startswith("no model")
    query = "select count(problem), count(accuracy) from quaternary_summary"
    assert warehouse.sql(query).row(0) == (48, 0)
