"""What all downloads share: their folder in the store, and the record of releases."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from warehouse.ingest.remote.client import Client
from warehouse.ingest.tables.bookkeeping import RELEASES
from warehouse.store import Writer


@contextmanager
def downloading(writer: Writer) -> Iterator[Client]:
    """A client whose files are kept, to be resumed, unless the work ends without an error."""
    folder = writer.storage.local / "downloads" / writer.operation.replace(" ", "-")
    client = Client(folder, writer.settings.sources)
    yield client
    writer.commit()
    if not client.has_partial_files():
        shutil.rmtree(folder, ignore_errors=True)


def record_releases(
    writer: Writer, source: str, releases: Iterable[tuple[str, str | None, str]]
) -> None:
    """Note the (item, release, address) of what has been stored."""
    rows = [
        {"item": item, "source": source, "release": release, "url": url}
        for item, release, url in releases
    ]
    writer.merge(RELEASES, RELEASES.from_records(rows))
