import pytest
from oligomer_data import LABELS, build, ingest

from warehouse import WarehouseError


def entry(accession, subunit, lineage="Bacteria", lines="", name="Enzyme;"):
    return (
        f"ID   {accession}_TEST Reviewed; 8 AA.\nAC   {accession};\nDE   RecName: Full={name}\n"
        f"OC   {lineage}.\nCC   -!- SUBUNIT: {subunit}\n{lines}"
        "SQ   SEQUENCE   8 AA;\n     MKVLAWEE\n//\n"
    )


def ingest_entries(warehouse, path, *entries):
    path.write_text("".join(entries))
    warehouse.ingest_proteins(path)
    build(warehouse, "subunit_labels")


def test_paper_set_is_whole_prokaryotic_cytosolic_homo_oligomers(warehouse, tmp_path):
    ingest_entries(
        warehouse,
        tmp_path / "entries.dat",
        entry("P1", "Homotrimer. {ECO:0000269|PubMed:1}."),
        entry("P2", "Homodimer.", "Archaea", "CC   -!- SUBCELLULAR LOCATION: Cytoplasm.\n"),
        entry("P3", "Homodimer.", "Eukaryota"),
        entry("P4", "Homodimer.", lines="CC   -!- SUBCELLULAR LOCATION: Periplasm.\n"),
        entry("P5", "Homodimer.", lines="FT   TRANSMEM        2..7\n"),
        entry("P6", "Homodimer.", name="Enzyme;\nDE   Flags: Fragment;"),
        entry("P7", "Monomer."),
        entry("P8", "Homodimer or homotrimer."),
        entry("P9", "Heterodimer with P7 (By similarity)."),
        entry("P10", "Heterodimer of an alpha and a beta subunit.", lines="KW   Zymogen.\n"),
    )
    query = "select subunits, evidence from oligomer_labels where accession in ('P9', 'P10')"
    assert warehouse.sql(query).rows() == [(None, "similarity")]
    rows = warehouse.sql("from paper_set order by accession").rows()
    assert rows == [("P1", 3, "experiment"), ("P2", 2, "unstated")]
    sizes = warehouse.sql("select dataset, count(*) from quaternary_labels group by all")
    assert dict(sizes.rows()) == {"swissprot": 6, "swissprot_paper": 2}


def test_label_goes_when_its_text_no_longer_gives_it(warehouse, tmp_path):
    ingest_entries(warehouse, tmp_path / "old.dat", entry("P1", "Homotrimer."))
    ingest_entries(warehouse, tmp_path / "new.dat", entry("P1", "Homotrimer or monomer."))
    assert warehouse.sql("from oligomer_labels").is_empty()
    assert warehouse.sql("select problem from subunit_readings").item() == "more than one state"


def test_a_table_cannot_take_the_name_of_the_text_labels(warehouse):
    with pytest.raises(WarehouseError, match="choose another name"):
        ingest(warehouse, LABELS, "swissprot")


def test_labels_agree_with_the_curated_pool(warehouse, real_data):
    warehouse.ingest_proteins(real_data / "proteins/flat/ecoli_iML1515_2017.dat.gz")
    pool = real_data / "quaternary/prokaryotic_homo_oligomers.tsv.gz"
    warehouse.ingest_labels(pool, dataset="pool")
    build(warehouse, "subunit_labels")
    query = """
        select count(*), avg((a.subunits = b.subunits)::integer)
        from paper_set as a join oligomer_labels as b using (accession) where dataset = 'pool'
    """
    count, agreement = warehouse.sql(query).row(0)
    assert count > 300
    assert agreement > 0.98
