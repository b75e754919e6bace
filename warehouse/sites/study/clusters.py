"""The step `structure_clusters`: group structures that have homologous chains."""

import numpy as np
import pyarrow as pa
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from warehouse.compute.homology import cluster
from warehouse.ingest.tables.structures import CHAINS
from warehouse.sites.study.tables import STRUCTURE_CLUSTERS
from warehouse.sql import connect
from warehouse.store import Snapshot, Writer

MIN_CHAIN_LENGTH = 30  # a bound peptide does not make two proteins homologous

_SPLIT_STRUCTURES = """
    select structure_id from annotated_structures
    union
    select structure_id from structures semi join templates on structure_id = source_structure_id
"""


def content(snapshot: Snapshot) -> list[tuple]:
    query = f"""
        select structure_id, geometry_hash from structures
        semi join ({_SPLIT_STRUCTURES}) using (structure_id) order by all
    """
    with connect(snapshot) as session:
        return session.rows(query)


def run(writer: Writer, jobs: int | None) -> str:
    with connect(writer.snapshot) as session:
        ids = sorted(structure_id for (structure_id,) in session.rows(_SPLIT_STRUCTURES))
    clusters = cluster_structures(writer.snapshot, ids, writer.settings.splits.identity, jobs)
    writer.overwrite(STRUCTURE_CLUSTERS, pa.table({"structure_id": ids, "cluster_id": clusters}))
    return f"{len(ids):,} structures in {len(set(clusters)):,} clusters"


def cluster_structures(
    snapshot: Snapshot, ids: list[str], identity: float, jobs: int | None
) -> list[str]:
    """For each of `ids`, the first of those that chains of this identity link it to."""
    if not ids:
        return []
    place = {structure_id: index for index, structure_id in enumerate(ids)}
    chains = snapshot.read(CHAINS, ["structure_id", "sequence"], keys=ids).to_pylist()
    chains = [chain for chain in chains if len(chain["sequence"]) >= MIN_CHAIN_LENGTH]
    owner = np.array([place[chain["structure_id"]] for chain in chains], np.int64)
    leader = cluster([chain["sequence"] for chain in chains], identity=identity, jobs=jobs)
    links = coo_array((np.ones(len(owner)), (owner, owner[leader])), shape=(len(ids), len(ids)))
    _, component = connected_components(links, directed=False)
    _, first = np.unique(component, return_index=True)
    return [ids[index] for index in first[component]]
