"""The loops over every atom of a batch."""

from typing import NamedTuple

import numpy as np

from warehouse.compute.jit import allocating, inlined, kernel, unsigned


class Structure(NamedTuple):
    """The atoms of one structure, then those of its symmetry copies. A residue's are adjacent."""

    position: np.ndarray  # (atoms, 3)
    kind: np.ndarray  # index into the batch's kinds
    altloc: np.ndarray  # 0 where there is none
    residue: np.ndarray  # rises from 0
    own_count: int  # of the atoms that are not copies
    atom_index: np.ndarray  # the stored atom that each atom is, or is a copy of
    symmetry_copy: np.ndarray


class Columns(NamedTuple):
    """The structures of a batch, end to end."""

    atom_offsets: np.ndarray  # of each structure
    first_residue: np.ndarray
    copy_offsets: np.ndarray
    x: np.ndarray  # per atom
    y: np.ndarray
    z: np.ndarray
    kind: np.ndarray
    altloc: np.ndarray
    residue_index: np.ndarray
    altloc_label: np.ndarray  # per code in `altloc`
    chain: np.ndarray  # per residue
    copy_chain: np.ndarray  # per symmetry copy of a chain
    copy_number: np.ndarray
    copy_motion: np.ndarray  # (copies, 3, 4)


@kernel
def number_kinds(
    columns: Columns,
    codes: tuple[np.ndarray, ...],
    sizes: tuple[int, ...],
    slots: np.ndarray,
    keys: np.ndarray,
) -> int:
    """Fill in `columns.kind` and each kind's key. Returns their number, or -1 if `keys` is full.

    `codes` are the fields of `AtomKind`, per atom but for the parent, and a key is their flat index
    in an array of shape `sizes`. `slots` is an empty hash table, of a power of two.
    """
    residue_name, parent, name, element = codes
    count, last = 0, np.uint64(len(slots) - 1)
    for index, first_residue in enumerate(columns.first_residue):
        for place in range(columns.atom_offsets[index], columns.atom_offsets[index + 1]):
            atom = np.uint64(place)
            row = np.uint64(first_residue + columns.residue_index[atom])
            key = residue_name[atom] * sizes[1] + parent[row]
            key = (key * sizes[2] + name[atom]) * sizes[3] + element[atom]
            slot = (np.uint64(key) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(36)) & last
            while slots[slot] >= 0 and keys[np.uint64(slots[slot])] != key:
                slot = (slot + np.uint64(1)) & last
            if slots[slot] < 0:
                if count == len(keys):
                    return -1
                slots[slot], keys[count] = count, key
                count += 1
            columns.kind[atom] = slots[slot]
    return count


@allocating
def read_structure(columns: Columns, index: int, is_wanted: np.ndarray) -> Structure:
    """The residues of a structure that have an atom of a wanted kind."""
    chosen = np.empty(columns.atom_offsets[index + 1] - columns.atom_offsets[index], np.int32)
    own, total = _choose_atoms(columns, index, is_wanted, chosen)
    rows = np.empty((5, total), np.int32)
    structure = Structure(np.empty((total, 3)), rows[0], rows[1], rows[2], own, rows[3], rows[4])
    _gather_atoms(columns, index, chosen, structure)
    return structure


@kernel
def _choose_atoms(
    columns: Columns, index: int, is_wanted: np.ndarray, chosen: np.ndarray
) -> tuple[int, int]:
    """Fill in `chosen`. Returns their number, and that with their symmetry copies."""
    first, stop = columns.atom_offsets[index], columns.atom_offsets[index + 1]
    kind, residue = columns.kind[first:stop], columns.residue_index[first:stop]
    count = atom = 0
    while atom < len(kind):
        if is_wanted[unsigned(kind[atom])]:
            wanted = residue[atom]
            while atom > 0 and residue[atom - 1] == wanted:
                atom -= 1
            while atom < len(kind) and residue[atom] == wanted:
                chosen[count] = atom
                count, atom = count + 1, atom + 1
        else:
            atom += 1
    total, chain = count, columns.chain[columns.first_residue[index] :]
    for copy in range(columns.copy_offsets[index], columns.copy_offsets[index + 1]):
        for atom in chosen[:count]:
            total += chain[residue[atom]] == columns.copy_chain[copy]
    return count, total


@kernel
def _gather_atoms(columns: Columns, index: int, chosen: np.ndarray, structure: Structure) -> None:
    """Fill `structure` with the `chosen` atoms and their copies."""
    first, position, own = columns.atom_offsets[index], structure.position, structure.own_count
    residue_index = columns.residue_index[first:]
    chain = columns.chain[columns.first_residue[index] :]
    residue = previous = -1
    for place in range(own):
        atom = chosen[place]
        residue += residue_index[atom] != previous
        previous = residue_index[atom]
        _describe(structure, place, columns, first, atom, residue, 1)
        for axis, values in enumerate((columns.x, columns.y, columns.z)):
            # Files give three decimals, which single precision holds only nearly.
            position[place, axis] = np.rint(np.float64(values[first + atom]) * 1000) / 1000
    place = own
    for copy in range(columns.copy_offsets[index], columns.copy_offsets[index + 1]):
        motion, previous = columns.copy_motion[copy], -1
        for source in range(own):
            atom = chosen[source]
            if chain[residue_index[atom]] != columns.copy_chain[copy]:
                continue
            residue += residue_index[atom] != previous
            previous = residue_index[atom]
            _describe(structure, place, columns, first, atom, residue, columns.copy_number[copy])
            x, y, z = position[source, 0], position[source, 1], position[source, 2]
            for axis in range(3):
                turned = motion[axis, 0] * x + motion[axis, 1] * y + motion[axis, 2] * z
                position[place, axis] = turned + motion[axis, 3]
            place += 1


@inlined
def _describe(
    structure: Structure,
    place: int,
    columns: Columns,
    first: int,
    atom: int,
    residue: int,
    symmetry_copy: int,
) -> None:
    structure.kind[place] = columns.kind[first + atom]
    structure.altloc[place] = columns.altloc_label[columns.altloc[first + atom]]
    structure.residue[place] = residue
    structure.atom_index[place] = atom
    structure.symmetry_copy[place] = symmetry_copy
