"""The data dictionary. Renew it with `python -m docs.dictionary`."""

from pathlib import Path

from warehouse.sql import connect
from warehouse.sql.guide import describe_table, list_tables
from warehouse.store import Snapshot
from warehouse.store.storage import Folder
from warehouse.subjects import MAIN_TABLES, SCHEMA

_OPENING = """# Tables and views

`warehouse tables NAME` gives any table's columns and their types. For stored tables and for the
main ones, which are in bold, it also says what each column means. Names in the schema
`internal` are free to change."""


def data_dictionary() -> str:
    lines = [_OPENING]
    with connect(Snapshot(Folder("."), schema=SCHEMA)) as session:
        for (topic,), rows in list_tables(session, None).group_by("topic", maintain_order=True):
            lines += ["", f"## {topic}", "", "| Name | Rows | Columns |", "|---|---|---|"]
            for _, name, grain in rows.iter_rows():
                columns = ", ".join(describe_table(session, name).columns["column"])
                mark = "**" * (name in MAIN_TABLES)
                lines.append(f"| {mark}`{name}`{mark} | {grain} | {columns} |")
        lines += ["", "## Macros", ""]
        for name, macro in session.definitions.items():
            if macro.is_macro:
                lines.append(
                    f"- `{name}{str(macro.source).partition(' as ')[0]}`: {macro.description}"
                )
    return "\n".join([*lines, ""])


if __name__ == "__main__":
    Path(__file__).with_name("tables.md").write_text(data_dictionary(), encoding="utf-8")
