"""EC numbers as the digits that they state: 3.4.21.- is ("3", "4", "21")."""

import functools
from collections.abc import Iterable
from itertools import takewhile

Digits = tuple[str, ...]


@functools.cache
def digits(ec: str) -> Digits:
    return tuple(takewhile(lambda digit: digit not in ("-", ""), ec.strip().split(".")[:4]))


def written(number: Digits) -> str:
    return ".".join([*number, *"-" * (4 - len(number))])


def shared_depth(a: Digits, b: Digits) -> int:
    return next(
        (i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b))
    )


def agree(a: Digits, b: Digits) -> bool:
    """In every digit that both state."""
    return a[: len(b)] == b[: len(a)]


def common(numbers: Iterable[Digits]) -> Digits:
    return functools.reduce(lambda a, b: a[: shared_depth(a, b)], numbers)


def are_unrelated(numbers: Iterable[Digits]) -> bool:
    """Whether they could be the work of different domains, and not of one loose site."""
    deep = {number[:3] for number in numbers}
    return any(not agree(a, b) for a in deep for b in deep)


def closest(numbers: Iterable[Digits], guides: Iterable[Digits]) -> list[Digits]:
    """Those of `numbers` that share the most digits with a guide, and at least two."""
    guides = list(guides)
    depths = {n: max((shared_depth(n, guide) for guide in guides), default=0) for n in numbers}
    deepest = max([2, *depths.values()])
    return [number for number, depth in depths.items() if depth == deepest]
