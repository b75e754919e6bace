"""A release of the PDB as one point in the history."""

from datetime import UTC, date, datetime, timedelta

import builders
import gemmi
import polars as pl
import pytest
from services import Archive

from warehouse import BatchError, StoreError, WarehouseError


@pytest.fixture
def archive(tmp_path):
    made = Archive(tmp_path / "pdb")
    made.time = datetime(2026, 1, 2, 12, tzinfo=UTC)
    return made


@pytest.fixture
def sync(warehouse, archive):
    return lambda: warehouse.sync(mirror=archive.root, scope="archive")


def ids(rows):
    return sorted(name[-4:] for name in rows.filter(kind="structure")["id"])


@pytest.mark.slow
def test_each_is_one_named_point_and_the_last_eight_stay(warehouse, archive, sync, run):
    names = []
    for week in range(10):
        archive.release(f"1a{week}a", builders.mmcif("1lfm_A"))
        before = warehouse.store.snapshot().number
        sync()
        assert warehouse.store.snapshot().number == before + 1
        names.append(str(archive.time.date()))
        warehouse.vacuum(keep_days=0)
        archive.time += timedelta(days=7)
    assert warehouse.log()["release"].drop_nulls().to_list() == names[:1:-1]

    count = "select count(*) from structures"
    assert warehouse.sql(count, snapshot=names[2]).item() == 3
    assert warehouse.sql(count, snapshot=date.fromisoformat(names[4]) + timedelta(3)).item() == 5
    assert (
        run("sql", count, "--snapshot", "2999-01-01", "--format", "csv").stdout.split()[1] == "10"
    )
    assert ids(warehouse.diff(names[5], names[7])) == ["1a6a", "1a7a"]
    with pytest.raises(StoreError, match=f"nothing from before {names[2]}"):
        warehouse.diff(names[1])
    with pytest.raises(WarehouseError, match="nor a date like"):
        warehouse.diff("01/02/2026")
    changes = warehouse.sql("select release, id[-4:] from release_changes order by all").rows()
    assert changes == [(name, f"1a{week}a") for week, name in enumerate(names)]
    assert warehouse.vacuum(keep=1, keep_days=0).snapshots_kept == 1


def test_a_retry_reports_the_whole_release_and_takes_its_place(
    warehouse, archive, sync, monkeypatch
):
    archive.release("1aaa", builders.mmcif("1lfm_A"))
    sync()
    monkeypatch.setattr("warehouse.store.writer.CHECKPOINT_SECONDS", 0)
    archive.time += timedelta(days=7)
    archive.release("2bbb", builders.mmcif("1lfm_A"))
    archive.release("3ccc", b"not a structure")
    archive.withdraw("1aaa", superseded_by=["2BBB"])
    for _ in range(2):
        with pytest.raises(BatchError) as caught:
            sync()
        assert ids(caught.value.rows) == ["1aaa", "2bbb"]
    archive.time += timedelta(days=1)
    archive.release("3ccc", builders.mmcif("1lfm_A"))
    assert ids(changes := sync()) == ["1aaa", "2bbb", "3ccc"] and sync().is_empty()

    assert warehouse.log()["release"].to_list() == ["2026-01-09", "2026-01-02"]
    assert "structures +2 -1" in warehouse.log()["changes"][0]
    assert warehouse.diff("2026-01-02", "2026-01-09").equals(changes)
    lost = warehouse.sql("select release, cause from release_changes where change = 'lost'")
    assert lost.rows() == [("2026-01-09", "withdrawn from the archive, and superseded by 2bbb")]


def test_a_renumbered_site_is_not_new_and_the_annotation_that_broke_is_named(
    warehouse, archive, sync, tmp_path
):
    builders.store_triad_template(warehouse, tmp_path)
    rows = "".join(
        f"{e},s,M0173,A,{n},{r},true\n" for e in ("1aaa", "2bbb") for n, r in builders.TRIAD
    )
    (tmp_path / "sites.csv").write_text(builders.SITE_HEADER + rows)
    warehouse.ingest_sites(tmp_path / "sites.csv")
    for name in ("1aaa", "2bbb"):
        archive.release(name, builders.mmcif("2fmj_A"))
    sync()
    structure = builders.read(builders.STRUCTURES / "2fmj_A.pdb.gz")
    for residue in structure[0][0]:
        residue.seqid = gemmi.SeqId(residue.seqid.num + 1000, residue.seqid.icode)
    archive.release("1aaa", builders.write(structure, tmp_path / "new.cif").read_bytes())
    archive.release("2bbb", builders.mmcif("2fmj_A", "Only the title is new"))
    changes = sync().filter(pl.col("kind") != "structure")
    (site, annotation) = changes.select("kind", "change", "id", "cause").rows()
    assert site == ("site", "changed", "pdb_00001aaa", "renumbered")
    assert "SER 1195 A (was M0173: HIS 57 A" in changes["prediction"][0]
    assert annotation[:3] == ("site annotation", "changed", "pdb_00001aaa s")
    assert annotation[3].startswith(
        "broken by its structure's revision: the structure has no residue"
    )
