"""Time a whole ingest of a large flat file against a loop over `Bio.SwissProt.parse`.

The file repeats 1,515 real E. coli entries under new accessions, in no order, as in Swiss-Prot.

    python -m benchmarks.swissprot_speed [ENTRIES]
"""

import gzip
import itertools
import random
import re
import sys
import tempfile
from pathlib import Path

from Bio import SwissProt
from isal import igzip

from benchmarks.common import Stopwatch, data_folder, run_warehouse

BIOPYTHON_ENTRIES = 45_450  # its time per entry does not depend on the file's size


def write_flat_file(source: Path, target: Path, count: int) -> None:
    text = gzip.decompress(source.read_bytes()).decode()
    entries = re.findall(r"^(ID   .*?\nAC   )\w+(.*?\n//\n)", text, re.M | re.S)
    numbers = random.Random(0).sample(range(count), count)
    with igzip.open(target, "wt") as stream:
        for number, (before, after) in zip(numbers, itertools.cycle(entries)):
            stream.write(f"{before}X{number:07d}{after}")


def compare(count: int = 570_000) -> tuple[float, float]:
    """The seconds of our ingest, and of Biopython's loop scaled to as many entries."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "proteins.dat.gz")
        write_flat_file(data_folder() / "proteins/flat/ecoli_iML1515_2017.dat.gz", path, count)
        peer = Stopwatch()
        parsed = parse_with_biopython(path, peer)
        ours = run_warehouse(Path(folder, "store"), "ingest", "proteins", path, cores=2)
        parsed += parse_with_biopython(path, peer)  # before and after, as a machine's speed drifts
    theirs = peer.wall / parsed * count
    print(f"{count:,} entries in {ours.seconds:.1f} s and {ours.peak_gb:.2f} GB")
    print(f"Biopython: {theirs:.1f} s, which is {theirs / ours.seconds:.1f} times as long")
    return ours.seconds, theirs


def parse_with_biopython(path: Path, watch: Stopwatch) -> int:
    with watch, gzip.open(path, "rt") as stream:
        return sum(1 for _ in itertools.islice(SwissProt.parse(stream), BIOPYTHON_ENTRIES))


if __name__ == "__main__":
    compare(*map(int, sys.argv[1:]))
