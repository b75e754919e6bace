"""What AMBER, CHARMM and GROMACS call residues and atoms."""

import functools
from collections.abc import Iterable

from warehouse.basics.chemistry import AMINO_ACIDS, MAIN_CHAIN, parent_atom_name

# An amino acid in a given protonation or bonding state.
_COMMON_STATES = {
    **dict.fromkeys(("HID", "HIE", "HIP", "HSD", "HSE", "HSP"), "HIS"),
    **{"CYX": "CYS", "CYM": "CYS", "ASH": "ASP", "GLH": "GLU", "LYN": "LYS"},
}
_AMINO_ACID_OF = {
    **{name: name for name in AMINO_ACIDS},
    **_COMMON_STATES,
    **{"ARN": "ARG", "AR0": "ARG", "AS4": "ASP", "GL4": "GLU", "HSC": "HIS", "LSN": "LYS"},
    **{"LYP": "LYS", "CYN": "CYS", "TYM": "TYR"},
}

FOUR_LETTER_NAMES = frozenset(
    [
        *("HISA", "HISB", "HISD", "HISE", "HISH", "HISP", "HIS1", "HIS2", "CYS1", "CYS2", "CYSH"),
        *("LYSH", "LYSN", "ASPH", "ASPP", "GLUH", "GLUP", "ARGN", "ASN1"),
        *(terminus + name for terminus in "NC" for name in _AMINO_ACID_OF),
        *("TIP3", "TIP4", "TIP5", "SPCE", "POPC", "POPE", "POPG", "POPS", "DPPC", "DOPC", "DMPC"),
    ]
)
TERMINAL_OXYGENS = {"OT1": "O", "OC1": "O", "O1": "O", "OT2": "OXT", "OC2": "OXT", "O2": "OXT"}
IONS = {"SOD": "NA", "POT": "K", "CLA": "CL", "CAL": "CA", "CES": "CS", "LIT": "LI"}

_CAPS = {"CAY", "CY", "OY", "NT", "CAT"}  # CHARMM counts a chain's caps to its end residues


@functools.lru_cache(maxsize=10_000)
def amino_acid_of(name: str) -> str | None:
    """What a residue may be, by its name: HIS for HID, HISD and NHID."""
    readings = [name]
    if len(name) == 4:
        readings = [name[:3], name[1:]] if name[0] in "NC" else [name[:3]]
    return next(filter(None, map(_AMINO_ACID_OF.get, readings)), None)


def is_variant(name: str, atom_names: Iterable[str], *, is_atom_record: bool) -> bool:
    """Whether residues with these atoms are `amino_acid_of(name)`.

    Most of the names also belong to a ligand of the archive, such as HSE to homoserine.
    """
    if is_atom_record and name in _COMMON_STATES:
        return True
    amino_acid = amino_acid_of(name)
    assert amino_acid is not None
    heavy = set()
    for written in atom_names:
        atom, element = standard_atom(amino_acid, written) or (written, "")
        if element != "H":
            heavy.add(atom)
    whole = {*MAIN_CHAIN, *AMINO_ACIDS[amino_acid].side_chain}
    if len(name) == 4:  # no ligand of the archive has four letters
        return "CA" in heavy and (heavy <= {*whole, "OXT", *_CAPS} or heavy >= whole)
    return heavy - {"OXT"} == whole


@functools.lru_cache(maxsize=10_000)
def standard_atom(amino_acid: str, name: str) -> tuple[str, str] | None:
    """The archive's name for an atom of an amino acid, and its element."""
    if name.lstrip("123").startswith("H"):
        return name, "H"
    name = "CD1" if (amino_acid, name) == ("ILE", "CD") else TERMINAL_OXYGENS.get(name, name)
    return (name, name[0]) if parent_atom_name(amino_acid, name) == name else None
