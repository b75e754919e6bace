import random

import pytest
from rich.cells import cell_len

from warehouse.cli.text_table import format_table


def test_numbers_go_right_and_text_left():
    rows = [("1abc", 1, 0.98765, True, ["M1"]), ("x", 20, 0.00012, None, list(range(9)))]
    assert format_table(["id", "n", "p", "ok", "list"], rows).splitlines() == [
        "id     n        p  ok    list",
        "─" * 52,
        "1abc   1    0.988  true  [M1]",
        "x     20  0.00012        [0, 1, 2, 3, 4, 5, 6, 7, …]",
    ]


def test_no_rows_leave_the_heading():
    assert format_table(["a", "b"], []) == "a  b\n────"


def test_line_breaks_and_wide_letters_keep_the_columns():
    lines = format_table(["name", "n"], [("酵素酵素", 1), ("a\nb", 2)]).splitlines()
    assert lines[2:] == ["酵素酵素  1", "a         2", "b"]


@pytest.mark.parametrize("seed", range(20))
def test_wrapping_fits_and_loses_nothing(seed):
    chance = random.Random(seed)
    alphabets = ["ab ", "cd-", "酵e "]
    row = ["".join(chance.choices(letters, k=chance.randrange(90))) for letters in alphabets]
    width = chance.randrange(20, 120)
    _, _, *lines = format_table(["1", "2", "3"], [row], width).splitlines()
    assert max(map(cell_len, lines)) <= width
    for letters, text in zip(alphabets, row, strict=True):
        shown = [letter for letter in "".join(lines) if letter in letters.strip()]
        assert "".join(shown) == text.replace(" ", "")
