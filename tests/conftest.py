import os
from pathlib import Path

import pytest

from warehouse import Warehouse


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
