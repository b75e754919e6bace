"""Carry catalytic residues from homologues over to a sequence."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from warehouse.compute.homology.sequences import LETTERS
from warehouse.enzymes.methods.curated import SAME_PROTEIN, CuratedResidue, Homologues
from warehouse.enzymes.methods.roles import METAL_LIGAND, takes_part

_KINDS = ("H", "DE", "CS", "KR", "Y")
FEATURES = (
    *("bits", "evalue", "likeness", "target_coverage", "fit", "best_fit"),
    *("others_kept", "others_lost", "others_unpaired", "witnesses", "share", "rank_with_sites"),
    *("rank", "conservation", "enzymes", "non_enzyme", "is_active_site", "has_rivals"),
    *("takes_part", "binds_metal", "is_main_chain", *(f"is_{kind}" for kind in _KINDS)),
)


class Witness(NamedTuple):
    """A homologue's catalytic residue."""

    hit: int
    residue: CuratedResidue


class Column(NamedTuple):
    """A place in the sequence that faces catalytic residues. The first witness counts most."""

    place: int
    witnesses: list[Witness]
    features: list[float]


def find_columns(homologues: Homologues) -> list[Column]:
    """In order, with the `FEATURES` of each as if the sequence had kept that residue."""
    faced: dict[int, list[Witness]] = defaultdict(list)
    for hit, places in homologues.residue_places.items():
        for place, residue in zip(places, homologues.entries[hit].residues, strict=True):
            if place >= 0:
                faced[place].append(Witness(hit, residue))
    if not faced:
        return []
    describe = _Describer(homologues)
    columns = []
    for place, witnesses in sorted(faced.items()):
        code = homologues.codes[place]
        witnesses.sort(key=lambda w: (w.residue.code != code, not w.residue.is_active_site))
        columns.append(Column(place, witnesses, describe(place, witnesses)))
    return columns


class _Describer:
    def __init__(self, homologues: Homologues) -> None:
        self._homologues, bits = homologues, homologues.hits.bit_score
        self._weight = np.exp(4 * (bits / bits[0] - 1))
        self._lists_sites = np.array(
            [any(r.is_active_site for r in entry.residues) for entry in homologues.entries]
        )

    def __call__(self, place: int, witnesses: list[Witness]) -> list[float]:
        homologues, hits = self._homologues, self._homologues.hits
        hit, residue = witnesses[0]
        bits = hits.bit_score
        covers = (homologues.first <= place) & (place <= homologues.last)
        covers[hit] = True  # also if the place lies just beyond its alignment
        listing = [w.hit for w in witnesses if w.residue.is_active_site]
        rivals = covers & self._lists_sites
        enzymes = covers & homologues.is_enzyme
        is_like = hits.codes[:, place] == residue.code
        letter = LETTERS[residue.code]
        return [
            np.log(max(bits[hit], 1)),
            np.log10(max(hits.evalue[hit], 1e-12)),
            homologues.likeness[hit],
            hits.target_coverage[hit],
            homologues.fit_around(hit, place),
            max(homologues.fit_around(witness.hit, place) for witness in witnesses[:4]),
            *self._others(hit, residue),
            np.log1p(len(listing)),
            self._weight[listing].sum() / (self._weight[rivals].sum() + 1e-9),
            bits[hit] / bits[rivals].max(initial=bits[hit]),
            bits[hit] / bits[covers].max(),
            (enzymes & is_like).sum() / (enzymes.sum() + 1),
            np.log1p(enzymes.sum()),
            bits[covers & ~enzymes].max(initial=0) / bits[covers].max(),
            residue.is_active_site,
            rivals.any(),
            takes_part(residue.role) and not residue.is_active_site,
            residue.role == METAL_LIGAND,
            residue.is_main_chain,
            *(letter in kind for kind in _KINDS),
        ]

    def _others(self, hit: int, own: CuratedResidue) -> list[float]:
        """How many other residues of the hit's site are kept, lost and outside the alignment."""
        homologues, counts = self._homologues, [0, 0, 0]
        is_mutant = homologues.likeness[hit] >= SAME_PROTEIN
        residues = homologues.entries[hit].residues
        for place, other in zip(homologues.residue_places[hit], residues, strict=True):
            if other is not own and other.site == own.site and not other.is_main_chain:
                is_kept = is_mutant or homologues.codes[place] == other.code
                counts[2 if place < 0 else 0 if is_kept else 1] += 1
        return [min(count, 4) for count in counts]


def group_columns(columns: list[Column], probabilities: np.ndarray) -> list[list[int]]:
    """The columns of each site, likeliest first. Those that face one hit's site go together."""
    groups: list[list[int]] = []
    group_of: dict[tuple[int, int], int] = {}
    for index in np.argsort(-probabilities, kind="stable").tolist():
        sites = [(hit, residue.site) for hit, residue in columns[index].witnesses]
        group = next((group_of[site] for site in sites if site in group_of), len(groups))
        if group == len(groups):
            groups.append([])
        groups[group].append(index)
        for site in sites:
            group_of.setdefault(site, group)
    return groups
