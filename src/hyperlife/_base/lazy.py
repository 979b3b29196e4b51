"""What is put off until its first use: an object's properties, and imports and kernels."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from time import perf_counter
from typing import TYPE_CHECKING

__all__ = ["cached_property", "loading", "working_clock"]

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


def working_clock() -> float:
    """Seconds on a clock that stands still while this thread is `loading`."""
    return perf_counter() - getattr(_this_thread, "seconds", 0.0)


@contextmanager
def loading() -> Iterator[None]:
    """For imports and compiles, whose time is no part of the work's."""
    started = working_clock()
    try:
        yield
    finally:
        _this_thread.seconds = perf_counter() - started
