"""Why a row of `predict` has its state, in words."""

from collections.abc import Mapping
from typing import Any

from warehouse.report.wording import identity

Row = Mapping[str, Any]


def row_name(row: Row) -> str:
    chain = row["structure_id"] and f"{row['structure_id']} {row['chain']}"
    return chain or row["accession"]


def explanation(row: Row) -> str:
    return "; ".join(_evidence(row))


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
    share = identity(row["homologue_identity"])
    return [f"{share} identical to {row['homologue']}, a {row['homologue_state']}", *doubts]
