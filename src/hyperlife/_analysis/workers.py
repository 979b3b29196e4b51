"""Hands out numbered work in batches, here or on a cluster, and gives the results in order."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from time import perf_counter
from typing import Protocol, TypeVar

from .._base.arguments import whole_number
from .._base.errors import BadValueError, ResourceError
from .._base.lazy import loading_seconds
from .._base.threads import Pause, thread_count
from .worker_process import WorkerDiedError, WorkerProcess

Result = TypeVar("Result")
# Processes and clusters pickle it and its result, so make it a `partial` of a module's function.
Batch = Callable[[Pause], Result]

_BATCHES_A_THREAD = 4
_MOST_THREADS = 1024
_MOST_DEATHS = 4  # of the processes that take one batch


class Workers(Protocol):
    seconds_a_batch: float

    def threads(self) -> int:
        """How many batches can run at once just now."""

    def start(self, batch: Batch[Result]) -> Callable[[], Result]:
        """Begin a batch. The answer waits for its result."""

    def close(self) -> None:
        """Abandon what is left."""


def check_workers(threads: int | None, scheduler: str | None) -> None:
    if threads is not None and scheduler is not None:
        raise BadValueError("Give threads or a scheduler, not both: Dask's workers have their own.")
    if threads is not None:
        whole_number(threads, "The number of threads", 1, _MOST_THREADS)


def open_workers(threads: int | None, scheduler: str | None, *, processes: bool = False) -> Workers:
    """Threads on this machine, or the Dask cluster at `scheduler`. The caller closes them.

    Ask for `processes` where batches hold the interpreter's lock.
    """
    check_workers(threads, scheduler)
    if scheduler is None:
        return (Processes if processes else Threads)(thread_count(threads))
    from .dask_workers import DaskWorkers

    return DaskWorkers(scheduler)


def in_order(
    workers: Workers,
    batch_of: Callable[[int, int], Batch[Result] | None],
    start: int,
    stop: int,
    first_size: int = 16,
) -> Iterator[Result]:
    """The results of `batch_of(start, stop)` for consecutive ranges. None ends the work early.

    Batches are sized by how long the last one took, and only a few a thread are in flight.
    """
    flying: deque[tuple[Callable[[], tuple[Result, float]], int]] = deque()
    size = first_size
    while True:
        window = _BATCHES_A_THREAD * workers.threads()
        while start < stop and len(flying) < window:
            # The last batches shrink, so that all threads finish together.
            fair_share = max(first_size, size // 64, (stop - start) // (2 * window))
            end = min(stop, start + min(size, fair_share))
            if (batch := batch_of(start, end)) is None:
                stop = start
            else:
                flying.append((workers.start(partial(_timed, batch)), end - start))
                start = end
        if not flying:
            return
        wait, count = flying.popleft()
        result, seconds = wait()
        size = max(1, int(count * min(8, workers.seconds_a_batch / max(seconds, 1e-9))))
        yield result


def _timed(batch: Batch[Result], pause: Pause) -> tuple[Result, float]:
    """A batch's result, and its seconds less those spent on loading kernels."""
    started = perf_counter() - loading_seconds()
    result = batch(pause)
    return result, perf_counter() - loading_seconds() - started


class Threads:
    """Workers on this machine. Load kernels before starting a batch: only there is Ctrl-C seen."""

    seconds_a_batch = 0.25

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._closed = threading.Event()
        self._pool = ThreadPoolExecutor(threads, "hyperlife-worker")

    def threads(self) -> int:
        return self._threads

    def start(self, batch: Batch[Result]) -> Callable[[], Result]:
        return self._pool.submit(batch, self._pause).result

    def close(self) -> None:
        self._closed.set()
        self._pool.shutdown(cancel_futures=True)

    def _pause(self) -> None:
        if self._closed.is_set():
            raise CancelledError


class Processes(Threads):
    """Each thread hands its batches to a process of its own, or runs them if it can start none."""

    def __init__(self, threads: int) -> None:
        super().__init__(threads)
        self._lock = threading.Lock()
        self._processes: dict[int, WorkerProcess] = {}  # by thread

    def start(self, batch: Batch[Result]) -> Callable[[], Result]:
        return super().start(partial(self._run, batch))

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            for process in self._processes.values():
                process.kill()
        super().close()
        for process in self._processes.values():
            process.close()

    def _run(self, batch: Batch[Result], pause: Pause) -> Result:
        thread = threading.get_ident()
        for _ in range(_MOST_DEATHS):
            with self._lock, suppress(OSError):
                pause()
                if thread not in self._processes:
                    self._processes[thread] = WorkerProcess()
            if thread not in self._processes:
                return batch(pause)
            try:
                return self._processes[thread].call(partial(batch, int))
            except WorkerDiedError:
                with self._lock:
                    self._processes.pop(thread).close()
        raise ResourceError(
            "Every process that takes one of the batches dies. Is there enough memory?"
        )
