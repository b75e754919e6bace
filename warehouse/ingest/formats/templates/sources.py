"""Where a library template lies in its source structure, by M-CSA's list of residues."""

from collections import defaultdict
from typing import NamedTuple

from warehouse.ingest.formats.templates.families import family_residues


class Listed(NamedTuple):
    chain: str
    residue_number: int
    chain_position: int
    is_reference: bool
    family_ec: str | None


class Sources:
    def __init__(self) -> None:
        rows = family_residues().select(["family", "structure_id", *Listed._fields]).to_pydict()
        self._listed: dict[tuple, list[Listed]] = defaultdict(list)
        for family, structure_id, *residue in zip(*rows.values(), strict=True):
            self._listed[family, structure_id].append(Listed(*residue))

    def find(self, family: str, structure_id: str, chain: str, number: int) -> Listed | None:
        """A template's residue, or None if the family does not list the structure.

        Templates name the chains of an assembly, in which AA is a copy of A. The few residues
        that are not listed are counted from the nearest that is.
        """

        def remoteness(other: Listed) -> tuple[int, ...]:
            gap = abs(other.residue_number - number)
            return gap > 0, other.chain != chain, other.chain != chain[:1], gap

        if not (listed := self._listed.get((family, structure_id))):
            return None
        nearest = min(listed, key=remoteness)
        position = nearest.chain_position + number - nearest.residue_number
        return nearest._replace(residue_number=number, chain_position=position)
