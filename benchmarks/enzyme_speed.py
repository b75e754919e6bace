"""`scan` against a reference of Swiss-Prot's size: one file, and a proteome beside DIAMOND.

python -m benchmarks.enzyme_speed SWISSPROT_FASTA

The FASTA file's sequences take the annotations that the test data has for their accessions.
"""

import statistics
import sys
from pathlib import Path

import polars as pl

from benchmarks.best_hit import diamond, write_fasta
from benchmarks.common import Run, data_folder, run_process, run_warehouse, show, work_folder
from warehouse import Warehouse
from warehouse.enzymes.reference.index import Reference
from warehouse.enzymes.steps import REFERENCE_STEP
from warehouse.ingest.loading.sequences import read_sequences

REPEATS = 7
STRUCTURES = ("1btl", "1acb", "12as", "13pk")
PROTEOME = Path("proteins", "other_formats", "bsubtilis_uniprot_2018.tsv.gz")


def sequences_in(path: Path) -> pl.DataFrame:
    return read_sequences([path])[0].select(Entry="accession", Sequence="sequence")


def large_store(work: Path, fasta: Path, proteome: pl.DataFrame) -> tuple[Warehouse, Run]:
    """Without the proteome's own entries, which both programs would find at once."""
    known = pl.read_csv(
        data_folder() / "reference" / "proteins.tsv.gz",
        separator="\t",
        infer_schema=False,
        quote_char=None,
    )
    rows = pl.concat([known, sequences_in(fasta)], how="diagonal").unique("Entry", keep="first")
    rows = rows.join(proteome, on="Entry", how="anti").sort("Entry")
    rows.write_csv(work / "reference.tsv", separator="\t", quote_style="never")
    write_fasta(work / "reference.fa", dict(rows["Entry", "Sequence"].rows()))
    print(f"The reference has {len(rows):,} sequences.")
    warehouse = Warehouse(work / "large")
    warehouse.ingest_proteins(work / "reference.tsv")
    return warehouse, run_warehouse(work / "large", "build", "enzymes")


def one_file(work: Path, name: str) -> dict:
    path = next((data_folder() / "structures").glob(f"{name}.*"))
    runs = [
        [run_warehouse(work / store, "scan", path) for store in ("none", "large")]
        for _ in range(REPEATS)
    ]
    alone, informed = (
        statistics.median(run.seconds for run in column) for column in zip(*runs, strict=True)
    )
    return {
        "file": name,
        "no reference": alone,
        "reference": informed,
        "ratio": informed / alone,
        "peak GB": runs[-1][1].peak_gb,
    }


def main(work: Path, fasta: Path) -> None:
    proteome = sequences_in(data_folder() / PROTEOME)
    queries = write_fasta(work / "proteome.fa", dict(proteome.rows()))
    warehouse, built = large_store(work, fasta, proteome)
    folder = REFERENCE_STEP.index(warehouse.store.snapshot(), warehouse.store.settings()).local()
    size = sum(path.stat().st_size for path in folder.iterdir())
    print(f"`build enzymes` took {built.seconds:.0f} s and {built.peak_gb:.2f} GB.")
    print(f"The index has {size / 1e9:.2f} GB.")
    show("One file, in seconds", pl.DataFrame([one_file(work, name) for name in STRUCTURES]), 2)

    run_process(*diamond("makedb", "--in", work / "reference.fa", "-d", work / "reference"))
    search = ("blastp", "--very-sensitive", "-p", 1, "-q", queries, "-d", work / "reference")
    theirs = run_process(*diamond(*search, "-o", work / "hits.tsv"), cores=1)
    ours = run_warehouse(work / "large", "scan", queries, "-o", work / "rows.csv", cores=1)
    lines = (work / "hits.tsv").read_text().splitlines()
    found = Reference(folder).homologues(proteome["Sequence"].to_list())
    counts = [int(own.is_significant.sum()) for own in found]
    results = [
        ("DIAMOND", *theirs[:2], len({line.split()[0] for line in lines}), len(lines)),
        ("scan", *ours[:2], sum(map(bool, counts)), sum(counts)),
    ]
    columns = ["program", "seconds", "peak GB", "queries with a hit", "hits"]
    show(
        f"{len(proteome):,} sequences, on one core", pl.DataFrame(results, columns, orient="row"), 2
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with work_folder() as scratch:
        main(scratch, Path(sys.argv[1]))
