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
    parts = [f"stoichiometry {row['stoichiometry']}"] if row["stoichiometry"] else []
    if row["basis"] == "predicted":
        return parts + _support(row)
    if not (row["structure_id"] or row["is_held_out"] or row["homologue"] == row["accession"]):
        parts.append(f"the sequence of {row['homologue']}")
    if row["curated_state"] == row["observed_state"]:
        parts.append("observed too")
    for side in ("curated", "observed"):
        if row[f"{side}_state"] not in (None, row["state"]):
            parts.append(f"but {side} as a {row[f'{side}_state']}")
    if not row["is_uncertain"] and row["predicted_state"] != row["state"]:
        parts.append(f"predicted to be a {row['predicted_state']}")
    return parts


def _support(row: Row) -> list[str]:
    """A condition is left out, as it is a part of the state."""
    doubts = [text for text in (row["caveat"] or "").split("; ") if text and text[:3] != "if "]
    if row["confidence"] is None:
        return doubts
    if not row["homologue"]:
        return ["no labelled homologue", *doubts]
    percent = int(100 * row["homologue_identity"] + 1e-9)  # so that a mutant is never 100%
    return [f"{percent}% identical to {row['homologue']}, a {row['homologue_state']}", *doubts]
