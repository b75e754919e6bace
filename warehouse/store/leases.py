"""A reader keeps its snapshot's manifest open, and `vacuum` leaves such a snapshot alone.

The lease is a shared `flock`, which ends with its process and needs no right to write.
"""

import contextlib
import fcntl
import weakref
from pathlib import Path


class Lease:
    """Holds a manifest until nothing refers to this object any more."""

    def __init__(self, manifest: Path) -> None:
        stream = manifest.open("rb")
        self.release = weakref.finalize(self, stream.close)
        try:
            fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            raise FileNotFoundError(manifest) from None  # it is being deleted
        except OSError:
            pass  # a file system without locks; the retention period still protects readers
        manifest.stat()  # it may have gone between the opening and the lock
        self.content = stream.read()


def delete_unless_leased(manifest: Path) -> bool:
    with contextlib.suppress(BlockingIOError, PermissionError), manifest.open("rb+") as stream:
        fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        manifest.unlink()
    return not manifest.exists()
