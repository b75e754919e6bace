"""Time each cookbook query on the paper-scale store, against a plain scan of its candidates.

Run with `python -m benchmarks.cookbook_speed`. SIFTS' and CATH's whole tables come from `enzymm`.
"""

import re
import subprocess
import sys
from collections.abc import Callable
from importlib.metadata import distribution
from pathlib import Path

import polars as pl

from benchmarks.common import Stopwatch, data_folder, paper_store, show, work_folder

BASELINE = "select count(*) from candidates where rmsd < 1"
COOKBOOK = Path(__file__).parents[1] / "docs" / "cookbook.md"
REPEATS = 3


def best_seconds(run: Callable[..., object], *arguments: object) -> float:
    times = []
    for _ in range(REPEATS):
        with Stopwatch() as watch:
            run(*arguments)
        times.append(watch.wall)
    return min(times)


def compare() -> pl.DataFrame:
    text = COOKBOOK.read_text(encoding="utf-8")
    queries = {"Baseline": BASELINE} | dict(
        re.findall(r"### (.*?)\n.*?```sql\n(.*?)```", text, re.S)
    )
    tables = Path(str(distribution("enzymm").locate_file("enzymm/data")))
    with work_folder() as work:
        warehouse = paper_store(work / "paper")
        warehouse.ingest_sifts(*tables.glob("pdb_chain_*.csv"), tables / "cath-domain-list.txt")
        warehouse.ingest_proteins(data_folder() / "proteins" / "flat")
        (work / "assays.csv").write_text(re.findall(r"```csv\n(.*?)```", text, re.S)[0])
        warehouse.ingest_annotations(work / "assays.csv", name="assays")
        warehouse.build("candidates", "uniprot_mapping")
        command = [sys.executable, "-m", "warehouse", "--store", str(warehouse.store.root), "sql"]

        def from_shell(query: str) -> None:
            subprocess.run([*command, query, "--format", "csv"], capture_output=True, check=True)

        rows = [
            (
                title,
                len(warehouse.sql(query)),
                *(best_seconds(run, query) for run in (warehouse.sql, from_shell)),
            )
            for title, query in queries.items()
        ]
    times = pl.DataFrame(rows, ["query", "rows", "api", "command"], orient="row")
    ratios = {f"{way}_ratio": pl.col(way) / pl.col(way).first() for way in ("api", "command")}
    show(f"Seconds, best of {REPEATS}", times.with_columns(**ratios), decimals=2)
    return times


if __name__ == "__main__":
    compare()
