"""Find and open users' files. Every failure leaves here as an `InputError`."""

import io
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from isal import igzip, isal_zlib

from warehouse.basics.errors import InputError
from warehouse.ingest.formats.archives.members import (
    ARCHIVE_ENDING,
    DAMAGE,
    archive_of,
    find_member,
    list_members,
)
from warehouse.ingest.formats.unread_formats import UNREAD_FORMATS, UNREAD_STRUCTURES, not_read

GZIP_RATIO = 4.5
MAX_FILE_BYTES = 2**30  # of a file that is read whole; the largest PDB entries are under half this

_BAD_GZIP: Any = (igzip.BadGzipFile, isal_zlib.error)
_HIDDEN = (".", "~$")


class Source(NamedTuple):
    path: Path  # it may lead into an archive, so read it only through this module
    name: str  # its path below the folder that the user named
    url: str | None = None  # where it was downloaded from
    carried: bytes | InputError | None = None  # what reading it gave, for a worker that cannot

    def read(self) -> bytes:
        if isinstance(self.carried, InputError):
            raise self.carried
        return self.carried or read_bytes(self.path)

    def with_content(self) -> "Source":
        try:
            return self._replace(carried=self.read())
        except InputError as error:
            return self._replace(carried=error)

    @property
    def location(self) -> str:
        return self.url or str(self.path)

    @property
    def size(self) -> int:
        """Roughly its bytes, uncompressed. A broken link has none, and is reported when read."""
        try:
            size = _stored_size(self.path)
        except OSError:
            size = 0
        return int(size * (GZIP_RATIO if self.path.suffix.lower() == ".gz" else 1))


def _stored_size(path: Path) -> int:
    member = find_member(path)
    return member.size if member else path.stat().st_size


def find_files(
    paths: Iterable[str | os.PathLike[str]], suffixes: Collection[str]
) -> tuple[list[Source], list[InputError]]:
    """The named files, and those with one of `suffixes` (gzipped or not) in the named folders.

    An archive is a folder, whether it is named or lies in one.
    """
    sources: dict[str, Source] = {}
    errors: list[InputError] = []
    for given in paths:
        path = Path(os.path.abspath(Path(given).expanduser()))  # noqa: PTH100  (links keep names)
        try:
            found = _find(path, suffixes, errors)
        except InputError as error:
            errors.append(error)
            continue
        for source in found:
            if str(source.path).encode(errors="replace").decode() == str(source.path):
                sources.setdefault(str(source.path), source)
            else:
                errors.append(InputError(ascii(str(source.path)), "its name is not UTF-8"))
    return list(sources.values()), errors


def _find(path: Path, suffixes: Collection[str], errors: list[InputError]) -> list[Source]:
    if archive := archive_of(path):
        inside = "/".join(path.relative_to(archive).parts)
        if inside in list_members(archive):
            return [Source(path, path.name)]
        files = _list_archive(archive, errors, f"{inside}/" if inside else "")
        if inside and not files:
            raise InputError(path, "no such file or folder in the archive")
    elif path.is_dir():
        files = _list_folder(path, errors)
    elif path.exists():
        return [Source(path, path.name)]
    else:
        raise InputError(path, "no such file or folder")
    found = [Source(path / at, name) for at, name in files if format_suffix(name) in suffixes]
    names = [name for _, name in files]
    if not found:
        cause = f"the {'archive' if archive else 'folder'} has no file that ends in "
        unread = _unread(names, UNREAD_FORMATS)
        raise InputError(path, "; ".join([cause + ", ".join(sorted(suffixes)), *unread]))
    if ".cif" in suffixes and len(found) < len(files):
        # AlphaFold DB has each model in several formats, of which one is enough.
        read = {strip_suffixes(source.name, suffixes) for source in found}
        missed = [name for name in names if strip_suffixes(name, UNREAD_STRUCTURES) not in read]
        errors += [InputError(path, cause) for cause in _unread(missed, UNREAD_STRUCTURES)]
    return found


def _unread(names: Iterable[str], suffixes: Collection[str]) -> list[str]:
    """A remark on each of these formats that occurs."""
    by_suffix: dict[str, list[str]] = {}
    for name in names:
        if (suffix := format_suffix(name)) in suffixes:
            by_suffix.setdefault(suffix, []).append(name)
    return [
        f"{first}{f' and {len(others):,} more are' if others else ' is'} {not_read(suffix)}"
        for suffix, (first, *others) in by_suffix.items()
    ]


def _list_folder(folder: Path, errors: list[InputError]) -> list[tuple[str, str]]:
    """Each file's path below `folder`, and its name: the same, less the ending of an archive."""

    def report(error: OSError) -> None:
        errors.append(InputError(error.filename, str(error.strerror)))

    files, seen = [], set()
    for parent, folders, names in os.walk(folder, onerror=report, followlinks=True):
        real = os.path.realpath(parent)
        if real in seen:  # a link back to a folder above
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        below = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        for name in sorted(name for name in names if not name.startswith(_HIDDEN)):
            if not (ending := ARCHIVE_ENDING.search(name)):
                files.append((below + name, below + name))
                continue
            try:
                members = _list_archive(Path(parent, name), errors)
            except InputError as error:
                errors.append(error)
            else:
                stem = below + name[: ending.start()]
                files += [(f"{below}{name}/{at}", f"{stem}/{at}") for at, _ in members]
    return files


def _list_archive(
    archive: Path, errors: list[InputError], folder: str = ""
) -> list[tuple[str, str]]:
    """As `_list_folder`, for an archive or a `folder/` in it."""
    files = []
    for member in sorted(name for name in list_members(archive) if name.startswith(folder)):
        name = member.removeprefix(folder)
        if any(part.startswith(_HIDDEN) for part in name.split("/")):
            continue
        if ARCHIVE_ENDING.search(name.rpartition("/")[2]):
            cause = "an archive in an archive is not read; unpack the outer one"
            errors.append(InputError(archive / member, cause))
        else:
            files.append((name, name))
    return files


def is_path(name: str | os.PathLike[str]) -> bool:
    """Whether `name` is a file or a folder, or leads into an archive."""
    path = Path(name).expanduser()
    return os.path.exists(path) or bool(archive_of(path))  # noqa: PTH110  (it takes long names)


def is_file(name: str | os.PathLike[str]) -> bool:
    """Whether `name` is a file, or a member of an archive."""
    path = Path(name).expanduser()
    if (archive := archive_of(path)) and archive != path:
        return path.relative_to(archive).as_posix() in list_members(archive)
    return os.path.isfile(path)  # noqa: PTH113  (it takes long names)


def format_suffix(name: str) -> str:
    """`.pdb` for `1ABC.PDB.gz`."""
    _, dot, ending = name.lower().removesuffix(".gz").rpartition(".")
    return dot + ending if dot else ""


def strip_suffixes(name: str, suffixes: Collection[str]) -> str:
    """`name` less `.gz` and any of `suffixes`. Other dots belong to the name."""
    while (suffix := Path(name).suffix) and suffix.lower() in (".gz", *suffixes):
        name = name.removesuffix(suffix)
    return name


@contextmanager
def open_binary(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked if its name ends in `.gz`."""
    member = find_member(path)
    try:
        with member.open() if member else path.open("rb") as stored:
            if path.suffix.lower() == ".gz":
                with igzip.open(stored) as stream:
                    yield stream
            else:
                yield stored
    except DAMAGE as error:
        raise InputError(path, f"the archive is damaged ({error})") from error
    except EOFError as error:
        raise InputError(path, "the file is truncated: its gzip data ends early") from error
    except _BAD_GZIP as error:
        raise InputError(path, f"not valid gzip data ({error})") from error
    except OSError as error:
        raise InputError(path, error.strerror or str(error)) from error
    except UnicodeDecodeError as error:
        raise InputError(path, "not UTF-8 text; if it is text, save it as UTF-8") from error


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """The file as UTF-8 text, with any kind of line ending read as a newline."""
    with open_binary(path) as stream, io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
        yield text


def too_large(path: Path, limit: int) -> InputError:
    return InputError(path, f"larger than the limit of {limit >> 20:,} MB, uncompressed")


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """The whole content of a file that must not be empty."""
    with open_binary(path) as stream:
        if _stored_size(path) > limit:
            raise too_large(path, limit)
        blocks, size = [], 0
        while block := stream.read(1 << 20):
            blocks.append(block)
            size += len(block)
            if size > limit:
                raise too_large(path, limit)
    content = b"".join(blocks)
    if not content or content.isspace():
        raise InputError(path, "the file is empty")
    return content


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """The whole content as UTF-8 text, with any kind of line ending read as a newline."""
    try:
        return io.TextIOWrapper(io.BytesIO(read_bytes(path, limit)), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise InputError(path, "not UTF-8 text; if it is text, save it as UTF-8") from error
