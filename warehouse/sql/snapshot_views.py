"""The queries whose text depends on the snapshot: a table's live rows, the builds, the settings."""

import glob
import itertools
from typing import Any

from warehouse.sql.text import identifier, literal
from warehouse.store import Snapshot, Table
from warehouse.store.settings import Settings


def table_query(table: Table, snapshot: Snapshot) -> str:
    # Files with the same retired values share a scan; most have none.
    scans: dict[str, list[str]] = {}
    for files, retired in snapshot.segments(table):
        is_live = " and ".join(
            f"{identifier(column)} not in ({_subquery(values)})"
            for column, values in retired.items()
        )
        for file in files:
            path = glob.escape(snapshot.storage.locate(file.path))
            test = is_live if file.live_rows < file.rows else "true"
            scans.setdefault(test, []).append(literal(path))
    nulls = ", ".join(f"null::{c.type} as {identifier(c.name)}" for c in table.columns)
    if not scans:
        return f"select {nulls} where false"
    columns = ", ".join(map(identifier, table.column_names))  # an older file may have more

    def scan(paths: list[str]) -> str:
        files = f"[{', '.join(paths)}], hive_partitioning = false"
        if not any(column.is_late for column in table.columns):
            return f"read_parquet({files})"
        by_name = f"read_parquet({files}, union_by_name = true)"
        return f"(select {nulls} where false union all by name from {by_name})"

    return " union all ".join(
        f"select {columns} from {scan(paths)} where {test}" for test, paths in scans.items()
    )


def _subquery(values: list[str]) -> str:
    """DuckDB is slow to parse a long list, and would compare each row with each of its items."""
    used = set("".join(values))
    separator = next(each for each in map(chr, itertools.count(ord(","))) if each not in used)
    return f"select unnest(string_split({literal(separator.join(values))}, {literal(separator)}))"


def builds_query(snapshot: Snapshot) -> str:
    rows = [
        f"({literal(step)}, {literal(name)}, {literal(value)})"
        for step, inputs in snapshot.steps.items()
        for name, value in inputs.items()
    ]
    values = ", ".join(["('', '', '')", *rows])
    return f"from (values {values}) as inputs (step, input, value) where step != ''"


def settings_query(snapshot: Snapshot) -> str:
    def value(setting: Any) -> str:
        if isinstance(setting, dict):
            pairs = ", ".join(f"{literal(key)}: {value(item)}" for key, item in setting.items())
            return "{" + pairs + "}"
        if isinstance(setting, float):
            return f"{setting}::double"
        return literal(setting) if isinstance(setting, str) else str(setting)

    # An older snapshot lacks settings that came later; those have their defaults.
    sections = {
        name: defaults | snapshot.settings.get(name, {})
        for name, defaults in Settings().recorded().items()
    }
    return "select " + ", ".join(f"{value(items)} as {name}" for name, items in sections.items())
