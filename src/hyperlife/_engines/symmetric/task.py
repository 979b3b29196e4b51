"""Work on a thread of its own, so that whoever waits for it can stop waiting.

One generation can take minutes, and one NumPy call within it seconds. Meanwhile the main thread
has to draw progress and see Ctrl-C. A pool would not do: Python waits for its threads at exit.
"""

import threading
import weakref
from collections.abc import Callable
from typing import Generic, TypeVar

Result = TypeVar("Result")


class BackgroundWork(Generic[Result]):
    """Starts `work` at once. Cancelling or dropping the task ends it at `stop_if_cancelled`."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self._worker = _WorkThread(work)
        self.cancel = weakref.finalize(self, self._worker.cancelled.set)
        self._worker.start()

    def wait(self, seconds: float | None = None) -> Result | None:
        """The result, or None if there is none in time. What the work raised is raised here."""
        self._worker.join(seconds)
        if self._worker.errors:
            raise self._worker.errors.pop()
        return self._worker.result

    @property
    def is_lost(self) -> bool:
        """Whether no result will ever come, as after a fork, which threads do not survive."""
        return not self._worker.is_alive() and self._worker.result is None


def stop_if_cancelled() -> None:
    """For long work to call now and then."""
    worker = threading.current_thread()
    if isinstance(worker, _WorkThread) and worker.cancelled.is_set():
        raise InterruptedError


class _WorkThread(threading.Thread, Generic[Result]):
    def __init__(self, work: Callable[[], Result]) -> None:
        super().__init__(name="hyperlife", daemon=True)
        self.cancelled = threading.Event()
        self.result: Result | None = None
        self.errors: list[Exception] = []
        self._work = work

    def run(self) -> None:
        try:
            self.result = self._work()
        except Exception as error:
            if not self.cancelled.is_set():  # an error keeps the work's arrays alive
                self.errors.append(error)
