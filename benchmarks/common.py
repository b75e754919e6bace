"""What the benchmarks share."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from warehouse import Warehouse
from warehouse.cli.output import print_table


def data_folder() -> Path:
    folder = os.environ.get("WAREHOUSE_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        sys.exit("Set WAREHOUSE_TEST_DATA to the data folder; see docs/development.md.")
    return Path(folder)


@contextmanager
def work_folder() -> Iterator[Path]:
    """A temporary folder, or $WAREHOUSE_BENCHMARK_FOLDER, whose stores later runs reuse."""
    if kept := os.environ.get("WAREHOUSE_BENCHMARK_FOLDER"):
        Path(kept).mkdir(parents=True, exist_ok=True)
        yield Path(kept)
    else:
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder)


def paper_store(folder: Path, structures: Path | None = None, settings: str = "") -> Warehouse:
    """The paper-scale store: all structures and sites, and 36 templates at the paper's limits."""
    data = data_folder()
    folder.mkdir(exist_ok=True)
    (folder / "warehouse.toml").write_text(settings)
    warehouse = Warehouse(folder)
    warehouse.ingest_structures(structures or data / "structures")
    warehouse.ingest_sites(data / "enzymes" / "sites.tsv.gz")
    warehouse.ingest_templates(data / "enzymes" / "templates.tsv", tolerance=6, max_rmsd=4)
    return warehouse


class Stopwatch:
    """Adds up the CPU and wall time of its `with` blocks."""

    cpu = wall = 0.0

    def __enter__(self) -> "Stopwatch":
        self._started = time.process_time(), time.perf_counter()
        return self

    def __exit__(self, *_: object) -> None:
        self.cpu += time.process_time() - self._started[0]
        self.wall += time.perf_counter() - self._started[1]


def show(title: str, rows: pl.DataFrame, decimals: int = 4) -> None:
    print(f"\n{title}\n")
    rounded = [[f"{v:.{decimals}f}" if isinstance(v, float) else v for v in r] for r in rows.rows()]
    print_table(rows.columns, rounded)
