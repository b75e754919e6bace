"""Running the steps."""

from typing import TYPE_CHECKING

from warehouse.api.base import Base, Names, listed
from warehouse.errors import BatchError
from warehouse.interrupts import interruptible
from warehouse.steps import STEPS, select_steps

if TYPE_CHECKING:
    import polars as pl


class Building(Base):
    @interruptible()
    def build(self, *steps: Names, dry_run: bool = False) -> "pl.DataFrame":
        """Bring `steps`, or all default steps, up to date. Returns what each step did.

        With `dry_run`, change nothing and return why each step is stale.
        """
        import polars as pl

        outcomes = (self._plan if dry_run else self._build)(listed(steps))
        return pl.DataFrame({"step": list(outcomes), "outcome": list(outcomes.values())})

    def _plan(self, names: list[str]) -> dict[str, str]:
        snapshot, settings = self._snapshot(), self.store.settings()
        reasons: dict[str, str | None] = {}
        for step in select_steps(names, snapshot):
            waits = (f"{name} is stale" for name in step.after if reasons.get(name))
            reasons[step.name] = step.explain(snapshot, settings) or next(waits, None)
        return {name: why or STEPS[name].idle_state(snapshot) for name, why in reasons.items()}

    def _build(self, names: list[str]) -> dict[str, str]:
        snapshot = self._snapshot()
        steps = select_steps(names, snapshot)
        if snapshot.number == 0:
            return {step.name: step.idle_state(snapshot) for step in steps}
        outcomes, failures = {}, []
        with self._writing(" ".join(["build", *names])) as writer:
            writer.commit()  # views read the settings from the snapshot
            for step in steps:
                is_stale = step.why_stale(writer.snapshot, writer.settings)
                try:
                    outcomes[step.name] = (
                        step.run(writer, self.jobs)
                        if is_stale
                        else step.idle_state(writer.snapshot)
                    )
                except BatchError as error:  # the step kept what it could, and stays stale
                    outcomes[step.name] = error.summary
                    failures += error.failures
        if failures:
            raise BatchError(failures, "\n".join(f"{k}: {text}" for k, text in outcomes.items()))
        return outcomes
