"""One file of the index. It is an Arrow table of one row, whose lists are mapped into memory."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from warehouse.basics.errors import DamageError
from warehouse.compute.columns import list_array
from warehouse.store.indexes import Part


class Stretch(NamedTuple):
    """Some structures of one part."""

    part: Part
    places: np.ndarray
    rows: np.ndarray  # in the table that they were located in


def write_table(rows: pa.Table, path: Path) -> None:
    with pa.ipc.new_file(str(path), rows.schema) as writer:
        writer.write_table(rows)


def map_table(path: Path) -> pa.Table:
    with pa.memory_map(str(path)) as source:
        try:
            rows = pa.ipc.open_file(source).read_all()
            rows.validate()
        except (OSError, pa.ArrowException) as error:
            raise DamageError(f"{path}: a part of the index cannot be read ({error})") from error
    return rows


def write_arrays(arrays: Mapping[str, pa.Array], path: Path) -> None:
    lists = {name: list_array(values, np.array([len(values)])) for name, values in arrays.items()}
    write_table(pa.table(lists), path)


def map_arrays(path: Path) -> dict[str, pa.Array]:
    rows = map_table(path)
    return {name: rows[name].chunk(0).values for name in rows.column_names}
