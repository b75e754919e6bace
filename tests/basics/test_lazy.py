import subprocess
import sys
import threading

import builders
import pytest

from warehouse.basics.lazy import lazily

HEAVY = {"duckdb", "polars", "pyarrow", "numpy", "numba", "scipy.linalg", "matplotlib", "sklearn"}


def test_a_module_loads_at_its_first_use_and_other_imports_go_on(tmp_path, monkeypatch):
    (tmp_path / "late.py").write_text("ANSWER = 42")
    monkeypatch.syspath_prepend(tmp_path)
    elsewhere = {}
    with lazily():
        import late  # noqa: PLC0415

        thread = threading.Thread(target=exec, args=["from math import pi", elsewhere])
        thread.start()
        thread.join()
    assert "late" not in sys.modules and round(elsewhere["pi"], 2) == 3.14
    assert late.ANSWER == sys.modules.pop("late").ANSWER == 42


@pytest.mark.parametrize(
    ("words", "needed"),
    [
        (["--help"], set()),
        (["sql", "from confident_sites"], {"duckdb"}),
        (["status"], {"polars"}),
        (["scan", builders.TRYPSIN], {"polars", "pyarrow", "numpy", "numba"}),
    ],
)
def test_a_command_loads_only_what_it_needs(demo, words, needed):
    demo.status()  # renews the catalog
    program = "import sys, warehouse.__main__ as m\ntry: m.run()\nfinally: print(*sys.modules)"
    command = [sys.executable, "-c", program, "--store", demo.store.root, *words]
    assert HEAVY & set(subprocess.check_output(command, text=True).split()) == needed
