"""`warehouse sql` and `warehouse status`."""

import logging
import sys

import click

from warehouse import Warehouse
from warehouse.api.sql import table_sizes
from warehouse.cli.options import prints_rows
from warehouse.cli.output import Output
from warehouse.steps import select_steps

logger = logging.getLogger(__name__)


@click.command()
@click.argument("query", required=False)
@click.option("--snapshot", type=int, metavar="N", help="Query the store as it was then.")
@prints_rows
@click.pass_obj
def sql(warehouse: Warehouse, query: str | None, snapshot: int | None, output: Output) -> None:
    """Run a DuckDB QUERY; `-` reads it from stdin. Try "show tables".

    With no QUERY, open a prompt with history and completion.
    """
    from warehouse.sql.unbuilt import warn_of_unbuilt

    with warehouse.session(snapshot) as session:
        if query is None and sys.stdin.isatty():
            from warehouse.cli.prompt import run_prompt

            run_prompt(session, output)
        else:
            text = sys.stdin.read() if query in (None, "-") else str(query)
            warn_of_unbuilt(session, text)
            output.write(session.execute(text))


@click.command()
@prints_rows
@click.pass_obj
def status(warehouse: Warehouse, output: Output) -> None:
    """Show what the store holds, and what is stale."""
    with warehouse.session() as session:
        snapshot = session.snapshot
        if snapshot.number:
            when = f"{snapshot.operation}, {snapshot.created_at}"
            logger.info("%s at snapshot %d (%s)", snapshot.root, snapshot.number, when)
        # The rows of `Warehouse.status`, without the time that importing Polars takes.
        rows = [f"('{name}', {r}, {f}, {size})" for name, r, f, size in table_sizes(snapshot)]
        values = ", ".join(["(null::varchar, 0::bigint, 0::bigint, 0::bigint)", *rows])
        query = f'from (values {values}) as sizes("table", "rows", files, bytes) offset 1'
        output.write(session.connection.sql(query))
    settings = warehouse.store.settings()
    if stale := [
        step.name for step in select_steps([], snapshot) if step.why_stale(snapshot, settings)
    ]:
        logger.info("Stale, until the next `warehouse build`: %s", ", ".join(stale))
