"""Failures that the user can act on. The CLI prints these without a traceback."""

from collections.abc import Sequence
from os import PathLike
from typing import Any


class WarehouseError(Exception):
    """Base class of every expected failure."""


class InputError(WarehouseError):
    """A file cannot be used."""

    def __init__(self, path: str | PathLike[str], cause: str) -> None:
        super().__init__(str(path), cause)
        self.path = str(path)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class BatchError(WarehouseError):
    """Part of a batch failed. The rest was done, and `summary` says what that was.

    For a command that returns rows, `rows` holds those of the inputs that did not fail.
    """

    def __init__(self, failures: Sequence[WarehouseError], summary: str, rows: Any = None) -> None:
        super().__init__(failures, summary)
        self.failures = list(failures)
        self.summary = summary
        self.rows = rows

    def __str__(self) -> str:
        return "\n".join([*map(str, self.failures), self.summary])


class StoreError(WarehouseError):
    """The store cannot be opened or written."""


class DamageError(StoreError):
    """A file of the store is lost or damaged."""

    ADVICE = "`warehouse repair` mends the latest snapshot, and names what was lost"

    def __str__(self) -> str:
        return f"{super().__str__()}; {self.ADVICE}"


class QueryError(WarehouseError):
    """DuckDB refused a query."""
