"""The alignment baseline, in a store where some structures occur twice."""

import shutil

import builders
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from warehouse import Warehouse
from warehouse.sites.annotation import homologues
from warehouse.sites.study import ranks
from warehouse.sites.study.tables import SITE_ALIGNMENTS

ORIGINALS = ["1a0j_A", "1npm_A", "5mdh_A"]
NAMES = sorted({*ORIGINALS, "2fmj_A", "1dsu_A", "3rp2_A", "1emd_A", "1bdm_A", "1ldm_A", "1ceq_A"})


def built(folder, sample):
    (folder / "store").mkdir()
    (folder / "store" / "warehouse.toml").write_text("[sites]\ntrials = 3\n")
    warehouse = Warehouse(folder / "store", jobs=1)
    sources = {name: name for name in NAMES} | {f"copy_{name}": name for name in ORIGINALS}
    for name, source in sources.items():
        shutil.copy(builders.STRUCTURES / f"{source}.pdb.gz", folder / f"{name}.pdb.gz")
    sites = pl.read_csv(sample / "sites.tsv", separator="\t", infer_schema=False)
    pl.concat(
        sites.filter(structure_id=source).with_columns(structure_id=pl.lit(name))
        for name, source in sources.items()
    ).write_csv(folder / "sites.csv")
    warehouse.ingest_structures(*folder.glob("*.pdb.gz"))
    warehouse.ingest_sites(folder / "sites.csv")
    builders.store_triad_template(warehouse, folder, tolerance=6, max_rmsd=4)
    warehouse.build("site_ranks")
    return warehouse


@pytest.fixture(scope="module")
def doubled(tmp_path_factory, sample):
    return built(tmp_path_factory.mktemp("doubled"), sample)


def test_a_copy_is_aligned_through_its_original(doubled):
    twins = "select distinct structure_id, first_structure_id from site_twins order by all"
    assert [pair for pair in doubled.sql(twins).rows() if pair[0] != pair[1]] == [
        (f"copy_{name}", name) for name in ORIGINALS
    ]
    identical = doubled.sql(
        """
        select distinct structure_id, source_structure_id
        from candidate_alignments join candidates using (candidate_id)
        where identity = 1 and 'copy_1npm_A' in (structure_id, source_structure_id) order by all
        """
    )
    assert identical.rows() == [("1npm_A", "copy_1npm_A"), ("copy_1npm_A", "1npm_A")]


def test_a_store_with_a_row_per_site_reads_the_same(doubled, tmp_path):
    """Version 0.1.0 aligned every site to every other structure."""
    per_site = doubled.sql(
        """
        select aligned.* replace (
            twins.structure_id as source_structure_id, twins.site_id as source_site_id
        )
        from site_alignments as aligned join site_twins as twins
            on (source_structure_id, source_site_id) = (first_structure_id, first_site_id)
        where aligned.structure_id != twins.structure_id
        """
    )
    old = Warehouse(shutil.copytree(doubled.store.root, tmp_path / "old"))
    with old.store.writing("test") as writer:
        writer.overwrite(SITE_ALIGNMENTS, SITE_ALIGNMENTS.from_records(per_site.to_dicts()))
    builders.assert_same_rows(old, doubled, "candidate_alignments")


@pytest.mark.parametrize("trial", [1, 2, 3])
def test_the_baseline_is_the_best_identity_to_a_known_site(doubled, trial):
    rows = doubled.sql(
        """
        with sides as (from site_splits where split_kind = 'random' and trial = $1),
        known as (
            select candidate_id, max(identity) as identity
            from candidate_alignments join sides on source_structure_id = sides.structure_id
            where is_train or source_structure_id = '1a0j_A' group by all
        )
        select is_positive, coalesce(identity, 0) as identity
        from site_training_set join sides using (structure_id) left join known using (candidate_id)
        where is_random_test and not is_train
        """,
        [trial],
    )
    stored = doubled.sql(
        """
        select roc from site_trial_roc where (test_set, analysis, split_kind, method, trial)
            = ('all', 'single', 'random', 'ALIGNMENT', ?)
        """,
        [trial],
    )
    assert stored.item() == pytest.approx(roc_auc_score(*rows))


def test_the_size_of_batches_changes_nothing(doubled, tmp_path, sample, monkeypatch):
    monkeypatch.setattr(homologues, "TARGETS_AT_A_TIME", 4)
    monkeypatch.setattr(ranks, "TASK_ROWS", 15)
    monkeypatch.setattr(ranks, "FILE_ROWS", 20)
    batched = built(tmp_path, sample)
    assert batched.sql("select count(*) from candidates").item() > 45
    for table in ("site_alignments", "site_ranks"):
        builders.assert_same_rows(batched, doubled, table)
