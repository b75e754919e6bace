import pytest

from warehouse import InputError
from warehouse.ingest.proteins import read_proteins
from warehouse.ingest.sequences import MAX_RESIDUES


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "proteins.fasta"
        path.write_bytes(text.encode())
        return read_proteins(path).to_pylist()

    return read


def test_uniprot_header(read):
    header = ">tr|A0A0B4-2|A0_ECOLI Lyase (Fragment) OS=Escherichia coli (K12) OX=83333 GN=lyA PE=1"
    (row,) = read(header + "\nMKV\n")
    assert (row["accession"], row["entry_name"], row["name"]) == ("A0A0B4-2", "A0_ECOLI", "Lyase")
    assert (row["is_reviewed"], row["is_fragment"], row["gene_names"]) == (False, True, ["lyA"])
    assert (row["organism"], row["taxon_id"]) == ("Escherichia coli (K12)", 83333)


def test_plain_records_as_people_write_them(read):
    rows = read("; notes\n\n>gi|1|a  my > protein\r\nmk v\r\n;note\r\nLXub*\r\n\r\n> 1e10\nMZ")
    assert [(r["accession"], r["name"], r["sequence"], r["line"]) for r in rows] == [
        ("gi|1|a", "my > protein", "MKVLXUB", 3),
        ("1e10", None, "MZ", 8),
    ]


def test_repeats_of_alanine_and_threonine_are_protein(read):
    assert read(">antifreeze\n" + "AAT" * 20)[0]["length"] == 60


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (">a\nMKV\n>b\n", "line 3: b has no sequence"),
        (">\nMKV\n", "has no id"),
        (">a\nMK-V\n", "as in an alignment"),
        ("CLUSTAL W\n\na MK-V\n", "Clustal alignment"),
        ("# STOCKHOLM 1.0\na MK-V\n//\n", "Stockholm alignment"),
        (">a\nMKV\n>b\n" + "acgtn" * 9, "b is a nucleotide sequence"),
        (">a\n" + "ACGU" * 9, "nucleotide sequence"),
        (">a\nMK*V\n", "stop .* position 3"),
        (">a\nMKß\n", "'ß' at position 3"),
        ("MKVLA\n", "not FASTA"),
        pytest.param(">a\n" + "M" * (MAX_RESIDUES + 1), "limit of 100,000", id="long sequence"),
        pytest.param(">" + "a" * 300 + "\nMKV", "the id is past the limit", id="long id"),
    ],
)
def test_bad_files_get_their_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
