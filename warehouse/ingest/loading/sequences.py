"""Read sequences that are only to be looked at, and not stored."""

import os
from collections.abc import Collection, Sequence

import polars as pl

from warehouse.basics.errors import InputError
from warehouse.ingest.formats.proteins.chunks import PROTEIN_SUFFIXES, read_proteins
from warehouse.ingest.loading.batch import Batch
from warehouse.ingest.loading.claims import from_good_files, refuse_conflicts

_COLUMNS = ["accession", "sequence", "sequence_hash", "name", "line"]


def read_sequences(
    paths: Sequence[str | os.PathLike[str]], suffixes: Collection[str] = PROTEIN_SUFFIXES
) -> tuple[pl.DataFrame, list[InputError]]:
    """A row for each id in the good files, in their order; and what failed."""
    batch = Batch.find("proteins", paths, suffixes)
    parts = [
        pl.DataFrame(rows.select(_COLUMNS)).with_columns(path=pl.lit(str(source.path)))
        for source, rows in batch.read_each(lambda source: read_proteins(source.path))
    ]
    if not parts:
        return pl.DataFrame(schema=dict.fromkeys(_COLUMNS, pl.String)), batch.failures
    rows = pl.concat(parts)
    refuse_conflicts(batch, rows, "accession", "sequence_hash", "sequences")
    rows = from_good_files(batch, rows).unique("accession", keep="first", maintain_order=True)
    return rows, batch.failures
