"""The PDB archive, over HTTPS or as a local mirror, in the layouts before and after July 2027."""

import json
import logging
import os
from abc import ABC, abstractmethod
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from warehouse.basics.errors import InputError
from warehouse.basics.ids import archive_id, to_pdb_id
from warehouse.ingest.formats.files import Source, read_text
from warehouse.ingest.remote.client import Client, NotFoundError, join, public

HOLDINGS = "holdings/released_structures_last_modified_dates.json.gz"
REMOVED = "holdings/all_removed_entries.json.gz"
OBSOLETE = "data/status/obsolete.dat"
QUIET_DAYS = 30  # the archive changes every week

logger = logging.getLogger(__name__)


class Archive(ABC):
    @abstractmethod
    def holdings(self) -> dict[str, str]:
        """When each current entry was last changed, by structure id."""

    @abstractmethod
    def entry(self, structure_id: str, release: str) -> Source:
        """An entry's mmCIF file."""

    @abstractmethod
    def _file(self, path: str) -> Path | None:
        """A list below the archive's root, if it has it."""

    def removed(self) -> dict[str, list[str]]:
        """The withdrawn entries, each with its successors."""
        if path := self._file(REMOVED):
            listed = _read_object(path).items()
            successors = {
                name: (details.get("superseded_by") if isinstance(details, dict) else None) or []
                for name, details in listed
            }
        elif path := self._file(OBSOLETE):
            # A last line with no line end may have lost part of its id.
            lines = [line.split() for line in read_text(path).split("\n")[:-1]]
            successors = {
                words[2]: words[3:] for words in lines if words[:1] == ["OBSLTE"] and words[2:]
            }
        else:
            return {}
        return {
            structure_id: names.split() if isinstance(names, str) else names
            for name, names in successors.items()
            if (structure_id := archive_id(name))
        }


class RemoteArchive(Archive):
    def __init__(self, client: Client) -> None:
        self.client = client
        self.bases = client.settings.pdb_archive.split()
        self._is_new_layout = False

    def holdings(self) -> dict[str, str]:
        while self.bases:
            try:
                url = join(self.bases[0], HOLDINGS)
                listing = self.client.download(
                    url, "holdings.json.gz", lambda d: _read_holdings(d.path)
                )
            except NotFoundError:
                if len(self.bases) == 1:
                    raise
                del self.bases[0]
                continue
            holdings = _read_holdings(listing.path)
            last_change = max(holdings.values())
            if last_change < (datetime.now(UTC) - timedelta(QUIET_DAYS)).isoformat():
                logger.warning(
                    "%s has not changed since %s; if it has moved, set sources.pdb_archive",
                    public(self.bases[0]),
                    last_change[:10],
                )
            return holdings
        raise InputError("warehouse.toml", "sources.pdb_archive is empty")

    def entry(self, structure_id: str, release: str) -> Source:
        paths = entry_paths(structure_id)
        # The layout that had the last entry goes first, which spares a request for each.
        *first, last = reversed(paths) if self._is_new_layout else paths
        for path in first:
            with suppress(NotFoundError):
                return self._entry(structure_id, release, path)
        return self._entry(structure_id, release, last)

    def _entry(self, structure_id: str, release: str, path: str) -> Source:
        name = f"{structure_id}.cif.gz"
        file = self.client.download(join(self.bases[0], path), name, version=release)
        self._is_new_layout = path.startswith("data/entries")
        return Source(file.path, name, file.url)

    def _file(self, path: str) -> Path | None:
        check = (lambda file: _read_object(file.path)) if path == REMOVED else None
        try:
            return self.client.download(join(self.bases[0], path), Path(path).name, check).path
        except NotFoundError:
            return None


class Mirror(Archive):
    """A copy of the archive's root or, without the lists, of just its folder of mmCIF files."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser().absolute()
        if not self.folder.is_dir():
            raise InputError(self.folder, "no such folder")
        self._found: dict[str, Path] = {}

    def holdings(self) -> dict[str, str]:
        if listing := self._file(HOLDINGS):
            return _read_holdings(listing)
        for parent, folders, names in os.walk(self.folder):
            folders[:] = [name for name in folders if name not in ("obsolete", "assemblies")]
            for name in names:
                structure_id = name.endswith(".cif.gz") and archive_id(name.removesuffix(".cif.gz"))
                if structure_id and (path := Path(parent, name)).exists():
                    self._found[structure_id] = path
        if not self._found:
            raise InputError(self.folder, f"not a mirror: no {HOLDINGS}, no .cif.gz file")
        return {
            name: f"{datetime.fromtimestamp(status.st_mtime, UTC).isoformat()} {status.st_size}"
            for name, status in ((name, path.stat()) for name, path in self._found.items())
        }

    def entry(self, structure_id: str, release: str) -> Source:
        if (path := self.path_of(structure_id)) is None:
            expected = self.folder / entry_paths(structure_id)[0]
            raise InputError(expected, "listed, but not in the mirror; is that being updated?")
        return Source(path, path.name)

    def path_of(self, structure_id: str) -> Path | None:
        paths = (self.folder / path for path in entry_paths(structure_id))
        return self._found.get(structure_id) or next(filter(Path.exists, paths), None)

    def _file(self, path: str) -> Path | None:
        return self.folder / path if (self.folder / path).exists() else None


def open_archive(client: Client, mirror: str | os.PathLike[str] | None) -> Archive:
    return Mirror(Path(mirror)) if mirror else RemoteArchive(client)


def is_listed(release: str | None) -> bool:
    """Whether it is a time from the archive's list, and not a mirrored file's `time size`."""
    return bool(release) and " " not in str(release)


def time_of(release: str) -> str:
    return release.partition(" ")[0]


def is_later(release: str | None, other: str | None) -> bool:
    """Only times from the archive's list compare."""
    return is_listed(release) and is_listed(other) and str(release) > str(other)


def entry_paths(structure_id: str) -> list[str]:
    """Where an entry lies in today's layout, if it has a short id, and in that of July 2027."""
    short, middle = to_pdb_id(structure_id), structure_id[-3:-1]
    return [
        *([f"data/structures/divided/mmCIF/{middle}/{short}.cif.gz"] if short else []),
        f"data/entries/{middle}/{structure_id}/structures/{structure_id}.cif.gz",
    ]


def _read_object(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(read_text(path))
    except ValueError as error:
        raise InputError(path, f"truncated or malformed JSON ({error})") from error
    if not isinstance(content, dict):
        raise InputError(path, "not a list of entries by id")
    return content


def _read_holdings(path: Path) -> dict[str, str]:
    listed = _read_object(path)
    try:
        # The same moment is written in several ways, and many entries share each.
        times = {text: _in_utc(text) for text in set(listed.values())}
    except (ValueError, TypeError) as error:
        raise InputError(path, f"not a list of times by id ({error})") from error
    holdings = {key: times[text] for name, text in listed.items() if (key := archive_id(name))}
    if not holdings:
        raise InputError(path, "the list of entries is empty")
    return holdings


def _in_utc(text: str) -> str:
    time = datetime.fromisoformat(text)
    return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC).isoformat()
