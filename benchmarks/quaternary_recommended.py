"""The recommended model against the paper's SVMs, on the same folds.

python -m benchmarks.quaternary_recommended [--esm MODEL]
"""

import argparse
import time
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import matthews_corrcoef

from benchmarks.common import calibration_by_identity, data_folder, show, work_folder
from warehouse import Warehouse
from warehouse.cli.output import Output

POOL = "prokaryotic_homo_oligomers"

SUMMARY = """
    select
        task, split_kind, model, feature_set, accuracy, majority_accuracy, mcc, mcc_low, mcc_high,
        calibration_error, protein_count
    from quaternary_summary
    where model in ('svm', 'recommended') and split_kind != 'jackknife' and feature_set != 'SDDV'
    qualify row_number() over (partition by task, split_kind, model order by mcc desc) = 1
    order by all
"""
BY_IDENTITY = """
    select task, stratum, protein_count, accuracy, mcc, calibration_error
    from quaternary_breakdown
    where model = 'recommended' and split_kind = 'random' and breakdown = 'identity'
"""
GROUPED_SCORES = """
    select feature_set, repeat, cluster_id, state, predicted_state
    from quaternary_scores
    inner join quaternary_evaluations using (evaluation_id)
    inner join protein_clusters using (dataset, accession)
    where
        task = 'dimer' and split_kind = 'grouped' and model in ('svm', 'recommended')
        and feature_set != 'SDDV'
"""
RANDOM_PROBABILITIES = """
    select
        repeat, cluster_id, probability, nearest_identity as identity,
        state = predicted_state as is_right
    from quaternary_scores
    inner join quaternary_evaluations using (evaluation_id)
    inner join protein_clusters using (dataset, accession)
    where task = 'dimer' and split_kind = 'random' and model = 'recommended'
"""


def print_ratio(title: str, scores: pl.DataFrame) -> None:
    mccs: dict[str, list[float]] = {}
    for (name, _), rows in scores.group_by("feature_set", "repeat"):
        mccs.setdefault(name, []).append(matthews_corrcoef(rows["state"], rows["predicted_state"]))
    means = {name: np.mean(values) for name, values in mccs.items()}
    ours = means.pop("HOM", None) or means.pop("HOM+ESM")
    best = max(means, key=means.__getitem__)
    print(f"{title}: MCC {ours:.3f} against {best}'s {means[best]:.3f}: {ours / means[best]:.2f} x")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--esm", default="")
    parser.add_argument("--dataset", default=POOL)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    data = data_folder()
    path = Path(data, f"quaternary/{options.dataset}.tsv.gz")
    with work_folder() as work:
        store = work / f"{options.dataset}-{Path(options.esm).name}"
        warehouse = Warehouse(store, jobs=1)
        warehouse.ingest_labels(path, dataset=options.dataset)
        settings = f"[quaternary]\nesm_model = '{options.esm}'\nesm_bfloat16 = true\n"
        Path(store, "warehouse.toml").write_text(settings + f"repeats = {options.repeats}")
        start = time.process_time()
        warehouse.build("cross_validation")
        print(f"{time.process_time() - start:.0f} CPU seconds")
        for query in (SUMMARY, BY_IDENTITY):
            Output().write_frame(warehouse.sql(query))
        scores, calibrated = warehouse.sql(GROUPED_SCORES), warehouse.sql(RANDOM_PROBABILITIES)
    print_ratio("All clusters", scores)
    if options.dataset == POOL:
        # The model's design was chosen on the clusters that this draw leaves out.
        accessions = pl.read_csv(path, separator="\t", columns=["accession"])["accession"]
        unexplored = accessions.filter(np.random.default_rng(0).random(len(accessions)) >= 0.5)
        is_unexplored = pl.col("cluster_id").is_in(unexplored.implode())
        print_ratio("Clusters not used in its design", scores.filter(is_unexplored))
        repeats = calibrated.filter(is_unexplored).partition_by("repeat")
        bands = pl.concat(map(calibration_by_identity, repeats))
        means = bands.group_by("identity", maintain_order=True).mean()
        show("Their calibration for dimer or not, with random folds", means, 3)


if __name__ == "__main__":
    main()
