"""SIFTS' flat files, and CATH's domain list, which says what fold each domain has."""

import re
from pathlib import Path

import polars as pl

from warehouse.errors import InputError
from warehouse.ids import archive_id
from warehouse.ingest.files import read_text
from warehouse.store.schema import Table
from warehouse.store.tables.sifts import SIFTS_CATH, SIFTS_EC, SIFTS_UNIPROT

_CHAIN = {"pdb": "structure_id", "chain": "chain"}
_COLUMNS = {
    SIFTS_UNIPROT: _CHAIN
    | {"sp_primary": "uniprot_accession", "res_beg": "first_index", "res_end": "last_index"}
    | {"pdb_beg": "first_number", "pdb_end": "last_number"}
    | {"sp_beg": "first_position", "sp_end": "last_position"},
    SIFTS_EC: _CHAIN | {"accession": "uniprot_accession", "ec_number": "ec"},
    SIFTS_CATH: _CHAIN | {"sp_primary": "uniprot_accession", "cath_id": "cath_domain"},
}


def read_sifts(path: Path) -> tuple[Table, pl.DataFrame]:
    """The table that the file's header names, and its rows."""
    text = read_text(path)
    start = re.match(r"(?:#.*\n)*", text).end()  # type: ignore[union-attr]
    try:
        cells = pl.read_csv(text[start:].encode(), infer_schema=False)
    except pl.exceptions.PolarsError as error:
        raise InputError(path, str(error).splitlines()[0]) from error
    cells = cells.rename(str.lower)
    for table, names in _COLUMNS.items():
        if set(names) <= set(cells.columns):
            cells = cells.select(list(names)).rename(names)
            ids = {name: archive_id(name) for name in cells["structure_id"].unique()}
            cells = cells.with_columns(
                pl.col("structure_id").replace_strict(ids),
                *(
                    pl.col(c.name).str.extract(r"^(-?\d+)").cast(pl.Int32)
                    for c in table.columns
                    if c.type == "integer"
                ),
                pl.col("^ec$").replace("?", ""),
            )
            return table, cells.unique(table.key)
    raise InputError(path, "not one of SIFTS' pdb_chain files")
