"""Write a user's output file so that a failure leaves the old one as it was."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from warehouse.errors import InputError


@contextmanager
def replacing(path: Path | None) -> Iterator[Path]:
    """A draft to write, which then becomes `path`. None is stdout. A pipe gets a copy."""
    try:
        target = path.resolve() if path and (path.is_file() or not path.exists()) else None
        beside = target.parent if target else None
        with tempfile.TemporaryDirectory(prefix=".warehouse-", dir=beside) as folder:
            yield (draft := Path(folder, path.name if path else "output"))
            if target:
                draft.replace(target)
                return
            with draft.open("rb") as source:
                if path is None:
                    shutil.copyfileobj(source, sys.stdout.buffer)
                    return
                with path.open("wb") as stream:
                    shutil.copyfileobj(source, stream)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(path or "stdout", f"cannot write ({error.strerror})") from error
