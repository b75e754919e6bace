"""Tell a residue that spoils a site from one that working enzymes have too."""

from collections.abc import Sequence

import numpy as np

from warehouse.basics.chemistry import AMINO_ACIDS, NAME_OF_LETTER
from warehouse.compute.homology.index import GAP
from warehouse.compute.homology.sequences import BLOSUM62, LETTERS
from warehouse.enzymes.methods.carrying import Witness
from warehouse.enzymes.methods.curated import CLOSE, POINT_MUTANT, SAME_PROTEIN, Homologues
from warehouse.enzymes.methods.roles import UNKNOWN_RESIDUE

CONSERVED = 0.7  # the share of relatives that have a residue
MIN_FIT = 0.9  # of the alignment around a residue, below which it may merely have slipped

# Residues that can do each other's chemistry.
_INTERCHANGEABLE = ("DE", "ST", "KR")
_POLAR = [LETTERS.index(letter) for letter in "CDEHKNQRSTY"]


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
        return UNKNOWN_RESIDUE if is_key and own == "A" else None
    letter, codes = AMINO_ACIDS[expected].letter, homologues.hits.codes[:, place].copy()
    for hit, residue in witnesses:
        codes[hit] = residue.code
    is_relative = homologues.is_significant & homologues.is_enzyme & (codes != GAP)
    # A curated structure may be a mutant itself, so it can only show what its own protein has.
    is_natural = np.array([not entry.is_construct for entry in homologues.entries], bool)
    if (is_relative & is_natural).any():
        is_other = (codes != homologues.codes[place]) & (codes != LETTERS.index("A"))
        is_relative &= is_natural | (is_other & (homologues.likeness >= POINT_MUTANT))
    relatives = np.flatnonzero(is_relative)
    if not len(relatives):
        is_unlike = BLOSUM62[LETTERS.index(letter), homologues.codes[place]] < 0
        is_lost = not witnesses and (is_key or is_unlike or own == "A")
        return expected if is_lost and not _can_stand_in(own, letter) else None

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
    if has_own.any() or _can_stand_in(own, letter):
        return None
    if witnesses and max(homologues.fit_around(hit, place) for hit, _ in witnesses) < MIN_FIT:
        return None
    is_invariant = np.mean(codes[relatives] == LETTERS.index(letter)) >= 0.9
    return expected if is_key or (is_invariant and own in "AG") else None


def removed_side_chains(homologues: Homologues, hit: int) -> dict[int, str]:
    """Where a conserved polar residue of the very same protein is now alanine, and its name."""
    if homologues.likeness[hit] < POINT_MUTANT or homologues.entries[hit].is_construct:
        return {}
    codes = homologues.hits.codes
    places = np.flatnonzero((homologues.codes == LETTERS.index("A")) & np.isin(codes[hit], _POLAR))
    is_relative = homologues.is_significant & homologues.is_enzyme
    removed = {}
    for place in places.tolist():
        column = codes[is_relative & homologues.is_paired[:, place], place]
        if len(column) and np.mean(column == codes[hit, place]) >= CONSERVED:
            removed[place] = NAME_OF_LETTER[LETTERS[codes[hit, place]]]
    return removed


def _can_stand_in(own: str, expected: str) -> bool:
    return own == expected or any(own in pair and expected in pair for pair in _INTERCHANGEABLE)
