"""The scores of Kato & Nagano (2011) that need no training."""

from typing import NamedTuple

import numpy as np

from warehouse.compute.jit import kernel
from warehouse.compute.search.templates import TemplateSet
from warehouse.compute.superposition import squared_distance, superpose

DALI_THRESHOLD = 0.20
DALI_ENVELOPE = 20.0  # Å


class Scores(NamedTuple):
    """Per match, or match after match for those that are per atom or per pair."""

    umd: np.ndarray
    mds: np.ndarray
    deviations: np.ndarray
    dali_scores: np.ndarray
    coordinates: np.ndarray  # (atoms, 3), superposed on the template


def score_matches(templates: TemplateSet, template: np.ndarray, sites: np.ndarray) -> Scores:
    """Score matches of `template`; `sites` holds their atoms' positions, match after match."""
    counts = templates.atom_count[template]
    pairs = int((counts * (counts - 1) // 2).sum())
    moved = np.empty_like(sites)
    umd, mds = np.empty(len(template)), np.empty(len(template))
    deviations, exponents, similarity = (
        np.empty(n, np.float32) for n in (len(sites), pairs, pairs)
    )
    ones = np.ones(counts.max(initial=0))
    _compare(
        templates.offsets,
        templates.position,
        template,
        sites,
        ones,
        moved,
        umd,
        deviations,
        similarity,
        exponents,
    )
    similarity *= np.exp(exponents, out=exponents)  # NumPy's exp is vectorised, and Numba's is not
    _average(similarity, counts * (counts - 1) // 2, mds)
    return Scores(umd, mds, deviations, similarity, moved.astype(np.float32))


@kernel
def _compare(
    offsets: np.ndarray,
    position: np.ndarray,
    template: np.ndarray,
    sites: np.ndarray,
    ones: np.ndarray,
    moved: np.ndarray,
    umd: np.ndarray,
    deviations: np.ndarray,
    similarity: np.ndarray,
    exponents: np.ndarray,
) -> None:
    """Superpose each match, and give the two factors of each pair's DALI score."""
    start = pair = 0
    for match in range(len(template)):
        wanted = position[offsets[template[match]] : offsets[template[match] + 1]]
        count = len(wanted)
        site = sites[start : start + count]
        superpose(site, wanted, ones, site, moved[start : start + count])
        total = 0.0
        for i in range(count):
            square = squared_distance(moved, start + i, wanted, i)
            deviations[start + i] = np.sqrt(square)
            total += square
            for j in range(i + 1, count):
                a = np.sqrt(np.float32(squared_distance(wanted, i, wanted, j)))
                b = np.sqrt(np.float32(squared_distance(site, i, site, j)))
                mean = np.float32(0.5) * (a + b)
                similarity[pair] = np.float32(DALI_THRESHOLD) - abs(a - b) / mean
                exponents[pair] = mean * mean * np.float32(-1 / DALI_ENVELOPE**2)
                pair += 1
        umd[match] = total / count
        start += count


@kernel
def _average(values: np.ndarray, counts: np.ndarray, means: np.ndarray) -> None:
    start = 0
    for run, count in enumerate(counts):
        total = 0.0
        for value in values[start : start + count]:
            total += value
        means[run] = total / count
        start += count
