"""One short phrase for what a residue does."""

from collections.abc import Collection

NUCLEOPHILE, METAL_LIGAND, STABILISER = "nucleophile", "metal ligand", "electrostatic stabiliser"
UNKNOWN_ROLE, UNKNOWN_RESIDUE = "catalytic", "UNK"

_DONOR, _ACCEPTOR, _SHUTTLE = "proton donor", "proton acceptor", "proton donor/acceptor"
_SYNONYMS = {
    "covalent catalysis": NUCLEOPHILE,
    "proton shuttle (general acid/base)": _SHUTTLE,
    "proton relay": _SHUTTLE,
}
_CHEMICAL = (
    NUCLEOPHILE,
    "electrophile",
    "covalently attached",
    METAL_LIGAND,
    _SHUTTLE,
    _DONOR,
    _ACCEPTOR,
)
# Nearly every residue has one of these, so they are named last.
_COMMON = (STABILISER, "hydrogen bond donor", "hydrogen bond acceptor")


def main_role(roles: Collection[str]) -> str | None:
    """The most telling of the roles that M-CSA gives a residue."""
    known = {_SYNONYMS.get(role, role) for role in roles} - {"unknown"}
    if {_DONOR, _ACCEPTOR} <= known:
        known.add(_SHUTTLE)
    order = [*_CHEMICAL, *sorted(known.difference(_CHEMICAL, _COMMON)), *_COMMON]
    return next((role for role in order if role in known), None)


def noted_role(note: str | None) -> str | None:
    """From the note of an ACT_SITE, such as "Nucleophile; for GATase activity"."""
    text = " ".join((note or "").partition(";")[0].replace(", ", " ").split()).rstrip(".")
    if not text or text.lower().startswith(("for ", "by similarity", "probable", "potential")):
        return None
    return text[0].lower() + text[1:] if text[1:2].islower() else text


def is_by_main_chain(is_marked: bool, role: str | None) -> bool:
    """M-CSA marks a nucleophile as main chain when its amide also lines the oxyanion hole."""
    return is_marked and role != NUCLEOPHILE


def wanted(role: str | None, residue_name: str | None) -> str:
    """A residue that a site should have, such as `nucleophile SER`."""
    known = [residue_name] if residue_name and residue_name != UNKNOWN_RESIDUE else []
    return " ".join([role or UNKNOWN_ROLE, *known])


def takes_part(role: str | None) -> bool:
    """Whether it makes or breaks bonds, and does not only assist."""
    return role in _CHEMICAL and role != METAL_LIGAND
