"""The step `cross_validation`: the paper's models and the recommended one, on each dataset."""

from collections.abc import Iterator

from warehouse.settings import QuaternarySettings
from warehouse.steps.quaternary import CROSS_VALIDATION_STEP
from warehouse.steps.quaternary.cases import ALL_CASES, DIMER_CASES, DIMER_FOLDS
from warehouse.steps.quaternary.cohorts import SPLIT_KINDS, Cohort, read_cohorts
from warehouse.steps.quaternary.embeddings import Embedder
from warehouse.steps.quaternary.experiments import (
    Experiment,
    PaperExperiment,
    RecommendedExperiment,
)
from warehouse.steps.quaternary.scales import Scales, feature_sets, read_scales
from warehouse.steps.quaternary.studies import run_study
from warehouse.store import Writer


def run(writer: Writer, jobs: int | None) -> str:
    settings, scales = writer.settings.quaternary, read_scales(writer)
    cohorts = read_cohorts(writer.snapshot, with_embeddings=bool(settings.esm_model))
    experiments = [each for cohort in cohorts for each in _experiments(cohort, scales, settings)]
    return run_study(writer, CROSS_VALIDATION_STEP, cohorts, experiments, jobs)


def _experiments(
    cohort: Cohort, scales: Scales, settings: QuaternarySettings
) -> Iterator[Experiment]:
    for kind in SPLIT_KINDS:
        yield RecommendedExperiment(cohort, kind, Embedder.of(settings))
    cohort = cohort._replace(embeddings=None)  # or each task would carry them to its worker
    for entry in feature_sets(settings):
        models = {"svm": ALL_CASES, "covariant": DIMER_CASES}
        if entry.bins:
            models = {"svm": DIMER_FOLDS, "tree": DIMER_FOLDS}
        for model, cases in models.items():
            yield PaperExperiment(cohort, cases, model, entry, scales.get(entry.index_id), settings)
