import pytest
from services import Archive, Server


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
