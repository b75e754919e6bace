"""Choose the residues that can be in a match, from two *key* atoms of each template residue.

A match must meet every distance of its template, and so those among the keys. No match is lost.
"""

import itertools
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from warehouse.compute.search import Searcher
from warehouse.compute.search.slabs import SLABS, Points
from warehouse.sites.index.packing import GROUPS, Packed
from warehouse.sites.index.sieve_kernels import CHOSEN, Classes, Keys, Scratch, sift

SLACK = 0.02  # Å, for single precision
RESIDUES_AT_A_TIME = 2**17


class Sieve:
    def __init__(self, packed: Packed, kinds: pa.RecordBatch, searcher: Searcher) -> None:
        self._packed, self._keys = packed, _keys(searcher)
        accepts = searcher.matcher.column_table(kinds)
        slots, starts, groups, end = [], [], np.zeros((accepts.shape[1], GROUPS), bool), 0
        for atom_class in range(accepts.shape[1]):
            is_accepted = accepts[:, atom_class] & (self._keys.classes == atom_class).any()
            slots.append(np.flatnonzero(is_accepted[packed.slot_kind] if is_accepted.any() else []))
            starts.append(end + np.searchsorted(slots[-1], packed.first_slot))
            groups[atom_class, packed.layout_group[np.diff(starts[-1]) > 0]] = True
            end += len(slots[-1])
        self._classes = Classes(np.concatenate(slots), np.array(starts, np.int32), groups)

    def residues(self, structures: np.ndarray) -> Iterator[np.ndarray]:
        """Records of `CHOSEN`, in the files' order. Each part has all of some structures'."""
        most = int(self._packed.counts[structures].sum(axis=1).max(initial=0))
        levels, room = self._keys.classes.shape[1], 2**15 + 4 * most
        scratch = Scratch(
            points=Points.blank(6, room),
            sources=np.empty((room, 2), np.int64),
            slabs=np.zeros(levels, SLABS),
            frames=np.zeros((levels, 4), np.int64),
            taken_for=np.full(most, -1, np.int32),
            chosen=np.empty(RESIDUES_AT_A_TIME + most, CHOSEN),
            used=np.zeros(1, np.int64),
        )
        structures = np.array(structures, np.int64)
        while len(structures):
            done = sift(
                self._packed, self._keys, self._classes, structures, RESIDUES_AT_A_TIME, scratch
            )
            structures, chosen = structures[done:], scratch.chosen[: scratch.used[0]]
            if len(chosen):
                yield chosen.take(np.argsort((chosen["structure"] << 32) + chosen["residue"]))


def _keys(searcher: Searcher) -> Keys:
    """Residues come in the search's own order, whose first is never in a symmetry copy."""
    plan, abundance = searcher.plan, searcher.abundance
    levels = plan.templates["residues"].astype(np.int64)
    classes = np.full((len(levels), levels.max(), 2), -1)
    bounds = np.zeros((len(levels), 2 * levels.max(), 2 * levels.max(), 2), np.float32)
    for place, template in enumerate(plan.templates):
        own = slice(template["first_step"], template["first_step"] + template["atoms"])
        steps, position, weight = plan.steps[own], plan.position[own], plan.weight[own]
        distance = np.linalg.norm(position[:, None] - position, axis=2)
        # Atoms that lie far apart fix a residue best, but each that a class accepts is more work.
        worth = (distance + 0.1) / np.sqrt(np.outer(*[abundance[steps["atom_class"]]] * 2))
        keys: list[int] = []
        for level in range(levels[place]):
            atoms = np.flatnonzero(steps["anchor"] == level).tolist()
            keys += max(itertools.combinations_with_replacement(atoms, 2), key=worth.__getitem__)
        classes[place, : levels[place]] = steps["atom_class"][keys].reshape(-1, 2)
        tolerance = template["tolerance"] + np.add.outer(weight, weight)
        tolerance = np.minimum(tolerance, template["max_tolerance"]) * (1 - np.eye(len(steps)))
        limits = np.dstack([distance - tolerance - SLACK, distance + tolerance + SLACK]).clip(0)
        bounds[place, : len(keys), : len(keys)] = limits[np.ix_(keys, keys)] ** 2
    return Keys(levels, classes, bounds)
