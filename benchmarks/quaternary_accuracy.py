"""Cross-validate the five feature sets on a dataset of the paper's size.

Fails unless each accuracy lies within 0.025 of that of an independent script on the same data.

    WAREHOUSE_TEST_DATA=FOLDER python benchmarks/quaternary_accuracy.py
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from warehouse import Warehouse

REFERENCE = {"COMP": 0.603, "FASG": 0.602, "NISK": 0.645, "WOLS": 0.636, "KYTJ": 0.631}
TOLERANCE = 0.025


def main() -> None:
    data = os.environ.get("WAREHOUSE_TEST_DATA") or sys.exit("set WAREHOUSE_TEST_DATA")
    with tempfile.TemporaryDirectory() as store:
        warehouse = Warehouse(store)
        warehouse.ingest_labels(Path(data, "quaternary/database_r_like.tsv.gz"), dataset="r_like")
        start = time.perf_counter()
        warehouse.build("quaternary")
        seconds = time.perf_counter() - start
        summary = warehouse.sql("from quaternary_summary where split_kind = 'random'")
    rows = {row["feature_set"]: row for row in summary.iter_rows(named=True)}
    print("set   reference  accuracy     sd    tpr    fpr    mcc")
    for name, reference in REFERENCE.items():
        figures = [rows[name][key] for key in ("accuracy", "accuracy_sd", "tpr", "fpr", "mcc")]
        print(f"{name}  {reference:9.3f}   ", "  ".join(f"{figure:.3f}" for figure in figures))
    print(f"majority class {rows['COMP']['majority_accuracy']:.3f}; build took {seconds:.0f} s")
    if off := [n for n, value in REFERENCE.items() if abs(rows[n]["accuracy"] - value) > TOLERANCE]:
        sys.exit(f"further than {TOLERANCE} from the reference: {', '.join(off)}")


if __name__ == "__main__":
    main()
