"""Some of M-CSA's reference structures are mutants, with alanine for their nucleophile."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from warehouse.enzymes.methods.roles import STABILISER, UNKNOWN_RESIDUE, main_role, takes_part

INERT = {"ALA", "LEU"}
_POLAR = {"ARG", "ASN", "ASP", "CYS", "GLN", "GLU", "HIS", "LYS", "SER", "THR", "TYR"}

Row = dict[str, Any]


def with_wild_types(rows: list[Row]) -> list[Row]:
    """Rows of `family_residues`, whose `family_residue_name` is what a working enzyme has."""
    suspects = defaultdict(list)
    for row in rows:
        if row["family_residue_name"] in INERT and not row["is_main_chain"]:
            suspects[row["family"], row["member"]].append(row)
    for members in suspects.values():
        own = {name for row in members if row["is_reference"] for name in row["accessions"]}
        name = _commonest(row for row in members if own.intersection(row["accessions"]))
        role = main_role(members[0]["roles"])
        if not name and takes_part(role):
            name = _commonest(members) or UNKNOWN_RESIDUE
        elif not name and role == STABILISER:
            name = _commonest(row for row in members if row["residue_name"] in ("ARG", "LYS"))
        for row in members if name else ():
            row["family_residue_name"] = name
    return rows


def _commonest(rows: Iterable[Row]) -> str | None:
    counts = Counter(row["residue_name"] for row in rows if row["residue_name"] in _POLAR)
    return max(counts, key=counts.__getitem__, default=None)
