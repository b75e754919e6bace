import numpy as np
import pytest
from oligomer_data import LABELS, OLIGOMERS, build, ingest
from sklearn.metrics import matthews_corrcoef
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVC

from warehouse.quaternary.methods.features import Sequences, feature_matrix
from warehouse.quaternary.scales import read_scales
from warehouse.quaternary.study import lag_sweep, scale_screen, studies
from warehouse.store import writer

SCREENED = ("ARGP820101", "AVBF000101", "KYTJ820101", "NISK860101")  # the second has NA


@pytest.fixture
def scales(monkeypatch):
    """Cut the studies short, and collect the scales that the screen reads."""
    few = {}

    def read_few(writer):
        few.update((name, s) for name, s in read_scales(writer).items() if name in SCREENED)
        return few

    monkeypatch.setattr(scale_screen, "read_scales", read_few)
    monkeypatch.setattr(lag_sweep, "LAGS", range(5, 9))
    return few


def test_screen_chooses_its_scale_inside_the_training_folds(copied, scales):
    build(copied, "scale_screen")
    screen = copied.sql("from scale_screen where split_kind = 'random'")
    rows = {row["index_id"]: row for row in screen.iter_rows(named=True)}
    assert rows.pop("AVBF000101")["problem"].startswith("the scale has no value for")
    chosen = rows.pop("chosen")

    query = "from quaternary_splits where split_kind = 'random' and repeat = 1 order by accession"
    folds = copied.sql(query)["fold"].to_numpy()[: len(OLIGOMERS)]
    is_dimer = np.array([row[1] == 2 for row in OLIGOMERS])
    sequences = Sequences.encode([row[2] for row in OLIGOMERS])

    def held_out(name, rows):
        features = feature_matrix(sequences, scales[name], 20).matrix[rows]
        svc = SVC(C=1000, gamma=0.025)
        return cross_val_predict(svc, features, is_dimer[rows], cv=PredefinedSplit(folds[rows]))

    predicted = np.empty(len(folds), bool)
    for fold in (1, 2, 3):
        rest = folds != fold
        best = max(sorted(rows), key=lambda n: matthews_corrcoef(is_dimer[rest], held_out(n, rest)))
        assert chosen["choices"][fold - 1] == f"{best} m=20"
        predicted[~rest] = held_out(best, folds > 0)[~rest]
    assert chosen["mcc"] == pytest.approx(matthews_corrcoef(is_dimer, predicted))


def test_interrupted_sweep_resumes(copied, scales, monkeypatch):
    run, done = studies._run, []

    def run_three(task):
        if len(done) == 3:
            raise KeyboardInterrupt
        done.append(task)
        return run(task)

    with monkeypatch.context() as patch:
        patch.setattr(studies, "SECONDS_PER_FILE", 0)
        patch.setattr(writer, "CHECKPOINT_SECONDS", 0)
        patch.setattr(studies, "_run", run_three)
        with pytest.raises(KeyboardInterrupt):
            build(copied, "lag_sweep")
    assert build(copied, "lag_sweep")["lag_sweep"] == "2 of 8 evaluations run"
    lags = copied.sql("select lags from lag_sweep where split_kind = 'grouped'")["lags"]
    assert lags.to_list() == [5, 6, 7, 8, None]
    assert build(copied, "lag_sweep")["lag_sweep"] == "up to date"


def test_homology_study_runs_only_when_named_and_never_outlives_a_label(copied):
    build(copied, "homology_study")
    study = copied.sql("from homology_study where split_kind = 'jackknife'")
    assert study.select("database", "protein_count").rows() == [("A", 42), ("B", 42), ("R", 84)]
    query = """
        select count(distinct accession[:3]) from quaternary_scores
        join quaternary_evaluations using (evaluation_id) where subset = 'B'
    """
    assert copied.sql(query).item() == 42

    ingest(copied, LABELS[1:], replace=True)
    assert "homology_study" not in build(copied)
    assert copied.sql("from homology_study").is_empty()
    assert copied.sql("from quaternary_scores where accession = 'p00a'").is_empty()
