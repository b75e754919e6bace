import json
import re
import shutil

import builders
import pytest

from warehouse import Warehouse


@pytest.fixture(scope="session")
def demo_page(demo, tmp_path_factory):
    return demo.report(tmp_path_factory.mktemp("report") / "demo.html")


@pytest.fixture(scope="session")
def scenes_of():
    """What a page hands to its 3D view."""

    def read(path):
        found = re.search(r'id="scenes">(.*?)</script>', path.read_text(encoding="utf-8"))
        return json.loads(found[1])

    return read


@pytest.fixture(scope="session")
def odd_text():
    return """=1+1 "a" 'b' `c` $d$ &lt; {{ 7 }} é酶 <!-- <script>window.ran=1</script>"""


@pytest.fixture(scope="session")
def odd_store(tmp_path_factory, odd_text):
    """Two trypsins and a template without a model, with `odd_text` as id, title and family."""
    folder = tmp_path_factory.mktemp("odd")
    warehouse = Warehouse(folder / "<b>store", jobs=1)
    warehouse.ingest_structures(builders.TRYPSIN)
    structure = builders.read(builders.STRUCTURES / "1npm_A.pdb.gz")
    structure.info["_struct.title"] = odd_text
    structure[0][0].name = "<i>"
    # The slash of </script> makes a folder, whose name is part of the id.
    builders.write(structure, folder / "files" / f"{odd_text}.cif")
    warehouse.ingest_structures(folder / "files")
    cell = '"' + odd_text.replace('"', '""') + '"'
    rows = [
        f"{cell},{cell},1a0j_A,A,{number},{name},catalytic\n" for number, name in builders.TRIAD
    ]
    (table := folder / "templates.csv").write_text(
        builders.TEMPLATE_HEADER + "".join(rows), "utf-8"
    )
    warehouse.ingest_templates(table)
    warehouse.build("candidates")
    return warehouse


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        software_webgl = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        yield playwright.chromium.launch(executable_path=chromium, args=software_webgl)


@pytest.fixture
def visit(browser):
    """Open a file offline. The test fails if the page logs an error or asks for anything."""
    context = browser.new_context(viewport={"width": 1280, "height": 800}, offline=True)
    context.set_default_timeout(120_000)
    problems = []

    def open_page(path, script=""):
        page, address = context.new_page(), path.as_uri()
        page.add_init_script(script)
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("request", lambda request: request.url != address and problems.append(request.url))
        page.goto(address)
        return page

    open_page.problems = problems
    yield open_page
    context.close()
    assert problems == []
