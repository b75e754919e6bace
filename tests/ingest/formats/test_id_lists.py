import openpyxl
import pytest

from warehouse import InputError
from warehouse.ingest.formats.id_lists import PDB_COLUMNS, UNIPROT_COLUMNS, read_ids


@pytest.mark.parametrize(
    "text",
    [
        "1abc, 1e10;3sn6",
        "# PDB ids, from 2019\n1abc  # best\n1e10\t3sn6\n",
        '"1abc","1e10","3sn6"\n',
        "```\n1abc\n1e10\n3sn6\n```\n",
        "ids\n1abc,1e10\n3sn6\n",
        "Report of 2024\n\nPdb Id\n1abc\n1e10\n3sn6\n",
        "sep=,\nid,PDB code,year\n1,1abc,2019\n2,1e10; 3sn6,2020\n3,NA,2021\n",
        "pdb year\n1abc 2019\n1e10 2020\n3sn6 2021\n",
        '"pdb"\n"1" "1abc"\n"2" "1e10"\n"3" "3sn6"\n',
    ],
)
def test_lists_and_tables(tmp_path, text):
    (path := tmp_path / "ids.txt").write_text(text)
    assert read_ids(path, PDB_COLUMNS) == ["1abc", "1e10", "3sn6"]


def test_each_kind_of_id_has_its_column(tmp_path):
    book = openpyxl.Workbook()
    for row in (("Entry", "PDB"), ("P00001", "1ABC;2ABC;")):
        book.active.append(row)
    book.save(path := tmp_path / "export.xlsx")
    assert read_ids(path, PDB_COLUMNS) == ["1ABC", "2ABC"]
    assert read_ids(path, UNIPROT_COLUMNS) == ["P00001"]


def test_prose_is_no_list(tmp_path):
    (path := tmp_path / "notes.txt").write_text("The best of them all was 1abc, by far.\n")
    with pytest.raises(InputError, match="not a list of ids"):
        read_ids(path, PDB_COLUMNS)
