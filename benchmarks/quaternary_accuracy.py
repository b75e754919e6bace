"""Tables 2 to 5 of Zhang et al. on a dataset of their size, and with --studies the long studies.

Fails unless each SVM's accuracy with random folds lies within 0.025 of that of an independent
script on the same data.

    python -m benchmarks.quaternary_accuracy [--studies]
"""

import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import data_folder
from warehouse import Warehouse
from warehouse.cli.output import Output

REFERENCE = {"COMP": 0.603, "FASG": 0.602, "NISK": 0.645, "WOLS": 0.636, "KYTJ": 0.631}
TOLERANCE = 0.025

TABLES = {
    "cross_validation": (
        """
        select
            split_kind, model, feature_set, accuracy, accuracy_sd, tpr, fpr, ppv, npv, mcc,
            mcc_low, mcc_high
        from quaternary_summary
        where task = 'dimer'
        """,
        """
        select model, feature_set, stratum, protein_count, accuracy, mcc
        from quaternary_breakdown
        where
            task = 'dimer' and split_kind = 'random' and breakdown = 'identity'
            and (model, feature_set) in (('svm', 'NISK'), ('recommended', 'HOM'))
        """,
    ),
    "homology_study": ("from homology_study",),
}
STUDIES = {
    "lag_sweep": ("select * exclude (problem) from lag_sweep where lags % 10 = 5 or lags is null",),
    "scale_screen": (
        """
        select split_kind, index_id, accuracy, mcc, rank() over best as place, choices
        from scale_screen
        window best as (partition by split_kind, index_id = 'chosen' order by mcc desc)
        qualify place <= 3 or index_id in ('FASG760104', 'NISK860101', 'WOLS870101', 'KYTJ820101')
        order by split_kind, place
        """,
        "select split_kind, problem is null as is_run, count(*) from scale_screen group by all",
    ),
}


def main() -> None:
    data = data_folder()
    with tempfile.TemporaryDirectory() as store:
        warehouse = Warehouse(store, jobs=1)
        warehouse.ingest_labels(Path(data, "quaternary/database_r_like.tsv.gz"), dataset="r_like")
        for step, queries in (TABLES | (STUDIES if "--studies" in sys.argv else {})).items():
            start = time.process_time()
            warehouse.build(step)
            print(f"\n{step}: {time.process_time() - start:.0f} CPU seconds")
            for query in queries:
                Output().write_frame(warehouse.sql(query))
        query = """
            select feature_set, accuracy from quaternary_summary
            where (task, split_kind, model) = ('dimer', 'random', 'svm')
        """
        accuracies = dict(warehouse.sql(query).rows())
    if off := [n for n, value in REFERENCE.items() if abs(accuracies[n] - value) > TOLERANCE]:
        sys.exit(f"further than {TOLERANCE} from the reference: {', '.join(off)}")


if __name__ == "__main__":
    main()
