"""Store a dataset's subunit counts, and the sequences that come with them."""

import logging
import os
from collections.abc import Sequence

import polars as pl

from warehouse.basics.errors import InputError, WarehouseError
from warehouse.basics.ids import UNIPROT_ACCESSION
from warehouse.basics.oligomers import MIXED
from warehouse.ingest.formats.labels import read_labels
from warehouse.ingest.formats.spreadsheets.tabular import TABLE_SUFFIXES
from warehouse.ingest.loading.batch import Batch
from warehouse.ingest.loading.claims import from_good_files, refuse_conflicts
from warehouse.ingest.loading.proteins import store_proteins, warn_of_kept_sequences
from warehouse.ingest.loading.staging import staging
from warehouse.ingest.tables.sequences import OLIGOMER_LABELS, PAPER_DATASET, PROTEINS, TEXT_DATASET
from warehouse.store import Snapshot, Writer

logger = logging.getLogger(__name__)


def load_labels(
    writer: Writer, paths: Sequence[str | os.PathLike[str]], *, dataset: str, replace: bool
) -> Batch:
    """Add labels to `dataset`. With `replace`, and if no file fails, drop its other labels."""
    if not dataset.strip() or not dataset.isprintable():
        raise WarehouseError(f"a dataset needs a name of printable characters, not {dataset!r}")
    if dataset in (TEXT_DATASET, PAPER_DATASET):
        raise WarehouseError(
            f"`build` makes the dataset {dataset} from SUBUNIT comments; choose another name"
        )
    batch = Batch.find("labels", paths, TABLE_SUFFIXES)
    with staging() as staged:
        parts = []
        for source, table in batch.read_each(lambda source: read_labels(source.path)):
            parts.append(pl.DataFrame(table.labels).with_columns(path=pl.lit(str(source.path))))
            staged.add(source.path, table.proteins)
        if not parts:
            return batch
        labels, sequences = pl.concat(parts), staged.index()
        contested = _contested(writer.snapshot, sequences, dataset)
        _refuse_borrowed_ids(batch, contested)
        refuse_conflicts(batch, sequences, "accession", "sequence_hash", "sequences")
        refuse_conflicts(batch, labels, "accession", "subunits", "numbers of subunits")
        sequences = from_good_files(batch, sequences)
        contested = from_good_files(batch, contested)
        warn_of_kept_sequences(contested, "is in use by another dataset")
        store_proteins(writer, staged, sequences.join(contested, on="accession", how="anti"))

    labels = from_good_files(batch, labels).unique("accession", keep="first")
    labels = labels.with_columns(pl.col("subunits").replace(MIXED, None), dataset=pl.lit(dataset))
    if replace and batch.failures:
        logger.warning("a file failed, so no label was dropped from %s", dataset)
    _store_labels(writer, batch, labels, dataset, replace=replace and not batch.failures)
    _warn_of_missing_sequences(writer.snapshot, labels.join(sequences, on="accession", how="anti"))
    return batch


def _store_labels(
    writer: Writer, batch: Batch, labels: pl.DataFrame, dataset: str, *, replace: bool
) -> None:
    labels = labels.select(OLIGOMER_LABELS.column_names)
    stored = pl.DataFrame(writer.snapshot.read(OLIGOMER_LABELS, keys=[dataset]))
    others = stored.join(labels, on="accession", how="anti")
    batch.added = len(labels) - (len(stored) - len(others))
    batch.unchanged = len(labels.join(stored, on=labels.columns, how="semi", nulls_equal=True))
    batch.changed = len(labels) - batch.added - batch.unchanged
    batch.removed = len(others) if replace else 0
    rows = labels if replace else pl.concat([labels, others])
    writer.merge(OLIGOMER_LABELS, rows.to_arrow(), by=["dataset"])


def _contested(snapshot: Snapshot, sequences: pl.DataFrame, dataset: str) -> pl.DataFrame:
    """The sequences that would replace one from a label table which another dataset uses."""
    labels = pl.DataFrame(snapshot.read(OLIGOMER_LABELS, ["dataset", "accession"]))
    stored = snapshot.read(
        PROTEINS, ["accession", "origin", "sequence_hash"], keys=sequences["accession"].to_list()
    )
    return (
        sequences.join(pl.DataFrame(stored), on=["accession", "origin"], suffix="_stored")
        .filter(pl.col("sequence_hash") != pl.col("sequence_hash_stored"))
        .join(labels.filter(pl.col("dataset") != dataset), on="accession")
        .sort("path", "line", "dataset")
        .unique(["path", "accession"], keep="first", maintain_order=True)
    )


def _refuse_borrowed_ids(batch: Batch, contested: pl.DataFrame) -> None:
    """A UniProt accession is one protein in any release, but two tables may both count from 1."""
    own_ids = contested.filter(~pl.col("accession").str.contains(f"^{UNIPROT_ACCESSION}$"))
    for row in own_ids.unique("path", keep="first", maintain_order=True).iter_rows(named=True):
        cause = (
            f"line {row['line']}: {row['accession']} has another sequence in the dataset "
            f"{row['dataset']}; give it another id, or ingest it as FASTA to change it for both"
        )
        batch.failures.append(InputError(row["path"], cause))


def _warn_of_missing_sequences(snapshot: Snapshot, labels: pl.DataFrame) -> None:
    wanted = set(labels["accession"])
    stored = snapshot.read(PROTEINS, ["accession"], keys=wanted)["accession"].to_pylist()
    if missing := sorted(wanted.difference(stored)):
        logger.warning(
            "no sequence is stored for %s (%d in all); such labels are used once "
            "`ingest proteins` has added theirs",
            ", ".join(missing[:3]),
            len(missing),
        )
