"""The names of oligomeric states."""

# In place of a number of identical subunits: the protein is a part of a complex with others.
MIXED = 0

_PREFIXES = ("mono", "di", "tri", "tetra", "penta", "hexa", "hepta", "octa", "nona", "deca")

SIZES = {f"{prefix}mer": count for count, prefix in enumerate(_PREFIXES, start=1)}
SIZES |= {"undecamer": 11, "dodecamer": 12}

_NAMES = {count: "homo" * (count > 1) + name for name, count in SIZES.items()}
_NAMES[MIXED] = "hetero-oligomer"


def state_name(subunits: int) -> str:
    """`hetero-oligomer`, `monomer`, `homodimer` and so on; past twelve, as in `homo-24-mer`."""
    return _NAMES.get(subunits, f"homo-{subunits}-mer")
