import os
import uuid
from pathlib import Path

import buckets
import pytest
from click.testing import CliRunner
from services import Archive, Server

from warehouse import Warehouse
from warehouse.basics.process import tune_own_process
from warehouse.cli import main

WITHOUT_CATALOG = tuple(
    f"tests/{name}"
    for name in (
        *("build", "cli", "compute", "enzymes", "ingest", "mapping", "quaternary", "report"),
        *("sites", "sql/test_cookbook", "sql/test_guide", "sql/test_own_views"),
        *("upkeep/test_releases", "upkeep/test_history"),
        *("upkeep/test_any_history", "upkeep/test_repair", "upkeep/test_sync"),
    )
)
# The readers need no kernels, so one worker tests them while the other compiles for the demo.
FIRST_FOLDERS = ("tests/ingest", "tests/upkeep")


def pytest_configure():
    tune_own_process()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes all the tests of the demo or of a file, so that a store is built once."""
    for item in items:
        group = "demo" if "demo" in item.fixturenames else item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(group))
    items.sort(key=lambda i: ("demo" not in i.fixturenames, not i.nodeid.startswith(FIRST_FOLDERS)))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Writing `catalog.duckdb` takes longer than most tests and their fixtures do."""
    with pytest.MonkeyPatch.context() as patch:
        if item.nodeid.startswith(WITHOUT_CATALOG) and not item.get_closest_marker("reads_catalog"):
            patch.setattr("warehouse.sql.catalog.renew_catalog", lambda _: None)
        return (yield)


@pytest.fixture
def warehouse(tmp_path):
    return Warehouse(tmp_path / "store", jobs=1)


@pytest.fixture(scope="session")
def sample():
    """The folder of the sample that ships with the package."""
    return Path(__file__).parents[1] / "data"


@pytest.fixture(scope="session")
def real_data():
    """The larger data set, which is not part of the repository."""
    folder = os.environ.get("WAREHOUSE_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("WAREHOUSE_TEST_DATA does not name a folder")
    return Path(folder)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep the user's own cache, store and keys out of the tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        for name in (
            name for name in list(os.environ) if name.startswith(("AWS_", "WAREHOUSE_STORE"))
        ):
            patch.delenv(name)
        for name, value in buckets.ENVIRONMENT.items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="session")
def endpoint():
    """Of moto, unless WAREHOUSE_TEST_S3 names another server that takes the dummy key."""
    pytest.importorskip("moto")
    if given := os.environ.get("WAREHOUSE_TEST_S3"):
        yield given
    else:
        with buckets.moto_server() as started:
            yield started


@pytest.fixture
def bucket(endpoint, monkeypatch):
    """The address of an empty place in a bucket."""
    monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
    client = pytest.importorskip("boto3").Session().client("s3")
    if not any(found["Name"] == "tests" for found in client.list_buckets()["Buckets"]):
        client.create_bucket(Bucket="tests")
    client.close()
    return f"s3://tests/{uuid.uuid4().hex}"


@pytest.fixture(params=["folder", pytest.param("bucket", marks=pytest.mark.bucket)])
def anywhere(request, tmp_path):
    """The address of a new store, in a folder and then in a bucket."""
    return request.getfixturevalue("bucket") if request.param == "bucket" else tmp_path / "store"


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo's store, with few trials. Tests must not change it."""
    root = tmp_path_factory.mktemp("demo")
    (root / "warehouse.toml").write_text("[sites]\ntrials = 4\n[quaternary]\nrepeats = 1\n")
    warehouse = Warehouse(root, jobs=1)
    warehouse.demo()
    return warehouse


@pytest.fixture
def run(tmp_path):
    """Run the command line on the store of the `warehouse` fixture, or on another."""

    def invoke(*arguments, store=tmp_path / "store", input=None):
        words = ["--store", str(store), *map(str, arguments)]
        return CliRunner().invoke(main, words, input=input, catch_exceptions=False)

    return invoke


@pytest.fixture
def server(tmp_path, warehouse, monkeypatch):
    """A server on loopback, which `warehouse` takes for every service."""
    monkeypatch.setenv("no_proxy", "*")
    with Server(tmp_path / "served") as running:
        warehouse.store.root.mkdir()
        (warehouse.store.root / "warehouse.toml").write_text(running.settings())
        yield running
        running.shutdown()


@pytest.fixture
def archive(server):
    return Archive(server.root)
