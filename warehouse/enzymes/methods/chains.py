"""A structure's or a sequence's residues, and what lies around them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from warehouse.basics.chemistry import AMINO_ACIDS, HYDROGENS, MAIN_CHAIN, NAME_OF_LETTER, WATERS
from warehouse.basics.residue_labels import chain_label
from warehouse.compute.columns import encode, positions, run_slices

LIGAND_REACH = 4.0  # Å between atoms
PEPTIDE_STEP = 4.3  # Å between the alpha carbons of bonded residues, at most


class Place(NamedTuple):
    """A residue: its `residue_index`, or its position in a sequence from 0."""

    index: int  # type: ignore[assignment]
    copy: int = 1


class Chain(NamedTuple):
    name: str | None
    sequence: str
    indexes: Sequence[int]  # of the residue at each position


class Coordinates:
    """One structure's rows of `residues` and `atoms`. Symmetry copies count as their originals."""

    def __init__(self, residues: pa.Table, atoms: pa.Table) -> None:
        self._residues, self._atoms = residues, atoms
        self._names, self._parents, self._chains = (
            _texts(residues[name]) for name in ("residue_name", "parent_name", "chain")
        )
        self._is_protein = np.asarray(residues["sequence_position"].is_valid())

    @cached_property
    def chains(self) -> list[Chain]:
        members: dict[str, list[int]] = {}
        for index in np.flatnonzero(self._is_protein).tolist():
            members.setdefault(self._chains[index], []).append(index)
        return [
            Chain(name, "".join(_LETTERS.get(self._parents[i], "X") for i in indexes), indexes)
            for name, indexes in members.items()
        ]

    def name(self, place: Place) -> str:
        return self._names[place.index]

    def parent(self, place: Place) -> str | None:
        return self._parents[place.index]

    def chain(self, place: Place) -> str:
        return self._chains[place.index]

    def where(self, place: Place) -> str:
        """`195 A`, as it follows a residue's name."""
        number, code = (
            self._residues[name][place.index].as_py()
            for name in ("residue_number", "insertion_code")
        )
        return f"{number}{code} {chain_label(self.chain(place), place.copy)}".strip()

    def min_plddt(self, places: Sequence[Place]) -> float | None:
        values = (self._residues["plddt"][place.index].as_py() for place in places)
        return min((value for value in values if value is not None), default=None)

    def missing_atoms(self, place: Place) -> list[str]:
        """Of its side chain. A modified residue has atoms of its own, and lacks none."""
        if self.name(place) not in AMINO_ACIDS:
            return []
        rows = self._rows(place)
        present = self._atom_names[rows][self._is_seen[rows]]
        return [name for name in AMINO_ACIDS[self.name(place)].side_chain if name not in present]

    def is_beside_a_gap(self, place: Place, reach: int) -> bool:
        """Whether the chain is broken within `reach` residues, so that an alignment may slip."""
        around = range(max(place.index - reach, 0), min(place.index + reach + 1, len(self._names)))
        indexes = [
            i for i in around if self._is_protein[i] and self._chains[i] == self.chain(place)
        ]
        rows = slice(self._starts[indexes[0]], self._starts[indexes[-1] + 1])
        is_alpha = self._atom_names[rows] == "CA"
        _, first = np.unique(self._owner[rows][is_alpha], return_index=True)
        steps = np.diff(self._xyz[rows][is_alpha][first], axis=0)
        return bool((np.linalg.norm(steps, axis=1) > PEPTIDE_STEP).any())

    def distances(self, places: Sequence[Place]) -> np.ndarray:
        """Between the centres of their side chains."""
        centres = self._centres[[place.index for place in places]]
        return np.linalg.norm(centres[:, None] - centres, axis=2)

    def residues_near(self, places: Sequence[Place], reach: float) -> list[Place]:
        """Those of the protein within `reach` of the middle of `places`."""
        copy = min(place.copy for place in places)
        middle = self._centres[[p.index for p in places if p.copy == copy]].mean(axis=0)
        is_near = np.linalg.norm(self._centres - middle, axis=1) <= reach
        return [Place(index, copy) for index in np.flatnonzero(is_near & self._is_protein).tolist()]

    def ligands(self, places: Sequence[Place]) -> list[Place]:
        """The metals and other molecules that touch `places`, but for water."""
        if not len(others := self._ligand_atoms):
            return []
        site = np.concatenate([self._xyz[self._rows(place)] for place in places])
        low, high = site.min(axis=0) - LIGAND_REACH, site.max(axis=0) + LIGAND_REACH
        others = others[((low <= self._xyz[others]) & (self._xyz[others] <= high)).all(axis=1)]
        gaps = np.linalg.norm(self._xyz[others, None] - site, axis=2).min(axis=1)
        return [Place(i) for i in np.unique(self._owner[others[gaps <= LIGAND_REACH]]).tolist()]

    def _rows(self, place: Place) -> slice:
        return slice(self._starts[place.index], self._starts[place.index + 1])

    @cached_property
    def _owner(self) -> np.ndarray:
        return self._atoms["residue_index"].to_numpy()

    @cached_property
    def _starts(self) -> np.ndarray:
        return self._owner.searchsorted(np.arange(len(self._names) + 1))

    @cached_property
    def _xyz(self) -> np.ndarray:
        return positions(self._atoms)

    @cached_property
    def _atom_names(self) -> np.ndarray:
        return _texts(self._atoms["atom_name"])

    @cached_property
    def _is_seen(self) -> np.ndarray:
        """Authors give unseen atoms no occupancy. Some programs do so to all."""
        is_occupied = self._atoms["occupancy"].to_numpy() != 0
        return is_occupied if is_occupied.mean() > 0.5 else np.ones_like(is_occupied)

    @cached_property
    def _is_heavy(self) -> np.ndarray:
        return ~_is_among(self._atoms["element"], HYDROGENS)

    @cached_property
    def _centres(self) -> np.ndarray:
        is_side = self._is_heavy & ~_is_among(self._atoms["atom_name"], MAIN_CHAIN)
        weights, count = is_side + 1e-6, len(self._names)
        sums = [np.bincount(self._owner, weights * axis, count) for axis in self._xyz.T]
        return np.column_stack(sums) / np.bincount(self._owner, weights, count)[:, None]

    @cached_property
    def _ligand_atoms(self) -> np.ndarray:
        is_ligand = ~self._is_protein & ~_is_among(self._residues["residue_name"], WATERS)
        return np.flatnonzero(is_ligand[self._owner] & self._is_heavy)


class Protein(NamedTuple):
    """What is to be named: a structure, or one sequence."""

    name: str
    chains: list[Chain]
    atoms: Coordinates | None

    def residue_name(self, place: Place) -> str:
        if self.atoms:
            return self.atoms.name(place)
        letter = self.chains[0].sequence[place.index]
        return NAME_OF_LETTER.get(letter) or {"U": "SEC", "O": "PYL"}.get(letter, "UNK")

    def where(self, place: Place) -> str:
        return self.atoms.where(place) if self.atoms else str(place.index + 1)

    def label(self, place: Place) -> str:
        return f"{self.residue_name(place)} {self.where(place)}"


def from_sequence(name: str, sequence: str) -> Protein:
    return Protein(name, [Chain(None, sequence, range(len(sequence)))], None)


def from_structures(residues: pa.Table, atoms: pa.Table) -> Iterator[Protein]:
    """From the rows of some structures, as stored."""
    own_atoms = run_slices(atoms["structure_id"])
    for name, rows in run_slices(residues["structure_id"]).items():
        coordinates = Coordinates(residues[rows], atoms[own_atoms[name]])
        yield Protein(name, coordinates.chains, coordinates)


def _texts(column: pa.ChunkedArray) -> np.ndarray:
    codes, values = encode(column)
    return np.array(values, object)[codes]


def _is_among(column: pa.ChunkedArray, wanted: Sequence[str]) -> np.ndarray:
    codes, values = encode(column)
    return np.array([value in wanted for value in values])[codes]


_LETTERS = {name: acid.letter for name, acid in AMINO_ACIDS.items()}
