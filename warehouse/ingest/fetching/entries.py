"""Bring structures from the PDB or AlphaFold DB into the store, for `fetch` and `sync`."""

import logging
import shutil
from collections.abc import Callable, Sequence
from typing import NamedTuple

import pyarrow.compute as pc

from warehouse.basics.errors import InputError
from warehouse.basics.ids import to_pdb_id
from warehouse.ingest.fetching.downloads import record_releases
from warehouse.ingest.formats.files import Source
from warehouse.ingest.loading.batch import Batch
from warehouse.ingest.loading.removal import record_removals
from warehouse.ingest.loading.structures import store_structures
from warehouse.ingest.remote.client import Client
from warehouse.ingest.remote.pdb import Archive, is_later
from warehouse.ingest.tables.bookkeeping import INGEST_ERRORS, RELEASES
from warehouse.ingest.tables.structures import STRUCTURES
from warehouse.store import Snapshot, Writer

ENTRIES_PER_COMMIT = 2000  # which also bounds the disk that downloads take

logger = logging.getLogger(__name__)


class Entry(NamedTuple):
    structure_id: str
    source: Source
    release: str


def short_name(name: str) -> str:
    """What messages call an entry."""
    return to_pdb_id(name) or name


def some_of(ids: Sequence[str]) -> str:
    """The first few entries, for a message."""
    names = ", ".join(map(short_name, ids[:10]))
    return f"{names} and {len(ids) - 10:,} more" if len(ids) > 10 else names


def why_absent(successors: list[str] | None) -> str:
    """Why the PDB lacks an entry, from what `Archive.removed` has for it."""
    if successors is None:
        return "the archive has no such entry"
    if not successors:
        return "withdrawn from the archive"
    return f"withdrawn from the archive, and superseded by {', '.join(successors).lower()}"


def stored_releases(snapshot: Snapshot, origin: str) -> dict[str, str | None]:
    """The stored structures of an origin, each with the release that it is from, if known."""
    rows = snapshot.read(RELEASES).to_pydict()
    releases = dict(zip(rows["item"], rows["release"], strict=True))
    structures = snapshot.read(STRUCTURES, ["structure_id", "origin"]).to_pydict()
    return {
        name: releases.get(name)
        for name, found in zip(*structures.values(), strict=True)
        if found == origin
    }


class EntryLoader(NamedTuple):
    """Downloads and stores entries a part at a time. `batch` gathers what became of them."""

    writer: Writer
    client: Client
    batch: Batch
    replace: bool
    jobs: int | None

    def load_pdb(self, archive: Archive, releases: dict[str, str]) -> None:
        """Store these PDB entries, at these releases."""

        def download(name: str) -> list[Entry]:
            return [Entry(name, archive.entry(name, releases[name]), releases[name])]

        self.load("pdb", sorted(releases), download)

    def load(
        self, origin: str, names: Sequence[str], download: Callable[[str], list[Entry]]
    ) -> None:
        """Store what `download` gives for each name, deleting the files as they are committed."""
        for start in range(0, len(names), ENTRIES_PER_COMMIT):
            entries = self._download(names[start : start + ENTRIES_PER_COMMIT], download)
            self._store(origin, entries)
            self.writer.commit()
            for entry in entries:
                if entry.source.url:  # a mirror's files have none, and must stay
                    shutil.rmtree(entry.source.path.parent, ignore_errors=True)

    def _download(
        self, names: Sequence[str], download: Callable[[str], list[Entry]]
    ) -> list[Entry]:
        """A failure goes on record by name, since the next try may be at another address."""

        def attempt(name: str) -> list[Entry] | InputError:
            try:
                return download(name)
            except InputError as error:
                cause = error.cause if error.path == name else str(error)
                return InputError(short_name(name), cause)

        found = {}
        for name, result in zip(names, self.client.each(attempt, names), strict=True):
            if isinstance(result, InputError):
                self.batch.failures.append(result)
            else:
                found[short_name(name)] = result
        self.writer.retire(INGEST_ERRORS, "path", found)
        return [entry for entries in found.values() for entry in entries]

    def _store(self, origin: str, entries: list[Entry]) -> None:
        writer, part = self.writer, Batch(self.batch.kind, [entry.source for entry in entries])
        earlier = writer.snapshot
        written = store_structures(
            writer, part, origin=origin, replace=self.replace, jobs=self.jobs
        )
        failed = part.failed_paths
        stored = {e.structure_id: e for e in entries if str(e.source.path) not in failed}
        if origin == "pdb":
            unchanged = {name: stored[name].release for name in stored.keys() - written}
            for name in _lagging(writer.snapshot, unchanged):
                del stored[name]
            if not self.replace:
                revised = earlier.read(STRUCTURES, ["structure_id", "content_hash"], keys=written)
                revised = revised.filter(pc.field("content_hash") != "")  # as `repair` leaves it
                record_removals(
                    writer, "superseded", zip(*revised.to_pydict().values(), strict=True)
                )
        record_releases(
            writer, origin, [(name, e.release, e.source.location) for name, e in stored.items()]
        )
        self.batch.absorb(part)


def _lagging(snapshot: Snapshot, unchanged: dict[str, str]) -> list[str]:
    """A mirror's list can be ahead of its files. Recording the new date would lose the revision."""
    known = snapshot.read(RELEASES, keys=unchanged).to_pylist()
    lagging = [row["item"] for row in known if is_later(unchanged[row["item"]], row["release"])]
    if lagging:
        logger.warning(
            "listed as revised, but the file is unchanged, so it will be tried again: %s",
            some_of(lagging),
        )
    return lagging
