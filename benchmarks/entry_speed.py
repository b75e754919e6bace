"""What a question about one entry costs in each main table, on 1,900 and on 19,000 structures.

python -m benchmarks.entry_speed
"""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.common import data_folder, paper_store, run_warehouse, show, work_folder
from benchmarks.weekly_sync import replicated_mirror
from warehouse import Warehouse
from warehouse.subjects import MAIN_TABLES

ENTRY = {"structure_id": "pdb_00001btl", "pdb_id": "1btl", "accession": "P00805"}
REPEATS = 5


def store_of(work: Path, copies: int) -> Warehouse:
    if (folder := work / f"entries-{copies}").exists():
        return Warehouse(folder)
    warehouse = paper_store(
        folder, replicated_mirror(work / f"mirror-{copies}", copies).root / "data"
    )
    warehouse.ingest_proteins(data_folder() / "proteins" / "flat")
    warehouse.ingest_sifts(data_folder().glob("enzymes/upstream/pdb_chain_*"))
    warehouse.build()
    return warehouse


def questions(warehouse: Warehouse) -> Iterator[str]:
    for name in MAIN_TABLES:
        columns = warehouse.tables(name)["column"]
        yield from (f"from {name} where {c} = '{ENTRY[c]}'" for c in ENTRY if c in columns)
        yield f"from {name} limit 5"


def measure(query: str, stores: list[Warehouse]) -> tuple:
    runs = [[run_warehouse(s.store.root, "sql", query) for s in stores] for _ in range(REPEATS)]
    small, large = (min(run.seconds for run in own) for own in zip(*runs, strict=True))
    return query, small, large, large / small, round(1024 * max(run.peak_gb for _, run in runs))


if __name__ == "__main__":
    with work_folder() as work_path:
        both = [store_of(work_path, copies) for copies in (1, 10)]
        rows = [measure(question, both) for question in questions(both[0])]
    names = ["query", "seconds_1900", "seconds_19000", "ratio", "megabytes_19000"]
    show("Whole commands", pl.DataFrame(rows, names, orient="row"), 2)
