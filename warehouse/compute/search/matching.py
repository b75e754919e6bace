"""Which atoms of a structure may stand for an atom of a template: Jess's match modes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.basics.chemistry import (
    AMINO_ACIDS,
    HYDROGENS,
    MAIN_CHAIN,
    NAME_OF_LETTER,
    parent_atom_name,
)
from warehouse.basics.equivalents import EQUIVALENT, ION, equivalents

ANY_RESIDUE = 100  # added to a mode
_ANY_ATOM = 7

_JESS_MAIN_CHAIN = {("N", "N"), ("CA", "C"), ("O", "O")}  # Jess leaves out the carbonyl carbon


class AtomKind(NamedTuple):
    """All that decides what an atom of a structure matches."""

    residue_name: str
    parent_name: str | None
    name: str
    element: str


class AtomTest(NamedTuple):
    mode: int
    name: str
    element: str

    def passes(self, name: str, element: str) -> bool:
        if self.mode == 0:
            return name == self.name and element == self.element  # calcium is named CA too
        is_main_chain, is_carbon = (name, element) in _JESS_MAIN_CHAIN, element == "C"
        passes = {
            1: not is_main_chain and not is_carbon,
            2: not is_carbon,
            3: element == self.element,
            4: is_main_chain and not is_carbon,
            5: is_main_chain,
            6: not is_main_chain,
            7: True,
            8: _position(name, element) == self.name,
        }
        return passes[self.mode] and element not in HYDROGENS


class AtomClass(NamedTuple):
    """The atoms that a template's atom accepts. Thousands of templates share a few hundred."""

    residue_names: frozenset[str] | None  # None stands for any residue
    test: AtomTest
    only: frozenset[tuple[str, str]] = frozenset()  # of alternatives: each residue and its atom


def atom_class(mode: int, name: str, element: str, residue_name: str, others: str) -> AtomClass:
    if mode == EQUIVALENT:
        atoms = equivalents([residue_name, *others.split("/")], name, element)
        pairs = frozenset((residue, atom) for residue in atoms for atom in atoms[residue])
        return AtomClass(frozenset(atoms), AtomTest(_ANY_ATOM, "", ""), pairs)
    names = {residue_name, *(NAME_OF_LETTER[code] for code in others if code in NAME_OF_LETTER)}
    basic = max(mode - ANY_RESIDUE if mode >= ANY_RESIDUE else mode, 0)
    # What a mode ignores is blanked, so that equal classes compare equal.
    name = {0: name, 8: _position(name, element)}.get(basic, "")
    test = AtomTest(basic, name, element if basic in (0, 3) else "")
    return AtomClass(None if mode >= ANY_RESIDUE else frozenset(names), test)


def _position(name: str, element: str) -> str:
    """D for ND1 and CD2: the Greek letter that counts bonds from the alpha carbon."""
    return name.removeprefix(element)[:1]


class Matcher:
    """Tabulates which classes accept which kinds of atom. Safe in threads."""

    def __init__(self, classes: Sequence[AtomClass], *, modified_residues: bool = True) -> None:
        self.classes = classes
        self.modified_residues = modified_residues
        self._tests = {test: i for i, test in enumerate(dict.fromkeys(c.test for c in classes))}
        self._test_of_class = np.array([self._tests[c.test] for c in classes], np.intp)
        self._in_any_residue = np.array([c.residue_names is None for c in classes], bool)
        self._by_residue: dict[str, np.ndarray] = {}
        for index, (names, *_) in enumerate(classes):
            for name in names or ():
                if name not in self._by_residue:
                    self._by_residue[name] = self._in_any_residue.copy()
                self._by_residue[name][index] = True
        self._nowhere_else = None if self._in_any_residue.any() else self._in_any_residue
        self._alternatives = [(index, c.only) for index, c in enumerate(classes) if c.only]
        self._by_atom: dict[tuple[str, str], np.ndarray] = {}

    def table(self, kinds: Sequence[AtomKind]) -> np.ndarray:
        """A boolean array of shape (kinds, classes)."""
        rows = [self._accepting(kind.residue_name, kind.name, kind.element) for kind in kinds]
        for index, (residue_name, parent, name, _) in enumerate(kinds):
            is_modified = self.modified_residues and residue_name not in AMINO_ACIDS
            if is_modified and parent and (twin := parent_atom_name(parent, name)):
                rows[index] = rows[index] | self._accepting(parent, twin, twin[0])
        return np.array(rows, bool).reshape(len(kinds), len(self.classes))

    def column_table(self, kinds: pa.RecordBatch) -> np.ndarray:
        """`table` for very many kinds, with the fields of `AtomKind` as columns."""
        named = pa.array(list(self._by_residue), pa.string())
        is_open = pc.or_(*(pc.is_in(kinds[name], named) for name in AtomKind._fields[:2]))
        if tests := [c.test for c in self.classes if c.residue_names is None]:
            names = pa.array(["SE", *(test.name for test in tests)])
            is_by_name = all(test.mode == 0 for test in tests)
            is_open = pc.or_(is_open, pc.is_in(kinds["name"], names) if is_by_name else True)
        accepts = np.zeros((len(kinds), len(self.classes)), bool)
        fields = kinds.filter(is_open).to_pydict().values()
        accepts[np.flatnonzero(is_open)] = self.table(list(map(AtomKind, *fields)))
        return accepts

    def abundance(self) -> np.ndarray:
        """Roughly how many atoms of each class there are in 100 residues of protein."""
        atoms = [
            (AtomKind(residue, residue, name, name[0]), acid.frequency)
            for residue, acid in AMINO_ACIDS.items()
            for name in (*MAIN_CHAIN, *acid.side_chain)
        ]
        kinds, frequencies = zip(*atoms, (AtomKind("HOH", None, "O", "O"), 80.0), strict=True)
        return (self.table(kinds) * np.array(frequencies)[:, None]).sum(axis=0) + 0.1

    def _accepting(self, residue_name: str, name: str, element: str) -> np.ndarray:
        if residue_name not in self._by_residue and self._nowhere_else is not None:
            return self._nowhere_else  # most kinds of atom belong to ligands
        if (name, element) not in self._by_atom:
            passed = np.array([test.passes(name, element) for test in self._tests], bool)
            self._by_atom[name, element] = passed[self._test_of_class]
        row = (
            self._by_residue.get(residue_name, self._in_any_residue) & self._by_atom[name, element]
        )
        for index, only in self._alternatives:
            is_ion = name == element and (residue_name, ION) in only
            row[index] &= is_ion or (residue_name, name) in only
        return row


def branch(atom_name: str) -> int:
    """2 for OD2, NH2 and the like; else 1."""
    return 2 if atom_name.endswith("2") else 1
