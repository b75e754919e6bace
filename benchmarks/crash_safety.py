"""Kill commands at random moments, beside readers, and check the store each time.

python -m benchmarks.crash_safety [KILLS] [s3://BUCKET/PATH]
"""

import logging
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import work_folder
from warehouse import Warehouse
from warehouse.basics.hashing import hash_values
from warehouse.store.storage import open_storage

SAMPLE = Path(__file__).parents[1] / "data"
COMMANDS = ("ingest", "build", "sync", "vacuum")
BUCKET_SLOWDOWN = 2
COMPARED = ("structures", "chains", "residues", "atoms", "candidates", "releases")

# The command line with tiny tasks and a commit after each, so that a kill lands among them. It
# reports when its imports are done, since a kill before then tests nothing.
DRIVER = """
import duckdb, polars, pyarrow.parquet
import warehouse.sites.matching.candidates, warehouse.upkeep.sync
import warehouse.cli
from warehouse.__main__ import run
warehouse.store.writer.CHECKPOINT_SECONDS = 0
warehouse.ingest.loading.structures.TASK_BYTES = 400_000
warehouse.sites.matching.rewriting.TASK_ATOMS = 6_000
warehouse.ingest.fetching.entries.ENTRIES_PER_COMMIT = 3
print(flush=True)
run()
"""
# True of every whole snapshot, and of no mixture of two.
IS_WHOLE = """
    select (select coalesce(sum(atom_count), 0) from structures) = (select count(x) from atoms)
    and not exists (from candidates anti join searches using (structure_id)) as is_whole
"""


class Scene(NamedTuple):
    """A store to run a command on, and what an undisturbed run makes of it."""

    store: Path
    arguments: list[str]
    seconds: float
    expected: str


def digest(store: Path | str) -> str:
    queries = [f"select count(*), sum(hash(t))::varchar from {name} as t" for name in COMPARED]
    with Warehouse(store).session() as session:
        return hash_values([session.rows(query) for query in queries])


def start(store: Path | str, arguments: list[str]) -> subprocess.Popen:
    command = [sys.executable, "-c", DRIVER, "--store", str(store), *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    process = subprocess.Popen(command, start_new_session=True, **pipes)
    assert process.stdout is not None
    process.stdout.readline()
    return process


def finish(store: Path | str, arguments: list[str]) -> float:
    """Run a command undisturbed. Returns its seconds, less the imports."""
    process = start(store, arguments)
    started = time.perf_counter()
    _, messages = process.communicate()
    assert process.returncode == 0, messages
    return time.perf_counter() - started


def set_scenes(work: Path, jobs: int) -> dict[str, Scene]:
    """Each command works on what the one before it has left."""
    paths = sorted((SAMPLE / "structures").glob("*_A.pdb.gz"))[:24]
    (mirror := work / "mirror").mkdir()
    for number, path in enumerate(paths[:9], start=1):
        shutil.copy(path, mirror / f"{number}abc.cif.gz")
    warehouse = Warehouse(work / "before-ingest", jobs=1)
    warehouse.ingest_structures(paths[0])
    (work / "triad.pdb").write_text(warehouse.template("1a0j_A", residues="57, 102, 195"))
    warehouse.ingest_templates(work / "triad.pdb", tolerance=6, max_rmsd=4)
    commands = {
        "ingest": ["ingest", "structures", *map(str, paths), f"-j{jobs}"],
        "build": ["build", "candidates", "motif_index", f"-j{jobs}"],
        "sync": ["sync", "--mirror", str(mirror), "--scope", "archive", f"-j{jobs}"],
        "vacuum": ["vacuum", "--keep", "1", "--keep-days", "0"],
    }
    scenes, store = {}, warehouse.store.root
    for name, arguments in commands.items():
        after = shutil.copytree(store, work / f"after-{name}")
        seconds = finish(after, arguments)
        scenes[name], store = Scene(store, arguments, seconds, digest(after)), after
    return scenes


@contextmanager
def readers(store: Path | str) -> Iterator[list[bool | str]]:
    """Query the store all the while, through the API and the DuckDB CLI if there is one."""
    answers: list[bool | str] = []
    is_done = threading.Event()
    cli = shutil.which(
        "duckdb", path=os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    )

    def read() -> None:
        while not is_done.wait(0.1):
            try:
                answers.append(Warehouse(store).sql(IS_WHOLE).item())
                if cli and isinstance(store, Path):
                    catalog = store / "catalog.duckdb"
                    words = [cli, "-readonly", "-csv", "-noheader", catalog, IS_WHOLE]
                    result = subprocess.run(words, capture_output=True, text=True, check=False)
                    answers.append(result.stdout == "true\n" or result.stdout + result.stderr)
            except Exception as error:  # reported by the thread that waits for this one
                answers.append(repr(error))

    thread = threading.Thread(target=read)
    thread.start()
    try:
        yield answers
    finally:
        is_done.set()
        thread.join()


def copy_store(source: Path, target: Path | str) -> None:
    """In place of what is there. Leases stay, as they would after a real kill."""
    if isinstance(target, Path):
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(source, target)
        return
    storage = open_storage(target)
    for folder in ("tables", "indexes", "snapshots", "spare"):
        storage.delete(storage.listing(folder))
        for name in open_storage(source).listing(folder):
            storage.write(name, (source / name).read_bytes())


def disturb(
    scene: Scene, store: Path | str, moment: float, how: signal.Signals
) -> tuple[bool, int]:
    """Signal a run when `moment` of it has passed, then check the store and let a rerun finish.

    Returns whether the signal came before the run's end, and how many queries ran beside it.
    """
    copy_store(scene.store, store)
    Warehouse(store).status()
    with readers(store) as answers, start(store, scene.arguments) as process:
        time.sleep(moment * scene.seconds * (1 if isinstance(store, Path) else BUCKET_SLOWDOWN))
        was_running = process.poll() is None
        with suppress(ProcessLookupError):
            # Ctrl-C reaches the workers too; a kill leaves them to notice by themselves.
            (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
        _, messages = process.communicate()
    assert how != signal.SIGINT or "Traceback" not in messages, messages
    assert all(answer is True for answer in answers), answers
    check_and_finish(scene, store)
    return was_running, len(answers)


def check_and_finish(scene: Scene, store: Path | str) -> None:
    warehouse = Warehouse(store)
    warehouse.verify()
    assert warehouse.sql(IS_WHOLE).item()
    finish(store, [word if not word.startswith("-j") else "-j1" for word in scene.arguments])
    assert digest(store) == scene.expected


def main(kills: int = 200, bucket: str = "") -> None:
    logging.getLogger("warehouse").setLevel(logging.ERROR)  # the readers see unbuilt structures
    chance, landed, queries = random.Random(0), Counter[str](), 0
    with work_folder() as folder:
        shutil.rmtree(work := folder / "crashes", ignore_errors=True)
        scenes = []
        for jobs in (1, 2):
            (work / str(jobs)).mkdir(parents=True)
            scenes.append(set_scenes(work / str(jobs), jobs))
        while landed.total() < kills:
            name = COMMANDS[landed.total() % len(COMMANDS)]
            scene = scenes[chance.random() < 0.25][name]
            was_running, count = disturb(
                scene, bucket or work / "store", chance.random(), signal.SIGKILL
            )
            landed[name] += was_running
            queries += count
    print(f"{landed.total()} kills ({dict(landed)}): no store was damaged, and each rerun finished")
    print(f"{queries:,} queries ran beside them, and each saw one whole snapshot")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), *sys.argv[2:])
