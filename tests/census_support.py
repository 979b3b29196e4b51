"""Running a census or a Dask cluster in the background, and watching a results file."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress

from support import COMMAND

DASK = (sys.executable, "-m", "dask")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def soups_in(path):
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as db:
        return db.execute("SELECT soups FROM progress").fetchone()[0]
    return 0


def wait_for(condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def running(*command):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(list(map(str, command)), text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def running_census(*flags):
    return running(*COMMAND, "census", *flags)


def wait_for_log(process, words):
    return next(line for line in process.stderr if words in line)


@contextmanager
def scheduler(dask=DASK):
    with running(*dask, "scheduler", *LOOPBACK, "--port", 0) as process:
        yield process, wait_for_log(process, "Scheduler at:").split()[-1]


@contextmanager
def worker(address):
    with running(*DASK, "worker", address, *LOOPBACK, "--nthreads", 1, "--no-nanny") as process:
        wait_for_log(process, "Registered to:")
        yield process
