"""Rank each structure's matches, and tell which of them stand for a physical site."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.basics.confidence import CONFIDENT_PLDDT, CONFIDENT_PROBABILITY
from warehouse.basics.ids import to_pdb_id
from warehouse.compute.columns import (
    encode,
    flatten,
    list_array,
    offsets_of,
    run_offsets,
    with_columns,
)
from warehouse.sites.tables import COPIED, SITE_PROBABILITIES

IDENTITY = ("structure_id", "candidate_id", "template_id", *COPIED)


def described(candidates: pa.Table, probability: pa.Array, residue_plddt: np.ndarray) -> pa.Table:
    """The start of rows of `site_probabilities`. `residue_plddt` has all their residues'."""
    structure, ids = encode(candidates["structure_id"])
    counts = pc.list_value_length(candidates["residue_indexes"]).to_numpy()
    plddt = np.fmin.reduceat(residue_plddt, offsets_of(counts)[:-1])
    is_likely = np.asarray(probability) >= CONFIDENT_PROBABILITY
    return with_columns(
        candidates.select(IDENTITY),
        pdb_id=pa.array([name and to_pdb_id(name) for name in ids], pa.string()).take(structure),
        probability=probability,
        min_plddt=pa.array(plddt, mask=np.isnan(plddt)),
        is_confident=pa.array(is_likely & ~(plddt < CONFIDENT_PLDDT)),
    )


def ranked(rows: pa.Table, templates: pa.Table) -> pa.Table:
    """Rows of `site_probabilities`, best first, from all the matches of some structures."""
    if not len(rows):
        return SITE_PROBABILITIES.from_records([])
    structure, ids = encode(rows["structure_id"])
    structure = np.argsort(np.argsort(ids[:-1]))[structure]
    keys = {
        "structure": structure,
        "improbability": -rows["probability"].to_numpy(),
        "rmsd": np.sqrt(rows["umd"].to_numpy()),
        "candidate_id": rows["candidate_id"].combine_chunks(),
    }
    order = pc.sort_indices(pa.record_batch(keys), [(key, "ascending") for key in keys]).to_numpy()
    rows, structure = rows.take(order), structure[order]
    starts = run_offsets(structure)
    sizes, places = np.diff(starts), np.arange(len(rows))
    first = np.repeat(starts[:-1], sizes)

    # A match leads a site if it is the best on each of its residues, in whatever symmetry copy.
    indexes, counts = _members(rows)
    owner, bounds = np.repeat(places, counts), offsets_of(counts)
    room = offsets_of(np.maximum.reduceat(indexes, bounds[starts[:-1]]) + 1)
    residue = indexes + np.repeat(np.repeat(room[:-1], sizes), counts)
    best = np.full(room[-1], len(rows))
    np.minimum.at(best, residue, owner)
    leader = best[residue]
    is_lead = np.logical_and.reduceat(leader == owner, bounds[:-1])
    leads = np.cumsum(is_lead)

    family = of_templates(rows, templates, "family")
    is_rival = is_lead[leader] & (rows["probability"].to_numpy() >= CONFIDENT_PROBABILITY)[owner]
    return with_columns(
        rows,
        family=family,
        rank=pa.array(places - first + 1),
        site_rank=pa.array(leads - leads[first] + 1, mask=~is_lead),
        other_families=_other_families(family, leader[is_rival], owner[is_rival]),
        rival_count=pa.array(np.repeat(sizes, sizes)),
    )


def of_templates(rows: pa.Table, templates: pa.Table, column: str) -> pa.ChunkedArray:
    """A column of `templates`, for each of `rows`."""
    template, ids = encode(rows["template_id"])
    places = pc.index_in(pa.array(ids, pa.string()), templates["template_id"].combine_chunks())
    return templates[column].take(places).take(template)


def _members(rows: pa.Table) -> tuple[np.ndarray, np.ndarray]:
    """The residues of all rows, and how many each has."""
    lists = rows["residue_indexes"]
    return flatten(lists).astype(np.int64), pc.list_value_length(lists).to_numpy()


def _other_families(family: pa.ChunkedArray, leads: np.ndarray, rivals: np.ndarray) -> pa.Array:
    others = defaultdict(set)
    own, rival = (family.take(rows).to_pylist() for rows in (leads, rivals))
    for lead, own_name, name in zip(leads.tolist(), own, rival, strict=True):
        if name not in (None, own_name):
            others[lead].add(name)
    counts = np.zeros(len(family), np.int64)
    counts[list(others)] = [len(names) for names in others.values()]
    names = [name for lead in sorted(others) for name in sorted(others[lead])]
    return list_array(pa.array(names, pa.string()), counts)
