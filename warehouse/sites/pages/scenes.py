"""What the 3D view draws for a site: plain data, in the frame of its template if it has one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from warehouse.basics.chemistry import HYDROGENS
from warehouse.basics.residue_labels import residue_label
from warehouse.ingest.loading.targets import Target
from warehouse.report.parts import Scene
from warehouse.report.wording import hundredths, visible
from warehouse.sites.matching.templates import Templates
from warehouse.sites.pages.columns import spelled
from warehouse.sites.search.superposed import (
    MAX_MATCHES,
    Superposed,
    matched_atoms,
    points_of,
    superposed_matches,
)
from warehouse.sites.search.templates import UNNAMED
from warehouse.store import Snapshot

SURROUNDINGS = 14.0  # Å from any atom of the site
MAX_BOND_LENGTH = 1.95  # Å
LABEL_SHIFT = 1.8  # Å

_BACKBONE = ["N", "CA", "C", "O"]
_RESIDUE = ["copy", "residue_index"]

Row = dict[str, Any]
Scenes = dict[int, Scene]


def make_scenes(
    snapshot: Snapshot,
    targets: Sequence[Target],
    templates: Templates,
    rows: pl.DataFrame,
    priority: pl.Expr | None = None,
) -> Scenes:
    """For the first `rows` with `residue_indexes`, or those of the lowest `priority`; by row.

    They are as for `superposed_matches`. Those of `scan` also name ligands and altered residues.
    """
    rows = rows.with_row_index("row").filter(pl.col("residue_indexes").list.len() > 0)
    rows = rows.sort("row" if priority is None else priority, maintain_order=True)
    rows = rows.head(MAX_MATCHES).sort("structure_id", "row")
    weights = dict(pl.DataFrame(templates.models).select("template_id", "atom_weights").rows())
    matches = superposed_matches(snapshot, targets, templates, rows)
    return {
        row["row"]: _scene(match, row, weights.get(row["template_id"], []))
        for row, match in zip(rows.iter_rows(named=True), matches, strict=True)
    }


def _scene(match: Superposed, row: Row, weights: list[float]) -> Scene:
    template, structure = match.template, match.structure
    matched = matched_atoms(structure, template, row)
    heavy = structure.filter(~pl.col("element").is_in(HYDROGENS))
    residues = _one_conformer(_listed(heavy, row), matched)
    points = points_of(residues)
    parts = {
        "site": residues.filter(pl.col("expected").is_null()),
        "altered": residues.drop_nulls("expected"),
        "ligands": _one_conformer(_ligands(heavy, row.get("ligands"), points), matched),
    }
    deviations = np.linalg.norm(points_of(matched) - points_of(template), axis=1)
    is_named = row["template_id"] and not row["template_id"].startswith(UNNAMED)
    return {part: _molecule(atoms) for part, atoms in parts.items()} | {
        "labels": [
            label for part, atoms in parts.items() for label in _labels(atoms, part, points.mean(0))
        ],
        "template": _molecule(template),
        "templateId": visible(row["template_id"]) if is_named else None,
        "fit": [
            [_atom_name(own), _atom_name(wanted), hundredths(deviation)]
            for own, wanted, deviation in zip(
                matched.to_dicts(), template.to_dicts(), deviations, strict=True
            )
        ],
        # A model that predates a change to its template can have another number of atoms.
        "weights": np.round(weights, 4).tolist() if 0 < len(weights) == len(template) else None,
        "backbone": _backbone(structure, points),
        "rotation": _facing(points),
    }


def _listed(atoms: pl.DataFrame, row: Row) -> pl.DataFrame:
    """Those of the row's residues, with the name that is `expected` in place of an altered one."""
    expected = row.get("expected_names") or [None] * len(row["residue_indexes"])
    listed = pl.DataFrame(
        [row["symmetry_copies"], row["residue_indexes"], expected],
        {"copy": pl.Int32, "residue_index": pl.Int32, "expected": pl.String},
        orient="col",
    )
    return atoms.join(listed.unique(_RESIDUE), on=_RESIDUE, maintain_order="left")


def _ligands(atoms: pl.DataFrame, labels: str | None, site_points: np.ndarray) -> pl.DataFrame:
    """One that touches the original of a symmetry copy can lie far away, and is left out."""
    label = pl.format("{} {}{} {}", "residue_name", "residue_number", "insertion_code", "chain")
    named = atoms.filter(label.str.strip_chars().is_in((labels or "").split(", ")))
    is_near = cdist(points_of(named), site_points).min(axis=1) < SURROUNDINGS
    return named.join(named.filter(is_near), on=_RESIDUE, how="semi", maintain_order="left")


def _labels(atoms: pl.DataFrame, part: str, centre: np.ndarray) -> list[list]:
    """Each lies outside its residue, so that it hides neither that nor its neighbours."""
    leading = atoms.sort(pl.col("atom_name") != "CA", maintain_order=True)
    leading = leading.unique(_RESIDUE, keep="first", maintain_order=True)
    outward = points_of(leading) - centre
    outward *= LABEL_SHIFT / np.linalg.norm(outward, axis=1, keepdims=True).clip(1e-6)
    return [
        [
            visible(residue_label(atom) + f", not {atom.get('expected')}" * (part == "altered")),
            _rounded(point),
            part,
        ]
        for atom, point in zip(leading.to_dicts(), points_of(leading) + outward, strict=True)
    ]


def _facing(points: np.ndarray) -> list[float]:
    """A quaternion that lays the points' longest axis across the screen, the shortest into it."""
    centred = points - points.mean(axis=0)
    across, up = np.linalg.eigh(centred.T @ centred).eigenvectors.T[[2, 1]]
    return Rotation.from_matrix([across, up, np.cross(across, up)]).as_quat().round(4).tolist()


def _one_conformer(site: pl.DataFrame, matched: pl.DataFrame) -> pl.DataFrame:
    """In each residue, the conformer that was matched or else the first."""
    chosen = pl.concat([matched, site], how="diagonal").filter(pl.col("altloc") != "")
    chosen = chosen.unique(_RESIDUE, keep="first").select(*_RESIDUE, chosen="altloc")
    site = site.join(chosen, on=_RESIDUE, how="left", maintain_order="left")
    return site.filter((pl.col("altloc") == "") | (pl.col("altloc") == pl.col("chosen")))


def _molecule(atoms: pl.DataFrame) -> list[list]:
    """Each atom's element, position and bonded atoms."""
    points = points_of(atoms)
    is_bonded = (cdist(points, points) < MAX_BOND_LENGTH) & ~np.eye(len(points), dtype=bool)
    return [
        [element.capitalize(), _rounded(point), np.flatnonzero(bonds).tolist()]
        for element, point, bonds in zip(atoms["element"], points, is_bonded, strict=True)
    ]


def _backbone(structure: pl.DataFrame, site_points: np.ndarray) -> list[list]:
    """Unbroken stretches of the residues near the site, each as the positions of N, CA, C and O."""
    atoms = (
        structure.filter(pl.col("atom_name").is_in(_BACKBONE))
        .unique([*_RESIDUE, "atom_name"], keep="first")
        .filter(pl.len().over(_RESIDUE) == len(_BACKBONE))
        .sort(*_RESIDUE, pl.col("atom_name").cast(pl.Enum(_BACKBONE)))
    )
    residues = points_of(atoms).reshape(-1, len(_BACKBONE), 3)
    residues = residues[cdist(residues[:, 1], site_points).min(axis=1) < SURROUNDINGS]
    peptide_bonds = np.linalg.norm(residues[1:, 0] - residues[:-1, 2], axis=1)
    stretches = np.split(residues, np.flatnonzero(peptide_bonds > MAX_BOND_LENGTH) + 1)
    return [stretch.round(1).tolist() for stretch in stretches if len(stretch) > 2]


def _atom_name(atom: Row) -> str:
    return visible(f"{atom['atom_name']} of {spelled(residue_label(atom))}")


def _rounded(point: np.ndarray) -> list[float]:
    return point.round(2).tolist()
