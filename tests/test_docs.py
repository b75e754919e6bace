"""The manual's examples run, its links lead somewhere, and its defaults are the real ones."""

import importlib
import re
import shlex
import shutil
from pathlib import Path

import pytest

from warehouse.settings import Settings, read_settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "data" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


@pytest.fixture
def checkout(demo, tmp_path, monkeypatch):
    """A folder like a clone in which the demo has been run."""
    (tmp_path / "data").symlink_to(ROOT / "data")
    shutil.copytree(demo.store.root, tmp_path / "warehouse-store")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_readmes_commands(checkout, run):
    for line in blocks("README.md", "sh")[1].splitlines():
        result = run(*shlex.split(line, comments=True)[1:], store="warehouse-store")
        assert result.exit_code == 0, result.stderr
        assert len(result.stdout.splitlines()) > 2 or (checkout / "report.html").exists()


@pytest.mark.parametrize("page", ["README.md", "docs/commands.md"])
def test_python_examples(checkout, page):
    exec(blocks(page, "python")[0], names := {})
    assert "HIS 57 A, ASP 102 A, SER 195 A" in names["sites"]["residues"]


def test_the_documented_defaults(tmp_path):
    (path := tmp_path / "warehouse.toml").write_text(blocks("docs/settings.md", "toml")[0])
    assert read_settings(path) == Settings()


def test_links():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_benchmarks_that_it_names_exist_and_can_be_imported():
    manual = " ".join(page.read_text() for page in PAGES)
    for path in [*ROOT.glob("benchmarks/[!_]*.py"), *ROOT.glob("training/[!_]*.py")]:
        importlib.import_module(f"{path.parent.name}.{path.stem}")
    for name in re.findall(r"python -m benchmarks\.([a-z_]+)", manual):
        assert (ROOT / "benchmarks" / f"{name}.py").exists(), name
