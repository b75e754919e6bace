"""The files of the package `enzymm`, whose code is not used, and a cache of what they hold."""

import contextlib
import importlib.util
from collections.abc import Callable, Sequence
from pathlib import Path

import platformdirs
import pyarrow as pa
from pyarrow import feather

from warehouse.basics.errors import InputError
from warehouse.basics.hashing import hash_values
from warehouse.basics.outputs import replacing


def package_folder() -> Path | None:
    """None without the `mcsa` extra."""
    package = importlib.util.find_spec("enzymm")
    return Path(package.origin).parent if package and package.origin else None


def cached_tables(
    name: str, parts: Sequence[str], sources: Sequence[Path], read: Callable[[], Sequence[pa.Table]]
) -> list[pa.Table]:
    """A table for each of `parts`, read again only if `sources` or this folder's code changed."""
    readers = sorted(Path(__file__).parent.glob("*.py"))
    key = hash_values([(str(path), path.stat().st_mtime_ns) for path in (*sources, *readers)])
    cache = platformdirs.user_cache_path("protein-warehouse")
    paths = [cache / f"{name}-{part}-{key}.arrow" for part in parts]
    with contextlib.suppress(OSError, pa.ArrowInvalid):
        return [feather.read_table(path, memory_map=True) for path in paths]
    tables = list(read())
    with contextlib.suppress(OSError, InputError):  # it works without the cache
        cache.mkdir(parents=True, exist_ok=True)
        for outdated in cache.glob(f"{name}-*.arrow"):
            outdated.unlink(missing_ok=True)
        for table, path in zip(tables, paths, strict=True):
            with replacing(path) as draft:
                feather.write_feather(table, draft, compression="uncompressed")
    return tables
