"""What a build step is, and when it is stale."""

import importlib
import json
from dataclasses import dataclass
from types import ModuleType

from warehouse.hashing import hash_values
from warehouse.settings import Settings
from warehouse.store import Snapshot, Writer
from warehouse.store.schema import Table
from warehouse.store.tables import TABLES


@dataclass(frozen=True)
class Step:
    """A step of `build`. Declaring one imports none of its code, so that commands start quickly.

    Attributes
    ----------
    module
        A module of this package with `run(writer, jobs) -> str`. It is called when an input has
        changed, redoes only what that change affects, and returns a line for the user. One that
        reads only a part of its inputs can have `content(snapshot)`, which gives that part or its
        hash; `run` is then skipped while that stays the same.
    inputs
        The stored tables that it reads, directly or through views.
    settings
        The settings that it reads: whole sections, or single ones such as `splits.seed`.
    after
        Steps, declared before it, that must be current first.
    version
        Raise it when a change to the code changes the results.
    is_default
        Whether it runs without being named itself.
    is_optional
        Whether it is off until it is first named. From then on it is kept current like any other.
    """

    name: str
    group: str
    module: str
    inputs: tuple[Table, ...]
    settings: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    version: int = 1
    is_default: bool = True
    is_optional: bool = False

    def fingerprints(self, snapshot: Snapshot, settings: Settings) -> dict[str, str]:
        """The hash of each input table, the value of each setting, and the version."""
        found = {table.name: snapshot.fingerprint(table) for table in self.inputs}
        for section, values in settings.recorded().items():
            for key, value in values.items():
                if section in self.settings or f"{section}.{key}" in self.settings:
                    found[f"{section}.{key}"] = json.dumps(value)
        return found | {"version": str(self.version)}

    def why_stale(self, snapshot: Snapshot, settings: Settings) -> str | None:
        if self.name not in snapshot.steps:
            has_input = any(snapshot.row_count(table) for table in self.inputs)
            return "never built" if has_input else None
        if not (last := snapshot.steps[self.name]):
            return "unfinished"
        current = self.fingerprints(snapshot, settings)
        changed = [name for name, fingerprint in current.items() if last.get(name) != fingerprint]
        return f"{', '.join(changed)} changed" if changed else None

    def last_run(self, snapshot: Snapshot, settings: Settings, *, changed: Table) -> int | None:
        """The snapshot that the step last read, if nothing but one table has changed since."""
        last, current = snapshot.steps.get(self.name, {}), self.fingerprints(snapshot, settings)
        del current[changed.name]
        return int(last["snapshot"]) if current.items() <= last.items() else None

    def idle_state(self, snapshot: Snapshot) -> str:
        """What to say of the step when it is not stale."""
        return "up to date" if self.name in snapshot.steps else "nothing to build from"

    def explain(self, snapshot: Snapshot, settings: Settings) -> str | None:
        """`why_stale`, and how much work that makes if the step can tell."""
        reason = self.why_stale(snapshot, settings)
        if reason and hasattr(module := self._load(), "explain"):
            return f"{reason}: {module.explain(snapshot, settings)}"
        return reason

    def run(self, writer: Writer, jobs: int | None) -> str:
        module, last = self._load(), writer.snapshot.steps.get(self.name, {})
        content: dict[str, str] = {}
        if hasattr(module, "content"):
            inputs = self.fingerprints(writer.snapshot, writer.settings)
            method = {name: value for name, value in inputs.items() if name not in TABLES}
            content = {"content": hash_values(method, module.content(writer.snapshot))}
        is_same = content and content.items() <= last.items()
        writer.mark_unfinished(self.name)  # for any commit before the last
        outcome = "up to date" if is_same else module.run(writer, jobs)
        content["snapshot"] = str(writer.snapshot.number)
        writer.record_step(self.name, lambda new: self.fingerprints(new, writer.settings) | content)
        writer.commit()
        return outcome

    def _load(self) -> ModuleType:
        return importlib.import_module(f"{__package__}.{self.module}")
