"""Peak memory of the quaternary steps on a store of Swiss-Prot's size.

The entries are 7,146 real sequences with a quarter of their residues redrawn, and some have a
SUBUNIT comment. Stored proteins are predicted in batches, so one batch stands for all.

    python -m benchmarks.quaternary_memory
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.common import data_folder
from warehouse.basics.oligomers import state_name
from warehouse.quaternary.predictor import PROTEINS_PER_BATCH

ENTRIES, LABELLED = 570_000, 30_000
LIMIT_MB = 8_000


def write_inputs(source: Path, entries: Path, batch: Path) -> None:
    rows = pl.read_csv(source, separator="\t").rows()
    rng = np.random.default_rng(0)
    with entries.open("w") as flat, batch.open("w") as fasta:
        for number in range(ENTRIES):
            _, subunits, sequence = rows[number % len(rows)]
            letters = np.frombuffer(sequence.encode(), np.uint8)
            is_redrawn = rng.random(len(letters)) < 0.25
            sequence = np.where(is_redrawn, rng.permutation(letters), letters).tobytes().decode()
            comment = f"{state_name(subunits)}." if number < LABELLED else f"Binds P{number}."
            flat.write(
                f"ID   E{number} Reviewed;\nAC   E{number:06d};\nOC   Eukaryota.\n"
                f"CC   -!- SUBUNIT: {comment}\nSQ   SEQUENCE   {len(sequence)} AA;\n"
                f"{sequence}\n//\n"
            )
            if number >= ENTRIES - PROTEINS_PER_BATCH:
                fasta.write(f">E{number}\n{sequence}\n")


def measure(store: Path, *arguments: str) -> float:
    command = [sys.executable, "-m", "warehouse", "--store", str(store), *arguments, "--jobs", "1"]
    with subprocess.Popen(command) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(arguments)} failed")
    peak, seconds = usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime
    print(f"{arguments[0]} {Path(arguments[1]).name}: {peak:,.0f} MB, {seconds:.0f} s", flush=True)
    return peak


def main() -> None:
    data = data_folder()
    with tempfile.TemporaryDirectory() as folder:
        store, entries, batch = (Path(folder, name) for name in ("store", "all.dat", "batch.fa"))
        write_inputs(Path(data, "quaternary/all_kingdoms.tsv.gz"), entries, batch)
        peaks = [measure(store, "ingest", "proteins", str(entries))]
        # More repeats take more time, but no more memory.
        (store / "warehouse.toml").write_text("[quaternary]\nrepeats = 1\n")
        for step in ("subunit_labels", "features", "quaternary_model", "cross_validation"):
            peaks.append(measure(store, "build", step))
        peaks.append(measure(store, "predict", str(batch), "-o", f"{folder}/predicted.parquet"))
    if max(peaks) > LIMIT_MB:
        sys.exit(f"over {LIMIT_MB:,} MB")


if __name__ == "__main__":
    main()
