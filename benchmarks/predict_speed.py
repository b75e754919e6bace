"""`predict` against 30,000 labelled sequences on one core, beside DIAMOND's best hit.

The labelled sequences and the first queries are altered copies of 7,146 real ones, so each query
has close relatives. Most of the real queries have none, which is the slow case.

    python -m benchmarks.predict_speed
"""

import sys
from itertools import islice

import polars as pl

from benchmarks.best_hit import diamond, write_fasta
from benchmarks.common import data_folder, run_process, run_warehouse, show, work_folder
from benchmarks.quaternary_memory import LABELLED, altered_copies
from warehouse import Warehouse

QUERIES = 20_000


def main() -> None:
    data, copies = data_folder(), altered_copies()
    labels = [(f"E{n}", *copy) for n, copy in enumerate(islice(copies, LABELLED))]
    real = pl.read_csv(data / "reference/proteins.tsv.gz", separator="\t", quote_char=None)
    inputs = {
        "altered": {f"Q{n}": copy[1] for n, copy in enumerate(islice(copies, QUERIES))},
        "real": dict(real.sample(QUERIES, seed=0).select("Entry", "Sequence").rows()),
    }
    inputs["one"] = dict(islice(inputs["real"].items(), 1))
    with work_folder() as work:
        store, table = work / "labelled", work / "labels.csv"
        pl.DataFrame(labels, ["accession", "subunits", "sequence"], orient="row").write_csv(table)
        warehouse = Warehouse(store)
        warehouse.ingest_labels(table, dataset="altered")
        warehouse.build("quaternary_model")
        targets = write_fasta(work / "labelled.fa", {name: text for name, _, text in labels})
        run_process(*diamond("makedb", "--in", targets, "-d", work / "labelled-db"))
        rows = []
        for name, sequences in inputs.items():
            path = write_fasta(work / f"{name}.fa", sequences)
            warehouse.predict(write_fasta(work / "warm.fa", inputs["one"]))  # compiles
            ours = run_warehouse(store, "predict", path, "-o", work / "states.parquet", cores=1)
            call = f"import warehouse; warehouse.Warehouse({str(store)!r}).predict({str(path)!r})"
            search = ("blastp", "--very-sensitive", "-k", 1, "-p", 1, "-d", work / "labelled-db")
            peer = run_process(*diamond(*search, "-q", path), cores=1)
            rows.append(
                {
                    "queries": f"{len(sequences):,} {name}",
                    "seconds": ours.seconds,
                    "GB": ours.peak_gb,
                    "from Python": run_process(sys.executable, "-c", call, cores=1).seconds,
                    "DIAMOND": peer.seconds,
                    "ratio": peer.seconds / ours.seconds,
                }
            )
    show("predict", pl.DataFrame(rows), 2)


if __name__ == "__main__":
    main()
