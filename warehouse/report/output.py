"""The file that a page goes to."""

import logging
import os
from pathlib import Path

from warehouse.errors import InputError
from warehouse.outputs import replacing

logger = logging.getLogger(__name__)


def destination(name: str | os.PathLike[str]) -> Path:
    """Refuse a path that cannot be written, before the work that would go into it."""
    path = Path(name).expanduser()
    if os.path.isdir(path):  # noqa: PTH112  (`Path` fails on long names)
        raise InputError(path, "it is a folder")
    if not os.path.isdir(path.parent):  # noqa: PTH112
        raise InputError(path, "its folder does not exist")
    return path


def write_file(path: Path, html: str) -> None:
    """A file is replaced only once the whole page has been written."""
    content = html.encode()
    with replacing(path) as draft:
        draft.write_bytes(content)
    logger.info("Wrote %s (%s kB).", path, f"{len(content) // 1000:,}")
