"""What an archive holds. Each process lists an archive once, so a path is all that a task needs."""

import bz2
import functools
import lzma
import os
import posixpath
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple, NoReturn

from warehouse.basics.errors import InputError
from warehouse.ingest.formats.archives.access import Content, Gzipped, Plain, Repacked

MAX_MEMBERS = 5_000_000

_CONTENTS: dict[str, Callable[[Path], Content]] = {
    **dict.fromkeys((".zip", ".tar"), Plain),
    **dict.fromkeys((".tar.gz", ".tgz"), Gzipped),
    **dict.fromkeys((".tar.bz2", ".tbz2", ".tbz"), partial(Repacked, open_stream=bz2.BZ2File)),
    **dict.fromkeys((".tar.xz", ".txz"), partial(Repacked, open_stream=lzma.LZMAFile)),
}
# At the end of a name, or of any part of a path.
ARCHIVE_ENDING = re.compile(rf"(?:{'|'.join(map(re.escape, _CONTENTS))})(?=$|[/\\])", re.IGNORECASE)
DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


class Member(NamedTuple):
    size: int
    open: Callable[[], IO[bytes]]  # raises `OSError`, or one of `DAMAGE`


def archive_of(path: Path) -> Path | None:
    """The archive that `path` is, or leads into."""
    text = str(path)
    candidates = (Path(text[: ending.end()]) for ending in ARCHIVE_ENDING.finditer(text))
    return next(filter(os.path.isfile, candidates), None)


def find_member(path: Path) -> Member | None:
    """None unless `path` leads into an archive."""
    archive = archive_of(path)
    if archive is None or archive == path:
        return None
    member = list_members(archive).get(path.relative_to(archive).as_posix())
    return member or _unreadable("no such file in the archive")


def list_members(archive: Path) -> dict[str, Member]:
    """An archive's files, by their names in it."""
    try:
        status = archive.stat()
        return _members(archive, status.st_size, status.st_mtime_ns)
    except (*DAMAGE, EOFError, OSError, ValueError, NotImplementedError) as error:
        kind = "zip" if archive.suffix.lower() == ".zip" else "tar"
        cause = getattr(error, "strerror", None) or f"truncated, or not a {kind} archive ({error})"
        raise InputError(archive, cause) from error


@functools.lru_cache(maxsize=4096)
def _members(archive: Path, size: int, modified: int) -> dict[str, Member]:
    ending = ARCHIVE_ENDING.findall(archive.name)[-1].lower()
    content = _CONTENTS[ending](archive)
    members: dict[str, Member] = {}
    links: dict[str, str] = {}
    for count, (written, member) in enumerate(
        _zip_members(content, size) if ending == ".zip" else _tar_members(content), start=1
    ):
        if count > MAX_MEMBERS:
            raise InputError(archive, f"it has more files than the limit of {MAX_MEMBERS:,}")
        name = _plain_name(written)
        if isinstance(member, str):
            links[name] = _plain_name(member)
        elif members.setdefault(name, member) is not member:
            members[name] = _unreadable("the archive holds two files of this name")
    broken = _unreadable("a link to no file in the archive")
    for name, target in links.items():
        members.setdefault(name, members.get(links.get(target, target), broken))
    return members


def _plain_name(name: str) -> str:
    """With no part that leads out of the archive, and no backslashes, which Windows writes."""
    return posixpath.normpath("/" + name.replace("\\", "/").lstrip("/"))[1:]


def _unreadable(cause: str) -> Member:
    def refuse() -> NoReturn:
        raise OSError(cause)

    return Member(0, refuse)


def _zip_members(content: Content, size: int) -> Iterator[tuple[str, Member]]:
    archive = zipfile.ZipFile(content.open(0, size))
    for info in archive.infolist():
        if not info.filename.endswith(("/", "\\")):
            yield info.filename, Member(info.file_size, partial(_open_zipped, archive, info))


def _open_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & 1:
        raise OSError("it is protected by a password; unpack the archive first")
    try:
        return archive.open(info)
    except NotImplementedError as error:
        raise OSError("its compression method is not read; unpack the archive first") from error


def _tar_members(content: Content) -> Iterator[tuple[str, Member | str]]:
    """A link comes with the name of its target."""
    for info in _tar_headers(content.open(0, sys.maxsize)):
        if info.islnk():
            yield info.name, info.linkname
        elif info.issym():
            yield info.name, posixpath.join(posixpath.dirname(info.name), info.linkname)
        elif info.issparse():
            yield info.name, _unreadable("it is stored as a sparse file; unpack the archive first")
        elif info.isfile():
            yield info.name, Member(info.size, partial(content.open, info.offset_data, info.size))


def _tar_headers(stream: IO[bytes]) -> Iterator[tarfile.TarInfo]:
    """`tarfile` stops silently at a damaged header, and at the end of the first of joined tars."""
    while True:
        with tarfile.open(fileobj=stream, mode="r:") as archive:
            yield from archive
            stream.seek(archive.offset)
        if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError("its list of files breaks off")
        while not (block := stream.read(tarfile.BLOCKSIZE)).strip(b"\0"):
            if not block:
                return
        stream.seek(-len(block), os.SEEK_CUR)
