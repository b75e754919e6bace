"""`warehouse build`."""

import click

from warehouse import Warehouse
from warehouse.cli.options import jobs_option, prints_rows, scheduler_option
from warehouse.cli.output import Output
from warehouse.steps import STEP_NAMES


@click.command(epilog=f"Steps: {', '.join(STEP_NAMES)}.")
@click.argument("steps", metavar="[STEP...]", nargs=-1, type=click.Choice(STEP_NAMES))
@click.option("--dry-run", is_flag=True, help="Only say what is stale, and why.")
@jobs_option
@scheduler_option
@prints_rows
@click.pass_obj
def build(warehouse: Warehouse, steps: tuple[str, ...], dry_run: bool, output: Output) -> None:
    """Compute what is stale: everything, or each STEP and what it needs.

    `sites` is all of the active-site steps, and `quaternary` all of the sequence steps.
    """
    output.write_frame(warehouse.build(*steps, dry_run=dry_run))
