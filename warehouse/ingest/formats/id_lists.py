"""Lists of ids: words in a text file, or one column of a table."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from warehouse.basics.errors import InputError
from warehouse.ingest.formats.spreadsheets.delimited import COMMENT_STARTS
from warehouse.ingest.formats.spreadsheets.sheets import Sheet, open_sheets
from warehouse.ingest.formats.spreadsheets.tabular import means_nothing, normal_name, rows_below

PDB_COLUMNS = ("pdb", "structure", "entry")
UNIPROT_COLUMNS = ("uniprot", "uniprotkb", "alphafold", "entry", "accession", "structure")

_WORD = re.compile(r"""[^\s,;"']+""")
_ID = re.compile(r"(?=.*\d)[A-Za-z0-9][\w-]{3,}")


class _Column(NamedTuple):
    sheet: Sheet
    header_line: int
    names: list[str]
    place: int


def split_ids(text: str) -> list[str]:
    return _WORD.findall(text)


def read_ids(path: Path, columns: Collection[str]) -> list[str]:
    """The ids under the first of `columns` that the file has, as in `PDB ID`; or else all words."""
    with open_sheets(path) as found:
        sheets = list(found)
        if named := [column for sheet in sheets if (column := _find_column(sheet, columns))]:
            # One heading over R's row names is two columns, under the right separator.
            return _column_ids(path, max(named, key=lambda column: not column.names[0]))
        words = _words("\t".join(cells) for _, cells in sheets[0].rows)
    if sum(bool(_ID.fullmatch(word)) for word in words) < len(words) / 2 - 1:
        raise InputError(path, "not a list of ids; to load a structure, use `ingest structures`")
    return words


def _find_column(sheet: Sheet, columns: Collection[str]) -> _Column | None:
    for line, cells in sheet.opening:
        if not any(cells) or cells[0].startswith(COMMENT_STARTS):
            continue
        if all(map(_ID.fullmatch, _words(cells))):
            break  # the list has begun
        names = [normal_name(cell).replace("_", "") for cell in cells]
        for column in (*columns, ""):
            spelling = re.compile(
                f"{column}(?:ids?|codes?|accessions?|entries|list)" + "?" * bool(column)
            )
            for place, name in enumerate(names):
                if spelling.fullmatch(name) and not any(map(_ID.fullmatch, cells)):
                    return _Column(sheet, line, cells, place)
    return None


def _column_ids(path: Path, column: _Column) -> list[str]:
    sheet, header_line, names, place = column
    if len(names) == 1:  # a list with a heading, whose lines may hold several ids
        return _words("\t".join(cells) for line, cells in sheet.rows if line > header_line)
    cells = (row[place] for _, row in rows_below(path, sheet, (header_line, names)))
    return _words(cell for cell in cells if not means_nothing(cell))


def _words(texts: Iterable[str]) -> list[str]:
    return [word for text in texts for word in split_ids(re.sub("(?:#|```).*", "", text))]
