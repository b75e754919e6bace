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


RESIDUES = ["HIS 57 A", "SER 195 A-2", "GLY 60A B", "HIS 57", "ASP -3 AAA"]
NAMES = ["structure_id", "ec", "enzyme", "probability", "residues", "evidence"]
SITE = [
    "1a0j_A",
    "3.4.21.109",
    "Oxidoreductase acting on the CH-OH group of donors, with NAD(+) or NADP(+) as acceptor",
    0.98765,
    ", ".join(RESIDUES),
    "like P35033 (EC 1.14.14.154, 0.875), whose nucleophile (CYS 1025 B) is altered",
]


@pytest.mark.parametrize("width", [58, 66, 80, 100])
def test_residues_and_numbers_stay_whole(width):
    text = format_table(NAMES, [SITE], width)
    assert max(map(len, text.splitlines())) <= width
    units = [f"{residue}," for residue in RESIDUES[:-1]] + [RESIDUES[-1], "CYS 1025 B"]
    for unit in [*units, "3.4.21.109", "0.988", "1.14.14.154", "0.875"]:
        assert unit in text


@pytest.mark.parametrize("width", [80, 100])
def test_short_columns_do_not_wrap_while_long_ones_can(width):
    text = format_table(NAMES[:5], [["my model 12 A", *SITE[1:5]]], width)
    heading, rule, first, *_ = text.splitlines()
    assert heading.split() == NAMES[:5] and rule == "─" * width
    assert first.startswith("my model 12 A  3.4.21.109  ")


@pytest.mark.parametrize("separator", [" ", ",", "; ", " 酵 "])
def test_residues_without_chains_stay_whole(separator):
    residues = ["HIS 57", "ASP 102", "SER 195"]
    for width in range(8, 24):
        text = format_table(["site"], [[separator.join(residues)]], width)
        assert all(residue in text for residue in residues)


def test_a_heading_breaks_at_an_underscore_before_a_value_breaks():
    lines = format_table(["structure_id", "name"], [["1a0j", "Oxidoreductase"]], 26).splitlines()
    assert [line.split() for line in lines[:2]] == [["structure_", "name"], ["id"]]
    assert lines[3].split() == ["1a0j", "Oxidoreductase"]


def test_a_screen_too_narrow_for_the_units_loses_nothing():
    _, _, *lines = format_table(["a"], [["SER 195 A-2"]], 6).splitlines()
    assert max(map(len, lines)) <= 6 and "".join(lines).replace(" ", "") == "SER195A-2"
