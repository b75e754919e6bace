"""How a table writes its numbers: which mark starts the decimals, and which groups thousands."""

from collections.abc import Collection
from typing import NamedTuple

import polars as pl

from warehouse.ingest.formats.spreadsheets.sheets import Sheet

_INTEGER = "(?:0|[1-9][0-9]{0,17})"
WHOLE = rf"^[+-]?{_INTEGER}(?:\.0*)?$"
NUMBER = rf"(?i)^[+-]?(?:(?:{_INTEGER}(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]{{1,3}})?|inf)$"

# The typographic minus, thin spaces and apostrophe, and the full-width forms of + , - . and digits.
_ASCII = {"\u2212": "-", "\u2009": " ", "\u202f": " ", "\u2019": "'"}
_ASCII |= {chr(ord(character) + 0xFEE0): character for character in "+,-.0123456789"}


class Marks(NamedTuple):
    thousands: str
    decimal: str

    def fits(self, values: pl.Series) -> bool:
        whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{self.thousands}][0-9]{{3}})+"
        return bool(values.str.contains(rf"^[+-]?(?:{whole})(?:[{self.decimal}][0-9]+)?$").all())

    def is_shown_by(self, values: pl.Series) -> bool:
        both = rf"[{self.thousands}][0-9]{{3}}[{self.decimal}]"
        return bool(values.str.contains(both).any()) and self.fits(values)


_MARKS = [Marks(*pair) for pair in (",.", ".,", " .", " ,", "'.", "',")]


class NumberFormat(NamedTuple):
    """Only a number with both marks, such as 1.300,25, proves one: 57,102 may be two residues."""

    proven: list[Marks]
    points_may_group: bool
    fractions: Collection[str]  # as `Sheet.fractions`

    @classmethod
    def of(cls, columns: Collection[pl.Series], sheet: Sheet) -> "NumberFormat":
        numeric = [_ascii(c) for c in columns if not c.drop_nulls()[0][0].isalpha()]
        marked = [c for c in numeric if c.str.contains("[, ']").any()]
        proven = [marks for marks in _MARKS if any(map(marks.is_shown_by, marked))]
        has_decimal_commas = any(
            Marks(".", ",").fits(c) and c.str.contains(r"^-?0,|,(?:\d\d?|\d{4,})$").any()
            for c in marked
        )
        # Semicolons go with decimal commas, and a workbook would hold a real 1.2 as a number.
        may_group = has_decimal_commas or sheet.name == ";" or not sheet.is_text
        return cls(proven, may_group, sheet.fractions)

    def plain(self, column: pl.Series) -> pl.Series:
        """`column` with its numbers as SQL spells them. Raises `ValueError` if they are unclear."""
        values = _ascii(column)
        if self.fractions:  # a fourth decimal keeps them from looking like thousands
            values = (values + "0").zip_with(values.is_in(list(self.fractions)), values)
        fitting = [marks for marks in self.proven if marks.fits(values)]
        if len({marks.decimal for marks in fitting}) == 1:
            thousands, decimal = fitting[0]
            return values.str.replace_many([thousands, decimal], ["", "."])
        for mark in ",." if self.points_may_group else ",":
            marked = values.filter(values.str.contains(mark, literal=True))
            grouped = rf"^[+-]?[1-9]\d?\d?([{mark}]\d{{3}})+$"
            if len(marked) and marked.str.contains(grouped).all():
                raise ValueError(f"{marked[0]} may have thousands or decimals")
        has_points = values.str.contains(".", literal=True).any()
        return values if has_points else values.str.replace(",", ".")


def _ascii(values: pl.Series) -> pl.Series:
    is_ascii = values.str.len_bytes().sum() == values.str.len_chars().sum()
    return values if is_ascii else values.str.replace_many(_ASCII)
