"""What is known of each template: its activity, its residues' roles, and the rest of its site."""

import functools
from collections import defaultdict
from typing import Any

import pyarrow as pa

from warehouse.basics import ec
from warehouse.basics.residue_labels import WILDCARD_ROLES
from warehouse.compute.columns import run_slices
from warehouse.enzymes.methods.matches import Member, Template
from warehouse.enzymes.methods.roles import is_by_main_chain, main_role
from warehouse.enzymes.reference.activities import common_number, current_numbers
from warehouse.enzymes.reference.wild_types import INERT, with_wild_types
from warehouse.ingest.formats.enzyme.nomenclature import Nomenclature
from warehouse.ingest.formats.templates.families import family_residues
from warehouse.sites.matching.templates import Templates

_ROLES = {"cofactor_binding": "cofactor binding", "modified": "modified"}

Row = dict[str, Any]


class TemplateFacts:
    """Each template is looked up when it is first asked for."""

    def __init__(self, templates: Templates, nomenclature: Nomenclature) -> None:
        self._templates, self._nomenclature = templates, nomenclature
        self._rows = {
            name: row for row, name in enumerate(templates.rows["template_id"].to_pylist())
        }
        self._atoms = run_slices(templates.atoms["template_id"])
        self.of = functools.cache(self._describe)

    def _describe(self, template_id: str) -> Template:
        (row,) = self._templates.rows.slice(self._rows[template_id], 1).to_pylist()
        atoms = self._templates.atoms[self._atoms[template_id]].to_pylist()
        residues = {atom["template_residue"]: atom for atom in atoms[::-1]}
        family = _family(row["family"])
        listed = [r for r in family if r["structure_id"] == row["source_structure_id"]]
        own = [residues[number] for number in sorted(residues)]
        found = [_find(atom, listed, family) for atom in own]
        left_out = _left_out(own, found, listed)
        family_ec = common_number([r["family_ec"] for r in family[:1]], self._nomenclature)
        stated = current_numbers((row["ec"] or "").split(","), self._nomenclature)
        return Template(
            template_id,
            row["family"],
            stated or tuple(filter(None, [family_ec[:3]])),
            family_ec,
            row["source_structure_id"],
            tuple(map(_member, own, found)),
            tuple(left_out.values()),
            _layouts(row["family"], [*(r and r["member"] for r in found), *left_out]),
        )


def family_name(family: str, nomenclature: Nomenclature) -> str | None:
    """That of the enzyme in which M-CSA describes it."""
    number = common_number([row["family_ec"] for row in _family(family)[:1]], nomenclature)
    return nomenclature.name(ec.written(number)) if len(number) == 4 else None


@functools.cache
def _families() -> tuple[pa.Table, dict[str, slice]]:
    rows = family_residues()
    return rows, run_slices(rows["family"])


@functools.cache
def _family(name: str | None) -> list[Row]:
    rows, slices = _families()
    return with_wild_types(rows[slices[name]].to_pylist()) if name in slices else []


def _is_main_chain(atom: Row) -> bool:
    role = atom["role"] or WILDCARD_ROLES.get(atom["residue_name"])
    return role == "main_chain" or atom["match_mode"] >= 100


def _find(atom: Row, listed: list[Row], family: list[Row]) -> Row | None:
    """The family's residue: as listed for the template's structure, or the only one of its kind."""
    numbered = [row for row in listed if row["residue_number"] == atom["residue_number"]]
    if numbered:
        return min(numbered, key=lambda row: not atom["chain"].startswith(row["chain"]))
    alike = {
        row["member"]: row
        for row in family
        if row["is_reference"] and row["family_residue_name"] == atom["residue_name"]
        if not (row["is_main_chain"] or _is_main_chain(atom))
    }
    return next(iter(alike.values())) if len(alike) == 1 else None


def _member(atom: Row, row: Row | None) -> Member:
    position = atom["residue_number"] if atom["chain_position"] is None else atom["chain_position"]
    if row:
        return _listed_member(row, atom["chain"], position)
    role, is_main_chain = _ROLES.get(atom["role"]), _is_main_chain(atom)
    return Member(None, role, is_main_chain, atom["chain"], position)


def _listed_member(row: Row, chain: str, position: int) -> Member:
    role = main_role(row["roles"])
    is_main_chain = is_by_main_chain(row["is_main_chain"], role)
    variants = _variants(row["family"], row["member"])
    return Member(row["family_residue_name"], role, is_main_chain, chain, position, variants)


@functools.cache
def _variants(family: str, member: int) -> frozenset[str]:
    """What some protein has there in all of its structures. An inert one is a mutation."""
    by_protein = defaultdict(set)
    for row in _family(family):
        if row["member"] == member:
            by_protein[tuple(row["accessions"])].add(row["residue_name"])
    return frozenset(names.pop() for names in by_protein.values() if len(names) == 1) - INERT


def _left_out(atoms: list[Row], found: list[Row | None], listed: list[Row]) -> dict[int, Member]:
    """Those that lie in a chain of the template, by member."""
    pairs = [(atom, row) for atom, row in zip(atoms, found, strict=True) if row and row in listed]
    chains = {row["chain"]: atom["chain"] for atom, row in pairs[::-1]}
    taken = {row["member"] for _, row in pairs}
    return {
        row["member"]: _listed_member(row, chains[row["chain"]], row["chain_position"])
        for row in listed
        if row["member"] not in taken and row["chain"] in chains
    }


def _layouts(family: str | None, members: list[Any]) -> dict[tuple[int, ...], set[str]]:
    layouts = defaultdict(set)
    for (structure_id, _), positions in _positions(family).items():
        if all(member in positions for member in members):
            layouts[tuple(positions[member] for member in members)].add(structure_id)
    return layouts


@functools.cache
def _positions(family: str | None) -> dict[tuple[str, str], dict[int, int]]:
    """By structure and chain, and then by member."""
    positions: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    for row in _family(family):
        positions[row["structure_id"], row["chain"]][row["member"]] = row["chain_position"]
    return positions
