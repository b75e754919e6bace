"""`warehouse build`, `status`, `log`, `diff`, `remove`, `verify`, `repair` and `vacuum`."""

import logging
from typing import Any

import click

from warehouse import Warehouse
from warehouse.build.plan import step_names
from warehouse.cli.options import jobs_option, prints_rows, scheduler_option, snapshot_option
from warehouse.cli.output import Output, write_result
from warehouse.subjects import STEPS

logger = logging.getLogger(__name__)

_KINDS = ["structures", "templates", "proteins", "annotations", "views", "sites", "labels"]


@click.command(epilog=f"Steps: {', '.join(step_names(STEPS))}.")
@click.argument("steps", metavar="[STEP...]", nargs=-1, type=click.Choice(step_names(STEPS)))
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


@click.command()
@prints_rows
@click.pass_obj
def status(warehouse: Warehouse, output: Output) -> None:
    """Show what the store holds, and what is stale."""
    output.write_frame(warehouse.status())


@click.command()
@prints_rows
@click.pass_obj
def log(warehouse: Warehouse, output: Output) -> None:
    """List the snapshots and releases, newest first."""
    output.write_frame(warehouse.log())


@click.command()
@click.argument("first", metavar="A")
@click.argument("second", metavar="[B]", required=False)
@prints_rows
@click.pass_obj
def diff(warehouse: Warehouse, first: str, second: str | None, output: Output) -> None:
    """Show what was gained, lost and changed from snapshot A to B, or to the latest, and why.

    Each is a number, or a date such as 2027-01-31.
    """
    output.write_frame(warehouse.diff(first, second))


@click.command()
@click.argument("kind", type=click.Choice(_KINDS))
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.pass_obj
def remove(warehouse: Warehouse, kind: str, ids: tuple[str, ...]) -> None:
    """Remove entries, and all that was derived from them.

    Sites go by their structure's id, labels by dataset, and annotations and views by name. Earlier
    snapshots keep all but views until `vacuum`.
    """
    logger.info("%s: %d removed", kind, warehouse.remove(kind, *ids))


@click.command()
@snapshot_option
@prints_rows
@click.pass_obj
def verify(warehouse: Warehouse, snapshot: str | None, output: Output) -> None:
    """Check each file's checksum, and each table's keys and references."""
    write_result(lambda: warehouse.verify(snapshot=snapshot), output.write_frame)
    logger.info("The store is sound.")


@click.command()
@prints_rows
@click.pass_obj
def repair(warehouse: Warehouse, output: Output) -> None:
    """Mend a store that has lost a file: keep all that is sound, and list what is lost."""
    losses = warehouse.repair()
    output.write_frame(losses)
    logger.info(
        "The store is sound again. Run the remedies, and then `warehouse build`."
        if any(losses["remedy"])
        else "Nothing is missing from the latest snapshot."
    )


@click.command()
@click.option(
    "--keep",
    type=click.IntRange(min=1),
    default=8,
    show_default=True,
    metavar="N",
    help="Keep the last N snapshots and, unless N is 1, the last N releases.",
)
@click.option(
    "--keep-days",
    type=click.FloatRange(min=0),
    default=7,
    show_default=True,
    metavar="D",
    help="And those that were current in the last D days.",
)
@click.option("--full", is_flag=True, help="Rewrite every file that holds a removed row.")
@click.pass_obj
def vacuum(warehouse: Warehouse, **options: Any) -> None:
    """Compact the tables, and free the space of old snapshots. Safe beside readers."""
    done = warehouse.vacuum(**options)
    logger.info(
        "Files compacted: %d. Snapshots removed: %d, kept: %d. Freed: %.1f MB.",
        done.files_compacted,
        done.snapshots_removed,
        done.snapshots_kept,
        done.bytes_freed / 1e6,
    )
