"""The Python API. Heavy libraries are imported where they are used, so that commands start fast."""

import logging
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from warehouse.errors import BatchError
from warehouse.steps import select_steps
from warehouse.store import Snapshot, Store, Writer
from warehouse.store.tables import TABLES

if TYPE_CHECKING:
    import duckdb
    import polars as pl

    from warehouse.loading.batch import Batch
    from warehouse.sql import Session
    from warehouse.sql.connection import Parameters

PathLike = str | os.PathLike[str]

logger = logging.getLogger(__name__)


class Warehouse:
    """A store, and all that can be done with it.

    Parameters
    ----------
    store
        The store's folder; else `$WAREHOUSE_STORE`, else `./warehouse-store`. The first ingest
        creates it.
    jobs
        The number of worker processes; by default, one per core.

    Notes
    -----
    Each `ingest_` method takes files and folders, and returns the number of entries that were
    `added`, `changed` and `unchanged`. If some files are bad it stores the others, and then raises
    `BatchError`.
    """

    def __init__(self, store: PathLike | None = None, *, jobs: int | None = None) -> None:
        self.store = Store(Path(store or os.environ.get("WAREHOUSE_STORE") or "warehouse-store"))
        self.jobs = jobs

    def __repr__(self) -> str:
        return f"Warehouse({str(self.store.root)!r})"

    def ingest_structures(self, *paths: PathLike, replace: bool = False) -> "Batch":
        """Store PDB and mmCIF files; `replace` lets one take the id of an unrelated stored file."""
        from warehouse.loading.structures import load_structures

        return self._ingest("structures", load_structures, paths, replace=replace, jobs=self.jobs)

    def ingest_sites(self, *paths: PathLike) -> "Batch":
        """Store tables of annotated sites, one row per residue."""
        from warehouse.loading.sites import load_sites

        return self._ingest("sites", load_sites, paths)

    def ingest_templates(
        self,
        *paths: PathLike,
        library: str | None = None,
        tolerance: float | None = None,
        max_tolerance: float | None = None,
        max_rmsd: float | None = None,
        replace: bool = False,
    ) -> "Batch":
        """Store Jess files, and templates cut from stored structures by a table of residues.

        Parameters
        ----------
        library
            `mcsa` adds the M-CSA templates of the `mcsa` extra, with EnzyMM's default settings.
        tolerance
            How far, in Å, a distance between two atoms may be from the template's; 2 by default.
        max_tolerance
            The ceiling on `tolerance` plus the two atoms' Jess weights. By default it equals
            `tolerance`, so that weights have no effect.
        max_rmsd
            The largest RMSD of a candidate, in Å; 2 by default.
        replace
            Let a Jess file take the id of a stored template that came from elsewhere.
        """
        from warehouse.loading.templates import LimitOptions, load_templates

        limits = LimitOptions(tolerance, max_tolerance, max_rmsd)
        return self._ingest(
            "templates", load_templates, paths, library=library, limits=limits, replace=replace
        )

    def ingest_proteins(self, *paths: PathLike) -> "Batch":
        """Store Swiss-Prot flat files and FASTA files."""
        from warehouse.loading.proteins import load_proteins

        return self._ingest("proteins", load_proteins, paths, jobs=self.jobs)

    def ingest_aaindex(self, *paths: PathLike) -> "Batch":
        """Store AAindex1 files or, given none, the scales of the `aaindex` package."""
        from warehouse.loading.aaindex import load_aaindex

        return self._ingest("aaindex", load_aaindex, paths)

    def ingest_labels(self, *paths: PathLike, dataset: str, replace: bool = False) -> "Batch":
        """Add tables of subunit counts to `dataset`; with `replace`, drop its other labels."""
        from warehouse.loading.labels import load_labels

        return self._ingest("labels", load_labels, paths, dataset=dataset, replace=replace)

    def demo(self) -> "pl.DataFrame":
        """Ingest the sample that ships with the package, and build both analyses from it."""
        from warehouse.demo import ingest_sample

        ingest_sample(self)
        return self.build()

    def build(self, *steps: str, dry_run: bool = False) -> "pl.DataFrame":
        """Bring `steps`, or all default steps, up to date. Returns what each step did.

        With `dry_run`, change nothing and return why each step is stale.
        """
        import polars as pl

        outcomes = self._plan(steps) if dry_run else self._build(steps)
        return pl.DataFrame({"step": list(outcomes), "outcome": list(outcomes.values())})

    def predict(self, *paths: PathLike) -> "pl.DataFrame":
        """The oligomeric state of each sequence in these FASTA files. The store is only read.

        If any file is bad, `BatchError` names each with its cause.
        """
        from warehouse.steps.quaternary.predictor import predict_files

        return predict_files(self.store.snapshot(), paths, self.jobs)

    def sql(
        self, query: str, parameters: "Parameters" = None, *, snapshot: int | None = None
    ) -> "pl.DataFrame":
        """Run a DuckDB query, with `?` or `$name` parameters, on the latest or a given snapshot."""
        with self.session(snapshot) as session:
            return session.frame(query, parameters)

    def connect(self, *, snapshot: int | None = None) -> "duckdb.DuckDBPyConnection":
        """An in-memory DuckDB connection with every view. Later commits do not change it."""
        import duckdb

        from warehouse.sql.connection import OFFLINE, define_all

        connection = duckdb.connect(config=OFFLINE)
        define_all(connection, self._snapshot(snapshot))
        return connection

    def session(self, snapshot: int | None = None) -> "AbstractContextManager[Session]":
        """Like `connect`, but each view is created only when a query names it."""
        from warehouse.sql import connect

        return connect(self._snapshot(snapshot))

    def status(self) -> "pl.DataFrame":
        """The rows, files and bytes of each table that has any."""
        import polars as pl

        schema = {"table": pl.String, "rows": pl.Int64, "files": pl.Int64, "bytes": pl.Int64}
        return pl.DataFrame(table_sizes(self._snapshot()), schema, orient="row")

    def _snapshot(self, number: int | None = None) -> Snapshot:
        from warehouse.sql import renew_catalog

        latest = self.store.snapshot()
        if latest.number == 0:
            logger.warning("nothing is stored in %s yet", self.store.root)
        renew_catalog(latest)
        return latest if number is None else self.store.snapshot(number)

    def _writing(self, operation: str) -> AbstractContextManager[Writer]:
        from warehouse.sql import renew_catalog

        renew_catalog(self.store.snapshot())
        return self.store.writing(operation, on_commit=renew_catalog)

    def _ingest(
        self, kind: str, load: Callable[..., "Batch"], paths: tuple[PathLike, ...], **options: Any
    ) -> "Batch":
        with self._writing(f"ingest {kind}") as writer:
            batch = load(writer, paths, **options)
            batch.record_failures(writer)
        if batch.failures:
            raise BatchError(batch.failures, str(batch))
        return batch

    def _plan(self, names: tuple[str, ...]) -> dict[str, str]:
        snapshot, settings = self._snapshot(), self.store.settings()
        reasons: dict[str, str | None] = {}
        for step in select_steps(names, snapshot):
            waits = (f"{name} is stale" for name in step.after if reasons.get(name))
            reasons[step.name] = step.why_stale(snapshot, settings) or next(waits, None)
        return {name: reason or "up to date" for name, reason in reasons.items()}

    def _build(self, names: tuple[str, ...]) -> dict[str, str]:
        snapshot = self._snapshot()
        steps = select_steps(names, snapshot)
        if snapshot.number == 0:
            return {step.name: "nothing to build from" for step in steps}
        outcomes, failures = {}, []
        with self._writing(" ".join(["build", *names])) as writer:
            writer.commit()  # views read the settings from the snapshot
            for step in steps:
                is_stale = step.why_stale(writer.snapshot, writer.settings)
                try:
                    outcomes[step.name] = step.run(writer, self.jobs) if is_stale else "up to date"
                except BatchError as error:  # the step kept what it could, and stays stale
                    outcomes[step.name] = error.summary
                    failures += error.failures
        if failures:
            raise BatchError(failures, "\n".join(f"{k}: {text}" for k, text in outcomes.items()))
        return outcomes


def table_sizes(snapshot: Snapshot) -> list[tuple[str, int, int, int]]:
    """Name, live rows, files and bytes of each table that has rows."""
    return [
        (name, snapshot.row_count(table), len(files), sum(file.size for file in files))
        for name, table in TABLES.items()
        if (files := snapshot.files(table))
    ]
