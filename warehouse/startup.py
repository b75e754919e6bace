"""Make a process of our own start fast. A program that only imports the package is left alone."""

import gc
import sys


def prepare_for_array_work() -> None:
    # Libraries make some 200,000 objects as they load, and none of them is garbage.
    gc.set_threshold(200_000)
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
