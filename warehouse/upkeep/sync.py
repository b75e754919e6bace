"""`sync`: bring the store's PDB entries up to the archive's state."""

import logging
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import polars as pl

from warehouse.basics.errors import InputError, StoreError, WarehouseError
from warehouse.build.plan import run_steps
from warehouse.enzymes.steps import PREDICTIONS_STEP, REFERENCE_STEP, reference_index
from warehouse.ingest.fetching.downloads import downloading
from warehouse.ingest.fetching.entries import EntryLoader, some_of, stored_releases, why_absent
from warehouse.ingest.fetching.fetch import SIFTS_FILES, fetch_sifts
from warehouse.ingest.fetching.outdated import refuse_outdated
from warehouse.ingest.loading.batch import Batch
from warehouse.ingest.loading.removal import record_removals
from warehouse.ingest.remote.client import Client
from warehouse.ingest.remote.pdb import Archive, open_archive, time_of
from warehouse.ingest.tables.bookkeeping import RELEASE_CHANGES, RELEASES
from warehouse.ingest.tables.sifts import CATH_DOMAINS
from warehouse.ingest.tables.structures import STRUCTURES
from warehouse.mapping.steps import MAPPING_STEP
from warehouse.quaternary.steps import CHAINS_STEP, EVIDENCE_STEP
from warehouse.quaternary.stored_model import can_predict_unaided
from warehouse.sites.steps import (
    CANDIDATES_STEP,
    INDEX_STEP,
    PROBABILITIES_STEP,
    RARITY_STEP,
    SCORES_STEP,
)
from warehouse.store import Snapshot, Store, Writer
from warehouse.upkeep.access import reading
from warehouse.upkeep.diff import CHANGES, compare, in_order
from warehouse.upkeep.releases import Release, last_release

SCOPES = ("stored", "archive")
UNFITTED_STEPS = (
    CANDIDATES_STEP,
    PROBABILITIES_STEP,
    RARITY_STEP,
    SCORES_STEP,
    MAPPING_STEP,
    INDEX_STEP,
)

Mirror = str | os.PathLike[str] | None

_UNREPORTED = "unreported since snapshot"

logger = logging.getLogger(__name__)


class Plan(NamedTuple):
    additions: dict[str, str]  # the release of each entry to get
    revisions: dict[str, str]
    withdrawals: dict[str, str]  # the cause of each
    withdrawn_by: dict[str, str]  # a time of the archive at which each was gone
    day: str = ""  # of the archive's last change

    @property
    def is_empty(self) -> bool:
        return not (self.additions or self.revisions or self.withdrawals)

    def rows(self) -> pl.DataFrame:
        changes = [
            *(("gained", name, "added to the archive") for name in self.additions),
            *(
                ("changed", name, f"revised on {time[:10]}")
                for name, time in self.revisions.items()
            ),
            *(("lost", name, cause) for name, cause in self.withdrawals.items()),
        ]
        records = [
            {"kind": "structure", "change": change, "id": name, "cause": cause}
            for change, name, cause in changes
        ]
        return pl.DataFrame(records, CHANGES)


def make_plan(
    snapshot: Snapshot, archive: Archive, scope: str, replace: bool, jobs: int | None
) -> Plan:
    """Compare the archive's whole list with the store, so that no skipped week is lost."""
    if scope not in SCOPES:
        raise WarehouseError(f"unknown scope {scope}; choose {' or '.join(SCOPES)}")
    stored, own = stored_releases(snapshot, "pdb"), stored_releases(snapshot, "file")
    if scope == "stored" and not stored and not replace:
        logger.warning(
            "the store has no entries from the archive; get some with `warehouse fetch pdb`, all "
            "with --scope archive, or let --replace take over your files that are named as entries"
        )
        return Plan({}, {}, {}, {})
    holdings = archive.holdings()
    shadowed = own.keys() & holdings.keys()
    if replace:
        stored |= dict.fromkeys(shadowed)
    elif shadowed:
        logger.info(
            "Your own files are left as they are, also %d with ids of the archive.",
            len(shadowed),
        )
    new = sorted(holdings.keys() - stored.keys() - own.keys()) if scope == "archive" else []
    absent = sorted(stored.keys() - holdings.keys())
    # A list that was cut short must not wipe rows, so each withdrawal needs the archive's word.
    removed = archive.removed() if absent else {}
    if unconfirmed := [name for name in absent if name not in removed]:
        logger.warning(
            "kept, though the archive lists them neither as current nor as withdrawn: %s",
            some_of(unconfirmed),
        )
    withdrawn, last_change = [n for n in absent if n in removed], max(holdings.values())
    plan = Plan(
        {name: holdings[name] for name in new},
        {n: holdings[n] for n in sorted(stored) if n in holdings and holdings[n] != stored[n]},
        {name: why_absent(removed[name]) for name in withdrawn},
        {name: time_of(max(last_change, stored[name] or "")) for name in withdrawn},
        time_of(last_change)[:10],
    )
    if not replace:
        refuse_outdated(snapshot, archive, plan.additions | plan.revisions, jobs)
    return plan


def preview(
    store: Store, mirror: Mirror, scope: str, replace: bool, jobs: int | None
) -> pl.DataFrame:
    """The entries that a sync would change."""
    with tempfile.TemporaryDirectory() as downloads:
        archive = open_archive(Client(Path(downloads), store.settings().sources), mirror)
        return make_plan(store.snapshot(), archive, scope, replace, jobs).rows()


def _last_reported(latest: Snapshot) -> Snapshot:
    """The snapshot before an interrupted sync, whose changes are still to report; else `latest`."""
    with suppress(KeyError, StoreError):
        return reading(Store(latest.storage, latest.schema), int(latest.steps["sync"][_UNREPORTED]))
    return latest


def sync(
    writer: Writer, mirror: Mirror, scope: str, replace: bool, sifts: bool, jobs: int | None
) -> tuple[pl.DataFrame, list[WarehouseError]]:
    """Apply the archive's changes and score them. Returns what changed, and what failed."""
    before, batch = _last_reported(writer.snapshot), Batch("structures")
    with writer.in_one_commit():
        plan = _load(writer, batch, before.number, mirror, scope, replace, jobs)
        failures: list[WarehouseError] = [
            *batch.failures,
            *(_refresh_sifts(writer) if sifts else ()),
        ]
        failures += _score(writer, jobs)
    changes = compare(before, writer.snapshot, plan.withdrawals)
    logger.info(
        "%d added, %d revised, %d withdrawn; new confident sites: %d",
        batch.added,
        batch.changed,
        len(plan.withdrawals),
        len(changes.filter(kind="site", change="gained")),
    )
    return _end_release(writer, before.number, plan.day, changes, bool(failures)), failures


def _load(
    writer: Writer,
    batch: Batch,
    since: int,
    mirror: Mirror,
    scope: str,
    replace: bool,
    jobs: int | None,
) -> Plan:
    with downloading(writer) as client:
        archive = open_archive(client, mirror)
        plan = make_plan(writer.snapshot, archive, scope, replace, jobs)
        if not plan.is_empty:
            writer.record_step("sync", lambda _: {_UNREPORTED: str(since)})
        writer.retire_with_dependents(STRUCTURES, plan.withdrawals)
        writer.retire(RELEASES, "item", plan.withdrawals)
        record_removals(writer, "withdrawn", plan.withdrawn_by.items())
        wanted = plan.additions | plan.revisions
        EntryLoader(writer, client, batch, replace, jobs).load_pdb(archive, wanted)
        batch.record_failures(writer)
    return plan


def _score(writer: Writer, jobs: int | None) -> list[WarehouseError]:
    failures = run_steps(writer, UNFITTED_STEPS, jobs)[1]
    is_indexed = reference_index(writer.snapshot, writer.settings).is_whole()
    failures += run_steps(writer, [*[REFERENCE_STEP] * (not is_indexed), PREDICTIONS_STEP], jobs)[1]
    if EVIDENCE_STEP.name in writer.snapshot.steps:
        failures += run_steps(writer, [EVIDENCE_STEP], jobs)[1]
    if can_predict_unaided(writer.snapshot):
        failures += run_steps(writer, [CHAINS_STEP], jobs)[1]
    return failures


def _end_release(
    writer: Writer, since: int, day: str, changes: pl.DataFrame, has_failures: bool
) -> pl.DataFrame:
    """Record it. Returns its changes, with those of the syncs that this one is a retry of."""
    snapshot, last = writer.snapshot, last_release(writer.snapshot)
    if has_fetched := bool(snapshot.steps.get("sync")):
        writer.record_step("sync", lambda _: {})
    release, earlier = Release(day, since, snapshot.number + 1, has_failures), changes.clear()
    if last and last.is_retried_on(day):
        release = release._replace(name=last.name, since=last.since)
        stored = pl.DataFrame(snapshot.read(RELEASE_CHANGES, keys=[last.name]))
        earlier = stored.filter(pl.col("snapshot") > last.since).select(CHANGES.names())
        if changes.is_empty() and has_failures:
            return in_order(earlier.unique())
    elif not (has_fetched and day and len(changes)):
        if last:
            logger.info("The changes of the last release, %s, are in release_changes.", last.name)
        return changes
    rows = changes.with_row_index("number", 1)
    rows = rows.with_columns(release=pl.lit(release.name), snapshot=release.snapshot)
    writer.add(RELEASE_CHANGES, rows.to_arrow())
    release.record(writer)
    writer.commit()
    return in_order(pl.concat([earlier, changes]).unique())


def _refresh_sifts(writer: Writer) -> list[InputError]:
    """Download again the tables that the store has. Returns what failed."""
    # CATH's list is renewed only every few years.
    held = [t for t in SIFTS_FILES if writer.snapshot.row_count(t) and t is not CATH_DOMAINS]
    if not held:
        return []
    try:
        refreshed = fetch_sifts(writer, held)
    except InputError as error:
        return [error]
    logger.info("%s", refreshed)
    return refreshed.failures
