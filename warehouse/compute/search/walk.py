"""The depth-first walk over assignments of a structure's atoms to a template's."""

from typing import NamedTuple

import numpy as np

from warehouse.compute.jit import inlined, kernel, unsigned
from warehouse.compute.lanes import LANES, in_shell, lowest_bit, prefetch
from warehouse.compute.search.hits import TIE, Hits, find_slot, hit_key, record_hit
from warehouse.compute.search.plan import MIN_SEPARATION, SCREENED, Plan, pair_tolerance
from warehouse.compute.search.shells import (
    Grid,
    Points,
    Shells,
    build_shell,
    first_lanes,
    in_block,
)
from warehouse.compute.search.structure_kernels import Structure
from warehouse.compute.superposition import least_squares, moments, must_exceed, squared_distance

DONE, TABLE_FULL, TOO_MANY_STEPS = 0, 1, 2
BLOCK = 2 * LANES  # points, which is all of most shells

FRAME = np.dtype(
    [
        ("start", np.int32),  # the points that are left to try: `mask` from `start`, up to `stop`
        ("stop", np.int32),
        ("mask", np.int32),
        ("atom", np.int32),  # this and the rest describe the atom that is placed now
        ("residue", np.int32),
        ("conformer", np.int32),
        ("x", np.float32),
        ("y", np.float32),
        ("z", np.float32),
    ],
    align=True,
)


class Lookup(NamedTuple):
    accepts: np.ndarray  # (kinds, classes)
    branch: np.ndarray  # of each kind
    residue_offsets: np.ndarray  # of the structure's atoms


class Scratch(NamedTuple):
    frames: np.ndarray  # `FRAME`, one per step
    site: np.ndarray  # the placed atoms' exact positions
    ones: np.ndarray
    screened: np.ndarray  # the templates worth trying at this pivot


@kernel
def find_hits(
    structure: Structure,
    plan: Plan,
    lookup: Lookup,
    points: Points,
    grid: Grid,
    shells: Shells,
    scratch: Scratch,
    hits: Hits,
    max_steps: int,
) -> tuple[int, int]:
    """Fill `hits`. Returns a status and, unless that is `DONE`, the template that it concerns."""
    occupied, screened = shells.occupied, scratch.screened
    # Group by group, so that its templates stay in the processor's cache.
    for group, atom_class in enumerate(plan.group_class):
        for shell, reach in enumerate(plan.shell_reach[group]):
            shells.pivot[shell], shells.reach[shell] = -1, reach
        eager = plan.group_shells[
            plan.group_shell_offsets[group] : plan.group_shell_offsets[group + 1]
        ]
        first, stop = plan.group_offsets[group], plan.group_offsets[group + 1]
        for point in range(grid.starts[atom_class, 0], grid.starts[atom_class, -1]):
            pivot = points.atom[point]
            if pivot >= structure.own_count:
                continue
            shells.end[0] = grid.end
            for shell in eager:
                _need_shell(shell, pivot, plan, points, grid, shells)
            count = 0
            for index in range(unsigned(first), unsigned(stop)):
                passes = True
                for level in range(SCREENED):
                    shell = unsigned(plan.screen_shell[index, level])
                    passes &= (occupied[shell] & plan.screen_bins[index, level]) != 0
                screened[unsigned(count)] = index
                count += passes
            tried, count = screened[:count], 0
            for index in tried:
                triangle = plan.triangles[unsigned(index)]
                if _has_triangle(triangle, pivot, plan, points, grid, shells):
                    screened[unsigned(count)], count = index, count + 1
                    # A library's plan is too large for the cache, and the walk would wait for it.
                    prefetch(plan.templates, index)
                    for line in range(2):
                        prefetch(plan.steps, triangle.first_step + 4 * line)
                        prefetch(plan.bounds, triangle.first_pair + 8 * line)
            for index in screened[:count]:
                template = plan.templates[index]
                status = _walk(
                    template,
                    pivot,
                    structure,
                    plan,
                    lookup,
                    points,
                    grid,
                    shells,
                    scratch,
                    hits,
                    max_steps,
                )
                if status != DONE:
                    return status, template.index
    return DONE, -1


@inlined
def _need_shell(
    shell: int, pivot: int, plan: Plan, points: Points, grid: Grid, shells: Shells
) -> tuple[int, int]:
    """Its first point, and the end of its points."""
    shell = unsigned(shell)
    if shells.pivot[shell] != pivot:
        atom_class, radius = plan.shell_class[shell], plan.shell_radius[shell]
        build_shell(shell, atom_class, radius, pivot, points, grid, shells)
    return shells.start[shell], shells.stop[shell]


@inlined
def _has_triangle(
    triangle: np.record, pivot: int, plan: Plan, points: Points, grid: Grid, shells: Shells
) -> bool:
    """Whether the first two anchors can be placed. Most cannot; this tells in few branches."""
    xyz, bounds = points.xyz, triangle.bounds
    u, v, w = xyz[0, unsigned(pivot)], xyz[1, unsigned(pivot)], xyz[2, unsigned(pivot)]
    first, stop = _need_shell(triangle.shell[0], pivot, plan, points, grid, shells)
    found = 0
    for near in range(first, stop, BLOCK):
        nears = in_block(xyz, near, stop, BLOCK, u, v, w, bounds[0, 0], bounds[0, 1])
        if not nears:
            continue
        start, end = _need_shell(triangle.shell[1], pivot, plan, points, grid, shells)
        for far in range(start, end, BLOCK):
            fars, left = in_block(xyz, far, end, BLOCK, u, v, w, bounds[1, 0], bounds[1, 1]), nears
            while left:
                point = unsigned(near + lowest_bit(left))
                left &= left - 1
                x, y, z = xyz[0, point], xyz[1, point], xyz[2, point]
                found |= fars & in_block(xyz, far, end, BLOCK, x, y, z, bounds[2, 0], bounds[2, 1])
    return found != 0


@inlined
def _walk(
    template: np.record,
    pivot: int,
    structure: Structure,
    plan: Plan,
    lookup: Lookup,
    points: Points,
    grid: Grid,
    shells: Shells,
    scratch: Scratch,
    hits: Hits,
    steps_left: int,
) -> int:
    """Record every match of one template that has this pivot."""
    frames, steps, first = scratch.frames, plan.steps, template.first_step
    anchors, last = template.residues, template.atoms - 1
    frames[0].start, frames[0].stop, frames[0].mask = pivot, pivot + 1, 1
    level, slot, key, bound = 0, 0, np.uint64(0), template.max_squares
    while level >= 0:
        frame, step = frames[unsigned(level)], steps[unsigned(first + level)]
        if frame.mask == 0:
            frame.start += LANES
            if frame.start < frame.stop:
                frame.mask = _fitting(template, level, frames, plan.bounds, points.xyz)
            else:
                level -= 1
            continue
        point = unsigned(frame.start + lowest_bit(frame.mask))
        frame.mask &= frame.mask - 1
        atom = unsigned(points.atom[point])
        if not _may_place(atom, level, anchors, first, steps, frames, structure, lookup):
            continue
        frame.x, frame.y, frame.z = points.xyz[0, point], points.xyz[1, point], points.xyz[2, point]

        if level >= anchors - 1:
            steps_left -= 1
            if steps_left < 0:
                return TOO_MANY_STEPS
            if level == anchors - 1:  # the residues are now known, and so is the score to beat
                key = hit_key(template, frames)
                slot = find_slot(hits, key)
                bound = (
                    template.max_squares if hits.slots[slot] < 0 else hits.squares[hits.slots[slot]]
                )
            if level == last or bound < template.max_squares:
                for placed in range(level + 1):
                    for axis in range(3):
                        scratch.site[placed, axis] = structure.position[frames[placed].atom, axis]
                sums, _, _ = moments(scratch.site, plan.position[first:], scratch.ones, level + 1)
                if must_exceed(sums, bound + TIE):  # more atoms can only add to the deviations
                    continue
                if level == last:
                    if _is_within_tolerance(template, plan, scratch.site):
                        squares = least_squares(sums)
                        if not record_hit(hits, slot, key, squares, template, steps, frames):
                            return TABLE_FULL
                        bound = hits.squares[hits.slots[slot]]
                    continue

        level += 1
        frame, step = frames[unsigned(level)], steps[unsigned(first + level)]
        if level < anchors:
            frame.start, frame.stop = _need_shell(step.shell, pivot, plan, points, grid, shells)
        else:
            residue = frames[step.anchor].residue
            frame.start, frame.stop = (
                lookup.residue_offsets[residue],
                lookup.residue_offsets[residue + 1],
            )
        frame.mask = _fitting(template, level, frames, plan.bounds, points.xyz)
    return DONE


@inlined
def _fitting(
    template: np.record, level: int, frames: np.ndarray, bounds: np.ndarray, xyz: np.ndarray
) -> int:
    """Which of a frame's next 16 points lie at the right distance from every placed atom."""
    start = frames[unsigned(level)].start
    mask = first_lanes(frames[unsigned(level)].stop - start)
    first_row = template.first_pair + (level * (level - 1) >> 1)
    for earlier in range(level):
        at, row = frames[earlier], unsigned(first_row + earlier)
        mask &= in_shell(xyz, start, at.x, at.y, at.z, bounds[row, 0], bounds[row, 1])
    return mask


@inlined
def _may_place(
    atom: int,
    level: int,
    anchors: int,
    first: int,
    steps: np.ndarray,
    frames: np.ndarray,
    structure: Structure,
    lookup: Lookup,
) -> bool:
    """Note `atom` in its frame, and apply the rules that are not about distances."""
    frame, step = frames[unsigned(level)], steps[unsigned(first + level)]
    frame.atom, frame.conformer = atom, structure.altloc[atom]
    if level < anchors:
        frame.residue = structure.residue[atom]
        is_new = True
        for earlier in range(level):
            is_new &= frames[earlier].residue != frame.residue
        return is_new
    if not lookup.accepts[structure.kind[atom], step.atom_class]:
        return False
    conformer = frames[step.previous].conformer
    if conformer:
        if frame.conformer and frame.conformer != conformer:
            return False
        frame.conformer = conformer
    if step.twin == level:
        return True
    # A ring turns over as a whole: its paired atoms all swap names, or none does.
    is_swapped = lookup.branch[structure.kind[atom]] != step.branch
    twin_branch = lookup.branch[structure.kind[frames[step.twin].atom]]
    return is_swapped == (twin_branch != steps[first + step.twin].branch)


@inlined
def _is_within_tolerance(template: np.record, plan: Plan, site: np.ndarray) -> bool:
    """The distance test in double precision."""
    first = template.first_step
    passes = True
    for i in range(template.atoms):
        for j in range(i):
            found = np.sqrt(squared_distance(site, i, site, j))
            wanted = np.sqrt(squared_distance(plan.position, first + i, plan.position, first + j))
            tolerance = pair_tolerance(template, plan.weight, first + i, first + j)
            passes &= (abs(found - wanted) <= tolerance) & (found >= MIN_SEPARATION)
    return passes
