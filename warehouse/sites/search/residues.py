"""Residues as we print them and as people type them: `HIS 57 A-2`, `A57`, `57/A` or `A57-59`."""

import re
from typing import Any

from warehouse.basics.chemistry import AMINO_ACIDS
from warehouse.basics.errors import WarehouseError
from warehouse.basics.residue_labels import WILDCARD_ROLES, chain_label, residue_label
from warehouse.ingest.formats.sites import Rows, name_and_role, parse_role, residue_key
from warehouse.sites.search.residue_spellings import Reading, range_ends, readings

MAX_ITEM_LENGTH = 100

_ROLE = re.compile(
    r"[ :/=]+(catalytic|modified|cofactor\w*(?:[ -]binding)?|main[ _-]?chain)$", re.I
)


def parse_residues(text: str, structure_id: str, residues: Rows, copies: Rows) -> Rows:
    """Rows of a template table, from a structure's rows of `residues` and `symmetry_copies`."""
    items = [" ".join(item.split()) for item in re.split("[,;+\n]", text.replace("−", "-"))]
    items = [re.sub(" ?/ ?", "/", item) for item in items]
    if not any(items):
        raise WarehouseError("no residues given; write them like: HIS 57 A, ASP 102 A, SER 195 A")
    structure = _Structure(structure_id, residues, copies)
    rows = []
    for item in filter(None, items):
        role = _ROLE.search(item)
        for row in structure.named_by(item[: role.start()] if role else item):
            rows.append(row | name_and_role(row["residue_name"], role and parse_role(role[1])))
    return rows


class _Structure:
    """Finds rows of `residues`, and gives them the chain and the name that were typed."""

    def __init__(self, structure_id: str, residues: Rows, copies: Rows) -> None:
        self.structure_id = structure_id
        self.residues = residues
        self.own_chains = {row["chain"]: row["chain"] for row in residues}
        copied = {chain_label(row["chain"], row["symmetry_copy"]): row["chain"] for row in copies}
        self.chains = copied | self.own_chains  # by label
        self.by_number: dict[int, Rows] = {}
        for row in residues:
            self.by_number.setdefault(row["residue_number"], []).append(row)

    def named_by(self, text: str) -> Rows:
        found = []
        if len(text) <= MAX_ITEM_LENGTH:
            found = self._meanings(text) or self._ranges(text) or self._misnamed(text)
        if not found:
            raise WarehouseError(
                f"{text!r} is not a residue of {self.structure_id}; "
                "write residues with commas between them, like: HIS 57 A, Asp102, A195 or A57-59. "
                "A single letter is a chain, not an amino acid"
            )
        if len(found) > 1:
            options = ", ".join(residue_label(rows[0]) for rows in found)
            raise WarehouseError(f"{text!r} needs a chain; {self.structure_id} has {options}")
        return found[0]

    def _meanings(self, text: str) -> list[Rows]:
        """Each single residue that `text` can be. Case counts only where it makes a difference."""
        for ignore_case in (False, True):
            for group in readings(text):
                found = [
                    row | {"residue_name": reading.name or row["residue_name"]}
                    for reading in group
                    for row in self._at(reading, ignore_case)
                    if reading.name in (None, *WILDCARD_ROLES)
                    or {row["residue_name"], row["parent_name"]} & {*str(reading.name).split("/")}
                ]
                if found:
                    return _distinct(found)
        return []

    def _misnamed(self, text: str) -> list[Rows]:
        """The name may be that of a second conformer. If not, cutting says what is there."""
        for reading in (reading for group in readings(text) for reading in group):
            is_name = str(reading.name).split("/")[0] in AMINO_ACIDS or (
                reading.name and reading.chain
            )
            if is_name and (found := self._at(reading, ignore_case=False)):
                return _distinct([row | {"residue_name": reading.name} for row in found])
        return []

    def _at(self, reading: Reading, ignore_case: bool) -> Rows:
        fold = str.upper if ignore_case else str
        chains = self.own_chains
        if reading.chain is not None:
            chains = {k: own for k, own in self.chains.items() if fold(k) == fold(reading.chain)}
        return [
            row | {"chain": label}
            for row in self.by_number.get(reading.number, [])
            if fold(row["insertion_code"]) == fold(reading.insertion_code)
            for label, chain in chains.items()
            if chain == row["chain"]
        ]

    def _ranges(self, text: str) -> list[Rows]:
        """Each stretch of one chain that `text` can be, with any inserted residues."""
        for start, end in range_ends(text):
            stretches = [
                self._between(first, last)
                for (first,) in self._meanings(start)
                for (last,) in self._meanings(end)
                if first["chain"] == last["chain"]
                and first["residue_index"] <= last["residue_index"]
            ]
            if stretches:
                return stretches
        return []

    def _between(self, first: dict[str, Any], last: dict[str, Any]) -> Rows:
        return [
            row | {"chain": first["chain"]}
            for row in self.residues
            if first["residue_index"] <= row["residue_index"] <= last["residue_index"]
            and row["chain"] == self.chains[first["chain"]]
        ]


def _distinct(found: Rows) -> list[Rows]:
    """One for each place. The protein's residues go before ligands that are numbered like them."""
    places: dict[tuple, Rows] = {}
    for row in [row for row in found if row["sequence_position"]] or found:
        places.setdefault(residue_key(row), [row])
    return list(places.values())
