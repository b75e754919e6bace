"""Find and open users' files. Every failure leaves here as an `InputError`."""

import io
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from isal import igzip, isal_zlib

from warehouse.errors import InputError

GZIP_RATIO = 4.5
MAX_FILE_BYTES = 2**30  # of a file that is read whole; the largest PDB entries are under half this

_BAD_GZIP: Any = (igzip.BadGzipFile, isal_zlib.error)


class Source(NamedTuple):
    path: Path
    name: str  # its path below the folder that the user named
    url: str | None = None  # where it was downloaded from

    @property
    def location(self) -> str:
        return self.url or str(self.path)

    @property
    def size(self) -> int:
        """Roughly its bytes, uncompressed. A broken link has none, and is reported when read."""
        size = self.path.stat().st_size if self.path.exists() else 0
        return int(size * (GZIP_RATIO if self.path.suffix.lower() == ".gz" else 1))


def find_files(
    paths: Iterable[str | os.PathLike[str]], suffixes: Collection[str]
) -> tuple[list[Source], list[InputError]]:
    """The named files, and those with one of `suffixes` (gzipped or not) in the named folders."""
    sources: dict[str, Source] = {}
    errors = []
    for given in paths:
        path = Path(os.path.abspath(Path(given).expanduser()))  # noqa: PTH100  (links keep names)
        if not path.exists():
            errors.append(InputError(path, "no such file or folder"))
            continue
        found = _walk(path, suffixes, errors) if path.is_dir() else [Source(path, path.name)]
        if not found:
            endings = ", ".join(sorted(suffixes))
            errors.append(InputError(path, f"the folder has no file that ends in {endings}"))
        for source in found:
            if str(source.path).encode(errors="replace").decode() == str(source.path):
                sources.setdefault(str(source.path), source)
            else:
                errors.append(InputError(ascii(str(source.path)), "its name is not UTF-8"))
    return list(sources.values()), errors


def _walk(folder: Path, suffixes: Collection[str], errors: list[InputError]) -> list[Source]:
    def report(error: OSError) -> None:
        errors.append(InputError(error.filename, str(error.strerror)))

    found, seen = [], set()
    for parent, folders, names in os.walk(folder, onerror=report, followlinks=True):
        real = os.path.realpath(parent)
        if real in seen:  # a link back to a folder above
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        below = Path(parent).relative_to(folder).parts
        found += [
            Source(Path(parent, name), "/".join((*below, name)))
            for name in sorted(names)
            if not name.startswith((".", "~$")) and format_suffix(name) in suffixes
        ]
    return found


def is_path(name: str | os.PathLike[str]) -> bool:
    return os.path.exists(Path(name).expanduser())  # noqa: PTH110  (`Path` fails on long names)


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
    try:
        with igzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield stream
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
        if path.stat().st_size > limit:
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
