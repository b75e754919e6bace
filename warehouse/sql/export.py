"""Tables and views as plain Parquet files, which need nothing of this package to be read."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from warehouse.errors import InputError, WarehouseError
from warehouse.progress import track
from warehouse.sql.connection import Session
from warehouse.sql.definitions import identifier, literal
from warehouse.sql.hints import near_misses
from warehouse.store.tables import TABLES

RESULT_VIEWS = (
    *("site_predictions", "predicted_sites", "confident_sites", "candidate_labels"),
    *("candidate_residues", "site_splits", "site_summary", "chain_proteins", "observed_states"),
    *("quaternary_predictions", "quaternary_splits", "quaternary_summary", "protein_summary"),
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
    stored = [name for name, table in TABLES.items() if snapshot.row_count(table)]
    own = [name for name in stored if not name.startswith("annotation_")]
    chosen = [name.lower() for name in names] or [*own, *session.annotations, *RESULT_VIEWS]
    if not names:  # an emptied table must replace the file of an earlier export
        chosen += [n for n in known if n not in chosen and (folder / f"{n}.parquet").exists()]
    counts = {}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".warehouse-", dir=folder) as drafts:
            for name in track(chosen, "Exporting", len(chosen)):
                session.execute(f"from {identifier(name)} limit 0")  # creates the view
                target = f"{literal(str(Path(drafts, name)))} (format parquet, compression zstd)"
                copied = session.connection.execute(f"copy {identifier(name)} to {target}")
                [(counts[name],)] = copied.fetchall()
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
