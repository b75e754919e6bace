"""`warehouse report`."""

from pathlib import Path

import click

from warehouse import Warehouse
from warehouse.api.report import DEFAULT_PATH


@click.command()
@click.option(
    "--output",
    "-o",
    "path",
    type=click.Path(dir_okay=False, path_type=Path),
    default=DEFAULT_PATH,
    show_default=True,
    help="Write the page to this file.",
)
@click.pass_obj
def report(warehouse: Warehouse, path: Path) -> None:
    """Write the figures, top predictions and 3D views as one HTML file that works offline."""
    warehouse.report(path)
