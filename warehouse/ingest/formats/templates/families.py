"""M-CSA's families: the catalytic residues of each reference enzyme, and of its homologues."""

import csv
import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from warehouse.basics.ids import to_structure_id
from warehouse.ingest.formats.sites import mcsa_family
from warehouse.ingest.formats.templates.package import cached_tables, package_folder

SCHEMA = pa.schema(
    {
        "family": pa.string(),
        "family_ec": pa.string(),
        "structure_id": pa.string(),
        "chain": pa.string(),
        "is_reference": pa.bool_(),
        "accessions": pa.list_(pa.string()),
        "member": pa.int32(),  # which of the family's residues, from 1
        "residue_name": pa.string(),
        "family_residue_name": pa.string(),
        "residue_number": pa.int32(),
        "chain_position": pa.int32(),  # in the chain's full sequence, from 1
        "is_main_chain": pa.bool_(),
        "roles": pa.list_(pa.string()),
    }
)

_HOMOLOGUES = "catalytic_residue_homologs_information.json"
_FAMILY_ECS = "MCSA_EC_mapping.json"
_SIFTS = "pdb_chain_enzyme.csv"
# The file gives the coronavirus main protease the number of another domain of its polyprotein.
_CORRECTED_ECS = {"830": "3.4.22.69"}
_MAIN_CHAIN = ("main", "main-N", "main-C", "N-term", "C-term")

Chain = tuple[str, str]  # structure id, and the author's chain


def family_residues() -> pa.Table:
    """One row per family, PDB chain and member that the chain has. Empty without the extra."""
    if not (package := package_folder()):
        return SCHEMA.empty_table()
    data = package / "data"
    sources = [data / name for name in (_HOMOLOGUES, _FAMILY_ECS, _SIFTS)]
    return cached_tables("families", ["residues"], sources, lambda: [_read(data)])[0]


def sifts_enzymes(wanted: Collection[str]) -> dict[Chain, list[tuple[str, str]]]:
    """Pairs of accession and EC number for these structures' chains. An unknown one is `?`."""
    entries = {structure_id[-4:]: structure_id for structure_id in wanted}
    found = defaultdict(list)
    if package := package_folder():
        with (package / "data" / _SIFTS).open(encoding="utf-8") as lines:
            for entry, chain, accession, ec in csv.reader(n for n in lines if n[:4] in entries):
                found[entries[entry], chain].append((accession, ec))
    return dict(found)


def _read(data: Path) -> pa.Table:
    families = json.loads((data / _HOMOLOGUES).read_bytes())
    ecs = json.loads((data / _FAMILY_ECS).read_bytes()) | _CORRECTED_ECS
    # A chain is listed again for each of its copies in the assembly.
    rows = {
        (int(number), row["structure_id"], row["chain"], row["member"]): row
        | {"family": mcsa_family(int(number)), "family_ec": ecs.get(number)}
        for number, chains in families.items()
        for row in _family_rows(chains)
    }
    sifts = sifts_enzymes({row["structure_id"] for row in rows.values()})
    for row in rows.values():
        pairs = sifts.get((row["structure_id"], row["chain"]), [])
        row["accessions"] = sorted({accession for accession, _ in pairs} - {"?", ""})
    return pa.Table.from_pylist([rows[key] for key in sorted(rows)], SCHEMA)


def _family_rows(chains: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Those of reference chains last, so that they prevail. Only a curated residue has roles."""
    members: dict[tuple[str, int], tuple[int, dict[str, Any]]] = {}
    curated = {}
    for name, chain in chains.items():
        for key, residue in chain["residues"].items():
            if "roles" in residue:
                place = chain["chain_name"], residue["resid"]
                curated[name, key] = members.setdefault(place, (len(members) + 1, residue))
    for name, chain in sorted(chains.items(), key=lambda item: item[1]["is_reference"]):
        for key, residue in chain["residues"].items():
            if residue["resid"] is None:  # a gap in the alignment
                continue
            _, origin, origin_key = residue.get("reference", (None, name, key))
            member, model = curated[origin, str(origin_key)]
            yield {
                "structure_id": to_structure_id(chain["pdb_id"]),
                "chain": chain["chain_name"],
                "is_reference": chain["is_reference"],
                "member": member,
                "residue_name": _name(residue),
                "family_residue_name": _name(model),
                "residue_number": residue["auth_resid"],
                "chain_position": residue["resid"],
                "is_main_chain": model["function_location_abv"] in _MAIN_CHAIN,
                "roles": [role for role in model["roles_summary"] if role],
            }


def _name(residue: dict[str, Any]) -> str:
    """A modified residue has its parent's name, or its own if it has no parent."""
    return ((residue["code"] == "X" and residue.get("ptm")) or residue["code"]).upper()
