"""An export with fewer columns replaces whole proteins, erasing what a fuller one gave."""

import polars as pl

from warehouse.errors import InputError
from warehouse.loading.batch import Batch, refuse_large_removal
from warehouse.loading.staging import Staging
from warehouse.store import Snapshot
from warehouse.store.tables.sequences import PROTEIN_FEATURES, PROTEINS


def refuse_poorer_exports(
    batch: Batch, snapshot: Snapshot, staged: Staging, index: pl.DataFrame
) -> None:
    """Fail each export in `index` that would take many features, or many values of a column."""
    exports = index.filter(origin="table")
    if exports.is_empty() or not snapshot.row_count(PROTEINS):
        return
    stored = pl.DataFrame(snapshot.read(PROTEINS, keys=set(exports["accession"])))
    stored = stored.filter(origin="table")
    exports = exports.join(stored, on=["accession", "content_hash"], how="anti")
    for (path,), own in exports.join(stored, on="accession", how="semi").group_by("path"):
        new = pl.DataFrame(staged.take(own.unique("accession")["row"]))
        old = stored.join(new, on="accession", how="semi")
        features = snapshot.read(PROTEIN_FEATURES, ["accession"], keys=set(new["accession"]))
        lost_features = len(features) - int(new["features"].list.len().sum())
        losses = {PROTEIN_FEATURES.name: (lost_features, snapshot.row_count(PROTEIN_FEATURES))}
        for name in PROTEINS.column_names:
            if (lost := old[name].count() - new[name].count()) > 0:
                held = pl.DataFrame(snapshot.read(PROTEINS, [name]))[name].count()
                losses[f"proteins with {name}"] = lost, held
        try:
            for table, (lost, held) in losses.items():
                refuse_large_removal(path, table, lost, held, "ingest proteins")
        except InputError as error:
            batch.failures.append(error)
