"""Matches as the search finds them, before they are scored and described."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from warehouse.compute.jit import kernel
from warehouse.compute.search.hits import Hits, mix
from warehouse.compute.search.structures import StructureBatch
from warehouse.compute.search.templates import TemplateSet


class Matches(NamedTuple):
    structure: np.ndarray  # index in the batch
    template: np.ndarray
    squares: np.ndarray  # the sum of squared deviations
    atoms: np.ndarray  # (matches, most atoms), counted from the structure's first
    copies: np.ndarray  # of those atoms: index into the batch's copies, or `OWN`

    @classmethod
    def of(cls, hits: Hits) -> "Matches":
        """By structure, then by template, and then best first."""
        found = cls(*(getattr(hits, name)[: hits.used[0]] for name in cls._fields))
        keys = found.atoms[:, 0], found.squares, found.template, found.structure
        return found.take(np.lexsort(keys))

    @classmethod
    def joined(cls, parts: Sequence["Matches"]) -> "Matches":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: np.ndarray | slice) -> "Matches":
        return Matches(*(column[rows] for column in self))

    def rmsd(self, templates: TemplateSet) -> np.ndarray:
        return np.sqrt(self.squares / templates.atom_count[self.template])

    def residues(self, templates: TemplateSet, batch: StructureBatch) -> "Residues":
        leading = templates.leading[self.template]
        is_real, structure = leading >= 0, self.structure[:, None]
        atoms = np.take_along_axis(self.atoms, leading * is_real, 1) + batch.atom_offsets[structure]
        rows = np.where(is_real, batch.rows_of_atoms(structure, atoms), -1)
        return Residues(rows, atoms, np.take_along_axis(self.copies, leading * is_real, 1))


class Residues(NamedTuple):
    """Those of some matches, in arrays of shape (matches, most residues)."""

    row: np.ndarray  # in the batch; -1 past the match's last
    atom: np.ndarray  # one of its atoms
    copy: np.ndarray


def set_keys(members: np.ndarray) -> np.ndarray:
    """A hash of each row, whatever its order. Negative numbers are left out."""
    keys = np.zeros(len(members), np.uint64)
    _add_hashes(np.ascontiguousarray(members, np.int64), keys)
    return keys


@kernel
def _add_hashes(members: np.ndarray, keys: np.ndarray) -> None:
    for row in range(len(keys)):
        for member in members[row]:
            if member >= 0:
                keys[row] += mix(member)
