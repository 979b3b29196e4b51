"""A Python process that runs its parent's pickled calls, and ends when its parent does.

`multiprocessing` would either fork a process that has threads, or run the user's script again.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, TypeVar

Result = TypeVar("Result")


class WorkerDiedError(Exception):
    """The process ended before it answered."""


class WorkerProcess:
    """It serves one thread. Any other may `kill` it."""

    def __init__(self) -> None:
        if not sys.executable or getattr(sys, "frozen", False):
            raise OSError("There is no Python to start.")
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )

    def call(self, work: Callable[[], Result]) -> Result:
        """What the work returns or raises in the process."""
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        request = pickle.dumps(work)
        try:
            _send(request, requests)
            answer = pickle.load(answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise WorkerDiedError from None
        result: Result
        result, error = pickle.loads(answer)
        if error is not None:
            raise error
        return result

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        with suppress(OSError), self._process:  # which closes the pipes, and waits
            self.kill()


def _send(message: bytes, pipe: IO[bytes]) -> None:
    """Pickled once more, so that a broken pipe is told apart from a message that will not load."""
    pickle.dump(message, pipe)
    pipe.flush()


def _answer(request: bytes, answers: IO[bytes]) -> None:
    try:
        answer = pickle.dumps((pickle.loads(request)(), None))
    except BaseException as error:
        answer = pickle.dumps((None, error))
    _send(answer, answers)


def _serve() -> None:
    """The main thread only reads, so it sees the pipe close even while a call is running."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.excepthook = lambda failure: os._exit(1)
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in (0, 1):  # whatever the work reads or prints, it leaves the pipes alone
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            threading.Thread(target=_answer, args=(pickle.load(requests), answers)).start()
    os._exit(0)


if __name__ == "__main__":
    _serve()
