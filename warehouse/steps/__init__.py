"""The steps of `build`: each reads tables and views, calls `compute`, and writes tables."""

from collections.abc import Sequence

from warehouse.errors import WarehouseError
from warehouse.steps import quaternary, sites
from warehouse.steps.step import Step
from warehouse.store import Snapshot
from warehouse.store.tables.sequences import PROTEINS
from warehouse.store.tables.sifts import SIFTS_CATH, SIFTS_EC, SIFTS_UNIPROT
from warehouse.store.tables.structures import STRUCTURES

MAPPING_STEP = Step(
    "uniprot_mapping",
    "sites",
    "mapping",
    (STRUCTURES, PROTEINS, SIFTS_UNIPROT, SIFTS_EC, SIFTS_CATH),
)
STEPS = {step.name: step for step in (*sites.STEPS, MAPPING_STEP, *quaternary.STEPS)}
STEP_NAMES = list(dict.fromkeys([*(step.group for step in STEPS.values()), *STEPS]))


def select_steps(names: Sequence[str], snapshot: Snapshot) -> list[Step]:
    """The steps that `names` ask for, by name or group, and those that they need, in order."""
    if unknown := [name for name in names if name not in STEP_NAMES]:
        raise WarehouseError(f"unknown step {unknown[0]}; choose from {', '.join(STEP_NAMES)}")
    selected: set[str] = set()

    def select(step: Step) -> None:
        selected.add(step.name)
        for earlier in (STEPS[name] for name in step.after):
            if not earlier.is_optional or earlier.name in snapshot.steps:
                select(earlier)

    for step in STEPS.values():
        is_implied = step.name in snapshot.steps if step.is_optional else step.is_default
        if step.name in names or (is_implied and (not names or step.group in names)):
            select(step)
    return [step for step in STEPS.values() if step.name in selected]
