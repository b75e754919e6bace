"""Refit the shipped ranker: WAREHOUSE_TEST_DATA=DATA python -m training WORK_FOLDER"""

import os
import sys
from pathlib import Path

from training.examples import make_examples
from training.network import fit_ranker
from warehouse.sites.ranker import PARAMETERS
from warehouse.sites.ranker.features import FEATURES
from warehouse.sites.ranker.fitted_chains import SKETCHES, sketch

if len(sys.argv) != 2 or "WAREHOUSE_TEST_DATA" not in os.environ:
    sys.exit(__doc__)
examples, structure_ids, sequences = make_examples(
    Path(os.environ["WAREHOUSE_TEST_DATA"]), Path(sys.argv[1])
)
PARAMETERS.write_text(fit_ranker(examples, FEATURES, structure_ids), encoding="utf-8")
SKETCHES.write_text(sketch(sequences), encoding="utf-8")
print(f"Wrote {PARAMETERS} and {SKETCHES}.")
