"""The steps of `build`: each reads tables and views, calls `compute`, and writes tables."""

from collections.abc import Sequence

from warehouse.errors import WarehouseError
from warehouse.steps import quaternary, sites
from warehouse.steps.step import Step

STEPS = {step.name: step for step in (*sites.STEPS, *quaternary.STEPS)}
STEP_NAMES = list(dict.fromkeys([*(step.group for step in STEPS.values()), *STEPS]))


def select_steps(names: Sequence[str]) -> list[Step]:
    """The steps that `names` ask for, by name or group, each after those that it needs."""
    if unknown := [name for name in names if name not in STEP_NAMES]:
        raise WarehouseError(f"unknown step {unknown[0]}; choose from {', '.join(STEP_NAMES)}")
    selected: dict[str, Step] = {}

    def select(step: Step) -> None:
        for name in step.after:
            select(STEPS[name])
        selected.setdefault(step.name, step)

    for step in STEPS.values():
        if step.name in names or (step.is_default and (not names or step.group in names)):
            select(step)
    return list(selected.values())
