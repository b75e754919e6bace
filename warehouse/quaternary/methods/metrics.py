"""How good held-out predictions are."""

from typing import NamedTuple

import numpy as np

BOOTSTRAP_DRAWS = 200
CALIBRATION_BINS = 10


class HeldOut(NamedTuple):
    """One entry per repeat and protein. In the dimer task, state 1 is homodimer and 0 the rest."""

    repeat: np.ndarray  # from 0
    cluster: np.ndarray  # from 0
    state: np.ndarray
    predicted: np.ndarray
    probability: np.ndarray  # of `predicted`; NaN where there is none

    def take(self, rows: np.ndarray) -> "HeldOut":
        return HeldOut(*(column[rows] for column in self))


def figures(held_out: HeldOut, is_binary: bool, *, with_intervals: bool) -> dict[str, float | None]:
    """Means and standard deviations over the repeats; None where a figure is undefined.

    The 95% intervals of the mean accuracy and MCC come from resampling whole clusters.
    """
    repeats = [held_out.take(held_out.repeat == r) for r in np.unique(held_out.repeat)]
    each = [_rates(repeat, is_binary) for repeat in repeats]
    result: dict[str, float | None] = {"protein_count": round(len(held_out.state) / len(repeats))}
    result["repeat_count"] = len(repeats)
    for name in dict.fromkeys(name for rates in each for name in rates):
        values = [rates[name] for rates in each if name in rates]
        result[name] = float(np.mean(values))
        result[f"{name}_sd"] = float(np.std(values, ddof=1)) if len(values) > 1 else None
    if with_intervals:
        count = held_out.cluster.max() + 1
        rng = np.random.default_rng(0)
        draws = rng.multinomial(count, np.full(count, 1 / count), BOOTSTRAP_DRAWS).astype(float)
        drawn = [_accuracy_and_mcc(r.state, r.predicted, (r.cluster, draws)) for r in repeats]
        for name, sample in zip(("accuracy", "mcc"), np.mean(drawn, axis=0), strict=True):
            result[f"{name}_low"], result[f"{name}_high"] = np.quantile(sample, [0.025, 0.975])
    return result


def mcc(states: np.ndarray, predicted: np.ndarray) -> float:
    return _accuracy_and_mcc(states, predicted)[1].item()


def calibration_error(probabilities: np.ndarray, has_happened: np.ndarray) -> float:
    """The mean gap between stated probability and frequency, over ten bins of equal width."""
    bins = np.minimum(probabilities * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return np.abs(np.bincount(bins, probabilities - has_happened)).sum() / len(bins)


def _rates(rows: HeldOut, is_binary: bool) -> dict[str, float]:
    (accuracy,), (correlation,) = _accuracy_and_mcc(rows.state, rows.predicted)
    majority = np.bincount(rows.state).max() / len(rows.state)
    rates = {"accuracy": accuracy, "mcc": correlation, "majority_accuracy": majority}
    stated, has_happened = rows.probability, rows.state == rows.predicted
    if is_binary:
        tn, fp, fn, tp = np.bincount(2 * rows.state + rows.predicted, minlength=4)
        shares = {"tpr": (tp, fn), "fpr": (fp, tn), "ppv": (tp, fp), "npv": (tn, fn)}
        rates |= {
            name: part / (part + rest) for name, (part, rest) in shares.items() if part + rest
        }
        stated, has_happened = np.where(rows.predicted, stated, 1 - stated), rows.state
    if np.isfinite(stated).all():
        rates["calibration_error"] = calibration_error(stated, has_happened)
    return rates


def _accuracy_and_mcc(
    states: np.ndarray, choices: np.ndarray, draws: tuple[np.ndarray, np.ndarray] | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """One of each per draw. MCC is Gorodkin's (2004), for any number of classes.

    `draws` has each row's group, and how often each draw takes each group: (draws, groups).
    """
    groups, weights = draws or (np.zeros(len(states), int), np.ones((1, 1)))
    classes, codes = np.unique([states, choices], return_inverse=True)
    shape = weights.shape[1], len(classes)
    true, predicted = (
        weights @ np.bincount(groups * shape[1] + side, minlength=np.prod(shape)).reshape(shape)
        for side in codes.reshape(2, -1)
    )
    right = weights @ np.bincount(groups, states == choices, shape[0])
    total = np.maximum(true.sum(axis=1), 1)
    spread = (total**2 - (true**2).sum(axis=1)) * (total**2 - (predicted**2).sum(axis=1))
    # A model that always gives the same answer has an MCC of 0.
    correlation = (right * total - (true * predicted).sum(axis=1)) / np.sqrt(np.maximum(spread, 1))
    return right / total, correlation
