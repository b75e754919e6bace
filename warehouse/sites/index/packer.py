"""Pack batches of structures into the arrays of one part of the index."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from warehouse.basics.chemistry import MAIN_CHAIN, WATERS
from warehouse.compute.columns import encode, offsets_of, ranges, run_offsets
from warehouse.compute.jit import inlined, kernel
from warehouse.compute.search import StructureBatch
from warehouse.compute.search.hits import mix
from warehouse.compute.search.matching import AtomKind
from warehouse.compute.search.structure_kernels import CENTRE_STEP, Columns, thousandths
from warehouse.compute.search.structures import PARENT_CODES
from warehouse.sites.index import packing
from warehouse.sites.index.packing import FIELDS, GROUPS, X, join_shape, write_bits


class _Residues(NamedTuple):
    """Those of a batch, in the order of its atoms."""

    owner: np.ndarray
    first_atom: np.ndarray  # and the end of the last
    fields: np.ndarray  # (FIELDS, residues)
    layout_key: np.ndarray
    group: np.ndarray
    widths: np.ndarray  # (residues, 2): of an offset in the side chain, and in the main chain
    atom_bits: np.ndarray


class _Kinds(NamedTuple):
    """Of each kind of atom in a batch."""

    code: np.ndarray  # in the whole part
    group: np.ndarray
    is_main: np.ndarray


class _Codes(dict):
    """Numbers things in the order in which they come."""

    def of(self, values: Iterable[Hashable]) -> np.ndarray:
        return np.array([self.setdefault(value, len(self)) for value in values], np.int32)


class Packer:
    def __init__(self) -> None:
        self.ids: list[str] = []
        self._kinds, self._chains, self._codes, self._layouts = (_Codes() for _ in range(4))
        self._pieces: dict[str, list[np.ndarray]] = defaultdict(list)
        self._bits = 0

    def add(self, batch: StructureBatch) -> None:
        kinds = _Kinds(
            self._kinds.of(batch.kinds),
            np.array([_group(kind) for kind in batch.kinds]),
            np.array([kind.name in MAIN_CHAIN for kind in batch.kinds], np.int32),
        )
        residues = self._describe(batch, kinds)
        starts = offsets_of(batch.residue_count)[:-1]
        least = np.minimum.reduceat(residues.fields, starts, axis=1).T.copy()
        spans = np.maximum.reduceat(residues.fields, starts, axis=1).T - least
        field_starts = np.zeros((len(least), FIELDS + 1), np.int16)
        field_starts[:, 1:] = np.frexp(spans)[1].cumsum(axis=1)

        # All heads come first, then all atoms; each by group, and within that by structure.
        run, shape = residues.group * len(least) + residues.owner, (GROUPS, len(least))
        counts = np.bincount(run, minlength=GROUPS * len(least)).reshape(shape)
        atom_bits = np.bincount(run, residues.atom_bits, counts.size).astype(np.int64)
        bits = offsets_of(np.append(counts * field_starts[:, -1], atom_bits))
        heads, atoms = (half.T.copy() for half in bits[:-1].reshape(2, *shape))
        words = np.zeros(bits[-1] // 64 + 2, np.uint64)
        cursors = heads.copy(), atoms.copy()
        _write(batch.columns, kinds.is_main, residues, least, field_starts, *cursors, words)
        columns = batch.columns
        self._keep(
            words=words,
            least=least,
            field_starts=field_starts,
            counts=counts.T.astype(np.int32),
            heads=heads + self._bits,
            atoms=atoms + self._bits,
            copy_offsets=np.diff(columns.copy_offsets),
            copy_chain=self._chains.of(batch.chains)[columns.copy_chain],
            copy_number=columns.copy_number,
            copy_motion=columns.copy_motion,
        )
        self._bits += 64 * len(words)
        self.ids += batch.ids

    def arrays(self) -> dict[str, pa.Array]:
        """Those of `Packed`, flat, and the names that its codes stand for."""
        arrays = {name: np.concatenate(self._pieces.pop(name), None) for name in [*self._pieces]}
        for name in ("first_slot", "copy_offsets"):  # so far they hold counts
            arrays[name] = offsets_of(arrays[name]).astype(np.int32)
        names = dict(zip(AtomKind._fields, zip(*self._kinds, strict=True), strict=True))
        texts = names | {"structure_id": self.ids, "chain": self._chains, "code": self._codes}
        return {name: pa.array(values) for name, values in arrays.items()} | {
            name: pa.array(list(values), pa.string()) for name, values in texts.items()
        }

    def _keep(self, **pieces: np.ndarray) -> None:
        for name, piece in pieces.items():
            self._pieces[name].append(piece)

    def _describe(self, batch: StructureBatch, kinds: _Kinds) -> _Residues:
        structures = np.arange(len(batch.ids))
        centres = batch.centres(structures)
        owner = np.repeat(structures, batch.residue_count)
        first_atom = np.union1d(run_offsets(batch.residue_index), batch.atom_offsets)
        in_structure, index = batch.stored_indexes(owner, first_atom[:-1])
        rows = batch.residue_rows(owner, index)
        code, codes = encode(batch.residues["insertion_code"])
        fields = np.zeros((FIELDS, count := len(owner)), np.int64)
        fields[X : X + 3] = centres.position.T
        fields[packing.CHAIN] = self._chains.of(batch.chains)[centres.chain]
        fields[packing.RESIDUE], fields[packing.FIRST_ATOM] = index, in_structure
        fields[packing.NUMBER] = batch.residues["residue_number"].to_numpy()[rows]
        fields[packing.CODE] = self._codes.of(codes[:-1])[code[rows]]
        fields[packing.NAMESAKES] = batch.namesakes(owner, rows)
        fields[packing.PLDDT] = batch.residues["plddt"].to_numpy()[rows].view(np.int32)
        key, group, bits = np.zeros((3, count), np.int64)
        residues = _Residues(owner, first_atom, fields, key, group, np.ones((count, 2), int), bits)
        _measure(batch.columns, kinds, residues)

        keys, examples, layout = np.unique(key, return_index=True, return_inverse=True)
        known, numbers = len(self._layouts), self._layouts.of(keys.tolist())
        fields[packing.SHAPE] = numbers[layout]
        new = examples[numbers >= known]
        sizes = np.diff(first_atom)[new]
        slots = ranges(first_atom[new], sizes)
        is_main, bounds = kinds.is_main[batch.kind[slots]], offsets_of(sizes)
        counts = np.column_stack([offsets_of(is_main), offsets_of(1 - is_main)]).astype(np.int32)
        before = counts[:-1] - np.repeat(counts[bounds[:-1]], sizes, axis=0)
        self._keep(
            first_slot=sizes,
            layouts=np.diff(counts[bounds], axis=0),
            layout_group=group[new].astype(np.int8),
            layout_parent=centres.parent[new].astype(np.int8),
            slot_kind=kinds.code[batch.kind[slots]],
            slot_altloc=batch.columns.altloc_label[batch.columns.altloc[slots]],
            slots=np.column_stack([before, is_main]),
        )
        _add_widths(fields[packing.SHAPE], residues.widths)
        return residues


def _group(kind: AtomKind) -> int:
    if kind.residue_name == kind.parent_name:
        return PARENT_CODES[kind.residue_name]
    return packing.WATER if kind.residue_name in WATERS else packing.OTHER


@inlined
def _offsets(columns: Columns, fields: np.ndarray, residue: int, atom: int) -> tuple[int, int, int]:
    return (
        int(thousandths(columns.x[atom])) - fields[X, residue] * CENTRE_STEP,
        int(thousandths(columns.y[atom])) - fields[X + 1, residue] * CENTRE_STEP,
        int(thousandths(columns.z[atom])) - fields[X + 2, residue] * CENTRE_STEP,
    )


@kernel
def _measure(columns: Columns, kinds: _Kinds, residues: _Residues) -> None:
    """Fill in each residue's `layout_key`, `group`, `widths` and `atom_bits`."""
    for residue, widths in enumerate(residues.widths):
        key, main = np.uint64(0), 0
        start, stop = residues.first_atom[residue], residues.first_atom[residue + 1]
        for atom in range(start, stop):
            kind, altloc = columns.kind[atom], columns.altloc_label[columns.altloc[atom]]
            key = mix(key ^ np.uint64((np.int64(kinds.code[kind]) << 32) + altloc))
            residues.group[residue] = max(residues.group[residue], kinds.group[kind])
            x, y, z = _offsets(columns, residues.fields, residue, atom)
            is_main, reach = kinds.is_main[kind], max(abs(x), abs(y), abs(z))
            while reach >> (widths[is_main] - 1):
                widths[is_main] += 1
            main += is_main
        residues.layout_key[residue] = key
        residues.atom_bits[residue] = 3 * (main * widths[1] + (stop - start - main) * widths[0])


@kernel
def _add_widths(layouts: np.ndarray, widths: np.ndarray) -> None:
    for residue, layout in enumerate(layouts):
        layouts[residue] = join_shape(layout, widths[residue, 1], widths[residue, 0])


@kernel
def _write(
    columns: Columns,
    is_main: np.ndarray,
    residues: _Residues,
    least: np.ndarray,
    field_starts: np.ndarray,
    heads: np.ndarray,
    atoms: np.ndarray,
    words: np.ndarray,
) -> None:
    """Fill in `words`. `heads` and `atoms` say where each run goes on."""
    for residue, owner in enumerate(residues.owner):
        group = residues.group[residue]
        for field in range(FIELDS):
            excess = residues.fields[field, residue] - least[owner, field]
            write_bits(words, heads[owner, group] + field_starts[owner, field], excess)
        heads[owner, group] += field_starts[owner, FIELDS]
        for atom in range(residues.first_atom[residue], residues.first_atom[residue + 1]):
            width = residues.widths[residue, is_main[columns.kind[atom]]]
            for offset in _offsets(columns, residues.fields, residue, atom):
                write_bits(words, atoms[owner, group], offset + (1 << (width - 1)))
                atoms[owner, group] += width
