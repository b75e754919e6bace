import shutil

import pytest
from oligomer_data import LABELS, MIXED_LABELS, build, ingest

from warehouse import Warehouse


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A store of `LABELS` with the default steps built. Tests only read it."""
    warehouse = Warehouse(tmp_path_factory.mktemp("built") / "store", jobs=1)
    ingest(warehouse, LABELS)
    build(warehouse)
    return warehouse


@pytest.fixture
def copied(built, tmp_path):
    """A copy of `built`, to change."""
    return Warehouse(shutil.copytree(built.store.root, tmp_path / "copied"), jobs=1)


@pytest.fixture
def with_mixed(warehouse):
    """A store whose model has seen every kind of state."""
    ingest(warehouse, LABELS + MIXED_LABELS)
    build(warehouse, "quaternary_predictions")
    return warehouse
