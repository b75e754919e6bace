"""Tell a residue that spoils a site from one that working enzymes have too."""

from collections.abc import Sequence

import numpy as np

from warehouse.basics.chemistry import AMINO_ACIDS, NAME_OF_LETTER
from warehouse.compute.homology.index import GAP
from warehouse.compute.homology.sequences import BLOSUM62, LETTERS
from warehouse.enzymes.methods.carrying import Witness
from warehouse.enzymes.methods.curated import CLOSE, POINT_MUTANT, SAME_PROTEIN, Homologues

MIN_FIT = 0.9  # of the alignment around a residue, below which it may merely have slipped

# Residues that can do each other's chemistry.
_INTERCHANGEABLE = ("DE", "ST", "KR")


def lost_residue(
    homologues: Homologues,
    place: int,
    expected: str,
    is_key: bool,
    witnesses: Sequence[Witness] = (),
) -> str | None:
    """The residue that the site should have at `place`, if its loss is likely to matter.

    Without `witnesses`, it is geometry that expects one there. A residue that is not key only
    assists, and varies among working enzymes.
    """
    own = LETTERS[homologues.codes[place]]
    if own not in NAME_OF_LETTER or expected not in AMINO_ACIDS:
        return None
    codes = homologues.hits.codes[:, place].copy()
    for hit, residue in witnesses:
        codes[hit] = residue.code
    is_relative = homologues.is_significant & homologues.is_enzyme & (codes != GAP)
    is_natural = np.array([not entry.is_construct for entry in homologues.entries], bool)
    if (is_relative & is_natural).any():
        is_relative &= is_natural
    relatives = np.flatnonzero(is_relative)
    if not len(relatives):
        is_lost = not witnesses and (is_key or own in "AG")
        return (
            expected if is_lost and not _can_stand_in(own, AMINO_ACIDS[expected].letter) else None
        )

    nearest = relatives[0]
    likeness, usual = homologues.likeness[nearest], LETTERS[codes[nearest]]
    has_own = codes[relatives] == homologues.codes[place]
    is_similar = BLOSUM62[codes[nearest], homologues.codes[place]] > 0
    if has_own[0]:
        return None
    if likeness >= SAME_PROTEIN:
        is_seen = has_own[homologues.likeness[relatives] >= CLOSE].any()
        is_harmless = is_seen or (is_similar and not is_key and likeness < POINT_MUTANT)
        return None if is_harmless else NAME_OF_LETTER.get(usual)
    letter = AMINO_ACIDS[expected].letter
    if has_own.any() or _can_stand_in(own, letter):
        return None
    if witnesses and max(homologues.fit_around(hit, place) for hit, _ in witnesses) < MIN_FIT:
        return None
    is_invariant = np.mean(codes[relatives] == LETTERS.index(letter)) >= 0.9
    return expected if is_key or (is_invariant and own in "AG") else None


def _can_stand_in(own: str, expected: str) -> bool:
    return own == expected or any(own in pair and expected in pair for pair in _INTERCHANGEABLE)
