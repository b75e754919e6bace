"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from warehouse.cli.output import FORMATS, Output

Command = Callable[..., None]

LIBRARIES = click.Choice(["mcsa", "enzymm"])
# The readers check the paths, so that one bad path does not stop the others.
INPUT = click.Path(path_type=Path, readable=False)


def _set_on_warehouse(ctx: click.Context, option: click.Parameter, value: object) -> None:
    setattr(ctx.obj, str(option.name), value)


jobs_option = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    metavar="N",
    expose_value=False,
    callback=_set_on_warehouse,
    help="Worker processes; one per core by default.",
)


scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS",
    expose_value=False,
    callback=_set_on_warehouse,
    help="Work on a Dask cluster that reaches the store.",
)


removal_option = click.option(
    "--replace", is_flag=True, help="Store it even if many stored rows would go."
)
snapshot_option = click.option(
    "--snapshot", metavar="N|DATE", help="Take the store as it was then."
)
file_option = functools.partial(
    click.option, "--output", "-o", "path", type=click.Path(dir_okay=False, path_type=Path)
)
length_option = functools.partial(
    click.option, type=click.FloatRange(min=0, min_open=True), metavar="Å"
)


def prints_rows(command: Command) -> Command:
    """Add --format and -o, and pass them to `command` as `output`."""

    @click.option(
        "--format",
        "layout",
        type=click.Choice(FORMATS, case_sensitive=False),
        help="By default a table on screen, or what the ending of FILE says.",
    )
    @file_option(help="Write the rows to this file.")
    @functools.wraps(command)
    def with_output(*arguments: Any, layout: str | None, path: Path | None, **options: Any) -> None:
        command(*arguments, output=Output.choose(layout, path), **options)

    return with_output


def limit_options(command: Command) -> Command:
    """Add the options that say how closely a site must match a template."""
    for name, meaning in (
        ("--max-tolerance", "Let Jess weights widen the tolerance up to this."),
        ("--max-rmsd", "The largest RMSD of a match; 2 for a new template."),
        ("--tolerance", "How far each distance may be from the template's; 2 for a new template."),
    ):
        command = length_option(name, help=meaning)(command)
    return command
