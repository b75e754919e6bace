"""Store users' own tables, each under a name that becomes a view."""

import logging
import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from warehouse.basics.errors import InputError, WarehouseError
from warehouse.ingest.formats.annotations import Annotations, read_annotations, unused_name
from warehouse.ingest.formats.spreadsheets.tabular import TABLE_SUFFIXES, means_nothing
from warehouse.ingest.loading.annotation_keys import bare_id, find_key_columns, split_chain
from warehouse.ingest.loading.batch import Batch, why_not_removed
from warehouse.sql import Session, connect
from warehouse.sql.annotations import ANNOTATION_COLUMNS, ANNOTATION_ROWS
from warehouse.sql.own_views import NAME, NAME_RULE, view_files
from warehouse.store import Writer

_MATCHES = """
    select count(*), count(*) filter (is_stored), min(given, 3) filter (not is_stored)
    from (
        select distinct {kind}_key as given, has_{kind} as is_stored
        from annotation_keys
        where name = $1 and given is not null
    )
"""
_SHARED_GENES = """
    select min(distinct protein_key, 3) from annotation_keys
    where name = $1 and not has_protein
        and upper(protein_key) in (select gene from internal.gene_names)
"""

logger = logging.getLogger(__name__)


class Layout(NamedTuple):
    """What the user says about a table. The rest is found out."""

    protein_column: str | None = None
    structure_column: str | None = None
    sheet: str | None = None
    header_line: int | None = None
    organism: str | None = None  # of the gene names


def load_annotations(
    writer: Writer,
    paths: Sequence[str | os.PathLike[str]],
    *,
    name: str,
    layout: Layout,
    replace: bool,
) -> Batch:
    """Make one file the whole table `name`."""
    name = name.lower()
    batch = Batch.find("annotations", paths, TABLE_SUFFIXES)
    if len(batch.sources) > 1:
        raise WarehouseError(f"a name takes one file, but {len(batch.sources)} were found")
    with connect(writer.snapshot) as session:
        _check_name(session, name)
        found = list(batch.read_each(lambda source: _read(session, source.path, name, layout)))
    for source, (columns, rows) in found:
        stored = pl.DataFrame(writer.snapshot.read(ANNOTATION_ROWS, keys=[name]))
        removed = _removed(stored, rows)
        if not replace and (cause := why_not_removed(name, removed, len(stored), writer.operation)):
            batch.failures.append(InputError(source.path, cause))
            continue
        writer.merge(ANNOTATION_COLUMNS, ANNOTATION_COLUMNS.from_records(columns), by=["name"])
        _replace_rows(writer, batch, name, stored, rows, removed)
        batch.record_failures(writer)
        writer.commit()
        with connect(writer.snapshot) as session:
            _report(session, name, columns)
    return batch


def remove_annotations(writer: Writer, names: Collection[str]) -> list[str]:
    """Drop these tables. Returns those of `names` that were stored."""
    stored = set(writer.snapshot.read(ANNOTATION_COLUMNS, ["name"])["name"].to_pylist())
    found = [name for name in dict.fromkeys(names) if name.lower() in stored]
    for table in (ANNOTATION_COLUMNS, ANNOTATION_ROWS):
        writer.retire(table, "name", [name.lower() for name in found])
    return found


def _check_name(session: Session, name: str) -> None:
    if not NAME.fullmatch(name):
        raise WarehouseError(f"{name!r} cannot name a view; {NAME_RULE}")
    if name in view_files(session.snapshot.storage):
        raise WarehouseError(f"{name} is a view of yours; choose another name, or `remove views`")
    query = """
        select keyword_name from duckdb_keywords()
        where keyword_category in ('reserved', 'type_function')
        union all select view_name from duckdb_views() where internal and schema_name = 'main'
    """
    reserved = [word for (word,) in session.connection.sql(query).fetchall()]
    if name in (*session.definitions, *reserved):
        raise WarehouseError(f"{name} is taken by a built-in view or by SQL; try my_{name}")


def _read(
    session: Session, path: Path, name: str, layout: Layout
) -> tuple[list[dict], pl.DataFrame]:
    """The file's rows of `annotation_columns` and `annotation_rows`."""
    table = read_annotations(path, layout.sheet, layout.header_line)
    if layout.organism:
        table = _with_organism(path, table, layout.organism)
    protein, structure = find_key_columns(
        session, path, table.given, layout.protein_column, layout.structure_column
    )
    protein_keys, structure_keys = (
        [None if not text or means_nothing(text) else text for text in table.given[column]]
        if column
        else [None] * len(table.given)
        for column in (protein, structure)
    )
    split = {key: split_chain(key) if key else (None, None) for key in set(structure_keys)}
    keys = {
        "protein_key": [key and bare_id(key) for key in protein_keys],
        "structure_key": structure_keys,
        "archive_id": [split[key][0] for key in structure_keys],
        "chain": [split[key][1] for key in structure_keys],
    }
    has_chains = any(keys["chain"]) and "chain" not in table.given.columns
    gives = {protein: ["accession"], structure: ["structure_id", "pdb_id"] + ["chain"] * has_chains}
    gives.pop(None, None)
    cells = table.cells.with_columns(table.given[column] for column in gives if column)
    rows = pl.DataFrame(keys, dict.fromkeys(keys, pl.String)).with_columns(
        name=pl.lit(name), cells=cells.select(pl.concat_list(pl.all())).to_series()
    )
    return _columns(name, table, gives), rows.with_row_index("row_number", 1)


def _with_organism(path: Path, table: Annotations, organism: str) -> Annotations:
    """As a first column, which is the one that `annotation_keys` reads."""
    if "organism" in table.given.columns:
        raise InputError(path, "it has a column of organisms already; leave out --organism")
    given, cells = (
        rows.select(pl.lit(organism).alias("organism"), pl.all())
        for rows in (table.given, table.cells)
    )
    return Annotations(["organism", *table.headers], given, cells, ["VARCHAR", *table.types])


def _columns(name: str, table: Annotations, gives: dict[str | None, list[str]]) -> list[dict]:
    derived = [column for columns in gives.values() for column in columns]
    return [
        {
            "name": name,
            "position": place + 1,
            "column_name": unused_name(f"given_{column}", table.given.columns)
            if column in derived
            else column,
            "header": table.headers[place],
            "type": "VARCHAR" if column in gives else table.types[place],
            "gives": gives.get(column, []),
        }
        for place, column in enumerate(table.given.columns)
    ]


def _removed(stored: pl.DataFrame, new: pl.DataFrame) -> int:
    """The rows whose ids are all gone or, if that is more, how much shorter the table is."""
    is_kept = [
        stored[key].str.to_uppercase().is_in(new[key].str.to_uppercase().implode())
        for key in ("protein_key", "structure_key", "archive_id")
    ]
    has_no_id = pl.all_horizontal(pl.col("protein_key", "structure_key").is_null())
    kept = stored.filter(pl.any_horizontal(has_no_id, *is_kept))
    return len(stored) - min(len(kept), len(new))


def _replace_rows(
    writer: Writer, batch: Batch, name: str, stored: pl.DataFrame, rows: pl.DataFrame, removed: int
) -> None:
    new = pl.DataFrame(ANNOTATION_ROWS.conform(rows.to_arrow()))
    same = new.join(stored, on=new.columns, how="semi", nulls_equal=True)
    batch.unchanged, batch.removed = len(same), removed
    batch.added = len(new) - len(stored) + batch.removed
    batch.changed = len(new) - batch.unchanged - batch.added
    if not len(same) == len(new) == len(stored):
        writer.retire(ANNOTATION_ROWS, "name", [name])
        writer.add(ANNOTATION_ROWS, new.to_arrow())


def _report(session: Session, name: str, columns: list[dict]) -> None:
    logger.info("%s has the columns %s", name, ", ".join(session.execute(f"from {name}").columns))
    keys = [column for column in columns if column["gives"]]
    for column in keys:
        kind = "protein" if "accession" in column["gives"] else "structure"
        [(total, matched, missing)] = session.rows(_MATCHES.format(kind=kind), [name])
        text = f"{matched:,} of the {total:,} ids under {column['header']} match a stored {kind}"
        logger.info("%s", text + (f"; among the others: {', '.join(missing)}" if missing else ""))
        if kind == "protein" and (shared := session.rows(_SHARED_GENES, [name])[0][0]):
            logger.warning(
                "genes of several stored proteins, or of none in that organism: %s; give the "
                "organism as `proteins` has it, or its taxon id, in a column or with --organism",
                ", ".join(shared),
            )
    if not keys:
        logger.warning(
            "no column of ids was recognised; name one with --protein-column or --structure-column"
        )
