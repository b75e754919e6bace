"""The page of a whole store."""

from warehouse.report.page import Notice, Page
from warehouse.report.quaternary import quaternary_sections
from warehouse.report.sites import site_sections
from warehouse.settings import Settings
from warehouse.sql import connect
from warehouse.steps import STEPS
from warehouse.store import Snapshot
from warehouse.store.tables.sequences import PROTEINS
from warehouse.store.tables.sites import CANDIDATES, TEMPLATES
from warehouse.store.tables.structures import STRUCTURES


def store_page(snapshot: Snapshot, settings: Settings, threads: int | None) -> Page:
    with connect(snapshot, threads=threads) as session:
        with session.frugal():
            sections = site_sections(session)
        sections += quaternary_sections(session)
    subtitle = snapshot.root.resolve().name
    if snapshot.created_at:
        subtitle += f", snapshot {snapshot.number} of {snapshot.created_at[:10]}"
    counted = (STRUCTURES, TEMPLATES, CANDIDATES, PROTEINS)
    counts = {table.name: snapshot.row_count(table) for table in counted}
    return Page("Protein warehouse", subtitle, counts, _warnings(snapshot, settings), sections)


def _warnings(snapshot: Snapshot, settings: Settings) -> list[Notice]:
    if snapshot.number == 0:
        return [
            Notice("Nothing is stored yet. To try both analyses on a sample, run", "warehouse demo")
        ]
    stale = [
        name
        for name, step in STEPS.items()
        if name in snapshot.steps and step.why_stale(snapshot, settings)
    ]
    if stale:
        return [Notice("Some results are out of date. Run", f"warehouse build {' '.join(stale)}")]
    return []
