"""Bringing one's own tables in, and taking results out."""

from pathlib import Path
from typing import TYPE_CHECKING

from warehouse.api.base import Names, PathLike, Paths, listed
from warehouse.api.ingest import Ingesting
from warehouse.interrupts import interruptible

if TYPE_CHECKING:
    import polars as pl

    from warehouse.loading.batch import Batch


class Analysing(Ingesting):
    @interruptible()
    def ingest_annotations(
        self,
        path: Paths,
        *,
        name: str,
        protein_column: str | None = None,
        structure_column: str | None = None,
        sheet: str | None = None,
        header_line: int | None = None,
        replace: bool = False,
    ) -> "Batch":
        """Make a CSV, TSV, Excel or Parquet table the view `name`, in place of any earlier one.

        The view gains `accession` from a column of proteins' ids, and `structure_id` and `pdb_id`
        from a column of structures' ids. Losing over a tenth of the earlier rows needs `replace`.
        The other options are for when the guess is wrong.
        """
        from warehouse.loading.annotations import Layout, load_annotations

        layout = Layout(protein_column, structure_column, sheet, header_line)
        return self._ingest(
            "annotations", load_annotations, (path,), name=name, layout=layout, replace=replace
        )

    @interruptible()
    def export(
        self, folder: PathLike, *names: Names, snapshot: int | None = None
    ) -> "pl.DataFrame":
        """Write tables and views as `folder/NAME.parquet`. Returns each one's rows and path.

        Without `names`: the stored tables, annotations and main result views that have any rows.
        """
        from warehouse.sql import connect
        from warehouse.sql.export import export

        with connect(self._snapshot(snapshot)) as session:
            return export(session, Path(folder).expanduser().resolve(), listed(names))
