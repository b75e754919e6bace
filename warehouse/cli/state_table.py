"""The rows of `predict` as a table for people, which leads with the answer."""

from typing import Any

from warehouse.cli.text_table import format_table, screen_width

_HEADINGS = ("id", "state", "basis", "confidence", "evidence")

Row = dict[str, Any]


def format_states(rows: list[Row]) -> str:
    cells = [
        (_name(row), row["state"], row["basis"], row["confidence"], "; ".join(_evidence(row)))
        for row in rows
    ]
    return format_table(_HEADINGS, cells, screen_width())


def _name(row: Row) -> str:
    chain = row["structure_id"] and f"{row['structure_id']} {row['chain']}"
    return chain or row["accession"]


def _evidence(row: Row) -> list[str]:
    parts = [f"assembly {row['stoichiometry']}"] if row["stoichiometry"] else []
    for side in ("curated", "observed"):
        if row[f"{side}_state"] not in (None, row["state"]):
            parts.append(f"but {side} as a {row[f'{side}_state']}")
    if row["basis"] == "predicted":
        if row["homologue"]:
            relative = f"{row['homologue']}, a {row['homologue_state']}"
            parts.append(f"{row['homologue_identity']:.0%} identical to {relative}")
        elif row["confidence"] is not None:
            parts.append("no labelled homologue")
        # A condition is a part of the state already.
        doubts = row["caveat"].split("; ") if row["caveat"] else []
        parts += [doubt for doubt in doubts if not doubt.startswith("if ")]
    elif not row["is_uncertain"] and row["predicted_state"] != row["state"]:
        parts.append(f"predicted to be a {row['predicted_state']}")
    return parts
