import gzip
import io
import re
from datetime import date

import pytest
from Bio import SwissProt

from warehouse import InputError
from warehouse.ingest.formats.proteins import chunks as proteins
from warehouse.ingest.formats.proteins.chunks import read_proteins
from warehouse.ingest.formats.proteins.swissprot import FEATURE_KINDS

CURRENT = """\
ID   TEST_ECOLI              Reviewed;          12 AA.
AC   P00001; Q00002;
AC   Q00003;
DT   21-JUL-1986, integrated into UniProtKB/Swiss-Prot.
DT   02-APR-2025, entry version 43.
DE   RecName: Full=Test kinase {ECO:0000305};
DE            EC=2.7.1.- {ECO:0000269|PubMed:1};
DE   Includes:
DE     RecName: Full=Test lyase;
DE              EC=4.1.1.n1;
DE   Flags: Precursor; Fragment;
GN   Name=tesA {ECO:0000303|PubMed:1,
GN   ECO:0000303|PubMed:2}; Synonyms=yaaA, yaaB; OrderedLocusNames=b0001, JW0001;
GN   and
GN   Name=tesB; ORFNames=F54D5.7;
OS   Escherichia coli
OS   (strain K12).
OC   Bacteria; Pseudomonadati;
OC   Escherichia.
OX   NCBI_TaxID=83333 {ECO:0000313|EMBL:X1};
RN   [1]
RT   "EC 9.9.9.9 is no part of the name.";
CC   -!- SUBUNIT: Forms homo-
CC       and heterodimers. {ECO:0000255|HAMAP-
CC       Rule:MF_00001}.
CC   -!- SUBUNIT: [Isoform 2]: Monomer.
CC   -!- SUBCELLULAR LOCATION: Cytoplasm {ECO:0000305}.
CC   ---------------------------------------------------------------------------
DR   PDB; 1E10; X-ray; 2.00 A; A=1-12.
DR   PDBsum; 1ABC; -.
KW   Cytoplasm {ECO:0000305}; Kinase.
FT   CHAIN           1..12
FT   ACT_SITE        3
FT                   /note="Proton
FT                   acceptor"
FT                   /evidence="ECO:0000269|PubMed:1,
FT                   ECO:0000305"
FT   BINDING         P00001-2:<4..6
FT                   /ligand="Zn(2+)"
FT                   /ligand_id="ChEBI:CHEBI:29105"
FT   SIGNAL          1..?
SQ   SEQUENCE   12 AA;  1000 MW;  0000000000000000 CRC64;
     MKHLLDEAWY RS
//
"""

RELEASE_34 = """\
ID   OLD_BACSU      STANDARD;      PRT;     5 AA.
AC   P00009;
DT   01-NOV-1995 (REL. 32, LAST ANNOTATION UPDATE)
DE   OLD LYASE (EC
DE   4.1.1.1) (OLDASE) (FRAGMENT).
GN   (OLDA OR L(1)2) AND OLDB.
OS   BACILLUS SUBTILIS.
OC   PROKARYOTA; FIRMICUTES.
CC   -!- SUBUNIT: HOMOTETRAMER (BY SIMILARITY).
DR   PDB; 1NRC; 31-JAN-94.
FT   ACT_SITE      2      2       BY SIMILARITY.
FT   METAL         ?     >4       ZINC
FT                                (CATALYTIC). {ECO:0000250}.
FT   BINDING       5      5
SQ   SEQUENCE   5 AA;  500 MW;  5700778 CN;
     MKHLX
//
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "entries.dat"
        path.write_bytes(text.encode())
        return read_proteins(path).to_pylist()

    return read


def places(row):
    return [(f["kind"], f["first_position"], f["last_position"]) for f in row["features"]]


def test_current_layout(read):
    (row,) = read(CURRENT)
    expected = {
        "accession": "P00001",
        "secondary_accessions": ["Q00002", "Q00003"],
        "name": "Test kinase",
        "is_reviewed": True,
        "is_fragment": True,
        "revised_on": date(2025, 4, 2),
        "ec": ["2.7.1.-", "4.1.1.n1"],
        "gene_names": ["tesA", "yaaA", "yaaB", "tesB"],
        "locus_tags": ["b0001", "JW0001", "F54D5.7"],
        "organism": "Escherichia coli (strain K12)",
        "taxon_id": 83333,
        "subunit_text": "Forms homo- and heterodimers. {ECO:0000255|HAMAP-Rule:MF_00001}.\n"
        "[Isoform 2]: Monomer.",
        "location": "Cytoplasm {ECO:0000305}.",
        "pdb_ids": ["1e10"],
        "keywords": ["Cytoplasm", "Kinase"],
        "sequence": "MKHLLDEAWYRS",
    }
    assert {key: row[key] for key in expected} == expected
    assert places(row) == [("ACT_SITE", 3, 3), ("BINDING", 4, 6), ("SIGNAL", 1, None)]
    site, binding, _ = row["features"]
    assert site["description"] == "Proton acceptor"
    assert site["evidence"] == ["ECO:0000269|PubMed:1", "ECO:0000305"]
    assert (binding["isoform"], binding["ligand_id"]) == ("P00001-2", "CHEBI:29105")


def test_release_34_layout(read):
    (row,) = read(RELEASE_34)
    assert (row["name"], row["ec"], row["is_fragment"]) == ("OLD LYASE", ["4.1.1.1"], True)
    assert row["gene_names"] == ["OLDA", "L(1)2", "OLDB"]
    assert (row["taxon_id"], row["lineage"]) == (None, ["PROKARYOTA", "FIRMICUTES"])
    assert (row["subunit_text"], row["pdb_ids"]) == ("HOMOTETRAMER (BY SIMILARITY).", ["1nrc"])
    assert places(row) == [("ACT_SITE", 2, 2), ("METAL", None, 4), ("BINDING", 5, 5)]
    assert [f["description"] for f in row["features"]] == [
        "BY SIMILARITY",
        "ZINC (CATALYTIC)",
        None,
    ]


@pytest.mark.parametrize("ending", ["\r\n", "\r", "  \n"])
def test_line_endings_change_nothing(read, ending):
    text = CURRENT + RELEASE_34
    assert read("\ufeff" + text.replace("\n", ending)) == read(text)


@pytest.mark.parametrize("size", [7, 100, len(CURRENT), len(CURRENT) + 2])
def test_chunk_size_changes_nothing(read, monkeypatch, size):
    text = (CURRENT + RELEASE_34) * 3
    whole = read(text)
    monkeypatch.setattr(proteins, "CHUNK_CHARACTERS", size)
    assert read(text) == whole
    assert whole[1]["line"] == CURRENT.count("\n") + 1


def test_every_truncation_is_refused(read):
    for end in range(len(RELEASE_34) - 1):
        with pytest.raises(InputError):
            read(RELEASE_34[:end])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "the file is empty"),
        (RELEASE_34[:-3] + CURRENT, "line 1: OLD_BACSU is truncated"),
        (RELEASE_34 + CURRENT[:-10], "line 18: TEST_ECOLI is truncated"),
        (RELEASE_34.replace("MKHLX", "MKH"), "has 3 residues, but its SQ line says 5"),
        (RELEASE_34.replace("AC   P00009;\n", ""), "has no AC line"),
        (RELEASE_34.replace("NOV", "XYZ"), "DT line with no date"),
        (CURRENT + "Error encountered when streaming data.", "text that is no entry"),
        (RELEASE_34 + CURRENT.partition("\n")[2], "text that is no entry"),
        ("ID   X56734; SV 1; linear; mRNA; STD; PLN; 1859 BP.\n//\n", "EMBL nucleotide"),
        ("<html></html>", "it is XML"),
    ],
)
def test_bad_files_get_their_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_endless_entry_is_refused(read, monkeypatch):
    monkeypatch.setattr(proteins, "CHUNK_CHARACTERS", 100)
    monkeypatch.setattr(proteins, "MAX_ENTRY_CHARACTERS", 500)
    with pytest.raises(InputError, match="past the limit"):
        read(CURRENT)


def bare(text):
    return re.sub(r"\s|\{ECO[^}]*\}", "", text)


def compare_with_biopython(path):
    """The number of entries that Biopython can read, all of which must agree."""
    texts = re.findall(r"^ID   .*?^//", gzip.decompress(path.read_bytes()).decode(), re.M | re.S)
    compared = 0
    for row, text in zip(read_proteins(path).to_pylist(), texts, strict=True):
        try:
            record = SwissProt.read(io.StringIO(text + "\n"))
        except (ValueError, AssertionError):
            continue
        compared += 1
        assert [row["accession"], *row["secondary_accessions"]] == record.accessions
        assert (row["entry_name"], row["sequence"]) == (record.entry_name, record.sequence)
        assert bare(row["organism"]) == bare(record.organism).removesuffix(".")
        assert row["lineage"] == record.organism_classification
        assert str(row["taxon_id"]) == [*record.taxonomy_id, "None"][0]
        assert bare("".join(row["keywords"])) == bare("".join(record.keywords))
        assert row["name"].split()[0] in record.description
        pdb_ids = {ref[1].lower() for ref in record.cross_references if ref[0] == "PDB"}
        assert set(row["pdb_ids"]) == pdb_ids
        for column, topic in [("subunit_text", "SUBUNIT:"), ("location", "SUBCELLULAR LOCATION:")]:
            comments = [c.removeprefix(topic) for c in record.comments if c.startswith(topic)]
            assert "".join((row[column] or "").split()) == "".join("".join(comments).split())
        features = [feature for feature in record.features if feature.type in FEATURE_KINDS]
        for (kind, first, last), feature in zip(places(row), features, strict=True):
            assert kind == feature.type
            assert first is None or first == feature.location.start + 1
            assert last is None or last == feature.location.end
    return compared


def test_sample_agrees_with_biopython(sample):
    assert compare_with_biopython(sample / "proteins.dat.gz") >= 50


def test_real_files_agree_with_biopython(real_data):
    assert sum(map(compare_with_biopython, real_data.glob("proteins/flat/*"))) >= 1_570


def test_real_old_layouts(real_data):
    paths = list(real_data.glob("proteins/old_layout/*"))
    rows = [row for path in paths for row in read_proteins(path).to_pylist()]
    assert len(rows) == 19
    assert all(row["name"] and row["organism"] and row["lineage"] for row in rows)
