"""`warehouse scan`, `warehouse search` and `warehouse template`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from warehouse import BatchError, Warehouse
from warehouse.cli.options import LIBRARIES, Command, jobs_option, limit_options, prints_rows
from warehouse.cli.output import Output
from warehouse.outputs import replacing

if TYPE_CHECKING:
    import pyarrow as pa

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

    Uses the stored templates or, if there are none, M-CSA's. Shows one row per physical site with a
    probability of 0.5 or more.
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
@click.option(
    "--output",
    "-o",
    "path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write it to this file.",
)
@click.pass_obj
def template(warehouse: Warehouse, template: str, residues: str | None, path: Path | None) -> None:
    """Write TEMPLATE, given as for `search`, as a Jess file."""
    text = warehouse.template(template, residues=residues)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def _print(find: Callable[[], Any], output: Output, details: tuple[str, ...]) -> None:
    """Print the rows, also when some inputs failed. A terminal has no room for `details`."""

    def show(rows: "pa.Table") -> None:
        if output.is_terminal:
            hidden = {*details, *(n for n in rows.column_names if rows[n].null_count == len(rows))}
            if all(rows["is_confident"].to_pylist()):
                hidden.add("is_confident")
            rows = rows.select([name for name in rows.column_names if name not in hidden])
        if len(rows) or output.layout != "table" or output.path:
            output.write_frame(rows)

    try:
        show(find())
    except BatchError as error:
        show(error.rows)
        raise
