"""A real scheduler and two worker processes, on loopback."""

import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import builders
import pytest
from builders import TABLES

from warehouse import BatchError, Warehouse, WarehouseError
from warehouse.build import cluster
from warehouse.ingest.loading import structures
from warehouse.sites.matching import rewriting
from warehouse.sites.study import models

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)


@pytest.fixture
def dask(tmp_path):
    with running_dask(tmp_path) as started:
        yield started


@contextmanager
def running_dask(tmp_path, *options_of_workers, **environment):
    """The scheduler's address, and the workers' processes."""
    options = {
        "n_workers": 0,
        "host": "127.0.0.1",
        "scheduler_port": 0,
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(**options, local_directory=tmp_path) as scheduler:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        command += options_of_workers
        workers = [
            subprocess.Popen(command, stderr=subprocess.DEVNULL, env=os.environ | environment)
            for _ in range(2)
        ]
        try:
            with distributed.Client(scheduler) as client:
                client.wait_for_workers(2, timeout=120)
            yield scheduler.scheduler_address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


@pytest.mark.slow
def test_the_same_tables_as_a_local_run_though_a_worker_is_killed(
    dask, tmp_path, sample, monkeypatch
):
    address, workers = dask
    monkeypatch.setattr(structures, "TASK_BYTES", 1_000_000)
    monkeypatch.setattr(rewriting, "TASK_ATOMS", 8_000)
    monkeypatch.setattr(models, "TASK_ROWS", 2_000)
    local, remote = (
        Warehouse(tmp_path / "local", jobs=1),
        Warehouse(tmp_path / "remote", scheduler=address),
    )

    def kill_a_worker_during_the_search():
        for _ in range(20_000):
            if len(list(remote.store.root.glob("tables/candidates/*"))) >= 3:
                return workers[0].kill()
            time.sleep(0.01)

    (killer := threading.Thread(target=kill_a_worker_during_the_search, daemon=True)).start()
    for warehouse in (remote, local):
        warehouse.store.root.mkdir()
        (warehouse.store.root / "warehouse.toml").write_text("[sites]\ntrials = 1\n")
        warehouse.ingest_structures(builders.STRUCTURES)
        warehouse.ingest_sites(sample / "sites.tsv")
        warehouse.ingest_templates(sample / "templates.tsv", tolerance=6, max_rmsd=4)
        warehouse.build("site_models", "site_scores")
    killer.join()
    assert workers[0].wait() < 0 and workers[1].poll() is None
    assert len(remote.sql("from site_models")) >= 10
    for name in (table.sql_name for table in TABLES.values()):
        builders.assert_same_rows(local, remote, name)


BLIND = """
import sys
def refuse(event, arguments):
    if event == "open" and str(arguments[0]).startswith({hidden!r}):
        raise PermissionError(arguments[0])
sys.addaudithook(refuse)
"""


@pytest.mark.bucket
def test_workers_with_a_bucket_need_no_shared_disk(bucket, tmp_path, sample, monkeypatch):
    monkeypatch.setattr(structures, "TASK_BYTES", 300_000)
    monkeypatch.setattr(rewriting, "TASK_ATOMS", 4_000)
    (inputs := tmp_path / "mine" / "inputs").mkdir(parents=True)
    for path in sorted(builders.STRUCTURES.glob("1[a-d]*_A.pdb.gz")):
        shutil.copy(path, inputs)
    (inputs / "bad.pdb.gz").write_text("not gzip")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "mine"))
    (blind := tmp_path / "blind.py").write_text(BLIND.format(hidden=str(tmp_path / "mine")))
    theirs = tmp_path / "theirs"
    with running_dask(tmp_path, "--preload", blind, XDG_CACHE_HOME=str(theirs)) as (address, _):
        local, remote = Warehouse(tmp_path / "local", jobs=1), Warehouse(bucket, scheduler=address)
        for warehouse in (local, remote):
            with pytest.raises(BatchError, match=r"bad\.pdb\.gz: the file is truncated"):
                warehouse.ingest_structures(inputs)
            warehouse.ingest_proteins(sample / "enzymes.tsv.gz")
            builders.store_triad_template(warehouse, tmp_path)
            warehouse.build("enzymes", "motif_index")
    builders.assert_same_tables(local, remote)
    assert len(remote.sql("from enzyme_predictions")) > 5 and list(theirs.rglob("records.npy"))


def test_no_scheduler(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with pytest.raises(WarehouseError, match="no Dask scheduler answers"):
        Warehouse(tmp_path, scheduler="tcp://127.0.0.1:1").ingest_structures(builders.TRYPSIN)
