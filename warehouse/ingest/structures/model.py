"""The first model of a gemmi structure, as columns.

Names stay packed in 8-byte integers until a whole batch is turned into Arrow: comparing, hashing
and concatenating those costs far less than it does for strings.
"""

import functools
from typing import Any, NamedTuple

import gemmi
import numpy as np

from warehouse.chemistry import AMINO_ACIDS, NAME_OF_LETTER

PARENTS = tuple(AMINO_ACIDS)
NO_PARENT = -1

# What simulation programs call an amino acid in a given protonation or bonding state.
_FORCE_FIELD_NAMES = {
    **dict.fromkeys(("HID", "HIE", "HIP", "HSD", "HSE", "HSP"), "HIS"),
    **{"CYX": "CYS", "CYM": "CYS", "ASH": "ASP", "GLH": "GLU", "LYN": "LYS"},
}
_UNCODED_PARENTS = {"U": "CYS", "O": "LYS"}  # selenocysteine and pyrrolysine


@functools.lru_cache(maxsize=10_000)
def pack(name: str) -> np.uint64:
    return np.frombuffer(name.encode()[:8].ljust(8, b"\0"), np.uint64)[0]


@functools.lru_cache(maxsize=10_000)
def unpack(packed: int | np.integer) -> str:
    return np.uint64(packed).tobytes().rstrip(b"\0").decode("latin-1").strip()


_STANDARD = np.array([pack(name) for name in PARENTS])
_STANDARD_ORDER = np.argsort(_STANDARD)


class Atoms(NamedTuple):
    position: np.ndarray  # float32, (atoms, 3)
    name: np.ndarray
    element: np.ndarray  # packed in two bytes
    altloc: np.ndarray  # one byte
    residue_name: np.ndarray  # two conformers can be different amino acids
    residue: np.ndarray  # index into `Residues`
    occupancy: np.ndarray
    b_factor: np.ndarray


class Residues(NamedTuple):
    first_atom: np.ndarray
    chain: np.ndarray
    subchain: np.ndarray  # mmCIF's label_asym_id, by which it defines assemblies
    number: np.ndarray
    insertion: np.ndarray  # one byte
    name: np.ndarray
    parent: np.ndarray  # index into `PARENTS`, or `NO_PARENT`
    is_in_protein: np.ndarray

    def confidence(self, atoms: Atoms) -> np.ndarray | None:
        """Each residue's mean B-factor on pLDDT's scale, unless they cannot be pLDDT."""
        means = np.add.reduceat(atoms.b_factor, self.first_atom) / np.bincount(atoms.residue)
        highest = means.max()
        if means.min() < 0 or not 0 < highest <= 100.001:
            return None
        return (means * (100 if highest <= 1 else 1)).astype(np.float32)


def first_model(structure: gemmi.Structure) -> tuple[Atoms, Residues]:
    del structure[1:]
    structure.add_entity_types()
    flat: Any = gemmi.FlatStructure(structure)
    position = flat.pos.astype(np.float32)
    if not np.abs(position).max() < 1e6:
        raise ValueError("an atom's coordinates are missing, or are not a number below 1,000,000")
    name, residue_name, chain = map(_packed, (flat.atom_names, flat.residue_names, flat.chain_ids))
    number, insertion = flat.resnums.copy(), flat.icodes.astype(np.uint8)
    altloc = flat.altlocs.astype(np.uint8)

    # Two residue types at one position are one residue, told apart by their conformer labels.
    starts = np.ones(len(name), bool)
    starts[1:] = (residue_name[1:] != residue_name[:-1]) & ((altloc[1:] == 0) | (altloc[:-1] == 0))
    for column in (chain, number, insertion):
        starts[1:] |= column[1:] != column[:-1]
    first = np.flatnonzero(starts)
    residue = np.cumsum(starts, dtype=np.int32) - 1
    element = flat.element_names.view(np.uint16).copy()
    # With no element column, only a name's alignment tells calcium from carbon, if it is right.
    is_ion = name == residue_name
    for ion in set(name[is_ion].tolist()):
        if (known := gemmi.Element(unpack(ion))).name.upper() == unpack(ion):
            element[is_ion & (name == ion)] = pack(known.name)
    atoms = Atoms(
        position, name, element, altloc, residue_name, residue, flat.occ.copy(), flat.b_iso.copy()
    )

    is_alpha_carbon = (name == pack("CA")) & ~is_ion
    has_alpha_carbon = np.bincount(residue[is_alpha_carbon], minlength=len(first)) > 0
    parent = _parents(structure, residue_name[first], flat.het_flags[first] != ord("H"))
    is_polymer = flat.entity_type[first] == gemmi.EntityType.Polymer.value
    is_in_protein = is_polymer & (has_alpha_carbon | (parent != NO_PARENT))
    residues = Residues(
        first,
        chain[first],
        _packed(flat.subchains)[first],
        number[first],
        insertion[first],
        residue_name[first],
        parent,
        is_in_protein,
    )
    _check_not_merged(residues, residue[is_alpha_carbon & (altloc == 0)])
    return atoms, residues


def _packed(characters: np.ndarray) -> np.ndarray:
    return characters.view(np.uint64)[:, 0].copy()


def _parents(structure: gemmi.Structure, names: np.ndarray, is_atom: np.ndarray) -> np.ndarray:
    places = np.searchsorted(_STANDARD, names, sorter=_STANDARD_ORDER)
    parents = _STANDARD_ORDER.take(places, mode="clip")
    if len(others := np.flatnonzero(_STANDARD[parents] != names)):
        declared = {pack(mod.res_id.name): mod.parent_comp_id for mod in structure.mod_residues}
        of_name = {}
        pairs = list(zip(names[others].tolist(), is_atom[others].tolist(), strict=True))
        for name, is_atom_record in pairs:
            if name not in of_name:
                of_name[name] = _parent(name, declared.get(name), is_atom_record)
        parents[others] = [of_name[name] for name, _ in pairs]
    return parents.astype(np.int8)


@functools.lru_cache(maxsize=10_000)
def _parent(packed: int, declared: str | None, is_atom_record: bool) -> int:
    name = unpack(packed)
    known = gemmi.find_tabulated_residue(name)
    letter = known.one_letter_code.upper() if known and known.is_amino_acid() else ""
    for parent in (
        name,
        declared,
        _FORCE_FIELD_NAMES.get(name) if is_atom_record else None,
        NAME_OF_LETTER.get(letter),
        _UNCODED_PARENTS.get(letter),
    ):
        if parent in AMINO_ACIDS:
            return PARENTS.index(parent)
    return NO_PARENT


def _check_not_merged(residues: Residues, alpha_carbon_residues: np.ndarray) -> None:
    """gemmi merges residues that have one chain and number, which would give false matches."""
    repeated = alpha_carbon_residues[1:][alpha_carbon_residues[1:] == alpha_carbon_residues[:-1]]
    for index in repeated[residues.is_in_protein[repeated]][:1]:
        raise ValueError(
            f"chain {unpack(residues.chain[index])!r} has {unpack(residues.name[index])} "
            f"{residues.number[index]} twice; give each chain its own id, and each model its own "
            "MODEL record"
        )
