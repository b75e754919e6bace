"""Lines of text cut into cells, with quotation marks as programs and people write them."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from warehouse.basics.errors import InputError

MAX_LINE_CHARACTERS = 2**22
COMMENT_STARTS = ("#", "```")  # the second is the fence of a table that was copied from Markdown

Row = tuple[int, list[str]]  # its line in the file, and its cells

_SEPARATORS = "\t,;|"
_ROW_NUMBER = re.compile(r"[1-9]\d*(?:\.\d+)?")  # R numbers a repeat of row 2 as 2.1


class _QuotationError(Exception):
    pass


def separators(opening: list[str]) -> str:
    """Those worth trying. Spaces, which R writes by default, are if the top line has no other."""
    top = next((line for line in opening if _is_content(line)), "")
    return _SEPARATORS + " " * set(re.sub('"[^"]*"', "", top)).isdisjoint(_SEPARATORS)


def split_text(
    path: Path, opening: list[str], rest: Iterable[str], separator: str
) -> tuple[list[Row], Iterator[Row]]:
    """The rows of the opening lines, which may be under the wrong separator, and then all rows."""
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    first = list(_split(path, iter(opening), separator, strict=False))
    rows = _split(path, itertools.chain(opening, rest), separator, strict=True)
    if header := _header_over_row_names(first, opening, separator):
        return list(_widened(first, header)), _widened(rows, header)
    return first, rows


def _is_content(line: str) -> bool:
    return bool(line.strip()) and not line.startswith(COMMENT_STARTS)


def _split(path: Path, lines: Iterator[str], separator: str, *, strict: bool) -> Iterator[Row]:
    quoting = _Quoting(lines, separator)
    unread, is_spaced = quoting.unread, separator == " "
    number = width = 0
    while line := unread.pop() if unread else next(lines, ""):
        number += 1
        if is_spaced and not _is_content(line):
            cells = [line]
        elif '"' not in line:
            cells = line.split(None if is_spaced else separator)
        else:
            try:
                cells, more_lines = quoting.read(line, width)
                number += more_lines
            except _QuotationError as error:
                if strict:
                    raise InputError(path, f"line {number}: {error}") from error
                cells = quoting.read_alone(line)
        if len(cells) < width and strict and line[-1] != "\n" and _is_content(line):
            cause = f"line {number}: the file is truncated: its last row stops short"
            raise InputError(path, cause)
        width = len(cells)
        yield number, list(map(str.strip, cells))


class _Quoting:
    """Tells the quotation marks that enclose a cell from those that are part of its text."""

    def __init__(self, lines: Iterator[str], separator: str) -> None:
        self.unread: list[str] = []  # a stack of the lines that a stray mark led on to
        self._lines, self._separator = lines, separator
        self._next_line: list[str] = []
        self._line_reader = self._reader(iter(self._next_line.pop, ""))
        mark = re.escape(separator)
        self._cell = re.compile(rf' *(?:"((?:[^"]|"")*+)" *?|([^{mark}]*))(?:{mark}|$)')
        cell_of_r = rf'(?:"(?:\\"|[^"])*+"|[^"{mark}]*+)'
        self._line_of_r = re.compile(rf"{cell_of_r}(?:{mark}{cell_of_r})*\n?")

    def read(self, line: str, width: int) -> tuple[list[str], int]:
        """The row that starts with `line`, and how many more lines it takes."""
        self._next_line.append(self._unescaped(line) if "\\" in line else line)
        try:
            cells = next(self._line_reader)
        except (IndexError, csv.Error):  # the reader asked for another line, or a mark is misplaced
            return self._read_on(line)
        if len(cells) < width and self._separator == "\t" and line.count("\t") + 1 == width:
            cells = line.split("\t")  # the marks are in two cells
        return cells, 0

    def read_alone(self, line: str) -> list[str]:
        """`line` as a row of its own, in which marks that enclose no whole cell are text."""
        text, cells = line.rstrip("\n"), []
        for cell in self._cell.finditer(text):
            cells.append(cell[2] if cell[1] is None else cell[1].replace('""', '"'))
            if not cell[0].endswith(self._separator):
                break
        return cells

    def _read_on(self, line: str) -> tuple[list[str], int]:
        """As `read`, for a line that leaves a quotation open."""
        taken = [line]

        def lines() -> Iterator[str]:
            yield line
            while following := self.unread.pop() if self.unread else next(self._lines, ""):
                taken.append(following)
                yield following

        try:
            return self._read_across(taken, next(self._reader(lines())))
        except csv.Error as error:
            self.unread += reversed(taken[1:])
            is_open = line.count('"') % 2 and "\t" not in line.rpartition('"')[2]
            is_cut_off = is_open and line[-1] != "\n"
            if is_cut_off or not (self._separator == "\t" or self._are_rows(taken)):
                cause = "a quotation mark opens a cell, but none closes it; is the file truncated?"
                raise _QuotationError(cause) from error
            return self.read_alone(line), 0

    def _read_across(self, taken: list[str], cells: list[str]) -> tuple[list[str], int]:
        """A cell may hold line breaks, but two stray marks may also enclose whole rows."""
        line, *others = taken
        enclosed = self._count("".join(cell for cell in cells if "\n" in cell))
        are_rows, has_tabs = enclosed and self._are_rows(taken), self._separator == "\t"
        if not are_rows and not (has_tabs and enclosed > 1 and all(self._counts(taken))):
            return cells, len(others)
        self.unread += reversed(others)
        # Programs that write TSV seldom quote, and a cell seldom holds a tab.
        if are_rows and has_tabs:
            return self.read_alone(line), 0
        raise _QuotationError(
            f"a quotation mark opens a cell that takes in the next {len(others):,} line(s), which "
            "look like rows; remove the mark or, if they are one cell, save the table as .xlsx"
        )

    def _are_rows(self, lines: list[str]) -> bool:
        return len(set(self._counts(lines))) <= 1

    def _counts(self, lines: list[str]) -> list[int]:
        return [self._count(line) for line in lines if _is_content(line)]

    def _count(self, text: str) -> int:
        """How many separators `text` has, apart from those that prose would have."""
        if self._separator == " ":
            return 0
        in_prose = 0 if self._separator == "\t" else text.count(self._separator + " ")
        return text.count(self._separator) - in_prose

    def _unescaped(self, line: str) -> str:
        """R puts a backslash before a mark inside a cell, where others double the mark."""
        return line.replace('\\"', '""') if self._line_of_r.fullmatch(line) else line

    def _reader(self, lines: Iterator[str]) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=True)


def _header_over_row_names(rows: list[Row], lines: list[str], separator: str) -> list[str] | None:
    """The header, if it lacks a cell for the row names, as R's `write.table` leaves it."""
    if len(lines) > 2 and lines[-1].count('"') % 2:
        rows = rows[:-1]  # the opening may end inside a cell
    content = [(n, cells) for n, cells in rows if any(cells) and _is_content(cells[0] or "-")]
    if len(content) < 2:
        return None
    (header_line, header), *body = content
    body = [(line, cells) for line, cells in body if cells != header]
    names = [cells[0] for _, cells in body]
    if {len(cells) for _, cells in body} != {len(header) + 1} or not all(header):
        return None
    is_quoted = lines[header_line - 1].startswith('"') and all(
        lines[line - 1].startswith('"') or any("\n" in cell for cell in cells)
        for line, cells in body
    )
    are_numbers = all(map(_ROW_NUMBER.fullmatch, names))
    if not any(cells[-1] for _, cells in body):  # more likely a separator that ends each row
        return header if is_quoted and names == [str(n + 1) for n in range(len(body))] else None
    if is_quoted:  # one quoted cell may as well be a title
        return header if are_numbers or len(header) > 1 else None
    return header if are_numbers and separator != "," else None  # a decimal comma adds a cell too


def _widened(rows: Iterable[Row], header: list[str]) -> Iterator[Row]:
    return ((line, ["", *cells] if cells == header else cells) for line, cells in rows)
