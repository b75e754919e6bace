"""The HTML report."""

from pathlib import Path

from warehouse.api.base import Base, PathLike
from warehouse.interrupts import interruptible

DEFAULT_PATH = "warehouse-report.html"


class Reporting(Base):
    @interruptible()
    def report(self, path: PathLike = DEFAULT_PATH) -> Path:
        """Write the store's figures, top predictions and 3D views as one offline HTML file."""
        from warehouse.report.output import destination, write_file
        from warehouse.report.overview import store_page
        from warehouse.report.page import render

        file = destination(path)
        write_file(file, render(store_page(self._snapshot(), self.store.settings(), self.jobs)))
        return file
