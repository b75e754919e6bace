import gzip

import pytest

from warehouse import BatchError, Warehouse
from warehouse.ingest.formats.proteins import chunks as reading
from warehouse.ingest.loading import proteins as loading
from warehouse.ingest.loading import staging

ENTRY = """\
ID   TEST_ECOLI              Reviewed;           5 AA.
AC   P00001;
DT   02-APR-2020, entry version 4.
CC   -!- SUBUNIT: Homodimer.
FT   ACT_SITE        3
SQ   SEQUENCE   5 AA;  500 MW;  0000000000000000 CRC64;
     MKHLL
//
"""
LATER_ENTRY = ENTRY.replace("2020", "2024").replace("FT   ACT_SITE        3\n", "")


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def test_second_ingest_changes_nothing(warehouse, sample):
    added = warehouse.ingest_proteins(sample / "proteins.dat.gz").added
    again = warehouse.ingest_proteins(sample / "proteins.dat.gz")
    assert (again.added, again.changed, again.unchanged) == (0, 0, added)
    assert warehouse.store.snapshot_numbers() == [1]


def test_many_chunks_workers_and_files_give_the_same_rows(warehouse, sample, tmp_path, monkeypatch):
    warehouse.ingest_proteins(sample / "proteins.dat.gz")
    monkeypatch.setattr(reading, "CHUNK_CHARACTERS", 50_000)
    monkeypatch.setattr(loading, "MIN_PARALLEL_CHUNKS", 0)
    monkeypatch.setattr(loading, "PROTEINS_PER_FILE", 16)
    monkeypatch.setattr(staging, "RUN_BYTES", 30_000)
    monkeypatch.setattr(staging, "PAGE_ENTRIES", 5)
    parallel = Warehouse(tmp_path / "parallel", jobs=2)
    parallel.ingest_proteins(sample / "proteins.dat.gz")
    for query in ("from proteins order by 1", "from protein_features order by 1, 2"):
        assert parallel.sql(query).rows() == warehouse.sql(query).rows() != []


def test_revision_takes_its_old_features_away(warehouse, write):
    warehouse.ingest_proteins(write("a.dat", ENTRY))
    assert warehouse.sql("select first_position from protein_features").item() == 3
    assert warehouse.ingest_proteins(write("a.dat", LATER_ENTRY)).changed == 1
    assert warehouse.sql("from protein_features").is_empty()


@pytest.mark.parametrize("order", [1, -1])
def test_richest_and_newest_repeat_wins(warehouse, write, order):
    paths = [write("a.fa", ">P00001\nMKHLL"), write("b.dat", LATER_ENTRY), write("c.dat", ENTRY)]
    assert warehouse.ingest_proteins(*paths[::order]).added == 1
    assert warehouse.sql("select year(revised_on) from proteins").item() == 2024


@pytest.mark.parametrize("sequence", ["MKHLL", "MKHLW"])
def test_bare_sequences_never_wipe_annotation(warehouse, write, caplog, sequence):
    warehouse.ingest_proteins(write("a.dat", ENTRY))
    warehouse.ingest_proteins(write("a.fa", f">sp|P00001|TEST_ECOLI\n{sequence}"))
    table = write("a.csv", f"accession,subunits,sequence\nP00001,2,{sequence}\n")
    warehouse.ingest_labels(table, dataset="mine")
    rows = warehouse.sql("select sequence, subunit_text from proteins").rows()
    assert rows == [("MKHLL", "Homodimer.")]
    assert caplog.text.count("kept the stored sequence of P00001") == 2 * (sequence != "MKHLL")


def test_entry_enriches_a_bare_sequence(warehouse, write):
    warehouse.ingest_proteins(write("a.fa", ">P00001\nMKHLL"))
    assert warehouse.ingest_proteins(write("a.dat", ENTRY)).changed == 1
    assert warehouse.sql("select subunit_text from proteins").item() == "Homodimer."


def test_two_sequences_for_one_accession_are_both_named(warehouse, write):
    first, second = write("a.fa", ">x\nMKV\n>y\nMW"), write("b.fa", ">z\nMF\n>x\nMKI")
    with pytest.raises(BatchError) as caught:
        warehouse.ingest_proteins(first, second, write("c.fa", ">ok\nMA\n>ok\nma*"))
    message = f"{first}: x has different sequences at line 1 and at line 3 of {second}"
    assert message in str(caught.value)
    assert len(caught.value.failures) == 2
    assert warehouse.sql("select accession from proteins").rows() == [("ok",)]


def test_bad_files_store_nothing_and_spare_the_rest(warehouse, write, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "CHUNK_CHARACTERS", 64)
    warehouse.ingest_proteins(write("old.fa", ">p0\nMW"))
    records = "".join(f">p{number}\nMKV\n" for number in range(500))
    (tmp_path / "cut.fa.gz").write_bytes(gzip.compress(records.encode())[:-20])
    write("late.fa", records + ">bad\nM-K\n" + ">worse\nM1\n" * 20)
    write("empty.fa", "")
    write("good.fa", ">good\nMKV")
    names = ["cut.fa.gz", "empty.fa", "late.fa", "missing.fa", "good.fa"]
    with pytest.raises(BatchError):
        warehouse.ingest_proteins(*(tmp_path / name for name in names))
    causes = warehouse.sql("select cause from ingest_errors order by path")["cause"]
    for cause, words in zip(causes, ["truncated", "empty", "line 1001", "no such"], strict=True):
        assert words in cause
    rows = warehouse.sql("select accession, sequence from proteins order by 1").rows()
    assert rows == [("good", "MKV"), ("p0", "MW")]
