"""The recipes for other clients run, and the data dictionary is current."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from docs.dictionary import data_dictionary
from warehouse import Warehouse

DOCS = Path(__file__).parents[2] / "docs"
PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S)


@pytest.fixture(scope="module")
def folder(demo, tmp_path_factory):
    """A folder with a copy of the demo's store."""
    folder = tmp_path_factory.mktemp("recipes")
    shutil.copytree(demo.store.root, folder / "warehouse-store")
    Warehouse(folder / "warehouse-store").status()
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


def run_client(folder, *command):
    if not shutil.which(command[0], path=PATH):
        pytest.skip(f"needs {command[0]}")
    environment = os.environ | {"PATH": PATH, "DO_NOT_TRACK": "1"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def project(folder):
    """With each block of the page on sharing whose first line names its file."""
    for block in (b for kind in ("yaml", "sql", "python") for b in blocks("sharing.md", kind)):
        (path := folder / block.split()[1]).parent.mkdir(exist_ok=True)
        path.write_text(block)
    return folder


@pytest.mark.client
def test_r(project, demo):
    every_view = "".join(
        f'invisible(DBI::dbGetQuery(store, "from {name} limit 0"))\n'
        for name in demo.tables(everything=True)["table"]
    )
    (project / "recipe.R").write_text(blocks("sharing.md", "r")[0] + every_view)
    mean = demo.sql("select avg(probability) from confident_sites where family = 'M0173'").item()
    printed = re.search(r"M0173 +(\S+)", run_client(project, "Rscript", "recipe.R"))
    assert float(printed[1]) == pytest.approx(mean, abs=1e-5)


@pytest.mark.client
def test_dbt(project, demo):
    run_client(project, "warehouse", "catalog", "-o", "warehouse.duckdb")
    run_client(project, "dbt", "build", "--no-version-check")
    with duckdb.connect(project / "analysis.duckdb", read_only=True) as analysis:
        rows = analysis.sql("from families order by all").fetchall()
    assert (
        rows
        == demo.sql("select family, count(*) from confident_sites group by 1 order by 1").rows()
    )


@pytest.mark.client
def test_snakemake(project):
    warehouse = Warehouse(project / "warehouse-store", jobs=1)
    run_client(project, "snakemake", "--cores", "1")
    assert "1npm_A" in (project / "sites.csv").read_text()
    assert "Nothing to be done" in run_client(project, "snakemake", "--cores", "1")
    warehouse.remove("structures", "1npm_A")
    run_client(project, "snakemake", "--cores", "1")
    assert "1npm_A" not in (project / "sites.csv").read_text()


def test_the_data_dictionary_is_current():
    hint = "run: python -m docs.dictionary"
    assert (DOCS / "tables.md").read_text(encoding="utf-8") == data_dictionary(), hint
