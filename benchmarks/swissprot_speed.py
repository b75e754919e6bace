"""Time a whole ingest of a large flat file against a loop over `Bio.SwissProt.parse`.

The file repeats 1,515 real E. coli entries under new accessions, in no order, as in Swiss-Prot.

    python -m benchmarks.swissprot_speed [ENTRIES]
"""

import gzip
import itertools
import os
import random
import re
import resource
import sys
import tempfile
import time
from pathlib import Path

import loky
import numpy as np
from Bio import SwissProt
from isal import igzip

from benchmarks.common import data_folder
from warehouse import Warehouse

BIOPYTHON_ENTRIES = 15_150  # its time per entry does not depend on the file's size


def write_flat_file(source: Path, target: Path, count: int) -> None:
    text = gzip.decompress(source.read_bytes()).decode()
    entries = re.findall(r"^(ID   .*?\nAC   )\w+(.*?\n//\n)", text, re.M | re.S)
    numbers = random.Random(0).sample(range(count), count)
    with igzip.open(target, "wt") as stream:
        for number, (before, after) in zip(numbers, itertools.cycle(entries)):
            stream.write(f"{before}X{number:07d}{after}")


def clocks() -> np.ndarray:
    """Seconds on the wall, and of CPU in this process and in workers that have ended."""
    return np.array([time.perf_counter(), sum(os.times()[:4])])


def compare(count: int = 570_000) -> tuple[float, float]:
    """The seconds of our ingest, and of Biopython's loop scaled to as many entries."""
    data = data_folder()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "proteins.dat.gz")
        write_flat_file(Path(data, "proteins/flat/ecoli_iML1515_2017.dat.gz"), path, count)

        start = clocks()
        with gzip.open(path, "rt") as stream:
            parsed = sum(1 for _ in itertools.islice(SwissProt.parse(stream), BIOPYTHON_ENTRIES))
        theirs = (clocks() - start) / parsed * 1e3

        start = clocks()
        batch = Warehouse(Path(folder, "store"), jobs=2).ingest_proteins(path)
        loky.get_reusable_executor(reuse=True).shutdown()
        ours = (clocks() - start) / count * 1e3
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak >> (20 if sys.platform == "darwin" else 10)
    print(f"{batch} in {ours[0] * count / 1e3:.0f} s; the main process peaked at {megabytes:,} MB")
    for clock, their_ms, our_ms in zip(("wall", "CPU"), theirs, ours, strict=True):
        ratio = their_ms / our_ms
        print(f"{clock} ms an entry: Biopython {their_ms:.3f}, ingest {our_ms:.3f} ({ratio:.1f}×)")
    return ours[0] * count / 1e3, theirs[0] * count / 1e3


if __name__ == "__main__":
    compare(*map(int, sys.argv[1:]))
