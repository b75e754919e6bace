"""How Numba kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, which lets Numba drop the reference counting on their array arguments.
_OPTIONS: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy", "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile a function that writes only into arrays that its caller provides."""
    return cast(Function, numba.njit(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Like `kernel`, for a helper in a hot loop."""
    return cast(Function, numba.njit(forceinline=True, **_OPTIONS)(function))
