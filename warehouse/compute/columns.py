"""Between Arrow columns and the NumPy arrays that kernels take."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa


def encode(column: pa.ChunkedArray) -> tuple[np.ndarray, list]:
    """Each row's code, and the values that the codes stand for. Null is a value too."""
    if not pa.types.is_dictionary(column.type):
        column = column.dictionary_encode()
    array = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    values = array.dictionary.to_pylist()
    codes = array.indices.fill_null(len(values)) if array.null_count else array.indices
    return codes.to_numpy(), [*values, None]


def encode_rows(columns: Sequence[tuple[np.ndarray, list]]) -> tuple[np.ndarray, list[tuple]]:
    """Like `encode`, for the rows of several encoded columns. Only rows that occur get a code."""
    combined = np.zeros(len(columns[0][0]), np.int64)
    for codes, values in columns:
        combined *= len(values)
        combined += codes
    encoded = pa.array(combined).dictionary_encode()
    rows = decode_rows(encoded.dictionary.to_numpy(), [values for _, values in columns])
    return encoded.indices.to_numpy(), rows


def decode_rows(keys: np.ndarray, values: Sequence[list]) -> list[tuple]:
    """The rows that `keys` stand for, as flat indexes into the product of the columns' `values`."""
    codes = np.unravel_index(keys, [len(column) for column in values])
    decoded = [
        [column[i] for i in part.tolist()] for part, column in zip(codes, values, strict=True)
    ]
    return list(zip(*decoded, strict=True))


def runs(column: pa.ChunkedArray) -> tuple[list, np.ndarray]:
    """The values of the runs of equal rows, and their offsets."""
    values: list = []
    starts, end = [], 0
    for chunk in column.chunks:  # joining them first would take longer than all the rest
        codes, names = encode(pa.chunked_array([chunk]))
        for start in run_offsets(codes)[:-1].tolist():
            if values[-1:] != [names[codes[start]]]:
                values.append(names[codes[start]])
                starts.append(end + start)
        end += len(chunk)
    return values, np.array([*starts, end], np.int64)


def run_slices(column: pa.ChunkedArray) -> dict[str, slice]:
    """The rows of each value, in a column whose equal values lie together."""
    values, offsets = runs(column)
    return {value: slice(offsets[i], offsets[i + 1]) for i, value in enumerate(values)}


def offsets_of(counts: np.ndarray) -> np.ndarray:
    """Where each of several runs starts, and where the last one ends."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """So many numbers from each start on, end to end."""
    return np.arange(counts.sum()) + np.repeat(starts - offsets_of(counts)[:-1], counts)


def run_offsets(codes: np.ndarray) -> np.ndarray:
    """The offsets of the runs of equal values."""
    is_edge = np.ones(len(codes) + 1, bool)
    np.not_equal(codes[1:], codes[:-1], out=is_edge[1:-1])
    return is_edge.nonzero()[0]


def list_array(values: np.ndarray | pa.Array, counts: np.ndarray) -> pa.ListArray:
    """`values` cut into lists of these lengths."""
    return pa.ListArray.from_arrays(offsets_of(counts).astype(np.int32), pa.array(values))


def with_columns(rows: pa.Table, **columns: pa.Array | pa.ChunkedArray) -> pa.Table:
    """`rows` with these columns added, or in place of those of their names."""
    return pa.table(dict(zip(rows.column_names, rows.columns, strict=True)) | columns)


def positions(rows: pa.Table) -> np.ndarray:
    """Columns x, y and z as an (n, 3) array, with the three decimals that files give."""
    xyz = np.empty((rows.num_rows, 3))
    for index, axis in enumerate("xyz"):
        xyz[:, index] = rows[axis].to_numpy()
    return xyz.round(3, out=xyz)


def flatten(lists: pa.ChunkedArray) -> np.ndarray:
    """The items of a column of lists, end to end, in an array of their own."""
    empty = np.empty(0, pa.array([], lists.type.value_type).to_numpy().dtype)
    return np.concatenate([empty, *(chunk.flatten().to_numpy() for chunk in lists.chunks)])
