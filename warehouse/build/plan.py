"""Choose the steps that a command needs, and run those that are stale."""

from collections.abc import Iterable, Mapping, Sequence

from warehouse.basics.errors import BatchError, WarehouseError
from warehouse.build.step import Step
from warehouse.store import Snapshot, Writer
from warehouse.store.settings import Settings

Steps = Mapping[str, Sequence[Step]]  # by group, in the order in which they run


def all_steps(groups: Steps) -> list[Step]:
    return [step for steps in groups.values() for step in steps]


def step_names(groups: Steps) -> list[str]:
    return [*groups, *(step.name for step in all_steps(groups))]


def select_steps(groups: Steps, names: Sequence[str], snapshot: Snapshot) -> list[Step]:
    """The steps that `names` ask for, by name or group, and those that they need, in order."""
    known = step_names(groups)
    if unknown := [name for name in names if name not in known]:
        raise WarehouseError(f"unknown step {unknown[0]}; choose from {', '.join(known)}")
    selected: set[str] = set()

    def select(step: Step) -> None:
        selected.add(step.name)
        for earlier in step.after:
            if not earlier.is_optional or earlier.name in snapshot.steps:
                select(earlier)

    for group, steps in groups.items():
        for step in steps:
            is_implied = step.name in snapshot.steps if step.is_optional else step.is_default
            if step.name in names or (is_implied and (not names or group in names)):
                select(step)
    return [step for step in all_steps(groups) if step.name in selected]


def explain_steps(steps: Sequence[Step], snapshot: Snapshot, settings: Settings) -> dict[str, str]:
    """Why each step is stale, if it is."""
    reasons: dict[str, str | None] = {}
    for step in steps:
        waits = (f"{earlier.name} is stale" for earlier in step.after if reasons.get(earlier.name))
        reasons[step.name] = step.explain(snapshot, settings) or next(waits, None)
    return {step.name: reasons[step.name] or step.idle_state(snapshot) for step in steps}


def run_steps(
    writer: Writer, steps: Iterable[Step], jobs: int | None
) -> tuple[dict[str, str], list[WarehouseError]]:
    """What each step did, and what failed. A step keeps what it could do, and stays stale."""
    outcomes, failures = {}, []
    for step in steps:
        try:
            is_stale = step.why_stale(writer.snapshot, writer.settings)
            outcomes[step.name] = (
                step.run(writer, jobs) if is_stale else step.idle_state(writer.snapshot)
            )
        except BatchError as error:
            outcomes[step.name] = error.summary
            failures += error.failures
    return outcomes, failures


def run_eager_steps(
    writer: Writer, steps: Iterable[Step], before: Snapshot, jobs: int | None
) -> None:
    """Put the consequences of the staged changes into the same snapshot as those."""
    writer.apply()
    for step in steps:
        changed = (t for t in step.inputs if before.files(t) != writer.snapshot.files(t))
        if step.is_eager and any(changed) and step.why_stale(writer.snapshot, writer.settings):
            step.run(writer, jobs)
