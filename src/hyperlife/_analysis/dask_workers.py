"""Workers behind a Dask scheduler. A lost worker's batches are run again."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from importlib import metadata
from time import monotonic
from typing import Any, TypeVar

from .._base.errors import BadValueError, HyperlifeError, ResourceError
from .._base.text import printable, quoted

_SECONDS_TO_CONNECT = 5
_SECONDS_BETWEEN_COUNTS = 1
# Dask gives a batch up at its fourth dead worker. So many times over, blame the batch.
_MOST_SUBMISSIONS = 10
_log = logging.getLogger("hyperlife")

Result = TypeVar("Result")


class DaskWorkers:
    seconds_a_batch = 2.0

    def __init__(self, address: str) -> None:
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
                _log.warning("The scheduler has no workers. Waiting for one.")
        return max(1, self._threads)

    def start(self, batch: Callable[[Any], Result]) -> Callable[[], Result]:
        def submit() -> Any:
            with self._explained():
                return self._client.submit(_run, _version(), batch, pure=False)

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


async def _greet(address: str) -> None:
    """Fail unless a scheduler answers in time. A client would wait for ever on a silent port."""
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
    return metadata.version("hyperlife")


def _run(version: str, batch: Callable[[Any], Result]) -> Result:
    if version != _version():
        raise HyperlifeError(
            f"A worker has hyperlife {_version()}, not {version}. Install the same on all."
        )
    return batch(int)  # a worker cannot be told to stop
