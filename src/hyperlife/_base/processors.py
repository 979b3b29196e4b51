"""How many threads this process can run at once."""

import os
from contextlib import suppress
from functools import cache

from .containers import control_groups, words_in
from .files import AnyPath


def default_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *container_cores()])


@cache
def container_cores(root: AnyPath = "/") -> tuple[int, ...]:
    """The processor quota of each control group that holds this process, rounded up to cores."""
    quotas = []
    for folder in control_groups("cpu", root):
        for files in (("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us")):
            with suppress(OSError, ValueError):  # no such quota here, or it is "max"
                quota, period = map(int, words_in(folder, *files))
                if quota > 0 and period > 0:
                    quotas.append(-(-quota // period))
    return tuple(quotas)
