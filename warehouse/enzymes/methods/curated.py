"""What curators say of one protein, and a sequence's hits among such proteins."""

from collections.abc import Sequence
from functools import cached_property

import msgspec
import numpy as np

from warehouse.basics.ec import Digits
from warehouse.compute.homology.index import GAP, Hits
from warehouse.compute.homology.sequences import BLOSUM62
from warehouse.compute.homology.statistics import MAX_EVALUE

POINT_MUTANT = 0.97  # the likeness above which no difference is taken for drift
SAME_PROTEIN = 0.9  # the likeness above which a difference at the site is taken for a mutation
CLOSE = 0.5  # the likeness above which homologues seldom differ in chemistry
OVERHANG = 3  # residues
WINDOW = 7  # residues on either side, by which an alignment is judged at one place


class CuratedResidue(msgspec.Struct, array_like=True, frozen=True, gc=False):
    position: int  # from 0
    code: int  # of the amino acid
    is_active_site: bool  # UniProt lists it; M-CSA also lists those that only assist
    is_main_chain: bool = False
    role: str | None = None
    family: str | None = None
    family_ec: Digits = ()
    site: int = 0  # tells apart the sites of a protein with several activities
    ecs: tuple[Digits, ...] = ()  # of that site, where they are known


class Curated(msgspec.Struct, array_like=True, frozen=True, gc=False):
    accession: str
    name: str | None
    ecs: tuple[Digits, ...]
    residues: tuple[CuratedResidue, ...] = ()
    binding: tuple[int, ...] = ()  # positions
    is_construct: bool = False  # a chain of a structure, which may be a mutant

    @property
    def is_enzyme(self) -> bool:
        return bool(self.ecs or self.residues)


class Homologues:
    """One sequence's hits, best first. Hit `h` is row `h` of every array."""

    def __init__(self, codes: np.ndarray, hits: Hits, entries: Sequence[Curated]) -> None:
        self.codes, self.hits, self.entries = codes, hits, entries
        self.is_paired = hits.codes != GAP
        self.is_same = hits.codes == codes
        self.pairs = self.is_paired.sum(axis=1)
        # Gaps do not count here, as a structure's unseen loops are gaps too.
        self.likeness = self.is_same.sum(axis=1) / self.pairs
        self.first = self.is_paired.argmax(axis=1)
        self.last = len(codes) - 1 - self.is_paired[:, ::-1].argmax(axis=1)
        self.is_significant = hits.evalue <= MAX_EVALUE
        self.is_enzyme = np.array([entry.is_enzyme for entry in entries], bool)
        self._reach = np.maximum.accumulate(hits.facing, axis=1)

    @classmethod
    def none(cls, codes: np.ndarray) -> "Homologues":
        empty, columns = np.empty(0), np.empty((0, len(codes)), np.int64)
        return cls(codes, Hits(empty, empty, empty, empty, empty, columns, columns), [])

    def places(self, hit: int, positions: Sequence[int]) -> np.ndarray:
        """Where the hit's `positions` lie in the sequence; -1 for those that face nothing."""
        places = np.minimum(self._reach[hit].searchsorted(positions), len(self.codes) - 1)
        return np.where(self.hits.facing[hit, places] == positions, places, -1)

    @cached_property
    def residue_places(self) -> dict[int, list[int]]:
        """The `places` of the catalytic residues of each hit that has some."""
        return {
            hit: self._with_ends(hit, [residue.position for residue in entry.residues])
            for hit, entry in enumerate(self.entries)
            if entry.residues
        }

    def _with_ends(self, hit: int, positions: list[int]) -> list[int]:
        """A local alignment stops short of a changed residue at its end."""
        places = self.places(hit, positions).tolist()
        if -1 in places:
            first, last = int(self.first[hit]), int(self.last[hit])
            low, high = self.hits.facing[hit, [first, last]].tolist()
            for index, position in enumerate(positions):
                if 0 < low - position <= min(OVERHANG, first):
                    places[index] = first + position - low
                elif 0 < position - high <= min(OVERHANG, len(self.codes) - 1 - last):
                    places[index] = last + position - high
        return places

    def fit_around(self, hit: int, place: int) -> float:
        """The mean score of the pairs around `place`, which itself may be a mutation."""
        around = slice(max(place - WINDOW, 0), place + WINDOW + 1)
        scores = _SCORES[self.codes[around], self.hits.codes[hit, around]]
        own = _SCORES[self.codes[place], self.hits.codes[hit, place]]
        return float(scores.sum() - own) / (2 * WINDOW)


_SCORES = np.full((len(BLOSUM62), GAP + 1), -1)
_SCORES[:, : len(BLOSUM62)] = BLOSUM62
