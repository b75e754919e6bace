"""`warehouse fetch` and `warehouse sync`: the only commands that download data."""

import logging
from pathlib import Path
from typing import Any

import click

from warehouse import Warehouse
from warehouse.cli.options import jobs_option, prints_rows, removal_option, scheduler_option
from warehouse.cli.output import Output, write_result

logger = logging.getLogger(__name__)

mirror_option = click.option(
    "--mirror",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Read a local copy of the archive.",
)
replace_option = click.option(
    "--replace", is_flag=True, help="Replace your own files of the same ids."
)


@click.group()
def fetch() -> None:
    """Download public data, and ingest it. An interrupted download resumes when run again."""


@fetch.command()
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option("--division", metavar="NAME", help="A taxonomic division, such as bacteria or human.")
@click.option("--all", "everything", is_flag=True, help="All of Swiss-Prot: about 700 MB.")
@jobs_option
@scheduler_option
@click.pass_obj
def swissprot(
    warehouse: Warehouse, words: tuple[str, ...], division: str | None, everything: bool
) -> None:
    """Reviewed UniProt entries: those of a QUERY such as organism_id:9606, a division, or all."""
    query = " ".join(words) or None
    if bool(query) + bool(division) + everything != 1:
        raise click.UsageError("give one of a QUERY, --division NAME and --all")
    logger.info("%s", warehouse.fetch_swissprot(query, division=division and division.lower()))


@fetch.command()
@click.argument("ids", metavar="[ID|FILE]...", nargs=-1)
@click.option("--from-sites", is_flag=True, help="All entries that the stored sites name.")
@mirror_option
@replace_option
@jobs_option
@scheduler_option
@click.pass_obj
def pdb(warehouse: Warehouse, ids: tuple[str, ...], **options: Any) -> None:
    """PDB entries, by id or from files that list ids. `sync` keeps them current."""
    if not ids and not options["from_sites"]:
        raise click.UsageError("give ids, a file of ids, or --from-sites")
    logger.info("%s", warehouse.fetch_pdb(*ids, **options))


@fetch.command()
@click.argument("accessions", metavar="ACCESSION|FILE...", nargs=-1, required=True)
@replace_option
@jobs_option
@scheduler_option
@click.pass_obj
def alphafold(warehouse: Warehouse, accessions: tuple[str, ...], replace: bool) -> None:
    """AlphaFold DB's models, by accession or a complex's id, or from files that list them."""
    logger.info("%s", warehouse.fetch_alphafold(*accessions, replace=replace))


@fetch.command()
@click.option("--homologues", is_flag=True, help="Also the sites inferred in homologues: 300 MB.")
@removal_option
@click.pass_obj
def mcsa(warehouse: Warehouse, homologues: bool, replace: bool) -> None:
    """The curated catalytic sites of M-CSA."""
    logger.info("%s", warehouse.fetch_mcsa(homologues=homologues, replace=replace))


@fetch.command()
@removal_option
@click.pass_obj
def sifts(warehouse: Warehouse, replace: bool) -> None:
    """The UniProt, EC and CATH tables of SIFTS, and CATH's folds."""
    logger.info("%s", warehouse.fetch_sifts(replace=replace))


@fetch.command()
@click.pass_obj
def aaindex(warehouse: Warehouse) -> None:
    """The amino-acid scales of AAindex1."""
    logger.info("%s", warehouse.fetch_aaindex())


@fetch.command()
@click.pass_obj
def enzyme(warehouse: Warehouse) -> None:
    """The names and transfers of EC numbers, from ENZYME."""
    logger.info("%s", warehouse.fetch_enzyme())


@fetch.command()
@jobs_option
@scheduler_option
@click.pass_obj
def reference(warehouse: Warehouse) -> None:
    """All that `scan` and `predict` need: about 1 GB.

    That is ENZYME, M-CSA's curated sites, their PDB entries and all of Swiss-Prot. A store without
    templates also gets the library of the `mcsa` extra, if that is installed. If a source fails,
    the others are stored, and the exit status is 1.
    """
    warehouse.fetch_reference()
    logger.info("Next, run `warehouse build`, or for `scan` alone `warehouse build enzymes`.")


@click.command()
@mirror_option
@click.option(
    "--scope",
    type=click.Choice(["stored", "archive"]),
    help="Follow the entries fetched so far (the default), or take the whole archive.",
)
@click.option("--dry-run", is_flag=True, help="Only list the entries that would change.")
@click.option("--sifts/--no-sifts", default=True, help="Refresh SIFTS, if the store has it.")
@replace_option
@jobs_option
@scheduler_option
@prints_rows
@click.pass_obj
def sync(warehouse: Warehouse, output: Output, **options: Any) -> None:
    """Apply the PDB's additions, revisions and withdrawals, and print what changed.

    New candidates are scored with the current models; nothing is refitted. Your own structures are
    left alone, unless you give --replace.
    """
    write_result(lambda: warehouse.sync(**options), output.write_frame)
