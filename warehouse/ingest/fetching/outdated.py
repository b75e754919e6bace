"""Tell an outdated copy of the archive, which would undo revisions and withdrawals."""

from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

from warehouse.basics.errors import InputError, WarehouseError
from warehouse.basics.hashing import hash_bytes
from warehouse.build.tasks import run_tasks, split_by_size
from warehouse.ingest.fetching.entries import some_of, stored_releases
from warehouse.ingest.formats.files import Source
from warehouse.ingest.formats.structures import parse_structure
from warehouse.ingest.loading.removal import read_removals
from warehouse.ingest.loading.structures import for_workers
from warehouse.ingest.remote.pdb import Archive, Mirror, is_later, is_listed, time_of
from warehouse.ingest.tables.structures import STRUCTURES
from warehouse.store import Snapshot

FILES_PER_TASK = 500


class Comparison(NamedTuple):
    """A mirror's file, and what the store knows of its entry."""

    structure_id: str
    source: Source
    release: str
    stored_release: str
    content_hash: str
    revised_on: date | None
    superseded: set[str]


def refuse_outdated(
    snapshot: Snapshot, archive: Archive, wanted: Mapping[str, str], jobs: int | None
) -> None:
    """`wanted` has the archive's release of each entry that is about to be stored."""
    stored, withdrawn = stored_releases(snapshot, "pdb"), read_removals(snapshot, "withdrawn")
    older = [name for name in wanted if is_later(stored.get(name), wanted[name])]
    if isinstance(archive, Mirror):
        undated = {
            name: (release, stored[name] or "")
            for name, release in wanted.items()
            if name in stored and not (is_listed(release) and is_listed(stored[name]))
        }
        older += _with_older_files(snapshot, archive, undated, jobs)
    gone = [
        name
        for name in (wanted.keys() & withdrawn.keys()) - stored.keys()
        if not is_later(wanted[name], max(withdrawn[name]))
    ]
    signs = {"has later revisions of": older, "has seen the withdrawal of": gone}
    if found := [f"{sign} {some_of(sorted(ids))}" for sign, ids in signs.items() if ids]:
        raise WarehouseError(
            f"this copy of the archive is older than the store, which {' and '.join(found)}; "
            "update it, or use --replace to go back"
        )


def _with_older_files(
    snapshot: Snapshot, mirror: Mirror, releases: dict[str, tuple[str, str]], jobs: int | None
) -> list[str]:
    superseded = read_removals(snapshot, "superseded")
    columns = ["structure_id", "content_hash", "revised_on"]
    rows = snapshot.read(STRUCTURES, columns, keys=releases).to_pydict()
    files = [
        Comparison(
            name,
            Source(path, path.name),
            *releases[name],
            content,
            day,
            superseded.get(name, set()),
        )
        for name, content, day in zip(*rows.values(), strict=True)
        if (path := mirror.path_of(name))
    ]
    carried = (file._replace(source=for_workers(file.source)) for file in files)
    tasks = split_by_size(carried, lambda _: 1, FILES_PER_TASK)
    results = run_tasks(_older, tasks, description="Comparing revisions", jobs=jobs)
    return [name for names in results for name in names]


def _older(files: list[Comparison]) -> list[str]:
    return [file.structure_id for file in files if _is_older(file)]


def _is_older(file: Comparison) -> bool:
    """Copying a folder renews its files' times, so those are asked last."""
    try:
        content = file.source.read()
        if (content_hash := hash_bytes(content)) == file.content_hash:
            return False
        revised_on = parse_structure(file.structure_id, file.source.path, content).row["revised_on"]
    except InputError:
        return False  # it fails by itself when it is loaded
    if revised_on and file.revised_on and revised_on != file.revised_on:
        return revised_on < file.revised_on
    if content_hash in file.superseded:
        return True
    if is_listed(file.release):  # the archive's word goes before the time of some copy
        return False
    if revised_on and revised_on == file.revised_on and is_listed(file.stored_release):
        return True
    return time_of(file.release) < time_of(file.stored_release)
