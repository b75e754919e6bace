"""Structures as arrays."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from warehouse.compute.columns import encode, encode_rows, positions, run_offsets
from warehouse.compute.search.matching import AtomKind

# The columns that a `StructureBatch` needs, by table.
SEARCHED_COLUMNS = {
    "atoms": (
        "structure_id",
        "residue_index",
        "residue_name",
        "atom_name",
        "element",
        "altloc",
        *"xyz",
    ),
    "residues": ("structure_id", "chain", "residue_number", "insertion_code", "parent_name"),
}


class Structure(NamedTuple):
    """The atoms of one structure, then those of its symmetry copies. A residue's are adjacent."""

    position: np.ndarray  # (atoms, 3)
    kind: np.ndarray  # index into the batch's kinds
    altloc: np.ndarray  # 0 where there is none
    residue: np.ndarray  # rises from 0
    own_count: int  # of the atoms that are not copies
    atom_index: np.ndarray  # the stored atom that each atom is, or is a copy of
    symmetry_copy: np.ndarray


class StructureBatch:
    """Rows of `atoms`, `residues` and `symmetry_copies` for the same structures, as stored."""

    def __init__(self, atoms: pa.Table, residues: pa.Table, copies: pa.Table) -> None:
        owner, names = encode(atoms["structure_id"])
        self.atom_offsets = run_offsets(owner)
        self.ids: list[str] = [names[code] for code in owner[self.atom_offsets[:-1]]]
        owner, names = encode(residues["structure_id"])
        first_residue = {names[owner[start]]: start for start in run_offsets(owner)[:-1]}
        starts = np.array([first_residue[name] for name in self.ids], np.int32)

        self.residues = residues
        self.residue_index = np.array(atoms["residue_index"].to_numpy())
        self.residue_row = self.residue_index + np.repeat(starts, np.diff(self.atom_offsets))
        self.position = positions(atoms)
        parent, parents = encode(residues["parent_name"])
        kind, kinds = encode_rows(
            [
                encode(atoms["residue_name"]),
                (parent[self.residue_row], parents),
                encode(atoms["atom_name"]),
                encode(atoms["element"]),
            ]
        )
        self.kind = np.array(kind)
        self.kinds = [AtomKind(*row) for row in kinds]
        altloc, altlocs = encode(atoms["altloc"])
        self.altloc = np.array([ord(label or "\0") for label in altlocs], np.uint8)[altloc]
        self.chain, self.chains = encode(residues["chain"])
        self.namesakes = _namesakes(owner, self.chain, residues)
        self._copies: dict[str, list[dict]] = {}
        for copy in copies.to_pylist():
            self._copies.setdefault(copy["structure_id"], []).append(copy)

    def __iter__(self) -> Iterator[Structure]:
        return map(self.structure, range(len(self.ids)))

    def structure(self, index: int) -> Structure:
        own = slice(*self.atom_offsets[index : index + 2])
        count = int(own.stop - own.start)
        position, residue = self.position[own], self.residue_index[own]
        atom_index, symmetry_copy = np.arange(count, dtype=np.int32), np.ones(count, np.int32)
        kind, altloc = self.kind[own], self.altloc[own]
        if self.ids[index] not in self._copies:
            return Structure(position, kind, altloc, residue, count, atom_index, symmetry_copy)
        parts = [(position, residue, atom_index, symmetry_copy)]
        chain = self.chain[self.residue_row[own]]
        for copy in self._copies[self.ids[index]]:
            atoms = np.flatnonzero(chain == self.chains.index(copy["chain"])).astype(np.int32)
            motion = np.reshape(copy["motion"], (3, 4))
            moved = position[atoms] @ motion[:, :3].T + motion[:, 3]
            lengths = np.diff(run_offsets(residue[atoms]))
            renumbered = np.repeat(np.arange(1, len(lengths) + 1, dtype=np.int32), lengths)
            number = np.full(len(atoms), copy["symmetry_copy"], np.int32)
            parts.append((moved, parts[-1][1][-1] + renumbered, atoms, number))
        position, residue, atom_index, symmetry_copy = map(np.concatenate, zip(*parts, strict=True))
        kind, altloc = kind[atom_index], altloc[atom_index]
        return Structure(position, kind, altloc, residue, count, atom_index, symmetry_copy)


def _namesakes(owner: np.ndarray, chain: np.ndarray, residues: pa.Table) -> np.ndarray:
    """How many earlier residues have each one's chain, number and code. Archive files have none."""
    code, _ = encode(residues["insertion_code"])
    columns = (code, residues["residue_number"].to_numpy(), chain, owner)
    order = np.lexsort(columns)
    is_first = np.ones(len(order), bool)
    is_first[1:] = np.any([np.diff(column[order]) != 0 for column in columns], axis=0)
    places = np.arange(len(order))
    counts = np.empty_like(order)
    counts[order] = places - np.maximum.accumulate(places * is_first)
    return counts
