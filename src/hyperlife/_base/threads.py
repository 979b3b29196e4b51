"""The three ways to use other threads.

| For                                             | Use              |
|-------------------------------------------------|------------------|
| Kernels that share one short step               | `together`       |
| A list of long tasks                            | `share_out`      |
| One long or blocking call, which may be left    | `BackgroundWork` |
"""

import os
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Generic, TypeVar

from .arguments import whole_number
from .lazy import loading
from .machine import container_cores
from .signals import uninterrupted

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

T = TypeVar("T")
# Long work calls this about ten times a second. It raises once the work is no longer wanted.
Pause = Callable[[], object]

_MOST_THREADS = 1024
_LONGEST_WAIT = 0.1  # seconds: on Windows, Ctrl-C cannot end a wait


def default_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *container_cores()])


def thread_count(threads: object) -> int:
    """The most threads that a caller allows: by default, every core."""
    if threads is None:
        return default_threads()
    return min(whole_number(threads, "The number of threads", least=1), _MOST_THREADS)


def together(work: Callable[[int], object], threads: int) -> None:
    """Call `work(0)` here and `work(1)`, ... in a pool. Each must go on until no work is left."""
    if threads == 1:
        work(0)
        return
    with uninterrupted():  # nobody may touch the arrays while a helper still writes to them
        helpers = [_pool().submit(work, number) for number in range(1, threads)]
        work(0)
        for helper in helpers:
            if not helper.cancel():
                helper.result()


def share_out(tasks: Sequence[T], work: Callable[[Iterator[T]], object], threads: int) -> None:
    """Call `work` here and on other threads, each with an iterator that draws from the tasks.

    After a failure or Ctrl-C no task is begun, and those in hand end at `stop_if_cancelled`.
    """
    waiting = deque(tasks)

    def draw() -> Iterator[T]:
        while True:
            try:
                yield waiting.popleft()
            except IndexError:
                return

    def serve() -> None:
        try:
            work(draw())
        finally:
            waiting.clear()

    helpers = [BackgroundWork(serve) for _ in range(min(threads, len(tasks)) - 1)]
    try:
        serve()
        for helper in helpers:
            helper.wait()
    finally:
        for helper in helpers:
            helper.cancel()
        for helper in helpers:
            helper.join()


class BackgroundWork(Generic[T]):
    """Starts `work` at once, on a thread that Python, unlike a pool's, does not wait for at exit.

    Cancelling or dropping this ends the work at its next `stop_if_cancelled`.
    """

    def __init__(self, work: Callable[[], T]) -> None:
        self._thread = _WorkThread(work)
        self.cancel = weakref.finalize(self, self._thread.cancelled.set)
        self._thread.start()

    def join(self) -> None:
        while self._thread.is_alive():
            self._thread.join(_LONGEST_WAIT)

    def wait(self, seconds: float | None = None) -> T | None:
        """The result, or None if there is none in time. What the work raised is raised here."""
        if seconds is None:
            self.join()
        self._thread.join(seconds)
        if self._thread.errors:
            raise self._thread.errors.pop()
        return self._thread.result

    @property
    def is_over(self) -> bool:
        return not self._thread.is_alive()

    @property
    def is_lost(self) -> bool:
        """Whether no result will ever come, as after a fork, which threads do not survive."""
        return self.is_over and self._thread.result is None


def stop_if_cancelled() -> None:
    """For long work to call now and then."""
    thread = threading.current_thread()
    if isinstance(thread, _WorkThread) and thread.cancelled.is_set():
        raise InterruptedError


class _WorkThread(threading.Thread, Generic[T]):
    def __init__(self, work: Callable[[], T]) -> None:
        super().__init__(name="hyperlife", daemon=True)
        self.cancelled = threading.Event()
        self.result: T | None = None
        self.errors: list[BaseException] = []
        self._work = work

    def run(self) -> None:
        try:
            self.result = self._work()
        except BaseException as error:
            if not self.cancelled.is_set():  # an error keeps the work's arrays alive
                self.errors.append(error)


@cache
def _pool() -> "ThreadPoolExecutor":
    with loading():
        from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(default_threads(), "hyperlife")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
