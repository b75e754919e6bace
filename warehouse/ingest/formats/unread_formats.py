"""Formats that users bring and that are not read, so that a message can name them."""

# Each holds one structure, which would be missed if it were passed over in silence.
UNREAD_STRUCTURES = {".bcif": "BinaryCIF", ".mmtf": "MMTF", ".fcz": "Foldcomp"}

# These lie beside structures that are read, and are named only if there is nothing else.
UNREAD_FORMATS = UNREAD_STRUCTURES | {
    ".gro": "GROMACS coordinates",
    **dict.fromkeys((".dcd", ".xtc", ".trr", ".nc"), "a trajectory"),
    **dict.fromkeys((".mae", ".maegz"), "Maestro"),
    ".mol2": "Mol2",
    ".sdf": "SDF",
    ".pse": "a PyMOL session",
    ".cxs": "a ChimeraX session",
    ".7z": "7-Zip",
    ".rar": "RAR",
    ".zst": "Zstandard",
    ".bz2": "bzip2",
    ".xz": "xz",
    ".z": "Unix compress",
}


def not_read(suffix: str) -> str:
    return f"{UNREAD_FORMATS[suffix]} ({suffix}), a format that is not read"
