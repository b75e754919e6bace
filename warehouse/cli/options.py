"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from warehouse.cli.output import FORMATS, Output

Command = Callable[..., None]


def _set_jobs(ctx: click.Context, _: click.Parameter, jobs: int | None) -> None:
    ctx.obj.jobs = jobs


jobs_option = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    metavar="N",
    expose_value=False,
    callback=_set_jobs,
    help="Worker processes; one per core by default.",
)


def prints_rows(command: Command) -> Command:
    """Add --format and -o, and pass them to `command` as `output`."""

    @click.option(
        "--format",
        "layout",
        type=click.Choice(FORMATS, case_sensitive=False),
        help="By default a table on screen, or what the ending of FILE says.",
    )
    @click.option(
        "--output",
        "-o",
        "path",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Write the rows to this file.",
    )
    @functools.wraps(command)
    def with_output(*arguments: Any, layout: str | None, path: Path | None, **options: Any) -> None:
        command(*arguments, output=Output.choose(layout, path), **options)

    return with_output
