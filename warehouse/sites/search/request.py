"""What `scan` and `search` share: their options, and the files that they write."""

import logging
import os
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from warehouse.basics.errors import BatchError, WarehouseError
from warehouse.basics.lazy import lazily
from warehouse.basics.outputs import destination, local_path
from warehouse.ingest.loading.targets import Target
from warehouse.sites.matching.templates import Templates
from warehouse.sites.tables import LEARNED
from warehouse.store import Snapshot
from warehouse.store.settings import SearchSettings

with lazily():
    from warehouse.sites.search import superposed

LEARNED_SCORES = [column.name for column in LEARNED if column.type == "double"]

logger = logging.getLogger(__name__)


class Request(NamedTuple):
    snapshot: Snapshot
    settings: SearchSettings
    templates: Templates
    jobs: int | None
    top: int | None
    min_probability: float | None
    superposed: str | os.PathLike[str] | None  # a folder for the matches, for molecular viewers
    report: str | os.PathLike[str] | None  # an HTML file for them

    def check(self) -> None:
        """Refuse bad options before any work is done."""
        if self.top is not None and self.top < 1:
            raise WarehouseError(f"top must be at least 1, not {self.top}")
        if not 0 <= (self.min_probability or 0) <= 1:
            raise WarehouseError(f"min_probability must be from 0 to 1, not {self.min_probability}")
        if self.report:
            destination(self.report)

    def write_superposed(self, targets: Sequence[Target], rows: pl.DataFrame) -> None:
        """If that was asked for."""
        if self.superposed:
            folder, matched = local_path(self.superposed), rows.drop_nulls("template_id")
            if unmatched := len(rows) - len(matched):
                logger.warning("%d rows have no template, and so nothing to superpose", unmatched)
            superposed.write_superposed(folder, self.snapshot, targets, self.templates, matched)

    def result(
        self, rows: pl.DataFrame, columns: Sequence[str], failures: Sequence[WarehouseError]
    ) -> pl.DataFrame:
        """`columns` and any learned scores."""
        rows = rows.select(*columns, *(LEARNED_SCORES if self.templates.models else ()))
        if failures:
            raise BatchError(failures, f"{len(failures):,} could not be searched", rows)
        return rows
