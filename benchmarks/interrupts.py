"""Press Ctrl-C at random moments of scan, search, build and sql, on the command line and in Python.

python -m benchmarks.interrupts [PRESSES OF EACH]
"""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import polars as pl

from benchmarks.common import data_folder, show, work_folder
from warehouse import Warehouse

STARTUP_SECONDS = 0.1  # of Python itself, before any of this package can run
LONG_QUERY = """
    select structure_id, own.atom_index, min(abs(own.x - other.x)) as gap
    from atoms as own join (from atoms where atom_name = 'SG') as other using (structure_id)
    group by all order by all
"""
# It goes on as a notebook would: after Ctrl-C, the same call again.
PROGRAM = """
import json, signal, sys
from warehouse import Warehouse
store, method, arguments = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
warehouse = Warehouse(store, jobs=int(sys.argv[4]))
try:
    print("started", flush=True)
    getattr(warehouse, method)(*arguments)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    print("finished", flush=True)
except KeyboardInterrupt:
    print("interrupted", flush=True)
rows = getattr(warehouse, method)(*arguments)
if method == "build":
    rows = warehouse.sql("select candidate_id from candidates order by all")
print(rows.select(rows.columns[:5]).hash_rows().sum())
"""


class Scene(NamedTuple):
    store: Path
    command: str
    arguments: list[str]
    is_python: bool
    jobs: int


class Ending(NamedTuple):
    seconds: float  # from the start, or from Ctrl-C, until the call had ended
    was_interrupted: bool
    result: str


def run(scene: Scene, work: Path, after: float | None = None) -> Ending:
    """Run `scene` on a copy of its store, press Ctrl-C `after` so many seconds, and check it."""
    shutil.rmtree(work, ignore_errors=True)
    store = shutil.copytree(scene.store, work / "store", copy_function=_link_tables)
    for name in ("output", "temporary"):
        (work / name).mkdir()
    with subprocess.Popen(
        _command(scene, store, work / "output" / "rows.csv"),
        env=os.environ | {"TMPDIR": str(work / "temporary")},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # `&` would ignore it
    ) as process:
        assert process.stdout is not None
        if scene.is_python:
            process.stdout.readline()
        if after is not None:
            time.sleep(after)
            os.killpg(process.pid, signal.SIGINT)  # as a terminal does, so the workers get it too
        started = time.perf_counter()
        word = process.stdout.readline()
        seconds = time.perf_counter() - started
        result = process.stdout.read()  # `communicate` would miss what `readline` has buffered
        _, messages = process.communicate(timeout=300)
    was_interrupted = word == "interrupted\n" or messages.endswith("Aborted!\n")
    assert process.returncode == (was_interrupted and not scene.is_python), messages
    assert not any(sign in messages for sign in ("Traceback", "Error", "Exception", "leak")), (
        messages
    )
    left = {path.name for name in ("output", "temporary") for path in (work / name).iterdir()}
    assert left <= {"rows.csv"}, left
    Warehouse(store).verify()
    return Ending(seconds, was_interrupted, result)


def _link_tables(source: str, target: str) -> None:
    (os.link if source.endswith(".parquet") else shutil.copy)(source, target)


def _command(scene: Scene, store: Path, output: Path) -> list[str]:
    if scene.is_python:
        words = ["-c", PROGRAM, store, scene.command, json.dumps(scene.arguments), scene.jobs]
    else:
        words = ["-m", "warehouse", "--store", store, scene.command, *scene.arguments, "-o", output]
        words += [f"-j{scene.jobs}"] * (scene.command != "sql")
    return [sys.executable, *map(str, words)]


def press(scene: Scene, work: Path, count: int, chance: random.Random) -> list[float]:
    """Interrupt `scene` so many times. Returns how long each took to end."""
    whole = min(run(scene, work) for _ in range(2))
    delays: list[float] = []
    while len(delays) < count:
        ending = run(scene, work, chance.uniform(STARTUP_SECONDS, whole.seconds))
        assert ending.result == whole.result, (ending, whole)
        delays += [ending.seconds] * ending.was_interrupted
    return delays


def main(work: Path, presses: int = 50) -> None:
    paths = [str(path) for path in sorted((data_folder() / "structures").iterdir())[:400]]
    warehouse = Warehouse(work / "interrupts")
    warehouse.ingest_structures(paths)
    warehouse.ingest_templates(library="mcsa")
    trypsin = Path(__file__).parents[1] / "data" / "structures" / "1a0j_A.pdb.gz"
    commands = {
        "scan": paths[:100],
        "search": [f"{trypsin}: 57, 102, 195"],
        "build": ["candidates"],
        "sql": [LONG_QUERY],
    }
    chance, rows = random.Random(0), []
    for command, arguments in commands.items():
        for is_python in (False, True):
            delays = []
            for jobs, count in ((1, presses // 2), (2, presses - presses // 2)):
                scene = Scene(warehouse.store.root, command, arguments, is_python, jobs)
                delays += press(scene, work / "interrupted", count, chance)
            where = "Python" if is_python else "command line"
            rows.append((command, where, len(delays), pl.Series(delays).median(), max(delays)))
            print(f"{command}, {where}: all ended cleanly", file=sys.stderr)
    names = ["command", "interface", "clean_endings", "median_seconds", "longest_seconds"]
    show("From Ctrl-C to the end", pl.DataFrame(rows, names, orient="row"), decimals=2)


if __name__ == "__main__":
    with work_folder() as folder:
        main(folder, *map(int, sys.argv[1:]))
