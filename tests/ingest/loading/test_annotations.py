import logging
from datetime import date

import builders
import duckdb
import openpyxl
import polars as pl
import pytest

from warehouse import BatchError, InputError, WarehouseError
from warehouse.ingest.formats.annotations import read_annotations
from warehouse.ingest.formats.sites import read_sites
from warehouse.ingest.formats.spreadsheets import sheets, tabular
from warehouse.ingest.loading.annotations import remove_annotations

CLEAN = "Gene,Km (mM),Copies,Day\nlacZ,0.25,57,2024-01-31\npyrB,1e-30,-3,\n"
ROWS = [("lacZ", 0.25, 57, date(2024, 1, 31)), ("pyrB", 1e-30, -3, None)]


def entry(accessions, locus_tag):
    return (
        f"ID   N_{accessions[:6]}   Reviewed;   3 AA.\nAC   {accessions};\n"
        f"GN   OrderedLocusNames={locus_tag};\nSQ   SEQUENCE   3 AA;\n     MKH\n//\n"
    )


def workbook(path, **worksheets):
    book = openpyxl.Workbook()
    for name, rows in worksheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def typed(path, sheet=None):
    table = read_annotations(path, sheet, None)
    casts = ", ".join(f"#{n}::{kind}" for n, kind in enumerate(table.types, start=1))
    with duckdb.connect() as connection:
        rows = connection.from_arrow(table.cells.to_arrow()).project(casts).fetchall()
    return table.cells.columns, rows


@pytest.fixture
def write(tmp_path):
    def write(text, name="table.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t").replace("Gene", "GENE"),
        "\ufeff" + CLEAN.replace(",", ";").replace("0.25", "0,25").replace("\n", "\r\n"),
        "Table 1: kinetics,,,\n" + CLEAN.replace("57", "57.0") + ",,,\n\n",
        "Kinetics, batch 2, final\n\n# exported\n" + CLEAN.replace("\npyrB", "\n\npyrB"),
    ],
)
def test_tables_as_spreadsheets_save_them(write, text):
    assert typed(write(text)) == (["gene", "km_mm", "copies", "day"], ROWS)


def test_excel(tmp_path):
    rows = [["Kinetics"], [], ["Gene", "Km (mM)", "Copies", "Day"], *ROWS]
    assert typed(workbook(tmp_path / "one.xlsx", Data=rows))[1] == ROWS
    path = workbook(tmp_path / "two.xlsx", Notes=[["Read me"]], Data=rows)
    assert typed(path, "data")[1] == ROWS
    with pytest.raises(InputError, match="--sheet: Notes, Data"):
        typed(path)


def test_sites_from_excel_and_parquet(sample, tmp_path):
    def without_lines(path):
        return [row | {"line": 0} for rows in read_sites(path).values() for row in rows]

    rows = pl.read_csv(sample / "sites.tsv", separator="\t")
    rows.write_parquet(tmp_path / "sites.parquet")
    workbook(tmp_path / "sites.xlsx", Notes=[["Read me"]], Sites=[rows.columns, *rows.rows()])
    for name in ("sites.parquet", "sites.xlsx"):
        assert without_lines(tmp_path / name) == without_lines(sample / "sites.tsv")


def test_doubtful_numbers_stay_text(write, caplog):
    text = "code;chain;mass;count;km\n007;1;1,500;1.500;0.5\n8;2;900;12;10%\n9;3;5;1;2\n"
    assert typed(write(text))[1][0] == ("007", "1", "1,500", "1.500", "0.5")
    assert "1,500 may have thousands or decimals" in caplog.text
    assert "km stays text, since '10%' is not a plain number" in caplog.text


def test_a_cell_that_starts_with_a_quotation(write):
    text = 'id\tnote\na\t"Open" form\nb\t"two\nlines"\n'
    assert typed(write(text, "notes.tsv"))[1] == [("a", '"Open" form'), ("b", "two\nlines")]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", "a,b\n", "no rows"),
        ("a.csv", "P00722,1\nP00723,2\n", "line 1 holds P00722, so it is no header"),
        ("a.csv", "a,b\n1,2\n1,2\n1,2,3\n", "line 4: 3 cells, but the header has 2"),
        ("a.csv", "a,b,c\n1,2,3\n1,2", "truncated"),
        ("a.csv", "a,b\n" + "1,2\n" * 6, "past the limit"),
        ("a.csv", "a" * 200, "a line is past the limit"),
        ("a.xlsx", "a,b", "not an Excel workbook"),
        ("a.xls", "a,b", r"save it as \.xlsx"),
        ("a.parquet", "a,b", "not a Parquet file"),
    ],
)
def test_bad_tables(write, monkeypatch, name, text, cause):
    monkeypatch.setattr(tabular, "MAX_ROWS", 5)
    monkeypatch.setattr(sheets, "MAX_LINE_CHARACTERS", 100)
    with pytest.raises(InputError, match=cause):
        typed(write(text, name))


def test_ids_resolve_whenever_their_entries_arrive(warehouse, write, caplog):
    expected = {
        "P00001": "P00001",
        "q00002": "P00001",  # secondary
        "B0344": "P00001",
        "BSU18260": "P00005",
        "P00005-2": "P00005",  # an isoform
        "sp|P00005|N_P00005": "P00005",
        "Q00009": "Q00009",  # since split in two, so it is neither
        "P99999": "P99999",
        "unknown": None,
    }
    path = write("Locus tag\n" + "\n".join(expected) + "\n")
    warehouse.ingest_annotations(path, name="Mine")
    text = entry("P00001; Q00002; Q00009", "b0344") + entry("P00005; Q00009", "BSU_18260")
    warehouse.ingest_proteins(write(text, "entries.dat"))
    assert dict(warehouse.sql("select locus_tag, accession from mine").rows()) == expected
    before = warehouse.store.snapshot().number
    with caplog.at_level(logging.INFO, "warehouse"):
        assert warehouse.ingest_annotations(path, name="mine").unchanged == 9
    assert "6 of the 9 ids under Locus tag match a stored protein" in caplog.text
    assert warehouse.store.snapshot().number == before


def test_structure_ids(run, warehouse, write):
    warehouse.ingest_structures(builders.STRUCTURES / "1a8o.pdb.gz", builders.TRYPSIN)
    text = "year,structure_id\n2019,1A8O\n2020,pdb_00001a8o\n2021,1a8o_A\n2022,1e10\n2023,1a0j_A\n"
    result = run("ingest", "annotations", write(text), "--name", "mine")
    assert "4 of the 5 ids under structure_id match a stored structure" in result.stderr
    assert warehouse.sql("select structure_id, pdb_id, chain, year from mine").rows() == [
        ("pdb_00001a8o", "1a8o", None, 2019),
        ("pdb_00001a8o", "1a8o", None, 2020),
        ("pdb_00001a8o", "1a8o", "A", 2021),
        ("pdb_00001e10", "1e10", None, 2022),
        ("1a0j_A", "1a0j", "A", 2023),
    ]


@pytest.mark.parametrize("spelling", ["1st hit", "_1st_hit"])
def test_a_key_column_may_start_with_a_digit(warehouse, write, spelling):
    path = write("1st hit,score\nP00001,1\n")
    warehouse.ingest_annotations(path, name="mine", protein_column=spelling)
    assert warehouse.sql("select accession from mine").item() == "P00001"


@pytest.mark.reads_catalog
def test_parquet_keeps_its_types_and_odd_text_stays_text(warehouse, tmp_path):
    odd = ["'); drop view atoms; --", '<script>"é', "=1+1", "a, [b]", "NULL"]
    rows = pl.DataFrame({'it\'s "x"': odd, "select": [odd] * 5, "pair": [{"a b": 0.1}] * 5})
    rows.write_parquet(path := tmp_path / "it's.parquet")
    warehouse.ingest_annotations(path, name="result")
    assert warehouse.sql("from result").rows() == rows.rows()
    with duckdb.connect(warehouse.store.root / "catalog.duckdb", read_only=True) as client:
        assert client.sql("from result").fetchall() == rows.rows()


def test_replacing_and_removing(warehouse, write):
    for name in ("atoms", "predicted_sites", "sites_above", "order", "sqlite_master", "a b", ""):
        with pytest.raises(WarehouseError, match=r"taken|cannot name"):
            warehouse.ingest_annotations(write(CLEAN), name=name)
    warehouse.ingest_annotations(write(CLEAN), name="mine")
    with pytest.raises(BatchError):
        warehouse.ingest_annotations(write(""), name="mine")
    assert warehouse.sql("select * exclude (accession) from mine").rows() == ROWS
    warehouse.ingest_annotations(write("a,b\n1,x\n"), name="mine")
    assert warehouse.sql("from mine").rows() == [(1, "x")]
    assert warehouse.sql("select * exclude (accession) from mine", snapshot=1).rows() == ROWS
    warehouse.verify()
    with warehouse.store.writing("remove") as writer:
        assert remove_annotations(writer, ["other", "mine"]) == ["mine"]
    assert "mine" not in warehouse.sql("show tables")["name"]
