"""Keep the best assignment for each template and set of residues."""

from typing import NamedTuple

import numpy as np

from warehouse.compute.jit import inlined, kernel
from warehouse.compute.search.structure_kernels import Structure

TIE = 1e-9  # Å², in a sum of squared deviations


class Hits(NamedTuple):
    """The best assignment so far for each template and set of residues, in a hash table."""

    slots: np.ndarray  # a row of the current structure, or -1; a power of two, and twice the rows
    slot: np.ndarray  # this and the rest are per row
    key: np.ndarray
    structure: np.ndarray
    template: np.ndarray
    squares: np.ndarray  # the sum of squared deviations
    atoms: np.ndarray  # (rows, most atoms), in the template's own order
    copies: np.ndarray  # of those atoms, once their structure is finished
    used: np.ndarray  # one number: how many rows


def empty_hits(capacity: int, most_atoms: int) -> Hits:
    return Hits(
        slots=np.full(2 * capacity, -1, np.int32),
        slot=np.empty(capacity, np.int32),
        key=np.empty(capacity, np.uint64),
        structure=np.empty(capacity, np.int32),
        template=np.empty(capacity, np.int32),
        squares=np.empty(capacity),
        atoms=np.zeros((capacity, most_atoms), np.int32),
        copies=np.empty((capacity, most_atoms), np.int32),
        used=np.zeros(1, np.int64),
    )


@inlined
def mix(value: np.uint64) -> np.uint64:
    """Scramble 64 bits (the SplitMix64 finaliser)."""
    value = np.uint64(value) + np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@inlined
def hit_key(template: np.record, frames: np.ndarray) -> np.uint64:
    """A hash of the template and the chosen residues, whatever their order."""
    key = np.uint64(0)
    for level in range(template.residues):
        key += mix((np.int64(template.index) << 32) + frames[level].residue)
    return key


@inlined
def find_slot(hits: Hits, key: np.uint64) -> int:
    """The slot that has `key`, or else the one where it belongs."""
    last = len(hits.slots) - 1
    slot = np.int64(key >> np.uint64(1)) & last
    while hits.slots[slot] >= 0 and hits.key[hits.slots[slot]] != key:
        slot = (slot + 1) & last
    return int(slot)


@inlined
def record_hit(
    hits: Hits,
    slot: int,
    key: np.uint64,
    squares: float,
    template: np.record,
    steps: np.ndarray,
    frames: np.ndarray,
) -> bool:
    """Keep the placed atoms as the best for their residues. False if the table is full."""
    if hits.slots[slot] < 0:
        if hits.used[0] == len(hits.key):
            return False
        hits.slots[slot], hits.slot[hits.used[0]] = hits.used[0], slot
        hits.used[0] += 1
    elif squares > hits.squares[hits.slots[slot]] - TIE:
        # A symmetric site fits in several ways. The order of the search must not choose.
        for level in range(template.atoms):
            earlier = hits.atoms[hits.slots[slot], steps[template.first_step + level].atom]
            if frames[level].atom > earlier:
                return True
            if frames[level].atom < earlier:
                break
    row = hits.slots[slot]
    hits.key[row], hits.template[row], hits.squares[row] = key, template.index, squares
    for level in range(template.atoms):
        hits.atoms[row, steps[template.first_step + level].atom] = frames[level].atom
    return True


@kernel
def close_structure(hits: Hits, first_row: int, index: int, structure: Structure) -> None:
    """Put the rows of a structure in the batch's terms, and free the slots for the next."""
    for row in range(first_row, hits.used[0]):
        hits.slots[hits.slot[row]], hits.structure[row] = -1, index
        for place, atom in enumerate(hits.atoms[row]):
            hits.atoms[row, place] = structure.atom_index[atom]
            hits.copies[row, place] = structure.copy[atom]
