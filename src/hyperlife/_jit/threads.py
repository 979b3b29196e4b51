"""An ordinary thread pool for kernels, which release the interpreter's lock.

Numba's `parallel=True` aborts after a fork on one threading layer, and under threads on another.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from .._base.processors import default_threads
from .._base.signals import uninterrupted


def together(work: Callable[[int], object], threads: int) -> None:
    """Call `work(0)` here and `work(1)`, ... elsewhere. Each must go on until no work is left."""
    if threads == 1:
        work(0)
        return
    with uninterrupted():  # nobody may touch the arrays while a helper still writes to them
        helpers = [_pool().submit(work, number) for number in range(1, threads)]
        work(0)
        for helper in helpers:
            if not helper.cancel():
                helper.result()


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(default_threads(), "hyperlife")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
