"""M-CSA's own files (Ribeiro et al. 2018): the API's JSON, and the two flat files."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from warehouse.basics.errors import InputError
from warehouse.basics.ids import to_structure_id
from warehouse.basics.residue_labels import chain_label, without_copy
from warehouse.ingest.formats.files import format_suffix, read_text
from warehouse.ingest.formats.sites import Rows, mcsa_family
from warehouse.ingest.formats.spreadsheets.delimited import Row
from warehouse.ingest.formats.spreadsheets.sheets import open_sheets
from warehouse.ingest.formats.spreadsheets.tabular import (
    Field,
    field_positions,
    normal_name,
    read_rows,
    whole_number,
)

# Columns by which each flat file is known.
_CURATED, _LITERATURE = {"m_csa_id", "uniprot_ids"}, {"site_number", "literature_entry"}
_CURATED_FIELDS = {
    "m_csa_id": Field(),
    "pdb": Field(),
    "residue_reactant_product_cofactor": Field(aliases=("kind",)),
    "pdb_code": Field(),  # the residue's name
    "chain_kegg_compound": Field(aliases=("chain",)),
    "resid_chebi_id": Field(aliases=("resid",)),
    "function_location_name": Field(aliases=("location",)),
    "role": Field(),
}
_LITERATURE_FIELDS = {
    "pdb_id": Field(),
    "site_number": Field(whole_number),
    "residue_type": Field(),
    "chain_id": Field(default=""),
    "residue_number": Field(whole_number),
    "chemical_function": Field(str.upper),
    "literature_entry": Field(),
}


class Residue(NamedTuple):
    family: str
    pdb_id: str
    chain: str  # as M-CSA names it; the view mcsa_chains finds it in the structure
    number: int  # the author's
    name: str
    role: str
    copy: str = ""  # tells apart a homologue's sites, which have a chain each
    is_curated: bool = True
    assembly_chain: str = ""  # the JSON gives it beside the author's


def read_mcsa(path: Path) -> dict[tuple[str, str], Rows] | None:
    """The rows of each site, by (structure_id, site_id). None unless the file is M-CSA's."""
    if not (read := _reader(path)):
        return None
    residues = list(read(path))
    if not residues:
        raise InputError(path, "it lists no residue of a PDB entry")
    sites: dict[tuple[str, str], dict[tuple, dict[str, Any]]] = {}
    for residue in _in_assembly(residues):
        structure_id = to_structure_id(residue.pdb_id)
        site_id = "_".join(filter(None, [residue.family, residue.copy]))
        site = sites.setdefault((structure_id, site_id), {})
        site[residue.chain, residue.number, residue.role] = {
            "structure_id": structure_id,
            "site_id": site_id,
            "family": residue.family,
            "chain": residue.chain,
            "residue_number": residue.number,
            "insertion_code": "",
            "residue_name": residue.name.upper(),
            "role": residue.role,
            "is_complete": True,
            "evidence": "literature" if residue.is_curated else "homology",
        }
    found = {key: list(rows.values()) for key, rows in sites.items()}
    _mark_partial_homologues(found)
    return found


def _mark_partial_homologues(sites: dict[tuple[str, str], Rows]) -> None:
    """A homologue's site is complete only with the residues of the curated one, unmutated.

    It is listed chain by chain, so it is never complete if the curated one spans several.
    """

    def names(rows: Rows) -> list[str]:
        return sorted(row["residue_name"] for row in rows if row["role"] != "main_chain")

    curated = {
        rows[0]["family"]: rows for rows in sites.values() if rows[0]["evidence"] == "literature"
    }
    for rows in sites.values():
        reference = curated.get(rows[0]["family"], [])
        is_complete = len(rows) == len(reference) and names(rows) == names(reference)
        is_complete &= len({row["chain"] for row in reference}) == 1
        for row in rows:
            row["is_complete"] = is_complete or row["evidence"] == "literature"


def _role(location: str, functions: set[str]) -> str:
    location = normal_name(location)
    if location.startswith(("main", "n_term", "c_term")):
        return "main_chain"
    if location.startswith(("post_translation", "ptm")):
        return "modified"
    return "cofactor_binding" if functions == {"metal ligand"} else "catalytic"


def _assembly_chain(name: str) -> str:
    """M-CSA writes the second and third copies of chain A as AA and AB, or as A-2 and A-3."""
    if re.fullmatch(r"\w[A-Za-z]", name):
        return chain_label(name[0], ord(name[1].upper()) - ord("A") + 2)
    return name


def _in_assembly(residues: list[Residue]) -> list[Residue]:
    """The author's chain in the assembly's copy, unless it stands for several chains there."""
    names: dict[tuple, set[str]] = {}
    for residue in residues:
        if residue.assembly_chain:
            names.setdefault(residue[:3], set()).add(without_copy(residue.assembly_chain))

    def chain(residue: Residue) -> str:
        label = residue.assembly_chain
        if label in ("", residue.chain):
            return residue.chain
        if len(names[residue[:3]]) > 1:
            return label
        return residue.chain + label.removeprefix(without_copy(label))

    return [residue._replace(chain=chain(residue)) for residue in residues]


def _reader(path: Path) -> Callable[[Path], Iterator[Residue]] | None:
    if format_suffix(path.name) == ".json":
        return _json_residues
    with open_sheets(path) as sheets:
        for _, cells in (row for sheet in sheets for row in sheet.opening):
            names = set(map(normal_name, cells))
            if names >= _CURATED or names >= _LITERATURE:
                return _curated_residues if names >= _CURATED else _literature_residues
    return None


def _literature_residues(path: Path) -> Iterator[Residue]:
    for row in read_rows(path, _LITERATURE_FIELDS):
        yield Residue(
            f"CSA_{row['literature_entry'].lower()}",  # this file gives no M-CSA id
            row["pdb_id"],
            row["chain_id"],
            row["residue_number"],
            row["residue_type"],
            "catalytic" if row["chemical_function"] in ("S", "U") else "main_chain",
            str(row["site_number"] or ""),
        )


def _curated_residues(path: Path) -> Iterator[Residue]:
    """The file has a row for each function of a residue."""
    functions: dict[tuple, set[str]] = {}
    for line, cells in _curated_rows(path):
        family, pdb_id, kind, name, chain, number, location, function = cells
        if kind.lower() == "residue":
            try:
                key = (family.upper(), pdb_id, chain, _number(number), name, location)
            except ValueError as error:
                raise InputError(path, f"line {line}: {error}") from error
            functions.setdefault(key, set()).add(function.lower())
    for (family, pdb_id, chain, place, name, location), found in functions.items():
        yield Residue(family, pdb_id, _assembly_chain(chain), place, name, _role(location, found))


def _curated_rows(path: Path) -> Iterator[Row]:
    """The cells of `_CURATED_FIELDS`. Rows of compounds with commas in their names are too long."""
    with open_sheets(path) as sheets:
        sheet, (header_line, header) = next(
            (sheet, row)
            for sheet in sheets
            for row in sheet.opening
            if set(map(normal_name, row[1])) >= _CURATED
        )
        positions = field_positions(path, header, _CURATED_FIELDS)
        if missing := [name for name in _CURATED_FIELDS if name not in positions]:
            raise InputError(path, f"M-CSA's table has no column named {', '.join(missing)}")
        for line, cells in sheet.rows:
            if line <= header_line or not any(cells[1:]):
                continue
            if len(cells) <= max(positions.values()):
                raise InputError(path, f"line {line}: the file is truncated: this row stops short")
            yield line, [cells[position] for position in positions.values()]


def _number(text: str) -> int:
    try:
        return whole_number(text)
    except ValueError:
        raise ValueError(f"the residue number is {text!r}") from None


def _text(record: dict[str, Any], key: str) -> str:
    if not isinstance(record[key], str):
        raise ValueError(f"{key} is {record[key]!r}")
    return record[key].strip()


def _json_assembly_chain(at: dict[str, Any]) -> str:
    name = _text(at, "assembly_chain_name") if at.get("assembly_chain_name") else ""
    if not re.fullmatch(r"[\w-]*", name, re.ASCII):
        raise ValueError(f"assembly_chain_name is {name!r}")
    return name if name == _text(at, "chain_name") else _assembly_chain(name)


def _json_residues(path: Path) -> Iterator[Residue]:
    """From a list of residues or of entries, or one page of either."""
    try:
        content = json.loads(read_text(path))
        items = content.get("results", [content]) if isinstance(content, dict) else content
        for residue in (residue for item in items for residue in item.get("residues", [item])):
            functions = {role["function"] for role in residue.get("roles", [])}
            location = "ptm" if residue.get("ptm") else residue.get("function_location_abv") or ""
            for at in residue["residue_chains"]:
                if at["auth_resid"] is not None and at["code"]:
                    is_curated = at.get("is_reference", True)
                    yield Residue(
                        mcsa_family(int(residue["mcsa_id"])),
                        _text(at, "pdb_id"),
                        _text(at, "chain_name"),
                        _number(str(at["auth_resid"])),
                        _text(at, "code"),
                        _role(location, functions),
                        "" if is_curated else at["chain_name"],
                        is_curated,
                        _json_assembly_chain(at) if is_curated else "",
                    )
    except json.JSONDecodeError as error:
        raise InputError(path, f"truncated or malformed JSON ({error})") from error
    except (KeyError, TypeError, AttributeError, ValueError, RecursionError) as error:
        raise InputError(path, f"not M-CSA's JSON of residues or entries ({error!r})") from error
