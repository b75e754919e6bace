"""What only a bucket can do wrong: its network, its leases and its credentials."""

import gc
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import buckets
import builders
import polars as pl
import pytest

from benchmarks.crash_safety import copy_store
from warehouse import StoreError, Warehouse, WarehouseError
from warehouse.ingest.tables.bookkeeping import INGEST_ERRORS

leases = pytest.importorskip("warehouse.store.storage.leases")
ranges = pytest.importorskip("warehouse.store.storage.ranges")
pytestmark = pytest.mark.bucket

TRIAD = "1a0j_A: HIS 57 A, ASP 102 A, SER 195 A"
PATHS = [builders.STRUCTURES / f"{name}.pdb.gz" for name in ("1a0j_A", "2fmj_A", "1npm_A")]
ROW = INGEST_ERRORS.from_records([{"path": "p", "kind": "k"}])


@pytest.fixture
def proxy(bucket, endpoint, monkeypatch):
    monkeypatch.setattr("botocore.retries.standard.ExponentialBackoff.delay_amount", lambda *_: 0)
    with buckets.Proxy(endpoint) as running:
        monkeypatch.setenv("AWS_ENDPOINT_URL", running.url)
        yield running


def fill(warehouse, folder):
    warehouse.ingest_structures(PATHS)
    builders.store_triad_template(warehouse, folder)
    warehouse.build("candidates", "motif_index")
    return warehouse


def elsewhere(monkeypatch, folder):
    """Go on as another machine would, with a cache of its own."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    ranges._remembered.cache_clear()


def test_every_command_answers_as_on_a_folder(bucket, demo, run, tmp_path):
    copy_store(demo.store.root, bucket)
    for words in (
        ["scan", "1mza_A", "4zhl"],
        ["search", TRIAD],
        ["check", "trypsin_triad", "1npm_A"],
        ["predict", "4zhl", "P00722"],
        ["sql", "from confident_sites order by all"],
        ["tables", "structures"],
        ["diff", "1", "3"],
        *(["status"], ["log"], ["verify"], ["repair"]),
    ):
        here, there = (run(*words, "--format", "csv", store=s) for s in (demo.store.root, bucket))
        assert (there.exit_code, there.stdout) == (0, here.stdout), there.stderr
    remote = Warehouse(bucket, jobs=1)
    assert remote.export(tmp_path, "chains")["rows"][0] == len(demo.sql("from chains"))
    assert remote.report(tmp_path / "page.html").stat().st_size > 1e6
    assert bucket.encode() in remote.catalog(tmp_path / "catalog.duckdb").read_bytes()
    assert b"dummy" not in (tmp_path / "catalog.duckdb").read_bytes()


def test_a_store_of_the_first_format_opens_whole(bucket):
    released = Path(__file__).parents[1] / "upkeep" / "format_1"
    copy_store(released / "store", bucket)
    for name, snapshot in (("predicted_sites", None), ("predicted_sites_at_10", 10)):
        rows = Warehouse(bucket).sql("from predicted_sites order by all", snapshot=snapshot)
        assert rows.equals(pl.read_parquet(released / "answers" / f"{name}.parquet"))


@pytest.mark.parametrize("seed", range(2))
def test_a_flaky_network_ends_in_the_right_data(proxy, bucket, warehouse, tmp_path, seed):
    chance, met = random.Random(seed), []

    def fault(method, path):
        kinds = ["drop", "lose the reply", 500, 503, *["cut the body"] * (method == "GET")]
        met.append(chance.choice(kinds) if chance.random() < 0.1 else None)
        return met[-1]

    proxy.fault = fault
    remote = fill(Warehouse(bucket, jobs=1), tmp_path)
    remote.vacuum(keep=1, keep_days=0)
    remote.verify()
    builders.assert_same_tables(remote, fill(warehouse, tmp_path))
    assert remote.search(TRIAD).equals(warehouse.search(TRIAD)) and len(set(met)) == 6


def test_a_commit_whose_reply_is_lost_is_still_one_commit(proxy, bucket):
    lost = ["lose the reply"] * 2
    proxy.fault = lambda method, path: (
        lost.pop() if method == "PUT" and "snapshots/" in path and lost else None
    )
    remote = Warehouse(bucket, jobs=1)
    assert remote.ingest_structures(PATHS[0]).added == 1 and not lost
    assert remote.store.snapshot_numbers() == [1]


@pytest.mark.parametrize("fault", ["drop", 503, 403])
def test_a_lasting_failure_is_a_clear_error_and_never_damage(proxy, bucket, run, tmp_path, fault):
    remote = fill(Warehouse(bucket, jobs=1), tmp_path)
    before = remote.store.snapshot().number
    ranges._remembered.cache_clear()
    proxy.fault = lambda method, path: fault if ".parquet" in path else None
    for words in (
        ["sql", "from atoms"],
        ["verify"],
        ["repair"],
        ["ingest", "structures", PATHS[0]],
    ):
        result = run(*words, store=bucket)
        assert result.exit_code == 1 and result.stderr.startswith(f"Error: {bucket}/tables/")
        assert len(result.stderr.splitlines()) == 1
        assert "dummy" not in result.stderr and "repair" not in result.stderr
    proxy.fault = lambda *_: None
    assert remote.store.snapshot().number == before and remote.repair().is_empty()


def test_a_server_without_conditional_writes_is_refused(proxy, bucket):
    proxy.fault = lambda *_: "If-None-Match"
    with pytest.raises(StoreError, match=r"ignores If-None-Match|refused"):
        Warehouse(bucket).ingest_structures(PATHS[0])


def test_a_reader_needs_no_right_to_write(proxy, bucket, tmp_path, monkeypatch):
    expected = fill(Warehouse(bucket, jobs=1), tmp_path).search(TRIAD)
    gc.collect()
    elsewhere(monkeypatch, tmp_path / "other")
    proxy.fault = lambda method, _: 403 if method in ("PUT", "DELETE", "POST") else None
    reader = Warehouse(bucket, jobs=1)
    assert reader.search(TRIAD).equals(expected) and len(reader.sql("from structures")) == 3
    proxy.fault = lambda method, path: 403 if method != "GET" or ".motifs" in path else None
    assert reader.search(TRIAD).equals(expected)  # the index is cached


def test_the_lease_of_a_dead_writer_or_reader_expires(bucket, tmp_path, monkeypatch):
    remote = fill(Warehouse(bucket, jobs=1), tmp_path)
    remote.remove("structures", "1npm_A")
    script = (
        "import os, sys, warehouse; store = warehouse.Warehouse(sys.argv[1]).store\n"
        "held = store.snapshot(1)\n"
        "with store.locked(): os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script, bucket], check=True)
    elsewhere(monkeypatch, tmp_path / "other")
    with pytest.raises(StoreError, match="being changed by another command"):
        remote.vacuum()
    assert not remote.store.storage.delete_unless_leased("snapshots/00000001.json")
    monkeypatch.setattr(leases, "LEASE_SECONDS", 1.5)
    time.sleep(3)
    assert remote.vacuum(keep=1, keep_days=0).snapshots_kept == 1


def test_a_writer_that_lost_its_lease_commits_nothing(bucket):
    store = Warehouse(bucket).store
    with pytest.raises(StoreError, match="another took over"), store.writing("slow") as writer:
        writer.add(INGEST_ERRORS, ROW)
        store.storage.write("writer.lock", b"another 1")
    assert store.snapshot_numbers() == [] and store.storage.read("writer.lock") == b"another 1"


def test_a_lost_file_is_repaired_and_the_cache_follows_the_bucket(bucket, tmp_path, monkeypatch):
    remote = fill(Warehouse(bucket, jobs=1), tmp_path)
    cache, storage = remote.store.root, remote.store.storage
    old = set(cache.glob("indexes/parts/*.directory"))
    shutil.copytree(cache.parents[2], tmp_path / "other")
    storage.delete(storage.listing("tables/candidates"))
    assert "candidates" in remote.repair()["table"]
    remote.remove("structures", "1npm_A")
    remote.build("candidates", "motif_index")
    remote.vacuum(keep=1, keep_days=0, full=True)
    elsewhere(monkeypatch, tmp_path / "other")
    assert set(remote.search(TRIAD)["structure_id"]) == {"1a0j_A", "2fmj_A"}
    assert old and not {p.name for p in old} & {p.name for p in remote.store.root.rglob("*")}


def test_bad_addresses_are_refused_without_repeating_a_secret(bucket, run):
    for address in ("s3://key:secret@tests/path", "s3://", "gs://key:secret@bucket/path"):
        with pytest.raises(WarehouseError, match="s3://BUCKET/PATH") as caught:
            Warehouse(address)
        assert "secret@" not in str(caught.value)
    for words in (["export", bucket], ["sql", "select 1", "-o", f"{bucket}/rows.csv"]):
        assert "results go to this machine's disk" in run(*words, store=bucket).stderr
    assert "no such bucket" in run("status", store="s3://absent/path").stderr
    assert repr(Warehouse(Path(bucket + "/"))) == f"Warehouse({bucket!r})"
