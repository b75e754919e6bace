"""Where a store's files are: a folder, or a bucket."""

import os
from importlib.util import find_spec
from pathlib import Path

from warehouse.basics.errors import StoreError
from warehouse.basics.lazy import lazily
from warehouse.store.storage.folder import Folder
from warehouse.store.storage.interface import Entry, Storage

with lazily():
    from warehouse.store.storage import bucket

__all__ = ["Entry", "Folder", "Storage", "open_storage"]


def open_storage(address: str | os.PathLike[str]) -> Storage:
    # A `Path` has made one slash of the two.
    scheme, is_address, rest = os.fspath(address).partition(":/")
    if is_address and scheme.lower() == "s3":
        if not (find_spec("boto3") and find_spec("fsspec")):
            raise StoreError("a bucket needs the `s3` extra; get it with: pip install boto3 fsspec")
        return bucket.Bucket.at(rest)
    if rest.startswith("/") and scheme.isalnum():
        raise StoreError(f"a store is a folder or s3://BUCKET/PATH, and cannot be at {scheme}://")
    root = Path(address).expanduser().resolve()
    if root.exists() and not root.is_dir():
        raise StoreError(f"{root} is a file; a store is a folder")
    return Folder(root.as_posix())
