"""A dataset's evaluated proteins, with all that a cross-validation needs of them."""

from typing import NamedTuple

import numpy as np

from warehouse.basics.hashing import hash_bytes, hash_values
from warehouse.compute.columns import flatten
from warehouse.quaternary.clusters import Kinship, evaluated_proteins, stored_hashes
from warehouse.quaternary.embeddings import stored_embeddings
from warehouse.quaternary.methods.feature_sets import FeatureSet
from warehouse.quaternary.methods.features import Features
from warehouse.quaternary.methods.neighbours import Hits
from warehouse.quaternary.methods.pairs import between
from warehouse.sql import Session, connect
from warehouse.store import Snapshot

SPLIT_KINDS = ("random", "grouped")

_FOLDS = """
    select fold
    from quaternary_splits
    where dataset = $dataset and split_kind = $split_kind
    order by repeat, accession
"""
_FEATURES = """
    select features, problem
    from quaternary_labels
    join sequence_features using (accession, sequence_hash)
    where is_evaluated and dataset = $1 and feature_set = $2 and accession in (select unnest($3))
    order by accession
"""


class Cohort(NamedTuple):
    dataset: str
    input_hash: str  # of the whole dataset, even in a part of it
    accessions: np.ndarray
    sequences: np.ndarray
    subunits: np.ndarray
    evidence: np.ndarray
    clusters: np.ndarray
    hits: Hits
    folds: dict[str, np.ndarray]  # (repeats, proteins) for each kind of split
    embeddings: np.ndarray | None

    @property
    def size(self) -> int:
        return len(self.accessions)

    def where(self, is_kept: np.ndarray) -> "Cohort":
        rows = np.flatnonzero(is_kept)
        return self._replace(
            accessions=self.accessions[rows],
            sequences=self.sequences[rows],
            subunits=self.subunits[rows],
            evidence=self.evidence[rows],
            clusters=np.unique(self.clusters[rows], return_inverse=True)[1],
            hits=between(self.hits, rows, rows, self.size),
            folds={kind: folds[:, rows] for kind, folds in self.folds.items()},
            embeddings=None if self.embeddings is None else self.embeddings[rows],
        )


def stored_features(session: Session, cohort: Cohort, entry: FeatureSet) -> Features:
    """The step `features` must be current."""
    rows = session.arrow(_FEATURES, [cohort.dataset, entry.name, cohort.accessions.tolist()])
    matrix = np.zeros((cohort.size, entry.width))
    is_known = np.asarray(rows["features"].is_valid())
    matrix[is_known] = flatten(rows["features"]).reshape(-1, entry.width)
    return Features(matrix, rows["problem"].to_pylist())


def read_cohorts(snapshot: Snapshot, *, with_embeddings: bool = False) -> list[Cohort]:
    """One for each dataset. The step `protein_clusters` must be current."""
    cohorts, kinship_hashes = [], stored_hashes(snapshot)
    with connect(snapshot) as session:
        session.materialize("quaternary_splits")
        for dataset, rows in evaluated_proteins(session).items():
            folds = {
                kind: session.arrow(_FOLDS, {"dataset": dataset, "split_kind": kind})["fold"]
                .to_numpy()
                .reshape(-1, len(rows))
                for kind in (*SPLIT_KINDS, "jackknife")
            }
            labels = hash_values(rows.select(["subunits", "evidence"]).to_pydict())
            clusters, hits = Kinship.read(snapshot, dataset)
            cohort = Cohort(
                dataset,
                hash_bytes((kinship_hashes[dataset] + labels).encode(), *folds.values()),
                rows["accession"].to_numpy(),
                rows["sequence"].to_numpy(),
                rows["subunits"].to_numpy(),
                rows["evidence"].fill_null("unstated").to_numpy(),
                np.unique(clusters, return_inverse=True)[1],
                hits,
                folds,
                stored_embeddings(snapshot, rows["sequence_hash"]) if with_embeddings else None,
            )
            cohorts.append(cohort)
    return cohorts
