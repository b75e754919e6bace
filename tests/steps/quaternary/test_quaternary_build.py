import hashlib

import numpy as np
import polars as pl
import pytest
from Bio.SeqUtils.ProtParamData import kd
from sklearn import metrics
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVC

from warehouse import Warehouse
from warehouse.compute.quaternary.features import AMINO_ACIDS

DERIVED = ("sequence_features", "quaternary_evaluations", "quaternary_scores")
SETTINGS = "[quaternary]\nfolds = 3\nrepeats = 2\n"


def random_labels(subunit_counts, prefix="p"):
    """Accession, subunits and sequence, where dimers are a little richer in alanine."""
    rng = np.random.default_rng(0)
    return [
        (
            f"{prefix}{i:02d}",
            count,
            "".join(rng.choice(list(AMINO_ACIDS + "A" * (count == 2)), 400)),
        )
        for i, count in enumerate(subunit_counts)
    ]


LABELS = random_labels([2] * 20 + [4] * 11 + [3] * 5 + [1] * 4)


def ingest(warehouse, rows, dataset="main", *, replace=False, settings=SETTINGS):
    path = warehouse.store.root.with_suffix(".csv")
    pl.DataFrame(rows, ["accession", "subunits", "sequence"], orient="row").write_csv(path)
    warehouse.ingest_labels(path, dataset=dataset, replace=replace)
    (warehouse.store.root / "warehouse.toml").write_text(settings)


def build(warehouse):
    return dict(warehouse.build("quaternary").rows())


def derived(warehouse):
    return [warehouse.sql(f"from {table} order by all").rows() for table in DERIVED]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    warehouse = Warehouse(tmp_path_factory.mktemp("built") / "store", jobs=1)
    ingest(warehouse, LABELS)
    build(warehouse)
    return warehouse


def test_splits_deal_each_class_in_md5_order(built):
    for repeat in (1, 2):
        order = sorted(
            (-subunits, hashlib.md5(f"0:{repeat}:{accession}".encode()).hexdigest(), accession)
            for accession, subunits, _ in LABELS
        )
        folds = built.sql(
            "select accession, fold from quaternary_splits where repeat = ?", [repeat]
        )
        assert dict(folds.rows()) == {row[2]: place % 3 + 1 for place, row in enumerate(order)}


def test_stored_features_use_the_built_in_scale(built):
    query = "select features from sequence_features where accession = 'p00' and feature_set = ?"
    stored = built.sql(query, ["KYTJ"]).item().to_list()
    h = np.array([kd[letter] for letter in LABELS[0][2]])
    assert stored[20:] == pytest.approx([np.mean(h[:-j] * h[j:]) for j in range(1, 22)], abs=1e-5)


def test_summary_and_predictions_agree_with_scikit_learn(built):
    rows = [row for row in LABELS if row[1] > 1]
    features = [[sequence.count(acid) / 4 for acid in AMINO_ACIDS] for _, _, sequence in rows]
    truth = np.array([subunits == 2 for _, subunits, _ in rows])
    figures, predictions = [], []
    for repeat in (1, 2):
        query = "select accession, fold from quaternary_splits where repeat = ?"
        folds = dict(built.sql(query, [repeat]).rows())
        split = PredefinedSplit([folds[row[0]] for row in rows])
        predicted = cross_val_predict(SVC(C=1000, gamma=0.044), features, truth, cv=split)
        predictions.append(predicted.tolist())
        figures.append(
            [
                metrics.accuracy_score(truth, predicted),
                metrics.recall_score(truth, predicted),
                1 - metrics.recall_score(~truth, ~predicted),
                metrics.matthews_corrcoef(truth, predicted),
            ]
        )
    summary = built.sql("from quaternary_summary where feature_set = 'COMP'")
    names = ["accuracy", "tpr", "fpr", "mcc"]
    assert summary.select(names).row(0) == pytest.approx(np.mean(figures, axis=0))
    deviations = summary.select(f"{name}_sd" for name in names).row(0)
    assert deviations == pytest.approx(np.std(figures, axis=0, ddof=1))
    shown = built.sql("from quaternary_predictions where feature_set = 'COMP' order by accession")
    assert (shown["predicted_state"] == "homodimer").to_list() == predictions[0]
    assert shown["model_id"].n_unique() == 3


def test_second_build_changes_nothing(built):
    numbers = built.store.snapshot_numbers()
    assert set(build(built).values()) == {"up to date"}
    assert built.store.snapshot_numbers() == numbers


def test_updates_redo_only_what_is_stale_and_equal_a_fresh_build(warehouse, tmp_path):
    other = random_labels([2, 4] * 10, "q")
    ingest(warehouse, LABELS)
    ingest(warehouse, other, "other")
    build(warehouse)

    revised = [("p00", 2, LABELS[0][2][::-1] + "W"), *LABELS[1:]]
    ingest(warehouse, revised)
    assert build(warehouse) == {
        "features": "1 of 60 proteins computed",
        "cross_validation": "5 of 10 evaluations run",
    }
    revised.append(("monomer", 1, "MKV" * 20))
    ingest(warehouse, revised)
    assert build(warehouse)["cross_validation"] == "0 of 10 evaluations run"
    ingest(warehouse, other[:5], "other", replace=True)
    build(warehouse)

    fresh = Warehouse(tmp_path / "fresh", jobs=2)
    ingest(fresh, other, "other")
    ingest(fresh, other[:5], "other", replace=True)
    ingest(fresh, revised)
    build(fresh)
    assert derived(warehouse) == derived(fresh)


def test_changed_scale_or_setting_refits_what_it_affects(warehouse, tmp_path):
    ingest(warehouse, LABELS)
    build(warehouse)
    warehouse.ingest_aaindex()
    assert build(warehouse)["features"] == "0 of 40 proteins computed"

    path = tmp_path / "scale.txt"
    path.write_text(
        "H KYTJ820101\nI A/L R/K N/M D/F C/P Q/S E/T G/W H/Y I/V\n" + " 2" * 20 + "\n//"
    )
    warehouse.ingest_aaindex(path)
    assert build(warehouse)["cross_validation"] == "1 of 5 evaluations run"
    query = "select distinct features[21] from sequence_features where feature_set = 'KYTJ'"
    assert warehouse.sql(query).item() == 4

    ingest(warehouse, LABELS, settings="[quaternary]\nfolds = 2\nrepeats = 1\n")
    assert build(warehouse)["cross_validation"] == "5 of 5 evaluations run"
    assert warehouse.sql("select count(*) from quaternary_scores").item() == 5 * 36


def test_short_protein_is_left_out_only_where_it_must_be(warehouse):
    ingest(warehouse, [*LABELS, ("short", 2, "MKXUBZ" * 4)])
    assert "1 without some set" in build(warehouse)["features"]
    counts = dict(warehouse.sql("select feature_set, protein_count from quaternary_summary").rows())
    assert counts == {"COMP": 37, "FASG": 37, "KYTJ": 37, "NISK": 36, "WOLS": 36}
    query = "select problem from sequence_features where features is null and feature_set = 'NISK'"
    assert warehouse.sql(query).item() == "shorter than the 27 residues needed"


@pytest.mark.parametrize("subunit_counts", [[2] * 30, [1] * 30, [2, 4] * 3])
def test_unusable_dataset_is_reported(warehouse, subunit_counts):
    ingest(warehouse, random_labels(subunit_counts))
    assert "main is not evaluable: needs 10 homodimers" in build(warehouse)["cross_validation"]
    query = "select count(problem), count(accuracy) from quaternary_summary"
    assert warehouse.sql(query).row(0) == (5, 0)
