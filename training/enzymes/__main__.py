"""Refit the shipped networks: WAREHOUSE_TEST_DATA=DATA python -m training.enzymes WORK_FOLDER"""

import json
import os
import sys
from pathlib import Path

from training.enzymes.corpus import Corpus
from training.enzymes.examples import (
    Case,
    name_examples,
    residue_examples,
    sequence_cases,
    structure_cases,
)
from training.fitting import Shape, fit_network
from warehouse.compute.network import Network
from warehouse.enzymes.methods import carrying, naming
from warehouse.enzymes.steps import PARAMETERS

RESIDUE_SHAPE = Shape(networks=3, units=16, epochs=25, penalty=0.5)
NAME_SHAPE = Shape(networks=5, units=24, epochs=25, penalty=1.0)


def fit_networks(corpus: Corpus, cases: list[Case]) -> None:
    residues = fit_network(residue_examples(corpus, cases), carrying.FEATURES, RESIDUE_SHAPE)
    examples = name_examples(corpus, cases, Network.from_parameters(residues))
    content = {"residues": residues, "names": fit_network(examples, naming.FEATURES, NAME_SHAPE)}
    PARAMETERS.write_text(json.dumps(content, separators=(",", ":")) + "\n", encoding="utf-8")
    print(f"Wrote {PARAMETERS}.")


if __name__ == "__main__":
    if len(sys.argv) != 2 or "WAREHOUSE_TEST_DATA" not in os.environ:
        sys.exit(__doc__)
    everything = Corpus(Path(os.environ["WAREHOUSE_TEST_DATA"]), Path(sys.argv[1]))
    fit_networks(everything, [*sequence_cases(everything), *structure_cases(everything)])
