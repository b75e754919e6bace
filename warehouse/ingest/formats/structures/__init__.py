"""PDB and mmCIF files, through gemmi."""

from warehouse.ingest.formats.structures.parsing import (
    STRUCTURE_SUFFIXES,
    Entry,
    parse_structure,
    structure_id_of,
)
from warehouse.ingest.formats.structures.rows import structure_tables
from warehouse.ingest.formats.structures.twins import distinct_models

__all__ = [
    "STRUCTURE_SUFFIXES",
    "Entry",
    "distinct_models",
    "parse_structure",
    "structure_id_of",
    "structure_tables",
]
