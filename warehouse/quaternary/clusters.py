"""The step `protein_clusters`: find the homologues within each dataset, and group them."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.basics.hashing import hash_values
from warehouse.compute.homology import cluster
from warehouse.compute.homology.seeds import ranks
from warehouse.quaternary.methods.neighbours import Hits
from warehouse.quaternary.steps import CLUSTERS_STEP
from warehouse.quaternary.tables import PROTEIN_CLUSTERS, PROTEIN_HOMOLOGUES
from warehouse.sql import Session, connect
from warehouse.store import Snapshot, Writer

_EVALUATED = """
    select dataset, accession, subunits, evidence, sequence_hash, sequence
    from quaternary_labels
    inner join proteins using (accession, sequence_hash)
    where is_evaluated
    order by dataset, accession
"""


class Kinship(NamedTuple):
    """How some proteins, in the order of their accessions, are related."""

    clusters: np.ndarray  # the row of each protein's representative
    hits: Hits

    @classmethod
    def find(cls, proteins: pa.Table, identity: float, jobs: int | None) -> "Kinship":
        sequences = proteins["sequence"].to_pylist()
        return cls(cluster(sequences, identity=identity, jobs=jobs), Hits.find(sequences, jobs))

    @classmethod
    def read(cls, snapshot: Snapshot, dataset: str) -> "Kinship":
        members = snapshot.read(PROTEIN_CLUSTERS, keys=[dataset])
        pairs = snapshot.read(PROTEIN_HOMOLOGUES, keys=[dataset])
        clusters, query, target = (
            pc.index_in(column, members["accession"].combine_chunks()).to_numpy()
            for column in (members["cluster_id"], pairs["accession"], pairs["homologue"])
        )
        measures = (pairs[name].to_numpy() for name in ("identity", "coverage", "evalue"))
        return cls(clusters, Hits(query, target, *measures))


def run(writer: Writer, jobs: int | None) -> str:
    identity = writer.settings.splits.identity
    with connect(writer.snapshot) as session:
        datasets = evaluated_proteins(session)
        sizes = dict(session.rows("select dataset, count(*) from quaternary_labels group by all"))
    stored = stored_hashes(writer.snapshot)
    wanted = {name: kinship_hash(proteins, identity) for name, proteins in datasets.items()}
    changed = sorted(name for name in stored | wanted if stored.get(name) != wanted.get(name))
    for dataset in changed:
        for table in (PROTEIN_CLUSTERS, PROTEIN_HOMOLOGUES):
            writer.retire(table, "dataset", [dataset])
        if dataset in wanted:
            kinship = Kinship.find(datasets[dataset], identity, jobs)
            _store(writer, dataset, wanted[dataset], datasets[dataset]["accession"], kinship)
        writer.checkpoint()
    notes = [
        f"{name} is evaluated on {len(rows):,} of its {sizes[name]:,} (quaternary.max_proteins)"
        for name, rows in datasets.items()
        if len(rows) < sizes[name]
    ]
    done = f"{len(wanted.keys() & changed):,} of {len(wanted):,} datasets clustered"
    return "; ".join([done, *notes])


def evaluated_proteins(session: Session) -> dict[str, pa.Table]:
    """Each dataset's proteins with their labels, by accession."""
    rows = session.arrow(_EVALUATED)
    names = rows["dataset"].unique().to_pylist()
    return {name: rows.filter(pc.equal(rows["dataset"], name)) for name in names}


def kinship_hash(proteins: pa.Table, identity: float) -> str:
    ids = proteins.select(["accession", "sequence_hash"]).to_pydict()
    return hash_values(ids, identity, CLUSTERS_STEP.version)


def stored_hashes(snapshot: Snapshot) -> dict[str, str]:
    """The `kinship_hash` of each dataset, as last clustered."""
    rows = snapshot.read(PROTEIN_CLUSTERS, ["dataset", "input_hash"])
    return dict(zip(*rows.to_pydict().values(), strict=True))


def _store(
    writer: Writer, dataset: str, input_hash: str, accessions: pa.ChunkedArray, kinship: Kinship
) -> None:
    hits = kinship.hits
    members = {"accession": accessions, "cluster_id": accessions.take(kinship.clusters)}
    pairs = hits._asdict() | {
        "accession": accessions.take(hits.query),
        "rank": ranks(hits.query) + 1,
        "homologue": accessions.take(hits.target),
    }
    for table, columns in ((PROTEIN_CLUSTERS, members), (PROTEIN_HOMOLOGUES, pairs)):
        count = len(columns["accession"])
        shared = {"dataset": pa.repeat(dataset, count), "input_hash": pa.repeat(input_hash, count)}
        writer.add(table, pa.table(columns | shared))
