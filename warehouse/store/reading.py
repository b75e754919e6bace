"""Read the rows of a file that are still live."""

import bisect
from collections.abc import Iterator, Sequence
from itertools import filterfalse

from warehouse.basics.errors import DamageError
from warehouse.basics.lazy import lazily
from warehouse.store.files import DataFile
from warehouse.store.schema import Table
from warehouse.store.storage import Storage

with lazily():
    import pyarrow as pa
    from pyarrow import compute as pc


def live_rows(
    storage: Storage,
    table: Table,
    file: DataFile,
    retired: dict[str, list[str]],
    columns: Sequence[str],
    ordered_keys: list[str] | None = None,
    encoded: Sequence[str] = (),
    only_set_apart: bool = False,
) -> Iterator["pa.Table"]:
    """The live rows of one file, a row group at a time."""
    first_key = table.key[0]
    in_range = _between(ordered_keys or [], file.first, file.last)
    ordered = unretired(in_range, retired.get(first_key))
    tests = [(column, pa.array(values, pa.string()), False) for column, values in retired.items()]
    if ordered_keys is not None:
        tests.append((first_key, pa.array(ordered, pa.string()), True))
    needed = list(dict.fromkeys([*columns, *(column for column, _, _ in tests)]))
    try:
        with storage.parquet(file.path, file.size, encoded) as parquet:
            late = [c.name for c in table.columns if c.is_late and c.name in needed]
            lacking = [name for name in late if name not in parquet.schema_arrow.names]
            position = parquet.schema.names.index(first_key)
            flag = parquet.schema.names.index(table.set_apart) if only_set_apart else None
            for group in range(parquet.num_row_groups):
                flags = flag and parquet.metadata.row_group(group).column(flag).statistics
                if flags and flags.has_min_max and not flags.max:
                    continue
                bounds = parquet.metadata.row_group(group).column(position).statistics
                if ordered_keys is not None and not _between(ordered, bounds.min, bounds.max):
                    continue
                rows = parquet.read_row_group(group, needed, use_threads=False)
                for name in lacking:
                    rows = rows.append_column(
                        name, pa.nulls(len(rows), table.arrow_schema.field(name).type)
                    )
                for column, values, is_wanted in tests:
                    rows = _filtered(rows, column, values, is_wanted)
                yield rows
    except (OSError, pa.ArrowInvalid) as error:
        path = storage.locate(file.path)
        raise DamageError(f"{path}: a file of the store cannot be read ({error})") from error


def may_hold(file: DataFile, ordered_keys: list[str]) -> bool:
    return bool(_between(ordered_keys, file.first, file.last))


def _filtered(rows: "pa.Table", column: str, values: "pa.Array", is_wanted: bool) -> "pa.Table":
    """The rows that have one of `values` in `column`, or those that do not."""

    def is_kept(texts: "pa.Array") -> "pa.Array":
        listed = pc.is_in(texts, values)
        return listed if is_wanted else pc.invert(listed)

    chunks = rows[column].chunks
    is_encoded = pa.types.is_dictionary(rows[column].type)
    flags = [is_kept(chunk.dictionary if is_encoded else chunk) for chunk in chunks]
    if all(part.false_count == 0 for part in flags):
        return rows
    if is_encoded:
        unlisted = not is_wanted  # a null is none of the values
        flags = [
            part.take(chunk.indices).fill_null(unlisted)
            for part, chunk in zip(flags, chunks, strict=True)
        ]
    return rows.filter(pa.chunked_array(flags))


def unretired(keys: list[str], retired: list[str] | None) -> list[str]:
    return list(filterfalse(set(retired).__contains__, keys)) if retired else keys


def _between(ordered: list[str], first: str, last: str) -> list[str]:
    return ordered[bisect.bisect_left(ordered, first) : bisect.bisect_right(ordered, last)]
