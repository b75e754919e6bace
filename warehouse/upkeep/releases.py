"""A release of the PDB is one named point in a store's history, with a record of its changes."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

from warehouse.basics.errors import StoreError, WarehouseError
from warehouse.store import Snapshot, Store, Writer

RETRY_DAYS = 6  # an archive that has moved on by less is still in the same weekly release

When = int | str | date  # a snapshot's number, or a day

_RECORD = "release"  # among a snapshot's steps

logger = logging.getLogger(__name__)


class Release(NamedTuple):
    name: str  # the day of the archive's last change
    since: int  # the snapshot before its first sync
    snapshot: int  # the one that its last sync ended in
    has_failures: bool

    def record(self, writer: Writer) -> None:
        writer.record_step(_RECORD, lambda _: {key: str(v) for key, v in self._asdict().items()})

    def is_retried_on(self, day: str) -> bool:
        moved = date.fromisoformat(day or self.name) - date.fromisoformat(self.name)
        return self.has_failures and moved < timedelta(RETRY_DAYS)


def last_release(snapshot: Snapshot) -> Release | None:
    if not (record := snapshot.steps.get(_RECORD)):
        return None
    numbers = int(record["since"]), int(record["snapshot"])
    return Release(record["name"], *numbers, record["has_failures"] == "True")


def releases_among(history: Iterable[Snapshot]) -> dict[int, Release]:
    """By snapshot, oldest first. A retry takes the place of the sync before it."""
    ends = (r for s in history if (r := last_release(s)) and r.snapshot == s.number)
    return {release.snapshot: release for release in {r.since: r for r in ends}.values()}


def number_of(store: Store, when: When | None) -> int | None:
    """A day means the release of that name, or else the last snapshot made by its end."""
    if when is None or isinstance(when, int):
        return when
    if (text := str(when).strip()).isdecimal():
        return int(text)
    try:
        day = date.fromisoformat(text[:10] if isinstance(when, date) else text).isoformat()
    except ValueError:
        raise WarehouseError(
            f"{text!r} is no snapshot's number, nor a date like 2027-01-31"
        ) from None
    history = [replace(snapshot, tables={}) for snapshot in store.history()]
    releases = releases_among(history)
    named = [number for number, release in releases.items() if release.name == day]
    days = {s.number: (s.created_at or "")[:10] for s in history if not is_midway(s, releases)}
    days |= {number: min(release.name, days[number]) for number, release in releases.items()}
    if not (earlier := named or [number for number, made in days.items() if made <= day]):
        if history and history[0].number > 1:
            raise StoreError(f"{store.storage} keeps nothing from before {min(days.values())}")
        logger.warning("%s is before the first snapshot, so the store was empty", day)
        return 0
    logger.info("%s is snapshot %d, of %s.", day, max(earlier), days[max(earlier)])
    return max(earlier)


def is_midway(snapshot: Snapshot, releases: dict[int, Release]) -> bool:
    """Whether it is only a stage of a release's syncs."""
    spans = (range(release.since + 1, release.snapshot) for release in releases.values())
    return snapshot.operation == "sync" and any(snapshot.number in span for span in spans)
