import gzip
import json

import openpyxl
import polars as pl
import pytest
from Bio import SeqIO

from warehouse import BatchError, InputError
from warehouse.ingest.formats.proteins.chunks import read_proteins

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


GENES = (
    "GN   Name=aA; Synonyms=aB, aC; OrderedLocusNames=b1, JW1; ORFNames=F1.1;\nGN   and\n"
    "GN   Name=dA; Synonyms=dB; OrderedLocusNames=b2; ORFNames=F2.1;\n"
)
GENE_COLUMNS = {
    "": "aA aB aC b1 JW1 F1.1; dA dB b2 F2.1",
    "(primary)": "aA; dA",
    "(synonym)": "aB aC; dB",
    "(ordered locus)": "b1 JW1; b2",
    "(ORF)": "F1.1; F2.1",
}


@pytest.mark.parametrize("without", [(), ("",), ("(synonym)",), ("(primary)", "(synonym)")])
def test_gene_columns_give_what_the_flat_file_does(tmp_path, without):
    columns = {f"Gene Names {k}": cell for k, cell in GENE_COLUMNS.items() if k not in without}
    text = tsv(("Entry", "Sequence", *columns), ("P00001", "MKHLL", *columns.values()))
    flat = FLAT.replace("GN   Name=tesA; OrderedLocusNames=b0001;\n", GENES)
    for (row,) in (facts(tmp_path / "table", text), facts(tmp_path / "flat", flat)):
        assert row["gene_names"] == ["aA", "aB", "aC", "dA", "dB"]
        assert row["locus_tags"] == ["b1", "JW1", "F1.1", "b2", "F2.1"]


def test_cells_that_state_nothing(tmp_path):
    text = tsv(
        ("Entry", "Status", "Protein names", "Gene Names", "Organism (ID)", "PDB", "Sequence"),
        ("P00001", "cloned", "Lyase", "NA", "NA", "NA", "MKV"),
        ("P00002", "unreviewed", "Neuraminidase", "NA", "", "", "MKV"),
    )
    columns = ("is_reviewed", "gene_names", "locus_tags", "taxon_id", "pdb_ids")
    assert [tuple(map(row.get, columns)) for row in facts(tmp_path / "table", text)] == [
        (None, [], None, None, None),
        (False, ["NA"], None, None, None),
    ]


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        (FLAT.replace("Escherichia coli", "Escherichia\xa0coli"), FLAT),
        (json.dumps(JSON).replace("562", '"562"'), FLAT),
    ],
    ids=["no-break space", "number as text"],
)
def test_other_spellings(tmp_path, typed, clean):
    (tmp_path / "typed").write_bytes(typed.encode())
    assert facts(tmp_path / "typed") == facts(tmp_path / "clean", clean)


def inactive(accession, kind, *successors):
    reason = {"inactiveReasonType": kind, "mergeDemergeTo": successors}
    return {"entryType": "Inactive", "primaryAccession": accession, "inactiveReason": reason}


GONE = [inactive("Q00001", "DELETED"), inactive("Q00002", "DEMERGED", "P00002", "P00003")]
NAMED = ("Entry", "Protein names", "Sequence")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (
            json.dumps({"results": [GONE[0], JSON, GONE[1]]}),
            "Q00001 (deleted), Q00002 (demerged into P00002 and P00003)",
        ),
        (json.dumps([{"from": "Q00001", "to": GONE[0]}, {"to": JSON}]), "Q00001 (deleted)"),
        (
            tsv(
                NAMED,
                ("Q00001", "deleted", ""),
                ("P00001", "Deleted in tumours", "MKHLL"),
                ("Q00002", "Merged into P00002.", "NA"),
            ),
            "Q00001 (deleted), Q00002 (merged into P00002)",
        ),
        (
            tsv(("Entry", "Sequence"), ("P00001", "MKHLL"), ("Q00001", "")),
            "Q00001 (no sequence: deleted or merged)",
        ),
    ],
    ids=["json", "id mapping", "table", "table without names"],
)
def test_inactive_entries_are_named_and_the_others_stored(run, warehouse, tmp_path, text, named):
    (path := tmp_path / "download").write_text(text)
    result = run("ingest", "proteins", path)
    assert result.exit_code == 0 and f"left out {named}" in result.stderr
    assert warehouse.sql("select accession, sequence from proteins").rows() == [("P00001", "MKHLL")]


def test_a_file_of_inactive_entries_fails_alone(warehouse, tmp_path):
    for name, entry in (("gone.json", GONE[0]), ("live.json", JSON)):
        (tmp_path / name).write_text(json.dumps(entry))
    with pytest.raises(BatchError, match=r"gone.json: it holds no protein, only Q00001 \(deleted"):
        warehouse.ingest_proteins(tmp_path / "gone.json", tmp_path / "live.json")
    assert warehouse.sql("select accession from proteins").item() == "P00001"


@pytest.mark.parametrize(("name", "live"), [("inactive.json", "P36952"), ("noname.tsv", "P00513")])
def test_real_exports_with_a_deleted_entry(real_data, caplog, name, live):
    assert [row["accession"] for row in facts(real_data / "faults" / name)] == [live]
    assert "left out L2LWX2" in caplog.text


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
        (tsv(("Entry", "Sequence"), ("mine", ""), ("P00001", "MKV")), "mine has no sequence"),
        (tsv(("Entry", "Protein names", "Sequence"), ("P00001", "Lyase", "")), "has no sequence"),
        (json.dumps(JSON).replace("562", '"n/a"'), "entry 1 has 'n/a' where a whole number"),
        ("// saved\n" + json.dumps(JSON, indent=0), "malformed JSON"),
    ],
    ids=range(11),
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
