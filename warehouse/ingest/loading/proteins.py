"""Store proteins. A poorer source never replaces what a richer one said about an accession."""

import logging
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.basics.errors import InputError
from warehouse.build.tasks import run_tasks
from warehouse.ingest.formats.proteins.chunks import (
    CHUNK_CHARACTERS,
    PROTEIN_SUFFIXES,
    Chunk,
    Parsed,
    parse_chunk,
    read_chunks,
    report_left_out,
)
from warehouse.ingest.formats.proteins.sequences import Record
from warehouse.ingest.loading.batch import Batch
from warehouse.ingest.loading.claims import from_good_files, refuse_conflicts
from warehouse.ingest.loading.poorer_exports import refuse_poorer_exports
from warehouse.ingest.loading.staging import Staging, staging
from warehouse.ingest.tables.sequences import PROTEIN_FEATURES, PROTEINS
from warehouse.store import Merged, Snapshot, Writer

PROTEINS_PER_FILE = 50_000
FILES_AT_A_TIME = 2
MIN_PARALLEL_CHUNKS = 6  # fewer are parsed in the time that workers take to start

_RANKS = {"labels": 0, "fasta": 1, "table": 2, "swissprot": 3}

logger = logging.getLogger(__name__)


def load_proteins(
    writer: Writer, paths: Sequence[str | os.PathLike[str]], *, replace: bool, jobs: int | None
) -> Batch:
    """Store the entries of FASTA files, and of UniProt's flat files, XML, JSON and tables."""
    batch = Batch.find("proteins", paths, PROTEIN_SUFFIXES)
    sizes = [source.size / CHUNK_CHARACTERS for source in batch.sources]
    results = run_tasks(
        _parse,
        _chunks(batch),
        description="Reading proteins",
        jobs=jobs if sum(sizes) >= MIN_PARALLEL_CHUNKS else 1,
        total=sum(int(size) + 1 for size in sizes),
    )
    faults: dict[str, int] = {}
    left_out: dict[Path, list[Record]] = {}
    before, early = writer.snapshot, pl.Series("row", [], pl.UInt32)
    with staging() as staged:
        for path, line, result in results:
            if not isinstance(result, InputError):
                staged.add(path, result.entries)
                if result.left_out:
                    left_out.setdefault(path, []).extend(result.left_out)
            elif line <= faults.setdefault(result.path, line):
                # Chunks finish in any order, and the file's first fault is the one to report.
                faults[result.path] = line
                batch.failures = [f for f in batch.failures if f.path != result.path] + [result]
            if writer.is_checkpoint_due():
                early = pl.concat([early, _commit_new(writer, staged, batch)])
        index = staged.index()
        _report_left_out(batch, left_out, index)
        refuse_conflicts(batch, index, "accession", "sequence_hash", "sequences")
        if not replace and before.row_count(PROTEINS):
            entries = _against_stored(before, from_good_files(batch, index))
            replacing = entries.filter("is_written", is_new=False)
            refuse_poorer_exports(batch, before, staged, replacing)
        entries = _against_stored(before, from_good_files(batch, index))
        # The rest of a file, or another file, may have shown that some should not have been stored.
        is_early = pl.col("row").is_in(early.implode())
        wrong = index.filter(is_early).join(entries, on="row", how="anti")["accession"].to_list()
        writer.retire_with_dependents(PROTEINS, wrong)
        batch.count(_store(writer, staged, entries, entries.filter("is_written", ~is_early)))
    return batch


def _commit_new(writer: Writer, staged: Staging, batch: Batch) -> pl.Series:
    """Returns their rows. To replace a protein waits for the end, as that could not be undone."""
    new = _against_stored(writer.snapshot, from_good_files(batch, staged.index())).filter("is_new")
    _write(writer, staged, new)
    writer.commit()
    return new["row"]


def _against_stored(snapshot: Snapshot, index: pl.DataFrame) -> pl.DataFrame:
    """The best entry of each accession, and whether it `is_new`, `is_written` or `is_overruled`."""
    rank = pl.col("origin").replace_strict(_RANKS, return_dtype=pl.Int8)
    # Of an accession's repeats, the richest and newest wins, whatever the order of the files.
    best = index.sort(rank, "revised_on", "content_hash").unique("accession", keep="last")
    columns = ["accession", "origin", "sequence_hash", "content_hash"]
    stored = pl.DataFrame(snapshot.read(PROTEINS, columns)).with_columns(stored_rank=rank)
    both = best.join(stored, on="accession", how="left", suffix="_stored").sort("accession")

    is_new = pl.col("stored_rank").is_null()
    is_outranked = rank < pl.col("stored_rank")
    has_other_sequence = pl.col("sequence_hash") != pl.col("sequence_hash_stored")
    # Label tables that agree on a sequence would otherwise take turns to rewrite its row.
    has_news = (pl.col("content_hash") != pl.col("content_hash_stored")) & (
        has_other_sequence | (pl.col("origin") != "labels")
    )
    return both.with_columns(
        is_new=is_new,
        is_written=is_new | (has_news & ~is_outranked),
        is_overruled=is_outranked & has_other_sequence,
    )


def store_proteins(writer: Writer, staged: Staging, index: pl.DataFrame) -> Merged:
    """Store the staged entries in `index` that are new, or that supersede what is stored."""
    entries = _against_stored(writer.snapshot, index)
    return _store(writer, staged, entries, entries.filter("is_written"))


def _store(writer: Writer, staged: Staging, entries: pl.DataFrame, pending: pl.DataFrame) -> Merged:
    warn_of_kept_sequences(entries.filter("is_overruled"), "has more annotation")
    for part in pending.iter_slices(FILES_AT_A_TIME * PROTEINS_PER_FILE):
        _write(writer, staged, part)
        if len(pending) > len(part):
            writer.checkpoint()
    added, written = (int(entries[flag].sum()) for flag in ("is_new", "is_written"))
    return Merged(added, written - added, len(entries) - written)


def _write(writer: Writer, staged: Staging, entries: pl.DataFrame) -> None:
    for table in (PROTEINS, PROTEIN_FEATURES):
        writer.retire(table, "accession", entries.filter(is_new=False)["accession"].to_list())

    def write(part: pl.DataFrame) -> None:
        rows = staged.take(part["row"])
        writer.add(PROTEINS, rows)
        features = pc.list_flatten(rows["features"].combine_chunks())
        writer.add(PROTEIN_FEATURES, pa.Table.from_struct_array(features))

    with ThreadPoolExecutor(FILES_AT_A_TIME) as threads:  # Arrow works without the GIL
        list(threads.map(write, entries.iter_slices(PROTEINS_PER_FILE)))


def warn_of_kept_sequences(ignored: pl.DataFrame, reason: str) -> None:
    for (path,), rows in ignored.group_by("path", maintain_order=True):
        logger.warning(
            "%s: kept the stored sequence of %s (%d in all), which differs and %s; "
            "give a variant an id of its own",
            path,
            ", ".join(rows["accession"].head(3)),
            len(rows),
            reason,
        )


def _report_left_out(batch: Batch, left_out: dict[Path, list[Record]], index: pl.DataFrame) -> None:
    failed, filled = batch.failed_paths, set(index["path"].unique())
    for path in sorted(path for path in left_out if str(path) not in failed):
        try:
            report_left_out(path, left_out[path], has_others=str(path) in filled)
        except InputError as error:
            batch.failures.append(error)


def _chunks(batch: Batch) -> Iterator[Chunk]:
    for source in batch.sources:
        try:
            for chunk in read_chunks(source.path):
                if any(failure.path == str(source.path) for failure in batch.failures):
                    break  # the rest of a bad file is not worth reading
                yield chunk
        except InputError as error:
            batch.failures.append(error)


def _parse(chunk: Chunk) -> tuple[Path, int, Parsed | InputError]:
    try:
        return chunk.path, chunk.first_line, parse_chunk(chunk)
    except InputError as error:
        return chunk.path, chunk.first_line, error
