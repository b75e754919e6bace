"""Facts about amino acids: their codes, atoms and frequencies."""

from typing import NamedTuple


class AminoAcid(NamedTuple):
    letter: str
    frequency: float  # roughly, in percent of residues in proteins
    side_chain: tuple[str, ...]  # heavy atoms
    paired: tuple[str, ...]  # atoms whose names may be swapped by turning the group over


def _amino_acid(letter: str, frequency: float, side_chain: str, paired: str = "") -> AminoAcid:
    return AminoAcid(letter, frequency, tuple(side_chain.split()), tuple(paired.split()))


AMINO_ACIDS = {
    "ALA": _amino_acid("A", 8.3, "CB"),
    "ARG": _amino_acid("R", 5.0, "CB CG CD NE CZ NH1 NH2", "NH1 NH2"),
    "ASN": _amino_acid("N", 4.3, "CB CG OD1 ND2"),
    "ASP": _amino_acid("D", 5.8, "CB CG OD1 OD2", "OD1 OD2"),
    "CYS": _amino_acid("C", 1.4, "CB SG"),
    "GLN": _amino_acid("Q", 3.7, "CB CG CD OE1 NE2"),
    "GLU": _amino_acid("E", 6.5, "CB CG CD OE1 OE2", "OE1 OE2"),
    "GLY": _amino_acid("G", 7.6, ""),
    "HIS": _amino_acid("H", 2.4, "CB CG ND1 CD2 CE1 NE2"),
    "ILE": _amino_acid("I", 5.7, "CB CG1 CG2 CD1"),
    "LEU": _amino_acid("L", 9.0, "CB CG CD1 CD2"),
    "LYS": _amino_acid("K", 5.7, "CB CG CD CE NZ"),
    "MET": _amino_acid("M", 2.2, "CB CG SD CE"),
    "PHE": _amino_acid("F", 4.0, "CB CG CD1 CD2 CE1 CE2 CZ", "CD1 CD2 CE1 CE2"),
    "PRO": _amino_acid("P", 4.7, "CB CG CD"),
    "SER": _amino_acid("S", 6.0, "CB OG"),
    "THR": _amino_acid("T", 5.6, "CB OG1 CG2"),
    "TRP": _amino_acid("W", 1.4, "CB CG CD1 CD2 NE1 CE2 CE3 CZ2 CZ3 CH2"),
    "TYR": _amino_acid("Y", 3.6, "CB CG CD1 CD2 CE1 CE2 CZ OH", "CD1 CD2 CE1 CE2"),
    "VAL": _amino_acid("V", 7.1, "CB CG1 CG2"),
}
NAME_OF_LETTER = {acid.letter: name for name, acid in AMINO_ACIDS.items()}

MAIN_CHAIN = ("N", "CA", "C", "O")
HYDROGENS = ("H", "D")
WATERS = ("HOH", "DOD", "WAT", "H2O", "SOL", "TIP", "TIP3")  # in the archive and in force fields

_SELENIUM_REPLACES = {"MET": "SD", "CYS": "SG"}


def parent_atom_name(parent: str, atom_name: str) -> str | None:
    """The heavy atom of amino acid `parent` that an atom of a derivative stands for, if any."""
    if atom_name == "SE":
        return _SELENIUM_REPLACES.get(parent)
    is_shared = atom_name in (*MAIN_CHAIN, "OXT", *AMINO_ACIDS[parent].side_chain)
    return atom_name if is_shared else None
