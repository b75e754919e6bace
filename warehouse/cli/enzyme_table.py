"""The rows of `scan` as a table for people, which leads with the name."""

import textwrap
from typing import Any

from warehouse.cli.text_table import format_table, screen_width
from warehouse.report.wording import identity

NAME_WIDTH = 24
DETAILED_ROWS = 12  # up to so many rows, each has its roles and its evidence

_HEADINGS = ("enzyme_name", "ec", "sure", "structure_id", "site")

Row = dict[str, Any]


def format_enzymes(rows: list[Row]) -> str:
    is_detailed = len(rows) <= DETAILED_ROWS
    cells = [
        (
            textwrap.fill(row["enzyme_name"] or "(not named)", NAME_WIDTH, break_long_words=False),
            *(row[name] for name in ("ec", "ec_probability", "structure_id")),
            "\n".join(filter(None, _details(row) if is_detailed else _summary(row))),
        )
        for row in rows
    ]
    return format_table(_HEADINGS, cells, screen_width())


def _summary(row: Row) -> list[str | None]:
    doubt = None if row["is_confident"] else f"not confident: {_support(row)}"
    if row["site_state"] == "intact":
        return [f"intact: {row['residues']}", doubt]
    return [_state(row), row["residues"], doubt]


def _details(row: Row) -> list[str | None]:
    return [
        *_state(row).split(", "),
        *(role for role in (row["roles"] or "").split(", ") if " for the " not in role),
        row["ligands"] and f"binds {row['ligands']}",
        row["homologue"]
        and f"{identity(row['homologue_identity'])} identical to {row['homologue']}",
        row["residues"] and "not confident: " * (not row["is_confident"]) + _support(row),
    ]


def _state(row: Row) -> str:
    if not row["residues"]:
        return "not known" + f" (chain {row['chain']})" * bool(row["chain"])
    return ": ".join(filter(None, [row["site_state"], row["changes"]]))


def _support(row: Row) -> str:
    family = row["family"] and f"family {row['family']}"
    plddt = row["min_plddt"] and f"pLDDT {row['min_plddt']:.0f}"
    return ", ".join(filter(None, [family, f"probability {row['probability']:.2f}", plddt]))
