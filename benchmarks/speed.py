"""Every comparison with a peer, side by side. Run it on an idle machine.

python -m benchmarks.speed [NAME...]     all of them, or the named ones
"""

import compileall
import gzip
import itertools
import shutil
import sys
from collections.abc import Callable, Iterator
from importlib import resources
from pathlib import Path

import polars as pl

from benchmarks import cookbook_speed, search_speed, swissprot_speed
from benchmarks.common import (
    data_folder,
    run_process,
    run_warehouse,
    show,
    work_folder,
)
from warehouse import Warehouse

# The work, the peer, and the seconds that each takes.
Comparisons = Iterator[tuple[str, str, float, float]]

ENZYMM = (sys.executable, "-m", "enzymm")
GEMMI_LOOP = """
import gemmi, pathlib, sys
for path in pathlib.Path(sys.argv[1]).iterdir():
    gemmi.read_structure(str(path))
"""


def best_of(count: int, run: Callable[[], float]) -> float:
    return min(run() for _ in range(count))


def plain_files(work: Path) -> list[Path]:
    """The structures unpacked, since EnzyMM reads no gzip."""
    (folder := work / "unpacked").mkdir(exist_ok=True)
    for path in (data_folder() / "structures").iterdir():
        if not (folder / path.stem).exists():
            (folder / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    return sorted(folder.iterdir())


def structure_store(work: Path) -> Warehouse:
    warehouse = Warehouse(work / "structures")
    warehouse.ingest_structures(data_folder() / "structures")
    return warehouse


def library(_: Path) -> Comparisons:
    peer, plain, ranked = search_speed.compare()
    yield "Library search, one core", "pyjess", plain, peer
    yield "The same with probabilities", "pyjess", ranked, peer


def files_to_hits(work: Path) -> Comparisons:
    paths = plain_files(work)
    (listing := work / "all.txt").write_text("".join(f"{path}\n" for path in paths))
    peer = run_process(*ENZYMM, "-l", listing, "-o", work / "hits.tsv", "-j", 2, cores=2).seconds
    shutil.rmtree(store := work / "hits", ignore_errors=True)
    commands = [
        ("ingest", "structures", paths[0].parent),
        ("ingest", "templates", "--library", "enzymm"),
        ("build", "candidates"),
    ]
    ours = sum(run_warehouse(store, *words, cores=2).seconds for words in commands)
    yield "All files to a store of hits, at EnzyMM's tolerances", "enzymm -l", ours, peer
    scan = run_warehouse(work / "none", "scan", paths[0].parent, "-o", work / "sites.tsv", cores=2)
    yield "`scan` of all files, at its wider ones", "enzymm -l", scan.seconds, peer


def scan_one(work: Path) -> Comparisons:
    path = sorted(plain_files(work), key=lambda path: path.stat().st_size)[950]  # the median
    peer = best_of(3, lambda: run_process(*ENZYMM, "-i", path, "-o", work / "one.tsv").seconds)
    ours = best_of(3, lambda: run_warehouse(work / "none", "scan", path).seconds)
    yield "`scan` of one file, whole process", "enzymm -i", ours, peer


def ingest(work: Path) -> Comparisons:
    for copies, runs in ((1, 3), (10, 1)):
        shutil.rmtree(folder := work / "copies", ignore_errors=True)
        folder.mkdir()
        for path, copy in itertools.product(
            (data_folder() / "structures").iterdir(), range(copies)
        ):
            (folder / f"pdb_{copy:04d}{path.name}").symlink_to(path.resolve())
        ours, peer = [], []
        for _ in range(runs):
            shutil.rmtree(store := work / "ingested", ignore_errors=True)
            peer.append(run_process(sys.executable, "-c", GEMMI_LOOP, folder).seconds)
            ours.append(run_warehouse(store, "ingest", "structures", folder, cores=2).seconds)
        count = len(list(folder.iterdir()))
        yield f"Ingest of {count:,} structures", "a gemmi loop, one core", min(ours), min(peer)


def swissprot(_: Path) -> Comparisons:
    yield "Swiss-Prot ingest", "Bio.SwissProt", *swissprot_speed.compare()


def start_up(work: Path) -> Comparisons:
    store = structure_store(work).store.root
    peer = best_of(7, lambda: run_process(sys.executable, "-c", "import duckdb").seconds)
    for words in (["--help"], ["status"], ["sql", "select count(*) from structures"]):
        ours = best_of(7, lambda words=words: run_warehouse(store, *words).seconds)
        yield f"`{words[0]}`", "import duckdb", ours, peer


def cookbook(_: Path) -> Comparisons:
    times = cookbook_speed.compare()
    yield (
        "The slowest cookbook query",
        "a filtered count",
        times["command"].max(),
        times["command"][0],
    )
    yield "The same, in process", "a filtered count", times["api"].max(), times["api"][0]


ALL = (library, files_to_hits, scan_one, ingest, swissprot, start_up, cookbook)

if __name__ == "__main__":
    chosen = [compare for compare in ALL if compare.__name__ in sys.argv[1:] or not sys.argv[1:]]
    if len(chosen) < len(sys.argv[1:]):
        sys.exit(f"Choose from: {', '.join(compare.__name__ for compare in ALL)}")
    compileall.compile_dir(str(resources.files("warehouse")), quiet=1)  # as pip did for the peers
    with work_folder() as folder:
        rows = [row for compare in chosen for row in compare(folder)]
    table = pl.DataFrame(rows, ["work", "peer", "seconds", "peer_seconds"], orient="row")
    show("Speed", table.with_columns(times_as_fast=pl.col("peer_seconds") / pl.col("seconds")), 2)
