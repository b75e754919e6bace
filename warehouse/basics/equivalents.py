"""Which atoms stand for each other in residues that are alternatives, such as SER/CYS.

Residues with a functional group are laid side by side from its tip, as Asp's CG beside Glu's CD.
Others are laid side by side from the alpha carbon.
"""

from collections.abc import Sequence

from warehouse.basics.chemistry import AMINO_ACIDS, MAIN_CHAIN

EQUIVALENT = 9  # a match mode of our own
ION = "ion"  # stands for any atom that is named as its element

_FROM_TIP = {
    "SER": "OG CB",
    "THR": "OG1 CB",
    "CYS": "SG CB",
    "MET": "SD CG",
    "TYR": "OH CZ",
    "ASP": "OD1,OD2 CG CB",
    "GLU": "OE1,OE2 CD CG",
    "ASN": "OD1,ND2 CG CB",
    "GLN": "OE1,NE2 CD CG",
    "LYS": "NZ CE CD",
    "ARG": "NH1,NH2 CZ NE",
    "HIS": "ND1,NE2",
}
_AMIDES = {"ASN", "GLN"}


def equivalents(names: Sequence[str], atom: str, element: str) -> dict[str, list[str]]:
    """In each of the residues `names`, the atoms that stand for this one of the first."""
    if names[0] not in AMINO_ACIDS or atom in MAIN_CHAIN or not {*names} <= AMINO_ACIDS.keys():
        is_ion = names[0] not in AMINO_ACIDS and atom == element
        return {name: [ION if is_ion else atom] for name in names}
    if {*names} <= _FROM_TIP.keys():
        rows = [[row.split(",") for row in _FROM_TIP[name].split()] for name in names]
    else:
        sides = (AMINO_ACIDS[name].side_chain for name in names)
        rows = [[[a for a in side if a[1] == letter] for letter in "BGDEZH"] for side in sides]
    beside: Sequence[list[str]] = next(
        (row for row in zip(*rows, strict=False) if atom in row[0]), [[]] * len(names)
    )
    if {*names} <= _AMIDES:  # their ends are of two elements
        beside = [[other for other in atoms if other[0] == element] for atoms in beside]
    return dict(zip(names, beside, strict=True))


def room_for(names: Sequence[str], atom: str, element: str) -> int:
    """How many of the atoms that are equivalent to this one a template can have."""
    found = equivalents(names, atom, element)
    # Histidine binds through one nitrogen or the other, where a carboxylate can use both oxygens.
    return min(1 if atoms == ["ND1", "NE2"] else len(atoms) for atoms in found.values())
