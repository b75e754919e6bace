"""The names of oligomeric states."""

_PREFIXES = ("mono", "di", "tri", "tetra", "penta", "hexa", "hepta", "octa", "nona", "deca")

SIZES = {f"{prefix}mer": count for count, prefix in enumerate(_PREFIXES, start=1)}
SIZES |= {"undecamer": 11, "dodecamer": 12}

_NAMES = {count: "homo" * (count > 1) + name for name, count in SIZES.items()}


def state_name(subunits: int) -> str:
    """`monomer`, `homodimer` and so on, and past twelve such as `homo-24-mer`."""
    return _NAMES.get(subunits, f"homo-{subunits}-mer")
