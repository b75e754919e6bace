"""An export with fewer columns replaces whole proteins, erasing what a fuller source gave."""

from collections import Counter

import polars as pl

from warehouse.basics.errors import InputError
from warehouse.ingest.loading.batch import Batch, why_not_removed
from warehouse.ingest.loading.staging import Staging
from warehouse.ingest.tables.sequences import PROTEIN_FEATURES, PROTEINS
from warehouse.store import Snapshot

PROTEINS_AT_A_TIME = 50_000

_OPTIONAL = [name for name in PROTEINS.column_names if name not in ("accession", "sequence")]


def refuse_poorer_exports(
    batch: Batch, snapshot: Snapshot, staged: Staging, replacing: pl.DataFrame
) -> None:
    """Fail the files that, together, would take many features or many values of a column.

    `replacing` has the rows of the staging index that would replace stored proteins.
    """
    lost: Counter[str] = Counter()
    culprits: dict[str, set[str]] = {}
    for part in replacing.iter_slices(PROTEINS_AT_A_TIME):
        new = pl.DataFrame(staged.take(part["row"]))
        new = _stated(new).with_columns(features=new["features"].list.len())
        old = part.select("accession").join(
            _stored(snapshot, set(part["accession"])), "accession", "left", maintain_order="left"
        )
        for name in (*_OPTIONAL, "features"):
            fewer = old[name].cast(pl.Int64) - new[name].cast(pl.Int64)
            lost[name] += int(fewer.sum())
            culprits.setdefault(name, set()).update(part["path"].filter(fewer > 0).unique())
    for name in (name for name in ("features", *_OPTIONAL) if lost[name] > 0):
        if name == "features":
            table, held = PROTEIN_FEATURES.name, snapshot.row_count(PROTEIN_FEATURES)
        else:
            values = _stated(pl.DataFrame(snapshot.read(PROTEINS, [name])))[name]
            table, held = f"proteins with a value for {name}", int(values.sum())
        if cause := why_not_removed(table, lost[name], held, "ingest proteins"):
            failed = batch.failed_paths
            batch.failures += [InputError(p, cause) for p in sorted(culprits[name] - failed)]


def _stored(snapshot: Snapshot, accessions: set[str]) -> pl.DataFrame:
    rows = pl.DataFrame(snapshot.read(PROTEINS, ["accession", *_OPTIONAL], keys=accessions))
    features = pl.DataFrame(snapshot.read(PROTEIN_FEATURES, ["accession"], keys=accessions))
    counts = features.group_by("accession").len("features")
    stated = _stated(rows).with_columns(rows["accession"])
    return stated.join(counts, "accession", "left").fill_null(0)


def _stated(rows: pl.DataFrame) -> pl.DataFrame:
    """Whether each cell has a value. A source that lacks a list may give an empty one."""
    return pl.DataFrame(
        (column.list.len() > 0).fill_null(False)
        if column.dtype == pl.List
        else column.is_not_null()
        for column in rows
        if column.name in _OPTIONAL
    )
