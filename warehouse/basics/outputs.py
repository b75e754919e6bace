"""Write a user's files so that a failure leaves the old ones as they were."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from warehouse.basics.errors import InputError


def local_path(name: str | os.PathLike[str]) -> Path:
    """As a path, s3://bucket would be a folder named `s3:`."""
    if (path := Path(name).expanduser()).parts[:1] == ("s3:",):
        raise InputError(
            "s3://" + "/".join(path.parts[1:]),
            "results go to this machine's disk; copy them from there",
        )
    return path


def destination(name: str | os.PathLike[str]) -> Path:
    """Refuse a file that cannot be written, before the work that would go into it."""
    path = local_path(name)
    if os.path.isdir(path):  # noqa: PTH112  (`Path` fails on long names)
        raise InputError(path, "it is a folder")
    if not os.path.isdir(path.parent):  # noqa: PTH112
        raise InputError(path, "its folder does not exist")
    return path


@contextmanager
def replacing(path: Path | None) -> Iterator[Path]:
    """A draft to write, which then becomes `path`. None is stdout. A pipe gets a copy."""
    with writing_to(path or "stdout"):
        target = path.resolve() if path and (path.is_file() or not path.exists()) else None
        beside = target.parent if target else None
        with tempfile.TemporaryDirectory(prefix=".warehouse-", dir=beside) as folder:
            yield (draft := Path(folder, path.name if path else "output"))
            if not draft.exists():  # the caller had nothing to write
                return
            if target:
                draft.replace(target)
                return
            with draft.open("rb") as source:
                if path is None:
                    shutil.copyfileobj(source, sys.stdout.buffer)
                    return
                with path.open("wb") as stream:
                    shutil.copyfileobj(source, stream)


@contextmanager
def writing_to(path: Path | str) -> Iterator[None]:
    """Name `path` in any failure to write."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(path, f"cannot write ({error.strerror})") from error
