"""The one way to load a module at its first use, so that a command pays only for what it needs."""

import builtins
import importlib
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

_lock = threading.Lock()


class _Module:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(importlib.import_module(self._name), attribute)


@contextmanager
def lazily() -> Iterator[None]:
    """Defer the imports in this block, as `lazy import` will from Python 3.15.

    Each must name a module: `import polars as pl`, or `from pyarrow import compute as pc`.
    """
    importer = sys._getframe(2).f_globals

    def deferred(
        name: str, scope: Any = None, _: Any = None, names: Any = (), level: int = 0
    ) -> Any:
        if scope is not importer:  # another thread's import
            return usual(name, scope, None, names, level)
        members = {member: _Module(f"{name}.{member}") for member in names or ()}
        return SimpleNamespace(**members) if members else _Module(name)

    with _lock:
        usual, builtins.__import__ = builtins.__import__, deferred  # type: ignore[assignment]
        try:
            yield
        finally:
            builtins.__import__ = usual
