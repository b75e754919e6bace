"""The step `cross_validation`: the paper's models and the recommended one, on each dataset."""

from collections.abc import Iterator

from warehouse.quaternary.embeddings import Embedder
from warehouse.quaternary.scales import Scales, feature_sets, read_scales
from warehouse.quaternary.steps import CROSS_VALIDATION_STEP
from warehouse.quaternary.study.cases import ALL_CASES, DIMER_CASES, DIMER_FOLDS
from warehouse.quaternary.study.cohorts import SPLIT_KINDS, Cohort, read_cohorts, stored_features
from warehouse.quaternary.study.experiments import (
    Experiment,
    PaperExperiment,
    RecommendedExperiment,
)
from warehouse.quaternary.study.studies import run_study
from warehouse.sql import Session, connect
from warehouse.store import Writer
from warehouse.store.settings import QuaternarySettings


def run(writer: Writer, jobs: int | None) -> str:
    settings, scales = writer.settings.quaternary, read_scales(writer)
    cohorts = read_cohorts(writer.snapshot, with_embeddings=bool(settings.esm_model))
    with connect(writer.snapshot) as session:
        session.materialize("quaternary_labels")
        experiments = [e for each in cohorts for e in _experiments(session, each, scales, settings)]
    return run_study(writer, CROSS_VALIDATION_STEP, cohorts, experiments, jobs)


def _experiments(
    session: Session, cohort: Cohort, scales: Scales, settings: QuaternarySettings
) -> Iterator[Experiment]:
    for kind in SPLIT_KINDS:
        yield RecommendedExperiment(cohort, kind, Embedder.of(settings))
    cohort = cohort._replace(embeddings=None)  # or each task would carry them to its worker
    for entry in feature_sets(settings):
        models = {"svm": ALL_CASES, "covariant": DIMER_CASES}
        if entry.bins:
            models = {"svm": DIMER_FOLDS, "tree": DIMER_FOLDS}
        scale, stored = scales.get(entry.index_id), stored_features(session, cohort, entry)
        for model, cases in models.items():
            yield PaperExperiment(cohort, cases, model, entry, scale, settings, stored)
