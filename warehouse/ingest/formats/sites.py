"""Tables that list residues: annotated sites, and templates to be cut from structures."""

import re
from pathlib import Path
from typing import Any

from warehouse.basics.chemistry import NAME_OF_LETTER
from warehouse.basics.errors import InputError
from warehouse.basics.ids import to_structure_id
from warehouse.basics.residue_labels import WILDCARD_ROLES, chain_label, without_copy
from warehouse.ingest.formats.spreadsheets.tabular import (
    Field,
    means_nothing,
    normal_name,
    read_rows,
    truth,
    whole_number,
)

# Each role, under our name and under those of EzCatDB and Kato & Nagano.
_ROLES = {
    "catalytic": "catalytic",
    "cofactorbinding": "cofactor_binding",
    "cofactor": "cofactor_binding",
    "modified": "modified",
    "mainchain": "main_chain",
    "mainchaincatalytic": "main_chain",
}


def mcsa_family(number: int) -> str:
    return f"M{number:04d}"


def parse_role(text: str) -> str:
    word = re.sub("_|site|residues?", "", normal_name(text))
    if word not in _ROLES:
        raise ValueError("catalytic, cofactor_binding, modified or main_chain")
    return _ROLES[word]


def name_and_role(name: str | None, role: str | None) -> dict[str, str | None]:
    """The name that a residue must have, if any, and its role, from what was written."""
    if name in WILDCARD_ROLES:
        return {"residue_name": None, "role": role or WILDCARD_ROLES[name]}
    return {"residue_name": name, "role": role or "catalytic"}


def _structure_id(text: str) -> str:
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+|\d{1,2}-[A-Z][a-z]{2}", text):
        raise ValueError("an id; a spreadsheet has turned it into a number or a date")
    return to_structure_id(text)


def _family(text: str) -> str:
    return text.upper() if re.fullmatch(r"m\d{4}", text) else text


def _residue_number(text: str) -> tuple[int, str]:
    """The number, and the insertion code if it is joined on, as in `60A`."""
    code = text[-1] if text[-1].isalpha() else ""
    return whole_number(text.removesuffix(code)), code


def _insertion_code(text: str) -> str:
    if means_nothing(text):
        return ""
    if len(text) > 1:
        raise ValueError("one letter")
    return text


def _symmetry_copy(text: str) -> int:
    number = 1 if means_nothing(text) else whole_number(text)
    if number < 1:
        raise ValueError("1 for the file's own chain, or more")
    return number


def _residue_name(text: str) -> str:
    return NAME_OF_LETTER.get(text.upper(), text.upper())


_RESIDUE_FIELDS = {
    "structure_id": Field(_structure_id, aliases=("pdb_id", "pdb", "pdbid", "structure")),
    "family": Field(_family, aliases=("rlcp", "rlcp_class")),
    "chain": Field(default="", aliases=("chain_id",)),
    "symmetry_copy": Field(_symmetry_copy, 1),
    "residue_number": Field(_residue_number, aliases=("resnum", "resi")),
    "insertion_code": Field(_insertion_code, "", ("icode",)),
    "residue_name": Field(_residue_name, None, ("resname", "resn")),
    "role": Field(parse_role, None, ("kind",)),
}
_SITE_FIELDS = _RESIDUE_FIELDS | {
    "site_id": Field(default=None, aliases=("site",)),
    "is_complete": Field(truth, True, ("complete",)),
    "evidence": Field(default=None),
}
_TEMPLATE_FIELDS = {
    "template_id": Field(aliases=("template",)),
    **_RESIDUE_FIELDS,
    "family": _RESIDUE_FIELDS["family"]._replace(default=None),
    "enzyme_name": Field(default=None),
    "ec": Field(default=None, aliases=("ec_number",)),
}

Rows = list[dict[str, Any]]


def read_sites(path: Path) -> dict[tuple[str, str], Rows]:
    """The rows of each site, by (structure_id, site_id).

    Without a `site_id`, the residues of one family in one chain are taken as one site.
    """
    sites: dict[tuple[str, str], Rows] = {}
    residues = _read_residues(path, _SITE_FIELDS)
    _name_sites([row for row in residues if not row["site_id"]])
    for row in residues:
        sites.setdefault((row["structure_id"], row["site_id"]), []).append(row)
    return {
        key: _checked(path, f"site {key[1]}", rows, ("family", "is_complete"))
        for key, rows in sites.items()
    }


def _name_sites(rows: Rows) -> None:
    """A copy's residues join its chain's site, unless they repeat that site."""
    places: dict[tuple[str, str, str], set[tuple]] = {}
    for row in rows:
        key = row["structure_id"], row["family"], row["chain"]
        places.setdefault(key, set()).add(residue_key(row)[1:])
    for row in rows:
        structure_id, family, chain = row["structure_id"], row["family"], row["chain"]
        original = places.get((structure_id, family, without_copy(chain)))
        if original and original != places[structure_id, family, chain]:
            chain = without_copy(chain)
        row["site_id"] = f"{family}_{chain}"


def read_template_residues(path: Path) -> dict[str, Rows]:
    """The rows of each template, by template_id."""
    templates: dict[str, Rows] = {}
    for row in _read_residues(path, _TEMPLATE_FIELDS):
        templates.setdefault(row["template_id"], []).append(row)
    return {
        name: _checked(path, f"template {name}", rows, ("family", "structure_id"))
        for name, rows in templates.items()
    }


def residue_key(row: dict[str, Any]) -> tuple[str, int, str]:
    return row["chain"], row["residue_number"], row["insertion_code"]


def _read_residues(path: Path, fields: dict[str, Field]) -> Rows:
    rows = read_rows(path, fields)
    for row in rows:
        row["residue_number"], joined_code = row["residue_number"]
        row["insertion_code"] = row["insertion_code"] or joined_code
        row["chain"] = chain_label(row["chain"], row.pop("symmetry_copy"))
        row |= name_and_role(row["residue_name"], row["role"])
    return rows


def _checked(path: Path, name: str, rows: Rows, shared: tuple[str, ...]) -> Rows:
    """`rows` less repeats. They must agree on the `shared` columns, and on each residue's name."""
    distinct: dict[tuple, dict[str, Any]] = {}
    for row in rows:
        twin = distinct.setdefault((*residue_key(row), row["role"]), row)
        for other, column in [*((rows[0], column) for column in shared), (twin, "residue_name")]:
            if row[column] != other[column]:
                raise InputError(
                    path,
                    f"line {row['line']}: {name} has {column} {row[column]} here, "
                    f"but {other[column]} on line {other['line']}",
                )
    return list(distinct.values())
