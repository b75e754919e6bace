import gzip
import json

import openpyxl
import polars as pl
import pytest
from Bio import SeqIO

from warehouse import InputError
from warehouse.ingest.proteins import read_proteins

FLAT = """\
ID   TEST_ECOLI              Reviewed;          5 AA.
AC   P00001;
DE   RecName: Full=Test kinase;
DE            EC=2.7.1.1;
GN   Name=tesA; OrderedLocusNames=b0001;
OS   Escherichia coli.
OC   Bacteria; Escherichia.
OX   NCBI_TaxID=562;
CC   -!- SUBUNIT: Homodimer. {ECO:0000269|PubMed:1}.
CC   -!- SUBCELLULAR LOCATION: Cytoplasm {ECO:0000269|PubMed:1}.
DR   PDB; 1E10; X-ray.
KW   Kinase.
FT   ACT_SITE        3
FT                   /note="Proton acceptor"
FT                   /evidence="ECO:0000269|PubMed:1"
FT   BINDING         4..5
FT                   /ligand="ATP"
FT                   /ligand_id="ChEBI:CHEBI:30616"
SQ   SEQUENCE   5 AA;
     MKHLL
//
"""
XML = """<uniprot xmlns="http://uniprot.org/uniprot"><entry dataset="Swiss-Prot">
<accession>P00001</accession><name>TEST_ECOLI</name>
<protein><recommendedName><fullName>Test kinase</fullName><ecNumber>2.7.1.1</ecNumber>
</recommendedName></protein>
<gene><name type="primary">tesA</name><name type="ordered locus">b0001</name></gene>
<organism><name>Escherichia coli</name><dbReference type="NCBI Taxonomy" id="562"/>
<lineage><taxon>Bacteria</taxon><taxon>Escherichia</taxon></lineage></organism>
<comment type="subunit"><text evidence="1">Homodimer.</text></comment>
<comment type="subcellular location"><subcellularLocation>
<location evidence="1">Cytoplasm</location></subcellularLocation></comment>
<dbReference type="PDB" id="1E10"/><keyword>Kinase</keyword>
<feature type="active site" description="Proton acceptor" evidence="1">
<location><position position="3"/></location></feature>
<feature type="binding site"><location><begin position="4"/><end position="5"/></location>
<ligand><name>ATP</name><dbReference type="ChEBI" id="CHEBI:30616"/></ligand></feature>
<evidence type="ECO:0000269" key="1"><source><dbReference type="PubMed" id="1"/></source></evidence>
<sequence>MKHLL</sequence></entry></uniprot>
"""
EVIDENCE = {"evidences": [{"evidenceCode": "ECO:0000269", "source": "PubMed", "id": "1"}]}
JSON = {
    "entryType": "UniProtKB reviewed (Swiss-Prot)",
    "primaryAccession": "P00001",
    "uniProtkbId": "TEST_ECOLI",
    "proteinDescription": {
        "recommendedName": {
            "fullName": {"value": "Test kinase"},
            "ecNumbers": [{"value": "2.7.1.1"}],
        }
    },
    "genes": [{"geneName": {"value": "tesA"}, "orderedLocusNames": [{"value": "b0001"}]}],
    "organism": {
        "scientificName": "Escherichia coli",
        "taxonId": 562,
        "lineage": ["Bacteria", "Escherichia"],
    },
    "comments": [
        {"commentType": "SUBUNIT", "texts": [{"value": "Homodimer"} | EVIDENCE]},
        {
            "commentType": "SUBCELLULAR LOCATION",
            "subcellularLocations": [{"location": {"value": "Cytoplasm"} | EVIDENCE}],
        },
    ],
    "uniProtKBCrossReferences": [{"database": "PDB", "id": "1E10"}],
    "keywords": [{"name": "Kinase"}],
    "features": [
        {
            "type": "Active site",
            "location": {"start": {"value": 3}, "end": {"value": 3}},
            "description": "Proton acceptor",
            **EVIDENCE,
        },
        {
            "type": "Binding site",
            "location": {"start": {"value": 4}, "end": {"value": 5}},
            "ligand": {"name": "ATP", "id": "ChEBI:CHEBI:30616"},
        },
    ],
    "sequence": {"value": "MKHLL"},
}
# The header since 2022, the header before, and the value.
COLUMNS = [
    ("Entry", "Entry", "P00001"),
    ("Entry Name", "Entry name", "TEST_ECOLI"),
    ("Reviewed", "Status", "reviewed"),
    ("Protein names", "Protein names", "Test kinase (EC 2.7.1.1) (Other name)"),
    ("Gene Names", "Gene names", "tesA"),
    ("Gene Names (ordered locus)", "Gene names  (ordered locus )", "b0001"),
    ("Organism", "Organism", "Escherichia coli"),
    ("Organism (ID)", "Organism ID", "562"),
    (
        "Taxonomic lineage",
        "Taxonomic lineage (ALL)",
        "cellular organisms (no rank), Bacteria (domain), Escherichia (genus)",
    ),
    ("Subunit structure", "Subunit structure [CC]", "SUBUNIT: Homodimer. {ECO:0000269|PubMed:1}."),
    (
        "Subcellular location [CC]",
        "Subcellular location [CC]",
        "SUBCELLULAR LOCATION: Cytoplasm {ECO:0000269|PubMed:1}.",
    ),
    ("PDB", "Cross-reference (PDB)", "1E10;"),
    ("Keywords", "Keywords", "Kinase"),
    (
        "Active site",
        "Active site",
        'ACT_SITE 3; /note="Proton acceptor"; /evidence="ECO:0000269|PubMed:1"',
    ),
    ("Binding site", "Binding site", 'BINDING 4..5; /ligand="ATP"; /ligand_id="ChEBI:CHEBI:30616"'),
    ("Sequence", "Sequence", "MKHLL"),
]
NEW, OLD, VALUES = zip(*COLUMNS, strict=True)


def tsv(*rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def facts(path, text=None):
    if text is not None:
        path.write_text(text)
    ignored = ["origin", "content_hash", "line", "secondary_accessions"]
    return read_proteins(path).drop_columns(ignored).to_pylist()


@pytest.mark.parametrize(
    "text",
    [XML, json.dumps(JSON), json.dumps({"results": [JSON]}), tsv(NEW, VALUES), tsv(OLD, VALUES)],
    ids=["xml", "json", "page", "new columns", "old columns"],
)
def test_each_format_says_what_the_flat_file_does(tmp_path, text):
    assert facts(tmp_path / "download", text) == facts(tmp_path / "flat", FLAT)


def test_excel_export(tmp_path):
    book = openpyxl.Workbook()
    for row in (NEW, VALUES):
        book.active.append(row)
    book.save(tmp_path / "export.xlsx")
    assert facts(tmp_path / "export.xlsx") == facts(tmp_path / "flat", FLAT)


def test_old_features_and_unstated_ec(tmp_path):
    features = "ACT_SITE 2 2 Nucleophile. {ECO:0000250}.; ACT_SITE 4 4"
    text = tsv(("Entry", "Active site", "Sequence"), ("P00001-2", features, "MKHLL"))
    (row,) = facts(tmp_path / "export.tsv", text)
    assert (row["accession"], row["ec"]) == ("P00001-2", None)
    found = [(f["first_position"], f["description"]) for f in row["features"]]
    assert found == [(2, "Nucleophile"), (4, None)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (XML[:400], "truncated or malformed XML"),
        (XML.replace("<sequence>MKHLL</sequence>", ""), "no sequence"),
        (XML.replace(' id="1E10"', ""), "is not a whole UniProtKB entry: it has no 'id'"),
        (json.dumps(JSON)[:400], "truncated or malformed JSON"),
        ('{"messages": []}', "not a whole UniProtKB entry"),
        (tsv(NEW[:-1], VALUES[:-1]), "no Sequence column"),
        (tsv(("Entry", "Sequence"), ("P00001", "M" * 100_001)), "past the limit of 100,000"),
    ],
    ids=range(7),
)
def test_bad_files(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        facts(tmp_path / "download", text)


def test_real_xml_agrees_with_biopython(real_data):
    path = real_data / "proteins" / "other_formats" / "uniprot_rs_sample.xml.gz"
    with gzip.open(path) as stream:
        records = list(SeqIO.parse(stream, "uniprot-xml"))
    assert len(records) == 250
    for row, record in zip(facts(path), records, strict=True):
        assert (row["accession"], row["entry_name"]) == (record.id, record.name)
        assert (row["sequence"], row["name"]) == (str(record.seq), record.description)
        # Biopython drops a subgenus that is named as its genus.
        assert list(dict.fromkeys(row["lineage"])) == record.annotations["taxonomy"]
        assert row["keywords"] == record.annotations.get("keywords", [])
        for text in record.annotations.get("comment_subunit", []):
            assert text in row["subunit_text"]
        active = [f.location.end for f in record.features if f.type == "active site"]
        assert [f["last_position"] for f in row["features"] if f["kind"] == "ACT_SITE"] == active


def test_real_exports(real_data):
    folder = real_data / "proteins" / "other_formats"
    (serpin,) = facts(folder / "P36952.json.gz")
    assert (serpin["name"], serpin["length"]) == ("Serpin B5", 375)
    path = folder / "bsubtilis_uniprot_2018.tsv.gz"
    table = pl.read_csv(path, separator="\t", quote_char=None, infer_schema=False)
    expected = [(e, int(n), ec) for e, n, ec in table.select("Entry", "Length", "EC number").rows()]
    assert [
        (r["accession"], r["length"], "; ".join(r["ec"]) or None) for r in facts(path)
    ] == expected
    with pytest.raises(InputError, match="no Sequence column"):
        facts(folder / "noseq_hpylori.xlsx")
