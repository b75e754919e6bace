"""Ctrl-C at chosen places. `benchmarks.interrupts` presses it at random moments."""

import signal
import subprocess
import sys
import threading

import builders
import polars as pl
import pytest

from warehouse.basics.interrupts import Hold, interruptible
from warehouse.sql import Session

# Numba makes a kernel's named tuple by calling Python, which is where a waiting signal is handled.
IN_A_KERNEL = """
import signal, sys
import numpy as np
from warehouse import Warehouse
from warehouse.compute.search.structure_kernels import Structure, read_structure
from warehouse.sites.matching.pipeline import read_batch
store = Warehouse(sys.argv[1]).store
batch = read_batch(store.snapshot(), ["1a0j_A"], store.settings().search)
read = lambda: read_structure(batch.columns, 0, np.ones(len(batch.kinds), bool))
read()
make = Structure.__new__
Structure.__new__ = lambda *fields: signal.raise_signal(signal.SIGINT) or make(*fields)
try:
    read()
except KeyboardInterrupt:
    Structure.__new__ = make
    print(read().own_count == len(batch.kind))
"""
IN_WORKERS = """
import signal
from warehouse.build.tasks import run_tasks
is_blocked = lambda _: signal.SIGINT in signal.pthread_sigmask(signal.SIG_BLOCK, [])
print(list(run_tasks(is_blocked, [1, 2], description="", jobs=2)))
"""
ENDLESS = "select sum(hash(range)) from range(1e15::bigint)"


def press():
    signal.raise_signal(signal.SIGINT)


@pytest.fixture(autouse=True)
def usual_handler():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


@pytest.fixture
def pressed_in_the_query(monkeypatch):
    """Ctrl-C comes from another thread, once the query has been handed to DuckDB."""
    execute = Session.execute
    timer = threading.Timer(0.2, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])

    def spy(session, query, *parameters):
        if query == ENDLESS:
            timer.start()
        return execute(session, query, *parameters)

    monkeypatch.setattr(Session, "execute", spy)


def test_in_the_search(warehouse, tmp_path):
    builders.store_triad_template(warehouse, tmp_path)
    command = [sys.executable, "-c", IN_A_KERNEL, warehouse.store.root]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=usual_signals)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == "True\n"


def test_workers_are_deaf_to_it_from_their_start():
    done = subprocess.run([sys.executable, "-c", IN_WORKERS], capture_output=True, text=True)
    assert done.stdout == "[True, True]\n"


def usual_signals():
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_in_a_query(warehouse, pressed_in_the_query):
    with pytest.raises(KeyboardInterrupt):
        warehouse.sql(ENDLESS)
    assert warehouse.sql("select 1").item() == 1


def test_while_rows_are_written_to_a_file(run, tmp_path, pressed_in_the_query):
    (path := tmp_path / "rows.csv").write_text("earlier")
    result = run("sql", ENDLESS, "-o", path)
    assert result.exit_code == 1 and result.stderr.endswith("\nAborted!\n")
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "earlier"


def test_an_import_is_finished_first(tmp_path, monkeypatch):
    module = "import signal\nsignal.raise_signal(signal.SIGINT)\nis_whole = True"
    (tmp_path / "slow_module.py").write_text(module)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(KeyboardInterrupt), interruptible():
        __import__("slow_module")
        threading.Event().wait()
    assert sys.modules.pop("slow_module").is_whole


@pytest.mark.parametrize("is_swallowed", [False, True])
def test_whatever_a_library_makes_of_it(is_swallowed):
    with pytest.raises(KeyboardInterrupt), interruptible():
        try:
            press()
        except KeyboardInterrupt:
            if not is_swallowed:
                raise RuntimeError("interrupted") from None


def test_a_programs_own_handler_stays_in_charge():
    calls = []
    signal.signal(signal.SIGINT, lambda *_: calls.append("handled"))
    with interruptible(), Hold():
        press()
        calls.append("held")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    assert calls == ["held", "handled"]


def test_while_polars_makes_a_data_type(monkeypatch, capfd):
    rows, make = pl.LazyFrame({"lists": [[1]]}), pl.List.__init__
    monkeypatch.setattr(
        pl.List, "__init__", lambda *a: signal.raise_signal(signal.SIGINT) or make(*a)
    )
    with pytest.raises(KeyboardInterrupt), interruptible():
        rows.collect_schema()
    assert "panicked" not in capfd.readouterr().err
