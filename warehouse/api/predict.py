"""Predictions made on demand, which change nothing in the store."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from warehouse.api.base import Base, PathLike, Paths, listed
from warehouse.errors import BatchError
from warehouse.interrupts import interruptible
from warehouse.store import Snapshot

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa

    from warehouse.query.commands import Request
    from warehouse.query.templates import Templates


class Predicting(Base):
    @interruptible()
    def scan(
        self,
        *structures: Paths,
        top: int | None = None,
        min_probability: float | None = None,
        library: str | None = None,
        superposed: PathLike | None = None,
        report: PathLike | None = None,
    ) -> "pl.DataFrame":
        """The likely catalytic sites of files, folders or stored structures: a row per site.

        Parameters
        ----------
        top, min_probability
            With neither, the confident sites: probability 0.5 or more, and pLDDT 70 or more.
        library
            `mcsa` uses M-CSA's templates beside the stored ones, as a store without any does;
            `enzymm` uses them with EnzyMM's tighter tolerances.
        superposed
            A folder to write the matches to, for PyMOL and ChimeraX.
        report
            An HTML file to write the matches to, with 3D views.
        """
        from warehouse.query import commands, templates

        snapshot = self.store.snapshot()
        chosen = templates.scan_templates(snapshot, library)
        request = self._request(snapshot, chosen, top, min_probability, superposed, report)
        return self._matches(lambda: commands.scan(request, listed(structures)))

    @interruptible()
    def search(
        self,
        template: PathLike,
        *,
        residues: str | None = None,
        tolerance: float | None = None,
        max_tolerance: float | None = None,
        max_rmsd: float | None = None,
        top: int | None = None,
        min_probability: float | None = None,
        rank_by: str = "probability",
        superposed: PathLike | None = None,
        report: PathLike | None = None,
    ) -> "pl.DataFrame":
        """Every match of one template in the stored structures, best first.

        Parameters
        ----------
        template
            A stored template's id, a Jess file, or a structure (stored, or a file) to cut
            `residues` from. `"1acb: HIS 57 E, SER 195 E"` gives both at once.
        rank_by
            probability, rmsd or mds; also wmd or dsds, for a stored template with a model.
        """
        from warehouse.ingest.templates.template import LimitOptions
        from warehouse.query import commands, templates

        snapshot = self._snapshot()
        limits = LimitOptions(tolerance, max_tolerance, max_rmsd)
        chosen = templates.find_template(snapshot, template, residues, limits)
        request = self._request(snapshot, chosen, top, min_probability, superposed, report)
        return self._matches(lambda: commands.search(request, rank_by))

    @interruptible()
    def template(self, template: PathLike, *, residues: str | None = None) -> str:
        """The text of a Jess file, for a template given as for `search`."""
        from warehouse.ingest.templates.jess import format_jess
        from warehouse.ingest.templates.template import LimitOptions
        from warehouse.query.templates import find_template

        found = find_template(self.store.snapshot(), template, residues, LimitOptions())
        return format_jess(found.rows.to_pylist()[0], found.atoms.to_pylist())

    @interruptible()
    def predict(self, *paths: Paths) -> "pl.DataFrame":
        """The oligomeric state of each sequence in these FASTA files.

        If any file is bad, `BatchError` names each with its cause.
        """
        from warehouse.query.sequences import predict_files

        return predict_files(self.store.snapshot(), listed(paths), self.jobs)

    def _matches(self, find: Callable[[], "pa.Table"]) -> "pl.DataFrame":
        import polars as pl

        try:
            return pl.DataFrame(find())
        except BatchError as error:
            error.rows = pl.DataFrame(error.rows)
            raise

    def _request(
        self,
        snapshot: Snapshot,
        templates: "Templates",
        top: int | None,
        min_probability: float | None,
        superposed: PathLike | None,
        report: PathLike | None,
    ) -> "Request":
        from warehouse.query.commands import Request
        from warehouse.report.output import destination

        page = destination(report) if report else None
        folder = Path(superposed).expanduser() if superposed else None
        settings = self.store.settings().search
        return Request(snapshot, settings, templates, top, min_probability, folder, page, self.jobs)
