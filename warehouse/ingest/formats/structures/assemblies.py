"""The copies of chains that complete a file's biological assemblies."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import gemmi
import numpy as np

from warehouse.ingest.formats.structures.model import Atoms, Residues, pack, unpack

MAX_GAP = 15.0  # Å between two chains' bounding spheres, past which they share no site
VOXEL = 2.0  # Å; neighbours hardly ever have atoms in one voxel, and overlapping chains often do
MAX_OVERLAP = 0.1

_IDENTITY = np.eye(4)


class Assembly(NamedTuple):
    copies: Counter[int]  # of each protein chain, which is packed
    determined_by: str | None


Assemblies = dict[str, Assembly]  # by name


class SymmetryCopy(NamedTuple):
    symmetry_copy: int
    chain: str
    motion: list[float]


def symmetry_copies(
    structure: gemmi.Structure, atoms: Atoms, residues: Residues
) -> list[SymmetryCopy]:
    """The copies that come near the file's own atoms, which leaves few of a capsid's.

    A copy that would lie on top of them is left out: the file already holds it, or its atoms have
    been moved since the assembly was written down.
    """
    images = list(_images(structure, residues))
    if not images:
        return []
    atom_chain = residues.chain[atoms.residue]
    in_protein = residues.is_in_protein[atoms.residue]
    points = {
        chain: atoms.position.compress(in_protein & (atom_chain == chain), axis=0)
        for chain in np.unique(residues.chain[residues.is_in_protein]).tolist()
    }
    centres = np.array([xyz.mean(axis=0) for xyz in points.values()])
    radii = np.array(
        [
            np.linalg.norm(xyz - at, axis=1).max()
            for xyz, at in zip(points.values(), centres, strict=True)
        ]
    )
    order = {chain: index for index, chain in enumerate(points)}
    occupied = np.sort(_voxels(atoms.position.compress(in_protein, axis=0)))

    motions = np.empty((0, 4, 4))
    copies = {}
    for chain, motion in images:
        rotation, shift, index = motion[:3, :3].T, motion[:3, 3], order[chain]
        distances = np.linalg.norm(centres - (centres[index] @ rotation + shift), axis=1)
        if (distances - radii - radii[index]).min() > MAX_GAP:
            continue
        voxels = _voxels(points[chain][::4] @ rotation + shift)
        found = occupied[np.searchsorted(occupied, voxels) % len(occupied)]
        if np.mean(found == voxels) > MAX_OVERLAP:
            continue
        if not _is_same(motions, motion).any():
            motions = np.concatenate([motions, [motion]])
        number = int(_is_same(motions, motion).argmax())
        copies[number + 2, unpack(chain)] = motions[number, :3].ravel().round(9).tolist()
    return [SymmetryCopy(*key, motion) for key, motion in sorted(copies.items())]


def assembly_members(structure: gemmi.Structure, residues: Residues) -> Assemblies:
    """One that names a chain which was cut out of the file is left out: it would not add up."""
    members: Assemblies = {}
    pairs = _protein_chains(residues) if len(structure.assemblies) else set()
    present = {chain.name for chain in structure[0]}
    for assembly in structure.assemblies:
        copies: Counter[int] = Counter()
        for generator in assembly.generators:
            copies.update(dict.fromkeys(_named_chains(generator, pairs), len(generator.operators)))
        if all(present.issuperset(generator.chains) for generator in assembly.generators):
            members.setdefault(assembly.name, Assembly(copies, _determined_by(assembly)))
    return members


def _determined_by(assembly: gemmi.Assembly) -> str | None:
    flags = {"author": assembly.author_determined, "software": assembly.software_determined}
    return " and ".join(name for name, is_set in flags.items() if is_set) or None


def first_assemblies(assemblies: Assemblies) -> dict[int, tuple[str, int]]:
    """Each chain's first assembly and its copies there, less those that regroup earlier ones."""
    first: dict[int, tuple[str, int]] = {}
    for name, (copies, _) in assemblies.items():
        if first.keys().isdisjoint(copies):
            first |= {chain: (name, count) for chain, count in copies.items()}
    return first


def _protein_chains(residues: Residues) -> set[tuple[int, int]]:
    """The pairs of chain and subchain that hold protein."""
    chain, subchain = (c[residues.is_in_protein] for c in (residues.chain, residues.subchain))
    is_new = np.ones(len(chain), bool)
    is_new[1:] = (chain[1:] != chain[:-1]) | (subchain[1:] != subchain[:-1])
    return set(zip(chain[is_new].tolist(), subchain[is_new].tolist(), strict=True))


def _named_chains(generator: gemmi.Assembly.Gen, pairs: set[tuple[int, int]]) -> set[int]:
    chains = {int(pack(name)) for name in generator.chains}
    subchains = {int(pack(name)) for name in generator.subchains}
    return {chain for chain, subchain in pairs if chain in chains or subchain in subchains}


def _images(structure: gemmi.Structure, residues: Residues) -> Iterator[tuple[int, np.ndarray]]:
    """(chain, motion) for each chain's neighbours in the first assembly that holds it."""
    generators = [generator for item in structure.assemblies for generator in item.generators]
    if all(op.transform.is_identity() for generator in generators for op in generator.operators):
        return
    pairs = _protein_chains(residues)
    unplaced = {chain for chain, _ in pairs}
    for assembly in structure.assemblies:
        members = []
        for generator in assembly.generators:
            named = _named_chains(generator, pairs)
            motions = [_matrix(operator.transform) for operator in generator.operators]
            members += [(c, m) for m in motions if _is_rigid(m) for c in sorted(named)]
        # An assembly may move a chain; its neighbours then move back with it.
        homes: dict[int, np.ndarray] = {}
        for chain, motion in members:
            if chain in unplaced and (chain not in homes or _is_same(motion, _IDENTITY)):
                homes[chain] = motion
        unplaced -= set(homes)
        for home in {home.tobytes(): home for home in homes.values()}.values():
            back = np.linalg.inv(home)
            moved = ((chain, back @ motion) for chain, motion in members)
            yield from ((c, motion) for c, motion in moved if not _is_same(motion, _IDENTITY))


def _matrix(transform: gemmi.Transform) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = transform.mat.tolist(), transform.vec.tolist()
    return matrix


def _is_rigid(motion: np.ndarray) -> bool:
    return bool(abs(np.linalg.det(motion) - 1) < 0.01)


def _is_same(motions: np.ndarray, motion: np.ndarray) -> np.ndarray:
    return np.abs(motions - motion).max(axis=(-2, -1)) < 0.01


def _voxels(points: np.ndarray) -> np.ndarray:
    x, y, z = np.floor(points / VOXEL).astype(np.int64).T
    return (x << 42) + (y << 21) + z
