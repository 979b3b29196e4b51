"""Running a census in the background, and watching its results file."""

import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager, suppress

from support import COMMAND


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
