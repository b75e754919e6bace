import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import warehouse

HELPER = """
from warehouse.compute.jit import inlined

@inlined
def helper():
    return {}
"""
CALLER = """
from warehouse.compute.helper import helper
from warehouse.compute.jit import kernel

@kernel
def caller():
    return helper()
"""
PROGRAM = """
import sys
from warehouse.compute.caller import caller
print(caller(), "compiled" if "numba.np.linalg" in sys.modules else "loaded")
"""


@pytest.fixture
def compute(tmp_path):
    """The folder `compute` of a copy of the package, with two more kernels."""
    unwanted = shutil.ignore_patterns("__pycache__", "assets")
    shutil.copytree(Path(warehouse.__file__).parent, tmp_path / "warehouse", ignore=unwanted)
    folder = tmp_path / "warehouse" / "compute"
    (folder / "helper.py").write_text(HELPER.format(1))
    (folder / "caller.py").write_text(CALLER)
    return folder


def call(compute):
    root = compute.parents[1]
    environment = os.environ | {"XDG_CACHE_HOME": str(root / "cache"), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-c", PROGRAM]
    return subprocess.check_output(command, cwd=root, env=environment, text=True).strip()


def test_a_changed_helper_reaches_its_cached_callers(compute):
    assert [call(compute), call(compute)] == ["1 compiled", "1 loaded"]
    (compute / "helper.py").write_text(HELPER.format(22))
    assert call(compute) == "22 compiled"


def test_kernels_are_cached_where_the_package_cannot_be_written(compute):
    (compute / "__pycache__").write_text("")  # permissions would not stop root
    assert [call(compute), call(compute)] == ["1 compiled", "1 loaded"]
