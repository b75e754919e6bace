import builders
import pytest


def site(site_id="s", family="M0173", residues=builders.TRIAD, complete=True):
    return "".join(f"1a0j_A,{site_id},{family},A,{n},{name},{complete}\n" for n, name in residues)


ELSEWHERE = site("other", "X", [(16, "ILE")])


@pytest.mark.parametrize(
    ("rows", "settings", "triad", "others"),
    [
        (site(), "", True, False),
        (site(residues=(*builders.TRIAD, (193, "GLY"))), "", True, False),
        (site(complete=False), "", None, None),
        (site(complete=False) + ELSEWHERE, "", None, False),
        (site(family="M0001"), "", None, False),
        (site(family="M0001") + site("t"), "", True, False),
        (site(family="M0001"), "unknown_is_negative = true", False, False),
        (site(complete=False), "unknown_is_negative = true", None, None),
        (site(residues=builders.TRIAD[:2]), "", False, False),
        (site(residues=(*builders.TRIAD, (193, "TRP"))), "", None, None),
        (site(residues=(*builders.TRIAD, (999, "GLY"))) + ELSEWHERE, "", None, False),
    ],
)
def test_labels(warehouse, tmp_path, rows, settings, triad, others):
    builders.store_triad_template(warehouse, tmp_path, tolerance=6, max_rmsd=4)
    (warehouse.store.root / "warehouse.toml").write_text(f"[sites]\n{settings}")
    (tmp_path / "sites.csv").write_text(builders.SITE_HEADER + rows)
    warehouse.ingest_sites(tmp_path / "sites.csv")
    warehouse.build("candidates")
    labels = warehouse.sql(
        "from candidate_labels join candidates using (candidate_id) order by rmsd"
    )["is_positive"]
    assert labels[0] is triad
    assert set(labels[1:]) == {others}


def test_a_wrong_residue_name_is_reported(warehouse, tmp_path, caplog):
    warehouse.ingest_structures(builders.TRYPSIN)
    (tmp_path / "sites.csv").write_text(builders.SITE_HEADER + site(residues=[(57, "TRP")]))
    warehouse.ingest_sites(tmp_path / "sites.csv")
    assert "residue 57 of chain 'A' is HIS, not TRP" in caplog.text
    assert len(warehouse.sql("from site_problems")) == 1


def test_splits(demo):
    splits = demo.sql("from site_splits join structure_clusters using (structure_id)")
    random = splits.filter(split_kind="random").select("trial", "is_train").group_by("trial").mean()
    assert random["is_train"].to_list() == pytest.approx([0.5] * 4, abs=0.05)
    grouped = splits.filter(split_kind="grouped")
    assert len(grouped.unique(["trial", "cluster_id", "is_train"])) == len(
        grouped.unique(["trial", "cluster_id"])
    )
    trained = demo.sql(
        "select distinct split_kind, trial, template_id from site_training_set "
        "join site_splits using (structure_id) where is_train and is_positive"
    )
    assert len(trained) == 2 * 4 * len(demo.sql("from templates"))


def test_nothing_is_tested_on_its_own_structure_or_on_what_it_trained_on(demo):
    tested = demo.sql(
        """
        select split_kind, is_train, site_ranks.structure_id = source_structure_id as is_own,
            tested.cluster_id = source.cluster_id as is_homologue
        from site_ranks join site_splits using (split_kind, trial, structure_id)
        join templates using (template_id) join structure_clusters as tested using (structure_id)
        join structure_clusters as source on source.structure_id = source_structure_id
        """
    )
    assert not tested["is_train"].any() and not tested["is_own"].any()
    assert tested.filter(split_kind="grouped")["is_homologue"].unique().to_list() == [False]
    assert tested.filter(split_kind="random")["is_homologue"].any()
