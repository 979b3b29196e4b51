"""Batches in processes of their own."""

import os
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import psutil
import pytest
from census_support import running, wait_for

from hyperlife import HyperlifeError
from hyperlife._analysis.workers import in_order, open_workers

PARENT = f"""
import sys
sys.path.append({str(Path(__file__).parent)!r})
sys.path.append({str(Path(__file__).parent.parent)!r})
from functools import partial
from hyperlife._analysis.workers import open_workers
from test_workers import sign_and_sleep
open_workers(1, None, processes=True).start(partial(sign_and_sleep, sys.argv[1]))()
"""


def squares(start, stop, pause):
    print("noise")
    return [number**2 for number in range(start, stop)], os.getpid()


def die(pause):
    os._exit(1)


def die_unless_marked(mark, pause):
    if not mark.exists():
        mark.touch()
        die(pause)
    return "done"


def sign_and_sleep(folder, pause):
    Path(folder, str(os.getpid())).touch()
    time.sleep(1000)


def signer(folder):
    wait_for(lambda: os.listdir(folder))
    return psutil.Process(int(os.listdir(folder)[0]))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("has_python", [True, False])
def test_results_come_in_order(has_python, monkeypatch):
    if not has_python:
        monkeypatch.setattr(sys, "executable", "")
    with closing(open_workers(2, None, processes=True)) as workers:
        results = list(in_order(workers, partial(partial, squares), 0, 100, first_size=1))
    assert [square for part, _ in results for square in part] == [n**2 for n in range(100)]
    assert {pid == os.getpid() for _, pid in results} == {not has_python}


def test_a_dead_workers_batch_runs_again_and_errors_reach_the_caller(tmp_path):
    with closing(open_workers(1, None, processes=True)) as workers:
        assert workers.start(partial(die_unless_marked, tmp_path / "mark"))() == "done"
        with pytest.raises(FileNotFoundError):
            workers.start(partial(die_unless_marked, tmp_path / "no" / "mark"))()
        with pytest.raises(HyperlifeError, match="enough memory"):
            workers.start(die)()


def test_closing_ends_a_busy_worker(tmp_path):
    with closing(open_workers(1, None, processes=True)) as workers:
        workers.start(partial(sign_and_sleep, tmp_path))
        worker = signer(tmp_path)
    assert has_ended(worker)


def test_a_busy_worker_dies_with_its_killed_parent(tmp_path):
    with running(sys.executable, "-c", PARENT, tmp_path):
        worker = signer(tmp_path)
    wait_for(partial(has_ended, worker))
