"""The stored answers, and the index behind them."""

import shutil

import builders
import pytest
from polars.testing import assert_frame_equal

from warehouse import WarehouseError
from warehouse.enzymes.scan import COLUMNS
from warehouse.sites.tables import CANDIDATES

TRYPSIN, LYSOZYME = "P35033", "P00720"
NAMES = "select structure_id, ec from enzyme_predictions order by all"


def outcome(warehouse):
    return dict(warehouse.build("enzymes").rows())["enzyme_predictions"]


def indexes(warehouse):
    folders = warehouse.store.root.glob("indexes/*")
    return [path for path in folders if path.name != "parts" and not (path / "parts.txt").exists()]


def test_the_view_has_what_scan_says_of_every_structure_and_uncurated_protein(demo, fasta):
    proteins = demo.sql("select accession, sequence from proteins where origin = 'labels'")
    ids = demo.sql("select structure_id from structures").to_series()
    scanned = demo.scan(ids, fasta(**dict(proteins.rows())))[list(COLUMNS)]
    stored = demo.sql("from enzyme_predictions")[list(COLUMNS)]
    assert len(stored) > 70 and set(stored["structure_id"]) & set(proteins["accession"])
    assert_frame_equal(scanned, stored, check_row_order=False)


def test_catalytic_residues_are_those_of_the_rows_at_their_uniprot_positions(demo):
    rows = demo.sql(
        """
        select residues, list(trim(concat(
            residue_name, ' ', residue_number, insertion_code, ' ', own.chain
        )))
        from enzyme_predictions join catalytic_residues as own using (structure_id, rank)
        group by structure_id, rank, residues
        """
    )
    assert len(rows) > 70
    assert all(sorted(text.split(", ")) == sorted(labels) for text, labels in rows.rows())
    query = "select accession, uniprot_position from catalytic_residues where pdb_id = '4zhl'"
    assert sorted(demo.sql(query).rows()) == [("P00749", 224), ("P00749", 275), ("P00749", 376)]
    query = (
        "select residue_name, expected_name from catalytic_residues where structure_id = '1mza_A'"
    )
    assert ("ALA", "SER") in demo.sql(query).rows()


def test_only_new_evidence_makes_work_and_none_repeats_the_search(
    warehouse, tmp_path, curated, fasta, ingest_reference
):
    builders.store_triad_template(warehouse, tmp_path)
    assert outcome(warehouse) == "looked at 1 structures and 0 uncurated proteins"
    searched = warehouse.store.snapshot().files(CANDIDATES)
    assert "3.4.21.4" not in warehouse.sql(NAMES)["ec"]

    ingest_reference(curated[TRYPSIN], curated[LYSOZYME])
    assert outcome(warehouse) == "looked at 1 structures and 0 uncurated proteins"
    made = indexes(warehouse)
    warehouse.ingest_proteins(fasta(own=curated[LYSOZYME]["Sequence"], other="MKVLAAGIV" * 9))
    assert outcome(warehouse) == "looked at 0 structures and 2 uncurated proteins"
    assert outcome(warehouse) == "up to date" and indexes(warehouse) == made
    assert warehouse.sql(NAMES).rows() == [("1a0j_A", "3.4.21.4"), ("own", "3.2.1.17")]

    # Its own prediction does not keep a protein's name once the curated one has gone.
    warehouse.remove("proteins", LYSOZYME)
    warehouse.build("enzymes")
    assert warehouse.sql(NAMES).rows() == [("1a0j_A", "3.4.21.4")]
    assert warehouse.store.snapshot().files(CANDIDATES) == searched
    warehouse.verify()


def test_a_query_says_when_the_answers_are_behind(warehouse, run, curated, ingest_reference):
    ingest_reference(curated[TRYPSIN])
    warehouse.ingest_structures(builders.TRYPSIN)
    assert "run `warehouse build enzymes`" in run("sql", NAMES).stderr
    warehouse.build("enzymes")
    result = run("sql", NAMES)
    assert "3.4.21.4" in result.stdout and "not current" not in result.stderr


def test_sync_keeps_the_answers_current(warehouse, archive, curated, ingest_reference):
    ingest_reference(curated[TRYPSIN], curated["P11708"])
    archive.release("1aaa", builders.mmcif("1a0j_A"))
    archive.release("2bbb", builders.mmcif("1a0j_A"))
    warehouse.sync(scope="archive")
    archive.release("1aaa", builders.mmcif("5mdh_A"))
    archive.release("3ccc", builders.mmcif("1a0j_A"))
    archive.withdraw("2bbb")
    warehouse.sync(scope="archive")
    assert warehouse.sql(NAMES).rows() == [
        ("pdb_00001aaa", "1.1.1.37"),
        ("pdb_00003ccc", "3.4.21.4"),
    ]


def test_a_withdrawn_curated_structure_waits_for_build(warehouse, archive, tmp_path):
    for name in ("1aaa", "2bbb"):
        archive.release(name, builders.mmcif("1a0j_A"))
    rows = "".join(f"1aaa,s,F,A,{number},{name},true\n" for number, name in builders.TRIAD)
    (path := tmp_path / "sites.csv").write_text(builders.SITE_HEADER + rows)
    warehouse.ingest_sites(path)
    warehouse.sync(scope="archive")
    made, query = indexes(warehouse), "select pdb_id, homologue from enzyme_predictions"
    archive.withdraw("1aaa")
    warehouse.sync(scope="archive")
    assert warehouse.sql(query).rows() == [("2bbb", "1aaa:A")] and indexes(warehouse) == made
    assert warehouse.scan("2bbb")["homologue"].item() == "1aaa:A"
    warehouse.build("enzymes")
    assert warehouse.sql(query).is_empty()


def test_the_index_is_a_cache(warehouse, curated, fasta, ingest_reference):
    ingest_reference(curated[TRYPSIN])
    path = fasta(query=curated[TRYPSIN]["Sequence"])
    unbuilt = warehouse.scan(path)
    assert len(unbuilt) == 1 and not indexes(warehouse)
    warehouse.build("enzymes")
    (folder,) = indexes(warehouse)
    assert_frame_equal(warehouse.scan(path), unbuilt)

    (folder / "seeds_0.npy").write_bytes((folder / "seeds_0.npy").read_bytes()[:200])
    with pytest.raises(WarehouseError, match=f"{folder.name}: the index cannot be read"):
        warehouse.scan(path)
    shutil.rmtree(folder)
    assert "its index is missing" in warehouse.build("enzymes", dry_run=True)["outcome"]
    warehouse.build("enzymes")
    assert indexes(warehouse) == [folder]

    ingest_reference(curated[LYSOZYME])
    warehouse.build("enzymes")
    (draft := warehouse.store.root / "drafts" / "of-a-killed-build").mkdir()
    warehouse.vacuum()
    assert len(indexes(warehouse)) == 1 and not folder.exists() and not draft.exists()
    assert warehouse.scan(path)["ec"].item() == "3.4.21.4"


@pytest.mark.parametrize(
    ("predicted", "annotated", "is_contradiction"),
    [
        (["3.4.21.4"], "3.4.22.1", True),
        (["3.4.21.-"], "3.4.21.73", False),
        (["3.4.21.4"], "3.4.-.-", False),
        (["3.4.21.4", "3.4.21.1"], "3.4.21.73", False),  # the family states three digits
        (["3.4.21.4", "3.4.21.1"], "3.4.2.1", True),
        (["4.98.1.1"], "4.99.1.1", False),
    ],
)
def test_contradictions_compare_every_stated_digit(
    warehouse, tmp_path, ingest_reference, curated, predicted, annotated, is_contradiction
):
    warehouse.ingest_structures(builders.STRUCTURES / "4zhl.cif.gz")
    rows = [
        f"t{index},F,4zhl,U,{number},{name},catalytic,{ec}\n"
        for index, ec in enumerate(predicted)
        for number, name in builders.TRIAD
    ]
    (path := tmp_path / "t.csv").write_text(
        builders.TEMPLATE_HEADER.replace("\n", ",ec\n") + "".join(rows)
    )
    warehouse.ingest_templates(path)
    ingest_reference(curated["P00749"] | {"EC number": annotated})
    warehouse.build("candidates", "enzyme_reference")
    assert len(warehouse.sql("from confident_sites")) == 1
    assert len(warehouse.sql("from site_contradictions where kind = 'ec'")) == is_contradiction
