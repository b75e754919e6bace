"""Residues as people type them: `HIS 57 A, ASP 102 A`, `A57,A102`, `A:57` or `57/A`."""

import re
from typing import Any

from warehouse.chemistry import AMINO_ACIDS
from warehouse.errors import WarehouseError
from warehouse.ingest.sites import Rows, parse_role

_ROLE = re.compile(
    r"[\s:/=]+(catalytic|modified|cofactor\w*(?:[ -]binding)?|main[ _-]?chain)$", re.I
)
_SEPARATOR = r"[\s:/.]"
_FORMS = [
    re.compile(form)
    for form in (
        rf"(?P<place>-?\d+[A-Za-z]?)(?:{_SEPARATOR}+(?P<chain>\w+))?",
        rf"(?P<chain>\w+?){_SEPARATOR}*(?P<place>-?\d+[A-Za-z]?)",
        r"(?P<place>-?\d+)(?P<chain>[A-Za-z]+)",
    )
]


def parse_residues(text: str, structure_id: str, residues: Rows) -> Rows:
    """Rows of a template table. Each item must name just one of the structure's `residues`."""
    by_place: dict[str, Rows] = {}
    for residue in residues:
        place = f"{residue['residue_number']}{residue['insertion_code']}"
        by_place.setdefault(place.upper(), []).append(residue)
    items = [item.strip() for item in re.split("[,;+]", text) if item.strip()]
    if not items:
        raise WarehouseError("no residues given; write them like: HIS 57 A, ASP 102 A, SER 195 A")
    return [_parse_item(item, by_place, structure_id) for item in items]


def _parse_item(item: str, by_place: dict[str, Rows], structure_id: str) -> dict[str, Any]:
    role = _ROLE.search(item)
    text = item[: role.start()] if role else item
    readings: list[tuple[str | None, str]] = [(None, text)]
    if named := re.fullmatch(r"([A-Za-z]{3}|\w+(?=\s+\S+\s+\S+$))[\s:/]*(.+)", text):
        is_name = named[1].upper() in AMINO_ACIDS
        readings = [(named[1].upper(), named[2]), *([] if is_name else readings)]
    for name, rest in readings:
        for form in _FORMS:
            if not (match := form.fullmatch(rest)):
                continue
            at_place = by_place.get(match["place"].upper(), [])
            found = [residue for residue in at_place if match["chain"] in (None, residue["chain"])]
            found = [residue for residue in found if residue["sequence_position"]] or found
            if len(chains := sorted({residue["chain"] for residue in found})) > 1:
                raise WarehouseError(
                    f"{item!r} needs a chain; {structure_id} has it in {', '.join(chains)}"
                )
            if found:
                return found[0] | {
                    "residue_name": name,
                    "role": parse_role(role[1] if role else "catalytic"),
                }
    raise WarehouseError(
        f"{item!r} is not a residue of {structure_id}; write residues like: HIS 57 A, ASP 102 A"
    )
