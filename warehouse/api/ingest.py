"""Loading files."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from warehouse.api.base import Base, Paths, listed
from warehouse.errors import BatchError
from warehouse.interrupts import interruptible

if TYPE_CHECKING:
    from warehouse.loading.batch import Batch


class Ingesting(Base):
    @interruptible()
    def ingest_structures(self, *paths: Paths, replace: bool = False) -> "Batch":
        """Store PDB and mmCIF files.

        `replace` reads stored files again, and lets one take the id of an unrelated stored file.
        """
        from warehouse.loading.structures import load_structures

        return self._ingest("structures", load_structures, paths, replace=replace, jobs=self.jobs)

    @interruptible()
    def ingest_sites(self, *paths: Paths, replace: bool = False) -> "Batch":
        """Store tables of annotated sites, one row per residue.

        A site replaces the stored one of its id. If many residues would go, that needs `replace`.
        """
        from warehouse.loading.sites import load_sites

        return self._ingest("sites", load_sites, paths, replace=replace)

    @interruptible()
    def ingest_templates(
        self,
        *paths: Paths,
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
        from warehouse.ingest.templates.template import LimitOptions
        from warehouse.loading.templates import load_templates

        limits = LimitOptions(tolerance, max_tolerance, max_rmsd)
        return self._ingest(
            "templates", load_templates, paths, library=library, limits=limits, replace=replace
        )

    @interruptible()
    def ingest_proteins(self, *paths: Paths, replace: bool = False) -> "Batch":
        """Store FASTA files, and UniProt's flat files, XML, JSON and exported tables.

        An export that would erase much of what a fuller one gave needs `replace`.
        """
        from warehouse.loading.proteins import load_proteins

        return self._ingest("proteins", load_proteins, paths, replace=replace, jobs=self.jobs)

    @interruptible()
    def ingest_aaindex(self, *paths: Paths) -> "Batch":
        """Store AAindex1 files or, given none, the scales of the `aaindex` package."""
        from warehouse.loading.aaindex import load_aaindex

        return self._ingest("aaindex", load_aaindex, paths)

    @interruptible()
    def ingest_labels(self, *paths: Paths, dataset: str, replace: bool = False) -> "Batch":
        """Add tables of subunit counts to `dataset`; with `replace`, drop its other labels."""
        from warehouse.loading.labels import load_labels

        return self._ingest("labels", load_labels, paths, dataset=dataset, replace=replace)

    @interruptible()
    def ingest_sifts(self, *paths: Paths, replace: bool = False) -> "Batch":
        """Store SIFTS' UniProt, EC and CATH tables of chains, and CATH's domain list.

        Each file replaces its table. One that would remove many rows needs `replace`.
        """
        from warehouse.loading.sifts import load_sifts

        return self._ingest("sifts", load_sifts, paths, replace=replace)

    def _ingest(
        self, kind: str, load: Callable[..., "Batch"], paths: tuple[Paths, ...], **options: Any
    ) -> "Batch":
        return self._load(f"ingest {kind}", load, listed(paths), **options)

    def _load(
        self, command: str, load: Callable[..., "Batch"], *arguments: Any, **options: Any
    ) -> "Batch":
        with self._writing(command) as writer:
            batch = load(writer, *arguments, **options)
            batch.record_failures(writer)
        if batch.failures:
            raise BatchError(batch.failures, str(batch))
        return batch
