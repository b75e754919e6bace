"""What analysts expect to join on: genes, organisms, mutations, and numbers that sort."""

import builders
import pytest

from warehouse import BatchError
from warehouse.ingest.loading import proteins

PROTEINS = """\
Entry	Entry Name	Gene Names	Organism	Organism (ID)	Sequence
P00509	AAT_ECOLI	aspC b0928	Escherichia coli (strain K12)	83333	MFENITAAPA
Q8XDF3	AAT_ECO57	aspC	Escherichia coli O157:H7	83334	MFENITAAPC
P44425	AAT_HAEIN	aspC	Haemophilus influenzae	71421	MFEHIKAAPA
P04693	TYRB_ECOLI	tyrB aspC	Escherichia coli (strain K12)	83333	MFQKVDAYAG
P17735	ATTY_HUMAN	TAT	Homo sapiens (Human)	9606	MDPYMIQMSS
P04608	TAT_HV1H2	tat	Human immunodeficiency virus type 1	11706	MEPVDPRLEP
P00722	BGAL_ECOLI	lacZ	Escherichia coli (strain K12)	83333	MTMITDSLAV
"""


@pytest.fixture
def annotate(warehouse, tmp_path):
    (tmp_path / "proteins.tsv").write_text(PROTEINS)
    warehouse.ingest_proteins(tmp_path / "proteins.tsv")

    def ingest(text, **options):
        (tmp_path / "mine.csv").write_text(text)
        warehouse.ingest_annotations(tmp_path / "mine.csv", name="mine", replace=True, **options)
        return warehouse.sql("from mine")

    return ingest


def test_a_gene_resolves_where_its_organism_leaves_one_protein(annotate):
    expected = {
        "aspC,E. coli K-12": "P00509",
        "aspC,Escherichia coli str. K-12 substr. MG1655": "P00509",
        "ASPC,83334": "Q8XDF3",
        "aspC,haein": "P44425",
        "aspC,Haemophilus influenzae": "P44425",
        "aspC,Escherichia coli": None,
        "aspC,": None,
        "tat,human": "P17735",
        "lacZ,": "P00722",
        "lacZ,Homo sapiens": None,
        "P04693,Homo sapiens": "P04693",
    }
    rows = annotate("Gene,Species\n" + "\n".join(expected))
    assert dict(zip(expected, rows["accession"], strict=True)) == expected


def test_an_organism_for_the_whole_table_and_a_hint_without_one(annotate, caplog):
    text = "name,kcat\naspC,1\nlacZ,2\n"
    assert annotate(text)["accession"].to_list() == [None, "P00722"]
    assert "aspC; give the organism" in caplog.text
    assert annotate(text, organism="ECOLI")["accession"].to_list() == ["P00509", "P00722"]
    both = annotate("gene,uniprot\nlacZ,P00509\n")
    assert both["accession"].to_list() == ["P00509"]


def test_a_bound_leaves_a_column_of_numbers(annotate):
    rows = annotate("gene;p;note\nlacZ;10,5;<b>\ntyrB;<0,01;<5 left\nTAT;≥ 200;\naspC;9;x\n")
    assert rows.select("p", "p_bound").rows() == [(10.5, None), (0.01, "<"), (200, ">="), (9, None)]
    assert rows["note"].to_list() == ["<b>", "<5 left", None, "x"] and "note_bound" not in rows


PDB_HEADER = """\
COMPND    MOL_ID: 1;
COMPND   2 ENGINEERED: YES{mutation}
SOURCE    MOL_ID: 1;
SOURCE   2 ORGANISM_SCIENTIFIC: SALMO
SOURCE   3 SALAR;
SOURCE   4 ORGANISM_TAXID: 8030;
SOURCE   5 EXPRESSION_SYSTEM_TAXID: 562
"""


def test_structures_have_their_organism_and_a_flag_for_mutations(warehouse, tmp_path):
    atoms = builders.text_of(builders.TRYPSIN)
    atoms = atoms[atoms.index("ATOM  ") :]
    for name, mutation in (("wild", ""), ("mutant", ";\nCOMPND   3 MUTATION: YES")):
        (tmp_path / f"{name}.pdb").write_text(PDB_HEADER.format(mutation=mutation) + atoms)
    conflict = "SEQADV 1A0J ALA A   97  UNP  P35033    CYS    97 CONFLICT\n"
    (tmp_path / "old.pdb").write_text(PDB_HEADER.format(mutation="") + conflict + atoms)
    (tmp_path / "bare.pdb").write_text(atoms)
    warehouse.ingest_structures(*tmp_path.glob("*.pdb"), builders.STRUCTURES / "4zhl.cif.gz")
    query = "select structure_id, organism, taxon_ids, has_mutations from structures order by 1"
    assert warehouse.sql(query).rows() == [
        ("bare", None, None, None),
        ("mutant", "Salmo salar", [8030], True),
        ("old", "Salmo salar", [8030], None),
        ("pdb_00004zhl", "Homo sapiens, Synthetic construct", [9606, 32630], True),
        ("wild", "Salmo salar", [8030], False),
    ]


def test_proteins_are_committed_as_they_come_and_a_bad_file_is_taken_back(
    warehouse, tmp_path, monkeypatch
):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    warehouse.ingest_proteins(write("first.fasta", ">kept\nMKKKKKKKKA\n"))
    monkeypatch.setattr("warehouse.store.writer.CHECKPOINT_SECONDS", 0)
    paths = [
        write("a.fasta", ">one\nMAAAAAAAAK\n"),
        write("b.fasta", ">kept\nMCCCCCCCCK\n>two\nMDDDDDDDDK\n>rival\nMEEEEEEEEK\n"),
        write("c.fasta", ">rival\nMFFFFFFFFK\n"),
    ]
    with pytest.raises(BatchError, match="proteins: 1 added, 0 changed, 0 unchanged; 2 files"):
        warehouse.ingest_proteins(paths)
    query = "select accession, sequence from proteins order by 1"
    expected = [("kept", "MKKKKKKKKA"), ("one", "MAAAAAAAAK")]
    assert warehouse.sql(query).rows() == warehouse.sql(query, snapshot=2).rows() == expected
    assert len(warehouse.sql(query, snapshot=3)) == 4

    def interrupt(chunk, parse=proteins._parse):
        if chunk.path == paths[2]:
            raise KeyboardInterrupt
        return parse(chunk)

    monkeypatch.setattr(proteins, "_parse", interrupt)
    with pytest.raises(KeyboardInterrupt):
        warehouse.ingest_proteins(write("d.fasta", ">three\nMGGGGGGGGK\n"), paths[2])
    assert "three" in warehouse.sql(query)["accession"]
