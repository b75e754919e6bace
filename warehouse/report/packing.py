"""A table as compressed data, from which the page draws only the rows that are looked at."""

import base64
import gzip
from typing import Any, NamedTuple

import msgspec
import numpy as np
import polars as pl

from warehouse.report import parts
from warehouse.report.parts import Column, Pairs, Table
from warehouse.report.wording import visible


class Packed(NamedTuple):
    data: str
    columns: list[tuple[Column, bool]]  # those that have a value, and whether it is a number
    row_count: int
    total: int


def pack(table: Table) -> Packed:
    rows = table.rows.head(parts.MAX_ROWS)
    listed, card = (
        [column for column in columns if _has_values(rows, column)]
        for columns in (table.columns, table.card)
    )
    distinct = [column for column in card if column not in listed]
    content = {
        "rowCount": len(rows),
        "columns": [_encoded(rows, column) for column in (*listed, *distinct)],
        "listedCount": len(listed),
        "card": [[*listed, *distinct].index(column) for column in card],
        "scenes": dict(table.scenes),
    }
    return Packed(
        base64.b64encode(gzip.compress(msgspec.json.encode(content), 4, mtime=0)).decode(),
        [(column, _is_number(rows, column)) for column in listed],
        len(rows),
        max(table.total, len(table.rows)),
    )


def _has_values(rows: pl.DataFrame, column: Column) -> bool:
    name = column.names.split()[0]
    return name in rows and rows[name].null_count() < len(rows)


def _is_number(rows: pl.DataFrame, column: Column) -> bool:
    return rows.schema[column.names.split()[0]].is_numeric()


def _encoded(rows: pl.DataFrame, column: Column) -> dict[str, Any]:
    """Each text stands once, numbers in their order, and each row has its text's place or -1."""
    names, is_number = column.names.split(), _is_number(rows, column)
    first_alike = rows.with_row_index().select(pl.first("index").over(names)).to_series()
    firsts, owners = np.unique(first_alike.to_numpy(), return_inverse=True)
    distinct = rows.select(names)[firsts].with_row_index().drop_nulls(names[0])
    distinct = distinct.sort(names[0]) if is_number else distinct
    places: dict[str | Pairs, int] = {}
    codes = np.full(len(firsts), -1)
    codes[distinct["index"].to_numpy()] = [
        places.setdefault(text, len(places)) if (text := column.text(*values)) else -1
        for values in distinct.select(names).iter_rows()
    ]
    return {
        "heading": column.heading,
        "texts": [_visible(text) for text in places],
        "codes": codes[owners].tolist(),
        "isNumber": is_number,
        "isLowBest": column.is_low_best,
        "isClipped": column.is_clipped,
        "links": [link._asdict() for link in column.links],
        "tones": dict(column.tones),
    }


def _visible(text: str | Pairs) -> str | list[list[str]]:
    return visible(text) if isinstance(text, str) else [[*map(visible, pair)] for pair in text]
