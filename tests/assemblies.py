"""Structures with several chains or symmetry copies."""

import builders
import gemmi
import numpy as np
from scipy.spatial.transform import Rotation


def rotations(group):
    """The identity comes first."""
    return sorted(Rotation.create_group(group).as_matrix(), key=lambda m: -np.trace(m))


def with_copies(structure, group):
    """Move `structure` off the axis, and give it the assembly of a point group."""
    centre = np.array(structure[0].calculate_center_of_mass().tolist())
    builders.move(structure[0], np.eye(3), np.array([22.0, 10.0, 10.0]) - centre)
    structure.setup_entities()
    generator = gemmi.Assembly.Gen()
    generator.subchains = sorted({residue.subchain for chain in structure[0] for residue in chain})
    for number, matrix in enumerate(rotations(group), start=1):
        operator = gemmi.Assembly.Operator()
        operator.name = str(number)
        operator.transform.mat.fromlist(matrix.tolist())
        generator.operators.append(operator)
    assembly = gemmi.Assembly("1")
    assembly.generators.append(generator)
    structure.assemblies.append(assembly)
    return structure


def split_triad(group):
    """Trypsin's triad, which only the serine of the last copy completes."""
    structure = with_copies(builders.triad(), group)
    builders.move(structure[0][0][2], rotations(group)[-1].T, np.zeros(3))
    return structure


def triads(names):
    """A triad in each of these chains, far from the others."""
    structure = builders.triad()
    original = structure[0][0].clone()
    del structure[0][0]
    for place, name in enumerate(names):
        chain = original.clone()
        chain.name = name
        builders.move(chain, np.eye(3), np.array([60.0 * place, 0, 0]))
        for residue in chain:
            residue.subchain = f"S{place}"
        structure[0].add_chain(chain)
    return structure
