"""A template on its way into the tables `templates` and `template_atoms`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pyarrow as pa

from warehouse.basics.errors import WarehouseError
from warehouse.basics.hashing import hash_bytes
from warehouse.ingest.tables.sites import TEMPLATE_ATOMS, TEMPLATES

MAX_ATOMS = 200
MAX_RESIDUES = 24
MAX_LIMIT = 20.0  # Å


class TemplateAtom(NamedTuple):
    template_residue: int
    chain: str
    residue_number: int
    insertion_code: str
    residue_name: str
    role: str | None
    atom_name: str
    element: str
    match_mode: int
    other_residues: str
    is_paired: bool
    weight: float
    x: float
    y: float
    z: float
    chain_position: int | None = None


class Limits(NamedTuple):
    """How closely a site must match, in Å."""

    tolerance: float = 2.0
    max_tolerance: float = 2.0
    max_rmsd: float = 2.0


class LimitOptions(NamedTuple):
    """The limits that the user gave. The others keep their template's default."""

    tolerance: float | None = None
    max_tolerance: float | None = None
    max_rmsd: float | None = None

    def check(self) -> None:
        for name, value in self._asdict().items():
            if value is not None and not 0 < value <= MAX_LIMIT:
                raise WarehouseError(
                    f"{name} must be over 0 and at most {MAX_LIMIT:g} Å, not {value}"
                )

    def apply(self, default: Limits) -> Limits:
        tolerance = self.tolerance or default.tolerance
        ceiling = self.tolerance or default.max_tolerance
        return Limits(tolerance, self.max_tolerance or ceiling, self.max_rmsd or default.max_rmsd)


@dataclass
class Template:
    template_id: str
    atoms: list[TemplateAtom]
    details: dict[str, Any]  # descriptive columns of `templates`
    limits: Limits = field(default_factory=Limits)

    def __post_init__(self) -> None:
        if len(self.atoms) > MAX_ATOMS or self.residue_count > MAX_RESIDUES:
            raise ValueError(
                f"{len(self.atoms):,} atoms in {self.residue_count:,} residues; a template has at "
                f"most {MAX_ATOMS} atoms and {MAX_RESIDUES} residues"
            )
        if self.residue_count < 2:
            raise ValueError("a template needs at least two residues")

    @property
    def residue_count(self) -> int:
        return max((atom.template_residue for atom in self.atoms), default=0)

    @property
    def specific_residue_count(self) -> int:
        """As EnzyMM counts them: less those that are there only for their main chain."""
        general = {
            atom.template_residue
            for atom in self.atoms
            if atom.match_mode >= 100 or atom.residue_name == "ANY" or "X" in atom.other_residues
        }
        return self.residue_count - len(general)

    @property
    def geometry_hash(self) -> str:
        # The search reads neither the role nor the chain position.
        searched = [(*atom[:5], *atom[6:-1]) for atom in self.atoms]
        return hash_bytes(repr((searched, tuple(map(float, self.limits)))).encode())


def template_tables(templates: Sequence[Template], revision: int = 0) -> tuple[pa.Table, pa.Table]:
    """The rows of `templates` and of `template_atoms`."""
    rows = [
        {
            "template_id": template.template_id,
            **template.details,
            **template.limits._asdict(),
            "residue_count": template.residue_count,
            "specific_residue_count": template.specific_residue_count,
            "atom_count": len(template.atoms),
            "geometry_hash": template.geometry_hash,
            "revision": revision,
        }
        for template in templates
    ]
    atoms = [
        (template.template_id, number, *atom)
        for template in templates
        for number, atom in enumerate(template.atoms, start=1)
    ]
    schema = TEMPLATE_ATOMS.arrow_schema
    columns = list(zip(*atoms, strict=True)) or [()] * len(schema)
    return TEMPLATES.from_records(rows), pa.table(columns, schema=schema)
