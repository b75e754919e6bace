import pytest

from warehouse import BatchError, WarehouseError


@pytest.fixture
def ingest(warehouse, tmp_path):
    def ingest(rows, *more, header="accession,subunits,sequence", dataset="mine", replace=False):
        path = tmp_path / "labels.csv"
        path.write_text(f"{header}\n{rows}\n")
        return warehouse.ingest_labels(path, *more, dataset=dataset, replace=replace)

    return ingest


def labels(warehouse):
    return warehouse.sql("select accession, subunits from oligomer_labels order by all").rows()


def test_spreadsheet_forms_and_repeats(warehouse, ingest):
    rows = "a;2.0;mkv*\nb;Homotetramer;NA\nb;Homo-4-mer;NA\na;2;MKV\nc;monomer;MW"
    assert ingest(rows, header="My table\nEntry;Subunits;Sequence").added == 3
    assert labels(warehouse) == [("a", 2), ("b", 4), ("c", 1)]
    assert warehouse.sql("select sequence from proteins").rows() == [("MKV",), ("MW",)]


def test_a_part_of_a_mixed_complex_has_no_number(warehouse, ingest):
    rows = "a,Heterodimer,MKV\nb,hetero-oligomer,MW\nc,Mixed complex,MF\nd,hetero-24-mer,MY"
    assert ingest(rows).added == ingest(rows).unchanged == 4
    assert labels(warehouse) == [(name, None) for name in "abcd"]
    with pytest.raises(BatchError, match="a has different"):
        ingest("a,heterodimer,MKV\na,2,MKV")


def test_same_tables_again_change_nothing(warehouse, ingest):
    for _ in range(2):
        ingest("a,2,MKV")
        batch = ingest("a,4,MKV,E. coli", header="id,subunits,sequence,organism", dataset="other")
    assert batch.unchanged == 1
    assert warehouse.store.snapshot_numbers() == [1, 2]


def test_labels_are_added_unless_replaced(warehouse, ingest):
    ingest("a,2,MKV\nb,2,MW\nc,3,MF")
    batch = ingest("b,4,\nc,3,\nd,6,MY")
    assert (batch.added, batch.changed, batch.unchanged) == (1, 1, 1)
    assert labels(warehouse) == [("a", 2), ("b", 4), ("c", 3), ("d", 6)]
    ingest("z,1,MA", dataset="other")
    ingest("b,4,", replace=True)
    assert labels(warehouse) == [("b", 4), ("z", 1)]


def test_replace_drops_nothing_when_a_file_fails(warehouse, ingest, tmp_path):
    ingest("a,2,MKV")
    with pytest.raises(BatchError, match="no such file"):
        ingest("b,4,MW", tmp_path / "missing.csv", replace=True)
    assert labels(warehouse) == [("a", 2), ("b", 4)]


def test_label_without_a_sequence_is_reported(ingest, caplog):
    ingest("a,2,MKV\nb,2,")
    assert "no sequence is stored for b (1 in all)" in caplog.text


def test_dataset_changes_its_own_sequences_but_not_those_of_another(warehouse, ingest, caplog):
    ingest("1,2,MKV\nP00001,2,MAA")
    ingest("1,2,MKI")
    with pytest.raises(BatchError, match="1 has another sequence in the dataset mine"):
        ingest("1,4,MWW", dataset="other")
    assert ingest("P00001,4,MAAA", dataset="other").added == 1
    assert "kept the stored sequence of P00001" in caplog.text
    assert warehouse.sql("select sequence from proteins order by 1").rows() == [("MAA",), ("MKI",)]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,2,MKV\na,4,MKV", "different numbers of subunits at line 2 and at line 3"),
        ("a,2,MKV\na,2,MKI", "different sequences at line 2 and at line 3"),
        ("a,2,MKV\nb,0,MW", "line 3: subunits is '0'"),
        ("a,oligomer,MKV", "must be a whole number"),
        ("a,2,MK-V", "line 2: a has a gap"),
        ("NA,2,MKV", "the id of a protein"),
        ("a,2,MKV\nTotal,2,", "line 3: accession is 'Total'"),
    ],
)
def test_bad_table_stores_nothing(warehouse, ingest, rows, cause):
    with pytest.raises(BatchError, match=cause):
        ingest(rows)
    assert labels(warehouse) == []
    assert warehouse.sql("from proteins").is_empty()


def test_dataset_needs_a_name(ingest):
    with pytest.raises(WarehouseError, match="needs a name"):
        ingest("a,2,MKV", dataset=" ")


def test_labels_may_name_a_protein_as_its_fasta_header_does(warehouse, tmp_path):
    name = "gi|1|ref|NP_000001.1|"
    (fasta := tmp_path / "a.fasta").write_text(f">{name} lyase\nMKV\n")
    (table := tmp_path / "a.csv").write_text(f"accession,subunits\n{name},2\n")
    warehouse.ingest_proteins(fasta)
    warehouse.ingest_labels(table, dataset="mine")
    warehouse.ingest_annotations(table, name="mine")
    for view in ("oligomer_labels", "mine"):
        query = f"select accession, subunits from {view} join proteins using (accession)"
        assert warehouse.sql(query).rows() == [("NP_000001.1", 2)]
