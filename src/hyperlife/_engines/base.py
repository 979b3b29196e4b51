"""What an engine is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple, Protocol

from .._base.machine import Memory
from .._cells import MAX_LISTED, Cells
from .._compiler import Readiness
from .._rules import Rule, Transition, transition_of
from .._space import Space, lengths
from .._stencils import has_stencil

if TYPE_CHECKING:
    from .._stencils.choice import RuleKernels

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
    # For tests and benchmarks: whether kernels hold their rule, or take it as data. If this is
    # given, `auto` takes compiling to be free.
    specialised: bool | None = None

    def __post_init__(self) -> None:
        if not self.phases:
            object.__setattr__(self, "phases", (transition_of(self.rule),))


class Engine(Protocol):
    """Made by `Engine(cells, settings)`.

    Whatever is raised, KeyboardInterrupt and MemoryLimitError included, `cells()` afterwards is
    the whole generation that `elapsed` says. It may also have `expect(generations)`, to hear how
    many more will be asked for, however small the steps.
    """

    @property
    def elapsed(self) -> int:
        """Generations since the engine was made."""

    def advance(self, generations: int) -> None:
        """Go up to `generations` further. Return after about SECONDS_A_CALL, even with none."""

    def population(self) -> int: ...

    def cells(self) -> Cells:
        """A snapshot."""


class SleepingEngine(ABC):
    """What tiles and bricks share: short calls of a kernel that passes over whatever repeats."""

    _source: "RuleKernels"
    _expected = 0
    _skipped = 0  # generations in which all was asleep

    @staticmethod
    def refuses(cells: Cells, settings: Settings, widest: int) -> str | None:
        """In a space that it runs, where a place has so many bits."""
        if not has_stencil(settings.phases[0], settings.space.dimensions):
            return "rules of birth and survival with range 1"
        if cells.bounds and max(lengths(cells.bounds)) > 2**widest:
            return f"patterns up to 2^{widest} cells across"
        return refusal_to_unpack(cells)

    @property
    @abstractmethod
    def elapsed(self) -> int: ...

    def expect(self, generations: int) -> None:
        self._expected = generations

    def advance(self, generations: int) -> None:
        now = started = perf_counter()
        before = self.elapsed
        while self.elapsed - before < generations and now < started + SECONDS_A_CALL / 2:
            self._call(generations - (self.elapsed - before))
            now = perf_counter()
        done = self.elapsed - before
        ahead = finite(max(0, self._expected - done)) / max(1, finite(done))
        self._source.review(now - started, (now - started) * ahead)

    @abstractmethod
    def _call(self, generations: int) -> None:
        """Go up to so many generations on, or make room to."""


class Job(NamedTuple):
    """The figures from which an engine estimates its pace."""

    population: int
    size: tuple[int, ...]  # of the board, or of the cells along an endless axis
    # The generations up to the next look at the cells, and all that are expected.
    jump: int
    horizon: int
    is_fresh: bool = False  # whether no step has shown yet what the cells will do


class EngineKind(NamedTuple):
    """`KIND` in the `__init__` of an engine's folder, which is cheap to import."""

    engine: str  # the name of what makes it, in the folder's `engine.py`
    # None, or what ends "The engine runs only ...". Memory is no reason.
    refuses: Callable[[Cells, Settings], str | None]
    # `auto` judges it by one of these three. About how many seconds a generation takes:
    pace: Callable[[Job, Settings], float] | None = None
    # ... or by running it for a while, because it skips through time where a pattern is regular:
    is_judged_by_trial: bool = False
    # ... or by whether it is far the best for a job, if it can take the cells.
    excels: Callable[[Job, Settings], bool] | None = None
    # How many times its pace a generation may take, if that rests on a guess at what will sleep.
    doubt: float = 1.0
    # Of the kernels without which it cannot run.
    readiness: Callable[[Settings], Readiness] | None = None


def refusal_to_unpack(cells: Cells) -> str | None:
    """For the `refuses` of an engine that stores every cell."""
    return "trees of up to 10^8 cells" if cells.is_tree and cells.population > MAX_LISTED else None


def finite(count: int) -> float:
    """A count that floating point can multiply."""
    return float(min(count, 10**90))
