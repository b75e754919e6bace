"""M-CSA's own files (Ribeiro et al. 2018): the API's JSON, and the two flat files."""

import csv
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from warehouse.errors import InputError
from warehouse.ids import to_structure_id
from warehouse.ingest.files import format_suffix, open_text, read_text
from warehouse.ingest.sheets import BINARY_SUFFIXES
from warehouse.ingest.sites import Rows, mcsa_family
from warehouse.ingest.tabular import normal_name, whole_number

_CURATED = ["m_csa_id", "uniprot_ids", "pdb", "ec"]
_LITERATURE = ["pdb_id", "site_number", "residue_type", "chain_id", "residue_number"]
_CURATED_WIDTH, _LITERATURE_WIDTH = 10, 8  # the cells of a row that are read


class Residue(NamedTuple):
    family: str
    pdb_id: str
    chain: str
    number: int  # the author's
    name: str
    role: str
    copy: str = ""  # tells apart a homologue's sites, which have a chain each
    is_curated: bool = True


def is_mcsa_file(path: Path) -> bool:
    suffix = format_suffix(path.name)
    return suffix == ".json" or (suffix not in BINARY_SUFFIXES and _flat_header(path) is not None)


def read_mcsa(path: Path) -> dict[tuple[str, str], Rows]:
    """The rows of each site, by (structure_id, site_id)."""
    flat = None if format_suffix(path.name) == ".json" else _flat_header(path)
    residues = list(_flat_residues(path, *flat) if flat else _json_residues(path))
    if not residues:
        raise InputError(path, "it lists no residue of a PDB entry")
    sites: dict[tuple[str, str], dict[tuple, dict[str, Any]]] = {}
    for residue in residues:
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
    """A homologue's site is complete only with the residues of the curated one, unmutated."""

    def names(rows: Rows) -> list[str]:
        return sorted(row["residue_name"] for row in rows if row["role"] != "main_chain")

    curated = {
        rows[0]["family"]: rows for rows in sites.values() if rows[0]["evidence"] == "literature"
    }
    for rows in sites.values():
        reference = curated.get(rows[0]["family"], [])
        is_complete = len(rows) == len(reference) and names(rows) == names(reference)
        for row in rows:
            row["is_complete"] = is_complete or row["evidence"] == "literature"


def _role(location: str, functions: set[str]) -> str:
    if location.startswith("main"):
        return "main_chain"
    if location.startswith(("post_translation", "ptm")):
        return "modified"
    return "cofactor_binding" if functions == {"metal ligand"} else "catalytic"


def _flat_header(path: Path) -> tuple[str, list[str]] | None:
    """The separator and header of a flat file."""
    with open_text(path) as text:
        line = text.readline(1000)
    for separator in ",;\t":
        header = [normal_name(cell) for cell in line.split(separator)]
        if header[:4] == _CURATED or (header[:5] == _LITERATURE and "literature_entry" in header):
            return separator, header
    return None


def _flat_residues(path: Path, separator: str, header: list[str]) -> Iterator[Residue]:
    is_literature = header[:5] == _LITERATURE
    width = max(len(header), _LITERATURE_WIDTH if is_literature else _CURATED_WIDTH)
    reader = csv.reader(io.StringIO(read_text(path), newline=None), delimiter=separator)
    next(reader)
    functions: dict[tuple, set[str]] = {}
    try:
        for cells in reader:
            if not any(cells):
                continue
            if len(cells) < width:  # longer rows are compounds with commas in their names
                raise ValueError("the file is truncated: this row stops short")
            if is_literature:
                pdb_id, site, name, chain, number, location = cells[:6]
                role = "catalytic" if location in ("S", "U") else "main_chain"
                family = f"CSA_{cells[7]}"  # this file gives no M-CSA id
                yield Residue(family, pdb_id, chain, _number(number), name, role, site.lstrip("0"))
            elif cells[4] == "residue":
                family, _, pdb_id, _, _, name, chain, number, location, function = cells[:10]
                # A second letter numbers a symmetry copy of the chain.
                key = (family, pdb_id, chain[:1], _number(number), name, location)
                functions.setdefault(key, set()).add(function)
    except (ValueError, csv.Error) as error:
        raise InputError(path, f"line {reader.line_num}: {error}") from error
    for (family, pdb_id, chain, number, name, location), found in functions.items():
        yield Residue(family, pdb_id, chain, number, name, _role(location, found))


def _number(text: str) -> int:
    try:
        return whole_number(text)
    except ValueError:
        raise ValueError(f"the residue number is {text!r}") from None


def _text(record: dict[str, Any], key: str) -> str:
    if not isinstance(record[key], str):
        raise ValueError(f"{key} is {record[key]!r}")
    return record[key]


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
                    )
    except json.JSONDecodeError as error:
        raise InputError(path, f"truncated or malformed JSON ({error})") from error
    except (KeyError, TypeError, AttributeError, ValueError, RecursionError) as error:
        raise InputError(path, f"not M-CSA's JSON of residues or entries ({error!r})") from error
