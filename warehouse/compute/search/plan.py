"""The order in which each template's atoms are placed, worked out once for all structures.

The first atom is the *pivot*: the rarest of the template. Then comes one *anchor* for each other
residue, those with the fewest expected matches first. Anchors are looked up in *shells*: the atoms
of one class around the pivot, with a note of the distances (bins) at which there are any. The
remaining atoms can only lie in residues that the anchors have already chosen.
"""

import itertools
from typing import NamedTuple

import numpy as np

from warehouse.compute.columns import offsets_of
from warehouse.compute.jit import inlined, kernel
from warehouse.compute.search.templates import TemplateSet
from warehouse.compute.superposition import squared_distance

MIN_SEPARATION = 0.5  # Å between two matched atoms
SLACK = 0.002  # Å, so that single-precision tests never reject what the exact test would pass
BINS = 32
SHELL_RADIUS = 12.0  # Å; the few anchors that lie farther out use shells 2, 4, ... times as wide
SCREENED = 4  # anchors whose bins must be occupied before a template is tried at a pivot
EAGER_USES = 6  # by a group's templates; a shell with fewer is not worth building for the screen

STEP = np.dtype(
    [
        ("atom_class", np.int32),
        ("shell", np.int32),  # this and the bins are for anchors
        ("first_bin", np.uint8),
        ("last_bin", np.uint8),
        ("anchor", np.uint8),  # the step that chose this atom's residue
        ("previous", np.uint8),  # the last step before this one in that residue, or this one
        ("twin", np.uint8),  # the residue's first step that has a branch, or this one
        ("branch", np.uint8),
        ("atom", np.uint8),  # the atom's place in the template's own order
        ("residue", np.uint8),
    ]
)
TEMPLATE = np.dtype(
    [
        ("index", np.int32),  # in the `TemplateSet`
        ("first_step", np.int32),
        ("first_pair", np.int32),
        ("atoms", np.int16),
        ("residues", np.int16),
        ("tolerance", np.float64),
        ("max_tolerance", np.float64),
        ("max_squares", np.float64),  # the sum of squared deviations at max_rmsd
    ]
)

# A template's pivot and first two anchors, packed so that ruling it out reads little memory.
TRIANGLE = np.dtype(
    [
        ("shell", np.int32, 2),
        ("first_step", np.int32),
        ("first_pair", np.int32),
        ("bounds", np.float32, (3, 2)),  # the template's first three rows
    ]
)


class Plan(NamedTuple):
    templates: np.ndarray  # `TEMPLATE`, sorted by the pivot's class
    steps: np.ndarray  # `STEP`
    position: np.ndarray  # of each step's atom
    weight: np.ndarray
    bounds: np.ndarray  # squared; steps j < i of a template have the row first_pair + i(i-1)/2 + j
    group_class: np.ndarray  # a group is the templates whose pivots have one class
    group_offsets: np.ndarray  # into `templates`
    group_shells: np.ndarray  # the shells that the screen reads, group after group
    group_shell_offsets: np.ndarray
    screen_shell: np.ndarray  # (templates, SCREENED)
    screen_bins: np.ndarray  # as bit masks
    triangles: np.ndarray  # `TRIANGLE`, one per template
    shell_class: np.ndarray
    shell_radius: np.ndarray  # that its bins span
    shell_reach: np.ndarray  # (groups, shells): as far as the group's templates need it


def make_plan(templates: TemplateSet, abundance: np.ndarray) -> Plan:
    """Plan the search, given how common the atoms of each class are."""
    order = np.empty(len(templates.atom_class), np.int64)
    rarity = abundance[templates.atom_class]
    _order_atoms(templates.offsets, templates.residue, templates.position, rarity, order)
    classes = templates.atom_class[order]
    anchors = [
        classes[templates.offsets[:-1] + np.minimum(level, templates.residue_count - 1)]
        for level in range(4)
    ]
    ranked = np.lexsort(anchors[::-1])  # neighbours in this order use the same shells
    counts = templates.atom_count[ranked]
    step_offsets, pair_offsets = offsets_of(counts), offsets_of(counts * (counts - 1) // 2)
    within = np.arange(len(order)) - np.repeat(step_offsets[:-1], counts)
    first_atom = np.repeat(templates.offsets[ranked], counts)
    order = order[first_atom + within]

    planned = np.zeros(len(ranked), TEMPLATE)
    planned["index"], planned["atoms"] = ranked, counts
    planned["first_step"], planned["first_pair"] = step_offsets[:-1], pair_offsets[:-1]
    planned["residues"] = templates.residue_count[ranked]
    planned["tolerance"], planned["max_tolerance"], max_rmsd = templates.limits[ranked].T
    planned["max_squares"] = max_rmsd**2 * counts
    steps = np.zeros(len(order), STEP)
    steps["atom_class"], steps["branch"] = templates.atom_class[order], templates.branch[order]
    steps["atom"], steps["residue"] = order - first_atom, templates.residue[order]
    position, weight = templates.position[order], templates.weight[order]
    bounds = np.empty((pair_offsets[-1], 2), np.float32)
    _link_steps(planned, steps, position, weight, bounds)

    # So far `shell` is the number of times that the radius is doubled.
    is_anchor = (within > 0) & (within < np.repeat(planned["residues"], counts))
    keys = steps["atom_class"].astype(np.int64) * 64 + steps["shell"]
    shells, steps["shell"][is_anchor] = np.unique(keys[is_anchor], return_inverse=True)
    levels = np.minimum(np.arange(1, SCREENED + 1), planned["residues"][:, None] - 1)
    screened = steps[step_offsets[:-1, None] + levels]
    bins = (2 << screened["last_bin"].astype(np.int64)) - (
        1 << screened["first_bin"].astype(np.int64)
    )
    # Shells that few templates use are built only if a match gets that far.
    group_class, group_starts = np.unique(steps["atom_class"][step_offsets[:-1]], return_index=True)
    group_offsets = np.append(group_starts, len(planned))
    screen_shell = np.ascontiguousarray(screened["shell"])
    group_shells = []
    for start, stop in itertools.pairwise(group_offsets):
        uses = np.bincount(screen_shell[start:stop].ravel(), minlength=len(shells))
        is_eager = (uses >= EAGER_USES) & (shells % 64 == 0)
        group_shells.append(np.flatnonzero(is_eager))
        screen_shell[start:stop][~is_eager[screen_shell[start:stop]]] = len(shells)
    reach = np.zeros((len(group_class), len(shells)))
    group = np.repeat(np.repeat(np.arange(len(group_class)), np.diff(group_offsets)), counts)
    to_pivot = np.repeat(pair_offsets[:-1], counts) + within * (within - 1) // 2
    needed = np.sqrt(bounds[to_pivot[is_anchor], 1]) + SLACK
    np.maximum.at(reach, (group[is_anchor], steps["shell"][is_anchor]), needed)
    return Plan(
        templates=planned,
        steps=steps,
        position=position,
        weight=weight,
        bounds=bounds,
        group_class=group_class,
        group_offsets=group_offsets,
        group_shells=np.concatenate([np.zeros(0, np.int32), *group_shells], dtype=np.int32),
        group_shell_offsets=offsets_of(np.array([len(group) for group in group_shells], np.int64)),
        screen_shell=screen_shell,
        screen_bins=bins.astype(np.uint32),
        triangles=_triangles(planned, screened, bounds),
        shell_class=shells // 64,
        shell_reach=reach,
        shell_radius=SHELL_RADIUS * 2.0 ** (shells % 64),
    )


def _triangles(templates: np.ndarray, anchors: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    triangles = np.zeros(len(templates), TRIANGLE)
    triangles["shell"] = anchors["shell"][:, :2]
    for field in ("first_step", "first_pair"):
        triangles[field] = templates[field]
    # With only two residues, the one anchor stands for both, at no distance from itself.
    has_two = templates["residues"] > 2
    triangles["bounds"] = bounds[templates["first_pair"][:, None] + np.arange(3) * has_two[:, None]]
    triangles["bounds"][~has_two, 2] = 0
    return triangles


@inlined
def pair_tolerance(template: np.record, weight: np.ndarray, i: int, j: int) -> float:
    return min(template.tolerance + weight[i] + weight[j], template.max_tolerance)


@kernel
def _order_atoms(
    offsets: np.ndarray,
    residue: np.ndarray,
    position: np.ndarray,
    abundance: np.ndarray,
    order: np.ndarray,
) -> None:
    """Fill `order` with each template's atoms, in the order in which to place them."""
    for template in range(len(offsets) - 1):
        start, stop = offsets[template], offsets[template + 1]
        for atom in range(start, stop):
            order[atom] = atom
        for level in range(start, stop):
            best, least = level, np.inf
            for trial in range(level, stop):
                atom = order[trial]
                siblings = 0
                for placed in range(start, level):
                    siblings += residue[order[placed]] == residue[atom]
                cost = abundance[atom]
                if siblings:
                    cost += 1e15 * siblings
                elif level > start:  # a shell's volume, and so its atoms, grow with the distance²
                    cost *= 30 + squared_distance(position, atom, position, order[start])
                else:  # a pivot in the middle needs the smallest shells
                    for other in range(start, stop):
                        cost += 1e-4 * squared_distance(position, atom, position, other)
                if cost < least:
                    best, least = trial, cost
            order[level], order[best] = order[best], order[level]


@kernel
def _link_steps(
    templates: np.ndarray,
    steps: np.ndarray,
    position: np.ndarray,
    weight: np.ndarray,
    bounds: np.ndarray,
) -> None:
    """Fill in `bounds`, and what each step takes from earlier ones."""
    for template in templates:
        first, pair = template.first_step, template.first_pair
        for level in range(template.atoms):
            step = steps[first + level]
            step.anchor = step.previous = step.twin = level
            for earlier in range(level):
                i, j = first + level, first + earlier
                distance = np.sqrt(squared_distance(position, i, position, j))
                tolerance = pair_tolerance(template, weight, i, j)
                low = max(distance - tolerance, MIN_SEPARATION) - SLACK
                high = distance + tolerance + SLACK
                bounds[pair, 0], bounds[pair, 1] = low * low, high * high
                pair += 1
                if earlier == 0:
                    step.shell = max(int(np.floor(np.log2(high / SHELL_RADIUS) + 1e-6)) + 1, 0)
                    per_angstrom = BINS / (SHELL_RADIUS * 2.0**step.shell)
                    step.first_bin, step.last_bin = (
                        int(low * per_angstrom),
                        int(high * per_angstrom),
                    )
                if steps[j].residue == step.residue:
                    step.anchor, step.previous = steps[j].anchor, earlier
                    if step.branch and steps[j].branch:
                        step.twin = steps[j].twin
