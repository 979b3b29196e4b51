"""The time that each thread has spent importing and compiling, which is not stepping time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

_this_thread = threading.local()


def loading_seconds() -> float:
    return getattr(_this_thread, "seconds", 0.0)


@contextmanager
def loading() -> Iterator[None]:
    started = perf_counter() - loading_seconds()
    try:
        yield
    finally:
        _this_thread.seconds = perf_counter() - started
