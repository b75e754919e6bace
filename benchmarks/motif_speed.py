"""`search` through the index against pyjess, at the size of the archive, and `check`.

python -m benchmarks.motif_speed [NAME...]     peer, archive and designs, or the named ones
"""

import gzip
import itertools
import random
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import gemmi
import polars as pl
import pyjess

from benchmarks.common import Stopwatch, data_folder, run_warehouse, show, work_folder
from benchmarks.non_sites import annotated_store, curated_sites
from benchmarks.search_speed import without_pyjess_faults
from warehouse import Warehouse, WarehouseError
from warehouse.ingest.loading.targets import find_targets, read_targets

SIZES = (2, 2, 3, 3, 4, 4, 5, 6, 7, 8)
COPIES = 10
TRIAD = "1acb: HIS 57 E, ASP 102 E, SER 195 E"


def drawn_motifs(work: Path) -> dict[str, Path]:
    """Whole curated sites of each size, drawn at random, with a Jess file of each."""
    warehouse, found = annotated_store(work), dict[str, Path]()
    sites = curated_sites(warehouse).rows()
    random.Random(14).shuffle(sites)
    for size in SIZES:
        for name, _, residues in (site for site in sites if len(site[2]) == size):
            if (motif := f"{name[-4:]}: {', '.join(residues)}") in found:
                continue
            try:
                (path := work / f"motif{len(found)}.jess").write_text(warehouse.template(motif))
            except WarehouseError:  # a residue lacks its side chain
                continue
            found[motif] = path
            break
    return found


def copied_store(work: Path, count: int) -> tuple[Path, dict[str, float]]:
    """So many copies of the real structures in turn, and what ingest and index cost."""
    shutil.rmtree(folder := work / f"copies-{count}", ignore_errors=True)
    (files := folder / "files").mkdir(parents=True)
    paths = sorted((data_folder() / "structures").resolve().iterdir())
    for number, path in zip(range(count), itertools.cycle(paths)):
        (files / f"pdb_{number // len(paths):04d}{path.name}").symlink_to(path)
    ingest = run_warehouse(store := folder / "store", "ingest", "structures", files)
    index = run_warehouse(store, "build", "motif_index")
    sizes = {
        name: sum(path.stat().st_size for path in (store / name).rglob("*") if path.is_file()) / 1e9
        for name in ("tables", "indexes")
    }
    return store, {
        "entries": count,
        "atoms": Warehouse(store).sql("select sum(atom_count)::bigint from structures").item(),
        "ingest_s": ingest.seconds,
        "index_s": index.seconds,
        "index_peak_gb": index.peak_gb,
        "tables_gb": sizes["tables"],
        "index_gb": sizes["indexes"],
    }


def timed(work: Callable[[], object], runs: int = 3) -> Stopwatch:
    """The middle one of some runs."""
    watches = [Stopwatch() for _ in range(runs)]
    for watch in watches:
        with watch:
            work()
    return sorted(watches, key=lambda watch: watch.cpu)[runs // 2]


def peer(work: Path) -> None:
    """pyjess holds one copy of each structure, and its time is scaled by the atoms."""
    motifs, paths = drawn_motifs(work), sorted((data_folder() / "structures").iterdir())
    store, costs = copied_store(work, COPIES * len(paths))
    show("The index", pl.DataFrame([costs]), 3)
    molecules = [
        pyjess.Molecule.loads(t, format="pdb") for p in paths if (t := without_pyjess_faults(p))
    ]
    scale, records = costs["atoms"] / sum(map(len, molecules)), []
    one, every = Warehouse(store, jobs=1), Warehouse(store)
    for motif, path in motifs.items():
        jess, matches = pyjess.Jess([pyjess.Template.load(str(path))]), len(one.search(path))
        with Stopwatch() as theirs:
            for molecule in molecules:
                [hit.rmsd for hit in jess.query(molecule, 2, 2, 2, ignore_chain="residues")]
        ours = timed(lambda path=path: one.search(path)).cpu
        records.append(
            {
                "motif": motif[:4],
                "residues": motif.count(",") + 1,
                "matches": matches,
                "pyjess_s": theirs.cpu * scale,
                "cpu_s": ours,
                "times_as_fast": theirs.cpu * scale / ours,
                "ns_an_atom": ours / costs["atoms"] * 1e9,
                "top_10_s": timed(lambda path=path: one.search(path, top=10)).cpu,
                "cut_first_s": timed(lambda motif=motif: one.search(motif)).cpu,
                "all_cores_s": timed(lambda path=path: every.search(path)).wall,
                "command_s": min(run_warehouse(store, "search", path).seconds for _ in range(2)),
            }
        )
    rows = pl.DataFrame(records)
    show("One motif, and the medians", pl.concat([rows, rows.median()], how="vertical_relaxed"), 3)


def archive(work: Path) -> None:
    motifs = list(drawn_motifs(work).values())
    store, costs = copied_store(work, 250_000)
    show("The index", pl.DataFrame([costs]), 3)
    records, one = [], Warehouse(store, jobs=1)
    for path in motifs:
        run = run_warehouse(store, "search", path, "-o", work / "matches.parquet")
        with Stopwatch() as watch:
            matches = len(one.search(path))
        records.append(
            {"matches": matches, "ns_an_atom": watch.cpu / costs["atoms"] * 1e9}
            | {"command_s": run.seconds, "peak_gb": run.peak_gb}
        )
    rows = pl.DataFrame(records)
    show("One motif, and the medians", pl.concat([rows, rows.median()], how="vertical_relaxed"), 3)
    shutil.rmtree(store.parent)


def designs(work: Path) -> None:
    """Real structures of up to 400 residues stand for designs. Nearly all of them fail."""
    motifs = drawn_motifs(work)
    listed = pl.read_csv(data_folder() / "structures.tsv", separator="\t", infer_schema=False)
    small = listed.filter(pl.col("atoms").cast(int) <= 3200, pl.col("file").str.contains("pdb"))
    (folder := work / "designs").mkdir(exist_ok=True)
    for number, name in zip(range(1000), itertools.cycle(small["file"])):
        content = gzip.decompress((data_folder() / "structures" / name).read_bytes())
        (folder / f"design_{number}.pdb").write_bytes(content)
    (triad := work / "triad.jess").write_text(annotated_store(work).template(TRIAD))
    warehouse, records = Warehouse(work / "none", jobs=1), []
    empty = warehouse.store.snapshot()

    def read() -> None:
        targets, _ = find_targets(empty, [folder])
        for start in range(0, len(targets), 250):
            read_targets(empty, targets[start : start + 250], [])

    for motif, path in [(TRIAD, triad), *list(motifs.items())[1::2]]:
        passes = warehouse.check(path, folder)["passes"].sum()
        records.append(
            {
                "residues": motif.count(",") + 1,
                "pass": passes,
                "gemmi_s": timed(
                    lambda: [gemmi.read_structure(str(p)) for p in folder.iterdir()], 1
                ).cpu,
                "read_s": timed(read, 1).cpu,
                "check_s": timed(lambda path=path: warehouse.check(path, folder), 1).cpu,
                "command_s": run_warehouse(work / "none", "check", path, folder).seconds,
            }
        )
    ratio = pl.col("check_s") / pl.col("read_s")
    show("1,000 designs", pl.DataFrame(records).with_columns(times_reading=ratio), 2)


ALL = (peer, archive, designs)

if __name__ == "__main__":
    with work_folder() as work_path:
        for measure in ALL:
            if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
                measure(work_path)
