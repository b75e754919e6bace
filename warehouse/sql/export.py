"""Tables and views as plain Parquet files, which need nothing of this package to be read."""

import tempfile
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from warehouse.errors import InputError, WarehouseError
from warehouse.progress import track
from warehouse.sql.connection import Session
from warehouse.sql.definitions import identifier, literal
from warehouse.sql.hints import near_misses
from warehouse.sql.unbuilt import warn_of_unbuilt
from warehouse.store.tables import SQL_TABLES
from warehouse.tasks import split_by_size

ROW_GROUP_BYTES = 2**24
RESULT_VIEWS = (
    *("site_predictions", "predicted_sites", "confident_sites", "candidate_labels"),
    *("candidate_residues", "site_splits", "site_summary", "chain_proteins", "observed_states"),
    *("quaternary_predictions", "quaternary_splits", "quaternary_summary", "protein_summary"),
    "sites",
)
_OF_ALL_CANDIDATES = (
    "site_predictions",
    "predicted_sites",
    "candidate_labels",
    "candidate_residues",
)


def export(session: Session, folder: Path, names: Sequence[str]) -> pl.DataFrame:
    """No file in `folder` is replaced until all have been written."""
    snapshot, known = session.snapshot, session.names()
    for name in names:
        if name.lower() not in known:
            hint = near_misses(name, known)
            raise WarehouseError(f"there is no table or view named {name}. {hint}".strip())
    if folder.is_relative_to(snapshot.root):
        raise InputError(folder, "it is inside the store; export to a folder of its own")
    stored = [name for name, table in SQL_TABLES.items() if snapshot.row_count(table)]
    own = [name for name in stored if not name.startswith("annotation_")]
    chosen = [name.lower() for name in names] or [*own, *session.annotations, *RESULT_VIEWS]
    if not names:  # an emptied table must replace the file of an earlier export
        chosen += [n for n in known if n not in chosen and (folder / f"{n}.parquet").exists()]
    warn_of_unbuilt(session, " ".join(chosen))
    counts = {}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".warehouse-", dir=folder) as drafts:
            for name in track(chosen, "Exporting", len(chosen)):
                counts[name] = _write(session, name, Path(drafts, name))
            paths = {name: folder / f"{name}.parquet" for name in counts}
            written = [name for name in counts if counts[name] or names or paths[name].exists()]
            for name in written:
                Path(drafts, name).replace(paths[name])
    except OSError as error:
        raise InputError(folder, f"cannot write ({error.strerror})") from error
    rows = [(name, counts[name], str(paths[name])) for name in written]
    return pl.DataFrame(
        rows, {"table": pl.String, "rows": pl.Int64, "path": pl.String}, orient="row"
    )


def _write(session: Session, name: str, path: Path) -> int:
    """Returns the number of rows."""
    if table := SQL_TABLES.get(name):
        # DuckDB would hold gigabytes of rows back, to keep their order.
        with pq.ParquetWriter(
            path, table.arrow_schema, compression="zstd", use_dictionary=table.text_columns
        ) as writer:
            parts = session.snapshot.read_parts(table, table.column_names)
            for group in split_by_size(parts, lambda rows: rows.nbytes, ROW_GROUP_BYTES):
                writer.write_table(table.decoded(pa.concat_tables(group)))
        return session.snapshot.row_count(table)
    session.execute(f"from {identifier(name)} limit 0")  # creates the view
    target = f"{literal(str(path))} (format parquet, compression zstd)"
    with session.frugal() if name in _OF_ALL_CANDIDATES else nullcontext():
        [(count,)] = session.connection.execute(f"copy {identifier(name)} to {target}").fetchall()
    return count
