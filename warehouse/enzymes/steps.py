"""The steps that name enzymes."""

from importlib.util import find_spec
from pathlib import Path

from warehouse.basics.hashing import hash_bytes
from warehouse.basics.lazy import lazily
from warehouse.build.step import Step
from warehouse.enzymes.tables import BUILT_REFERENCE
from warehouse.ingest.tables.sequences import ENZYME_NUMBERS, PROTEINS
from warehouse.ingest.tables.sites import SITES, TEMPLATES
from warehouse.ingest.tables.structures import STRUCTURES
from warehouse.mapping.steps import MAPPING_STEP
from warehouse.sites.steps import PROBABILITIES_STEP
from warehouse.sites.tables import SITE_PROBABILITIES
from warehouse.store import Snapshot
from warehouse.store.indexes import Index
from warehouse.store.settings import Settings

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
    (*REFERENCE_STEP.inputs, BUILT_REFERENCE, SITE_PROBABILITIES),
    after=(PROBABILITIES_STEP, MAPPING_STEP, REFERENCE_STEP),
    version=f"2 {hash_bytes(PARAMETERS.read_bytes())[:12]} {REFERENCE_STEP.version}",
)

STEPS = (REFERENCE_STEP, PREDICTIONS_STEP)


def reference_index(snapshot: Snapshot, settings: Settings) -> Index:
    """The index to use, which may not be made yet.

    A change to a curated structure waits for `build`, or most weekly updates would redo all.
    """
    if set(REFERENCE_STEP.changes(snapshot, settings)) <= {STRUCTURES.name, TEMPLATES.name}:
        return Index(snapshot.storage, snapshot.steps[REFERENCE_STEP.name]["content"])
    return REFERENCE_STEP.index(snapshot, settings)
