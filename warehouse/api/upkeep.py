"""Downloads, weekly releases, history, checks and cleaning."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from warehouse.api.base import Names, PathLike, Paths, count_removed, listed
from warehouse.api.ingest import Ingesting
from warehouse.errors import BatchError, DamageError, StoreError, WarehouseError
from warehouse.interrupts import interruptible
from warehouse.store.spare import last_commit

if TYPE_CHECKING:
    import polars as pl

    from warehouse.loading.batch import Batch
    from warehouse.upkeep.vacuum import Vacuumed


class Upkeep(Ingesting):
    @interruptible()
    def fetch_swissprot(self, query: str | None = None, *, division: str | None = None) -> "Batch":
        """Download and store the reviewed entries of a UniProt query, of a division, or all."""
        from warehouse.upkeep.fetch import fetch_swissprot

        return self._load("fetch swissprot", fetch_swissprot, query, division, self.jobs)

    @interruptible()
    def fetch_pdb(
        self,
        *ids: Paths,
        from_sites: bool = False,
        mirror: PathLike | None = None,
        replace: bool = False,
    ) -> "Batch":
        """Download and store PDB entries, given as ids or as files that list ids.

        `from_sites` adds all that the stored sites name, `mirror` is a local copy of the archive,
        and `replace` lets an entry take the place of your own file of that id.
        """
        from warehouse.upkeep.fetch import fetch_pdb

        folder = Path(mirror) if mirror else None
        options = {"from_sites": from_sites, "mirror": folder, "replace": replace}
        return self._load("fetch pdb", fetch_pdb, listed(ids), **options, jobs=self.jobs)

    @interruptible()
    def fetch_alphafold(self, *accessions: Paths, replace: bool = False) -> "Batch":
        """Download and store AlphaFold DB's models of accessions, or of files that list them."""
        from warehouse.upkeep.fetch import fetch_alphafold

        return self._load(
            "fetch alphafold", fetch_alphafold, listed(accessions), replace=replace, jobs=self.jobs
        )

    @interruptible()
    def fetch_mcsa(self, *, homologues: bool = False, replace: bool = False) -> "Batch":
        """Download and store M-CSA's curated sites and, with `homologues`, inferred ones.

        If the stored sites would lose many residues, that needs `replace`.
        """
        from warehouse.upkeep.fetch import fetch_mcsa

        return self._load("fetch mcsa", fetch_mcsa, homologues=homologues, replace=replace)

    @interruptible()
    def fetch_sifts(self, *, replace: bool = False) -> "Batch":
        """Download and store SIFTS' tables; with `replace`, even if many stored rows would go."""
        from warehouse.upkeep.fetch import fetch_sifts

        return self._load("fetch sifts", fetch_sifts, replace=replace)

    @interruptible()
    def fetch_aaindex(self) -> "Batch":
        """Download and store AAindex1."""
        from warehouse.upkeep.fetch import fetch_aaindex

        return self._load("fetch aaindex", fetch_aaindex)

    @interruptible()
    def sync(
        self,
        *,
        mirror: PathLike | None = None,
        scope: str | None = None,
        dry_run: bool = False,
        replace: bool = False,
        sifts: bool = True,
    ) -> "pl.DataFrame":
        """Apply the PDB's additions, revisions and withdrawals. Returns the rows of `diff`.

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
        from warehouse.remote.client import Client
        from warehouse.remote.pdb import open_archive
        from warehouse.upkeep.sync import make_plan, sync

        sources = self.store.settings().sources
        folder, scope = Path(mirror) if mirror else None, scope or sources.scope
        if dry_run:
            with tempfile.TemporaryDirectory() as downloads:
                archive = open_archive(Client(Path(downloads), sources), folder)
                return make_plan(self.store.snapshot(), archive, scope, replace, self.jobs).rows()
        with self._writing("sync") as writer:
            changes, failures = sync(
                writer, folder, scope, replace=replace, sifts=sifts, jobs=self.jobs
            )
        if failures:
            raise BatchError(
                failures, f"{len(failures):,} failed; the next sync tries again", changes
            )
        return changes

    @interruptible()
    def remove(self, kind: str, *ids: Names) -> int:
        """Remove entries and all that was derived from them. Earlier snapshots keep them.

        `kind` is structures, templates, proteins or annotations; or sites, by structure; or labels,
        by dataset. If an id is unknown, nothing is removed.
        """
        from warehouse.loading.removal import remove

        self._require_store()
        with self._writing(f"remove {kind}") as writer:
            return remove(writer, kind, listed(ids))

    @interruptible()
    def log(self) -> "pl.DataFrame":
        """One row per snapshot, newest first."""
        import polars as pl

        from warehouse.upkeep.log import history

        self._snapshot()  # for its warning if the store is empty, and to renew the catalog
        schema = {"snapshot": pl.Int64} | dict.fromkeys(
            ("created_at", "command", "changes"), pl.String
        )
        return pl.DataFrame(list(history(self.store)), schema, orient="row").reverse()

    @interruptible()
    def diff(self, first: int, second: int | None = None) -> "pl.DataFrame":
        """The entries and confident predictions gained, lost and changed, each with its cause.

        `second` is by default the latest snapshot, and 0 is the empty store.
        """
        from warehouse.upkeep.diff import compare

        return compare(self.store.snapshot(first), self._snapshot(second))

    @interruptible()
    def verify(self, *, snapshot: int | None = None) -> "pl.DataFrame":
        """Check checksums, keys and references. Raises `BatchError` if anything is wrong."""
        import polars as pl

        from warehouse.upkeep.manifests import damaged_manifests
        from warehouse.upkeep.verify import verify

        self._require_store()
        schema = {"table": pl.String, "files": pl.Int64, "rows": pl.Int64, "problem": pl.String}
        found = verify(self._snapshot(snapshot))
        for number in damaged_manifests(self.store):
            found.append(("snapshots", 1, 0, f"manifest {number} is damaged"))
        rows = pl.DataFrame(found, schema, orient="row")
        problems = rows.drop_nulls("problem").select("table", "problem").rows()
        if problems:
            failures = [StoreError(f"{table}: {problem}") for table, problem in problems]
            raise BatchError(failures, f"{self.store.root} is damaged; {DamageError.ADVICE}", rows)
        return rows

    @interruptible()
    def repair(self) -> "pl.DataFrame":
        """Mend a store that has lost a file. Returns what is lost, and what brings it back.

        All that is sound is kept. A sound store is left as it is.
        """
        import polars as pl

        from warehouse.sql import renew_catalog
        from warehouse.upkeep.losses import Loss
        from warehouse.upkeep.manifests import mend_manifests
        from warehouse.upkeep.repair import repair

        self._require_store()
        with self.store.locked():
            losses = list(mend_manifests(self.store))
        with self.store.writing("repair") as writer:
            before = writer.snapshot
            losses += repair(writer)
        count_removed(before, writer.snapshot)
        renew_catalog(writer.snapshot)
        return pl.DataFrame(losses, dict.fromkeys(Loss._fields, pl.String), orient="row")

    @interruptible()
    def vacuum(self, *, keep: int = 8, keep_days: float = 7, full: bool = False) -> "Vacuumed":
        """Compact the tables, and free the space of snapshots that nobody is reading.

        The last `keep` snapshots stay, and any that was current in the last `keep_days`. `full`
        rewrites every file with a dead row, instead of those in which over a tenth are.
        """
        from warehouse.upkeep.vacuum import vacuum

        if keep < 1 or not keep_days >= 0:
            raise WarehouseError("keep must be at least 1, and keep_days at least 0")
        self._require_store()
        with self._writing("vacuum") as writer:
            return vacuum(self.store, writer, keep=keep, keep_days=keep_days, full=full)

    def _require_store(self) -> None:
        if not (self.store.snapshot_numbers() or last_commit(self.store.root)):
            raise StoreError(f"nothing is stored in {self.store.root}")
