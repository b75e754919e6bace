"""Operations on 16 points at once, as Numba intrinsics.

LLVM maps these vectors to whatever the processor has: one AVX-512 register, two of AVX2 or four of
NEON. Numba's own vectoriser does not produce the bit masks that the search walks.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

LANES = 16

intrinsic: Any = extending.intrinsic  # callers leave out the first argument


def _load(context: Any, builder: Any, array_type: Any, array: Any, indices: list[Any]) -> Any:
    """`LANES` adjacent items of `array`, with no bounds check."""
    view = context.make_array(array_type)(context, builder, array)
    pointer = cgutils.get_item_pointer(context, builder, array_type, view, indices)
    vector = ir.VectorType(context.get_data_type(array_type.dtype), LANES)
    return builder.load(builder.bitcast(pointer, vector.as_pointer()), typ=vector, align=1)


def _repeat(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, LANES), None)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), LANES)(None))


def _to_bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64))


@intrinsic
def in_shell(_: Any, points: Any, start: Any, x: Any, y: Any, z: Any, low: Any, high: Any) -> Any:
    """Bit i is set if point `start + i` lies at a squared distance of `low` to `high` from x, y, z.

    `points` is a float32 array of shape (3, n), padded so that all 16 can be read.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, first, *scalars = arguments
        *centre, lowest, highest = (_repeat(builder, scalar) for scalar in scalars)
        total = None
        for axis, coordinate in enumerate(centre):
            row = _load(context, builder, points, array, [first.type(axis), first])
            offset = builder.fsub(row, coordinate)
            square = builder.fmul(offset, offset, flags=["contract"])
            total = square if total is None else builder.fadd(total, square, flags=["contract"])
        above = builder.fcmp_ordered(">=", total, lowest)
        return _to_bits(builder, builder.and_(above, builder.fcmp_ordered("<=", total, highest)))

    return types.int64(points, types.intp, *[types.float32] * 5), generate


@intrinsic
def prefetch(_: Any, array: Any, row: Any) -> Any:
    """Ask for a row of `array` ahead of its use. The row need not exist."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_array(array)(context, builder, arguments[0])
        indices = [arguments[1], *[arguments[1].type(0)] * (array.ndim - 1)]
        pointer = cgutils.get_item_pointer(context, builder, array, view, indices)
        # To be read, kept in every cache, and data rather than code.
        values = [builder.bitcast(pointer, cgutils.voidptr_t), *map(ir.IntType(32), (0, 3, 1))]
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", (), kind), values)
        return context.get_dummy_value()

    return types.none(array, types.intp), generate


@intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    """The position of the lowest set bit of a mask that is not zero."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return types.int64(types.int64), generate
