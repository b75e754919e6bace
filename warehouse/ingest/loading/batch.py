"""What every ingest shares: one bad file does not stop the others, and is put on record."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from warehouse.basics.errors import InputError
from warehouse.basics.progress import track
from warehouse.ingest.formats.archives.members import archive_of
from warehouse.ingest.formats.files import Source, find_files
from warehouse.ingest.tables.bookkeeping import INGEST_ERRORS
from warehouse.store import Merged, Writer

Content = TypeVar("Content")

# A weekly release takes under a hundredth of a table; an excerpt or a cut-off file takes far more.
MOST_REMOVED_SHARE = 0.1
FEW_ROWS = 5


def why_not_removed(table: str, removed: int, stored: int, command: str) -> str | None:
    """Why to refuse a file that removes so many rows unasked. `command` takes --replace."""
    if removed <= max(FEW_ROWS, MOST_REMOVED_SHARE * stored):
        return None
    return (
        f"it would remove {removed:,} of the {stored:,} rows of {table}, so it was not stored; "
        f"if that is meant, use `{command} --replace`"
    )


@dataclass
class Batch:
    """The files of one ingest, and what became of their entries."""

    kind: str
    sources: list[Source] = field(default_factory=list)
    failures: list[InputError] = field(default_factory=list)
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    removed: int = 0

    @classmethod
    def find(
        cls, kind: str, paths: Iterable[str | os.PathLike[str]], suffixes: Collection[str]
    ) -> "Batch":
        return cls(kind, *find_files(paths, suffixes))

    @property
    def failed_paths(self) -> set[str]:
        return {failure.path for failure in self.failures}

    def read_each(self, read: Callable[[Source], Content]) -> Iterator[tuple[Source, Content]]:
        """Each file that `read` can read, with its content."""
        for source in track(self.sources, f"Reading {self.kind}", len(self.sources)):
            try:
                content = read(source)
            except InputError as error:
                self.failures.append(error)
            else:
                yield source, content

    def count(self, merged: Merged) -> None:
        self.added += merged.added
        self.changed += merged.changed
        self.unchanged += merged.unchanged

    def absorb(self, other: "Batch") -> None:
        """Take over a part's results. Its downloaded files, soon gone, are named by address."""
        locations = {str(source.path): source.location for source in other.sources}
        self.sources += other.sources
        self.failures += [
            InputError(locations.get(e.path, e.path), e.cause) for e in other.failures
        ]
        self.count(Merged(other.added, other.changed, other.unchanged))
        self.removed += other.removed

    def record_failures(self, writer: Writer) -> None:
        """Bring `ingest_errors` up to date for these files."""
        causes: dict[str, list[str]] = {}
        for failure in self.failures:
            causes.setdefault(failure.path, []).append(failure.cause)
        tried = {source.location for source in self.sources}
        folders = {os.path.dirname(path) for path in tried}  # noqa: PTH120  (faster on strings)
        tried |= folders | {str(archive) for name in folders if (archive := archive_of(Path(name)))}
        stored = writer.snapshot.read(INGEST_ERRORS).to_pylist()
        rows = [
            row
            for row in stored
            if row["kind"] != self.kind or (row["path"] not in tried and row["path"] not in causes)
        ]
        rows += [
            {"path": path, "kind": self.kind, "cause": "; ".join(dict.fromkeys(texts))}
            for path, texts in causes.items()
        ]
        writer.overwrite(INGEST_ERRORS, INGEST_ERRORS.from_records(rows))

    def __str__(self) -> str:
        text = f"{self.kind}: {self.added:,} added, {self.changed:,} changed, "
        text += f"{self.unchanged:,} unchanged" + f", {self.removed:,} removed" * bool(self.removed)
        failed = len(self.failed_paths)
        return text + (f"; {failed:,} {'file' if failed == 1 else 'files'} failed" * bool(failed))
