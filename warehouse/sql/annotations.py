"""The view of each ingested annotation table."""

import duckdb

from warehouse.sql import definitions
from warehouse.sql.definitions import identifier, literal
from warehouse.store import Snapshot
from warehouse.store.tables.annotations import ANNOTATION_COLUMNS

SOURCE_VIEW = "annotation_keys"


def annotation_statements(
    connection: duckdb.DuckDBPyConnection, snapshot: Snapshot
) -> dict[str, str]:
    """By name, what creates each view. `connection` must have the view `annotation_columns`."""
    if not snapshot.row_count(ANNOTATION_COLUMNS):
        return {}
    query = "select name, list(c order by position) from annotation_columns as c group by name"
    return {
        name: _statement(name, columns)
        for name, columns in sorted(connection.sql(query).fetchall())
        if name not in definitions.all_names()  # a later version may bring a view of that name
    }


def _statement(name: str, columns: list[dict]) -> str:
    view = identifier(name)
    selected = [derived for column in columns for derived in column["gives"]]
    comments = [f"comment on view {view} is 'One row per row of an ingested annotation table.'"]
    for column in columns:
        own = identifier(column["column_name"])
        selected.append(f"cells[{column['position']}]::{column['type']} as {own}")
        header = literal(column["header"].replace("\0", ""))
        comments.append(f"comment on column {view}.{own} is {header}")
    source = (
        f"{SOURCE_VIEW} as source where source.name = {literal(name)} order by source.row_number"
    )
    return ";\n".join(
        [f"create view {view} as select {', '.join(selected)} from {source}", *comments]
    )
