"""Users' own tables. Each is queried through a view of its name, made from these two."""

from warehouse.sql.text import identifier, literal
from warehouse.store import Column, Table

SOURCE_VIEW = "annotation_keys"
ANNOTATION_GRAIN = "One row per row of an ingested annotation table."

_NAME = Column("name", "varchar", "The name that the table was ingested under")

ANNOTATION_COLUMNS = Table(
    "annotation_columns",
    "One row per column of an ingested annotation table.",
    ("name", "position"),
    _NAME,
    Column("position", "integer", "Position in the file and in annotation_rows.cells, from 1"),
    Column("column_name", "varchar", "Its name in the view"),
    Column("header", "varchar", "Its name in the file"),
    Column("type", "varchar", "Its DuckDB type"),
    Column("gives", "varchar[]", "The columns that the view derives from it, if it holds ids"),
    remedy="see the rows of annotations",
)

ANNOTATION_ROWS = Table(
    "annotation_rows",
    ANNOTATION_GRAIN,
    ("name", "row_number"),
    _NAME,
    Column("row_number", "integer", "Position among the table's rows, from 1"),
    Column("protein_key", "varchar", "The protein's id, as the table has it"),
    Column("structure_key", "varchar", "The structure's id, as the table has it"),
    Column("archive_id", "varchar", "The structure_id of the archive entry that it spells"),
    Column("chain", "varchar", "The chain that it ends in, as in 1abc_A"),
    Column("cells", "varchar[]", "The row's values, as text"),
    remedy="see the rows of annotations",
)


def annotation_statement(name: str, columns: list[dict]) -> str:
    """What creates its view, from its rows of `annotation_columns`."""
    view = identifier(name)
    selected = [derived for column in columns for derived in column["gives"]]
    comments = [f"comment on view {view} is {literal(ANNOTATION_GRAIN)}"]
    for column in columns:
        own = identifier(column["column_name"])
        selected.append(f"cells[{column['position']}]::{column['type']} as {own}")
        header = literal(column["header"].replace("\0", ""))
        comments.append(f"comment on column {view}.{own} is {header}")
    source = (
        f"{SOURCE_VIEW} as source where source.name = {literal(name)} order by source.row_number"
    )
    return ";\n".join(
        [f"create or replace view {view} as select {', '.join(selected)} from {source}", *comments]
    )
