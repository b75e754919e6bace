"""`warehouse predict`."""

from pathlib import Path

import click

from warehouse import Warehouse
from warehouse.cli.options import jobs_option, prints_rows
from warehouse.cli.output import Output


@click.command()
@click.argument(
    "paths",
    metavar="FASTA...",
    nargs=-1,
    required=True,
    type=click.Path(path_type=Path, readable=False),
)
@jobs_option
@prints_rows
@click.pass_obj
def predict(warehouse: Warehouse, paths: tuple[Path, ...], output: Output) -> None:
    """Predict how many identical subunits each sequence assembles with. Nothing is stored.

    A sequence that is unlike the training set is `uncertain`, with the reason under `caveat`.
    """
    output.write_frame(warehouse.predict(*paths))
