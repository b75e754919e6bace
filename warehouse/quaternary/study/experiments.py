"""Cross-validate one model on one dataset. An experiment yields several evaluations at once."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from warehouse.basics.lazy import lazily
from warehouse.compute.homology.ranking import Targets
from warehouse.compute.homology.sequences import pack
from warehouse.quaternary.embeddings import Embedder
from warehouse.quaternary.methods import metrics
from warehouse.quaternary.methods.calibration import fit_sigmoid
from warehouse.quaternary.methods.covariant import Covariant
from warehouse.quaternary.methods.feature_sets import FeatureSet
from warehouse.quaternary.methods.features import Features, Scale, Sequences
from warehouse.quaternary.methods.folds import Predictor, cross_validate, each_fold, inner_values
from warehouse.quaternary.methods.pairs import between
from warehouse.quaternary.methods.recommended import (
    Labels,
    Recommended,
    describe,
    dimer_given_oligomer,
)
from warehouse.quaternary.methods.svm import NotConvergedError, Svm
from warehouse.quaternary.methods.votes import Matches
from warehouse.quaternary.scales import recipe
from warehouse.quaternary.steps import EMBEDDINGS_STEP
from warehouse.quaternary.study.cases import (
    MIN_TRAINING_CLASS_SIZE,
    Case,
    Outcome,
    in_task,
    why_not_evaluable,
)
from warehouse.quaternary.study.cohorts import Cohort
from warehouse.store.settings import QuaternarySettings

with lazily():
    from warehouse.quaternary.methods import tree


class PaperExperiment(NamedTuple):
    """One of the paper's models on one feature set."""

    cohort: Cohort
    cases: tuple[Case, ...]
    model: str
    feature_set: FeatureSet
    scale: Scale | None
    settings: QuaternarySettings
    stored: Features | None  # None for a candidate, of which there are too many to store
    subset: str = "all"

    @property
    def is_candidate(self) -> bool:
        """In a screen or sweep: it gets one repeat, and an MCC to choose by."""
        return self.stored is None

    def description(self) -> dict[str, Any]:
        settings = recipe(self.feature_set, self.scale)
        if self.model == "svm":
            settings |= {"kernel": self.settings.kernel, "cost": self.settings.cost}
            settings |= {"gamma": self.feature_set.gamma}
            if self.settings.kernel == "polynomial":
                settings["degree"] = self.settings.degree
        return {
            "subset": self.subset,
            "model": self.model,
            "feature_set": self.feature_set.name,
            "lags": self.feature_set.lags or None,
            "settings": settings,
        }

    def run(self) -> Iterator[Outcome]:
        features, problems = self.stored or self.feature_set.compute(
            Sequences.encode(self.cohort.sequences.tolist()), self.scale
        )
        is_usable = np.array([problem is None for problem in problems], bool)
        fatal = None
        # Candidates are compared, and so must all be scored on the same proteins.
        if self.is_candidate and not is_usable.all():
            fatal = next(filter(None, problems))
        for task in dict.fromkeys(case.task for case in self.cases):
            is_kept = is_usable & in_task(self.cohort, task)
            cohort, classifier = self.cohort.where(is_kept), None
            least = features.shape[1] + 1 if self.model == "covariant" else MIN_TRAINING_CLASS_SIZE
            for case in (case for case in self.cases if case.task == task):
                if problem := fatal or why_not_evaluable(cohort, case, least):
                    yield Outcome(case, cohort, problem)
                    continue
                classifier = classifier or self._classifier(features[is_kept])
                try:
                    yield self._outcome(classifier, cohort, case)
                except NotConvergedError as error:
                    yield Outcome(case, cohort, fatal := str(error))

    def _classifier(self, features: np.ndarray) -> Any:
        if self.model == "covariant":
            return Covariant.of(features)
        if self.model == "tree":
            return tree.Tree(features)
        options = {"gamma": self.feature_set.gamma, "cost": self.settings.cost}
        if self.settings.kernel == "polynomial":
            return Svm.polynomial(features, degree=self.settings.degree, **options)
        return Svm.rbf(features, **options)

    def _outcome(self, classifier: Any, cohort: Cohort, case: Case) -> Outcome:
        folds, is_dimer = cohort.folds[case.split_kind], cohort.subunits == 2
        if case.split_kind == "jackknife":
            return Outcome(case, cohort, values=classifier.jackknife(is_dimer)[None])
        if case.task == "subunits":
            votes = cross_validate(classifier.vote, cohort.subunits, folds[0])
            return Outcome(case, cohort, values=votes[None])
        if self.is_candidate:
            scores = cross_validate(classifier.score, is_dimer, folds[0])
            mccs = _inner_mccs(classifier.score, is_dimer, folds[0])
            return Outcome(case, cohort, values=scores[None], inner_mccs=mccs)
        scores = np.array([cross_validate(classifier.score, is_dimer, row) for row in folds])
        probabilities = np.full(scores.shape, np.nan)
        if self.model == "svm":
            probabilities[0] = _calibrated(classifier.score, is_dimer, folds[0], scores[0])
        return Outcome(case, cohort, values=scores, probabilities=probabilities)


class RecommendedExperiment(NamedTuple):
    """The recommended model. One fit serves both tasks, as it does in `predict`."""

    cohort: Cohort
    split_kind: str
    embedder: Embedder | None

    @property
    def cases(self) -> tuple[Case, ...]:
        return Case("subunits", self.split_kind), Case("dimer", self.split_kind)

    def description(self) -> dict[str, Any]:
        return {
            "subset": "all",
            "model": "recommended",
            "feature_set": "HOM+ESM" if self.embedder else "HOM",
            "lags": None,
            "settings": {"esm": self.embedder, "esm_version": EMBEDDINGS_STEP.version},
        }

    def run(self) -> Iterator[Outcome]:
        states, held_out = np.unique(self.cohort.subunits), None
        for case in self.cases:
            is_kept = in_task(self.cohort, case.task)
            cohort = self.cohort.where(is_kept)
            if problem := why_not_evaluable(cohort, case, MIN_TRAINING_CLASS_SIZE):
                yield Outcome(case, cohort, problem)
                continue
            held_out = self._held_out(states) if held_out is None else held_out
            if case.task == "dimer":
                dimer = dimer_given_oligomer(held_out[:, is_kept], states)
                yield Outcome(case, cohort, None, dimer - 0.5, dimer)
            else:
                yield Outcome(case, cohort, None, states[held_out.argmax(2)], held_out.max(2))

    def _held_out(self, states: np.ndarray) -> np.ndarray:
        """Probabilities (repeats, proteins, states)."""
        cohort, folds = self.cohort, self.cohort.folds[self.split_kind]
        descriptors = describe(cohort.sequences.tolist(), cohort.embeddings)
        sequences = pack(cohort.sequences.tolist())
        matches = Matches.find(
            sequences, Targets.of(sequences, cohort.clusters), 1, is_thorough=True
        )
        held_out = np.zeros((*folds.shape, len(states)))
        for repeat, probabilities in zip(folds, held_out, strict=True):
            for train, test in each_fold(repeat):
                model = Recommended.fit(
                    Labels(cohort.subunits[train], np.ones(len(train)), cohort.clusters[train]),
                    np.arange(len(train)),
                    {name: matrix[train] for name, matrix in descriptors.items()},
                    between(matches, train, train, cohort.size),
                )
                columns = states.searchsorted(model.states)  # a rare state may be all in `test`
                probabilities[np.ix_(test, columns)] = model.probabilities(
                    {name: matrix[test] for name, matrix in descriptors.items()},
                    between(matches, test, train, cohort.size),
                )
        return held_out


Experiment = PaperExperiment | RecommendedExperiment


def _calibrated(
    score: Predictor, is_dimer: np.ndarray, folds: np.ndarray, scores: np.ndarray
) -> np.ndarray:
    """Probabilities of a homodimer, from a sigmoid that is fitted inside the training folds."""
    probabilities = np.empty(len(folds))
    for train, test in each_fold(folds):
        sigmoid = fit_sigmoid(inner_values(score, is_dimer, folds, train), is_dimer[train])
        probabilities[test] = sigmoid(scores[test])
    return probabilities


def _inner_mccs(score: Predictor, is_dimer: np.ndarray, folds: np.ndarray) -> list[float]:
    return [
        metrics.mcc(is_dimer[train], inner_values(score, is_dimer, folds, train) > 0)
        for train, _ in each_fold(folds)
    ]
