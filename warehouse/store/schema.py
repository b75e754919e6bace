"""How a table is declared. Arrow schemas, checks and SQL comments all come from this."""

from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import NamedTuple

from warehouse.basics.lazy import lazily

with lazily():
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
    repeats: bool = True  # if its values seldom do, a dictionary would only cost time
    is_late: bool = False  # files of an earlier format lack it, and have null there


class Table:
    """A stored table.

    Parameters
    ----------
    grain
        What one row is.
    key
        The columns that identify a row. Files are sorted by the first, and indexed by its range.
    references
        Tables in which each row must have a parent, found by that table's key.
    renamed
        Its name in SQL, if that differs. A working table's is in the schema `internal`.
    example
        A query that `warehouse tables` shows.
    built_with
        A derived table with the same first key, whose rows a step takes as proof of these.
    remedy
        What brings back its rows, if they are lost.
    set_apart
        A flag that few rows have. They get row groups of their own, so a query reads only those.
    """

    def __init__(
        self,
        name: str,
        grain: str,
        key: tuple[str, ...],
        *columns: Column,
        references: tuple["Table", ...] = (),
        renamed: str | None = None,
        example: str | None = None,
        built_with: "Table | None" = None,
        remedy: str = "build",
        set_apart: str | None = None,
    ) -> None:
        self.name, self.sql_name, self.grain, self.example = name, renamed or name, grain, example
        self.key, self.columns, self.references = key, columns, references
        self.built_with, self.remedy, self.set_apart = built_with, remedy, set_apart
        self.column_names = [column.name for column in columns]
        self.text_columns = [column.name for column in columns if column.type == "varchar"]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def arrow_schema(self) -> "pa.Schema":
        return pa.schema([(column.name, _arrow_type(column.type)) for column in self.columns])

    def conform(self, rows: "pa.Table") -> "pa.Table":
        """Give `rows` the declared columns and types; text may stay dictionary-encoded."""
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

    def in_order(self, rows: "pa.Table") -> "pa.Table":
        return rows.sort_by([(column, "ascending") for column in self.key])

    def from_records(self, records: list[dict]) -> "pa.Table":
        """Rows from dictionaries; a missing entry is null."""
        schema = self.arrow_schema
        if not records:  # converting even an empty list would make Arrow import pandas
            return pa.table([pa.nulls(0, field.type) for field in schema], schema=schema)
        return pa.Table.from_pylist(records, schema)


class Topic(NamedTuple):
    """A package's part of the schema: its folder `views`, and the modules that declare tables."""

    title: str
    package: ModuleType
    declarations: tuple[ModuleType, ...] = ()


class Schema:
    """All tables and views. The subjects declare them, and each snapshot knows them."""

    def __init__(self, topics: Sequence[Topic] = ()) -> None:
        self.topics = topics
        self.topic_of: dict[Table, str] = {}
        for topic in topics:
            for module in topic.declarations:
                for table in (item for item in vars(module).values() if isinstance(item, Table)):
                    self.topic_of.setdefault(table, topic.title)
        self.tables = list(self.topic_of)

    def dependents(self, table: Table, column: str | None = None) -> Iterator[Table]:
        """`table`, and those that refer to its rows by its first key, however indirectly."""
        column = column or table.key[0]
        yield table
        for other in self.tables:
            if table in other.references and column in other.column_names:
                yield from self.dependents(other, column)


def _arrow_type(sql_type: str) -> "pa.DataType":
    if sql_type.endswith("[]"):
        return pa.list_(_arrow_type(sql_type[:-2]))
    return pa.type_for_alias(_ARROW_NAMES[sql_type])
