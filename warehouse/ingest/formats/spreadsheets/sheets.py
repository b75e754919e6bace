"""The rows of a text, Excel or Parquet table as cells of text, before a header is known."""

import itertools
import unicodedata
import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from pathlib import Path
from typing import IO, Any, NamedTuple

from warehouse.basics.errors import InputError
from warehouse.basics.lazy import lazily
from warehouse.ingest.formats.files import (
    MAX_FILE_BYTES,
    format_suffix,
    open_binary,
    open_text,
    too_large,
)
from warehouse.ingest.formats.spreadsheets.delimited import (
    MAX_LINE_CHARACTERS,
    Row,
    separators,
    split_text,
)

with lazily():
    import openpyxl
    import pyarrow as pa
    from pyarrow import parquet as pq

EXCEL_SUFFIXES = (".xlsx", ".xlsm")
PARQUET_SUFFIXES = (".parquet", ".pq")
_UNREAD_SUFFIXES = (".xls", ".ods", ".numbers")
BINARY_SUFFIXES = (*EXCEL_SUFFIXES, *PARQUET_SUFFIXES, *_UNREAD_SUFFIXES)
OPENING_ROWS = 100


class Sheet(NamedTuple):
    """One way to read a file: a worksheet, or text under one separator."""

    name: str  # the worksheet's, or the separator
    opening: list[Row]
    rows: Iterator[Row]  # all of them, the opening included; read those of one sheet only
    is_text: bool = False
    is_quoted: bool = False  # whether the text starts with a quoted cell
    fractions: Collection[str] = ()  # cells read so far that look like 1.234 and are real numbers


def opening_text(path: Path) -> str:
    """Enough of a text file to tell its format by; nothing of a binary table."""
    if format_suffix(path.name) in BINARY_SUFFIXES:
        return ""
    with open_text(path) as text:
        return text.read(10_000)


@contextmanager
def open_sheets(path: Path) -> Iterator[Iterator[Sheet]]:
    suffix = format_suffix(path.name)
    if suffix in _UNREAD_SUFFIXES:
        raise InputError(path, f"{suffix} files are not read; save it as .xlsx or CSV")
    if suffix in EXCEL_SUFFIXES:
        with open_binary(path) as stream, _excel_errors(path):
            yield _worksheets(path, stream)
    elif suffix in PARQUET_SUFFIXES:
        with open_parquet(path) as parquet:
            records = (zip(*b.to_pydict().values(), strict=True) for b in parquet.iter_batches())
            header = [parquet.schema_arrow.names]
            yield iter(
                [_typed_sheet("", itertools.chain(header, itertools.chain.from_iterable(records)))]
            )
    else:
        with open_text(path) as text:
            yield _text_sheets(path, text)


@contextmanager
def open_parquet(path: Path) -> Iterator[Any]:
    with open_binary(path) as stream:
        try:
            parquet = pq.ParquetFile(stream)
            groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
            if sum(group.total_byte_size for group in groups) > MAX_FILE_BYTES:
                raise too_large(path, MAX_FILE_BYTES)
            yield parquet
        except pa.ArrowException as error:
            raise InputError(path, f"truncated, or not a Parquet file ({error})") from error


def _text_sheets(path: Path, text: IO[str]) -> Iterator[Sheet]:
    lines = _lines(path, text)
    opening = list(itertools.islice(lines, OPENING_ROWS))
    if not "".join(opening).strip():
        raise InputError(path, "the file is empty")
    if "\0" in opening[0]:
        raise InputError(path, "not UTF-8 text; if it is text, save it as UTF-8")
    for separator in separators(opening):
        first, rows = split_text(path, opening, lines, separator)
        yield Sheet(separator, first, rows, is_text=True, is_quoted=opening[0].startswith('"'))


def _lines(path: Path, text: IO[str]) -> Iterator[str]:
    size = 0
    while line := text.readline(MAX_LINE_CHARACTERS):
        size += len(line)
        if size > MAX_FILE_BYTES:
            raise too_large(path, MAX_FILE_BYTES)
        if len(line) == MAX_LINE_CHARACTERS:
            raise InputError(path, f"a line is past the limit of {MAX_LINE_CHARACTERS >> 20} MB")
        yield line if line.isascii() else _plain(line)


@contextmanager
def _excel_errors(path: Path) -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # of styles that it does not know
        try:
            yield
        except (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError) as error:
            raise InputError(path, f"truncated, or not an Excel workbook ({error})") from error


def _worksheets(path: Path, stream: IO[bytes]) -> Iterator[Sheet]:
    with zipfile.ZipFile(stream) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
            raise too_large(path, MAX_FILE_BYTES)
    for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # some programs state wrong ones
        yield _typed_sheet(sheet.title, sheet.iter_rows(values_only=True))


def _typed_sheet(name: str, records: Iterable[Iterable[Any]]) -> Sheet:
    fractions: set[str] = set()

    def cell(value: Any) -> str:
        text = _cell(value)
        if isinstance(value, float) and text[-4:-3] == "." and abs(value) < 1000:
            fractions.add(text)
        return text

    rows = ((line, list(map(cell, cells))) for line, cells in enumerate(records, start=1))
    opening = list(itertools.islice(rows, OPENING_ROWS))
    return Sheet(name, opening, itertools.chain(opening, rows), fractions=fractions)


def _cell(value: Any) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, list):
        value = "; ".join(map(_cell, value))
    return "" if value is None or value != value else _plain(str(value)).strip()


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")
