"""What the 3D view draws for a match: plain data, in the template's frame."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from warehouse.basics.residue_labels import residue_label
from warehouse.ingest.loading.targets import Target
from warehouse.report.page import visible
from warehouse.sites.matching.templates import Templates
from warehouse.sites.search.superposed import Superposed, points_of, superposed_matches
from warehouse.store import Snapshot

BACKBONE_RADIUS = 14.0  # Å from any atom of the template
MAX_BOND_LENGTH = 1.95  # Å

_BACKBONE = ["N", "CA", "C", "O"]
_RESIDUE = ["copy", "residue_index"]


def make_scenes(
    snapshot: Snapshot, targets: Sequence[Target], templates: Templates, rows: pl.DataFrame
) -> list[dict[str, Any]]:
    weights = dict(pl.DataFrame(templates.models).select("template_id", "atom_weights").rows())
    matches = superposed_matches(snapshot, targets, templates, rows)
    return [
        _scene(match, row, weights.get(row["template_id"], []))
        for row, match in zip(rows.iter_rows(named=True), matches, strict=True)
    ]


def _scene(match: Superposed, row: dict[str, Any], weights: list[float]) -> dict[str, Any]:
    template = match.template
    matched = template.select(
        atom_index=pl.Series(row["atom_indexes"], dtype=pl.Int32),
        copy=pl.Series(row["symmetry_copies"], dtype=pl.Int32).gather(
            template["template_residue"] - 1
        ),
    ).join(match.site, on=["atom_index", "copy"], maintain_order="left")
    site = _one_conformer(match.site, matched).filter(~pl.col("element").is_in(["H", "D"]))
    deviations = np.linalg.norm(points_of(matched) - points_of(template), axis=1)
    return {
        "structure": visible(row["structure_id"]),
        "residues": visible(row["residues"]),
        "template": visible(row["template_id"]),
        "probability": round(row["probability"], 3),
        "rmsd": round(row["rmsd"], 3),
        "templateAtoms": _molecule(template),
        "atomNames": [
            f"{_residue_name(atom)} {visible(atom['atom_name'])}" for atom in template.to_dicts()
        ],
        # A model that predates a change to its template can have another number of atoms.
        "weights": np.round(weights, 4).tolist() if len(weights) == len(template) else None,
        "deviations": deviations.round(2).tolist(),
        "siteAtoms": _molecule(site),
        "labels": [
            [_residue_name(atoms.row(0, named=True)), _rounded(points_of(atoms)[0])]
            for atoms in site.sort(pl.col("atom_name") != "CA", maintain_order=True).partition_by(
                _RESIDUE
            )
        ],
        "backbone": _backbone(match.structure, points_of(template)),
        "rotation": _facing(points_of(template)),
    }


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
    residues = residues[cdist(residues[:, 1], site_points).min(axis=1) < BACKBONE_RADIUS]
    peptide_bonds = np.linalg.norm(residues[1:, 0] - residues[:-1, 2], axis=1)
    stretches = np.split(residues, np.flatnonzero(peptide_bonds > MAX_BOND_LENGTH) + 1)
    return [stretch.round(1).tolist() for stretch in stretches if len(stretch) > 2]


def _residue_name(atom: dict[str, Any]) -> str:
    return visible(residue_label(atom))


def _rounded(point: np.ndarray) -> list[float]:
    return point.round(2).tolist()
