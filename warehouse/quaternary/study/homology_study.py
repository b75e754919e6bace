"""The step `homology_study`: the paper's Databases A and B, of one size but unlike redundancy."""

import numpy as np

from warehouse.basics.hashing import hash_values
from warehouse.quaternary.methods.feature_sets import COMP
from warehouse.quaternary.methods.pairs import where
from warehouse.quaternary.scales import adjusted
from warehouse.quaternary.steps import HOMOLOGY_STEP
from warehouse.quaternary.study.cases import DIMER_CASES, in_task
from warehouse.quaternary.study.cohorts import Cohort, read_cohorts, stored_features
from warehouse.quaternary.study.experiments import PaperExperiment
from warehouse.quaternary.study.studies import run_study
from warehouse.sql import connect
from warehouse.store import Writer

MAX_IDENTITY = 0.5
DRAWS = 5


def run(writer: Writer, jobs: int | None) -> str:
    settings = writer.settings.quaternary
    cohorts = [each.where(in_task(each, "dimer")) for each in read_cohorts(writer.snapshot)]
    entry = adjusted(COMP, settings)
    parts = [(name, each.where(kept)) for each in cohorts for name, kept in subsets(each).items()]
    with connect(writer.snapshot) as session:
        stored = [stored_features(session, part, entry) for _, part in parts]
    experiments = [
        PaperExperiment(part, DIMER_CASES, "svm", entry, None, settings, features, name)
        for (name, part), features in zip(parts, stored, strict=True)
    ]
    return run_study(writer, HOMOLOGY_STEP, cohorts, experiments, jobs)


def subsets(cohort: Cohort) -> dict[str, np.ndarray]:
    """Which proteins are in the whole set, in B, and in each draw of A."""
    in_b, is_dimer = _non_redundant(cohort), cohort.subunits == 2
    members = {"all": np.ones(cohort.size, bool), "B": in_b}
    for draw in range(1, DRAWS + 1):
        order = np.argsort([hash_values(draw, accession) for accession in cohort.accessions])
        members[f"A{draw}"] = in_a = np.zeros(cohort.size, bool)
        for is_member in (is_dimer, ~is_dimer):
            in_a[order[is_member[order]][: in_b[is_member].sum()]] = True
    return members


def _non_redundant(cohort: Cohort) -> np.ndarray:
    """In the order of accessions, keep each protein that is unlike all those kept before it."""
    hits = cohort.hits.significant()
    close = where(hits, hits.identity >= MAX_IDENTITY)
    is_kept = np.ones(cohort.size, bool)
    for earlier, later in np.unique(np.sort([close.query, close.target], axis=0), axis=1).T:
        if is_kept[earlier]:
            is_kept[later] = False
    return is_kept
