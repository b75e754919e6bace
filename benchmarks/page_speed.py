"""How long pages of 100,000 rows take to write, open, filter and sort, in each browser.

python -m benchmarks.page_speed
"""

import statistics
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl

from benchmarks.common import data_folder, show, work_folder
from tests import browsers
from warehouse import Warehouse

ROWS, REPEATS = 100_000, 3
MOTIF = "1acb: HIS 57 E, ASP 102 E, GLY 193 E, SER 195 E"

_TYPE = """(() => {
    const input = tables[arguments[0]].input;
    input.value = arguments[1];
    input.dispatchEvent(new Event("input"));
})()"""


def large_store(folder: Path) -> Warehouse:
    """The test data's structures, and 100,000 proteins: the reference's, then copies of them."""
    warehouse = Warehouse(folder / "pages")
    if not warehouse.store.snapshot().number:
        data = data_folder()
        real = pl.read_csv(
            data / "reference" / "proteins.tsv.gz", separator="\t", infer_schema=False
        )
        copies = real.with_columns(Entry="copy_" + pl.col("Entry"))
        pl.concat([real, copies]).head(ROWS).write_csv(folder / "proteins.tsv", separator="\t")
        warehouse.ingest_proteins(folder / "proteins.tsv")
        labels = data / "quaternary" / "prokaryotic_homo_oligomers.tsv.gz"
        warehouse.ingest_labels(labels, dataset="pool")
        warehouse.build("quaternary_predictions")
        warehouse.ingest_structures(data / "structures")
    return warehouse


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def measure(browser: browsers.Browser, path: Path) -> dict[str, float]:
    """Each step lasts until the browser has drawn its result. The filter is for the last row."""

    def timed(expression: str, *arguments: object) -> float:
        return seconds(lambda: (browser.value(expression, *arguments), browser.settle()))

    browser.driver.get("about:blank")
    times = {"open": seconds(lambda: browser.open(path).settle())}
    sizes = browser.value("tables.map((table) => table.data.rowCount)")
    table = sizes.index(max(sizes))
    last = browser.value(f"textOf(tables[{table}].columns[0], {max(sizes) - 1})")
    times["filter"] = timed(_TYPE, table, last)
    assert 0 < browser.value(f"tables[{table}].rows.length") < max(sizes) / 10
    timed(_TYPE, table, "")
    times["sort"] = timed(f"tables[{table}].root.querySelector('th').click()")
    return {"rows": max(sizes)} | times


def main() -> None:
    with work_folder() as folder:
        warehouse, records = large_store(folder), []
        wide = {"tolerance": 6, "max_rmsd": 4, "missing": 1, "top": ROWS}
        writers = {
            "report": warehouse.report,
            "search": lambda path: warehouse.search(MOTIF, report=path, **wide),
        }
        for page, write in writers.items():
            path = folder / f"{page}.html"
            made = {"page": page, "write": seconds(lambda: write(path))}  # noqa: B023
            made["MB"] = path.stat().st_size / 1e6
            for name in filter(browsers.find_programs, browsers.PROGRAMS):
                with browsers.launch(name) as browser:
                    runs = [measure(browser, path) for _ in range(REPEATS)]
                medians = {key: statistics.median(run[key] for run in runs) for key in runs[0]}
                records.append(made | {"browser": name} | medians)
    show(f"Seconds; the median of {REPEATS}", pl.DataFrame(records), 2)


if __name__ == "__main__":
    main()
