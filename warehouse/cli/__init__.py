"""The command line: a thin layer over `Warehouse`. Rows go to stdout, all else to stderr."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from warehouse import Warehouse, WarehouseError
from warehouse.cli import (
    analysis,
    build,
    demo,
    fetch,
    ingest,
    matches,
    predict,
    query,
    report,
    upkeep,
)
from warehouse.cli.tables import printable
from warehouse.interrupts import interruptible
from warehouse.startup import prepare_for_array_work

OWN_PROCESS = object()  # as opposed to a caller's, such as a test's
_QUICK_COMMANDS = ("sql", "status", "log")


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        click.echo(prefix + printable(record.getMessage()), err=True)


class _Warehouse(Warehouse):
    def _matches(self, find: Callable[[], Any]) -> Any:
        """They stay in Arrow, since loading Polars would be a sixth of one `scan`."""
        return find()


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
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The store's folder; else $WAREHOUSE_STORE, else ./warehouse-store.",
)
@click.version_option(package_name="protein-warehouse")
@click.pass_context
def main(ctx: click.Context, store: Path | None) -> None:
    """Predict enzyme active sites and quaternary structure, and query the results with SQL.

    Start with `warehouse demo`.
    """
    if ctx.obj is OWN_PROCESS and ctx.invoked_subcommand not in _QUICK_COMMANDS:
        prepare_for_array_work()
    ctx.obj = _Warehouse(store)


for _command in (
    demo.demo,
    ingest.ingest,
    analysis.export,
    fetch.fetch,
    fetch.sync,
    upkeep.log,
    upkeep.diff,
    upkeep.remove,
    upkeep.verify,
    upkeep.repair,
    upkeep.vacuum,
    build.build,
    matches.scan,
    matches.search,
    matches.template,
    predict.predict,
    query.sql,
    query.status,
    report.report,
):
    main.add_command(_command)
