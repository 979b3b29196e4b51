"""An ordinary thread pool for kernels, which release the interpreter's lock.

Numba's `parallel=True` aborts after a fork on one threading layer, and under threads on another.
"""

import os
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from .._base.clock import loading
from .._base.signals import uninterrupted
from .._base.threads import default_threads
from .calls import yield_address as yield_address

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor


def new_tickets() -> NDArray[np.int64]:
    """For `tickets.py`: how many are taken, how many finished, and how a thread yields."""
    return np.array([0, 0, yield_address()], np.int64)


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
def _pool() -> "ThreadPoolExecutor":
    with loading():
        from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(default_threads(), "hyperlife")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
