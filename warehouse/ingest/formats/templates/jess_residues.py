"""What a Jess file's columns cannot say of a residue, kept in remarks that other programs skip.

    REMARK RESIDUE B 230 IS LYS 230 A-2       the residue that the ATOM lines call B 230
    REMARK PAIRED A 160 CD1 CD2 CE1 CE2       atoms that swap names together
    REMARK POSITION A 160 142                 its place along its chain
    REMARK ALTERNATIVES A 195 CYS/THR         residues that match by their equivalent atoms

The ranker reads which residues share a chain and how far apart along it they are.
"""

import itertools
import re
import string
from collections.abc import Mapping, Sequence
from typing import Any

from warehouse.basics.equivalents import EQUIVALENT
from warehouse.basics.residue_labels import residue_label
from warehouse.ingest.formats.templates.alternatives import as_alternative, check_alternatives
from warehouse.ingest.formats.templates.template import TemplateAtom

# Jess knows a residue by two letters of chain and four digits, and ignores insertion codes.
_CHAIN = re.compile("[A-Za-z0-9]{1,2}")
_NUMBERS = range(-999, 10_000)

_REMARK = re.compile(
    r"^REMARK\s+(RESIDUE|PAIRED|POSITION|ALTERNATIVES) +(\w{1,2}) +(-?\d+) +(\S.*?)\s*$",
    re.MULTILINE,
)
_POSITION = re.compile(r"-?[0-9]{1,9}")
_IDENTITY = re.compile(r"IS +(\S+) +(-?\d{1,9})(\S?)(?: +(.+))?")

Atoms = Sequence[Mapping[str, Any]]
Places = dict[int, tuple[str, int]]  # the chain and number of each template_residue


def jess_places(atoms: Atoms) -> Places:
    """A distinct place for each residue: its own, as far as that fits the columns."""
    residues = {atom["template_residue"]: atom for atom in atoms}
    names = dict.fromkeys(atom["chain"] for atom in atoms)
    spare = (letter for letter in string.ascii_uppercase if letter not in names)
    chains = {name: name if _CHAIN.fullmatch(name) else next(spare) for name in names}
    places: Places = {}
    for ordinal, atom in sorted(residues.items(), key=lambda item: item[1]["insertion_code"]):
        chain, own = chains[atom["chain"]], atom["residue_number"]
        numbers = itertools.chain(range(own, _NUMBERS.stop) if own in _NUMBERS else (), _NUMBERS)
        places[ordinal] = next((chain, n) for n in numbers if (chain, n) not in places.values())
    return places


def residue_remarks(atoms: Atoms, places: Places) -> list[str]:
    lines = []
    for ordinal, (chain, number) in sorted(places.items()):
        own = [atom for atom in atoms if atom["template_residue"] == ordinal]
        label = residue_label(own[0])
        if label != f"{own[0]['residue_name'][:3]} {number} {chain}":
            lines.append(f"REMARK RESIDUE {chain} {number} IS {label}")
        if paired := [atom["atom_name"] for atom in own if atom["is_paired"]]:
            lines.append(f"REMARK PAIRED {chain} {number} {' '.join(paired)}")
        if (position := own[0]["chain_position"]) is not None:
            lines.append(f"REMARK POSITION {chain} {number} {position}")
        if own[0]["match_mode"] == EQUIVALENT:
            lines.append(f"REMARK ALTERNATIVES {chain} {number} {own[0]['other_residues']}")
    return lines


def with_remarks(atoms: list[TemplateAtom], text: str) -> list[TemplateAtom]:
    """`atoms` as read from the ATOM lines, completed from the remarks in the file's `text`."""
    remarks = {(kind, chain, int(n)): rest for kind, chain, n, rest in _REMARK.findall(text)}
    return [_completed(atom, remarks) for atom in atoms] if remarks else atoms


def _completed(atom: TemplateAtom, remarks: Mapping[tuple[str, str, int], str]) -> TemplateAtom:
    place = atom.chain, atom.residue_number
    paired = remarks.get(("PAIRED", *place), "").split()
    atom = atom._replace(is_paired=atom.atom_name in paired)
    if position := remarks.get(("POSITION", *place)):
        if not _POSITION.fullmatch(position):
            raise ValueError(f"REMARK POSITION needs a whole number, not {position!r}")
        atom = atom._replace(chain_position=int(position))
    if others := remarks.get(("ALTERNATIVES", *place), "").upper().replace("/", " ").split():
        check_alternatives([atom.residue_name, *others])
        atom = as_alternative(atom, others)
    if not (identity := _IDENTITY.fullmatch(remarks.get(("RESIDUE", *place), ""))):
        return atom
    name, number, code, chain = identity.groups("")
    return atom._replace(
        # A name that was edited in the ATOM lines stands.
        residue_name=name if name[:3] == atom.residue_name else atom.residue_name,
        residue_number=int(number),
        insertion_code=code,
        chain=chain,
    )
