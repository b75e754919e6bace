"""The recipes for other clients run, and the data dictionary is current."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from docs.dictionary import data_dictionary

DOCS = Path(__file__).parents[2] / "docs"
PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S)


@pytest.fixture(scope="module")
def folder(demo, tmp_path_factory):
    """A folder with a copy of the demo's store."""
    folder = tmp_path_factory.mktemp("recipes")
    shutil.copytree(demo.store.root, folder / "warehouse-store")
    return folder


def test_polars_and_pandas(folder, monkeypatch, capsys):
    pytest.importorskip("pandas")
    monkeypatch.chdir(folder)
    for code in blocks("cookbook.md", "python")[:2]:
        exec(code, {})
    assert re.search(r"(?s)trypsin_triad.*urokinase +M0173", capsys.readouterr().out)


def test_notebook(folder):
    nbclient, nbformat = map(pytest.importorskip, ("nbclient", "nbformat"))
    cell = nbformat.v4.new_code_cell(blocks("cookbook.md", "python")[2])
    cells = [cell, nbformat.v4.new_code_cell("Warehouse().scan('1a0j_A')")]
    client = nbclient.NotebookClient(nbformat.v4.new_notebook(cells=cells), timeout=120)
    for done in client.execute(cwd=str(folder)).cells:
        assert "M0173" in done.outputs[-1].data["text/html"]


@pytest.mark.skipif(not shutil.which("duckdb", path=PATH), reason="needs the DuckDB CLI")
@pytest.mark.parametrize("script", blocks("cookbook.md", "sh"), ids=["catalog", "export"])
def test_duckdb_cli(folder, script):
    environment = os.environ | {"PATH": PATH}
    assert b"M0173" in subprocess.check_output(["sh", "-ec", script], cwd=folder, env=environment)


def test_the_data_dictionary_is_current():
    hint = "run: python -m docs.dictionary"
    assert (DOCS / "tables.md").read_text(encoding="utf-8") == data_dictionary(), hint
