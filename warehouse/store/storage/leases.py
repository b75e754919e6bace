"""A bucket has no locks. A lease is an object that its holder renews, and that else expires."""

import fcntl
import threading
import uuid
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from warehouse.basics.errors import StoreError
from warehouse.store.storage.interface import LOCK
from warehouse.store.storage.objects import Objects

LEASE_SECONDS = 60.0
RENEWALS = 6  # within that time
LEASES = "leases"


def _keep_renewing(renew: Callable[[], object], end: Callable[[], object]) -> Callable[[], None]:
    """Returns what ends it. The collector may call that anywhere, so it makes no request."""
    is_over = threading.Event()

    def run() -> None:
        while not is_over.wait(LEASE_SECONDS / RENEWALS):
            with suppress(StoreError, OSError):
                renew()
        with suppress(StoreError, OSError):
            end()

    def stop() -> None:
        is_over.set()
        if thread is not threading.current_thread():
            thread.join(LEASE_SECONDS / RENEWALS)

    (thread := threading.Thread(target=run, daemon=True)).start()
    return stop


class ReadLease:
    """On one file, until nothing refers to this object any more."""

    def __init__(self, objects: Objects, name: str) -> None:
        own = f"{LEASES}/{name}/{uuid.uuid4().hex}"
        objects.put(own, b"")
        stop = _keep_renewing(lambda: objects.put(own, b""), lambda: objects.delete(own))
        weakref.finalize(self, stop)


def is_leased(objects: Objects, name: str) -> bool:
    """Expired leases on it are deleted."""
    leases, now = objects.listing(f"{LEASES}/{name}")
    expired = [lease for lease, entry in leases.items() if now - entry.modified > LEASE_SECONDS]
    for lease in expired:
        objects.delete(lease)
    return len(leases) > len(expired)


class WriteLease:
    """Its holder also locks a local file, so the next there need not wait for a dead one."""

    def __init__(self, objects: Objects, local: Path) -> None:
        """Raises `FileExistsError` if another has it."""
        self._objects, self._holder, self._renewals = objects, uuid.uuid4().hex, 0
        self._renewing = threading.Lock()
        self._local = (local / LOCK).open("a+")
        try:
            try:
                fcntl.flock(self._local, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise FileExistsError from None
            self._take()
        except BaseException:
            self._local.close()
            raise
        self._stop = _keep_renewing(self.renew, self._give_up)

    def _take(self) -> None:
        self._local.seek(0)
        dead, tag = self._local.read().split(), None
        self._local.write(f"{self._holder}\n")
        self._local.flush()
        with suppress(FileNotFoundError):
            found = self._objects.get(LOCK)
            holder = found.content.decode(errors="replace").partition(" ")[0]
            if holder and holder not in dead and found.age <= LEASE_SECONDS:
                raise FileExistsError
            tag = found.tag
        try:
            self._objects.put_if(LOCK, self._content(), tag)
        except FileNotFoundError:  # another has taken it, and given it up
            raise FileExistsError from None

    def _content(self) -> bytes:
        """Never the same twice, so neither is its tag."""
        self._renewals += 1
        return f"{self._holder} {self._renewals}".encode()

    def require_conditions(self) -> None:
        """A server that ignores them would let two writers commit the same snapshot."""
        with self._renewing, suppress(FileExistsError):
            self._objects.put_if(LOCK, self._content(), None)
            raise StoreError("the server ignores If-None-Match, so it cannot keep a store safe")

    def renew(self) -> None:
        with self._renewing:
            try:
                found = self._objects.get(LOCK)  # a failed renewal may have changed its tag
                if not found.content.startswith(self._holder.encode()):
                    raise FileExistsError
                self._objects.put_if(LOCK, self._content(), found.tag)
            except (FileExistsError, FileNotFoundError):
                raise StoreError(
                    "this command was silent for so long that another took over the store; "
                    "run it again"
                ) from None

    def _give_up(self) -> None:
        self.renew()
        self._objects.delete(LOCK)
        self._local.truncate(0)

    def release(self) -> None:
        self._stop()
        self._local.close()
