"""What `predict` says of unseen proteins with real SUBUNIT comments, beside DIAMOND's best hit.

The model was designed on half of the clusters. Each fifth of the other half is predicted by a
store that has all the rest.

    python -m benchmarks.assembly_states
"""

import hashlib
import subprocess
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import f1_score

from benchmarks.best_hit import diamond, write_fasta
from benchmarks.common import calibration_by_identity, data_folder, show, work_folder
from warehouse import Warehouse
from warehouse.compute.homology import cluster

FOLDS = 5
MIXED = "hetero-oligomer"
DIAMOND_MODES = {"DIAMOND --very-sensitive": ["--very-sensitive"], "DIAMOND, by default": []}

LABELLED = """
    select accession, subunit_text, sequence, state_name(coalesce(subunits, 0)) as truth
    from oligomer_labels
    join proteins using (accession)
    order by accession
"""


def labelled_proteins(work: Path) -> pl.DataFrame:
    warehouse = Warehouse(work / "comments")
    warehouse.ingest_proteins(data_folder() / "quaternary/subunit_comments.tsv.gz")
    warehouse.build("subunit_labels")
    rows = warehouse.sql(LABELLED)
    clusters = cluster(rows["sequence"].to_list())
    leaders = rows["accession"].gather(clusters)
    is_unexplored = [hashlib.md5(name.encode()).digest()[0] % 2 == 1 for name in leaders]
    order = np.random.default_rng(1).permutation(len(rows))
    folds = {"random": order % FOLDS, "grouped": order[clusters] % FOLDS}
    return rows.with_columns(**{kind: np.where(is_unexplored, n, -1) for kind, n in folds.items()})


def predict_fold(folder: Path, train: pl.DataFrame, test: pl.DataFrame) -> pl.DataFrame:
    folder.mkdir(exist_ok=True)
    export = {"Entry": "accession", "Subunit structure": "subunit_text", "Sequence": "sequence"}
    train.select(**export).write_csv(folder / "train.tsv", separator="\t")
    targets, queries = (
        write_fasta(folder / name, dict(rows.select("accession", "sequence").rows()))
        for name, rows in (("train.fa", train), ("test.fa", test))
    )
    warehouse = Warehouse(folder / "store")
    warehouse.ingest_proteins(folder / "train.tsv")
    warehouse.build("quaternary_model")
    rows = warehouse.predict(queries).with_columns(test["truth"])
    states, commonest = dict(train.select("accession", "truth").rows()), train["truth"].mode()[0]
    for name, mode in DIAMOND_MODES.items():
        search = diamond("blastp", *mode, "-q", queries, "-d", targets, "-k", 1)
        lines = subprocess.run(search, check=True, capture_output=True, text=True).stdout
        best = {query: states[hit] for query, hit, *_ in map(str.split, lines.splitlines())}
        copied = pl.col("accession").replace_strict(best, default=None)
        rows = rows.with_columns(copied.alias(name))
    return rows.with_columns(commonest=pl.lit(commonest))


def figures(rows: pl.DataFrame, method: str, state: pl.Expr, is_plain: pl.Expr) -> dict:
    """`is_plain` marks the answers without a caveat."""
    rows = rows.select("truth", state=state, is_plain=is_plain)
    counted = rows.with_columns(is_count=pl.col("is_plain") & (pl.col("state") != MIXED))
    mixed, others = counted.filter(truth=MIXED), counted.filter(pl.col("truth") != MIXED)
    answered, plain = others.filter("is_count"), rows.filter("is_plain")
    states = rows["truth"].unique().to_list()
    return {
        "method": method,
        "mixed with a count": mixed["is_count"].mean(),
        "others with a count": others["is_count"].mean(),
        "those right": (answered["state"] == answered["truth"]).mean(),
        "all plain": len(plain) / len(rows),
        "plain right": (plain["state"] == plain["truth"]).mean(),
        "accuracy": (rows["state"] == rows["truth"]).mean(),
        "macro F1": f1_score(rows["truth"], rows["state"], labels=states, average="macro"),
    }


def main() -> None:
    with work_folder() as work:
        proteins = labelled_proteins(work)
        for kind in ("random", "grouped"):
            rows = pl.concat(
                predict_fold(
                    work / f"{kind}-{fold}",
                    proteins.filter(pl.col(kind) != fold),
                    proteins.filter(pl.col(kind) == fold),
                )
                for fold in range(FOLDS)
            )
            table = [figures(rows, "predict", pl.col("state"), pl.col("caveat").is_null())]
            for name in DIAMOND_MODES:  # with no hit, its best guess is the commonest state
                guess = pl.coalesce(name, "commonest")
                table.append(figures(rows, name, guess, pl.col(name).is_not_null()))
            title = f"{kind} folds: {len(rows):,} of {len(proteins):,} proteins"
            show(f"{title}, {len(rows.filter(truth=MIXED)):,} mixed", pl.DataFrame(table), 3)
            judged = rows.drop_nulls("probability").select(
                "probability",
                identity="homologue_identity",
                is_right=pl.col("predicted_state") == pl.col("truth"),
            )
            show("Calibration", calibration_by_identity(judged), 3)


if __name__ == "__main__":
    main()
