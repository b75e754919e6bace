"""The page of a whole store."""

from collections.abc import Sequence
from pathlib import PurePath
from types import ModuleType

from warehouse.report.parts import Notice, Page
from warehouse.report.wording import plural
from warehouse.sql import connect
from warehouse.store import Snapshot


def store_page(
    snapshot: Snapshot, subjects: Sequence[ModuleType], stale: Sequence[str], threads: int | None
) -> Page:
    """Each of `subjects` has `sections(session)`, and the tables whose rows are `COUNTED`."""
    with connect(snapshot, threads=threads) as session:
        sections = [section for each in subjects for section in each.sections(session)]
    subject, warnings = f"The store {PurePath(snapshot.storage.address).name}", []
    if snapshot.created_at:
        subject += f", snapshot {snapshot.number} of {snapshot.created_at[:10]}"
    else:
        text = "Nothing is stored yet. To try both analyses on a sample, run"
        warnings.append(Notice(text, "warehouse demo"))
    if stale:
        command = f"warehouse build {' '.join(stale)}"
        warnings.append(Notice("Some results are out of date. Run", command))
    sizes = {t.name: snapshot.row_count(t) for each in subjects for t in each.COUNTED}
    counts = {plural(count, name.removesuffix("s")): count for name, count in sizes.items()}
    return Page("Protein warehouse", subject, [], sections, warnings, counts)
