"""`warehouse scan`, `search`, `check`, `template` and `predict`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from warehouse import Warehouse
from warehouse.basics.lazy import lazily
from warehouse.basics.outputs import replacing
from warehouse.cli.enzyme_table import format_enzymes
from warehouse.cli.options import (
    LIBRARIES,
    Command,
    file_option,
    jobs_option,
    length_option,
    limit_options,
    prints_rows,
)
from warehouse.cli.output import SCREEN_ROWS, Output, write_result
from warehouse.cli.state_table import format_states

with lazily():
    import polars as pl

residues_option = click.option(
    "--residues",
    metavar="LIST",
    help="Cut the template from these residues of the structure TEMPLATE.",
)
report_option = click.option(
    "--report",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the answers as an HTML page.",
)


def match_options(command: Command) -> Command:
    folder = click.Path(file_okay=False, path_type=Path)
    for option in (
        prints_rows,
        jobs_option,
        click.option("--superposed", type=folder, help="Write the matches for PyMOL and ChimeraX."),
        report_option,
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
@click.argument("structures", metavar="INPUT...", nargs=-1, required=True)
@click.option(
    "--top", type=click.IntRange(min=1), metavar="N", help="Each one's best N, however unlikely."
)
@click.option("--library", type=LIBRARIES, help="Use it beside the stored templates.")
@match_options
@click.pass_obj
def scan(warehouse: Warehouse, structures: tuple[str, ...], output: Output, **options: Any) -> None:
    """Say which enzyme each input is, where its site is, and whether that is intact.

    An INPUT is a structure file, a FASTA file, a folder or a stored structure's id. It is compared
    with the store's curated proteins, and with its templates or, if there are none, M-CSA's.
    The table is a digest; --format and -o give every column.
    """

    def show(rows: pl.DataFrame) -> None:
        if not output.is_screen:
            output.write_frame(rows)
        elif len(rows):
            output.print_with(format_enzymes, rows.head(SCREEN_ROWS + 1).to_dicts())

    write_result(lambda: warehouse.scan(*structures, **options), show)


@click.command()
@click.argument("template")
@residues_option
@limit_options
@click.option(
    "--missing",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Let a match lack up to N residues.",
)
@click.option("--top", type=click.IntRange(min=1), metavar="N", help="Only the best N matches.")
@click.option(
    "--rank-by",
    type=click.Choice(
        ["evalue", "probability", "rmsd", "mds", "wmd", "dsds"], case_sensitive=False
    ),
    default="evalue",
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

    def show(rows: pl.DataFrame) -> None:
        if output.is_terminal:  # it has no room for details, nor for columns that say nothing
            empty = [column.name for column in rows if column.null_count() == len(rows)]
            same = ["template_id", "family", *["is_confident"] * rows["is_confident"].all()]
            rows = rows.drop({*same, *empty})
        if len(rows) or not output.is_screen:
            output.write_frame(rows)

    write_result(lambda: warehouse.search(template, **options), show)


@click.command()
@click.argument("template")
@click.argument("structures", metavar="STRUCTURE...", nargs=-1, required=True)
@residues_option
@length_option(
    "--tolerance", help="How far each distance may be from the template's.  [default: 1]"
)
@length_option("--max-rmsd", help="The largest RMSD that passes.  [default: 0.75]")
@report_option
@jobs_option
@prints_rows
@click.pass_obj
def check(
    warehouse: Warehouse, template: str, structures: tuple[str, ...], output: Output, **options: Any
) -> None:
    """Say whether each structure holds a template and, if not, why. Nothing is stored.

    TEMPLATE is given as for `search`, or is a structure file of only the motif's residues. A
    STRUCTURE is a file, a folder or a stored structure's id.

    \b
      warehouse check theozyme.pdb designs/ -o checked.csv
    """
    write_result(lambda: warehouse.check(template, *structures, **options), output.write_frame)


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
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@report_option
@jobs_option
@prints_rows
@click.pass_obj
def predict(
    warehouse: Warehouse, inputs: tuple[str, ...], output: Output, report: Path | None
) -> None:
    """Say how each sequence or chain assembles. Nothing is stored.

    An INPUT is a FASTA file, a structure file, a folder, or the id of a stored structure or
    protein. The state is a monomer, a homo-oligomer of so many subunits, or a hetero-oligomer: a
    part of a mixed complex. Its basis says whether it is curated, observed or predicted.
    The table is a digest; --format and -o give every column.
    """
    rows = warehouse.predict(*inputs, report=report)
    if output.is_screen:
        output.print_with(format_states, rows.head(SCREEN_ROWS + 1).to_dicts())
    else:
        output.write_frame(rows)
