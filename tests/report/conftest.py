import builders
import pytest
from written import Written

from warehouse import Warehouse

TRIAD = "1a0j_A: HIS 57 A, ASP 102 A, SER 195 A"


@pytest.fixture(scope="session")
def read():
    return Written


@pytest.fixture(scope="session")
def pages(demo, tmp_path_factory):
    """The path of each kind of page of the demo's store, which is written when first asked for."""
    folder = tmp_path_factory.mktemp("pages")
    other = builders.STRUCTURES / "1a8o.pdb.gz"
    writers = {
        "store": demo.report,
        "enzyme": lambda path: demo.scan("4zhl", report=path),
        "mutant": lambda path: demo.scan("1mza_A", report=path),
        "nothing": lambda path: demo.scan(other, report=path),
        "batch": lambda path: demo.scan("4zhl", "1mza_A", "7ddo", "1ldm_A", other, report=path),
        "search": lambda path: demo.search(TRIAD, report=path),
        "check": lambda path: demo.check(TRIAD, "4zhl", "1mza_A", "1npm_A", report=path),
        "predict": lambda path: demo.predict("P00722", "4zhl", "1mza_A", report=path),
    }

    def page(kind):
        if not (path := folder / f"{kind}.html").exists():
            writers[kind](path)
        return path

    page.kinds = list(writers)
    return page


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
