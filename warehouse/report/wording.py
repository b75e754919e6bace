"""Numbers and lists as a page writes them."""

from collections.abc import Sequence
from typing import Any

NAMES_SHOWN = 5

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def visible(text: str) -> str:
    """`text`, with what would not show or would reorder its neighbours spelled as in Python."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def plain(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:z.3f}"
    return ", ".join(value) if isinstance(value, list) else str(value)


def hundredths(value: float) -> str:
    return f"{value:z.2f}"


def whole(value: float) -> str:
    return f"{value:.0f}"


def chance(probability: float) -> str:
    """No estimate is certain, so none is rounded to 0 or 1."""
    if probability < 0.001:
        return "<0.001"
    return ">0.999" if probability > 0.999 else f"{probability:.3f}"


def percent(probability: float) -> str:
    if probability < 0.01:
        return "under 1%"
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"


def identity(share: float) -> str:
    """Rounded down, so that a mutant is never 100%."""
    return f"{int(100 * share + 1e-9)}%"


def magnitude(value: float) -> str:
    """For a number that spans many powers of ten."""
    if value >= 10:
        return f"{value:,.0f}"
    if value >= 0.001:
        return f"{value:.2g}"
    digit, _, power = f"{max(value, 1e-99):.0e}".partition("e")
    return "<" * (value < 1e-99) + f"{digit}×10{str(int(power)).translate(_SUPERSCRIPTS)}"


def plural(count: int, one: str, many: str = "") -> str:
    return one if count == 1 else many or f"{one}s"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {plural(count, one, many)}"


def some(names: Sequence[str], shown: int = NAMES_SHOWN) -> str:
    """`a, b and c`, or the first few and how many more."""
    if len(names) > shown + 1:
        names = [*names[:shown], f"{len(names) - shown:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
