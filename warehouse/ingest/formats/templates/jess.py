"""Jess template files (Barker & Thornton 2003)."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import gemmi

from warehouse.basics.chemistry import AMINO_ACIDS, MAIN_CHAIN
from warehouse.basics.equivalents import EQUIVALENT
from warehouse.basics.errors import InputError, WarehouseError
from warehouse.basics.ids import to_pdb_id, to_structure_id
from warehouse.ingest.formats.files import read_bytes, read_text, strip_suffixes
from warehouse.ingest.formats.sites import mcsa_family
from warehouse.ingest.formats.templates.jess_residues import (
    jess_places,
    residue_remarks,
    with_remarks,
)
from warehouse.ingest.formats.templates.template import Template, TemplateAtom

JESS_SUFFIXES = (".pdb", ".jess", ".qry", ".template")
MAX_JESS_BYTES = 2**20

_MATCH_MODES = {*range(-1, 9), *range(100, 108)}
_REMARK = re.compile(r"^REMARK[ \t]+(\w+)[ \t]+(\S.*?)\s*$", re.MULTILINE)
_STRUCTURE_OR_ATOM = re.compile(
    rb"^(?:(?P<mmcif>data_)|(?:ATOM  |HETATM)(?P<pdb>.{48}[ 0-9]{1,4}\.)?)", re.MULTILINE
)
_EC_NUMBER = re.compile(r"\d+(?:\.(?:n?\d+|-)){3}")


def is_structure(path: Path) -> bool:
    """Whether it is mmCIF, or its first atom has an occupancy where Jess has residue codes."""
    start = _STRUCTURE_OR_ATOM.search(read_bytes(path))
    return bool(start and start.lastgroup)


def read_jess(path: Path, name: str) -> Template:
    """Read a template. `name` is its path below the ingested folder, and gives its id."""
    text = read_text(path, MAX_JESS_BYTES).replace("\xa0", " ")
    lines = text.splitlines()
    atoms: list[TemplateAtom] = []
    residues: dict[str, int] = {}
    for number, line in enumerate(lines, start=1):
        if line.startswith(("ATOM", "HETATM")):
            try:
                atoms.append(_atom(line, residues.setdefault(line[20:27], len(residues) + 1)))
            except ValueError as error:
                raise InputError(path, f"line {number}: {error}") from error
    if not atoms:
        raise InputError(path, "not a Jess template: it has no ATOM lines")
    # Templates typed by people often have no END, but those that open this way do.
    if text.startswith("REMARK TEMPLATE") and not any(line.startswith("END") for line in lines):
        raise InputError(path, "the file is truncated: it has no END line")
    try:
        atoms = with_remarks(atoms, text)
        return Template(strip_suffixes(name, JESS_SUFFIXES), atoms, _details(text, path))
    except ValueError as error:
        raise InputError(path, str(error)) from error


def _atom(line: str, template_residue: int) -> TemplateAtom:
    if len(line) < 54:
        raise ValueError("the ATOM line is truncated: it ends before column 54")
    try:
        mode, number = int(line[6:11]), int(line[22:26])
        x, y, z = float(line[30:38]), float(line[38:46]), float(line[46:54])
        weight = float(line[60:66].strip() or 0)
    except ValueError:
        raise ValueError("not a Jess ATOM line: a number is not in its columns") from None
    others = line[54:60].replace(" ", "").upper()
    if mode not in _MATCH_MODES or not (others.isalpha() or not others):
        raise ValueError(
            "this looks like a structure, not a Jess template: columns 7-11 must hold a match "
            "mode (-1 to 8, or 100 to 107), and columns 55-60 only one-letter residue codes"
        )
    if not math.isfinite(x + y + z + weight) or weight < 0:
        raise ValueError("coordinates must be finite, and the weight must not be negative")
    name, residue_name = line[12:16].upper().replace("_", " "), line[17:20].strip().upper()
    if not name.strip():
        raise ValueError("the atom has no name in columns 13-16")
    return TemplateAtom(
        template_residue=template_residue,
        chain=line[20:22].strip(),
        residue_number=number,
        insertion_code=line[26].strip(),
        residue_name=residue_name,
        role=None,
        atom_name=name.strip(),
        element=_element(name, residue_name),
        match_mode=mode,
        other_residues=others,
        is_paired=False,
        weight=weight,
        x=x,
        y=y,
        z=z,
    )


def _element(name: str, residue_name: str) -> str:
    """As in a PDB file, only a two-letter element starts in the name's first column."""
    could_be_two = name[:2].isalpha() and residue_name not in AMINO_ACIDS
    if could_be_two and gemmi.Element(name[:2]).atomic_number:
        return name[:2]
    return name.lstrip(" 0123456789")[:1]


def _details(text: str, path: Path) -> dict[str, str | None]:
    remarks = {key.upper(): value for key, value in _REMARK.findall(text) if value != "None"}
    mcsa_id = remarks.get("MCSA_ID", "")
    return {
        "family": mcsa_family(int(mcsa_id)) if mcsa_id.isdecimal() else remarks.get("FAMILY"),
        "enzyme_name": remarks.get("ENZYME"),
        "ec": ",".join(_EC_NUMBER.findall(remarks.get("EC", ""))) or None,
        "source_structure_id": to_structure_id(remarks.get("PDB_ID", "")) or None,
        "uniprot_accession": remarks.get("UNIPROT_ID"),
        "origin": "jess",
        "source_path": str(path),
    }


def format_jess(template: Mapping[str, Any], atoms: Sequence[Mapping[str, Any]]) -> str:
    """The Jess file of a row of `templates` and its rows of `template_atoms`."""
    family, source = template["family"] or "", template["source_structure_id"] or ""
    remarks = {
        "ID": template["template_id"],
        **({"MCSA_ID": int(family[1:])} if re.fullmatch(r"M\d{4}", family) else {"FAMILY": family}),
        "PDB_ID": to_pdb_id(source) or source,
        "UNIPROT_ID": template["uniprot_accession"],
        "EC": template["ec"],
        "ENZYME": template["enzyme_name"],
    }
    lines = [
        f"REMARK {key} {' '.join(str(value).split())}" for key, value in remarks.items() if value
    ]
    places = jess_places(atoms)
    lines += residue_remarks(atoms, places)
    for atom in atoms:
        name, residue = atom["atom_name"], atom["residue_name"]
        name = name if len(name) > 3 or len(atom["element"]) > 1 else f" {name}"
        mode, others = _mode_and_letters(atom)
        chain, number = places[atom["template_residue"]]
        line = (
            f"ATOM  {mode:5d} {name:4}Z{residue:>3.3}{chain:>2}{number:4d}"
            f"    {atom['x']:8.3f}{atom['y']:8.3f}{atom['z']:8.3f}"
            f"{others.ljust(5):>6}{atom['weight']:5.2f} "
        )
        if len(line) != 66:
            raise WarehouseError(
                f"atom {atom['atom_name']} of {residue} does not fit Jess's columns"
            )
        lines.append(line)
    return "\n".join(["REMARK TEMPLATE", *lines, "END", ""])


def _mode_and_letters(atom: Mapping[str, Any]) -> tuple[int, str]:
    """For alternatives, the mode that comes nearest; a remark says the rest."""
    mode, others, names = atom["match_mode"], atom["other_residues"], [atom["residue_name"]]
    if mode == EQUIVALENT:
        is_side_chain = names[0] in AMINO_ACIDS and atom["atom_name"] not in MAIN_CHAIN
        mode = (3 if atom["element"] == "C" else 1) if is_side_chain else 0
        others, names = "", [*others.split("/"), *names]
    return mode, others or "".join(AMINO_ACIDS[n].letter for n in names if n in AMINO_ACIDS)[:5]
