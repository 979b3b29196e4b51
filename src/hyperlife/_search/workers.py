"""Hands out batches of soups, and gives their tallies back in order."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Protocol

from .census.batch import kernels_for, run_batch
from .census.soups import Soups
from .census.tally import Tally

_BATCHES_A_THREAD = 4
_FIRST_BATCH = 16


class Workers(Protocol):
    seconds_a_batch: float

    def threads(self) -> int:
        """How many batches can run at once just now."""

    def start(self, start: int, stop: int) -> Callable[[], Tally]:
        """Begin a batch. The result waits for its tally."""

    def close(self) -> None:
        """Abandon what is left."""


def tallies(workers: Workers, start: int, stop: int) -> Iterator[Tally]:
    """Batches are sized by how long the last one took, and only a few a thread are in flight."""
    flying: deque[Callable[[], Tally]] = deque()
    size = _FIRST_BATCH
    while flying or start < stop:
        window = _BATCHES_A_THREAD * workers.threads()
        while start < stop and len(flying) < window:
            # The last batches shrink, so that all threads finish together.
            fair_share = max(_FIRST_BATCH, size // 64, (stop - start) // (2 * window))
            end = min(stop, start + min(size, fair_share))
            flying.append(workers.start(start, end))
            start = end
        tally = flying.popleft()()
        growth = min(8, workers.seconds_a_batch / max(tally.seconds, 1e-9))
        size = max(1, int(growth * (tally.stop - tally.start)))
        yield tally


class Threads:
    """Workers on this machine. The kernel runs without Python's lock."""

    seconds_a_batch = 0.25

    def __init__(self, soups: Soups, threads: int) -> None:
        kernels_for(soups)  # compile here, where Ctrl-C is seen
        self._soups = soups
        self._threads = threads
        self._closed = threading.Event()
        self._pool = ThreadPoolExecutor(threads, "hyperlife-census")

    def threads(self) -> int:
        return self._threads

    def start(self, start: int, stop: int) -> Callable[[], Tally]:
        return self._pool.submit(run_batch, self._soups, start, stop, self._pause).result

    def close(self) -> None:
        self._closed.set()
        self._pool.shutdown(cancel_futures=True)

    def _pause(self) -> None:
        if self._closed.is_set():
            raise CancelledError
