"""`warehouse sql`, `tables`, `export`, `catalog` and `report`."""

import logging
import sys
from pathlib import Path

import click

from warehouse.api import REPORT_PATH, Warehouse
from warehouse.basics.lazy import lazily
from warehouse.cli.options import file_option, prints_rows, snapshot_option
from warehouse.cli.output import Output
from warehouse.cli.text_table import printable
from warehouse.upkeep.access import run_query

with lazily():
    from warehouse.cli import prompt
    from warehouse.sql import guide

logger = logging.getLogger(__name__)


@click.command()
@click.argument("query", required=False)
@snapshot_option
@prints_rows
@click.pass_obj
def sql(warehouse: Warehouse, query: str | None, snapshot: str | None, output: Output) -> None:
    """Run a DuckDB QUERY; `-` reads it from stdin. `warehouse tables` says what there is.

    `create view` keeps a view in the store.
    With no QUERY, open a prompt with history and completion.
    """
    with warehouse.session(snapshot) as session:
        if query is None and sys.stdin.isatty():
            prompt.run_prompt(warehouse.store, session, output)
        else:
            text = sys.stdin.read() if query in (None, "-") else str(query)
            output.write(run_query(warehouse.store, session, text))


@click.command()
@click.argument("name", required=False)
@click.option("--all", "everything", is_flag=True, help="Every table and view, by topic.")
@prints_rows
@click.pass_obj
def tables(warehouse: Warehouse, name: str | None, everything: bool, output: Output) -> None:
    """List the main tables and what their rows are, or the columns of NAME with an example."""
    if name is None:
        output.write_frame(warehouse.tables(everything=everything))
        logger.info("`tables NAME` gives the columns and an example; `tables --all` lists all.")
        return
    with warehouse.session() as session:
        description, example, columns = guide.describe_table(session, name)
    click.echo(f"{printable(description)}\n", err=not output.is_screen)
    output.write_frame(columns)
    click.echo(f'\nExample: warehouse sql "{example}"', err=not output.is_screen)


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.argument("names", metavar="[NAME...]", nargs=-1)
@snapshot_option
@prints_rows
@click.pass_obj
def export(
    warehouse: Warehouse, folder: Path, names: tuple[str, ...], snapshot: str | None, output: Output
) -> None:
    """Write each table or view NAME as DIR/NAME.parquet.

    With no NAME: the stored tables, your own, and the main result views that have any rows.
    """
    output.write_frame(warehouse.export(folder, *names, snapshot=snapshot))


@click.command()
@file_option(help="The DuckDB file to write.", required=True)
@snapshot_option
@click.pass_obj
def catalog(warehouse: Warehouse, path: Path, snapshot: str | None) -> None:
    """Write every view into a DuckDB file, for R, dbt and other clients.

    It reads the store where this machine has it, at this snapshot. Your own tables in it stay.
    """
    logger.info("Wrote %s.", warehouse.catalog(path, snapshot=snapshot))


@click.command()
@file_option(help="Write the page to this file.", default=REPORT_PATH, show_default=True)
@click.pass_obj
def report(warehouse: Warehouse, path: Path) -> None:
    """Write the predictions, 3D views and figures as one HTML file that works offline."""
    warehouse.report(path)
