"""What an engine is."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from .._base.memory import Memory
from .._cells import Cells
from .._rules import Rule, Transition, transition_of
from .._space import Space

SECONDS_A_CALL = 0.1


@dataclass(frozen=True)
class Settings:
    rule: Rule
    space: Space
    threads: int
    memory: Memory
    # What an engine applies in turn, from its own generation 0. B0 on endless space has two, which
    # act on the cells that differ from the background. By default, the rule itself.
    phases: tuple[Transition, ...] = ()

    def __post_init__(self) -> None:
        if not self.phases:
            object.__setattr__(self, "phases", (transition_of(self.rule),))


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


class Job(NamedTuple):
    """The figures from which an engine estimates its pace."""

    population: int
    size: tuple[int, ...]  # of the board, or of the cells along an endless axis
    # The generations up to the next look at the cells, and all that are expected.
    jump: int
    horizon: int


class EngineKind(Protocol):
    """What the `__init__` of an engine's folder offers. It is cheap to import."""

    def refuses(self, cells: Cells, settings: Settings) -> str | None:
        """None, or what ends "The engine runs only ...". Memory is no reason."""

    def pace(self, job: Job, settings: Settings) -> float | None:
        """About how many seconds a generation takes, or None if only a trial can tell."""

    def loading(self, settings: Settings) -> float:
        """About how many seconds it would take to get the engine's kernels."""

    def make(self, cells: Cells, settings: Settings) -> Engine: ...


def finite(count: int) -> float:
    """A count that floating point can multiply."""
    return float(min(count, 10**90))
