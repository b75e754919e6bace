"""A store of format 1 gives the answers that the version which wrote it gave."""

import gc
import shutil
import tempfile
from pathlib import Path

import builders
import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from warehouse import StoreError, Warehouse
from warehouse.ingest.tables.sites import TEMPLATES
from warehouse.mapping.tables import CHAIN_MAPPINGS
from warehouse.sites.tables import CANDIDATES

RELEASED = Path(__file__).with_name("format_1")
VIEWS = [path.stem for path in RELEASED.glob("answers/*") if "_at_" not in path.stem]


@pytest.fixture
def old(tmp_path):
    return Warehouse(shutil.copytree(RELEASED / "store", tmp_path / "old"), jobs=1)


def assert_as_released(rows, name):
    expected = pl.read_parquet(RELEASED / "answers" / f"{name}.parquet")
    assert len(expected)
    assert_frame_equal(rows, expected, check_exact=True)


def test_the_first_query_migrates_it_whole_and_once(old):
    files = set(old.store.root.glob("tables/*/*"))
    old.verify()
    old.build(dry_run=True)
    assert old.store.snapshot_numbers() == [10, 11]
    for view in VIEWS:
        assert_as_released(old.sql(f"from {view} order by all"), view)
    assert old.log().select("snapshot", "command").rows()[:2] == [(12, "migrate"), (11, "vacuum")]
    assert old.sql("from assembly_chains").rows() == [("2fmj_A", "1", "A", 2)]
    assert files < set(old.store.root.glob("tables/*/*"))
    assert old.diff(11, 12).is_empty()
    assert sorted(old.sql("select structure_id from chain_mappings")[:, 0]) == ["1a0j_A", "2fmj_A"]
    old.verify()
    with duckdb.connect(old.store.root / "catalog.duckdb", read_only=True) as client:
        assert_as_released(client.sql("from predicted_sites order by all").pl(), "predicted_sites")


def test_earlier_snapshots_and_stores_that_cannot_be_written(old, tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    query = "from predicted_sites order by all"
    assert_as_released(old.sql(query, snapshot=10), "predicted_sites_at_10")
    with old.store.locked():  # permissions would not stop root
        assert_as_released(old.sql(query), "predicted_sites")
        with pytest.raises(StoreError, match="being changed"):
            old.remove("structures", "2fmj_A")
    assert old.store.snapshot_numbers() == [10, 11]
    gc.collect()
    assert not list(temporary.iterdir())


def test_it_takes_new_rows_beside_the_old_files_and_is_not_searched_again(old):
    old.build("site_probabilities")  # with today's ranker
    before = old.sql("from candidates order by all")
    old.ingest_structures(builders.STRUCTURES / "1dsu_A.pdb.gz")
    outcomes = dict(old.build("candidates", "site_probabilities", "site_scores").rows())
    assert outcomes["candidates"].startswith("searched 1 of 4")
    assert outcomes["site_scores"] == "scored 0 candidates"
    for _ in range(2):
        old.verify()
        rows = old.sql("from candidates order by all")
        assert rows.filter(pl.col("structure_id") != "1dsu_A").equals(before)
        assert len(rows) > len(before)
        old.vacuum(keep=1, keep_days=0, full=True)
    assert not list(old.store.root.glob("tables/candidate_scores/*"))


def test_damage_is_not_copied_under_a_new_checksum(old):
    (path,) = (old.store.root / file.path for file in old.store.snapshot().files(CHAIN_MAPPINGS))
    path.write_bytes(path.read_bytes().replace(b"parquet-cpp", b"parquet-cPp"))
    with pytest.raises(StoreError, match="checksum differs"):
        old.remove("structures", "2fmj_A")
    assert len(old.sql("from structures")) == 3 and old.store.snapshot().format_version == 1


@pytest.mark.parametrize("table", ["candidates", "candidate_scores"])
def test_a_damaged_one_is_repaired_first(old, tmp_path, table):
    sound = Warehouse(shutil.copytree(RELEASED / "store", tmp_path / "sound"), jobs=1)
    for path in old.store.root.glob(f"tables/{table}/*"):
        path.unlink()
    old.repair()
    old.build("candidates", "site_probabilities", "site_scores")
    sound.build("candidates", "site_probabilities", "site_scores")
    assert old.sql("select count(*) from predicted_sites").item() > 0
    builders.assert_same_rows(old, sound, "predicted_sites")


def test_templates_get_their_positions_and_a_build_scores_as_a_fresh_one(old, warehouse, tmp_path):
    warehouse.ingest_structures(builders.TRYPSIN, builders.STRUCTURES / "2fmj_A.pdb.gz")
    old.sql(
        "select distinct on (template_id, template_residue) template_id, family, "
        "source_structure_id as structure_id, chain, residue_number, residue_name, role "
        "from template_atoms join templates using (template_id) "
        "order by template_id, template_residue"
    ).write_csv(path := tmp_path / "templates.csv")
    limits = old.sql("select distinct tolerance, max_rmsd from templates").row(0, named=True)
    warehouse.ingest_templates(path, **limits)
    builders.assert_same_rows(old, warehouse, "template_atoms")
    earlier = old.sql("from template_atoms order by all", snapshot=10)
    assert earlier.equals(warehouse.sql("from template_atoms order by all"))
    assert earlier["chain_position"].null_count() == 0

    files = old.store.snapshot().files(CANDIDATES)
    for each in (old, warehouse):
        each.build("candidates", "site_probabilities")
    assert old.store.snapshot().files(CANDIDATES) == files
    rows = "(select candidate_id, probability from candidates where structure_id = '1a0j_A')"
    builders.assert_same_rows(old, warehouse, rows)


def test_templates_whose_source_is_lost_keep_no_positions(old):
    for path in old.store.root.glob("tables/atoms/*"):
        path.unlink()
    old.repair()
    positions = old.sql("select chain_position from template_atoms")[:, 0]
    assert positions.null_count() == len(positions) > 0


def test_scan_and_search_answer_as_after_the_migration_and_leave_the_format_alone(old):
    def answers():
        template = old.store.snapshot().read(TEMPLATES)["template_id"][0].as_py()
        return old.scan("1a0j_A", top=3), old.search(template), old.template(template)

    *before, text = answers()
    assert old.store.snapshot().format_version == 1 and all(map(len, before))
    old.sql("from structures")
    *after, same_text = answers()
    assert text == same_text and all(map(pl.DataFrame.equals, before, after))
