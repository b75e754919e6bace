import csv
import io
import random

import polars as pl
import pytest

from warehouse import InputError
from warehouse.ingest.formats.annotations import read_annotations
from warehouse.ingest.formats.labels import read_labels
from warehouse.ingest.formats.proteins.chunks import read_proteins
from warehouse.ingest.formats.sifts import read_sifts
from warehouse.ingest.formats.sites import read_sites, read_template_residues


@pytest.fixture
def write(tmp_path):
    def write(text):
        (path := tmp_path / "table.txt").write_bytes(text.encode())
        return path

    return write


def cells(path):
    table = read_annotations(path, None, None).given
    return [tuple(table.columns), *table.rows()]


def tsv(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    "notes",
    [
        ['"open', "b", 'close"'],
        ['"open', "b", "never closed"],
        ['"', '"', '"'],
        ['"open', '"Open" form', "5' or 3\""],
        ['"open', *["b"] * 200, 'close"'],
    ],
    ids=range(5),
)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_stray_quotation_marks_are_text(write, notes, place):
    rows = [("a", "b", "c")]
    rows += [(*"xy"[:place], note, *"xy"[place:]) for note in notes]
    assert cells(write(tsv(rows))) == rows


def test_stray_marks_in_two_cells_of_a_row(write):
    rows = [("a", "b", "c"), ('"open', 'close"', "x")]
    assert cells(write(tsv(rows))) == rows


def test_a_stray_mark_in_a_last_line_without_its_end(write):
    assert cells(write('a\tb\n"open\t1')) == [("a", "b"), ('"open', "1")]


def test_a_mark_that_is_never_closed_in_csv(write):
    found = cells(write('a,b\n"Open" form,1\n"open,2\nx,3\n'))
    assert found == [("a", "b"), ('"Open" form', "1"), ('"open', "2"), ("x", "3")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('a,b,c\nx,"open,1\ny,b,2\nz,close",3\n', "line 2: a quotation mark .* next 2 line"),
        ('a\tb\tc\nx\t"open\t1\ny\tb\nz\tclose"\t3\n', "line 2: a quotation mark"),
        ('a,b\nx,1\ny,"cut of', "line 3: .* truncated"),
        ("a\tb\nP00001\t1\t2\nP00002\t3\t4\n", "line 2: .* if each row starts with its name"),
        ("id,km\n1,0,5\n2,0,7\n", "line 2: 3 cells, but the header has 2"),
        ('"a" "b" "c"\n"x" 1 2\n"y" 2\n"z" 3 4\n', "line 3: 2 cells, but the header has 3"),
    ],
)
def test_unclear_rows_are_refused(write, text, cause):
    with pytest.raises(InputError, match=cause):
        cells(write(text))


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_what_a_csv_writer_quotes_is_read_back(write, separator, quoting):
    choose = random.Random(0).choice
    pieces = ["x", '"', "x, y", "x; y", "x\ny", 'say "x"', "x\\", '\\"x']
    rows = [("a", "b", "c")]
    rows += [tuple(choose(pieces) + choose(pieces) for _ in range(3)) for _ in range(300)]
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting).writerows(rows)
    assert cells(write(text.getvalue())) == rows


def write_table(rows, separator, *, quote):
    """As R's function of that name does, with row names."""

    def spelled(cell):
        if isinstance(cell, str) and quote:
            return '"' + cell.replace('"', '\\"') + '"'
        return "NA" if cell is None else str(cell)

    lines = [rows[0], *((str(number), *row) for number, row in enumerate(rows[1:], start=1))]
    return "".join(separator.join(map(spelled, line)) + "\n" for line in lines)


RESIDUES = ("structure_id", "family", "chain", "residue_number", "role", "site_id", "template_id")
TABLES = {
    "annotations": (
        lambda path: read_annotations(path, None, None).cells.select("accession", "v").rows(),
        [("accession", "v"), ("P00001", 1), ("P00002", None)],
    ),
    "labels": (
        lambda path: read_labels(path).labels.to_pylist(),
        [("accession", "subunits", "evidence"), ("P00001", 2, None), ("P00002", 4, "gel")],
    ),
    "sites": (read_sites, [RESIDUES, ("1abc", "M0001", "NA", 57, None, None, "t")]),
    "templates": (read_template_residues, [RESIDUES, ("1abc", "M0001", "A", 57, None, "s", "t")]),
    "sifts": (
        lambda path: read_sifts(path)[1].rows(),
        [("PDB", "CHAIN", "ACCESSION", "EC_NUMBER"), ("1e10", "A", "P00001", None)],
    ),
    "proteins": (
        lambda path: read_proteins(path).to_pylist(),
        [("Entry", "Gene.Names..ORF.", "Sequence"), ("P00001", None, "MKV"), ("P2", "F1", "MK")],
    ),
}


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize(
    ("separator", "quote"), [(" ", True), ("\t", True), (",", True), (" ", False), ("\t", False)]
)
def test_every_reader_takes_the_tables_of_r(write, kind, separator, quote):
    read, rows = TABLES[kind]
    clean = read(write(tsv(["" if cell is None else str(cell) for cell in row] for row in rows)))
    assert read(write(write_table(rows, separator, quote=quote))) == clean


def test_row_names_and_escaped_marks(write):
    text = write_table([("note",), ('a 5" disk, "new"',), ("b",)], " ", quote=True)
    assert cells(write(text)) == [("column_1", "note"), ("1", 'a 5" disk, "new"'), ("2", "b")]
    text = '"mean" "p"\n"P00001" 5 0.1\n"mean" "p"\n"P00002" 6 0.2\n'
    assert cells(write(text))[1:] == [("P00001", "5", "0.1"), ("P00002", "6", "0.2")]


@pytest.mark.parametrize(
    "names", [["Homo sapiens", "Mus musculus"], ["Run 1", "Run 2"], ["5 mg", "9 mg"], ["P1", "P2"]]
)
def test_one_column_is_not_cut_at_its_spaces(write, names):
    found = cells(write("\n".join(["Full name", *names, ""])))
    assert found == [("full_name",), *zip(names)]


@pytest.mark.parametrize(
    "text",
    [
        "```csv\na,b\nx,1\ny,2\n```",
        "| a | b |\n|:--|---|\n| x | 1 |\n| y | 2 |\n",
        "a   b\nx   1\n# a remark\ny   2\n",
        "a,b\nx,1\n# done, checked, sent\ny,2\n",
        "a,b\nx,1,\ny,2,\n",
    ],
)
def test_typed_and_pasted_tables(write, text):
    assert cells(write(text)) == [("a", "b"), ("x", "1"), ("y", "2")]


def test_numbers_of_sifts_as_a_spreadsheet_saves_them(write):
    header = "PDB,CHAIN,SP_PRIMARY,RES_BEG,RES_END,PDB_BEG,PDB_END,SP_BEG,SP_END\n"
    _, rows = read_sifts(write(header + "1abc,A,P00001,1.3E+01,20.0,None,60A,1,8\n"))
    assert rows.select(pl.col(pl.Int32)).row(0) == (13, 20, None, 60, 1, 8)


def test_real_files(real_data):
    notes = [row[1] for row in cells(real_data / "faults" / "stray_quotes.tsv")]
    assert notes == ["note", '"open quote', "b", 'close"']
    rows = [row[1:] for row in cells(real_data / "faults" / "r_row_names.tsv")]
    assert rows == [("accession", "v"), ("P00722", "1"), ("P0A6F5", "2")]
