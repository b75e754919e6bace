"""The jackknife, the screen and the features beside their peers, in CPU time on one thread.

Each peer runs on a random part of the work, which is also where the results are compared.

    python -m benchmarks.quaternary_speed
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import protpy
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks.common import data_folder
from warehouse import Warehouse
from warehouse.quaternary.methods.feature_sets import FEATURE_SETS, FeatureSet
from warehouse.quaternary.methods.features import Scale, Sequences, feature_matrix
from warehouse.quaternary.methods.folds import cross_validate
from warehouse.quaternary.methods.svm import Svm

COST = 1000.0
JACKKNIFE_SAMPLE, SCREEN_SAMPLE, FEATURE_SAMPLE = 40, 20, 200
RNG = np.random.default_rng(0)


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    start = time.process_time()
    return work(*arguments, **options), time.process_time() - start


def jackknife(entry: FeatureSet, features: np.ndarray, is_dimer: np.ndarray) -> None:
    def leave_out(row: int, tolerance: float = 1e-3) -> float:
        rest = np.arange(len(features)) != row
        svc = SVC(C=COST, gamma=entry.gamma, tol=tolerance).fit(features[rest], is_dimer[rest])
        return svc.decision_function(features[[row]])[0]

    ours, own = timed(lambda: Svm.rbf(features, gamma=entry.gamma, cost=COST).jackknife(is_dimer))
    # Half of the sample is the closest calls, where the two could most easily disagree.
    closest = np.argsort(abs(ours))[: JACKKNIFE_SAMPLE // 2]
    rows = np.concatenate([closest, RNG.choice(len(ours), JACKKNIFE_SAMPLE // 2, replace=False)])
    theirs, peer = timed(lambda: np.array([leave_out(row) for row in rows]))
    peer *= len(ours) / len(rows)
    print(
        f"jackknife {entry.name}: {own:.2f} s against {peer:.0f} s, {peer / own:.0f} x; "
        f"{((ours[rows] > 0) == (theirs > 0)).sum()} of {len(rows)} predictions the same, "
        f"scores within {abs(ours[rows] - theirs).max():.4f}"
    )
    for row in rows[(ours[rows] > 0) != (theirs > 0)]:
        print(f"  row {row}: ours {ours[row]:.6f}; SVC with tol=1e-7 {leave_out(row, 1e-7):.6f}")


def screen(sequences: Sequences, is_dimer: np.ndarray, scales: dict[str, Scale]) -> None:
    folds = RNG.permutation(len(is_dimer)) % 10
    complete = [name for name, scale in scales.items() if None not in scale.values()]

    def ours(entry: FeatureSet) -> np.ndarray:
        features = entry.compute(sequences, scales[entry.name]).matrix
        svm = Svm.rbf(features, gamma=entry.gamma, cost=COST)
        return cross_validate(svm.score, is_dimer, folds) > 0

    def theirs(entry: FeatureSet) -> np.ndarray:
        features = entry.compute(sequences, scales[entry.name]).matrix
        svc = SVC(C=COST, gamma=entry.gamma)
        return cross_val_predict(svc, features, is_dimer, cv=PredefinedSplit(folds))

    sample = [FeatureSet.of_scale(name) for name in RNG.choice(complete, SCREEN_SAMPLE, False)]
    (a, own), (b, peer) = (timed(list, map(each, sample)) for each in (ours, theirs))
    print(
        f"screen, 10 folds a scale: {own / len(sample):.3f} s against {peer / len(sample):.2f} s, "
        f"{peer / own:.1f} x; {np.not_equal(a, b).sum()} of {np.size(a):,} predictions differ"
    )


def features(texts: list[str], scale: Scale) -> None:
    def with_protpy(text: str) -> None:
        protpy.amino_acid_composition(text)
        protpy.moreaubroto_autocorrelation(text, lag=30, properties=["KYTJ820101"])

    sample = [text for text in texts if set(text) <= set(scale)][:FEATURE_SAMPLE]
    _, own = timed(lambda: [feature_matrix(Sequences.encode(texts), scale, 30) for _ in range(20)])
    _, peer = timed(list, map(with_protpy, sample))
    own, peer = 1e6 * own / len(texts) / 20, 1e6 * peer / len(sample)
    print(f"composition and 30 lags: {own:.1f} us against {peer:.0f} us, {peer / own:.0f} x")


def main() -> None:
    data = data_folder()
    path = Path(data, "quaternary/database_r_like.tsv.gz")
    rows = pl.read_csv(path, separator="\t", columns=["subunits", "sequence"])
    texts, is_dimer = rows["sequence"].to_list(), (rows["subunits"] == 2).to_numpy()
    with tempfile.TemporaryDirectory() as store:
        warehouse = Warehouse(store)
        warehouse.ingest_aaindex()
        query = "select index_id, list(amino_acid), list(value) from aaindex group by 1 order by 1"
        scales = {i: dict(zip(a, v, strict=True)) for i, a, v in warehouse.sql(query).rows()}
    sequences = Sequences.encode(texts)
    matrices = [entry.compute(sequences, scales.get(entry.index_id)) for entry in FEATURE_SETS[:5]]
    some = np.arange(50)
    Svm.rbf(matrices[0].matrix[some], gamma=0.1, cost=1).score(is_dimer, some, some)  # compiles
    with threadpool_limits(1):
        for entry, (matrix, _) in zip(FEATURE_SETS, matrices, strict=False):
            jackknife(entry, matrix, is_dimer)
        screen(sequences, is_dimer, scales)
        features(texts, scales["KYTJ820101"])


if __name__ == "__main__":
    main()
