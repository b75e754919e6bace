"""Store the names and transfers of EC numbers."""

import os
from collections.abc import Sequence

import polars as pl

from warehouse.ingest.formats.enzyme.nomenclature import shipped_entries
from warehouse.ingest.formats.enzyme.releases import ENZYME_SUFFIXES, read_enzyme
from warehouse.ingest.loading.batch import Batch
from warehouse.ingest.loading.claims import from_good_files, refuse_conflicts
from warehouse.ingest.tables.sequences import ENZYME_NUMBERS
from warehouse.store import Writer


def load_enzyme(writer: Writer, paths: Sequence[str | os.PathLike[str]]) -> Batch:
    """Store the numbers and classes in `paths` or, given none, the shipped ones."""
    if not paths:
        return _load_shipped(writer)
    batch = Batch.find("enzyme", paths, ENZYME_SUFFIXES)
    parts = [
        pl.DataFrame(rows).with_columns(path=pl.lit(str(source.path)))
        for source, rows in batch.read_each(lambda source: read_enzyme(source.path))
    ]
    if not parts:
        return batch
    rows = pl.concat(parts).with_columns(
        meaning=pl.coalesce("name", pl.col("replaced_by").list.join(" "))
    )
    refuse_conflicts(batch, rows, "ec", "meaning", "descriptions")
    rows = from_good_files(batch, rows).unique("ec", keep="first")
    batch.count(writer.merge(ENZYME_NUMBERS, rows.select(ENZYME_NUMBERS.column_names).to_arrow()))
    return batch


def _load_shipped(writer: Writer) -> Batch:
    """Stored rows stay, since a release of ENZYME is the better source."""
    stored = set(writer.snapshot.read(ENZYME_NUMBERS, ["ec"])["ec"].to_pylist())
    entries = shipped_entries()
    rows = [
        {"ec": ec, "name": name, "replaced_by": list(successors)}
        for ec, (name, successors) in entries.items()
        if ec not in stored
    ]
    batch = Batch("enzyme", unchanged=len(entries) - len(rows))
    batch.count(writer.merge(ENZYME_NUMBERS, ENZYME_NUMBERS.from_records(rows)))
    return batch
