"""The loops over every atom of a batch."""

from typing import NamedTuple

import numpy as np

from warehouse.compute.jit import allocating, inlined, kernel, unsigned
from warehouse.compute.superposition import Vector

OWN = -1  # in place of a symmetry copy
CENTRE_STEP = 10  # thousandths of an Å


class Structure(NamedTuple):
    """The atoms of one structure, then those of its symmetry copies. A residue's are adjacent."""

    position: np.ndarray  # (atoms, 3)
    kind: np.ndarray  # index into the batch's kinds
    altloc: np.ndarray  # 0 where there is none
    residue: np.ndarray  # rises from 0
    own_count: int  # of the atoms that are not copies
    atom_index: np.ndarray  # the batch's atom that each is, or is a copy of, from the structure's
    copy: np.ndarray  # index into the batch's copies, or `OWN`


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


class Centres(NamedTuple):
    """Every residue of some structures, in the files' order."""

    offsets: np.ndarray  # of each structure
    position: np.ndarray  # (residues, 3), in whole `CENTRE_STEP`s
    parent: np.ndarray  # index into `AMINO_ACIDS`, or -1
    chain: np.ndarray

    @classmethod
    def blank(cls, offsets: np.ndarray) -> "Centres":
        count = offsets[-1]
        return cls(offsets, np.empty((count, 3)), *np.empty((2, count), np.int32))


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
        _describe(structure, place, columns, first, atom, residue, OWN)
        position[place, 0], position[place, 1], position[place, 2] = _at(columns, first + atom, OWN)
    place = own
    for copy in range(columns.copy_offsets[index], columns.copy_offsets[index + 1]):
        previous = -1
        for source in range(own):
            atom = chosen[source]
            if chain[residue_index[atom]] != columns.copy_chain[copy]:
                continue
            residue += residue_index[atom] != previous
            previous = residue_index[atom]
            _describe(structure, place, columns, first, atom, residue, copy)
            x, y, z = _at(columns, first + atom, copy)
            position[place, 0], position[place, 1], position[place, 2] = x, y, z
            place += 1


@inlined
def _describe(
    structure: Structure,
    place: int,
    columns: Columns,
    first: int,
    atom: int,
    residue: int,
    copy: int,
) -> None:
    structure.kind[place] = columns.kind[first + atom]
    structure.altloc[place] = columns.altloc_label[columns.altloc[first + atom]]
    structure.residue[place] = residue
    structure.atom_index[place] = atom
    structure.copy[place] = copy


@inlined
def thousandths(coordinate: float) -> float:
    """Files give three decimals, which single precision holds only nearly."""
    return np.rint(np.float64(coordinate) * 1000)


@inlined
def moved(motions: np.ndarray, copy: int, x: float, y: float, z: float) -> Vector:
    m = motions[copy]
    return (
        m[0, 0] * x + m[0, 1] * y + m[0, 2] * z + m[0, 3],
        m[1, 0] * x + m[1, 1] * y + m[1, 2] * z + m[1, 3],
        m[2, 0] * x + m[2, 1] * y + m[2, 2] * z + m[2, 3],
    )


@inlined
def _at(columns: Columns, atom: int, copy: int) -> Vector:
    x, y, z = columns.x[atom], columns.y[atom], columns.z[atom]
    own = thousandths(x) / 1000, thousandths(y) / 1000, thousandths(z) / 1000
    return own if copy == OWN else moved(columns.copy_motion, copy, *own)


@kernel
def place_atoms(columns: Columns, atoms: np.ndarray, copies: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(atoms)):
        out[row, 0], out[row, 1], out[row, 2] = _at(columns, atoms[row], copies[row])


@kernel
def find_centres(
    columns: Columns, structures: np.ndarray, weight: np.ndarray, parent: np.ndarray, found: Centres
) -> None:
    """Fill in `found`, given the `weight` and the `parent` of each kind of atom."""
    for place, index in enumerate(structures):
        atom, stop = columns.atom_offsets[index], columns.atom_offsets[index + 1]
        while atom < stop:
            residue = columns.residue_index[atom]
            row = found.offsets[place] + residue
            found.parent[row] = parent[columns.kind[atom]]
            found.chain[row] = columns.chain[columns.first_residue[index] + residue]
            total = x = y = z = 0.0
            while atom < stop and columns.residue_index[atom] == residue:
                share = weight[columns.kind[atom]]
                x += share * thousandths(columns.x[atom])
                y += share * thousandths(columns.y[atom])
                z += share * thousandths(columns.z[atom])
                total, atom = total + share, atom + 1
            for axis, value in enumerate((x, y, z)):
                found.position[row, axis] = np.rint(value / (total * CENTRE_STEP))
