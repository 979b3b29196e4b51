"""What an engine is."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from .._cells import Cells
from .._memory import Memory
from .._rule import Rule
from .._space import Space

SECONDS_A_CALL = 0.1


@dataclass(frozen=True)
class Settings:
    rule: Rule
    space: Space
    threads: int
    memory: Memory


class Engine(Protocol):
    """Made by `Engine(cells, settings)`.

    Whatever is raised, KeyboardInterrupt and MemoryLimitError included, `cells()` afterwards is
    the whole generation that `elapsed` says.
    """

    @property
    def elapsed(self) -> int:
        """Generations since the engine was made."""

    def advance(self, generations: int) -> None:
        """Go up to `generations` further. Return after about SECONDS_A_CALL, even with none."""

    def population(self) -> int: ...

    def cells(self) -> Cells:
        """A snapshot."""


def default_threads() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back until a short change of several parts is complete."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    held = []
    signal.signal(signal.SIGINT, lambda *arguments: held.append(arguments))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if held:
            handler(*held[0])
