"""Some residues of some structures, unpacked from the index for the search."""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa

from warehouse.compute.columns import offsets_of, ranges, run_offsets
from warehouse.compute.jit import kernel, unsigned
from warehouse.compute.lanes import prefetch
from warehouse.compute.search import Searcher, StructureBatch
from warehouse.compute.search.matching import AtomKind
from warehouse.compute.search.structure_kernels import Centres, Columns
from warehouse.compute.search.structures import read_only
from warehouse.sites.index import packing
from warehouse.sites.index.packing import (
    CHAIN,
    FIELDS,
    GROUPS,
    RESIDUE,
    SHAPE,
    Packed,
    centre_fields,
    field_of,
    head_size,
    read_atom,
    read_centre,
    read_field,
    split_shape,
)
from warehouse.sites.index.part import Stretch, map_arrays
from warehouse.sites.index.sieve import Sieve

_ROW_SHAPES = {
    "least": (FIELDS,),
    "field_starts": (FIELDS + 1,),
    **dict.fromkeys(("counts", "heads", "atoms"), (GROUPS,)),
    "layouts": (2,),
    "slots": (3,),
    "copy_motion": (3, 4),
}


def excerpts(stretch: Stretch, searcher: Searcher, *, assemblies: bool) -> Iterator["Excerpt"]:
    """The residues that can be in a match."""
    arrays = map_arrays(stretch.part.local())
    packed = Packed(
        *(
            arrays[name].to_numpy().reshape(-1, *_ROW_SHAPES.get(name, ()))
            for name in Packed._fields
        )
    )
    if not assemblies:
        packed = packed._replace(copy_offsets=read_only(np.zeros_like(packed.copy_offsets)))
    kinds = pa.record_batch({name: arrays[name] for name in AtomKind._fields})
    for chosen in Sieve(packed, kinds, searcher).residues(stretch.places):
        yield Excerpt(packed, arrays, chosen)


class Excerpt(StructureBatch):
    def __init__(self, packed: Packed, names: Mapping[str, pa.Array], chosen: np.ndarray) -> None:
        """`chosen` has records of `CHOSEN`, and `names` what the codes of `packed` stand for."""
        self._packed, offsets = packed, run_offsets(chosen["structure"])
        self._places = chosen["structure"][offsets[:-1]]
        self._owner = np.repeat(np.arange(len(self._places)), np.diff(offsets))
        self._fields = fields = np.empty((FIELDS, len(chosen)), np.int64)
        sizes = np.empty(len(chosen), np.int64)
        _unpack_heads(packed, chosen, fields, sizes)
        self._first_atom = offsets_of(sizes)
        xyz, slots = np.empty((3, sizes.sum()), np.float32), np.empty(sizes.sum(), np.int32)
        _unpack_atoms(packed, chosen, xyz, slots)

        self.ids = names["structure_id"].take(self._places).to_pylist()
        self.chains = names["chain"].to_pylist()
        self.atom_offsets, self.first_residue = self._first_atom[offsets], offsets[:-1]
        self.residue_count = packed.counts[self._places].sum(axis=1)
        within = np.arange(len(chosen)) - self.first_residue[self._owner]
        self.residue_index = read_only(np.repeat(within.astype(np.int32), sizes))
        self.chain = read_only(fields[CHAIN].astype(np.int32))
        self.residues = pa.table(
            {
                "residue_number": fields[packing.NUMBER],
                "insertion_code": pa.DictionaryArray.from_arrays(
                    fields[packing.CODE].astype(np.int32), names["code"]
                ),
                "plddt": fields[packing.PLDDT].astype(np.int32).view(np.float32),
            }
        )
        kind, altloc = (
            pa.array(a[slots]).dictionary_encode() for a in (packed.slot_kind, packed.slot_altloc)
        )
        spellings = (names[field].take(kind.dictionary).to_pylist() for field in AtomKind._fields)
        self.kinds = list(map(AtomKind, *spellings))
        self.kind = np.array(kind.indices)
        copy_counts = np.diff(packed.copy_offsets)[self._places]
        copies = ranges(packed.copy_offsets[self._places], copy_counts)
        x, y, z = read_only(xyz)
        self.columns = Columns(
            self.atom_offsets,
            self.first_residue,
            offsets_of(copy_counts),
            x,
            y,
            z,
            kind=self.kind,
            altloc=altloc.indices.to_numpy(),
            residue_index=self.residue_index,
            altloc_label=np.array(altloc.dictionary),
            chain=self.chain,
            copy_chain=packed.copy_chain[copies],
            copy_number=packed.copy_number[copies],
            copy_motion=packed.copy_motion[copies],
        )

    def stored_indexes(self, structure: np.ndarray, atoms: np.ndarray) -> tuple[np.ndarray, ...]:
        rows = self.rows_of_atoms(structure, atoms)
        atom_index = self._fields[packing.FIRST_ATOM, rows] + atoms - self._first_atom[rows]
        return atom_index.astype(np.int32), self._fields[RESIDUE, rows].astype(np.int32)

    def residue_rows(self, structure: np.ndarray, residue_index: np.ndarray) -> np.ndarray:
        keys = (self._owner << 32) + self._fields[RESIDUE]
        return np.searchsorted(keys, (structure.astype(np.int64) << 32) + residue_index)

    def namesakes(self, structure: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return self._fields[packing.NAMESAKES, rows]

    def centres(self, structures: np.ndarray) -> Centres:
        found = Centres.blank(offsets_of(self.residue_count[structures]))
        _unpack_centres(self._packed, self._places[structures], found)
        return found


@kernel
def _unpack_heads(
    packed: Packed, chosen: np.ndarray, fields: np.ndarray, sizes: np.ndarray
) -> None:
    for row, residue in enumerate(chosen):
        for field in range(FIELDS):
            fields[field, row] = read_field(
                packed.words, residue.head, field_of(packed, residue.structure, field)
            )
        layout = split_shape(fields[SHAPE, row]).layout
        sizes[row] = packed.first_slot[layout + 1] - packed.first_slot[layout]


@kernel
def _unpack_atoms(packed: Packed, chosen: np.ndarray, xyz: np.ndarray, slots: np.ndarray) -> None:
    words, atom = packed.words, 0
    for residue in chosen:
        shapes = field_of(packed, residue.structure, SHAPE)
        shape = split_shape(read_field(words, residue.head, shapes))
        centre = read_centre(words, residue.head, centre_fields(packed, residue.structure))
        for slot in range(packed.first_slot[shape.layout], packed.first_slot[shape.layout + 1]):
            x, y, z = read_atom(words, residue.atoms, packed.slots, slot, shape, centre)
            xyz[0, atom], xyz[1, atom], xyz[2, atom] = x / 1000, y / 1000, z / 1000
            slots[atom], atom = slot, atom + 1


@kernel
def _unpack_centres(packed: Packed, structures: np.ndarray, found: Centres) -> None:
    words = packed.words
    for place, structure in enumerate(structures):
        for head in packed.heads[structures[min(place + 1, len(structures) - 1)]]:
            prefetch(words, head >> 6)  # each group lies elsewhere
        shapes, centres = field_of(packed, structure, SHAPE), centre_fields(packed, structure)
        indexes, chains = field_of(packed, structure, RESIDUE), field_of(packed, structure, CHAIN)
        first_row, size = found.offsets[place], head_size(packed, structure)
        for group in range(GROUPS):
            head = packed.heads[structure, group]
            for _ in range(packed.counts[structure, group]):
                row = unsigned(first_row + read_field(words, head, indexes))
                x, y, z = read_centre(words, head, centres)
                found.position[row, 0], found.position[row, 1], found.position[row, 2] = x, y, z
                layout = split_shape(read_field(words, head, shapes)).layout
                found.parent[row] = packed.layout_parent[unsigned(layout)]
                found.chain[row] = read_field(words, head, chains)
                head += size
