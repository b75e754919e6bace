"""The manual's examples run, its links lead somewhere, and its defaults are the real ones."""

import importlib
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import msgspec
import pytest
from written import Written

from warehouse.store.settings import Settings, read_settings
from warehouse.store.storage import open_storage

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
    lines = blocks("README.md", "sh")[1].splitlines()
    expected = [
        r"Serine endopeptidase +3.4.21.- .*1npm_A +intact\s+HIS 57 A",
        r"2fmj_A +HIS 57 A, ASP 102 A, SER 195 A",
        r"1npm_A +true +HIS 57 A",
        r"pdb_00004zhl U +monomer +observed",
        r"confident_sites +One row per",
        r"1mza_A +Serine endopeptidase +3.4.21.- +altered",
        r"P00722 +homotetramer",
        r"\A\Z",
    ]
    for line, pattern in zip(lines, expected, strict=True):
        result = run(*shlex.split(line, comments=True)[1:], store="warehouse-store")
        assert result.exit_code == 0, result.stderr
        assert re.search(pattern, result.stdout), line
    assert "HIS 57 A, ASP 102 A, SER 195 A" in str(Written(checkout / "report.html").tables)


@pytest.mark.parametrize("page", ["README.md", "docs/reference.md"])
def test_python_examples(checkout, page):
    exec(blocks(page, "python")[0], names := {})
    assert "HIS 57 A, ASP 102 A, SER 195 A" in names["sites"]["residues"]


def test_the_documented_defaults(tmp_path):
    (path := tmp_path / "warehouse.toml").write_text(blocks("docs/reference.md", "toml")[0])
    assert tomllib.loads(path.read_text()) == msgspec.to_builtins(Settings())
    assert read_settings(open_storage(tmp_path)) == Settings()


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
