"""The loops of the sieve. A *point* is one way to take a residue's two keys."""

from typing import NamedTuple

import numpy as np

from warehouse.compute.jit import inlined, kernel, unsigned
from warehouse.compute.lanes import LANES, in_shell, lowest_bit
from warehouse.compute.search.shells import first_lanes
from warehouse.compute.search.slabs import Points, arrange, within_reach
from warehouse.compute.search.structure_kernels import CENTRE_STEP, moved
from warehouse.compute.superposition import Vector
from warehouse.sites.index.packing import (
    CHAIN,
    GROUPS,
    RESIDUE,
    SHAPE,
    Field,
    Packed,
    Whole,
    bits_before,
    centre_fields,
    field_of,
    head_size,
    read_atom,
    read_centre,
    read_field,
    split_shape,
)

STEPS_PER_POINT = 20  # past which the search itself is quicker

CHOSEN = np.dtype([(name, np.int64) for name in ("structure", "residue", "head", "atoms")])

_START, _STOP, _MASK, _POINT = range(4)


class Keys(NamedTuple):
    levels: np.ndarray  # of each template: its residues
    classes: np.ndarray  # (templates, levels, 2)
    bounds: np.ndarray  # (templates, keys, keys, 2): the least and greatest squared distance


class Classes(NamedTuple):
    """What each class of atom accepts in a part."""

    slots: np.ndarray
    starts: np.ndarray  # (classes, layouts + 1), into `slots`
    groups: np.ndarray  # (classes, GROUPS)


class Scratch(NamedTuple):
    points: Points  # six coordinates each; the label is a row of `sources`
    sources: np.ndarray  # the bits at which a residue's head and atoms start
    slabs: np.ndarray  # this and the frames are per level
    frames: np.ndarray
    taken_for: np.ndarray  # the last structure whose residue of each index was chosen
    chosen: np.ndarray
    used: np.ndarray  # one number: how many are chosen


@kernel
def sift(
    packed: Packed,
    keys: Keys,
    classes: Classes,
    structures: np.ndarray,
    enough: int,
    scratch: Scratch,
) -> int:
    """Fill in `scratch.chosen` until it has `enough`. Returns how many structures are done."""
    scratch.used[0] = 0
    for place, structure in enumerate(structures):
        if scratch.used[0] >= enough:
            return place
        for template, levels in enumerate(keys.levels):
            wanted = keys.classes[template, :levels]
            if not _walk(packed, structure, wanted, keys.bounds[template], classes, scratch):
                _choose_all(packed, structure, wanted, classes, scratch)
    return len(structures)


@inlined
def _walk(
    packed: Packed,
    structure: int,
    wanted: np.ndarray,
    bounds: np.ndarray,
    classes: Classes,
    scratch: Scratch,
) -> bool:
    """Choose each set of residues whose keys fit. False if there are too many to try."""
    frames, points, slabs = scratch.frames, scratch.points, scratch.slabs
    first, second = points.values[:3], points.values[3:]
    level = unpacked = end = steps = 0
    while True:
        # Most structures fail early, so a level is unpacked only when it is first reached.
        if level == unpacked:
            start = end
            end = _unpack(packed, structure, wanted, bounds, level, classes, scratch, start)
            if end <= start:
                return end == start
            arrange(points, start, end, slabs[level])
            unpacked += 1
        low, high = 0, end
        if level:
            pivot = unsigned(frames[0, _POINT])
            at = first[0, pivot], first[1, pivot], first[2, pivot]
            low, high = within_reach(slabs[level], at, np.sqrt(bounds[2 * level, 0, 1]))
        frames[level, _START], frames[level, _STOP], frames[level, _MASK] = low - LANES, high, 0
        while True:
            frame = frames[unsigned(level)]
            start, mask = frame[_START], frame[_MASK]
            while not mask and start + LANES < frame[_STOP]:
                start += LANES
                mask = first_lanes(frame[_STOP] - start)
                for earlier in range(level):
                    point, row = unsigned(frames[earlier, _POINT]), bounds[unsigned(2 * level) :]
                    mask &= _fitting(first, second, start, first, point, row, 2 * earlier)
                    if not mask:
                        break
                    mask &= _fitting(first, second, start, second, point, row, 2 * earlier + 1)
            if not mask:
                if level == 0:
                    return True
                level -= 1
                continue
            frame[_START], frame[_MASK] = start, mask & (mask - 1)
            frame[_POINT] = start + lowest_bit(mask)
            steps += 1
            if steps > STEPS_PER_POINT * end:
                return False
            if level + 1 < len(wanted):
                break
            for point in frames[: level + 1, _POINT]:
                head, atoms = scratch.sources[points.label[point]]
                _choose(packed, structure, head, atoms, scratch)
        level += 1


@inlined
def _fitting(
    first: np.ndarray,
    second: np.ndarray,
    start: int,
    placed: np.ndarray,
    point: int,
    bounds: np.ndarray,
    key: int,
) -> int:
    """Which of the next points have both keys at the right distance from a placed one."""
    x, y, z, key = placed[0, point], placed[1, point], placed[2, point], unsigned(key)
    return in_shell(first, start, x, y, z, bounds[0, key, 0], bounds[0, key, 1]) & in_shell(
        second, start, x, y, z, bounds[1, key, 0], bounds[1, key, 1]
    )


@kernel
def _unpack(
    packed: Packed,
    structure: int,
    wanted: np.ndarray,
    bounds: np.ndarray,
    level: int,
    classes: Classes,
    scratch: Scratch,
    start: int,
) -> int:
    """Add a level's points, in Å from the structure's corner. Returns their end, or -1 if full."""
    values, label, sources = scratch.points.values, scratch.points.label, scratch.sources
    end, room, size = start, len(label) - LANES, head_size(packed, structure)
    words, slots, accepted = packed.words, packed.slots, classes.slots
    starts, others = classes.starts[wanted[level, 0]], classes.starts[wanted[level, 1]]
    low, high = bounds[2 * level, 2 * level + 1]
    shapes, (xs, ys, zs) = field_of(packed, structure, SHAPE), centre_fields(packed, structure)
    relative = (
        Field(xs.start, xs.width, 0),
        Field(ys.start, ys.width, 0),
        Field(zs.start, zs.width, 0),
    )
    for group in range(GROUPS):
        if not (
            classes.groups[wanted[level, 0], group] and classes.groups[wanted[level, 1], group]
        ):
            continue
        head, atoms = packed.heads[structure, group], packed.atoms[structure, group]
        for _ in range(packed.counts[structure, group]):
            shape, centre = (
                split_shape(read_field(words, head, shapes)),
                read_centre(words, head, relative),
            )
            layout, following = unsigned(shape.layout), unsigned(shape.layout + 1)
            for one in range(unsigned(starts[layout]), unsigned(starts[following])):
                x, y, z = _in_angstroms(
                    read_atom(words, atoms, slots, accepted[one], shape, centre)
                )
                for other in range(unsigned(others[layout]), unsigned(others[following])):
                    u, v, w = _in_angstroms(
                        read_atom(words, atoms, slots, accepted[other], shape, centre)
                    )
                    if not low <= (x - u) * (x - u) + (y - v) * (y - v) + (z - w) * (z - w) <= high:
                        continue
                    if end == room:
                        return -1
                    point = unsigned(end)
                    values[0, point], values[1, point], values[2, point] = x, y, z
                    values[3, point], values[4, point], values[5, point] = u, v, w
                    label[point], sources[point, 0], sources[point, 1] = end, head, atoms
                    end += 1
            head, atoms = head + size, atoms + bits_before(packed.layouts, layout, shape)
    if level == 0:
        return end
    step = CENTRE_STEP / 1000
    corner = xs.least * step, ys.least * step, zs.least * step
    return _add_copies(packed, structure, corner, scratch, start, end)


@inlined
def _in_angstroms(at: Whole) -> Vector:
    scale = np.float32(0.001)
    return np.float32(at[0]) * scale, np.float32(at[1]) * scale, np.float32(at[2]) * scale  # type: ignore[return-value]


@inlined
def _add_copies(
    packed: Packed, structure: int, corner: Vector, scratch: Scratch, start: int, own: int
) -> int:
    """Add the symmetry copies of the points from `start` up to `own`. Returns as `_unpack` does."""
    values, label, end = scratch.points.values, scratch.points.label, own
    chains = field_of(packed, structure, CHAIN)
    for copy in range(packed.copy_offsets[structure], packed.copy_offsets[structure + 1]):
        for point in range(unsigned(start), unsigned(own)):
            if (
                read_field(packed.words, scratch.sources[point, 0], chains)
                != packed.copy_chain[copy]
            ):
                continue
            if end == len(label) - LANES:
                return -1
            for row in range(0, 6, 3):
                x, y, z = values[row, point], values[row + 1, point], values[row + 2, point]
                at = moved(packed.copy_motion, copy, x + corner[0], y + corner[1], z + corner[2])
                for axis in range(3):
                    values[row + axis, unsigned(end)] = at[axis] - corner[axis]
            label[unsigned(end)], end = point, end + 1
    return end


@inlined
def _choose(packed: Packed, structure: int, head: int, atoms: int, scratch: Scratch) -> None:
    residue = read_field(packed.words, head, field_of(packed, structure, RESIDUE))
    if scratch.taken_for[residue] != structure:
        scratch.taken_for[residue] = structure
        chosen = scratch.chosen[scratch.used[0]]
        chosen.structure, chosen.residue, chosen.head, chosen.atoms = (
            structure,
            residue,
            head,
            atoms,
        )
        scratch.used[0] += 1


@kernel
def _choose_all(
    packed: Packed, structure: int, wanted: np.ndarray, classes: Classes, scratch: Scratch
) -> None:
    """Every residue that has a first key, wherever it lies."""
    for group in range(GROUPS):
        head, atoms = packed.heads[structure, group], packed.atoms[structure, group]
        for _ in range(packed.counts[structure, group]):
            shape = split_shape(read_field(packed.words, head, field_of(packed, structure, SHAPE)))
            for key in wanted[:, 0]:
                if classes.starts[key, shape.layout] < classes.starts[key, shape.layout + 1]:
                    _choose(packed, structure, head, atoms, scratch)
            head += head_size(packed, structure)
            atoms += bits_before(packed.layouts, shape.layout, shape)
