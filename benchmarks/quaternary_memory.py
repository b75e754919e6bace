"""Peak memory of the quaternary steps on a store of Swiss-Prot's size.

The entries are 7,146 real sequences with a quarter of their residues redrawn, and some have a
SUBUNIT comment.

    python -m benchmarks.quaternary_memory
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.common import data_folder
from warehouse.basics.oligomers import state_name

ENTRIES, LABELLED = 570_000, 30_000
LIMIT_MB = 8_000


def altered_copies() -> Iterator[tuple[int, str]]:
    """Subunits and sequences, without end."""
    rows = pl.read_csv(data_folder() / "quaternary/all_kingdoms.tsv.gz", separator="\t").rows()
    rng = np.random.default_rng(0)
    for _, subunits, sequence in cycle(rows):
        letters = np.frombuffer(sequence.encode(), np.uint8)
        is_redrawn = rng.random(len(letters)) < 0.25
        yield subunits, np.where(is_redrawn, rng.permutation(letters), letters).tobytes().decode()


def write_inputs(entries: Path) -> None:
    with entries.open("w") as flat:
        for number, (subunits, sequence) in enumerate(islice(altered_copies(), ENTRIES)):
            comment = f"{state_name(subunits)}." if number < LABELLED else f"Binds P{number}."
            flat.write(
                f"ID   E{number} Reviewed;\nAC   E{number:06d};\nOC   Eukaryota.\n"
                f"CC   -!- SUBUNIT: {comment}\nSQ   SEQUENCE   {len(sequence)} AA;\n"
                f"{sequence}\n//\n"
            )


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
    with tempfile.TemporaryDirectory() as folder:
        store, entries = Path(folder, "store"), Path(folder, "all.dat")
        write_inputs(entries)
        peaks = [measure(store, "ingest", "proteins", str(entries))]
        # More repeats take more time, but no more memory.
        (store / "warehouse.toml").write_text("[quaternary]\nrepeats = 1\n")
        for step in ("subunit_labels", "features", "quaternary_model", "cross_validation"):
            peaks.append(measure(store, "build", step))
    if max(peaks) > LIMIT_MB:
        sys.exit(f"over {LIMIT_MB:,} MB")


if __name__ == "__main__":
    main()
