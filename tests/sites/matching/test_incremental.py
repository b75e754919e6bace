import builders
import pytest

from warehouse import Warehouse

OTHERS = [builders.STRUCTURES / f"{name}.pdb.gz" for name in ("2fmj_A", "1npm_A", "5mdh_A")]


def searched(warehouse):
    return warehouse.build("candidates")["outcome"][0]


def test_only_new_and_changed_structures_are_searched(warehouse, tmp_path):
    builders.store_triad_template(warehouse, tmp_path, tolerance=4)
    path = builders.write(builders.read(OTHERS[0]), tmp_path / "mine.pdb")
    warehouse.ingest_structures(path)
    assert searched(warehouse).startswith("searched 2 of 2")
    number = warehouse.store.snapshot().number
    assert searched(warehouse) == "up to date"
    assert warehouse.store.snapshot().number == number

    warehouse.ingest_structures(OTHERS[1])
    assert searched(warehouse).startswith("searched 1 of 3")

    path.write_text("TITLE     ONLY THE HEADER HAS CHANGED\n" + path.read_text())
    assert warehouse.ingest_structures(path).changed == 1
    assert searched(warehouse).startswith("searched 0 of 3")

    builders.write(builders.read(OTHERS[2]), path)
    warehouse.ingest_structures(path)
    assert warehouse.sql("from candidates where structure_id = 'mine'").is_empty()
    assert searched(warehouse).startswith("searched 1 of 3")


def test_a_structure_that_is_removed_and_ingested_again_is_searched_again(warehouse, tmp_path):
    builders.store_triad_template(warehouse, tmp_path)
    searched(warehouse)
    warehouse.remove("structures", "1a0j_A")
    warehouse.ingest_structures(builders.TRYPSIN)
    assert searched(warehouse) == "searched 1 of 1 structures; 1 new candidates"


def test_only_new_and_changed_templates_are_searched(warehouse, tmp_path):
    builders.store_triad_template(warehouse, tmp_path, tolerance=6, max_rmsd=4)
    searched(warehouse)
    path = tmp_path / "templates.csv"
    path.write_text(path.read_text().replace("M0173", "renamed"))
    assert warehouse.ingest_templates(path, tolerance=6, max_rmsd=4).changed == 1
    assert searched(warehouse).startswith("searched 0 of 1")

    (tmp_path / "copy.csv").write_text(path.read_text().replace("triad", "copy"))
    warehouse.ingest_templates(tmp_path / "copy.csv", tolerance=0.5)
    assert searched(warehouse).endswith("; 1 new candidates")
    warehouse.ingest_templates(path, tolerance=0.5)
    assert searched(warehouse).endswith("; 1 new candidates")
    assert len(warehouse.sql("from candidates")) == 2


@pytest.mark.slow
def test_a_build_in_stages_equals_one_from_scratch(demo, warehouse, sample):
    warehouse.store.root.mkdir()
    (warehouse.store.root / "warehouse.toml").write_text(
        "[sites]\ntrials = 2\n[search]\nassemblies = false\n"
    )
    paths = sorted(builders.STRUCTURES.iterdir())
    sources = set(demo.sql("select source_structure_id from templates").to_series())
    warehouse.ingest_structures(
        *(p for i, p in enumerate(paths) if i % 2 or p.name.split(".")[0] in sources)
    )
    warehouse.ingest_templates(sample / "templates.tsv", tolerance=4)
    warehouse.ingest_sites(sample / "sites.tsv")
    warehouse.build("sites")
    warehouse.ingest_templates(sample / "templates.tsv", tolerance=6, max_rmsd=4)
    warehouse.build("sites")
    (warehouse.store.root / "warehouse.toml").write_text("[sites]\ntrials = 4\n")
    parallel = Warehouse(warehouse.store.root, jobs=2)
    parallel.ingest_structures(*paths)
    parallel.build("sites")
    for table in ("candidates", "site_models", "site_predictions", "site_ranks", "site_summary"):
        builders.assert_same_rows(warehouse, demo, table)


@pytest.fixture
def annotated(warehouse, tmp_path):
    """One curated trypsin, two of its homologues, one of them mutated, and an unrelated enzyme."""
    mutant = builders.read(OTHERS[1])
    next(r for r in mutant[0][0] if r.seqid.num == 195).name = "ALA"
    warehouse.ingest_structures(
        builders.TRYPSIN, *OTHERS[::2], builders.write(mutant, tmp_path / "mutant.pdb")
    )
    rows = "".join(f"1a0j_A,s,M0173,A,{number},{name},true\n" for number, name in builders.TRIAD)
    (tmp_path / "sites.csv").write_text(builders.SITE_HEADER + rows)
    warehouse.ingest_sites(tmp_path / "sites.csv")
    return warehouse


TRANSFERRED = """
    select structure_id, bool_and(is_complete), list(residue_name order by residue_number)
    from sites where evidence = 'alignment' group by all order by all
"""


def test_transfer_is_off_until_named_and_then_kept_current(annotated):
    annotated.build()
    assert annotated.sql(TRANSFERRED).is_empty()
    annotated.build("transfer")
    assert annotated.sql(TRANSFERRED).rows() == [
        ("2fmj_A", True, ["HIS", "ASP", "SER"]),
        ("mutant", False, ["HIS", "ASP", "ALA"]),
    ]
    annotated.ingest_structures(OTHERS[1])
    annotated.build()
    assert annotated.sql(TRANSFERRED)["structure_id"].to_list() == ["1npm_A", "2fmj_A", "mutant"]
    assert set(annotated.build()["outcome"]) <= {"up to date", "nothing to build from"}


def test_templates_are_cut_from_curated_sites_only(annotated):
    annotated.build("transfer", "site_templates", "sites")
    assert annotated.sql("select template_id, atom_count from templates").rows() == [
        ("M0173_1a0j_A_site", 12)
    ]
    positives = annotated.sql(
        "select structure_id from candidate_labels where is_positive order by all"
    )
    assert positives.to_series().to_list() == ["1a0j_A", "2fmj_A"]


def test_a_removed_site_template_stays_removed_until_its_sites_are_removed(annotated, tmp_path):
    annotated.build("site_templates")
    annotated.remove("templates", "M0173_1a0j_A_site")
    annotated.ingest_structures(OTHERS[1])
    assert "1 that you removed" in annotated.build("site_templates")["outcome"].item()
    assert annotated.sql("from templates").is_empty()
    annotated.remove("sites", "1a0j_A")
    annotated.ingest_sites(tmp_path / "sites.csv")
    annotated.build()
    assert annotated.sql("select template_id from templates").item() == "M0173_1a0j_A_site"


def test_a_template_follows_its_revised_source_while_that_has_its_residues(
    warehouse, tmp_path, caplog
):
    builders.store_triad_template(warehouse, tmp_path, tolerance=3)
    searched(warehouse)
    revised = builders.read(OTHERS[0])
    warehouse.ingest_structures(builders.write(revised, tmp_path / "1a0j_A.pdb"), replace=True)
    assert searched(warehouse).endswith("1 templates cut again from revised structures")
    query = "select x from template_atoms where atom_name = 'OG'"
    serine = revised[0]["A"]["195"][0]
    assert warehouse.sql(query).item() == pytest.approx(serine["OG"][0].pos.x)
    assert warehouse.sql("select rmsd from candidates").item() < 1e-3
    assert warehouse.sql("select tolerance, family from templates").row(0) == (3, "M0173")

    serine.name = "ALA"
    warehouse.ingest_structures(builders.write(revised, tmp_path / "1a0j_A.pdb"))
    searched(warehouse)
    assert "triad keeps its earlier coordinates" in caplog.text and len(warehouse.sql(query)) == 1
