"""Fitting WMD and DSDS against plain `linprog` and `SVC`: the same objectives, and how much faster.

python -m benchmarks.training_speed [TRIALS]
"""

import sys

import numpy as np
import polars as pl
from scipy import sparse
from scipy.optimize import linprog
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks.common import Stopwatch, paper_store, work_folder
from warehouse.sites.methods.dsds import CLASS_COST, fit_dsds
from warehouse.sites.methods.models import MATCH_COLUMNS, Matches
from warehouse.sites.methods.wmd import EPSILON, ROUNDS, best_weights, squared_deviations
from warehouse.sites.study.labelled import (
    read_candidates,
    read_splits,
    read_templates,
    read_training_set,
)


def hinge(positives: np.ndarray, negatives: np.ndarray, margin: float) -> float:
    return np.maximum(margin - positives, 0).mean() + np.maximum(margin + negatives, 0).mean()


def plain_svc(positives: np.ndarray, negatives: np.ndarray) -> tuple[np.ndarray, float]:
    costs = {1: CLASS_COST / len(positives), 0: CLASS_COST / len(negatives)}
    labels = np.repeat([1, 0], [len(positives), len(negatives)])
    model = SVC(kernel="linear", class_weight=costs).fit(np.vstack([positives, negatives]), labels)
    return model.coef_[0], model.intercept_[0]


def plain_linprog(positives: np.ndarray, negatives: np.ndarray) -> tuple[np.ndarray, float]:
    """The variables are the weights, the threshold and each row's loss."""
    sizes, atoms = [len(positives), len(negatives)], positives.shape[1]
    signs, count = np.repeat([1.0, -1.0], sizes), sum(sizes)
    rows = np.column_stack([np.vstack([positives, negatives]), -np.ones(count)]) * signs[:, None]
    result = linprog(
        np.concatenate([np.zeros(atoms + 1), np.repeat(1 / np.array(sizes), sizes)]),
        A_ub=sparse.hstack([rows, -sparse.eye(count)]),
        b_ub=np.full(count, -EPSILON),
        A_eq=[np.concatenate([np.ones(atoms), np.zeros(count + 1)])],
        b_eq=[1],
        bounds=[(0, 2 / atoms)] * atoms + [(None, None)] + [(0, None)] * count,
    )
    return result.x[:atoms], result.x[atoms]


def compare(
    position: np.ndarray, matches: Matches, classes: list[np.ndarray], watches: dict
) -> list[float]:
    """Fit one template both ways. Returns how far each of our objectives lies above the peer's."""
    count = len(matches.template)
    good, bad = (matches.dali_scores.reshape(count, -1)[rows] for rows in classes)
    values = []
    for name, fit in (("DSDS", fit_dsds), ("SVC", plain_svc)):
        with watches[name]:
            w, b = fit(good, bad)
        values.append(w @ w / 2 + CLASS_COST * hinge(good @ w + b, bad @ w + b, 1))
    excess = [values[0] / values[1] - 1]
    sites, weights = matches.coordinates.reshape(count, -1, 3), None
    for _ in range(ROUNDS):
        with watches["WMD"], watches["linprog"]:  # both sides need the superpositions
            good, bad = (squared_deviations(position, sites[rows], weights) for rows in classes)
        values = []
        for name, solve in (("linprog", plain_linprog), ("WMD", best_weights)):
            with watches[name]:
                weights, threshold = solve(good, bad)
            values.append(hinge(threshold - good @ weights, threshold - bad @ weights, EPSILON))
        excess.append(values[1] - values[0])
    return excess


def main(trials: int = 30) -> None:
    with work_folder() as work:
        warehouse = paper_store(work / "paper")
        warehouse.build("candidates", "structure_clusters")
        with warehouse.session() as session:
            snapshot, splits = session.snapshot, read_splits(session)
            rows = read_training_set(session, splits)
        templates = read_templates(snapshot)
        sides = splits.is_train[[kind == "random" and n <= trials for kind, n in splits.trials]]
        watches = {name: Stopwatch() for name in ("DSDS", "SVC", "WMD", "linprog")}
        excess = []
        for examples in rows.partition_by("template_id"):
            matches = Matches.from_rows(
                read_candidates(snapshot, examples, MATCH_COLUMNS), templates
            )
            position = templates.position[slice(*templates.offsets[matches.template[0] :][:2])]
            is_positive = examples["is_positive"].to_numpy()
            for is_train in sides[:, examples["structure"].to_numpy()]:
                classes = [
                    np.flatnonzero(is_train & (is_positive == side)) for side in (True, False)
                ]
                excess.append(compare(position, matches, classes, watches))
    cpu = {name: watch.cpu for name, watch in watches.items()}
    print(f"{len(sides)} trials; CPU s:", ", ".join(f"{k} {v:.1f}" for k, v in cpu.items()))
    print(f"{(cpu['SVC'] + cpu['linprog']) / (cpu['DSDS'] + cpu['WMD']):.1f} times as fast")
    worst = pl.DataFrame(excess, orient="row").max().row(0)
    print(f"our objective is at most {worst[0]:.1e} (relative) above SVC's")
    print(f"and at most {max(worst[1:]):.1e} Å² above linprog's")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*map(int, sys.argv[1:]))
