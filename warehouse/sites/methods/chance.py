"""How often residues that are no site fit a template by chance, to within a given RMSD.

If residues lay at random, that would be a volume: the ways to shift and turn each of them that
keep the squared deviations small, less the ways to move all together. Stark, Sunyaev & Russell
(2003) argue likewise. Weighting each arrangement by exp(-β squares) makes the volume a product over
*modes* of motion, and each β stands for one RMSD. Real residues are not random, so fitted factors
follow for contacts, bonds and size.
"""

import functools
import itertools
import json
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from warehouse.basics.chemistry import AMINO_ACIDS
from warehouse.compute.search import TemplateSet

PARAMETERS = Path(__file__).with_name("chance.json")
FEATURES = (
    *("constant", "residues", "size", "ways", "general", "flexible"),
    *("bonds", "contacts", "neighbours", "modes"),
)
DENSITY = 0.0075  # residues in a cubic Å of protein
LIGAND_SHARE = 0.001  # of each kind of ligand, among residues
WATER_SHARE = 0.8
BOND, CONTACT, NEIGHBOUR = 1.9, 3.5, 5.0  # Å between the nearest atoms of two residues

_BETAS = np.geomspace(1e5, 1e-3, 40)
# Makes the three modes of a turn add up to all 8π² of rotations, when β is large.
_PER_INERTIA = (8 * np.pi**2) ** (2 / 3) / np.pi
_log_gamma = np.vectorize(math.lgamma)


class Curve(NamedTuple):
    """For one template, at rising RMSDs."""

    log_rmsd: np.ndarray
    log_random: np.ndarray  # matches for each residue that is searched, if all lay at random
    features: np.ndarray  # (RMSDs, FEATURES)


class Chance:
    def __init__(self, templates: TemplateSet, abundance: np.ndarray) -> None:
        """`abundance` is the number of atoms of each class in 100 residues."""
        self.curves = [_curve(templates, abundance, t) for t in range(len(templates.ids))]
        self._log_rates = [
            np.maximum.accumulate(curve.log_random + curve.features @ _weights())
            for curve in self.curves
        ]

    def log_rate(self, template: np.ndarray, rmsd: np.ndarray) -> np.ndarray:
        """The log of the number of matches as close, for each residue that is searched."""
        found, log_rmsd = np.empty(len(rmsd)), np.log(np.maximum(rmsd, 1e-9))
        for index in np.unique(template):
            own, curve = template == index, self.curves[index]
            found[own] = np.interp(log_rmsd[own], curve.log_rmsd, self._log_rates[index])
        return found

    def rmsds_at(self, log_rates: np.ndarray) -> np.ndarray:
        """The inverse of `log_rate`, with a row for each template."""
        pairs = zip(self._log_rates, self.curves, strict=True)
        return np.exp([np.interp(log_rates, own, curve.log_rmsd) for own, curve in pairs])


@functools.cache
def _weights() -> np.ndarray:
    fitted = json.loads(PARAMETERS.read_bytes())
    return np.array([fitted[name] for name in FEATURES])


def _curve(templates: TemplateSet, abundance: np.ndarray, index: int) -> Curve:
    own = slice(*templates.offsets[index : index + 2])
    position, residue, classes = (
        templates.position[own],
        templates.residue[own],
        templates.atom_class[own],
    )
    members = [np.flatnonzero(residue == place) for place in range(templates.residue_count[index])]
    names = [templates.classes[classes[atoms[0]]].residue_names for atoms in members]
    shares, sizes = np.array([_share(own) for own in names]), np.array([*map(len, members)])
    others = len(members) - 1

    # A mode of turning is free while β is small, and counts as a dimension once it is large.
    inertia = np.concatenate(
        [*(_inertia(position[atoms]) for atoms in members), _inertia(position)]
    )
    sign = np.repeat([1, -1], [3 * len(members), 3])
    stiffness = _PER_INERTIA * _BETAS[:, None] * inertia
    modes = 3 * others + stiffness / (1 + stiffness) @ sign
    log_volume = 1.5 * (others * np.log(np.pi / _BETAS) - np.log(sizes).sum() + np.log(sizes.sum()))
    log_volume -= 0.5 * np.log1p(stiffness) @ sign
    half = np.maximum(modes, 1) / 2
    log_random = np.log(shares).sum() + others * np.log(DENSITY) + log_volume
    log_random += half * np.log(half) - _log_gamma(half + 1)

    distance = np.linalg.norm(position[:, None] - position, axis=2)
    gaps = np.array([distance[a][:, b].min() for a, b in itertools.combinations(members, 2)])
    most = np.array([abundance[classes[atoms]].max() for atoms in members])
    described = {
        "constant": 1,
        "residues": others,
        "size": np.sqrt(others * (distance**2).mean()),
        "ways": np.log(np.maximum(most / (100 * shares), 1)).sum(),  # to choose a residue's atoms
        "general": sum(own is None for own in names),
        "flexible": sum(_bends(position[atoms]) for atoms in members),
        "bonds": (gaps < BOND).sum(),
        "contacts": min((gaps < CONTACT).sum(), others),
        "neighbours": (gaps < NEIGHBOUR).sum(),
        "modes": modes,
    }
    features = np.column_stack(np.broadcast_arrays(*(described[name] for name in FEATURES)))
    return Curve(0.5 * np.log(half / _BETAS / len(position)), log_random, features)


def _share(names: frozenset[str] | None) -> float:
    """Of residues that have one of these names."""
    if names is None:
        return 1
    known = sum(AMINO_ACIDS[name].frequency for name in names if name in AMINO_ACIDS) / 100
    return known or (WATER_SHARE if "HOH" in names else LIGAND_SHARE * len(names))


def _inertia(points: np.ndarray) -> np.ndarray:
    centred = points - points.mean(axis=0)
    spreads = np.linalg.eigvalsh(centred.T @ centred)
    return np.maximum(spreads.sum() - spreads, 0)


def _bends(points: np.ndarray) -> int:
    """Roughly how many torsions a residue's atoms have: the bonds outside rings, but for ends."""
    is_bonded = np.linalg.norm(points[:, None] - points, axis=2) < BOND
    degree = is_bonded.sum(axis=1) - 1
    has_ring = degree.sum() >= 2 * len(points)
    return 0 if has_ring else max(int((degree > 1).sum()) - 1, 0)
