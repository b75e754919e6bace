"""Smith-Waterman scores of one query against 64 targets at once, each in a band round a diagonal.

Each target has one lane of a vector. LLVM maps that to whatever registers the processor has.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from warehouse.compute.homology.alignment_kernels import GAP_OPEN
from warehouse.compute.jit import allocating
from warehouse.compute.lanes import intrinsic

LANES = 64
BAND = 40  # residues to either side of the diagonal
CODES = 32  # in a row of the table of scores
OUTSIDE = CODES - 1  # the code of what lies beyond a target's ends
MAX_SCORE = 2**15 - 1

_BIAS_WINDOW = 20  # residues to either side

_BYTES, _WORDS = ir.VectorType(ir.IntType(8), CODES), ir.VectorType(ir.IntType(16), LANES)


def _pointers(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    pairs = zip(signature.args, arguments, strict=True)
    arrays = ((kind, value) for kind, value in pairs if isinstance(kind, types.Array))
    return [context.make_array(kind)(context, builder, value).data for kind, value in arrays]


def _vector(builder: Any, data: Any, kind: Any, index: Any) -> Any:
    return builder.gep(builder.bitcast(data, kind.as_pointer()), [index])


@intrinsic
def _look_up(_: Any, table: Any, codes: Any, scores: Any, rows: Any) -> Any:
    """`scores[row, lane] = table[row, codes[lane]]`, in the form that becomes a byte shuffle."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        tables, letters, out = _pointers(context, builder, signature, arguments)
        half = ir.VectorType(ir.IntType(16), CODES)
        with cgutils.for_range(builder, arguments[-1]) as loop:
            number = loop.index.type
            row = builder.load(_vector(builder, tables, _BYTES, loop.index), align=1)
            for part in range(LANES // CODES):
                places = builder.load(_vector(builder, letters, _BYTES, number(part)), align=1)
                found = ir.Constant(_BYTES, None)
                for lane in map(ir.IntType(32), range(CODES)):
                    score = builder.extract_element(row, builder.extract_element(places, lane))
                    found = builder.insert_element(found, score, lane)
                at = builder.add(builder.mul(loop.index, number(LANES // CODES)), number(part))
                builder.store(builder.sext(found, half), _vector(builder, out, half, at), align=1)
        return context.get_dummy_value()

    return types.none(table, codes, scores, types.intp), generate


@intrinsic
def _advance(
    _: Any, query: Any, bias: Any, scores: Any, cells: Any, best: Any, start: Any, stop: Any
) -> Any:
    """Fill the next column from row `start` to `stop`.

    `cells[i + 1]` has the last column's score in row i, and its best that ends in a gap.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        codes, biases, by_code, state, top = _pointers(context, builder, signature, arguments)
        first, last = arguments[-2:]
        number = first.type

        def call(name: str, a: Any, b: Any) -> Any:
            kind = ir.FunctionType(_WORDS, [_WORDS, _WORDS])
            function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v64i16")
            return builder.call(function, [a, b])

        def constant(value: int) -> Any:
            return ir.Constant(_WORDS, [value] * LANES)

        def cell(row: Any, part: int) -> Any:
            index = builder.add(builder.mul(row, number(2)), number(part))
            return _vector(builder, state, _WORDS, index)

        top = _vector(builder, top, _WORDS, number(0))
        diagonal, down, highest = (
            cgutils.alloca_once_value(builder, value)
            for value in (builder.load(cell(first, 0), align=1), constant(0), constant(0))
        )
        with cgutils.for_range(builder, last, start=first) as loop:
            row = builder.add(loop.index, number(1))
            code = builder.zext(builder.load(builder.gep(codes, [loop.index])), number)
            own = builder.load(builder.gep(biases, [loop.index]))
            own = builder.insert_element(constant(0), own, ir.IntType(32)(0))
            own = builder.shuffle_vector(own, own, ir.VectorType(ir.IntType(32), LANES)(None))
            gain = builder.add(builder.load(_vector(builder, by_code, _WORDS, code), align=1), own)
            across, above = builder.load(cell(row, 1), align=1), builder.load(down)
            # Gap scores stop at 0, which also keeps the alignment local.
            score = call("smax", call("sadd.sat", builder.load(diagonal), gain), across)
            builder.store(builder.load(cell(row, 0), align=1), diagonal)
            builder.store(call("smax", score, above), cell(row, 0), align=1)
            builder.store(call("smax", builder.load(highest), score), highest)
            opened = call("usub.sat", score, constant(GAP_OPEN + 1))
            across = call("smax", builder.sub(across, constant(1)), opened)
            builder.store(across, cell(row, 1), align=1)
            builder.store(call("smax", builder.sub(above, constant(1)), opened), down)
        builder.store(call("smax", builder.load(top, align=1), builder.load(highest)), top, align=1)
        return context.get_dummy_value()

    return types.none(query, bias, scores, cells, best, types.intp, types.intp), generate


@allocating
def local_bias(query: np.ndarray, table: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """What to add to each residue's scores, so that a stretch of few letters gains nothing."""
    bias = np.zeros(len(query), np.int16)
    for i in range(len(query)):
        low, high = max(0, i - _BIAS_WINDOW), min(len(query), i + _BIAS_WINDOW + 1)
        row, total = table[query[i]], 0
        for code in query[low:high]:
            total += row[code]
        excess = total - row[query[i]] - (high - low - 1) * expected[query[i]]
        bias[i] = -int(max(excess, 0) / (2 * _BIAS_WINDOW) + 0.25)
    return bias


@allocating
def band_scores(
    query: np.ndarray,
    bias: np.ndarray,
    targets: tuple,
    target: np.ndarray,
    diagonal: np.ndarray,
    table: np.ndarray,
) -> np.ndarray:
    """The score with each `target[k]`, around where the query starts at `diagonal[k]` of the codes.

    Scores stop at `MAX_SCORE`. A gap in one sequence cannot follow one in the other at once.
    """
    codes, starts = targets
    width = len(query) + 2 * BAND
    found = np.zeros((len(target) + LANES - 1) // LANES * LANES, np.int16)
    columns = np.empty((width, LANES), np.uint8)
    scores, cells = _aligned(len(table) * LANES), _aligned((len(query) + 1) * 2 * LANES)
    for first in range(0, len(target), LANES):
        columns.fill(OUTSIDE)
        cells.fill(0)
        for lane in range(min(LANES, len(target) - first)):
            own, origin = target[first + lane], diagonal[first + lane] - BAND
            low, high = max(starts[own], origin), min(starts[own + 1], origin + width)
            for place in range(low, high):
                columns[np.uint64(place - origin), lane] = codes[np.uint64(place)]
        best = found[first:]
        for j in range(width):
            _look_up(table, columns[j], scores, len(table))
            _advance(query, bias, scores, cells, best, max(0, j - 2 * BAND), min(len(query), j + 1))
    return found[: len(target)]


@allocating
def _aligned(size: int) -> np.ndarray:
    """A vector that straddles two cache lines takes twice as long."""
    room = np.empty(size + 32, np.int16)
    skipped = -np.int64(room.ctypes.data) % 64 // 2
    return room[skipped : skipped + size]
