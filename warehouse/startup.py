"""Tune a process of our own for speed. A program that only imports the package is left alone."""

import ctypes
import gc
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def prepare_for_array_work() -> None:
    # Libraries make many objects as they load, and none of them is garbage.
    gc.set_threshold(400_000)
    # glibc would hand each large array back to the system, and fault the next one in page by page.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, 2**25)
        mallopt(_M_TRIM_THRESHOLD, 2**27)
    # Arrow imports pandas, if it is installed, when it makes its first array. It asks only once.
    sys.meta_path.insert(0, finder := _PandasHider())
    try:
        import pyarrow

        pyarrow.array([])
    finally:
        sys.meta_path.remove(finder)


class _PandasHider:
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)
