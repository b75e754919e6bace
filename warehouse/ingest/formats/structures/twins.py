"""Files that have one id, and whether they hold one model."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from warehouse.basics.errors import InputError
from warehouse.basics.hashing import hash_bytes
from warehouse.ingest.formats.files import Source, format_suffix
from warehouse.ingest.formats.structures.parsing import (
    MMCIF_SUFFIXES,
    Entry,
    parse_structure,
    structure_id_of,
)

# The PDB format rounds coordinates to three decimals, and B-factors to two.
POSITION_TOLERANCE = 0.002
B_FACTOR_TOLERANCE = 0.011


class StructureFile:
    """A file that is read and parsed only when needed, and only once."""

    def __init__(self, source: Source) -> None:
        self.source = source

    @cached_property
    def content(self) -> bytes:
        return self.source.read()

    @cached_property
    def content_hash(self) -> str:
        return hash_bytes(self.content)

    @cached_property
    def entry(self) -> Entry:
        return parse_structure(structure_id_of(self.source), self.source.path, self.content)


def distinct_models(sources: Sequence[Source]) -> list[StructureFile]:
    """One file for each model: the first of identical files, and the mmCIF one of two formats.

    A file that cannot be read stands for itself.
    """
    if len(sources) == 1:
        return [StructureFile(sources[0])]
    by_content: dict[str, StructureFile] = {}
    for file in map(StructureFile, sources):
        try:
            by_content.setdefault(file.content_hash, file)
        except InputError:
            by_content[str(file.source.path)] = file
    files = list(by_content.values())
    mmcifs = [file for file in files if _is_named_mmcif(file)]
    return [
        file
        for file in files
        if _is_named_mmcif(file) or not any(_are_twins(file, mmcif) for mmcif in mmcifs)
    ]


def _is_named_mmcif(file: StructureFile) -> bool:
    return format_suffix(file.source.name) in MMCIF_SUFFIXES


def _are_twins(first: StructureFile, second: StructureFile) -> bool:
    try:
        entries = first.entry, second.entry
    except InputError:
        return False
    if len(entries[0].atoms.name) != len(entries[1].atoms.name):
        return False
    (names, position, b_factor), (other_names, other_position, other_b_factor) = map(
        _in_order, entries
    )
    return (
        np.array_equal(names, other_names)
        and np.allclose(position, other_position, rtol=0, atol=POSITION_TOLERANCE)
        and np.allclose(b_factor, other_b_factor, rtol=0, atol=B_FACTOR_TOLERANCE)
    )


def _in_order(entry: Entry) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The atoms' names, positions and B-factors. The two formats list them in different orders."""
    atoms, residues = entry.atoms, entry.residues
    places = (c[atoms.residue] for c in (residues.insertion, residues.number, residues.chain))
    names = np.stack([c.astype(np.int64) for c in (atoms.altloc, atoms.name, *places)])
    order = np.lexsort(names)
    return names[:, order], atoms.position[order], atoms.b_factor[order]
