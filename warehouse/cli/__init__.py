"""The command line: a thin layer over `Warehouse`. Rows go to stdout, all else to stderr."""

import logging
from typing import Any

import click

from warehouse import Warehouse, WarehouseError
from warehouse.basics.interrupts import interruptible
from warehouse.cli import demo, fetch, ingest, predictions, questions, upkeep
from warehouse.cli.text_table import printable


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        click.echo(prefix + printable(record.getMessage()), err=True)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        logger, handler = logging.getLogger("warehouse"), _Messages()
        logger.setLevel(logging.INFO)
        logger.addHandler(handler)
        try:
            with interruptible():
                return super().invoke(ctx)
        except WarehouseError as error:
            lines = map(printable, str(error).splitlines())
            raise click.ClickException("\n".join(lines)) from error
        finally:
            logger.removeHandler(handler)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--store",
    type=click.Path(),
    metavar="DIR",
    help="The store's folder, or s3://BUCKET/PATH; else $WAREHOUSE_STORE, else ./warehouse-store.",
)
@click.version_option(package_name="protein-warehouse")
@click.pass_context
def main(ctx: click.Context, store: str | None) -> None:
    """Predict enzyme active sites and quaternary structure, and query the results with SQL.

    Start with `warehouse demo`.
    """
    ctx.obj = Warehouse(store)


for _command in (
    *(demo.demo, ingest.ingest, fetch.fetch, fetch.sync),
    *(predictions.scan, predictions.search, predictions.check),
    *(predictions.template, predictions.predict),
    *(questions.sql, questions.tables, questions.export, questions.catalog, questions.report),
    *(upkeep.build, upkeep.status, upkeep.log, upkeep.diff),
    *(upkeep.remove, upkeep.verify, upkeep.repair, upkeep.vacuum),
):
    main.add_command(_command)
