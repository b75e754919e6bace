"""Names for EC classes, whose headings are plural, and often only continue the one above."""

import re
from collections.abc import Mapping

# Headings that the rules below would garble.
_OWN_NAMES = {
    "1.11.2.-": "Peroxygenase",
    "1.13.-.-": "Oxygenase acting on single donors",
    "1.13.12.-": "Oxygenase acting on single donors, with incorporation of one atom of oxygen",
    "2.3.3.-": "Acyltransferase converting acyl groups into alkyl groups on transfer",
    "2.7.12.-": "Dual-specificity protein kinase",
    "3.2.1.-": "Glycosidase",
    "3.4.-.-": "Peptidase",
    "7.1.1.-": "Translocase of hydrons, linked to oxidoreductase reactions",
    "7.1.2.-": "Translocase of hydrons, linked to the hydrolysis of a nucleoside triphosphate",
    "7.1.3.-": "Translocase of hydrons, linked to the hydrolysis of diphosphate",
}
_SAID_TWICE = re.compile(r"(?<=ransferase) transferring| cataly[sz]ing the translocation(?: of)?")


def class_names(headings: Mapping[str, str]) -> dict[str, str]:
    """A singular name that stands alone for each class, such as 3.4.21.-, from all headings."""
    names: dict[str, str] = {}
    nouns: dict[str, str] = {}  # the nearest name, at or above a class, that continues no other
    for ec in sorted(headings, key=lambda ec: -ec.count("-")):
        heading = _tidy(headings[ec])
        above = parent_class(ec)
        noun = nouns.get(above, "Enzyme")
        sequel = heading[:1].lower() + heading[1:]
        if ec in _OWN_NAMES:
            name = noun = _OWN_NAMES[ec]
        elif re.match(r"Miscellaneous|Sole sub-subclass", heading):
            name = names.get(above, noun)
        elif re.match(r"(With|In|Linked|Driven) ", heading):
            name = f"{names.get(above, noun)}, {sequel}"
        elif re.match(r"[A-Z][a-z]+ing ", heading):
            name = _SAID_TWICE.sub(" of", f"{noun} {sequel}")
        else:
            name = noun = _singular(heading)
        names[ec], nouns[ec] = name, noun
    return names


def parent_class(ec: str) -> str:
    """3.4.-.- for 3.4.21.-."""
    parts = [part for part in ec.split(".") if part != "-"][:-1]
    return ".".join(parts + ["-"] * (4 - len(parts)))


def _tidy(heading: str) -> str:
    first_sentence = re.split(r"\. (?=[A-Z])", heading.strip().rstrip("."))[0]
    return re.sub(r",? etc$", " and the like", first_sentence.replace("--", "-"))


def _singular(heading: str) -> str:
    *nouns, rest = re.split(r"(?<=[^b]ase)s\b|(?<=nzyme)s\b", heading)
    return "".join(nouns).replace(" and ", " or ") + rest
