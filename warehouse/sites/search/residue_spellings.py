"""The ways to read one typed residue or range. Only the structure can say which is meant."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SEPARATORS = " :/."
_PRINTED = re.compile(r"(\S+) (-?\d+)([^\d\s]?)(?: (.+))?")
_NUMBER = re.compile(r"-?\d+")
_NAME_THEN_CHAIN = re.compile(r"([^ :/.]+)[ :/.]+(.+)|([A-Za-z]{3})(.+)")
_NAMES_THEN_CHAIN = re.compile(r"(\w+(?:/\w+)+)[ :]+(.+)")


class Reading(NamedTuple):
    name: str | None
    number: int
    insertion_code: str
    chain: str | None


def readings(text: str) -> list[list[Reading]]:
    """In groups, of which the first that fits the structure counts."""
    groups: list[list[Reading]] = [[], [], [], []]
    printed, plain, joined, split = groups
    if match := _PRINTED.fullmatch(text):
        printed.append(Reading(match[1].upper(), int(match[2]), match[3], match[4] or ""))
    for found in _NUMBER.finditer(text):
        before, number, after = text[: found.start()], found[0], text[found.end() :]
        code = after[:1] if after[:1].isalpha() else ""
        rest = after.removeprefix(code)
        if not rest or rest[0] in _SEPARATORS:
            plain += _around(before, number, code, rest)
        if code:  # 57A, where there is no such insertion code
            joined += _around(before, number, "", after)
        if before[-1:].isalpha() and not rest:  # H257, for a chain H2
            for cut in range(1 + number.startswith("-"), len(number)):
                split += _around(before + number[:cut], number[cut:], code, "")
    return groups


def _around(before: str, digits: str, code: str, after: str) -> Iterator[Reading]:
    """A name can only come before the number, and the chain on either side."""
    before, number, after = before.strip(_SEPARATORS), int(digits), after.strip(_SEPARATORS)
    yield Reading(before.upper() or None, number, code, after or None)
    if before and not after:
        yield Reading(None, number, code, before)
        if match := _NAME_THEN_CHAIN.fullmatch(before):
            name, chain = filter(None, match.groups())
            yield Reading(name.upper(), number, code, chain)
        if match := _NAMES_THEN_CHAIN.fullmatch(before):
            yield Reading(match[1].upper(), number, code, match[2])


def range_ends(text: str) -> Iterator[tuple[str, str]]:
    """The first and last residue of `A57-59`, `57-59 A` or `A57-A59`, each written in full."""
    for dash in re.finditer(" ?[-–] ?", text):
        left, right = text[: dash.start()], text[dash.end() :]
        if not (first := re.search(r"-?\d+[A-Za-z]?$", left)):
            continue
        if right[:1].isalpha():
            yield left, right
        elif last := re.match(r"-?\d+([A-Za-z]?)", right):
            for end in (last.end(), last.start(1)):  # the letter is an insertion code, or the chain
                yield left + right[end:], left[: first.start()] + right
