"""What is put off until its first use: an object's properties, and imports and kernels."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from time import perf_counter
from typing import TYPE_CHECKING

__all__ = ["cached_property", "loading", "loading_seconds"]

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:
    import functools

    class cached_property(functools.cached_property):
        """Python 3.11's has one lock for all instances. Where a population needs bounds in one
        thread, and bounds need a population in another, each then waits for ever."""

        def __init__(self, function):
            super().__init__(function)
            self.lock = nullcontext()


_this_thread = threading.local()


def loading_seconds() -> float:
    """The time that this thread has spent importing and compiling, which is not stepping time."""
    return getattr(_this_thread, "seconds", 0.0)


@contextmanager
def loading() -> Iterator[None]:
    started = perf_counter() - loading_seconds()
    try:
        yield
    finally:
        _this_thread.seconds = perf_counter() - started
