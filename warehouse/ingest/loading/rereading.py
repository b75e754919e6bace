"""Whether a stored file, read again, gives other rows: an earlier version may have misread it."""

from collections.abc import Sequence

from warehouse.basics.lazy import lazily
from warehouse.ingest.formats.structures import Entry, structure_tables
from warehouse.store import Snapshot

with lazily():
    import polars as pl


def differing_ids(snapshot: Snapshot, entries: Sequence[Entry]) -> set[str]:
    """The ids of the entries whose rows are not the stored ones, wherever their files now lie."""
    if not entries:
        return set()
    ids = [entry.row["structure_id"] for entry in entries]
    differing = set()
    for table, rows in structure_tables(entries).items():
        new, old = (
            pl.DataFrame(table.decoded(side))
            .drop("source_path", strict=False)
            .sort(table.key)
            .partition_by("structure_id", as_dict=True)
            for side in (rows, snapshot.read(table, keys=ids))
        )
        same = {key for key in new.keys() & old.keys() if new[key].equals(old[key])}
        differing |= {structure_id for (structure_id,) in (new.keys() | old.keys()) - same}
    return differing
