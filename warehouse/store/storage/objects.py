"""Requests to S3, with their failures as a store's. Credentials never leave boto3."""

import errno
import functools
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any, NamedTuple

import boto3
from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import (
    BotoCoreError,
    ClientError,
    IncompleteReadError,
    ReadTimeoutError,
    ResponseStreamingError,
)

from warehouse.basics.errors import StoreError
from warehouse.basics.process import aws_environment
from warehouse.store.storage.interface import Entry

ATTEMPTS = 6

_BROKEN_BODY = (IncompleteReadError, ReadTimeoutError, ResponseStreamingError)
_UNMET = ("PreconditionFailed", "ConditionalRequestConflict")


class DeniedError(StoreError):
    """The credentials do not allow it."""


class Reply(NamedTuple):
    content: bytes
    tag: str
    age: float  # seconds since it was written, by the server's clock


@functools.lru_cache(maxsize=1)
def _client(environment: tuple) -> Any:
    attempts = int(os.environ.get("AWS_MAX_ATTEMPTS", ATTEMPTS))
    config = Config(
        retries={"mode": "standard", "total_max_attempts": attempts},
        connect_timeout=10,
        max_pool_connections=32,
        # Many servers other than Amazon's refuse these, and the manifest has every file's SHA-256.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
    return boto3.Session().client("s3", config=config)


class Objects(NamedTuple):
    """Those of a bucket whose keys begin with `prefix`."""

    bucket: str
    prefix: str

    @contextmanager
    def _client(self, name: str) -> Iterator[Any]:
        place = f"s3://{self.bucket}/{self.prefix}{name}"
        try:
            yield _client(tuple(aws_environment().items()))
        except (BotoCoreError, Boto3Error, ClientError, ValueError) as error:
            raise _failure(place, error) from None

    def _at(self, name: str) -> dict[str, str]:
        return {"Bucket": self.bucket, "Key": self.prefix + name}

    def endpoint(self) -> str:
        with self._client("") as client:
            return str(client.meta.endpoint_url)

    def listing(self, folder: str) -> tuple[dict[str, Entry], float]:
        """With the server's time."""
        with self._client(folder) as client:
            paginator = client.get_paginator("list_objects_v2")
            pages = list(paginator.paginate(Bucket=self.bucket, Prefix=f"{self.prefix}{folder}/"))
        return {
            item["Key"].removeprefix(self.prefix): Entry(item["Size"], _modified(item))
            for page in pages
            for item in page.get("Contents", ())
            if not item["Key"].endswith("/")  # as consoles mark a folder
        }, _now(pages[0])

    def entry(self, name: str) -> Entry:
        with self._client(name) as client:
            reply = client.head_object(**self._at(name))
        return Entry(reply["ContentLength"], _modified(reply))

    def get(self, name: str, span: range | None = None) -> Reply:
        """boto3 repeats a failed request, but not one whose body breaks off."""
        part = {} if span is None else {"Range": f"bytes={span.start}-{span.stop - 1}"}
        with self._client(name) as client:
            for left in reversed(range(ATTEMPTS)):
                reply = client.get_object(**self._at(name), **part)
                try:
                    content = reply["Body"].read()
                    break
                except _BROKEN_BODY:
                    if not left:
                        raise
        return Reply(content, reply["ETag"], _now(reply) - _modified(reply))

    def put(self, name: str, content: bytes) -> None:
        with self._client(name) as client:
            client.put_object(**self._at(name), Body=content)

    def put_if(self, name: str, content: bytes, tag: str | None) -> None:
        """If it has that `tag` or, without one, is absent; else `FileExistsError`."""
        condition = {"IfMatch": tag} if tag else {"IfNoneMatch": "*"}
        try:
            with self._client(name) as client:
                client.put_object(**self._at(name), Body=content, **condition)
        except FileExistsError:
            # If its reply was lost, the request has been repeated, and has met its own work.
            if self.get(name).content != content:
                raise

    def upload(self, path: Path, name: str) -> None:
        with self._client(name) as client:
            client.upload_file(str(path), **self._at(name))

    def download(self, name: str, path: Path) -> None:
        with self._client(name) as client:
            client.download_file(Filename=str(path), **self._at(name))

    def copy(self, name: str, target: str) -> None:
        with self._client(name) as client:
            client.copy(self._at(name), **self._at(target))

    def delete(self, name: str) -> None:
        with self._client(name) as client:
            client.delete_object(**self._at(name))


def _modified(item: dict[str, Any]) -> int:
    """A listing has fractions of a second, and other replies have none."""
    return int(item["LastModified"].timestamp())


def _now(reply: dict[str, Any]) -> float:
    date = reply["ResponseMetadata"]["HTTPHeaders"]["date"]
    return parsedate_to_datetime(date.partition("GMT")[0] + "GMT").timestamp()


def _failure(place: str, error: BaseException) -> Exception:
    """A server's own words can repeat a key, and an endpoint's address can hold a password."""
    error = error.__context__ if isinstance(error.__context__, ClientError) else error
    if not isinstance(error, ClientError):
        cause = re.sub(r"//[^/\s]*@", "//", str(error).splitlines()[0])
        return StoreError(f"{place}: {cause}")
    code, status = error.response["Error"].get("Code"), error.response["ResponseMetadata"]
    if code in ("NoSuchKey", "404"):
        return FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), place)
    if code in _UNMET:
        return FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), place)
    if code == "NoSuchBucket":
        return StoreError(f"{place}: there is no such bucket; a store does not make its own")
    if status["HTTPStatusCode"] in (401, 403):
        return DeniedError(f"{place}: access is refused ({code}); check your AWS credentials")
    return StoreError(f"{place}: the server answers {status['HTTPStatusCode']} ({code})")
