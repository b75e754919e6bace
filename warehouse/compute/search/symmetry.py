"""Report a site that spans symmetry copies once, though the assembly holds it several times."""

import numpy as np

from warehouse.compute.search.matches import Matches, set_keys
from warehouse.compute.search.structure_kernels import OWN
from warehouse.compute.search.structures import StructureBatch
from warehouse.compute.search.templates import TemplateSet

SAME_SIZE = 0.02  # Å; files give their operators to about five digits


def distinct_under_symmetry(
    matches: Matches, templates: TemplateSet, batch: StructureBatch
) -> Matches:
    """Of matches that are sorted best first within each structure and template.

    Two are images of each other if they have copies of the same residues, and each two of those
    lie equally far apart.
    """
    spanning = np.flatnonzero((matches.copies != OWN).any(axis=1))
    if len(spanning) < 2:
        return matches
    residues = matches.take(spanning).residues(templates, batch)
    keys = set_keys(residues.row) + matches.template[spanning].astype(np.uint64)
    _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    keep = np.ones(len(matches.template), bool)
    seen: dict[int, list[np.ndarray]] = {}
    for place in np.flatnonzero(sizes[group] > 1).tolist():
        index, is_real = matches.structure[spanning[place]], residues.row[place] >= 0
        start, stop = batch.atom_offsets[index : index + 2]
        wanted = batch.residue_index[residues.atom[place, is_real]]
        first_atoms = start + np.searchsorted(batch.residue_index[start:stop], wanted)
        at = batch.positions(first_atoms, residues.copy[place, is_real])
        distances = np.sort(np.linalg.norm(at[:, None] - at, axis=2), axis=None)
        others = seen.setdefault(group[place], [])
        keep[spanning[place]] = all(np.abs(distances - other).max() > SAME_SIZE for other in others)
        others.append(distances)
    return matches.take(keep)
