"""What the benchmarks share."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from warehouse import Warehouse
from warehouse.cli.text_table import format_table
from warehouse.compute.search import Searcher, StructureBatch
from warehouse.quaternary.methods.metrics import calibration_error
from warehouse.sites.ranker.features import Describer
from warehouse.sites.ranker.network import shipped_ranker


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


def search_and_score(searcher: Searcher, batch: StructureBatch) -> None:
    """The search, and each match's probability."""
    describer = Describer(searcher.templates, batch)
    for rows in searcher.search(batch, []):
        shipped_ranker().probabilities(describer.features(rows))


def show(title: str, rows: pl.DataFrame, decimals: int = 4) -> None:
    print(f"\n{title}\n")
    rounded = [[f"{v:.{decimals}f}" if isinstance(v, float) else v for v in r] for r in rows.rows()]
    print(format_table(rows.columns, rounded))


def calibration_by_identity(rows: pl.DataFrame) -> pl.DataFrame:
    """From `identity`, `probability` and `is_right`.

    `by chance` is the error that so few rows would show even if every probability were true.
    """
    rng, table = np.random.default_rng(0), []
    names = np.array(["no homologue", "under 30%", "30-50%", "50-70%", "70-100%"])
    bands = np.digitize(rows["identity"].fill_null(-1), (0, 0.3, 0.5, 0.7))
    for band in np.unique(bands):
        own = rows.filter(bands == band)
        probability, is_right = own["probability"].to_numpy(), own["is_right"].to_numpy()
        draws = rng.random((200, len(own))) < probability
        table.append(
            {
                "identity": str(names[band]),
                "proteins": len(own),
                "accuracy": is_right.mean(),
                "error": calibration_error(probability, is_right),
                "by chance": np.mean([calibration_error(probability, draw) for draw in draws]),
            }
        )
    return pl.DataFrame(table)


class Run(NamedTuple):
    seconds: float
    peak_gb: float  # of the largest process
    written_mb: float


def run_process(*command: object, cores: int | None = None) -> Run:
    """Measure a whole process and its workers, on all cores or on the first few."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with tempfile.TemporaryFile() as messages:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            stdout=subprocess.DEVNULL,
            stderr=messages,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if process.returncode:
            messages.seek(0)
            sys.exit(f"{command[:6]} failed:\n{messages.read().decode()}")
    return Run(seconds, usage.ru_maxrss / 2**20, usage.ru_oublock * 512 / 1e6)


def run_warehouse(store: Path | str, *arguments: object, cores: int | None = None) -> Run:
    program = Path(sys.executable).with_name("warehouse")
    return run_process(program, "--store", store, *arguments, cores=cores)
