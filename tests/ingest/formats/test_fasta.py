import pytest

from warehouse import InputError
from warehouse.ingest.formats.proteins.chunks import read_proteins
from warehouse.ingest.formats.proteins.fasta_headers import accession_in
from warehouse.ingest.formats.proteins.sequences import MAX_RESIDUES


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


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (
            "1A0J_1|Chains A, B, C, D|TRYPSIN|Salmo salar (8030)",
            ("1A0J_1", "TRYPSIN", "Salmo salar", 8030),
        ),
        (
            "2RH1_1|Chain A[auth R]|Receptor, lysozyme|Homo sapiens (9606), Phage T4 (10665)",
            ("2RH1_1", "Receptor, lysozyme", "Homo sapiens", 9606),
        ),
        (
            "1ABC_2|Chain B|DNA ligase|Escherichia coli (strain K12) (83333)",
            ("1ABC_2", "DNA ligase", "Escherichia coli (strain K12)", 83333),
        ),
        ("1ABC_3|Chain C|Peptide|null", ("1ABC_3", "Peptide", None, None)),
        ("1ABC_3|Chain C|Peptide|", ("1ABC_3", "Peptide", None, None)),
        ("1A0J:A|PDBID|CHAIN|SEQUENCE", ("1A0J_A", None, None, None)),
        ("pdb|1a0j|A B C D", ("1a0j_A", None, None, None)),
        ("pdb|1HHO|B Chain B, Dismutase [Mn]", ("1HHO_B", "Dismutase [Mn]", None, None)),
        ("101m_A mol:protein length:154  MYOGLOBIN", ("101m_A", "MYOGLOBIN", None, None)),
        (
            "gi|4507149|ref|NP_000445.1| dismutase [Cu-Zn] [Homo sapiens]",
            ("NP_000445.1", "dismutase [Cu-Zn]", "Homo sapiens", None),
        ),
        (
            "WP_000000001.1 lyase [[Clostridium] scindens]",
            ("WP_000000001.1", "lyase", "[Clostridium] scindens", None),
        ),
        ("gb|AAA24053.1| lyase", ("AAA24053.1", "lyase", None, None)),
        ("pir||GBEC lyase", ("GBEC", "lyase", None, None)),
        (
            "gi|114939|sp|P00722.2|BGAL_ECOLI RecName: Full=Lactase; Short=Lac",
            ("P00722", "Lactase", None, None),
        ),
        ("design_1|round 2 [best]", ("design_1|round", "2 [best]", None, None)),
    ],
)
def test_headers_of_the_pdb_and_ncbi(read, header, expected):
    (row,) = read(f">{header}\nMKV\n")
    assert (row["accession"], row["name"], row["organism"], row["taxon_id"]) == expected
    assert accession_in(header.split()[0]) == row["accession"]


def test_the_nucleic_acids_of_a_pdb_entry_are_left_out(read, caplog):
    short = ">1ABC_1|Chain A|DNA (5'-D(*GP*AP*TP*C)-3')|null\nGATC\n"
    text = short + ">1ABC_2|Chain B|DNA ligase|\nMKV\n>1abc_C mol:na length:24  X\n" + "ACGU" * 6
    assert [row["accession"] for row in read(text)] == ["1ABC_2"]
    assert "left out 1ABC_1, 1abc_C (DNA or RNA; 2 in all)" in caplog.text
    with pytest.raises(InputError, match="no protein, only 1ABC_1"):
        read(short)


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
