"""Tables and views as plain Parquet files, which need nothing of this package to be read."""

from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from warehouse.basics.errors import InputError
from warehouse.basics.outputs import replacing, writing_to
from warehouse.basics.progress import track
from warehouse.build.tasks import split_by_size
from warehouse.sites.tables import CANDIDATES
from warehouse.sql.connection import Session
from warehouse.sql.text import identifier, literal
from warehouse.store import Snapshot, Table
from warehouse.upkeep.unbuilt import warn_of_unbuilt

ROW_GROUP_BYTES = 2**24
RESULT_VIEWS = (
    *("site_predictions", "predicted_sites", "confident_sites", "candidate_labels"),
    *("candidate_residues", "site_splits", "site_summary", "chain_proteins", "observed_states"),
    *("quaternary_predictions", "quaternary_splits", "quaternary_summary", "protein_summary"),
    *("sites", "candidates", "candidate_scores"),
)


def export(session: Session, folder: Path, names: Sequence[str]) -> pl.DataFrame:
    """No file in `folder` is replaced until all have been written."""
    snapshot, known = session.snapshot, session.names()
    paths = {name: folder / f"{name}.parquet" for name in known}
    chosen = [session.resolve(name) for name in names]
    if folder.is_relative_to(snapshot.root):
        raise InputError(folder, "it is inside the store; export to a folder of its own")
    stored = {table.sql_name: table for table in snapshot.schema.tables}
    if not names:
        filled = [name for name, table in stored.items() if snapshot.row_count(table)]
        own = [name for name in filled if name in known and not name.startswith("annotation_")]
        # An emptied table must replace the file of an earlier export.
        earlier = [name for name in known if paths[name].exists()]
        chosen = [*own, *session.annotations, *RESULT_VIEWS, *earlier]
    chosen = list(dict.fromkeys(chosen))
    warn_of_unbuilt(session, " ".join(chosen))
    rows = []
    with writing_to(folder), ExitStack() as drafts:
        folder.mkdir(parents=True, exist_ok=True)
        for name in track(chosen, "Exporting", len(chosen)):
            draft = drafts.enter_context(replacing(paths[name]))
            if table := stored.get(name):
                count = _write_table(snapshot, table, draft)
            else:
                count = _write_view(session, name, draft)
            if count or names or paths[name].exists():
                rows.append((name, count, str(paths[name])))
            else:
                draft.unlink()
    schema = {"table": pl.String, "rows": pl.Int64, "path": pl.String}
    return pl.DataFrame(rows, schema, orient="row")


def _write_table(snapshot: Snapshot, table: Table, path: Path) -> int:
    """DuckDB would hold gigabytes of rows back, to keep their order."""
    options = {"compression": "zstd", "use_dictionary": table.text_columns}
    with pq.ParquetWriter(path, table.arrow_schema, **options) as writer:
        parts = snapshot.read_parts(table, table.column_names)
        for group in split_by_size(parts, lambda rows: rows.nbytes, ROW_GROUP_BYTES):
            writer.write_table(table.decoded(pa.concat_tables(group)))
    return snapshot.row_count(table)


def _write_view(session: Session, name: str, path: Path) -> int:
    session.execute(f"from {identifier(name)} limit 0")  # creates the view
    target = f"{literal(str(path))} (format parquet, compression zstd)"
    is_large = CANDIDATES.sql_name in session.read_by(name)
    with session.frugal(session.snapshot.row_count(CANDIDATES)) if is_large else nullcontext():
        [(count,)] = session.connection.execute(f"copy {identifier(name)} to {target}").fetchall()
    return count
