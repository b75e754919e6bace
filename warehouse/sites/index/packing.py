"""How structures are packed into bits.

Residues lie together by *group*, which is their type, so a motif reads only its own types. Each has
a *head* of `FIELDS`, stored as their excess over the structure's least value in as few bits as that
needs. Its atoms are offsets from its centre, in thousandths of an Å, so nothing is rounded. Its
*layout* lists their kinds and conformers, in *slots*.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils

from warehouse.basics.chemistry import AMINO_ACIDS
from warehouse.compute.jit import inlined, unsigned
from warehouse.compute.lanes import intrinsic
from warehouse.compute.search.structure_kernels import CENTRE_STEP

WATER, OTHER, GROUPS = range(len(AMINO_ACIDS), len(AMINO_ACIDS) + 3)

# A shape is a layout, and the bits of an offset, less one, in the main chain and in the rest.
SHAPE, X, Y, Z, CHAIN, RESIDUE, FIRST_ATOM, NUMBER, CODE, NAMESAKES, PLDDT, FIELDS = range(12)
WIDTH_BITS = 5
# Of a slot. A layout's own row has the same counts, of all its slots.
MAIN_BEFORE, SIDE_BEFORE, IS_MAIN = range(3)

Whole = tuple[int, int, int]


class Packed(NamedTuple):
    words: np.ndarray
    least: np.ndarray  # (structures, FIELDS)
    field_starts: np.ndarray  # (structures, FIELDS + 1), in bits
    counts: np.ndarray  # (structures, GROUPS), of residues
    heads: np.ndarray  # likewise: the bit at which their heads start
    atoms: np.ndarray  # and their atoms
    first_slot: np.ndarray  # of each layout, and the end of the last
    layouts: np.ndarray  # (layouts, 2)
    layout_group: np.ndarray
    layout_parent: np.ndarray
    slot_kind: np.ndarray
    slot_altloc: np.ndarray
    slots: np.ndarray  # (slots, 3)
    copy_offsets: np.ndarray  # these are as in `Columns`
    copy_chain: np.ndarray
    copy_number: np.ndarray
    copy_motion: np.ndarray


class Field(NamedTuple):
    """How one structure's heads hold it."""

    start: int
    width: int
    least: int


class Shape(NamedTuple):
    layout: int
    main_width: int
    side_width: int


@intrinsic
def _word_at(_: Any, words: Any, byte: Any) -> Any:
    """The 64 bits from any byte on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(words)(context, builder, arguments[0]).data
        pointer = builder.gep(builder.bitcast(data, cgutils.voidptr_t), [arguments[1]])
        kind = arguments[1].type
        return builder.load(builder.bitcast(pointer, kind.as_pointer()), typ=kind, align=1)

    return types.int64(words, types.int64), generate


@inlined
def read_bits(words: np.ndarray, bit: int, width: int) -> int:
    """Up to 57 of them."""
    return _word_at(words, bit >> 3) >> (bit & 7) & ((1 << width) - 1)


@inlined
def write_bits(words: np.ndarray, bit: int, value: int) -> None:
    word, shift, bits = bit >> 6, np.uint64(bit & 63), np.uint64(value)
    words[word] |= bits << shift
    words[word + 1] |= (bits >> np.uint64(1)) >> (np.uint64(63) - shift)


@inlined
def head_size(packed: Packed, structure: int) -> int:
    return np.int64(packed.field_starts[structure, FIELDS])  # type: ignore[return-value]


@inlined
def field_of(packed: Packed, structure: int, field: int) -> Field:
    start, stop = packed.field_starts[structure, field], packed.field_starts[structure, field + 1]
    return Field(np.int64(start), stop - start, packed.least[structure, field])  # type: ignore[arg-type]


@inlined
def centre_fields(packed: Packed, structure: int) -> tuple[Field, Field, Field]:
    return (
        field_of(packed, structure, X),
        field_of(packed, structure, Y),
        field_of(packed, structure, Z),
    )


@inlined
def read_field(words: np.ndarray, head: int, field: Field) -> int:
    return field.least + read_bits(words, head + field.start, field.width)


@inlined
def join_shape(layout: int, main_width: int, side_width: int) -> int:
    return (((layout << WIDTH_BITS) + main_width - 1) << WIDTH_BITS) + side_width - 1


@inlined
def split_shape(shape: int) -> Shape:
    mask = (1 << WIDTH_BITS) - 1
    return Shape(shape >> 2 * WIDTH_BITS, (shape >> WIDTH_BITS & mask) + 1, (shape & mask) + 1)


@inlined
def bits_before(slots: np.ndarray, slot: int, shape: Shape) -> int:
    """Those of a residue's atoms before one of `Packed.slots`."""
    slot = unsigned(slot)
    return 3 * (
        slots[slot, MAIN_BEFORE] * shape.main_width + slots[slot, SIDE_BEFORE] * shape.side_width
    )


@inlined
def read_centre(words: np.ndarray, head: int, fields: tuple[Field, Field, Field]) -> Whole:
    x, y, z = fields
    return read_field(words, head, x), read_field(words, head, y), read_field(words, head, z)


@inlined
def read_atom(
    words: np.ndarray, atoms: int, slots: np.ndarray, slot: int, shape: Shape, centre: Whole
) -> Whole:
    """In thousandths of an Å. `atoms` is the bit at which its residue's start."""
    width = shape.main_width if slots[unsigned(slot), IS_MAIN] else shape.side_width
    bit, half = atoms + bits_before(slots, slot, shape), 1 << (width - 1)
    return (
        centre[0] * CENTRE_STEP - half + read_bits(words, bit, width),
        centre[1] * CENTRE_STEP - half + read_bits(words, bit + width, width),
        centre[2] * CENTRE_STEP - half + read_bits(words, bit + 2 * width, width),
    )
