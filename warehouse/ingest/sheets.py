"""The rows of a text, Excel or Parquet table as cells of text, before a header is known."""

import csv
import itertools
import re
import unicodedata
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from pathlib import Path
from typing import IO, Any, NamedTuple

from warehouse.errors import InputError
from warehouse.ingest.files import MAX_FILE_BYTES, format_suffix, open_binary, open_text, too_large

EXCEL_SUFFIXES = (".xlsx", ".xlsm")
PARQUET_SUFFIXES = (".parquet", ".pq")
_UNREAD_SUFFIXES = (".xls", ".ods", ".numbers")
BINARY_SUFFIXES = (*EXCEL_SUFFIXES, *PARQUET_SUFFIXES, *_UNREAD_SUFFIXES)
OPENING_ROWS = 100
MAX_LINE_CHARACTERS = 2**22

_SEPARATORS = "\t,;|"
_QUOTATION = re.compile(r'(?<![^\t])"[^"\t\n]+"[^"\t\n][^\t\n]*')

Row = tuple[int, list[str]]  # its line in the file, and its cells


class Sheet(NamedTuple):
    """One way to read a file: a worksheet, or text under one separator."""

    name: str  # the worksheet's, or the separator
    opening: list[Row]
    rows: Iterator[Row]  # all of them, the opening included; read those of one sheet only
    is_text: bool = False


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
    import pyarrow as pa
    import pyarrow.parquet as pq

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
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    for separator in _SEPARATORS:
        reader = csv.reader(opening, delimiter=separator, skipinitialspace=True)
        first = [(reader.line_num, list(map(str.strip, cells))) for cells in reader]
        yield Sheet(separator, first, _text_rows(path, opening, lines, separator), is_text=True)


def _lines(path: Path, text: IO[str]) -> Iterator[str]:
    size = 0
    while line := text.readline(MAX_LINE_CHARACTERS):
        size += len(line)
        if size > MAX_FILE_BYTES:
            raise too_large(path, MAX_FILE_BYTES)
        if len(line) == MAX_LINE_CHARACTERS:
            raise InputError(path, f"a line is past the limit of {MAX_LINE_CHARACTERS >> 20} MB")
        yield line if line.isascii() else _plain(line)


def _text_rows(
    path: Path, opening: list[str], rest: Iterator[str], separator: str
) -> Iterator[Row]:
    last_line, width = "", 0

    def lines() -> Iterator[str]:
        nonlocal last_line
        for last_line in itertools.chain(opening, rest):
            # Programs that write TSV seldom quote, so a cell may simply start with a quotation.
            if separator == "\t" and '"' in last_line:
                yield _QUOTATION.sub(lambda m: '"' + m[0].replace('"', '""') + '"', last_line)
            else:
                yield last_line

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if len(cells) < width and re.fullmatch(r"[^#\s].*", last_line):
                raise csv.Error("the file is truncated: its last row stops short")
            width = len(cells)
            yield reader.line_num, list(map(str.strip, cells))
    except csv.Error as error:
        raise InputError(path, f"line {reader.line_num}: {error}") from error


@contextmanager
def _excel_errors(path: Path) -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # of styles that it does not know
        try:
            yield
        except (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError) as error:
            raise InputError(path, f"truncated, or not an Excel workbook ({error})") from error


def _worksheets(path: Path, stream: IO[bytes]) -> Iterator[Sheet]:
    import openpyxl

    with zipfile.ZipFile(stream) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
            raise too_large(path, MAX_FILE_BYTES)
    for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # some programs state wrong ones
        yield _typed_sheet(sheet.title, sheet.iter_rows(values_only=True))


def _typed_sheet(name: str, records: Iterable[Iterable[Any]]) -> Sheet:
    rows = ((line, list(map(_cell, cells))) for line, cells in enumerate(records, start=1))
    opening = list(itertools.islice(rows, OPENING_ROWS))
    return Sheet(name, opening, itertools.chain(opening, rows))


def _cell(value: Any) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, list):
        value = "; ".join(map(_cell, value))
    return "" if value is None or value != value else _plain(str(value)).strip()


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")
