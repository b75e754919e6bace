"""A weekly `sync` against a full build, on 19,000 structures: ten copies of each under new ids.

python -m benchmarks.weekly_sync [COPIES]

The store has the paper's 36 templates, and the sites of the first copies. Each command is a whole
process. The sync adds, revises and withdraws a third of a percent of the entries each.
"""

import gzip
import json
import random
import shutil
import sys
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from benchmarks.common import Run, data_folder, run_warehouse, show, work_folder
from warehouse.ingest.remote.pdb import HOLDINGS, REMOVED, entry_paths


class MirrorFolder:
    def __init__(self, root: Path) -> None:
        self.root, self.holdings, self.removed = root, dict[str, str](), dict[str, dict]()

    def release(self, structure_id: str, file: Path) -> None:
        path = self.root / entry_paths(structure_id)[-1]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.symlink_to(file)  # most are PDB text, which is told by its content
        self.holdings[structure_id] = datetime.now(UTC).isoformat()

    def withdraw(self, structure_id: str) -> None:
        del self.holdings[structure_id]
        self.removed[structure_id] = {"status_code": "OBS"}

    def publish(self) -> None:
        (self.root / "holdings").mkdir(exist_ok=True)
        for name, content in ((HOLDINGS, self.holdings), (REMOVED, self.removed)):
            (self.root / name).write_bytes(gzip.compress(json.dumps(content).encode()))


def replicated_mirror(root: Path, copies: int) -> MirrorFolder:
    mirror = MirrorFolder(root)
    for file in sorted((data_folder() / "structures").iterdir()):
        for copy in range(copies):
            mirror.release(f"pdb_{copy:04d}{file.name[:4]}", file.resolve())
    mirror.publish()
    return mirror


def pass_a_week(mirror: MirrorFolder, week: int) -> int:
    """Returns how many entries have changed."""
    chance, files = random.Random(week), sorted((data_folder() / "structures").iterdir())
    third = -(-len(mirror.holdings) // 300)
    touched = chance.sample(sorted(mirror.holdings), 2 * third)
    for number in range(third):
        mirror.release(f"pdb_9{week}{number:06d}", chance.choice(files).resolve())
        mirror.release(touched[number], chance.choice(files).resolve())
        mirror.withdraw(touched[third + number])
    mirror.publish()
    return 3 * third


def main(copies: int = 10) -> None:
    data = data_folder()
    with work_folder() as folder:
        shutil.rmtree(work := folder / "weekly", ignore_errors=True)
        mirror, store = replicated_mirror(work / "mirror", copies), work / "store"
        sync = ("sync", "--mirror", mirror.root, "--scope", "archive", "-o", work / "changes.csv")
        runs: dict[str, Run] = {"first sync (ingest)": run_warehouse(store, *sync)}
        run_warehouse(store, "ingest", "sites", data / "enzymes" / "sites.tsv.gz")
        limits = ("--tolerance", 6, "--max-rmsd", 4)
        run_warehouse(store, "ingest", "templates", data / "enzymes" / "templates.tsv", *limits)
        runs["full build"] = full = run_warehouse(store, "build")
        runs["build with nothing to do"] = run_warehouse(store, "build")

        changed = pass_a_week(mirror, 0)
        runs[f"sync of {changed} entries"] = run_warehouse(store, *sync)
        runs["vacuum"] = run_warehouse(store, "vacuum")
        pass_a_week(mirror, 1)
        runs["the next week's sync"] = run_warehouse(store, *sync)
        runs["verify"] = run_warehouse(store, "verify")
    rows = [
        {
            "command": name,
            **run._asdict(),
            "time_%": 100 * run.seconds / full.seconds,
            "bytes_%": 100 * run.written_mb / full.written_mb,
        }
        for name, run in runs.items()
    ]
    show(f"{len(mirror.holdings):,} structures", pl.DataFrame(rows), decimals=2)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
