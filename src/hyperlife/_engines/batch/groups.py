"""Cuts parts into groups, and shares those out among threads."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..._base.threads import share_out, stop_if_cancelled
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

    def heed() -> None:
        stop_if_cancelled()
        pause()

    def serve(drawn: Iterator[tuple[Part, int]]) -> None:
        served = None
        for part, first in drawn:
            heed()
            if part is not served:
                served, runner = part, part.make(max(1, threads // len(tasks)))
            own = slice(first, first + part.capacity)
            work(Group(runner, _as_slice(part.boards[own]), part.rules[own], heed))

    share_out(tasks, serve, threads)


def _as_slice(boards: Numbers) -> slice | Numbers:
    """A slice where that will do, since it picks boards without copying them."""
    first, last = int(boards[0]), int(boards[-1])
    return slice(first, last + 1) if last - first + 1 == len(boards) else boards
