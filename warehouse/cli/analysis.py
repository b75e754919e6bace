"""`warehouse ingest annotations` and `warehouse export`."""

import logging
from pathlib import Path
from typing import Any

import click

from warehouse import Warehouse
from warehouse.cli.ingest import ingest
from warehouse.cli.options import prints_rows, removal_option
from warehouse.cli.output import Output

logger = logging.getLogger(__name__)


@ingest.command()
@click.argument("path", metavar="FILE", type=click.Path(path_type=Path, readable=False))
@click.option("--name", required=True, metavar="NAME", help="The view that it becomes.")
@click.option("--protein-column", metavar="COLUMN", help="The one with accessions or locus tags.")
@click.option("--structure-column", metavar="COLUMN", help="The one with PDB or structure ids.")
@click.option("--sheet", metavar="NAME", help="The worksheet, if several have content.")
@click.option("--header-line", type=click.IntRange(min=1), metavar="N", help="The header's line.")
@removal_option
@click.pass_obj
def annotations(warehouse: Warehouse, path: Path, **options: Any) -> None:
    """Any CSV, TSV, Excel or Parquet table of your own, to join with the results.

    The header and the columns of ids are found without the options, in most tables.
    """
    logger.info("%s", warehouse.ingest_annotations(path, **options))


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.argument("names", metavar="[NAME...]", nargs=-1)
@click.option("--snapshot", type=int, metavar="N", help="Export the store as it was then.")
@prints_rows
@click.pass_obj
def export(
    warehouse: Warehouse, folder: Path, names: tuple[str, ...], snapshot: int | None, output: Output
) -> None:
    """Write each table or view NAME as DIR/NAME.parquet.

    With no NAME: the stored tables, annotations and main result views that have any rows.
    """
    output.write_frame(warehouse.export(folder, *names, snapshot=snapshot))
