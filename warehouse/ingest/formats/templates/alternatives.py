"""Let a template's residue be any of several, as in `SER/CYS 195 A`."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from warehouse.basics.chemistry import AMINO_ACIDS
from warehouse.basics.equivalents import EQUIVALENT, equivalents, room_for
from warehouse.ingest.formats.templates.template import TemplateAtom


def with_alternatives(
    atoms: Sequence[TemplateAtom], alternatives: Mapping[int, Sequence[str]]
) -> list[TemplateAtom]:
    """Of each `template_residue` that has any, keep the atoms that have equivalents in all."""
    kept = {atom: atom for atom in atoms if atom.template_residue not in alternatives}
    for residue, others in alternatives.items():
        own = [atom for atom in atoms if atom.template_residue == residue]
        rest = [atom[-4:-1] for atom in atoms if atom.template_residue != residue]
        names, taken = [own[0].residue_name, *others], Counter[tuple[str, ...]]()
        check_alternatives(names)
        # Where only one of two ends can stay, it is the one that faces the other residues.
        own.sort(key=lambda atom: min((math.dist(atom[-4:-1], xyz) for xyz in rest), default=0))
        for atom in own:
            rivals = tuple(equivalents(names, atom.atom_name, atom.element)[names[0]])
            if taken[rivals] < room_for(names, atom.atom_name, atom.element):
                taken[rivals] += 1
                kept[atom] = as_alternative(atom, others)
        if not taken:
            raise ValueError(f"{'/'.join(names)} have none of the residue's atoms in common")
    return [kept[atom] for atom in atoms if atom in kept]


def as_alternative(atom: TemplateAtom, others: Sequence[str]) -> TemplateAtom:
    return atom._replace(match_mode=EQUIVALENT, other_residues="/".join(others), is_paired=False)


def check_alternatives(names: Sequence[str]) -> None:
    if len({name in AMINO_ACIDS for name in names}) > 1:
        raise ValueError(
            f"{'/'.join(names)}: alternatives are all amino acids, in three letters, or all ligands"
        )
