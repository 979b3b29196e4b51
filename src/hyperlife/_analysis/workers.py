"""Hands out numbered work in batches, here or on a cluster, and gives the results in order."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache, partial
from time import monotonic
from typing import Any, TypeVar

from .._base.arguments import whole_number
from .._base.errors import BadValueError, HyperlifeError, ResourceError, logger
from .._base.lazy import working_clock
from .._base.text import printable, quoted
from .._base.threads import Pause, thread_count
from .worker_process import WorkerProcess

Result = TypeVar("Result")
# Processes and clusters pickle it and its result, so make it a `partial` of a module's function.
Batch = Callable[[Pause], Result]

_BATCHES_A_THREAD = 4
_MOST_THREADS = 1024
_SECONDS_TO_CONNECT = 5
_SECONDS_BETWEEN_COUNTS = 1
# Dask gives a batch up at its fourth dead worker. So many times over, blame the batch.
_MOST_SUBMISSIONS = 10


class Threads:
    """Workers on this machine. Load kernels before starting a batch: only there is Ctrl-C seen."""

    seconds_a_batch = 0.25

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._closed = threading.Event()
        self._pool = ThreadPoolExecutor(threads, "hyperlife-worker")

    def threads(self) -> int:
        """How many batches can run at once just now."""
        return self._threads

    def start(self, batch: Batch[Result]) -> Callable[[], Result]:
        """Begin a batch. The answer waits for its result."""
        return self._pool.submit(batch, self._pause).result

    def close(self) -> None:
        """Abandon what is left."""
        self._closed.set()
        self._pool.shutdown(cancel_futures=True)

    def _pause(self) -> None:
        if self._closed.is_set():
            raise CancelledError


class Processes(Threads):
    """Each thread hands its batch to a process, or runs it if none can be started."""

    def __init__(self, threads: int) -> None:
        super().__init__(threads)
        self._processes = [WorkerProcess(_no_pause, lambda: self._pause) for _ in range(threads)]
        self._idle = list(self._processes)

    def start(self, batch: Batch[Result]) -> Callable[[], Result]:
        return self._pool.submit(self._run, batch).result

    def close(self) -> None:
        for process in self._processes:
            process.close()
        super().close()

    def _run(self, batch: Batch[Result]) -> Result:
        process = self._idle.pop()
        try:
            return process.call(batch)
        finally:
            self._idle.append(process)


class DaskWorkers:
    """Workers behind a Dask scheduler. A lost worker's batches are run again."""

    seconds_a_batch = 2.0

    def __init__(self, address: str) -> None:
        import asyncio

        try:
            import distributed
        except ImportError:
            raise HyperlifeError(
                "A scheduler needs Dask. Install it with: pip install 'hyperlife[cluster]'"
            ) from None
        self._killed = distributed.KilledWorker
        self._address = quoted(str(address))
        self._threads = 0
        self._counted_at = -float("inf")
        # Without an address, Dask would start a cluster of its own.
        refusal = BadValueError(f"{self._address} is not an address like tcp://127.0.0.1:8786.")
        if not isinstance(address, str) or not address.strip():
            raise refusal
        connect: Any = distributed.Client
        try:
            with ThreadPoolExecutor(1) as apart:  # a notebook's own thread has an event loop
                apart.submit(asyncio.run, _greet(address)).result()
            self._client = connect(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (ValueError, OverflowError):
            raise refusal from None
        except (OSError, RuntimeError, TypeError, MemoryError):  # Dask misreads other protocols
            raise ResourceError(f"Cannot reach a Dask scheduler at {self._address}.") from None

    def threads(self) -> int:
        if monotonic() > self._counted_at + _SECONDS_BETWEEN_COUNTS:
            with self._explained():
                self._threads = sum(self._client.nthreads().values())
            self._counted_at = monotonic()
            if not self._threads:
                logger().warning("The scheduler has no workers. Waiting for one.")
        return max(1, self._threads)

    def start(self, batch: Batch[Result]) -> Callable[[], Result]:
        def submit() -> Any:
            with self._explained():
                return self._client.submit(_run_on_cluster, _version(), batch, pure=False)

        first = submit()

        def result() -> Result:
            for submissions in range(_MOST_SUBMISSIONS):
                future = submit() if submissions else first
                with self._explained(), suppress(self._killed):
                    answer: Result = future.result()
                    return answer
            raise ResourceError(
                "Every worker that takes one of the batches dies. Do they have enough memory?"
            )

        return result

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except HyperlifeError:
            raise
        except Exception as error:
            if isinstance(error, CancelledError | OSError) or self._client.status != "running":
                raise ResourceError(f"Lost the Dask scheduler at {self._address}.") from error
            cause = printable(f"{type(error).__name__}: {error}")[:300]
            raise ResourceError(
                f"The cluster failed. Is hyperlife installed on all its machines? {cause}"
            ) from error


Workers = Threads | DaskWorkers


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
    started = working_clock()
    result = batch(pause)
    return result, working_clock() - started


def _no_pause() -> Pause:
    """A batch in another process cannot be told to stop."""
    return int


async def _greet(address: str) -> None:
    """Fail unless a scheduler answers in time. A client would wait for ever on a silent port."""
    import asyncio

    import distributed

    dask: Any = distributed
    security = dask.Security().get_connection_args("client")
    async with (
        asyncio.timeout(_SECONDS_TO_CONNECT),
        dask.rpc(address, connection_args=security) as peer,
    ):
        if (await peer.identity())["type"] != "Scheduler":
            raise ConnectionError


@cache
def _version() -> str:
    from importlib import metadata

    return metadata.version("hyperlife")


def _run_on_cluster(version: str, batch: Batch[Result]) -> Result:
    if version != _version():
        raise HyperlifeError(
            f"A worker has hyperlife {_version()}, not {version}. Install the same on all."
        )
    return batch(_no_pause())
