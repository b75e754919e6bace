"""SIFTS' flat files, and CATH's domain list, which says what fold each domain has."""

import re
from contextlib import suppress
from pathlib import Path

import polars as pl

from warehouse.basics.errors import InputError
from warehouse.basics.ids import archive_id
from warehouse.ingest.formats.files import read_text
from warehouse.ingest.formats.spreadsheets.sheets import opening_text
from warehouse.ingest.formats.spreadsheets.tabular import (
    Field,
    normal_name,
    open_table,
    text_frame,
    whole_number,
)
from warehouse.ingest.tables.sifts import CATH_DOMAINS, SIFTS_CATH, SIFTS_EC, SIFTS_UNIPROT
from warehouse.store import Table

_CHAIN = {"pdb": "structure_id", "chain": "chain"}
_COLUMNS = {
    SIFTS_UNIPROT: _CHAIN
    | {"sp_primary": "uniprot_accession", "res_beg": "first_index", "res_end": "last_index"}
    | {"pdb_beg": "first_number", "pdb_end": "last_number"}
    | {"sp_beg": "first_position", "sp_end": "last_position"},
    SIFTS_EC: _CHAIN | {"accession": "uniprot_accession", "ec_number": "ec"},
    SIFTS_CATH: _CHAIN | {"sp_primary": "uniprot_accession", "cath_id": "cath_domain"},
}
_AUTHOR_NUMBERS = ("first_number", "last_number")
_CATH_LINE = r"^(\w{7,}) +(\d+) +(\d+) +(\d+) +(\d+)(?: +[\d.]+){7}\s*$"


def read_sifts(path: Path) -> tuple[Table, pl.DataFrame]:
    """The table that the file's header names, and its rows."""
    if re.search(_CATH_LINE, opening_text(path), re.MULTILINE):
        return CATH_DOMAINS, _read_domain_list(path)
    with open_table(path, dict.fromkeys(_CHAIN, Field())) as (header, rows):
        names = list(map(normal_name, header))
        table = next((table for table, own in _COLUMNS.items() if set(own) <= set(names)), None)
        if table is None:
            expected = "; or ".join(", ".join(own).upper() for own in _COLUMNS.values())
            raise InputError(path, f"not a SIFTS table, whose columns are {expected}")
        own = [_COLUMNS[table].get(name, str(place)) for place, name in enumerate(names)]
        cells = text_frame(rows, own)
    return table, _parsed(path, table, cells).unique(table.key, maintain_order=True)


def _parsed(path: Path, table: Table, cells: pl.DataFrame) -> pl.DataFrame:
    ids = {name: archive_id(name) for name in cells["structure_id"].unique()}
    columns = {name: pl.col(name) for name in table.column_names}
    columns["structure_id"] = pl.col("structure_id").replace_strict(ids, return_dtype=pl.String)
    for name in (column.name for column in table.columns if column.type == "integer"):
        columns[name] = pl.lit(_integers(cells[name]))
    if table is SIFTS_EC:
        columns["ec"] = pl.col("ec").replace(["?", "NA"], "")
    rows = cells.select(**columns)
    for given, name in _COLUMNS[table].items():
        is_bad = rows[name].is_null()
        if name in _AUTHOR_NUMBERS:
            is_bad &= ~cells[name].is_in(["", "None", "NA"])
        for line, text in cells.filter(is_bad).select("line", name).head(1).rows():
            expected = "a PDB id" if name == "structure_id" else "a whole number"
            raise InputError(path, f"line {line}: {given.upper()} is {text!r}, not {expected}")
    return rows


def _integers(cells: pl.Series) -> pl.Series:
    """Whole numbers less their insertion codes, and null for anything else."""
    numbers = cells.str.extract(r"^(-?[0-9]{1,9})[A-Za-z]?$").cast(pl.Int32)
    respelled = {}
    for text in cells.filter(numbers.is_null()).unique():
        with suppress(ValueError):
            respelled[text] = whole_number(text)
    if not respelled:
        return numbers
    return numbers.fill_null(cells.replace_strict(respelled, default=None, return_dtype=pl.Int32))


def _read_domain_list(path: Path) -> pl.DataFrame:
    lines = pl.DataFrame({"text": read_text(path).splitlines()}).with_row_index("line", 1)
    lines = lines.filter(pl.col("text").str.contains(r"^[^#\s]"))
    parts = lines["text"].str.extract_groups(_CATH_LINE).struct.unnest()
    for line in lines.filter(parts["1"].is_null())["line"].head(1):
        raise InputError(path, f"line {line}: truncated, or not a line of CATH's domain list")
    return parts.select(
        cath_domain="1",
        fold=pl.concat_str("2", "3", "4", separator="."),
        superfamily=pl.concat_str("2", "3", "4", "5", separator="."),
    ).unique("cath_domain", maintain_order=True)
