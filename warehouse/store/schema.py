"""How a table is declared. Arrow schemas, checks and SQL comments all come from this."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pyarrow as pa

_ARROW_NAMES = {
    "boolean": "bool",
    "smallint": "int16",
    "integer": "int32",
    "bigint": "int64",
    "float": "float32",
    "double": "float64",
    "varchar": "string",
    "date": "date32",
}


class Column(NamedTuple):
    name: str
    type: str  # a DuckDB type; `[]` makes it a list
    meaning: str


@dataclass(frozen=True)
class Table:
    """A stored table.

    Attributes
    ----------
    grain
        What one row is.
    key
        The columns that identify a row. Files are sorted by the first, and indexed by its range.
    references
        Tables in which each row must have a parent, found by that table's key.
    renamed
        Its name in SQL, if a view that builds on it has its own name there.
    """

    name: str
    grain: str
    key: tuple[str, ...]
    columns: tuple[Column, ...]
    references: tuple["Table", ...] = ()
    renamed: str | None = None

    @property
    def sql_name(self) -> str:
        return self.renamed or self.name

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def text_columns(self) -> list[str]:
        return [column.name for column in self.columns if column.type == "varchar"]

    @property
    def arrow_schema(self) -> "pa.Schema":
        import pyarrow as pa

        return pa.schema([(column.name, _arrow_type(column.type)) for column in self.columns])

    def conform(self, rows: "pa.Table") -> "pa.Table":
        """Give `rows` the declared columns and types; text may stay dictionary-encoded."""
        import pyarrow as pa

        columns = []
        for field in self.arrow_schema:
            column = rows[field.name]
            if field.name in self.key and column.null_count:
                raise ValueError(f"{self.name}.{field.name} is a key and cannot be null")
            is_encoded = column.type == pa.dictionary(pa.int32(), field.type)
            columns.append(column if is_encoded else column.cast(field.type))
        return pa.table(columns, names=self.column_names)

    def decoded(self, rows: "pa.Table") -> "pa.Table":
        """Like `conform`, with all text plain."""
        return self.conform(rows).cast(self.arrow_schema)

    def from_records(self, records: list[dict]) -> "pa.Table":
        """Rows from dictionaries; a missing entry is null."""
        import pyarrow as pa

        return pa.Table.from_pylist(records, self.arrow_schema)


def _arrow_type(sql_type: str) -> "pa.DataType":
    import pyarrow as pa

    if sql_type.endswith("[]"):
        return pa.list_(_arrow_type(sql_type[:-2]))
    return pa.type_for_alias(_ARROW_NAMES[sql_type])
