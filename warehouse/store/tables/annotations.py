"""Users' own tables. Each is queried through a view of its name, made from these two."""

from warehouse.store.schema import Column, Table

_NAME = Column("name", "varchar", "The name that the table was ingested under")

ANNOTATION_COLUMNS = Table(
    "annotation_columns",
    "One row per column of an ingested annotation table.",
    ("name", "position"),
    (
        _NAME,
        Column("position", "integer", "Position in the file and in annotation_rows.cells, from 1"),
        Column("column_name", "varchar", "Its name in the view"),
        Column("header", "varchar", "Its name in the file"),
        Column("type", "varchar", "Its DuckDB type"),
        Column("gives", "varchar[]", "The columns that the view derives from it, if it holds ids"),
    ),
)

ANNOTATION_ROWS = Table(
    "annotation_rows",
    "One row per row of an ingested annotation table.",
    ("name", "row_number"),
    (
        _NAME,
        Column("row_number", "integer", "Position among the table's rows, from 1"),
        Column("protein_key", "varchar", "The protein's id, as the table has it"),
        Column("structure_key", "varchar", "The structure's id, as the table has it"),
        Column("archive_id", "varchar", "The structure_id of the archive entry that it spells"),
        Column("chain", "varchar", "The chain that it ends in, as in 1abc_A"),
        Column("cells", "varchar[]", "The row's values, as text"),
    ),
)
