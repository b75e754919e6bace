"""What a build step is, and when it is stale."""

import json
from dataclasses import dataclass
from functools import partial
from types import ModuleType

from warehouse.basics.hashing import hash_values
from warehouse.store import Snapshot, Table, Writer
from warehouse.store.indexes import Index
from warehouse.store.settings import Settings


@dataclass(frozen=True)
class Step:
    """A step of `build`.

    Attributes
    ----------
    module
        Lazily imported, with `run(writer, jobs) -> str`. That is called when an input has changed,
        redoes only what the change affects, and returns a line for the user. A module that reads
        only a part of its inputs can have `content(snapshot)`, which gives that part or its hash;
        `run` is then skipped while that stays the same.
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
    is_eager
        Whether it ends any command that changes its inputs, since its old rows would be wrong.
    has_index
        Whether it keeps a folder of files that are no tables, and can be made again from them. Its
        module then has `content`, and `write_index(snapshot, folder, jobs)`.
    """

    name: str
    module: ModuleType
    inputs: tuple[Table, ...]
    settings: tuple[str, ...] = ()
    after: tuple["Step", ...] = ()
    version: int | str = 1
    is_default: bool = True
    is_optional: bool = False
    is_eager: bool = False
    has_index: bool = False

    def fingerprints(self, snapshot: Snapshot, settings: Settings) -> dict[str, str]:
        """The hash of each input table, the value of each setting, and the version."""
        return {t.name: snapshot.fingerprint(t) for t in self.inputs} | self._method(settings)

    def _method(self, settings: Settings) -> dict[str, str]:
        return {
            f"{section}.{key}": json.dumps(value)
            for section, values in settings.recorded().items()
            for key, value in values.items()
            if section in self.settings or f"{section}.{key}" in self.settings
        } | {"version": str(self.version)}

    def why_stale(self, snapshot: Snapshot, settings: Settings) -> str | None:
        if self.name not in snapshot.steps:
            has_input = any(snapshot.row_count(table) for table in self.inputs)
            return "never built" if has_input else None
        if not snapshot.steps[self.name]:
            return "unfinished"
        if changed := self.changes(snapshot, settings):
            return f"{', '.join(changed)} changed"
        is_lost = self.has_index and not self.index(snapshot, settings).is_whole()
        return "its index is missing" if is_lost else None

    def changes(self, snapshot: Snapshot, settings: Settings) -> list[str]:
        """The inputs and settings that are not as they were at its last run."""
        last, current = snapshot.steps.get(self.name, {}), self.fingerprints(snapshot, settings)
        return [name for name, fingerprint in current.items() if last.get(name) != fingerprint]

    def _content(self, snapshot: Snapshot, settings: Settings) -> str:
        return hash_values(self._method(settings), self.module.content(snapshot))

    def index(self, snapshot: Snapshot, settings: Settings) -> Index:
        """That of this snapshot, which may not be made yet."""
        if self.changes(snapshot, settings):
            return Index(snapshot.storage, self._content(snapshot, settings))
        return Index(snapshot.storage, snapshot.steps[self.name]["content"])

    def idle_state(self, snapshot: Snapshot) -> str:
        """What to say of the step when it is not stale."""
        return "up to date" if self.name in snapshot.steps else "nothing to build from"

    def explain(self, snapshot: Snapshot, settings: Settings) -> str | None:
        """`why_stale`, and how much work that makes if the step can tell."""
        reason = self.why_stale(snapshot, settings)
        if reason and hasattr(self.module, "explain"):
            return f"{reason}: {self.module.explain(snapshot, settings)}"
        return reason

    def run(self, writer: Writer, jobs: int | None) -> str:
        content: dict[str, str] = {}
        if hasattr(self.module, "content"):
            content = {"content": self._content(writer.snapshot, writer.settings)}
        idle = "up to date"
        if self.has_index and not (index := Index(writer.storage, content["content"])).is_whole():
            idle = "made its index again"
            index.keep(partial(self.module.write_index, writer.snapshot, jobs=jobs))
        is_same = content and content.items() <= writer.snapshot.steps.get(self.name, {}).items()
        writer.mark_unfinished(self.name)  # for any commit before the last
        outcome = idle if is_same else self.module.run(writer, jobs)
        content["snapshot"] = str(writer.snapshot.number)
        writer.record_step(self.name, lambda new: self.fingerprints(new, writer.settings) | content)
        writer.commit()
        return outcome
