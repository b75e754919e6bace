"""How Numba kernels are compiled, cached and called.

This builds on private parts of Numba, so `pyproject.toml` allows only the releases that were tried.
"""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numba.core.caching import FunctionCache
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

from warehouse.basics.hashing import hash_bytes
from warehouse.basics.interrupts import Hold

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nopython": True, "nogil": True, "no_cfunc_wrapper": True}

# In a hot loop, an index of this type spares Numba's check for one that counts from the end.
unsigned: Any = np.uint32


def kernel(function: Function) -> Function:
    """Compile a function that writes only into arrays that its caller provides.

    That lets Numba drop the reference counting on its array arguments.
    """
    return _compiled(function, error_model="numpy", _nrt=False)


def inlined(function: Function) -> Function:
    """Like `kernel`, for a helper in a hot loop."""
    return _compiled(function, error_model="numpy", _nrt=False, forceinline=True)


def allocating(function: Function) -> Function:
    """Compile a function that may make arrays of its own."""
    return _compiled(function)


def is_compiled(function: Any) -> bool:
    """Whether a call can do without compiling: the kernel is in memory or in the cache."""
    if function.signatures:
        return True
    cache = function._cache
    return any(key[-2:] == cache.source_hashes() for key in cache._cache_file._load_index())


def _compiled(function: Function, **options: Any) -> Function:
    dispatcher: Any = _Kernel(function, {}, _OPTIONS | options)
    dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


class _Kernel(CPUDispatcher):
    def __call__(self, *arguments: Any, **named: Any) -> Any:
        """Numba runs Python code to load a kernel and to box its result, and crashes on errors."""
        with Hold():
            return super().__call__(*arguments, **named)

    def compile(self, sig: Any) -> Any:
        """A first call compiles many kernels, and Ctrl-C should not wait for all of them."""
        compiled = super().compile(sig)
        Hold.let_through()
        return compiled


class _Cache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first load its whole compiler, which takes a quarter of a second."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)

    def _index_key(self, sig: Any, codegen: Any) -> tuple:
        return (*super()._index_key(sig, codegen), *self.source_hashes())

    def source_hashes(self) -> tuple[str, ...]:
        """Numba watches only a kernel's own file, though its code holds the kernels it calls."""
        folders = Path(__file__).parent, Path(self._py_func.__code__.co_filename).parent
        return tuple(map(_hash_of_kernel_files, folders))


@functools.cache
def _hash_of_kernel_files(folder: Path) -> str:
    """A kernel may call those of `compute` and of its own folder."""
    sources = (path.read_bytes() for path in sorted(folder.rglob("*.py")))
    return hash_bytes(*(text for text in sources if b"compute.jit" in text or b"numba" in text))
