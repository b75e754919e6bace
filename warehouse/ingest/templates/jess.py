"""Jess template files (Barker & Thornton 2003)."""

import math
import re
from pathlib import Path

import gemmi

from warehouse.chemistry import AMINO_ACIDS
from warehouse.errors import InputError
from warehouse.ids import to_structure_id
from warehouse.ingest.files import read_text, strip_suffixes
from warehouse.ingest.sites import mcsa_family
from warehouse.ingest.templates.template import Template, TemplateAtom

JESS_SUFFIXES = (".pdb", ".jess", ".qry", ".template")
MAX_JESS_BYTES = 2**20

_MATCH_MODES = {*range(-1, 9), *range(100, 108)}
_REMARK = re.compile(r"^REMARK[ \t]+(\w+)[ \t]+(\S.*?)\s*$", re.MULTILINE)
_EC_NUMBER = re.compile(r"\d+(?:\.(?:n?\d+|-)){3}")


def read_jess(path: Path, name: str) -> Template:
    """Read a template. `name` is its path below the ingested folder, and gives its id."""
    text = read_text(path, MAX_JESS_BYTES)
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
        *(template_residue, line[20:22].strip(), number, line[26].strip(), residue_name, None),
        *(name.strip(), _element(name, residue_name), mode, others, False, weight, x, y, z),
    )


def _element(name: str, residue_name: str) -> str:
    """As in a PDB file, only a two-letter element starts in the name's first column."""
    if name[:2].isalpha() and residue_name not in AMINO_ACIDS:
        if gemmi.Element(name[:2]).atomic_number:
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
