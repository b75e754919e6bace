"""Structure ids. A PDB entry's is the archive's long form, which outlives the short one."""

import re

_PDB_ENTRY = re.compile(r"(?:pdb)?([1-9][0-9a-z]{3})|pdb_([0-9a-z]{8})", re.IGNORECASE)
UNIPROT_ACCESSION = r"(?:[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(?:-\d+)?"
_ALPHAFOLD_MODEL = re.compile(r"(AF-[0-9A-Z-]+?)(?:-model_v\d+)?", re.IGNORECASE)


def archive_id(name: str) -> str | None:
    """The structure id of `name`, if that is any spelling of a PDB entry or an AlphaFold model."""
    if match := _PDB_ENTRY.fullmatch(name):
        return "pdb_" + (match[1] or match[2]).lower().zfill(8)
    if match := _ALPHAFOLD_MODEL.fullmatch(name):
        return match[1].upper()
    return None


def to_structure_id(name: str) -> str:
    """The id of what a user calls `name`."""
    return archive_id(name) or name


def to_pdb_id(structure_id: str) -> str | None:
    """The four-character id, for the entries that have one."""
    is_short = structure_id.startswith("pdb_0000") and archive_id(structure_id) == structure_id
    return structure_id[-4:] if is_short else None
