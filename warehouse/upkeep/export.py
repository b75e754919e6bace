"""Tables and views as plain Parquet files, which need nothing of this package to be read."""

from collections.abc import Iterable, Iterator, Sequence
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
from warehouse.upkeep.unbuilt import warn_of_unbuilt

ROW_GROUP_BYTES = 2**24
ATOMS_AT_A_TIME = 800_000
RESULT_VIEWS = (
    *("enzyme_predictions", "catalytic_residues"),
    *("site_predictions", "predicted_sites", "confident_sites", "candidate_labels"),
    *("candidate_residues", "site_splits", "site_summary", "chain_proteins", "observed_states"),
    *("quaternary_predictions", "quaternary_splits", "quaternary_summary", "protein_summary"),
    *("sites", "candidates", "candidate_scores", "chain_states", "state_evidence"),
)


def export(session: Session, folder: Path, names: Sequence[str]) -> pl.DataFrame:
    """No file in `folder` is replaced until all have been written."""
    snapshot, known = session.snapshot, session.names()
    paths = {name: folder / f"{name}.parquet" for name in known}
    chosen = [session.resolve(name) for name in names]
    if folder.is_relative_to(snapshot.storage.address):
        raise InputError(folder, "it is inside the store; export to a folder of its own")
    stored = {table.sql_name: table for table in snapshot.schema.tables}
    if not names:
        filled = [name for name, table in stored.items() if snapshot.row_count(table)]
        own = [name for name in filled if name in known and not name.startswith("annotation_")]
        # An emptied table must replace the file of an earlier export.
        earlier = [name for name in known if paths[name].exists()]
        broken = set(session.own.warn_of_broken()) - {*session.definitions, *session.annotations}
        chosen = [*own, *session.annotations, *session.own.texts, *RESULT_VIEWS, *earlier]
        chosen = [name for name in chosen if name not in broken]
    chosen = list(dict.fromkeys(chosen))
    warn_of_unbuilt(session, " ".join(chosen))
    rows = []
    with writing_to(folder), ExitStack() as drafts:
        folder.mkdir(parents=True, exist_ok=True)
        for name in track(chosen, "Exporting", len(chosen)):
            draft = drafts.enter_context(replacing(paths[name]))
            if table := stored.get(name):
                parts = snapshot.read_parts(table, table.column_names)
                count = _write_parts(map(table.decoded, parts), table.arrow_schema, draft)
            elif name == CANDIDATES.name:
                schema = session.arrow(f"from {name} limit 0").schema
                count = _write_parts(_candidates(session), schema, draft)
            else:
                count = _write_view(session, name, draft)
            if count or names or paths[name].exists():
                rows.append((name, count, str(paths[name])))
            else:
                draft.unlink()
    columns = {"table": pl.String, "rows": pl.Int64, "path": pl.String}
    return pl.DataFrame(rows, columns, orient="row")


def _write_parts(parts: Iterable[pa.Table], schema: pa.Schema, path: Path) -> int:
    """DuckDB would hold gigabytes of rows back, to keep their order."""
    count, texts = 0, [field.name for field in schema if field.type == pa.string()]
    with pq.ParquetWriter(path, schema, compression="zstd", use_dictionary=texts) as writer:
        for group in split_by_size(parts, lambda rows: rows.nbytes, ROW_GROUP_BYTES):
            writer.write_table(rows := pa.concat_tables(group))
            count += len(rows)
    return count


def _candidates(session: Session) -> Iterator[pa.Table]:
    """A few structures at a time, since the view joins two tables of all candidates."""
    sizes = session.rows("select structure_id, atom_count from structures order by all")
    for part in split_by_size(sizes, lambda row: row[1], ATOMS_AT_A_TIME):
        query = "from candidates where structure_id between ? and ? order by structure_id"
        yield session.arrow(query, [part[0][0], part[-1][0]])


def _write_view(session: Session, name: str, path: Path) -> int:
    session.execute(f"from {identifier(name)} limit 0")  # creates the view
    target = f"{literal(str(path))} (format parquet, compression zstd)"
    is_large = CANDIDATES.sql_name in session.read_by(name)
    with session.frugal(session.snapshot.row_count(CANDIDATES)) if is_large else nullcontext():
        [(count,)] = session.connection.execute(f"copy {identifier(name)} to {target}").fetchall()
    return count
