"""How residues and the symmetry copies of chains are written: `LYS 230 A-2`."""

import re
from collections.abc import Mapping
from typing import Any

# Templates have these names for a residue of any kind, each with the role that it implies.
WILDCARD_ROLES = {"ANY": "main_chain", "PTM": "modified"}


def chain_label(chain: str, symmetry_copy: int) -> str:
    """As the SQL macro of this name."""
    return chain if symmetry_copy == 1 else f"{chain}-{symmetry_copy}"


def without_copy(label: str) -> str:
    return re.sub(r"-\d+$", "", label)


def residue_label(residue: Mapping[str, Any]) -> str:
    return "{residue_name} {residue_number}{insertion_code} {chain}".format_map(residue).strip()
