"""What `fetch` and `sync` share: the download folder, and the record of releases."""

import logging
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from warehouse.errors import WarehouseError
from warehouse.ids import to_pdb_id
from warehouse.ingest.files import Source
from warehouse.loading.batch import Batch
from warehouse.loading.structures import store_structures
from warehouse.remote.client import Client, Download
from warehouse.remote.pdb import Archive, Mirror, RemoteArchive, is_listed_time
from warehouse.store import Snapshot, Writer
from warehouse.store.tables.bookkeeping import RELEASES
from warehouse.store.tables.structures import STRUCTURES

ENTRIES_PER_COMMIT = 2000  # which also bounds the disk that downloads take

logger = logging.getLogger(__name__)


@contextmanager
def downloading(writer: Writer) -> Iterator[Client]:
    """A client whose files are kept, to be resumed, unless the work ends without an error."""
    folder = writer.root / "downloads"
    client = Client(folder / writer.operation.replace(" ", "-"), writer.settings.sources)
    yield client
    writer.commit()
    if not any(client.folder.glob("*/.part-*")):
        shutil.rmtree(client.folder, ignore_errors=True)


def some_of(ids: Sequence[str]) -> str:
    """The first few entries, for a message."""
    names = ", ".join(to_pdb_id(name) or name for name in ids[:10])
    return names + f" and {len(ids) - 10:,} more" * (len(ids) > 10)


def refuse_older(holdings: dict[str, str], stored: dict[str, str | None]) -> None:
    """An outdated mirror would undo revisions, and bring withdrawn entries back."""
    older = [
        name
        for name, release in sorted(stored.items())
        if is_listed_time(release)
        and is_listed_time(holdings.get(name))
        and holdings[name] < str(release)
    ]
    if older:
        raise WarehouseError(
            f"this copy of the archive is older than the store, which has later revisions of "
            f"{some_of(older)}; update it, or use --replace to go back"
        )


def open_archive(client: Client, mirror: Path | None) -> Archive:
    return RemoteArchive(client) if mirror is None else Mirror(mirror)


def record_releases(
    writer: Writer, source: str, releases: Iterable[tuple[str, str | None, str]]
) -> None:
    """Note the (item, release, address) of what has been stored."""
    rows = [
        {"item": item, "source": source, "release": release, "url": url}
        for item, release, url in releases
    ]
    writer.merge(RELEASES, RELEASES.from_records(rows))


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


def store_downloaded(
    writer: Writer,
    batch: Batch,
    origin: str,
    entries: Sequence[tuple[str, Source, str]],
    *,
    replace: bool,
    jobs: int | None,
) -> None:
    """Store and commit (structure id, file, release) entries, then delete the downloads."""
    part = Batch(batch.kind, [source for _, source, _ in entries])
    written = store_structures(writer, part, origin=origin, replace=replace, jobs=jobs)
    failed = {failure.path for failure in part.failures}
    stored = {
        name: (release, source)
        for name, source, release in entries
        if str(source.path) not in failed
    }
    # A mirror's list can be ahead of its files. Recording the new date would lose the revision.
    known = writer.snapshot.read(RELEASES, keys=stored.keys() - written).to_pylist()
    lagging = [
        row["item"]
        for row in known
        if origin == "pdb"
        and is_listed_time(row["release"])
        and is_listed_time(release := stored[row["item"]][0])
        and release > row["release"]
    ]
    if lagging:
        logger.warning(
            "listed as revised, but the file is unchanged, so it will be tried again: %s",
            some_of(lagging),
        )
    current = stored.keys() - set(lagging)
    record_releases(writer, origin, [(n, stored[n][0], stored[n][1].location) for n in current])
    batch.absorb(part)
    writer.commit()
    for _, source, _ in entries:
        if source.url:
            shutil.rmtree(source.path.parent, ignore_errors=True)


def store_entries(
    writer: Writer,
    batch: Batch,
    client: Client,
    archive: Archive,
    releases: dict[str, str],
    *,
    replace: bool,
    jobs: int | None,
) -> None:
    """Get these PDB entries, at these releases, from the archive into the store."""
    ids = sorted(releases)
    for start in range(0, len(ids), ENTRIES_PER_COMMIT):
        part = ids[start : start + ENTRIES_PER_COMMIT]
        entries = client.each(
            lambda n: (n, archive.entry(n, releases[n]), releases[n]), part, batch.failures
        )
        store_downloaded(writer, batch, "pdb", list(entries), replace=replace, jobs=jobs)


def with_addresses(batch: Batch, files: Sequence[Download]) -> Batch:
    """`batch`, naming these files by where they came from."""
    urls = {str(file.path): file.url for file in files}
    batch.sources = [source._replace(url=urls.get(str(source.path))) for source in batch.sources]
    named = Batch(batch.kind)
    named.absorb(batch)
    return named
