"""HTTP downloads that are retried, resumed and checked."""

import json
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

import requests
import urllib3

from warehouse.basics.errors import InputError
from warehouse.basics.hashing import hash_values
from warehouse.basics.progress import byte_progress, track
from warehouse.ingest.formats.files import open_binary
from warehouse.store.settings import SourceSettings

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_BYTES = 8 * 2**30
MAX_WAIT = 300.0  # seconds, whatever a server asks for
MAX_FAILURES_IN_A_ROW = 12  # then the service is down, and the rest of a batch is not tried

_PARTIAL = ".part-"  # starts the name of a file until it is whole
_TRANSIENT_STATUSES = {408, 429, 500, 502, 503, 504}
_TRANSIENT_ERRORS = (requests.ConnectionError, requests.Timeout, urllib3.exceptions.HTTPError)


class DownloadError(InputError):
    """An address gave no usable file."""


class NotFoundError(DownloadError):
    """The service says that it has no such thing."""


class Download(NamedTuple):
    url: str  # without any password
    path: Path
    headers: dict[str, str]  # with lower-case names

    @property
    def release(self) -> str | None:
        """What the server says of the file's version."""
        return self.headers.get("last-modified") or self.headers.get("etag")

    def read_json(self) -> Any:
        with open_binary(self.path) as stream:
            return json.load(stream)


# Raises `ValueError` or `InputError` if a complete reply is not the file that was asked for.
Check = Callable[[Download], object]


class _TryAgainError(Exception):
    def __init__(self, cause: str, wait: float = 0.0) -> None:
        super().__init__(cause)
        self.wait = wait


def public(url: str) -> str:
    """`url` without its user and password, which must reach neither messages nor the store."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def join(base: str, path: str) -> str:
    return f"{base.rstrip('/')}/{path}"


class Client:
    """Downloads into a folder, in which an interrupted run finds what it has so far."""

    def __init__(self, folder: Path, settings: SourceSettings) -> None:
        self.folder, self.settings = folder, settings
        self._local = threading.local()
        self._failures_in_a_row = 0
        self._is_stopped = threading.Event()

    def download(
        self, url: str, name: str, check: Check | None = None, *, version: str | None = None
    ) -> Download:
        """Download `url` to a file called `name`.

        With a `version`, a file that an earlier run finished for that version is used as it is.
        """
        folder = self.folder / hash_values(url, version)
        folder.mkdir(parents=True, exist_ok=True)
        path, notes = folder / name, folder / ".headers"
        if version and path.exists():
            return Download(public(url), path, _read_notes(notes))
        if self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
            raise DownloadError(public(url), "not tried, since the service keeps failing")
        cause = ""
        for attempt in range(self.settings.retries + 1):
            try:
                found = self._attempt(url, path, notes, check)
            except _TryAgainError as error:
                cause = str(error)
                wait = min(max(error.wait, self.settings.backoff * 2**attempt), MAX_WAIT)
                if attempt < self.settings.retries and self._is_stopped.wait(wait):
                    break
            else:
                self._failures_in_a_row = 0
                return found
        self._failures_in_a_row += 1
        raise DownloadError(public(url), f"{cause} (tried {self.settings.retries + 1} times)")

    def each(self, fetch: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """`fetch` each item, a few at a time."""
        pool = ThreadPoolExecutor(self.settings.connections)
        try:
            return list(track(pool.map(fetch, items), "Downloading", len(items)))
        except BaseException:
            self._is_stopped.set()
            raise
        finally:
            pool.shutdown(cancel_futures=True)

    def has_partial_files(self) -> bool:
        return any(self.folder.glob(f"*/{_PARTIAL}*"))

    def _attempt(self, url: str, path: Path, notes: Path, check: Check | None) -> Download:
        part = path.with_name(_PARTIAL + path.name)
        try:
            headers = self._transfer(url, part, notes)
        except _TRANSIENT_ERRORS as error:
            raise _TryAgainError(_describe(error)) from error
        except requests.RequestException as error:
            raise DownloadError(
                public(url), f"not a usable address ({type(error).__name__})"
            ) from None
        try:
            _check_whole(part)
            if check:
                check(Download(public(url), part, headers))
        except (ValueError, InputError) as error:
            part.unlink()
            raise _TryAgainError(getattr(error, "cause", str(error))) from error
        part.replace(path)
        return Download(public(url), path, headers)

    def _transfer(self, url: str, part: Path, notes: Path) -> dict[str, str]:
        """Complete `part`, going on from its end if the server still has the same file."""
        earlier = _read_notes(notes)
        validator = earlier.get("etag") or earlier.get("last-modified")
        have = part.stat().st_size if validator and part.exists() else 0
        request = {"Accept-Encoding": "identity"}
        if have and validator:
            request |= {"Range": f"bytes={have}-", "If-Range": validator}
        timeout = self.settings.timeout
        with self._session().get(url, headers=request, stream=True, timeout=timeout) as reply:
            headers = {name.lower(): value for name, value in reply.headers.items()}
            is_resumed = headers.get("content-range", "").startswith(f"bytes {have}-")
            if reply.status_code == 416 or (reply.status_code == 206 and not is_resumed):
                part.unlink(missing_ok=True)
                raise _TryAgainError("the download could not be resumed")
            _raise_for_status(public(url), reply)
            if reply.status_code != 206:
                have = 0
                part.write_bytes(b"")  # before the notes, so that they never describe older bytes
                headers.pop("set-cookie", None)
                notes.write_text(json.dumps(headers))
            self._append(public(url), reply, part, have)
        return _read_notes(notes)

    def _append(self, url: str, reply: requests.Response, part: Path, have: int) -> None:
        """Add the reply's body to the `have` bytes of `part`."""
        length = reply.headers.get("content-length", "")
        total = have + int(length) if length.isdigit() else None
        # Some servers call a .gz file's own compression an encoding.
        decode = not part.name.endswith(".gz")
        name = part.name.removeprefix(_PARTIAL)
        with part.open("ab") as stream, byte_progress(name, have, total) as advance:
            while block := reply.raw.read1(1 << 20, decode_content=decode):
                stream.write(block)
                advance(len(block))
                if max(stream.tell(), total or 0) > MAX_BYTES:
                    part.unlink()
                    raise DownloadError(url, f"over the limit of {MAX_BYTES >> 30} GB")
                if self._is_stopped.is_set():
                    raise _TryAgainError("interrupted")
            stream.flush()
            os.fsync(stream.fileno())

    def _session(self) -> requests.Session:
        if not hasattr(self._local, "session"):
            self._local.session = requests.Session()
            agent = f"protein-warehouse/{metadata.version('protein-warehouse')}"
            self._local.session.headers["User-Agent"] = agent
        return self._local.session


def _read_notes(path: Path) -> dict[str, str]:
    try:
        return json.loads(path.read_text())
    except (OSError, ValueError):
        return {}


def _raise_for_status(url: str, reply: requests.Response) -> None:
    status = f"HTTP {reply.status_code} {reply.reason}".strip()
    if reply.status_code in _TRANSIENT_STATUSES:
        raise _TryAgainError(status, _retry_after(reply.headers))
    if reply.status_code in (404, 410):
        raise NotFoundError(url, status)
    if reply.status_code not in (200, 206):
        with suppress(ValueError, KeyError, TypeError):
            messages = json.loads(reply.raw.read(10_000, decode_content=True))["messages"]
            status += f": {'; '.join(messages)}"
        raise DownloadError(url, status)


def _retry_after(headers: Mapping[str, str]) -> float:
    try:
        return urllib3.Retry().parse_retry_after(headers.get("retry-after", "0"))
    except urllib3.exceptions.InvalidHeader:
        return 0.0


def _describe(error: Exception) -> str:
    if isinstance(error, requests.Timeout | urllib3.exceptions.TimeoutError):
        return "the server did not answer in time"
    if isinstance(error, requests.exceptions.SSLError):
        return "no secure connection could be made; is the server's certificate trusted?"
    is_cut_off = isinstance(error, urllib3.exceptions.HTTPError)
    return "the reply was cut off" if is_cut_off else "the connection failed"


def _check_whole(path: Path) -> None:
    """Refuse what is empty, a web page, or gzip data that ends early."""
    with path.open("rb") as stream:
        start = stream.read(1000).lstrip().lower()
    if not start:
        raise ValueError("the reply was empty")
    if start.startswith((b"<!doctype html", b"<html")) or b"<body" in start:
        raise ValueError("the server sent a web page instead of the file")
    if path.suffix == ".gz":
        with open_binary(path) as stream:
            while stream.read(1 << 22):
                pass
