"""A task under one kind of split: which proteins it takes, if they suffice, and its outcome."""

from typing import NamedTuple

import numpy as np

from warehouse.quaternary.study.cohorts import SPLIT_KINDS, Cohort

MIN_CLASS_SIZE = 10
MIN_TRAINING_CLASS_SIZE = 3


class Case(NamedTuple):
    task: str
    split_kind: str


DIMER_FOLDS = tuple(Case("dimer", kind) for kind in SPLIT_KINDS)
DIMER_CASES = (*DIMER_FOLDS, Case("dimer", "jackknife"))
ALL_CASES = (*DIMER_CASES, *(Case("subunits", kind) for kind in SPLIT_KINDS))


class Outcome(NamedTuple):
    """Held-out predictions. Arrays are (repeats, proteins), with NaN for what a model lacks."""

    case: Case
    cohort: Cohort  # the proteins that were predicted
    problem: str | None = None
    values: np.ndarray = np.empty((0, 0))  # decision values in the dimer task, or else subunits
    probabilities: np.ndarray | None = None  # of a homodimer, or else of the predicted subunits
    inner_mccs: list[float] | None = None
    choices: list[str] | None = None


def in_task(cohort: Cohort, task: str) -> np.ndarray:
    """The dimer task sets homodimers against other homo-oligomers, and so has no monomers."""
    return cohort.subunits > (1 if task == "dimer" else 0)


def why_too_few(subunits: np.ndarray) -> str | None:
    """Why a model of the number of subunits cannot learn from these labels, if it cannot."""
    if (np.unique(subunits, return_counts=True)[1] >= MIN_CLASS_SIZE).sum() < 2:
        return f"needs two states with {MIN_CLASS_SIZE} usable sequences each"
    return None


def why_not_evaluable(cohort: Cohort, case: Case, least_training: int) -> str | None:
    folds, is_dimer = cohort.folds[case.split_kind], cohort.subunits == 2
    dimers, others = is_dimer.sum(), (~is_dimer).sum()
    if case.task == "subunits":
        if problem := why_too_few(cohort.subunits):
            return problem
    elif min(dimers, others) < MIN_CLASS_SIZE:
        return (
            f"needs {MIN_CLASS_SIZE} homodimers and {MIN_CLASS_SIZE} other homo-oligomers with "
            f"usable sequences, and has {dimers:,} and {others:,}"
        )
    if any(len(np.unique(repeat)) < 3 for repeat in folds):
        return "the clusters fill fewer than three folds"
    classes = (*folds[:, is_dimer], *folds[:, ~is_dimer]) if case.task == "dimer" else ()
    if any(len(members) - np.bincount(members).max() < least_training for members in classes):
        return f"some fold leaves fewer than {least_training} of one class to train on"
    return None
