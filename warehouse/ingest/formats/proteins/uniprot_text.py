"""The flat file's spelling of what UniProt's XML and JSON hold in parts."""

from collections.abc import Iterable, Sequence

FEATURE_KINDS = {
    "active site": "ACT_SITE",
    "binding site": "BINDING",
    "metal ion-binding site": "METAL",
    "nucleotide phosphate-binding region": "NP_BIND",
    "calcium-binding region": "CA_BIND",
    "site": "SITE",
    "signal": "SIGNAL",
    "signal peptide": "SIGNAL",
    "transmembrane": "TRANSMEM",
    "transmembrane region": "TRANSMEM",
}

Tagged = tuple[str, Sequence[str]]  # a text and its evidence tags


def evidence_tag(code: str, source: str | None, source_id: str | None) -> str:
    return code + (f"|{source}:{source_id}" if source and source_id else "")


def organism_name(names: Sequence[str]) -> str | None:
    """The scientific name, then the others in brackets."""
    return " ".join([*names[:1], *(f"({name})" for name in names[1:])]) or None


def comment(molecule: str | None, places: Iterable[list[Tagged]], texts: list[Tagged]) -> str:
    """A SUBUNIT comment or, with `places`, a SUBCELLULAR LOCATION."""
    parts = ["; ".join(text + _braced(tags) for text, tags in place) + "." for place in places]
    notes = " ".join(
        text.removesuffix(".") + "." + (_braced(tags) + ".") * bool(tags) for text, tags in texts
    )
    if notes:
        parts.append("Note=" * bool(parts) + notes)
    return f"[{molecule}]: " * bool(molecule) + " ".join(parts)


def _braced(tags: Sequence[str]) -> str:
    return " {" + ", ".join(tags) + "}" if tags else ""
