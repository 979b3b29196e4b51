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
from functools import cache
from typing import IO, Any, Generic, TypeVar

from .._base.errors import ResourceError

Kept = TypeVar("Kept")
Result = TypeVar("Result")

_MOST_DEATHS = 4  # of the processes that take one call


class WorkerProcess(Generic[Kept]):
    """It starts at the first call, and again if it dies. One thread calls it, and any may close it.

    The process keeps what `make` gives, and passes that to each work. Where no process can be
    started, the work is done here, with what `make_here` gives.
    """

    def __init__(self, make: Callable[[], Kept], make_here: Callable[[], Kept]) -> None:
        self._make, self._kept_here = make, cache(make_here)
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._is_closed = False

    def call(self, work: Callable[[Kept], Result]) -> Result:
        """What the work returns or raises."""
        for _ in range(_MOST_DEATHS):
            with self._lock:
                if self._is_closed:
                    raise InterruptedError
                requests = [work] if self._process else [self._make, work]
                self._process = process = self._process or _start()
            if process is None:
                return work(self._kept_here())
            if answer := _ask(process, list(map(pickle.dumps, requests))):
                result: Result
                result, error = pickle.loads(answer)
                if error is not None:
                    raise error
                return result
            self._end()
        raise ResourceError("A worker's process keeps dying. Is there enough memory?")

    def close(self) -> None:
        self._is_closed = True
        self._end()

    def _end(self) -> None:
        with self._lock:
            if process := self._process:
                self._process = None
                with suppress(OSError), process:  # which closes the pipes, and waits
                    process.kill()


def _start() -> subprocess.Popen[bytes] | None:
    if sys.executable and not getattr(sys, "frozen", False):
        with suppress(OSError):
            return subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # Ctrl-C is the parent's to handle
            )
    return None


def _ask(process: Any, requests: list[bytes]) -> Any:
    """The answer to the last request, or None if the process has died or been closed."""
    with suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
        for request in requests:
            _send(request, process.stdin)
        return pickle.load(process.stdout)


def _send(message: bytes, pipe: IO[bytes]) -> None:
    """Pickled once more, so that a broken pipe is told apart from a message that will not load."""
    pickle.dump(message, pipe)
    pipe.flush()


def _answer(request: bytes, kept: Callable[[], object], answers: IO[bytes]) -> None:
    try:
        answer = pickle.dumps((pickle.loads(request)(kept()), None))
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
        make = pickle.load(requests)
        kept = cache(lambda: pickle.loads(make)())
        while True:
            threading.Thread(target=_answer, args=(pickle.load(requests), kept, answers)).start()
    os._exit(0)


if __name__ == "__main__":
    _serve()
