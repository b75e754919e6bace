"""The first model of a gemmi structure, as columns.

Names stay packed in 8-byte integers until a whole batch is turned into Arrow: comparing, hashing
and concatenating those costs far less than it does for strings.
"""

import functools
from typing import Any, NamedTuple

import gemmi
import numpy as np

from warehouse.basics.chemistry import AMINO_ACIDS, NAME_OF_LETTER
from warehouse.ingest.formats.structures import force_fields

PARENTS = tuple(AMINO_ACIDS)
NO_PARENT = -1
MAX_STEP = 4.3  # Å between the alpha carbons of bonded residues

_UNCODED_PARENTS = {"U": "CYS", "O": "LYS"}  # selenocysteine and pyrrolysine


@functools.lru_cache(maxsize=10_000)
def pack(name: str) -> np.uint64:
    return np.frombuffer(name.encode()[:8].ljust(8, b"\0"), np.uint64)[0]


@functools.lru_cache(maxsize=10_000)
def unpack(packed: int | np.integer) -> str:
    return np.uint64(packed).tobytes().rstrip(b"\0").decode("latin-1").strip()


_STANDARD = np.array([pack(name) for name in PARENTS])
_STANDARD_ORDER = np.argsort(_STANDARD)
_ISOLEUCINE = PARENTS.index("ILE")
_UNKNOWN_ELEMENT = ord("X")
_TERMINAL_OXYGENS = np.array([pack(name) for name in force_fields.TERMINAL_OXYGENS])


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


def is_entry(structure: gemmi.Structure) -> bool:
    """Whether it has the header of a released entry, whose names and records need no mending."""
    info = structure.info
    return "_exptl.method" in info and "_pdbx_database_status.recvd_initial_deposition_date" in info


def is_standard(residues: Residues) -> np.ndarray:
    """Whether each is one of the twenty amino acids, under the archive's name."""
    return residues.name == _STANDARD[residues.parent]


def first_model(structure: gemmi.Structure) -> tuple[Atoms, Residues]:
    del structure[1:]
    structure.add_entity_types()
    needs_mending = not is_entry(structure)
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
    ions = force_fields.IONS if needs_mending else {}
    for ion in set(name[is_ion].tolist()):
        symbol = ions.get(unpack(ion), unpack(ion).rstrip("+-").upper())
        if (known := gemmi.Element(symbol)).name.upper() == symbol:
            element[is_ion & (name == ion)] = pack(known.name)
    atoms = Atoms(
        position, name, element, altloc, residue_name, residue, flat.occ.copy(), flat.b_iso.copy()
    )

    is_atom_record = flat.het_flags[first] != ord("H")
    parent = _parents(structure, atoms, first, is_atom_record)
    if needs_mending:
        _standardize_atoms(atoms, parent)
    is_alpha_carbon = (name == pack("CA")) & ~is_ion
    has_alpha_carbon = np.bincount(residue[is_alpha_carbon], minlength=len(first)) > 0
    is_polymer = flat.entity_type[first] == gemmi.EntityType.Polymer.value
    is_in_protein = is_polymer & (has_alpha_carbon | (parent != NO_PARENT))
    # Outside the archive, TER and HETATM records do not say where a polymer ends.
    if needs_mending and (is_stray := ~is_polymer & (parent != NO_PARENT)).any():
        is_in_protein |= is_stray & _is_in_peptide(atoms, is_alpha_carbon, is_atom_record)
    residues = Residues(
        first,
        chain[first],
        flat.subchains.view(np.uint64)[first, 0],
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


def _parents(
    structure: gemmi.Structure, atoms: Atoms, first: np.ndarray, is_atom_record: np.ndarray
) -> np.ndarray:
    names = atoms.residue_name[first]
    places = np.searchsorted(_STANDARD, names, sorter=_STANDARD_ORDER)
    parents = _STANDARD_ORDER.take(places, mode="clip")
    if len(others := np.flatnonzero(_STANDARD[parents] != names)):
        declared = {pack(mod.res_id.name): mod.parent_comp_id for mod in structure.mod_residues}
        of_name = {}
        other_names = names[others].tolist()
        for name in set(other_names):
            variant_of = force_fields.amino_acid_of(unpack(name))
            if variant_of and not force_fields.is_variant(
                unpack(name),
                map(unpack, np.unique(atoms.name[atoms.residue_name == name]).tolist()),
                is_atom_record=bool(is_atom_record[names == name].any()),
            ):
                variant_of = None
            of_name[name] = _parent(name, declared.get(name), variant_of)
        parents[others] = [of_name[name] for name in other_names]
    return parents.astype(np.int8)


@functools.lru_cache(maxsize=10_000)
def _parent(packed: int, declared: str | None, variant_of: str | None) -> int:
    name = unpack(packed)
    known = gemmi.find_tabulated_residue(name)
    letter = known.one_letter_code.upper() if known and known.is_amino_acid() else ""
    tabulated = (NAME_OF_LETTER.get(letter), _UNCODED_PARENTS.get(letter))
    for parent in (name, declared, variant_of, *tabulated):
        if parent in AMINO_ACIDS:
            return PARENTS.index(parent)
    return NO_PARENT


def _standardize_atoms(atoms: Atoms, parent: np.ndarray) -> None:
    """Give the atoms of amino acids the archive's names, and the elements that those imply."""
    is_odd = (atoms.element > 0xFF) | (atoms.element == _UNKNOWN_ELEMENT)
    is_odd |= (atoms.name == pack("CD")) & (parent == _ISOLEUCINE)[atoms.residue]
    # A chain's last residue has no atom O if a force field names its two oxygens alike.
    lacks_oxygen = parent != NO_PARENT
    lacks_oxygen[atoms.residue[atoms.name == pack("O")]] = False
    if lacks_oxygen.any():
        is_odd |= lacks_oxygen[atoms.residue] & np.isin(atoms.name, _TERMINAL_OXYGENS)
    odd = np.flatnonzero(is_odd)
    for index in odd[parent[atoms.residue[odd]] != NO_PARENT].tolist():
        residue_name, written = unpack(atoms.residue_name[index]), unpack(atoms.name[index])
        amino_acid = PARENTS[parent[atoms.residue[index]]]
        # A modified residue's own atoms can have any name and element.
        if amino_acid in (residue_name, force_fields.amino_acid_of(residue_name)) and (
            standard := force_fields.standard_atom(amino_acid, written)
        ):
            atoms.name[index], atoms.element[index] = map(pack, standard)


def _is_in_peptide(
    atoms: Atoms, is_alpha_carbon: np.ndarray, is_atom_record: np.ndarray
) -> np.ndarray:
    """For each residue, whether it is in a bonded run that is not all HETATM, as a ligand is."""
    residue = atoms.residue[is_alpha_carbon]
    steps = np.linalg.norm(np.diff(atoms.position[is_alpha_carbon], axis=0), axis=1)
    starts_run = np.ones(len(is_atom_record), bool)
    starts_run[residue[1:][(steps < MAX_STEP) & (np.diff(residue) == 1)]] = False
    run = np.cumsum(starts_run)
    return ((np.bincount(run) > 1) & (np.bincount(run, is_atom_record) > 0))[run]


def _check_not_merged(residues: Residues, alpha_carbon_residues: np.ndarray) -> None:
    """gemmi merges residues that have one chain and number, which would give false matches."""
    repeated = alpha_carbon_residues[1:][alpha_carbon_residues[1:] == alpha_carbon_residues[:-1]]
    for index in repeated[residues.is_in_protein[repeated]][:1]:
        raise ValueError(
            f"chain {unpack(residues.chain[index])!r} has {unpack(residues.name[index])} "
            f"{residues.number[index]} twice; give each chain its own id, and each model its own "
            "MODEL record"
        )
