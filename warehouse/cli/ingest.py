"""`warehouse ingest`."""

import logging
from pathlib import Path
from typing import Any

import click

from warehouse import Warehouse
from warehouse.cli.options import (
    INPUT,
    LIBRARIES,
    jobs_option,
    limit_options,
    removal_option,
    scheduler_option,
)

logger = logging.getLogger(__name__)

paths_argument = click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=INPUT)
optional_paths_argument = click.argument("paths", metavar="[PATH...]", nargs=-1, type=INPUT)


@click.group()
def ingest() -> None:
    """Load files, or folders of them, into the store.

    Ingesting the same thing twice changes nothing. A bad file is named with its cause, the others
    are stored, and the exit status is 1.
    """


@ingest.command()
@paths_argument
@click.option(
    "--replace",
    is_flag=True,
    help="Read stored files again, and let a file take the id of another.",
)
@jobs_option
@scheduler_option
@click.pass_obj
def structures(warehouse: Warehouse, paths: tuple[Path, ...], replace: bool) -> None:
    """PDB and mmCIF files, plain or gzipped."""
    logger.info("%s", warehouse.ingest_structures(*paths, replace=replace))


@ingest.command()
@paths_argument
@removal_option
@click.pass_obj
def sites(warehouse: Warehouse, paths: tuple[Path, ...], replace: bool) -> None:
    """Annotated sites: tables with a row per residue, or M-CSA's own files."""
    logger.info("%s", warehouse.ingest_sites(*paths, replace=replace))


@ingest.command()
@optional_paths_argument
@click.option(
    "--library",
    type=LIBRARIES,
    help="M-CSA's templates, as `scan` searches them or with EnzyMM's tighter tolerances.",
)
@limit_options
@click.option("--replace", is_flag=True, help="Let a template take the id of one from elsewhere.")
@click.pass_obj
def templates(warehouse: Warehouse, paths: tuple[Path, ...], **options: Any) -> None:
    """Jess files, and tables of residues to cut from stored structures."""
    if not paths and not options["library"]:
        raise click.UsageError("give a PATH, or --library mcsa")
    logger.info("%s", warehouse.ingest_templates(*paths, **options))


@ingest.command()
@paths_argument
@removal_option
@jobs_option
@scheduler_option
@click.pass_obj
def proteins(warehouse: Warehouse, paths: tuple[Path, ...], replace: bool) -> None:
    """FASTA files, and UniProt's flat files, XML, JSON and exported tables."""
    logger.info("%s", warehouse.ingest_proteins(*paths, replace=replace))


@ingest.command()
@optional_paths_argument
@click.pass_obj
def aaindex(warehouse: Warehouse, paths: tuple[Path, ...]) -> None:
    """AAindex1 files; with no PATH, the built-in scales."""
    logger.info("%s", warehouse.ingest_aaindex(*paths))


@ingest.command()
@optional_paths_argument
@click.pass_obj
def enzyme(warehouse: Warehouse, paths: tuple[Path, ...]) -> None:
    """ENZYME's enzyme.dat and enzclass.txt; with no PATH, the built-in EC numbers."""
    logger.info("%s", warehouse.ingest_enzyme(*paths))


@ingest.command()
@paths_argument
@click.option("--dataset", required=True, metavar="NAME", help="The dataset that they belong to.")
@click.option("--replace", is_flag=True, help="Drop the dataset's other labels.")
@click.pass_obj
def labels(warehouse: Warehouse, paths: tuple[Path, ...], dataset: str, replace: bool) -> None:
    """Tables of accession and subunits, and optionally sequence."""
    logger.info("%s", warehouse.ingest_labels(*paths, dataset=dataset, replace=replace))


@ingest.command()
@paths_argument
@removal_option
@click.pass_obj
def sifts(warehouse: Warehouse, paths: tuple[Path, ...], replace: bool) -> None:
    """SIFTS' pdb_chain files for UniProt, EC and CATH; and CATH's domain list."""
    logger.info("%s", warehouse.ingest_sifts(*paths, replace=replace))


@ingest.command()
@click.argument("path", metavar="FILE", type=INPUT)
@click.option("--name", required=True, metavar="NAME", help="The view that it becomes.")
@click.option("--protein-column", metavar="COLUMN", help="The one with accessions or gene names.")
@click.option("--structure-column", metavar="COLUMN", help="The one with PDB or structure ids.")
@click.option("--organism", metavar="NAME", help="Whose genes they are, if no column says.")
@click.option("--sheet", metavar="NAME", help="The worksheet, if several have content.")
@click.option("--header-line", type=click.IntRange(min=1), metavar="N", help="The header's line.")
@removal_option
@click.pass_obj
def annotations(warehouse: Warehouse, path: Path, **options: Any) -> None:
    """Any CSV, TSV, Excel or Parquet table of your own, to join with the results.

    The header and the columns of ids are found without the options, in most tables.
    """
    logger.info("%s", warehouse.ingest_annotations(path, **options))
