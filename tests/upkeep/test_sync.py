import gzip
import os
import shutil

import builders
import pytest
from services import HOLDINGS, REMOVED, Archive, Reply

from warehouse import BatchError, Warehouse, WarehouseError

TRIAD = "M0173: HIS 57 A, ASP 102 A, SER 195 A"
SUPERSEDED = "withdrawn from the archive, and superseded by 4ddd"


def ids(warehouse):
    return set(warehouse.sql("select coalesce(pdb_id, structure_id) from structures").to_series())


@pytest.mark.parametrize("new_layout", [False, True], ids=["today", "2027"])
@pytest.mark.parametrize("is_mirror", [False, True], ids=["http", "mirror"])
def test_weeks_of_releases(warehouse, server, tmp_path, new_layout, is_mirror):
    archive, mirror = Archive(server.root, new_layout), server.root if is_mirror else None
    builders.store_triad_template(warehouse, tmp_path)
    warehouse.ingest_structures(builders.write(builders.triad(), tmp_path / "9own.pdb"))
    for name, content in (
        ("1aaa", "2fmj_A"),
        ("2bbb", "1npm_A"),
        ("3ccc", "1lfm_A"),
        ("9own", "1lfm_A"),
    ):
        archive.release(name, builders.mmcif(content))
    warehouse.fetch_pdb("1aaa", "2bbb", "3ccc", mirror=mirror)
    warehouse.build("candidates")

    archive.release("1aaa", builders.mmcif("2fmj_A", "Only the title is new"))
    archive.release("4ddd", builders.mmcif("1dsu_A"))
    archive.withdraw("2bbb", superseded_by=["4DDD"])
    archive.withdraw("9own")
    archive.release("3ccc", builders.mmcif("2aip_A"))
    number = warehouse.store.snapshot().number
    planned = warehouse.sync(mirror=mirror, dry_run=True)
    assert planned["change"].to_list() == ["changed", "changed", "lost"]
    assert warehouse.store.snapshot().number == number

    changes = warehouse.sync(mirror=mirror).select("kind", "change", "id", "prediction", "cause")
    assert changes.rows() == [
        ("site", "gained", "pdb_00003ccc", TRIAD, "structure coordinates revised"),
        ("site", "lost", "pdb_00002bbb", TRIAD, SUPERSEDED),
        ("structure", "lost", "pdb_00002bbb", None, SUPERSEDED),
        ("structure", "changed", "pdb_00001aaa", None, "revised, with the same coordinates"),
        ("structure", "changed", "pdb_00003ccc", None, "coordinates revised"),
    ]
    assert "searches +1" in warehouse.log()["changes"].str.join().item().split("searches +5")[0]
    number = warehouse.store.snapshot().number
    assert warehouse.sync(mirror=mirror).is_empty() and warehouse.store.snapshot().number == number

    if new_layout:
        archive.release("pdb_10001xyz", builders.mmcif("1lfm_A"))
    warehouse.sync(mirror=mirror, scope="archive")
    assert ids(warehouse) == {"1a0j_A", "1aaa", "3ccc", "4ddd", "9own"} | (
        {"pdb_10001xyz"} if new_layout else set()
    )
    assert bool(server.requests) != is_mirror


@pytest.fixture
def synced(warehouse, archive):
    for name in ("1aaa", "2bbb"):
        archive.release(name, builders.mmcif("1lfm_A"))
    warehouse.sync(scope="archive")
    return warehouse


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (gzip.compress(b"{}"), "list of entries is empty"),
        (gzip.compress(b'{"1AAA": "2026-'), "malformed JSON"),
        (gzip.compress(b'{"1AAA": "2026-01-01T00:00:00+00:00"}')[:-9], "truncated"),
        (b"<html><body>Sorry</body></html>", "web page"),
        (b"", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_holdings_list_deletes_nothing(synced, server, body, cause):
    server.put(HOLDINGS, body)
    with pytest.raises(WarehouseError, match=cause):
        synced.sync()
    assert ids(synced) == {"1aaa", "2bbb"}


def test_a_withdrawal_needs_the_archives_word(synced, archive, server, caplog):
    del archive.holdings["2BBB"]
    archive.publish()
    assert synced.sync().is_empty() and "neither as current nor as withdrawn: 2bbb" in caplog.text
    (server.root / REMOVED).unlink()
    server.put("data/status/obsolete.dat", b" LIST\nOBSLTE    18-JUL-84 2BBB     3CCC 4DDD\n")
    assert synced.sync()["cause"].to_list() == [
        "withdrawn from the archive, and superseded by 3ccc, 4ddd"
    ]


def test_a_bad_entry_keeps_its_rows_and_is_tried_again(synced, archive, server):
    for name in ("1aaa", "2bbb"):
        archive.release(name, builders.mmcif("2pcb_B"))
    server.scripts[archive.path("1aaa")] = [Reply(b"<html>Busy</html>")] * 4
    with pytest.raises(BatchError, match=r"1aaa\.cif\.gz: the server sent a web page") as caught:
        synced.sync()
    assert caught.value.rows["id"].to_list() == ["pdb_00002bbb"] and ids(synced) == {"1aaa", "2bbb"}
    assert synced.sync()["id"].to_list() == ["pdb_00001aaa", "pdb_00002bbb"]
    assert synced.sql("from ingest_errors").is_empty()


def test_an_entry_that_arrives_at_last_leaves_ingest_errors(synced, archive, server):
    archive.release("1aaa", builders.mmcif("2pcb_B"))
    server.scripts[archive.path("1aaa")] = [Reply(status=404)]
    with pytest.raises(BatchError, match="HTTP 404"):
        synced.sync()
    assert len(synced.sql("from ingest_errors")) == 1
    synced.sync()
    assert synced.sql("from ingest_errors").is_empty()


def test_a_list_that_is_ahead_of_its_files(synced, archive, server, caplog):
    archive.release("1aaa", builders.mmcif("1lfm_A"))
    assert synced.sync().is_empty() and "will be tried again: 1aaa" in caplog.text
    server.put(archive.path("1aaa"), gzip.compress(builders.mmcif("2pcb_B")))
    assert synced.sync()["cause"].to_list() == ["coordinates revised"]


def test_an_older_archive_is_refused(synced, archive, tmp_path):
    old = shutil.copytree(archive.root, tmp_path / "old")
    archive.release("1aaa", builders.mmcif("2pcb_B"))
    archive.withdraw("2bbb")
    synced.sync()
    with pytest.raises(WarehouseError, match=r"older than the store.*1aaa"):
        synced.sync(mirror=old, scope="archive")
    assert ids(synced) == {"1aaa"}
    assert len(synced.sync(mirror=old, scope="archive", replace=True)) == 2


def test_an_older_list_does_not_bring_back_a_withdrawn_entry(synced, archive, tmp_path):
    old = shutil.copytree(archive.root, tmp_path / "old")
    archive.withdraw("2bbb")
    synced.sync()
    for mirror in (old, old / "data"):
        with pytest.raises(WarehouseError, match=r"older than the store.*withdrawal of 2bbb"):
            synced.sync(mirror=mirror, scope="archive")
        with pytest.raises(WarehouseError, match="withdrawal of 2bbb"):
            synced.fetch_pdb("2bbb", mirror=mirror)
    archive.release("2bbb", builders.mmcif("2pcb_B"))
    assert synced.sync(scope="archive").select("change", "id").rows() == [
        ("gained", "pdb_00002bbb")
    ]


def revision(name, day):
    dated = f"_pdbx_audit_revision_history.revision_date {day}\n" * bool(day)
    return builders.mmcif(name) + dated.encode()


@pytest.mark.parametrize("was_listed", [False, True])
@pytest.mark.parametrize("sign", ["dates", "seen before", "file times"])
def test_an_older_plain_folder_is_refused(warehouse, tmp_path, sign, was_listed):
    """Each sign by itself is enough."""
    old, new = Archive(tmp_path / "old"), Archive(tmp_path / "new")
    days = ("2020-01-01", "2021-01-01") if sign == "dates" else (None, None)
    mirror = new.root if was_listed else new.root / "data"
    if sign == "seen before":
        new.release("1aaa", revision("1lfm_A", days[0]))
        warehouse.sync(mirror=mirror, scope="archive")
    new.release("1aaa", revision("2pcb_B", days[1]))
    warehouse.sync(mirror=mirror, scope="archive")
    old.release("1aaa", revision("1lfm_A", days[0]))
    if sign == "file times":
        os.utime(old.root / old.path("1aaa"), (0, 0))
    number = warehouse.store.snapshot().number
    with pytest.raises(WarehouseError, match="later revisions of 1aaa"):
        warehouse.sync(mirror=old.root / "data")
    assert warehouse.store.snapshot().number == number
    assert warehouse.sync(mirror=new.root / "data").is_empty()
    assert len(warehouse.sync(mirror=old.root / "data", replace=True)) == 1


def test_a_fresh_copy_with_the_same_revision_date_does_not_overrule_the_list(warehouse, tmp_path):
    old, new = Archive(tmp_path / "old"), Archive(tmp_path / "new")
    new.release("1aaa", revision("2pcb_B", "2020-01-01"))
    warehouse.sync(mirror=new.root, scope="archive")
    old.release("1aaa", revision("1lfm_A", "2020-01-01"))
    with pytest.raises(WarehouseError, match="later revisions of 1aaa"):
        warehouse.sync(mirror=old.root / "data")


def test_a_later_revision_is_taken_whatever_its_files_time(warehouse, tmp_path):
    archive = Archive(tmp_path / "pdb")
    for name, day in (("1lfm_A", "2020-01-01"), ("2pcb_B", "2021-01-01")):
        archive.release("1aaa", revision(name, day))
        os.utime(archive.root / archive.path("1aaa"), (0, 3000 - int(day[:4])))
        warehouse.sync(mirror=archive.root / "data", scope="archive")
    assert warehouse.sql("select year(revised_on) from structures").item() == 2021


def test_an_excerpt_of_sifts_does_not_replace_the_table(synced, server, tmp_path):
    lines = ["PDB,CHAIN,ACCESSION,EC_NUMBER", *(f"1a{n:02},A,P00001,1.1.1.1" for n in range(100))]
    (tmp_path / "ec.csv").write_text("\n".join(lines))
    synced.ingest_sifts(tmp_path / "ec.csv")
    server.put("pdb_chain_enzyme.csv.gz", gzip.compress("\n".join(lines[:4]).encode()))
    with pytest.raises(BatchError, match=r"remove 97 of the 100 rows.*`fetch sifts --replace`"):
        synced.sync()
    assert len(synced.sql("from sifts_ec")) == 100


def interrupt_sync(warehouse):
    """Stop a sync after its changes are stored, and before they are reported."""

    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("warehouse.store.writer.CHECKPOINT_SECONDS", 0)
        patch.setattr("warehouse.upkeep.sync.compare", interrupt)
        warehouse.sync()


def test_an_interrupted_sync_is_reported_by_the_next(synced, archive):
    archive.withdraw("2bbb")
    interrupt_sync(synced)
    assert ids(synced) == {"1aaa"}
    assert synced.sync().select("change", "id").rows() == [("lost", "pdb_00002bbb")]
    assert synced.sync().is_empty()


def test_the_archive_moves_to_its_new_address(synced, archive, server):
    moved = Archive(server.root / "new", new_layout=True)
    moved.release("1aaa", builders.mmcif("1lfm_A"))
    moved.release("2bbb", builders.mmcif("2pcb_B"))
    moved.holdings = {f"pdb_0000{name.lower()}": time for name, time in moved.holdings.items()}
    moved.holdings["pdb_00002bbb"] = "2099-01-01T00:00:00+00:00"
    moved.publish()
    (server.root / HOLDINGS).unlink()
    settings = server.settings().replace('/"', f'/ {server.url}new"', 1)
    (synced.store.root / "warehouse.toml").write_text(settings)
    assert synced.sync()["id"].to_list() == ["pdb_00002bbb"]


def test_a_mirror_of_only_the_mmcif_folder(warehouse, tmp_path):
    archive = Archive(tmp_path / "pdb")
    archive.release("1aaa", builders.mmcif("1lfm_A"))
    mirror = archive.root / "data/structures/divided/mmCIF"
    assert len(warehouse.sync(mirror=mirror, scope="archive")) == 1
    archive.release("1aaa", builders.mmcif("2pcb_B"))
    assert warehouse.sync(mirror=mirror)["cause"].to_list() == ["coordinates revised"]


@pytest.mark.parametrize("was_interrupted", [False, True])
def test_sifts_is_refreshed_where_the_store_has_it(
    synced, archive, server, tmp_path, was_interrupted
):
    if was_interrupted:
        archive.withdraw("2bbb")
        interrupt_sync(synced)
    header = "# 2026/12/01\nPDB,CHAIN,ACCESSION,EC_NUMBER\n"
    (tmp_path / "ec.csv").write_text(header + "1aaa,A,P00001,1.1.1.1\n")
    synced.ingest_sifts(tmp_path / "ec.csv")
    server.put("pdb_chain_enzyme.csv.gz", gzip.compress(header.encode()))
    with pytest.raises(BatchError, match="pdb_chain_enzyme"):
        synced.sync()
    assert len(synced.sql("from sifts_ec")) == 1
    server.put(
        "pdb_chain_enzyme.csv.gz", gzip.compress(f"{header}1aaa,A,P00001,2.2.2.2\n".encode())
    )
    synced.sync()
    assert "2.2.2.2" in synced.sql("from sifts_ec").row(0)


def test_sync_scores_with_the_current_models_and_refits_none(demo, tmp_path):
    warehouse = Warehouse(shutil.copytree(demo.store.root, tmp_path / "copy"), jobs=1)
    Archive(tmp_path / "pdb").release("1new", builders.mmcif("2fmj_A"))
    warehouse.sync(mirror=tmp_path / "pdb", scope="archive")
    builders.assert_same_rows(warehouse, demo, "site_models")
    query = """
        select residues, dsds, template_model_id from site_predictions
        where structure_id = ? order by rank
    """
    assert warehouse.sql(query, ["pdb_00001new"]).equals(warehouse.sql(query, ["2fmj_A"]))
    outcomes = dict(warehouse.build("sites").rows())
    assert outcomes["site_models"].startswith("fitted 0") and outcomes["site_ranks"] == "up to date"
