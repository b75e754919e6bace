"""The recommended probability of a match. Array code, and its fitted parameters."""

from pathlib import Path

from warehouse.basics.hashing import hash_bytes

PARAMETERS = Path(__file__).with_name("ranker.json")
FEATURES_VERSION = b"2"  # raise it when a change to the code changes a feature


def model_id() -> str:
    """Of the shipped ranker. When it changes, stores score their candidates again."""
    return hash_bytes(PARAMETERS.read_bytes(), FEATURES_VERSION)[:12]
