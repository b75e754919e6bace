"""What `scan` takes, and how it shows its rows."""

import gzip
import re
import shutil

import builders
import pytest
from written import Written

from warehouse import BatchError

LYSOZYME = "P00720"


@pytest.mark.parametrize("name", ["a.faa", "A.FASTA.gz", "a.txt", "sequence", "folder/a.fa"])
def test_fasta_by_any_name(demo, curated, tmp_path, name):
    letters = curated[LYSOZYME]["Sequence"].lower()
    text = f"\ufeff\r\n>sp|Q00001|LYS_T4 Lysozyme\r\n{letters}*\r\n".encode()
    (path := tmp_path / name).parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress(text) if name.endswith(".gz") else text)
    rows = demo.scan(tmp_path / name.partition("/")[0])
    assert rows.select("structure_id", "ec").rows() == [("Q00001", "3.2.1.17")]


def test_a_predictors_input_beside_its_models_is_left_alone(demo, curated, fasta):
    path = fasta("job/input.fasta", lysozyme=curated[LYSOZYME]["Sequence"])
    shutil.copy(builders.TRYPSIN, path.parent)
    assert demo.scan(path.parent)["structure_id"].to_list() == ["1a0j_A"]


def test_a_bad_file_is_named_and_the_others_are_answered(demo, curated, fasta, tmp_path):
    good, genes = fasta(lysozyme=curated[LYSOZYME]["Sequence"]), fasta("genes.fa", gene="ACGT" * 40)
    (tmp_path / "empty.fasta").touch()
    with pytest.raises(
        BatchError, match=r"(?s)empty\.fasta: the file is empty.*genes\.fa"
    ) as caught:
        demo.scan(tmp_path / "empty.fasta", good, genes, "1a0j_A")
    assert caught.value.rows["structure_id"].to_list() == ["1a0j_A", "lysozyme"]


@pytest.mark.parametrize("count", [3, 30])
def test_the_table_leads_with_the_name_and_breaks_no_residue(demo, run, count):
    paths = sorted(builders.STRUCTURES.glob("1[c-o]*"))[:count]
    lines = run("scan", *paths, store=demo.store.root).stdout.splitlines()
    assert lines[0].startswith("enzyme_name") and max(map(len, lines)) <= 100
    printed = re.findall(r"\b[A-Z]{3} \d+[A-Z]? [A-Z]\b", "\n".join(lines))
    assert set(printed) >= {
        label for text in demo.scan(paths)["residues"] for label in text.split(", ")
    }


def test_the_report_has_rows_without_a_match_too(demo, curated, fasta, tmp_path):
    path = fasta(lysozyme=curated[LYSOZYME]["Sequence"])
    demo.scan(path, "1a0j_A", "1mza_A", report=tmp_path / "r.html", superposed=tmp_path / "s")
    page = Written(tmp_path / "r.html").tables["Enzymes"]
    assert all(
        text in str(page.listed) for text in ("Lysozyme", "Trypsin", "nucleophile SER 195 A is ALA")
    )
    assert (len(page.scenes), len(list(tmp_path.glob("s/*_site.cif")))) == (2, 1)
