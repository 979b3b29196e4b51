"""Cuts parts into groups, and shares those out among threads."""

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from .plan import Part
from .runner import Numbers, Pause, Runner

_WORTH_THREADS = 2e-3  # seconds


class Group(NamedTuple):
    runner: Runner
    boards: slice | Numbers
    rules: Numbers
    pause: Pause


def each_group(
    parts: Sequence[Part], work: Callable[[Group], None], threads: int, pause: Pause = int
) -> None:
    """Call `work` for every group. Threads that no group needs help inside the groups."""
    tasks = [(part, at) for part in parts for at in range(0, len(part.boards), part.capacity)]
    if sum(part.seconds for part in parts) < _WORTH_THREADS:
        threads = 1
    waiting, failed = tasks[::-1], threading.Event()

    def heed() -> None:
        if failed.is_set():
            raise _AbandonedError
        pause()

    def serve() -> None:
        served = None
        try:
            for part, first in _taken(waiting):
                heed()
                if part is not served:
                    served, runner = part, part.make(max(1, threads // len(tasks)))
                own = slice(first, first + part.capacity)
                work(Group(runner, _as_slice(part.boards[own]), part.rules[own], heed))
        except _AbandonedError:
            pass
        except BaseException:
            failed.set()
            raise

    helpers = min(threads, len(tasks)) - 1
    if helpers < 1:
        serve()
        return
    from concurrent.futures import ThreadPoolExecutor, wait

    with ThreadPoolExecutor(helpers, "hyperlife-batch") as pool:
        try:
            others = [pool.submit(serve) for _ in range(helpers)]
            serve()
            while wait(others, 0.1).not_done:  # on Windows, Ctrl-C cannot end a wait
                pass
        finally:
            failed.set()
    for other in others:
        other.result()


class _AbandonedError(Exception):
    """Another thread has failed."""


def _taken(waiting: list[tuple[Part, int]]) -> Iterator[tuple[Part, int]]:
    while True:
        try:
            yield waiting.pop()
        except IndexError:
            return


def _as_slice(boards: Numbers) -> slice | Numbers:
    """A slice where that will do, since it picks boards without copying them."""
    first, last = int(boards[0]), int(boards[-1])
    return slice(first, last + 1) if last - first + 1 == len(boards) else boards
