import csv

import openpyxl
import pytest

from warehouse.ingest.formats.annotations import read_annotations


@pytest.fixture
def read(tmp_path):
    def read(columns, form=";"):
        rows = [("id", *columns)]
        rows += [(f"p{n}", *row) for n, row in enumerate(zip(*columns.values(), strict=True))]
        if form == "xlsx":
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append(row)
            book.save(path := tmp_path / "table.xlsx")
        else:
            with (path := tmp_path / "table.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, delimiter=form).writerows(rows)
        return values(path)

    return read


def values(path):
    table = read_annotations(path, None, None)
    casts = {"BIGINT": int, "DOUBLE": float, "DATE": lambda text: f"date {text}", "VARCHAR": str}
    return {
        column.name: [cell and casts[kind](cell) for cell in column]
        for column, kind in zip(table.cells, table.types, strict=True)
    }


@pytest.mark.parametrize("form", [";", ",", "\t", "xlsx"])
@pytest.mark.parametrize("marks", [",.", ".,", " ,", "\u202f,", "'."])
def test_one_number_with_both_marks_settles_the_table(read, form, marks):
    def spelled(*cells):
        return [cell.translate(str.maketrans(",.", marks)) for cell in cells]

    found = read({"rate": spelled("12.5", "1,300.25"), "copies": spelled("1,200", "35")}, form)
    assert (found["rate"], found["copies"]) == ([12.5, 1300.25], [1200, 35])


@pytest.mark.parametrize("form", [";", ",", "\t", "xlsx"])
def test_points_are_in_doubt_beside_decimal_commas(read, form, caplog):
    found = read({"rate": ["12,5", "0,75"], "copies": ["1.200", "35"]}, form)
    assert (found["rate"], found["copies"]) == ([12.5, 0.75], ["1.200", "35"])
    assert "1.200 may have thousands or decimals" in caplog.text


def test_a_workbooks_real_numbers_are_never_in_doubt(read):
    found = read({"rate": ["1.300,25", "2"], "rmsd": [1.234, 35], "note": [1.234, "x"]}, "xlsx")
    assert (found["rmsd"], found["note"]) == ([1.234, 35], ["1.234", "x"])
    assert read({"rmsd": [1.234, 2.345]}, "xlsx")["rmsd"] == [1.234, 2.345]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.200", "2.345"], [1.2, 2.345]),
        (["1E+05", "2E+03"], [1e5, 2e3]),
        (["1e5", "0.5"], [1e5, 0.5]),
        (["\uff11\uff12.5", "\u22123"], [12.5, -3]),
        (["4.3.2024", "25.11.2024"], ["date 2024-03-04", "date 2024-11-25"]),
        (["04/03/2024", "25/11/2024"], ["date 2024-03-04", "date 2024-11-25"]),
        (["3/4/2024", "11/25/2024"], ["date 2024-03-04", "date 2024-11-25"]),
        (["4 Mar 2024", "NA"], ["date 2024-03-04", None]),
        (["04-MAR-2024", "25-Nov-2024"], ["date 2024-03-04", "date 2024-11-25"]),
        (["2024-02-30", "2024-01-01"], ["2024-02-30", "2024-01-01"]),
    ],
)
def test_clear_values(read, cells, expected, caplog):
    assert read({"v": cells}, ",")["v"] == expected
    assert not caplog.text


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["1E5", "2E3"], "1E5 may be a code; write 1E+5"),
        (["12", "1e10"], "1e10 may be a code"),
        (["57,102,195", "64"], "may have thousands or decimals"),
        (["57 102", "64 155"], "is not a plain number"),
        (["(7)", "3"], "is not a plain number"),
        (["3/4/2024", "1/2/2023"], "3/4/2024 may have the day or the month first"),
    ],
)
def test_unclear_values_stay_as_typed(read, cells, reason, caplog):
    assert read({"v": cells, "w": ["0.5", "2"]}, ",")["v"] == cells
    assert reason in caplog.text


def test_units_and_totals_are_no_data(tmp_path, caplog):
    path = tmp_path / "table.csv"
    path.write_text("id,Km,n\n,(mM),-\na,0.25,2\nb,1.01,3\nTotal,1.3,5\n")
    assert values(path) == {"id": ["a", "b"], "km": [0.25, 1.01], "n": [2, 3]}
    assert read_annotations(path, None, None).headers == ["id", "Km (mM)", "n"]
    path.write_text("fraction,note,n\n,blank,\npellet,a,2\nsoluble,b,3\ntotal,,9\n")
    assert values(path)["n"] == [None, 2, 3, 9]
    assert "kept the last row, total, as data" in caplog.text


def test_real_files(real_data):
    assert values(real_data / "faults" / "well_codes.csv")["well"] == ["1E5", "2E3"]
    found = values(real_data / "faults" / "german_numbers.xlsx")
    assert (found["activity"], found["count"]) == ([12.5, 0.75, 1300.25], [1200, 35, 7])
