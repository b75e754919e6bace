"""What an EC number is called, and which numbers have taken its place."""

import gzip
from functools import cache
from pathlib import Path

import pyarrow as pa

Entry = tuple[str | None, tuple[str, ...]]  # a number's name and its successors


def shipped_path() -> Path:
    """The list that comes with the package: the columns of `enzyme_numbers`, tab-separated."""
    return Path(__file__).with_name("numbers.tsv.gz")


@cache
def _shipped_lines() -> dict[str, str]:
    """The rest of each number's line, which is parsed only when asked for."""
    lines = gzip.decompress(shipped_path().read_bytes()).decode().splitlines()[1:]
    return dict(line.split("\t", 1) for line in lines)


def _shipped_entry(ec: str) -> Entry:
    name, _, successors = _shipped_lines().get(ec, "").partition("\t")
    return name or None, tuple(successors.split())


def shipped_entries() -> dict[str, Entry]:
    return {ec: _shipped_entry(ec) for ec in _shipped_lines()}


class Nomenclature:
    """The shipped list, overridden by the `stored` rows of `enzyme_numbers`."""

    def __init__(self, stored: pa.Table | None = None) -> None:
        self._stored: dict[str, Entry] = {}
        if stored is not None:
            columns = (stored[name].to_pylist() for name in ("ec", "name", "replaced_by"))
            for ec, name, successors in zip(*columns, strict=True):
                self._stored[ec] = (name, tuple(successors or ()))

    def current(self, ec: str) -> tuple[str, ...]:
        """The numbers that `ec` has become, through any number of transfers; else `ec` itself."""
        found: list[str] = []
        seen: set[str] = set()
        pending = [ec]
        while pending:
            number = pending.pop()
            if number in seen:
                continue
            seen.add(number)
            _, successors = self._entry(number)
            if successors:
                pending += reversed(successors)
            else:
                found.append(number)
        return tuple(found) or (ec,)

    def name(self, ec: str) -> str | None:
        """The name of a number or a class; None if it is unknown, transferred or deleted."""
        return self._entry(ec)[0]

    def _entry(self, ec: str) -> Entry:
        return self._stored.get(ec) or _shipped_entry(ec)
