"""A few of the kills of `benchmarks.crash_safety`, and the other ways in which a run ends early."""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys

import pytest

from benchmarks import crash_safety
from warehouse import WarehouseError
from warehouse.build.tasks import run_tasks


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    return crash_safety.set_scenes(tmp_path_factory.mktemp("scenes"), jobs=2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "how"),
    [*((name, signal.SIGKILL) for name in crash_safety.COMMANDS), ("build", signal.SIGINT)],
)
def test_a_signal_leaves_a_sound_store(scenes, anywhere, command, how):
    moment = random.Random(command).uniform(0.3, 0.8)
    crash_safety.disturb(scenes[command], anywhere, moment, how)
    assert crash_safety.digest(anywhere) == scenes[command].expected


@pytest.mark.slow
def test_a_write_that_fails_as_on_a_full_disk(scenes, tmp_path):
    store = shutil.copytree(scenes["ingest"].store, tmp_path / "store")
    result = subprocess.run(
        [sys.executable, "-m", "warehouse", "--store", store, *scenes["ingest"].arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1 and "cannot write to the store" in result.stderr
    assert "Traceback" not in result.stderr
    crash_safety.check_and_finish(scenes["ingest"], store)


def test_a_dead_worker_is_an_error_that_says_what_to_do():
    with pytest.raises(WarehouseError, match="a worker process died"):
        list(run_tasks(os._exit, [1, 1], description="", jobs=2))
    assert sorted(run_tasks(abs, [-1, -2], description="", jobs=2)) == [1, 2]


def test_a_worker_whose_parent_was_killed_while_it_started_ends_too():
    script = "import time, warehouse.build.tasks as t; t._follow_parent(-1); time.sleep(60)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (1, "", "")
