"""Structures as arrays."""

import functools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.basics.chemistry import AMINO_ACIDS, HYDROGENS, MAIN_CHAIN
from warehouse.compute.columns import decode_rows, encode, flatten, offsets_of, ranges, runs
from warehouse.compute.search.matching import AtomKind
from warehouse.compute.search.structure_kernels import (
    Centres,
    Columns,
    find_centres,
    number_kinds,
    place_atoms,
)

PARENT_CODES = {name: code for code, name in enumerate(AMINO_ACIDS)}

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


class StructureBatch:
    """Rows of `atoms`, `residues` and `symmetry_copies` for the same structures, as stored.

    Atoms and residues are known by their rows here. A subclass may hold only some of each
    structure's, so the methods below translate to and from the stored `atom_index` and
    `residue_index`.
    """

    def __init__(self, atoms: pa.Table, residues: pa.Table, copies: pa.Table) -> None:
        self.ids, self.atom_offsets = runs(atoms["structure_id"])
        names, offsets = runs(residues["structure_id"])
        order = {name: place for place, name in enumerate(names)}
        places = np.array([order[name] for name in self.ids], np.intp)
        self.first_residue, self.residue_count = offsets[places], np.diff(offsets)[places]
        self.residues = residues
        self.residue_index = read_only(atoms["residue_index"].to_numpy())
        self.chain, self.chains = encode(residues["chain"])
        self.kind = np.empty(atoms.num_rows, np.int32)
        altloc, altlocs = encode(atoms["altloc"])
        x, y, z = (read_only(atoms[axis].to_numpy()) for axis in "xyz")
        self.columns = Columns(
            atom_offsets=self.atom_offsets,
            first_residue=self.first_residue,
            x=x,
            y=y,
            z=z,
            kind=self.kind,
            altloc=read_only(altloc),
            altloc_label=np.array([ord(label or "\0") for label in altlocs], np.int32),
            residue_index=self.residue_index,
            chain=read_only(self.chain),
            **self._arrange(copies),
        )
        self.kinds = self._number_kinds(atoms)

    def stored_indexes(self, structure: np.ndarray, atoms: np.ndarray) -> tuple[np.ndarray, ...]:
        """The `atom_index` and the `residue_index` of these atoms."""
        return (atoms - self.atom_offsets[structure]).astype(np.int32), self.residue_index[atoms]

    def locate(self, candidates: pa.Table) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The structure, the `residue_index` and the row of each residue of these `candidates`."""
        lists = candidates["residue_indexes"]
        owner = pc.index_in(candidates["structure_id"].cast(pa.string()), pa.array(self.ids))
        structure = np.repeat(owner.to_numpy(), pc.list_value_length(lists).to_numpy())
        residue_index = flatten(lists)
        return structure, residue_index, self.residue_rows(structure, residue_index)

    def residue_rows(self, structure: np.ndarray, residue_index: np.ndarray) -> np.ndarray:
        return self.first_residue[structure] + residue_index

    def rows_of_atoms(self, structure: np.ndarray, atoms: np.ndarray) -> np.ndarray:
        """The rows of their residues."""
        return self.first_residue[structure] + self.residue_index[atoms]

    def positions(self, atoms: np.ndarray, copies: np.ndarray) -> np.ndarray:
        found = np.empty((len(atoms), 3))
        place_atoms(self.columns, atoms, copies, found)
        return found

    def centres(self, structures: np.ndarray) -> Centres:
        """A residue lies at its side chain's centre, or at its main chain's if it has no other."""
        found = Centres.blank(offsets_of(self.residue_count[structures]))
        find_centres(self.columns, structures, *self._weights_and_parents, found)
        return found

    @functools.cached_property
    def _weights_and_parents(self) -> tuple[np.ndarray, np.ndarray]:
        weight = np.array([1e-3 if kind.name in MAIN_CHAIN else 1.0 for kind in self.kinds])
        weight[[kind.element in HYDROGENS for kind in self.kinds]] = 1e-9
        return weight, np.array([PARENT_CODES.get(k.parent_name or "", -1) for k in self.kinds])

    def namesakes(self, structure: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For residues in these structures: how many earlier ones have their chain and number.

        Archive files have none.
        """
        owners = np.unique(structure)
        first, counts = self.first_residue[owners], self.residue_count[owners]
        starts = offsets_of(counts)[:-1]
        places = np.arange(counts.sum())
        others = ranges(first, counts)
        code, _ = encode(self.residues["insertion_code"].take(others))
        number = self.residues["residue_number"].to_numpy()[others]
        columns = (code, number, self.chain[others], np.repeat(owners, counts))
        order = np.lexsort(columns)
        is_first = np.ones(len(order), bool)
        is_first[1:] = np.any([np.diff(column[order]) != 0 for column in columns], axis=0)
        earlier = np.empty_like(order)
        earlier[order] = places - np.maximum.accumulate(places * is_first)
        return earlier[rows + (starts - first)[np.searchsorted(owners, structure)]]

    def _arrange(self, copies: pa.Table) -> dict[str, np.ndarray]:
        """The copies' fields of `Columns`, in the order of the structures."""
        owner = pc.index_in(copies["structure_id"], pa.array(self.ids, pa.string())).to_numpy()
        copies = copies.take(np.argsort(owner, kind="stable"))
        chain = pc.index_in(copies["chain"], pa.array(self.chains, pa.string()))
        return {
            "copy_offsets": offsets_of(np.bincount(owner, minlength=len(self.ids))),
            "copy_chain": np.array(chain.to_numpy()),
            "copy_number": np.array(copies["symmetry_copy"].to_numpy()),
            "copy_motion": flatten(copies["motion"]).reshape(-1, 3, 4),
        }

    def _number_kinds(self, atoms: pa.Table) -> list[AtomKind]:
        fields = [atoms["residue_name"], self.residues["parent_name"]]
        codes, values = zip(
            *map(encode, [*fields, atoms["atom_name"], atoms["element"]]), strict=True
        )
        codes, sizes = tuple(map(read_only, codes)), tuple(map(len, values))
        keys, count = np.empty(2**11, np.int64), -1
        while count < 0:
            keys = np.empty(8 * len(keys), np.int64)
            slots = np.full(2 * len(keys), -1, np.int32)
            count = number_kinds(self.columns, codes, sizes, slots, keys)
        return [AtomKind(*row) for row in decode_rows(keys[:count], values)]


def read_only(values: np.ndarray) -> np.ndarray:
    """As Arrow's own arrays are, so that a kernel is compiled for one type only."""
    values.flags.writeable = False
    return values
