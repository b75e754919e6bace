"""`warehouse scan`, `search`, `template` and `predict`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from warehouse import Warehouse
from warehouse.basics.lazy import lazily
from warehouse.basics.outputs import replacing
from warehouse.cli.options import (
    INPUT,
    LIBRARIES,
    Command,
    file_option,
    jobs_option,
    limit_options,
    prints_rows,
)
from warehouse.cli.output import Output, write_result

with lazily():
    import polars as pl

residues_option = click.option(
    "--residues",
    metavar="LIST",
    help="Cut the template from these residues of the structure TEMPLATE.",
)


def match_options(command: Command) -> Command:
    folder = click.Path(file_okay=False, path_type=Path)
    for option in (
        prints_rows,
        jobs_option,
        click.option("--superposed", type=folder, help="Write the matches for PyMOL and ChimeraX."),
        click.option(
            "--report",
            type=click.Path(dir_okay=False, path_type=Path),
            help="Write the matches as an HTML page with 3D views.",
        ),
        click.option(
            "--min-probability",
            type=click.FloatRange(0, 1),
            metavar="P",
            help="Show from this probability up.",
        ),
    ):
        command = option(command)
    return command


@click.command()
@click.argument("structures", metavar="STRUCTURE...", nargs=-1, required=True)
@click.option(
    "--top", type=click.IntRange(min=1), metavar="N", help="Each one's best N, however unlikely."
)
@click.option("--library", type=LIBRARIES, help="Use it beside the stored templates.")
@match_options
@click.pass_obj
def scan(warehouse: Warehouse, structures: tuple[str, ...], output: Output, **options: Any) -> None:
    """List the likely catalytic sites of files, folders or stored structures.

    Uses the stored templates or, if there are none, M-CSA's. Shows one row per confident site.
    """
    _print(
        lambda: warehouse.scan(*structures, **options), output, ("template_id", "other_families")
    )


@click.command()
@click.argument("template")
@residues_option
@limit_options
@click.option("--top", type=click.IntRange(min=1), metavar="N", help="Only the best N matches.")
@click.option(
    "--rank-by",
    type=click.Choice(["probability", "rmsd", "mds", "wmd", "dsds"], case_sensitive=False),
    default="probability",
    show_default=True,
)
@match_options
@click.pass_obj
def search(warehouse: Warehouse, template: str, output: Output, **options: Any) -> None:
    """Find one template in the stored structures.

    TEMPLATE is a stored template's id, a Jess file, or a structure (stored or a file) and residues:

    \b
      warehouse search "1acb: HIS 57 E, ASP 102 E, GLY 193 E, SER 195 E"
      warehouse search model.pdb --residues "A57, A102, A195, A214 main_chain"
    """
    _print(lambda: warehouse.search(template, **options), output, ("template_id", "family"))


@click.command()
@click.argument("template")
@residues_option
@file_option(help="Write it to this file.")
@click.pass_obj
def template(warehouse: Warehouse, template: str, residues: str | None, path: Path | None) -> None:
    """Write TEMPLATE, given as for `search`, as a Jess file."""
    text = warehouse.template(template, residues=residues)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


@click.command()
@click.argument("paths", metavar="FASTA...", nargs=-1, required=True, type=INPUT)
@jobs_option
@prints_rows
@click.pass_obj
def predict(warehouse: Warehouse, paths: tuple[Path, ...], output: Output) -> None:
    """Predict how many identical subunits each sequence assembles with. Nothing is stored.

    A sequence that is unlike the training set is `uncertain`, with the reason under `caveat`.
    """
    output.write_frame(warehouse.predict(*paths))


def _print(find: Callable[[], pl.DataFrame], output: Output, details: tuple[str, ...]) -> None:
    """A terminal has no room for `details`, nor for columns that say nothing."""

    def show(rows: pl.DataFrame) -> None:
        if output.is_terminal:
            empty = [column.name for column in rows if column.null_count() == len(rows)]
            rows = rows.drop({*details, *empty, *["is_confident"] * rows["is_confident"].all()})
        if len(rows) or not output.is_screen:
            output.write_frame(rows)

    write_result(find, show)
