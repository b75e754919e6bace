"""Report a site that spans symmetry copies once, though the assembly holds it several times."""

import numpy as np

from warehouse.compute.search.structure_kernels import Structure
from warehouse.compute.search.templates import TemplateSet

SAME_SIZE = 0.02  # Å; files give their operators to about five digits


def distinct_under_symmetry(
    structure: Structure, templates: TemplateSet, template: np.ndarray, atoms: np.ndarray
) -> np.ndarray:
    """Mark the matches to keep, from ones that are sorted best first within each template.

    Two matches are images of each other if they have copies of the same residues, and each two
    of those lie equally far apart.
    """
    keep = np.ones(len(template), bool)
    seen: dict[tuple, list[np.ndarray]] = {}
    for match in np.flatnonzero((atoms >= structure.own_count).any(axis=1)).tolist():
        count = templates.offsets[template[match] + 1] - templates.offsets[template[match]]
        residues = np.unique(structure.residue[atoms[match, :count]])
        first_atoms = np.searchsorted(structure.residue, residues)
        at = structure.position[first_atoms]
        distances = np.sort(np.linalg.norm(at[:, None] - at, axis=2), axis=None)
        key = (template[match], *sorted(structure.atom_index[first_atoms].tolist()))
        others = seen.setdefault(key, [])
        keep[match] = all(np.abs(distances - other).max() > SAME_SIZE for other in others)
        others.append(distances)
    return keep
