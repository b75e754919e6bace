"""Structures as arrays."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.compute.columns import decode_rows, encode, flatten, offsets_of, runs
from warehouse.compute.search.matching import AtomKind
from warehouse.compute.search.structure_kernels import (
    Columns,
    Structure,
    number_kinds,
    read_structure,
)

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
    """Rows of `atoms`, `residues` and `symmetry_copies` for the same structures, as stored."""

    def __init__(self, atoms: pa.Table, residues: pa.Table, copies: pa.Table) -> None:
        self.ids, self.atom_offsets = runs(atoms["structure_id"])
        names, offsets = runs(residues["structure_id"])
        order = {name: place for place, name in enumerate(names)}
        places = np.array([order[name] for name in self.ids], np.intp)
        self.first_residue, self._residue_count = offsets[places], np.diff(offsets)[places]
        self.residues = residues
        self.residue_index = _fixed(atoms["residue_index"].to_numpy())
        self.chain, self.chains = encode(residues["chain"])
        self.kind = np.empty(atoms.num_rows, np.int32)
        altloc, altlocs = encode(atoms["altloc"])
        x, y, z = (_fixed(atoms[axis].to_numpy()) for axis in "xyz")
        self.columns = Columns(
            atom_offsets=self.atom_offsets,
            first_residue=self.first_residue,
            x=x,
            y=y,
            z=z,
            kind=self.kind,
            altloc=_fixed(altloc),
            altloc_label=np.array([ord(label or "\0") for label in altlocs], np.int32),
            residue_index=self.residue_index,
            chain=_fixed(self.chain),
            **self._arrange(copies),
        )
        self.kinds = self._number_kinds(atoms)

    def structure(self, index: int) -> Structure:
        return read_structure(self.columns, int(index), np.ones(len(self.kinds), bool))

    def namesakes(self, structure: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For residues in these structures: how many earlier ones have their chain and number.

        Archive files have none.
        """
        owners = np.unique(structure)
        first, counts = self.first_residue[owners], self._residue_count[owners]
        starts = offsets_of(counts)[:-1]
        places = np.arange(counts.sum())
        others = places + np.repeat(first - starts, counts)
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
        codes, sizes = tuple(map(_fixed, codes)), tuple(map(len, values))
        keys, count = np.empty(2**11, np.int64), -1
        while count < 0:
            keys = np.empty(8 * len(keys), np.int64)
            slots = np.full(2 * len(keys), -1, np.int32)
            count = number_kinds(self.columns, codes, sizes, slots, keys)
        return [AtomKind(*row) for row in decode_rows(keys[:count], values)]


def _fixed(values: np.ndarray) -> np.ndarray:
    """Read-only, as Arrow's own arrays are, so that a kernel is compiled for one type only."""
    values.flags.writeable = False
    return values
