"""Hashes that are stored, and so must never change between versions of any library."""

import hashlib
import json
from typing import Any


def hash_bytes(*parts: Any) -> str:
    """Hash bytes or contiguous arrays to 32 hexadecimal digits."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:32]


def hash_values(*values: object) -> str:
    """Hash anything that JSON can hold."""
    return hash_bytes(json.dumps(values, sort_keys=True).encode())
