"""The Python API. It only delegates, and loads each subject's code when a method first needs it."""

from __future__ import annotations

import logging
import os
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from warehouse.basics.errors import BatchError, WarehouseError
from warehouse.basics.interrupts import interruptible
from warehouse.basics.lazy import lazily
from warehouse.basics.outputs import destination, local_path, writing_to
from warehouse.build import plan
from warehouse.build.step import Step
from warehouse.sql import Session, catalog, connect
from warehouse.sql.connection import Parameters
from warehouse.sql.engine import OFFLINE
from warehouse.sql.own_views import read_views, remove_views
from warehouse.store import Snapshot, Store, Writer
from warehouse.store.storage import open_storage
from warehouse.subjects import MAIN_TABLES, REPORTED, SCHEMA, STEPS
from warehouse.upkeep import access
from warehouse.upkeep.releases import When, number_of

with lazily():
    import duckdb
    import polars as pl

    from warehouse.build import cluster
    from warehouse.enzymes import scan
    from warehouse.ingest.fetching import fetch, reference
    from warehouse.ingest.formats.templates import template as template_format
    from warehouse.ingest.loading import (
        aaindex,
        batch,
        enzyme,
        labels,
        proteins,
        removal,
        sifts,
        sites,
        structures,
        templates,
    )
    from warehouse.ingest.loading import annotations as own_tables
    from warehouse.quaternary import predict
    from warehouse.report import overview, page
    from warehouse.sites.matching import templates as matched
    from warehouse.sites.search import check, command, request
    from warehouse.sites.search import templates as chosen_templates
    from warehouse.sql import guide
    from warehouse.upkeep import demo, diff, export, log, repair, status, sync, vacuum, verify

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]
Names = str | Iterable[str]

REPORT_PATH = "warehouse-report.html"

logger = logging.getLogger(__name__)


class Warehouse:
    """A store, and all that can be done with it.

    Parameters
    ----------
    store
        The store's folder, or `s3://BUCKET/PATH`; else `$WAREHOUSE_STORE`, else
        `./warehouse-store`. The first ingest creates it.
    jobs
        The number of worker processes; by default, one per core.
    scheduler
        The address, or scheduler file, of a Dask cluster that ingests and builds instead.

    Notes
    -----
    Each `ingest_` method takes files, folders and archives, one by one or as a list. It returns
    the number of entries that were `added`, `changed`, `unchanged` and `removed`. If some files
    are bad it stores the others, and then raises `BatchError`.
    """

    def __init__(
        self,
        store: PathLike | None = None,
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        storage = open_storage(store or os.environ.get("WAREHOUSE_STORE") or "warehouse-store")
        self.store, self.jobs, self.scheduler = Store(storage, SCHEMA), jobs, scheduler

    def __repr__(self) -> str:
        return f"Warehouse({self.store.storage.address!r})"

    # Predictions on demand, which change nothing in the store

    @interruptible()
    def scan(
        self,
        *structures: Paths,
        top: int | None = None,
        min_probability: float | None = None,
        library: str | None = None,
        superposed: PathLike | None = None,
        report: PathLike | None = None,
    ) -> pl.DataFrame:
        """Which enzyme each input is: a row per site, or per enzyme whose site is not known.

        The inputs are structure files, FASTA files, folders, or the ids of stored structures.

        Parameters
        ----------
        top, min_probability
            With neither, the confident rows.
        library
            `mcsa` uses M-CSA's templates beside the stored ones, as a store without any does;
            `enzymm` uses them with EnzyMM's tighter tolerances.
        superposed
            A folder to write the matches to, for PyMOL and ChimeraX.
        report
            An HTML file to write the answers to, with 3D views.
        """
        snapshot = access.searchable(self.store.snapshot())
        options = (top, min_probability, superposed, report)
        wanted = self._request(snapshot, matched.Templates(), *options)
        return scan.scan(wanted, _listed(structures), library, self.store.settings())

    @interruptible()
    def search(
        self,
        template: PathLike,
        *,
        residues: str | None = None,
        tolerance: float | None = None,
        max_tolerance: float | None = None,
        max_rmsd: float | None = None,
        missing: int = 0,
        top: int | None = None,
        min_probability: float | None = None,
        rank_by: str = "evalue",
        superposed: PathLike | None = None,
        report: PathLike | None = None,
    ) -> pl.DataFrame:
        """Every match of one template in the stored structures, best first.

        Parameters
        ----------
        template
            A stored template's id, a Jess file, or a structure (stored, or a file) to cut
            `residues` from. `"1acb: HIS 57 E, SER 195 E"` gives both at once.
        missing
            How many of the template's residues a match may lack.
        rank_by
            evalue, probability, rmsd or mds; also wmd or dsds, for a stored template with a model.
        """
        snapshot = access.searchable(access.open_latest(self.store))
        limits = template_format.LimitOptions(tolerance, max_tolerance, max_rmsd)
        chosen = chosen_templates.find_template(snapshot, template, residues, limits)
        wanted = self._request(snapshot, chosen, top, min_probability, superposed, report)
        return command.search(wanted, rank_by, missing)

    @interruptible()
    def check(
        self,
        template: PathLike,
        *structures: Paths,
        residues: str | None = None,
        tolerance: float | None = None,
        max_rmsd: float | None = None,
        report: PathLike | None = None,
    ) -> pl.DataFrame:
        """Whether each structure holds a template and, if not, why. Geometry alone decides.

        The template is given as for `search`, and the structures as for `scan`. The limits, in Å,
        are strict by default, whatever a stored template's own are. `report` is as for `scan`.
        """
        snapshot = access.searchable(self.store.snapshot())
        limits = check.strict(tolerance, max_rmsd)
        chosen = chosen_templates.find_template(snapshot, template, residues, limits)
        settings = self.store.settings().search
        return check.check(snapshot, settings, chosen, _listed(structures), self.jobs, report)

    @interruptible()
    def template(self, template: PathLike, *, residues: str | None = None) -> str:
        """The text of a Jess file, for a template given as for `search`."""
        snapshot = access.searchable(self.store.snapshot())
        return chosen_templates.jess_text(snapshot, template, residues)

    @interruptible()
    def predict(self, *paths: Paths, report: PathLike | None = None) -> pl.DataFrame:
        """How each sequence or chain of these FASTA files, structure files or stored ids assembles.

        If any file is bad, `BatchError` names each with its cause. `report` is an HTML file to
        write the answers to.
        """
        return predict.predict_files(self.store.snapshot(), _listed(paths), self.jobs, report)

    # Questions

    @interruptible()
    def sql(
        self, query: str, parameters: Parameters = None, *, snapshot: When | None = None
    ) -> pl.DataFrame:
        """Run a DuckDB query, with `?` or `$name` parameters, on the latest or a given snapshot.

        That is a number, or a date. A view that the query creates is kept in the store.
        """
        with self.session(snapshot) as session:
            return session.to_frame(access.run_query(self.store, session, query, parameters))

    @interruptible()
    def tables(self, name: str | None = None, *, everything: bool = False) -> pl.DataFrame:
        """The main tables, or `everything` by topic, each with what a row is; or one's columns."""
        with self.session() as session:
            if name is None:
                return guide.list_tables(session, None if everything else MAIN_TABLES)
            return guide.describe_table(session, name).columns

    @interruptible()
    def connect(self, *, snapshot: When | None = None) -> duckdb.DuckDBPyConnection:
        """An in-memory DuckDB connection with every view. Later commits do not change it.

        What you create in it ends with it.
        """
        connection, state = duckdb.connect(config=OFFLINE), access.reading(self.store, snapshot)
        Session(connection, state, read_views(state.storage)).define_all()
        weakref.finalize(connection, id, state)  # holds the snapshot's lease while it lives
        return connection

    def session(self, snapshot: When | None = None) -> AbstractContextManager[Session]:
        """Like `connect`, but each view is created only when a query names it."""
        return connect(
            access.reading(self.store, snapshot), own_views=read_views(self.store.storage)
        )

    @interruptible()
    def catalog(self, path: PathLike, *, snapshot: When | None = None) -> Path:
        """Write every view into a DuckDB file, for other clients. Your own tables in it stay."""
        access.require_store(self.store)
        catalog.write_catalog(
            access.reading(self.store, snapshot), file := destination(path).resolve()
        )
        return file

    @interruptible()
    def export(self, folder: PathLike, *names: Names, snapshot: When | None = None) -> pl.DataFrame:
        """Write tables and views as `folder/NAME.parquet`. Returns each one's rows and path.

        Without `names`: the stored tables, your own, and the main result views that have any rows.
        """
        with self.session(snapshot) as session:
            return export.export(session, local_path(folder).resolve(), _listed(names))

    @interruptible()
    def report(self, path: PathLike = REPORT_PATH) -> Path:
        """Write the store's predictions, 3D views and figures as one offline HTML file."""
        file, snapshot = destination(path), access.reading(self.store)
        stale = self._stale(
            snapshot, [s for s in plan.all_steps(STEPS) if s.name in snapshot.steps]
        )
        page.write_page(file, overview.store_page(snapshot, REPORTED, stale, self.jobs))
        return file

    # Files

    def ingest_structures(self, *paths: Paths, replace: bool = False) -> batch.Batch:
        """Store PDB and mmCIF files.

        `replace` reads stored files again, and lets one take the id of an unrelated stored file.
        """
        options = {"replace": replace, "jobs": self.jobs}
        return self._load("ingest structures", structures.load_structures, paths, **options)

    def ingest_sites(self, *paths: Paths, replace: bool = False) -> batch.Batch:
        """Store tables of annotated sites, one row per residue.

        A site replaces the stored one of its id. If many residues would go, that needs `replace`.
        """
        return self._load("ingest sites", sites.load_sites, paths, replace=replace)

    def ingest_templates(
        self,
        *paths: Paths,
        library: str | None = None,
        tolerance: float | None = None,
        max_tolerance: float | None = None,
        max_rmsd: float | None = None,
        replace: bool = False,
    ) -> batch.Batch:
        """Store Jess files, and templates cut from stored structures by a table of residues.

        Parameters
        ----------
        library
            `mcsa` adds the M-CSA templates of the `mcsa` extra, as `scan` searches them;
            `enzymm` adds them with EnzyMM's tighter tolerances.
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
        limits = template_format.LimitOptions(tolerance, max_tolerance, max_rmsd)
        options = {"library": library, "limits": limits, "replace": replace}
        return self._load("ingest templates", templates.load_templates, paths, **options)

    def ingest_proteins(self, *paths: Paths, replace: bool = False) -> batch.Batch:
        """Store FASTA files, and UniProt's flat files, XML, JSON and exported tables.

        An export that would erase much of what a fuller one gave needs `replace`.
        """
        options = {"replace": replace, "jobs": self.jobs}
        return self._load("ingest proteins", proteins.load_proteins, paths, **options)

    def ingest_aaindex(self, *paths: Paths) -> batch.Batch:
        """Store AAindex1 files or, given none, the scales of the `aaindex` package."""
        return self._load("ingest aaindex", aaindex.load_aaindex, paths)

    def ingest_enzyme(self, *paths: Paths) -> batch.Batch:
        """Store ENZYME's enzyme.dat and enzclass.txt or, given none, the shipped EC numbers."""
        return self._load("ingest enzyme", enzyme.load_enzyme, paths)

    def ingest_labels(self, *paths: Paths, dataset: str, replace: bool = False) -> batch.Batch:
        """Add tables of subunit counts to `dataset`; with `replace`, drop its other labels."""
        options = {"dataset": dataset, "replace": replace}
        return self._load("ingest labels", labels.load_labels, paths, **options)

    def ingest_sifts(self, *paths: Paths, replace: bool = False) -> batch.Batch:
        """Store SIFTS' UniProt, EC and CATH tables of chains, and CATH's domain list.

        Each file replaces its table. One that would remove many rows needs `replace`.
        """
        return self._load("ingest sifts", sifts.load_sifts, paths, replace=replace)

    def ingest_annotations(
        self,
        path: Paths,
        *,
        name: str,
        protein_column: str | None = None,
        structure_column: str | None = None,
        sheet: str | None = None,
        header_line: int | None = None,
        organism: str | None = None,
        replace: bool = False,
    ) -> batch.Batch:
        """Make a CSV, TSV, Excel or Parquet table the view `name`, in place of any earlier one.

        The view gains `accession` from a column of proteins' ids, and `structure_id` and `pdb_id`
        from a column of structures' ids. Losing over a tenth of the earlier rows needs `replace`.
        `organism` says whose genes are named. The other options are for when the guess is wrong.
        """
        layout = own_tables.Layout(protein_column, structure_column, sheet, header_line, organism)
        options = {"name": name, "layout": layout, "replace": replace}
        return self._load("ingest annotations", own_tables.load_annotations, [path], **options)

    # Downloads

    def fetch_swissprot(
        self, query: str | None = None, *, division: str | None = None
    ) -> batch.Batch:
        """Download and store the entries of a UniProt query, of a division, or else all."""
        options = {"query": query, "division": division, "jobs": self.jobs}
        return self._load("fetch swissprot", fetch.fetch_swissprot, **options)

    def fetch_pdb(
        self,
        *ids: Paths,
        from_sites: bool = False,
        mirror: PathLike | None = None,
        replace: bool = False,
    ) -> batch.Batch:
        """Download and store PDB entries, given as ids or as files that list ids.

        `from_sites` adds all that the stored sites name, `mirror` is a local copy of the archive,
        and `replace` lets an entry take the place of your own file of that id.
        """
        options = {"from_sites": from_sites, "mirror": mirror, "replace": replace}
        return self._load("fetch pdb", fetch.fetch_pdb, ids, **options, jobs=self.jobs)

    def fetch_alphafold(self, *accessions: Paths, replace: bool = False) -> batch.Batch:
        """Download and store AlphaFold DB's models of accessions, or of files that list them."""
        options = {"replace": replace, "jobs": self.jobs}
        return self._load("fetch alphafold", fetch.fetch_alphafold, accessions, **options)

    def fetch_mcsa(self, *, homologues: bool = False, replace: bool = False) -> batch.Batch:
        """Download and store M-CSA's curated sites and, with `homologues`, inferred ones.

        If the stored sites would lose many residues, that needs `replace`.
        """
        return self._load("fetch mcsa", fetch.fetch_mcsa, homologues=homologues, replace=replace)

    def fetch_sifts(self, *, replace: bool = False) -> batch.Batch:
        """Download and store SIFTS' and CATH's tables; with `replace`, even if many rows go."""
        return self._load("fetch sifts", fetch.fetch_sifts, replace=replace)

    def fetch_aaindex(self) -> batch.Batch:
        """Download and store AAindex1."""
        return self._load("fetch aaindex", fetch.fetch_aaindex)

    def fetch_enzyme(self) -> batch.Batch:
        """Download and store ENZYME's names and transfers of EC numbers."""
        return self._load("fetch enzyme", fetch.fetch_enzyme)

    @interruptible()
    def fetch_reference(self) -> dict[str, batch.Batch]:
        """Download and store all that `scan` and `predict` need. Returns what each source gave.

        That is ENZYME, M-CSA's curated sites, their PDB entries and all of Swiss-Prot; and, for a
        store without templates, the library of the `mcsa` extra. If a source fails, the others are
        stored before `BatchError` is raised, and another call resumes.
        """
        return reference.fetch_reference(self.store, self._load, self.jobs)

    @interruptible()
    def sync(
        self,
        *,
        mirror: PathLike | None = None,
        scope: str | None = None,
        dry_run: bool = False,
        replace: bool = False,
        sifts: bool = True,
    ) -> pl.DataFrame:
        """Apply the PDB's additions, revisions and withdrawals. Returns the rows of `diff`.

        A retry after a failure returns all of the release's changes.

        Parameters
        ----------
        scope
            `stored` follows the entries that came from the archive, and `archive` takes all of it.
            By default, the setting `sources.scope`.
        replace
            Let entries take the place of your own files that have their ids.
        sifts
            Whether to download the SIFTS tables again, if the store has them.
        """
        scope = scope or self.store.settings().sources.scope
        if dry_run:
            return sync.preview(self.store, mirror, scope, replace, self.jobs)
        with self._writing("sync") as writer:
            rows, failures = sync.sync(writer, mirror, scope, replace, sifts, self.jobs)
        if failures:
            raise BatchError(failures, f"{len(failures):,} failed; the next sync tries again", rows)
        return rows

    # Builds and upkeep

    @interruptible()
    def demo(self) -> pl.DataFrame:
        """Ingest the sample that ships with the package, and build both analyses from it."""
        data = demo.sample_for(self.store)
        logger.info("%s", self.ingest_structures(data / "structures", replace=True))
        logger.info("%s", self.ingest_sites(data / "sites.tsv"))
        # The paper's wide limits, which give the scores many chance matches to reject.
        logger.info("%s", self.ingest_templates(data / "templates.tsv", tolerance=6, max_rmsd=4))
        logger.info("%s", self.ingest_proteins(data / "proteins.dat.gz", data / "enzymes.tsv.gz"))
        logger.info("%s", self.ingest_enzyme())
        logger.info("%s", self.ingest_aaindex())
        labels = data / "oligomers.tsv.gz", data / "mixed_complexes.tsv.gz"
        logger.info("%s", self.ingest_labels(*labels, dataset="sample"))
        return self.build()

    @interruptible()
    def build(self, *steps: Names, dry_run: bool = False) -> pl.DataFrame:
        """Bring `steps`, or all default steps, up to date. Returns what each step did.

        With `dry_run`, change nothing and return why each step is stale.
        """
        names, snapshot = _listed(steps), access.open_latest(self.store)
        chosen = plan.select_steps(STEPS, names, snapshot)
        if dry_run or snapshot.number == 0:
            outcomes = plan.explain_steps(chosen, snapshot, self.store.settings())
        else:
            with self._writing(" ".join(["build", *names])) as writer:
                writer.commit()  # views read the settings from the snapshot
                outcomes, failures = plan.run_steps(writer, chosen, self.jobs)
            if failures:
                raise BatchError(failures, "\n".join(map(": ".join, outcomes.items())))
        return pl.DataFrame({"step": list(outcomes), "outcome": list(outcomes.values())})

    @interruptible()
    def status(self) -> pl.DataFrame:
        """The rows, files and bytes of each table that has any. Stale steps go to the logger."""
        snapshot = access.reading(self.store)
        if views := read_views(snapshot.storage):
            with connect(snapshot, own_views=views) as session:
                session.own.warn_of_broken()
        return status.status(
            snapshot, self._stale(snapshot, plan.select_steps(STEPS, [], snapshot))
        )

    @interruptible()
    def remove(self, kind: str, *ids: Names) -> int:
        """Remove entries and all that was derived from them. Earlier snapshots keep them.

        `kind` is structures, templates, proteins, annotations or views; or sites, by structure; or
        labels, by dataset. If an id is unknown, nothing is removed.
        """
        if kind == "views":
            with writing_to(self.store.storage.address):
                count = remove_views(self.store.storage, _listed(ids))
            access.open_latest(self.store)
            return count
        access.require_store(self.store)
        with self._writing(f"remove {kind}") as writer:
            return removal.remove(writer, kind, _listed(ids))

    @interruptible()
    def log(self) -> pl.DataFrame:
        """One row per snapshot, newest first. A release of the PDB has one, with its name."""
        access.open_latest(self.store)
        return log.history(self.store)

    @interruptible()
    def diff(self, first: When, second: When | None = None) -> pl.DataFrame:
        """The entries and confident predictions gained, lost and changed, each with its cause.

        Each is a number or a date. `second` is by default the latest, and 0 is the empty store.
        """
        return diff.compare(access.reading(self.store, first), access.reading(self.store, second))

    @interruptible()
    def verify(self, *, snapshot: When | None = None) -> pl.DataFrame:
        """Check checksums, keys and references. Raises `BatchError` if anything is wrong."""
        return verify.verify(self.store, number_of(self.store, snapshot))

    @interruptible()
    def repair(self) -> pl.DataFrame:
        """Mend a store that has lost a file. Returns what is lost, and what brings it back.

        All that is sound is kept. A sound store is left as it is.
        """
        return repair.repair(self.store, plan.all_steps(STEPS), self.jobs)

    @interruptible()
    def vacuum(self, *, keep: int = 8, keep_days: float = 7, full: bool = False) -> vacuum.Vacuumed:
        """Compact the tables, and free the space of snapshots that nobody is reading.

        The last `keep` snapshots stay, as many releases unless that is 1, and any snapshot that was
        current in the last `keep_days`. `full` rewrites every file with a dead row, instead of
        those in which over a tenth are.
        """
        return vacuum.vacuum(self.store, keep=keep, keep_days=keep_days, full=full, jobs=self.jobs)

    @contextmanager
    def _writing(self, operation: str) -> Iterator[Writer]:
        with (
            access.writing(self.store, operation) as writer,
            cluster.on_cluster(self.scheduler, self.store.storage)
            if self.scheduler
            else nullcontext(),
        ):
            before = writer.snapshot
            yield writer
            plan.run_eager_steps(writer, plan.all_steps(STEPS), before, self.jobs)

    @interruptible()
    def _load(
        self, operation: str, load: Callable[..., batch.Batch], *paths: Any, **options: Any
    ) -> batch.Batch:
        lists = [_listed(given) for given in paths]
        with self._writing(operation) as writer:
            loaded = load(writer, *lists, **options)
            loaded.record_failures(writer)
        if loaded.failures:
            raise BatchError(loaded.failures, str(loaded))
        return loaded

    def _stale(self, snapshot: Snapshot, steps: Iterable[Step]) -> list[str]:
        settings = self.store.settings()
        return [step.name for step in steps if step.why_stale(snapshot, settings)]

    def _request(self, snapshot: Snapshot, chosen: Any, *options: Any) -> request.Request:
        return request.Request(snapshot, self.store.settings().search, chosen, self.jobs, *options)


def _listed(arguments: Iterable[Any]) -> list[Any]:
    """The paths or names among `arguments`, each of which may also be a list or a series."""
    found: list[Any] = []
    for argument in arguments:
        is_one = isinstance(argument, str | os.PathLike) or not isinstance(argument, Iterable)
        found.extend([argument] if is_one else argument)
    for wrong in (item for item in found if not isinstance(item, str | os.PathLike)):
        raise WarehouseError(f"expected a path or a name, or a list of them, not {wrong!r}")
    return found
