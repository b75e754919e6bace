"""How time and memory grow with atoms, templates, structures, sequences and cores.

python -m benchmarks.scaling [NAME...]
"""

import itertools
import random
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa

from benchmarks.common import (
    Stopwatch,
    data_folder,
    run_warehouse,
    search_and_score,
    show,
    work_folder,
)
from benchmarks.weekly_sync import replicated_mirror
from warehouse import Warehouse
from warehouse.compute.search import Searcher, StructureBatch, TemplateSet
from warehouse.ingest.formats.files import read_bytes
from warehouse.ingest.formats.structures import parse_structure, structure_tables
from warehouse.ingest.formats.templates.library import library_tables
from warehouse.ingest.tables.structures import ATOMS, RESIDUES, SYMMETRY_COPIES
from warehouse.sites.steps import STEPS as SITE_STEPS

# The work, its size, its seconds, and its peak memory in GB.
Rows = Iterator[tuple[str, int, float, float | None]]


def search_seconds(templates: TemplateSet, batch: StructureBatch) -> float:
    searcher, times = Searcher(templates), []
    for _ in range(2):
        with Stopwatch() as watch:
            search_and_score(searcher, batch)
        times.append(watch.cpu)
    return min(times)


def read_tables(paths: list[Path]) -> list[pa.Table]:
    tables = structure_tables([parse_structure(p.name, p, read_bytes(p)) for p in paths])
    return [tables[ATOMS], tables[RESIDUES], tables[SYMMETRY_COPIES].slice(0, 0)]


def atoms(_: Path) -> Rows:
    """One structure, tiled into a block in which neighbours touch, or lie apart."""
    tile, residues, copies = read_tables([data_folder() / "structures" / "1apm.pdb.gz"])
    tile, residues = pl.DataFrame(tile), pl.DataFrame(residues)
    extent = np.ptp(tile.select("x", "y", "z").to_numpy(), axis=0)
    templates = TemplateSet.from_tables(*library_tables("enzymm"))
    spacings = {"touching": 0.8 * extent, "apart": 1.5 * extent}
    for (packing, spacing), shape in itertools.product(spacings.items(), ((3, 2, 2), (5, 5, 5))):
        places = list(itertools.product(*map(range, shape)))
        block = pl.concat(
            tile.with_columns(
                *(
                    pl.col(axis) + float(shift)
                    for axis, shift in zip("xyz", spacing * place, strict=True)
                ),
                pl.col("residue_index") + number * len(residues),
            )
            for number, place in enumerate(places)
        )
        plain = [
            rows.with_columns(pl.col(pl.Categorical).cast(pl.String)).to_arrow()
            for rows in (block, pl.concat([residues] * len(places)))
        ]
        yield (
            f"Library search of one assembly, chains {packing}: atoms",
            len(block),
            search_seconds(templates, StructureBatch(*plain, copies)),
            None,
        )


def templates(_: Path) -> Rows:
    batch = StructureBatch(*read_tables(sorted((data_folder() / "structures").iterdir())[::40]))
    for copies in (1, 10):
        renamed = [
            pl.concat(
                pl.DataFrame(rows).with_columns(pl.col("template_id") + f"/{n}")
                for n in range(copies)
            ).to_arrow()
            for rows in library_tables("enzymm")
        ]
        chosen = TemplateSet.from_tables(*renamed)
        yield (
            "Search of 48 structures: templates",
            len(chosen.ids),
            search_seconds(chosen, batch),
            None,
        )


def structures(work: Path) -> Rows:
    for copies, cores in ((1, 1), (1, 2), (10, 1), (10, 2)):
        shutil.rmtree(folder := work / "scaling", ignore_errors=True)
        mirror, store = replicated_mirror(folder / "mirror", copies), folder / "store"
        size, on = len(mirror.holdings), f"{cores} core{'s' * (cores > 1)}"
        run = run_warehouse(store, "ingest", "structures", mirror.root, cores=cores)
        yield f"Ingest, {on}: structures", size, run.seconds, run.peak_gb
        run_warehouse(store, "ingest", "templates", "--library", "enzymm")
        run = run_warehouse(store, "build", "candidates", cores=cores)
        yield f"Library search, {on}: structures", size, run.seconds, run.peak_gb
    show(f"The store of {size:,} structures", Warehouse(store).status())


def entries(work: Path) -> Rows:
    """What an entry costs apart from its atoms: very many copies of the smallest structure."""
    smallest = min((data_folder() / "structures").iterdir(), key=lambda path: path.stat().st_size)
    for count in (25_000, 250_000):
        shutil.rmtree(folder := work / "entries", ignore_errors=True)
        (files := folder / "files").mkdir(parents=True)
        for number in range(count):
            (files / f"{number}_{smallest.name}").symlink_to(smallest.resolve())
        run = run_warehouse(store := folder / "store", "ingest", "structures", files, cores=2)
        yield "Ingest: tiny structures", count, run.seconds, run.peak_gb
        run_warehouse(store, "ingest", "templates", "--library", "enzymm")
        run = run_warehouse(store, "build", "candidates", cores=2)
        yield "Library search: tiny structures", count, run.seconds, run.peak_gb


def study(work: Path) -> Rows:
    """The paper's study, step by step. Every copy of a structure has the original's sites."""
    enzymes = data_folder() / "enzymes"
    sites = pl.read_csv(enzymes / "sites.tsv.gz", separator="\t", infer_schema=False)
    for copies in (1, 10):
        shutil.rmtree(folder := work / f"study-{copies}", ignore_errors=True)
        mirror, store = replicated_mirror(folder / "mirror", copies), folder / "store"
        names = (pl.lit(f"pdb_{copy:04d}") + pl.col("pdb_id") for copy in range(copies))
        pl.concat(sites.with_columns(pdb_id=name) for name in names).write_csv(folder / "sites.csv")
        run_warehouse(store, "ingest", "structures", mirror.root)
        run_warehouse(store, "ingest", "sites", folder / "sites.csv")
        limits = ("--tolerance", 6, "--max-rmsd", 4)
        run_warehouse(store, "ingest", "templates", enzymes / "templates.tsv", *limits)
        commands = {step.name: ("build", step.name) for step in SITE_STEPS if not step.is_optional}
        for name, words in (commands | {"site_summary": ("sql", "from site_summary")}).items():
            run = run_warehouse(store, *words)
            yield f"The study, {name}: structures", len(mirror.holdings), run.seconds, run.peak_gb


def sequences(work: Path) -> Rows:
    """Predictions for real sequences with a fifth of their residues changed."""
    labels = data_folder() / "quaternary" / "database_r_like.tsv.gz"
    store, chance = work / "sequences", random.Random(0)
    run_warehouse(store, "ingest", "labels", labels, "--dataset", "labels")
    run_warehouse(store, "build", "quaternary_model")
    pool = pl.read_csv(labels.with_name("all_kingdoms.tsv.gz"), separator="\t")[
        "sequence"
    ].to_list()
    for count in (4_000, 40_000):
        with (fasta := work / "query.fasta").open("w") as stream:
            for number, letters in enumerate(chance.choices(pool, k=count)):
                changed = (chance.choice(letters) if chance.random() < 0.2 else c for c in letters)
                stream.write(f">s{number}\n{''.join(changed)}\n")
        run = run_warehouse(store, "predict", fasta, "-o", work / "states.parquet")
        yield "`predict`: sequences", count, run.seconds, run.peak_gb


ALL = (atoms, templates, structures, entries, study, sequences)

if __name__ == "__main__":
    chosen = [measure for measure in ALL if measure.__name__ in sys.argv[1:] or not sys.argv[1:]]
    with work_folder() as work_path:
        found = [row for measure in chosen for row in measure(work_path)]
    schema = {"work": pl.String, "size": pl.Int64, "seconds": pl.Float64, "peak_gb": pl.Float64}
    show("Scaling", pl.DataFrame(found, schema, orient="row"), 3)
