"""The steps that name enzymes."""

from importlib.util import find_spec
from pathlib import Path

from warehouse.basics.hashing import hash_bytes
from warehouse.basics.lazy import lazily
from warehouse.build.step import Step
from warehouse.ingest.tables.sequences import ENZYME_NUMBERS, PROTEINS
from warehouse.ingest.tables.sites import SITES, TEMPLATES
from warehouse.ingest.tables.structures import STRUCTURES
from warehouse.mapping.steps import MAPPING_STEP
from warehouse.sites.steps import PROBABILITIES_STEP
from warehouse.sites.tables import SITE_PROBABILITIES

with lazily():
    from warehouse.enzymes import predictions
    from warehouse.enzymes.reference import build

PARAMETERS = Path(__file__).with_name("networks.json")

REFERENCE_STEP = Step(
    "enzyme_reference",
    build,
    (PROTEINS, SITES, STRUCTURES, TEMPLATES, ENZYME_NUMBERS),
    version="1 with M-CSA's families" if find_spec("enzymm") else 1,
    has_index=True,
)
PREDICTIONS_STEP = Step(
    "enzyme_predictions",
    predictions,
    (*REFERENCE_STEP.inputs, SITE_PROBABILITIES),
    after=(PROBABILITIES_STEP, MAPPING_STEP, REFERENCE_STEP),
    version=f"1 {hash_bytes(PARAMETERS.read_bytes())[:12]} {REFERENCE_STEP.version}",
)

STEPS = (REFERENCE_STEP, PREDICTIONS_STEP)
