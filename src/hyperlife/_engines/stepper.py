"""Runs one engine at a time, and hands the cells over when the policy wants another."""

from dataclasses import dataclass
from functools import partial
from time import perf_counter

from .._cells import Cells
from .._clock import loading_seconds
from .._errors import MemoryLimitError
from .._space import lengths
from . import policy
from .base import Engine, Settings
from .catalogue import ENGINE_NAMES, check_engine, loading_price, make_engine, obstacle

_FIRST_REVIEW = 0.02  # seconds into a stint
_WORK_FOR_EACH_REVIEW = 25  # times as long as the review took


@dataclass(frozen=True)
class _Resting:
    """Holds the cells until there is something to do, so that nothing is loaded in vain."""

    held: Cells
    elapsed: int = 0

    def advance(self, generations: int) -> None:
        """It goes nowhere."""

    def population(self) -> int:
        return self.held.population

    def cells(self) -> Cells:
        return self.held


@dataclass
class _Stint:
    """One engine's turn."""

    name: str | None
    engine: Engine
    first_generation: int
    seconds: float = 0.0
    # When the choice was last reviewed, in the stint's seconds and generations, and for what jump.
    reviewed: tuple[float, int] = (0.0, 0)
    reviewed_jump: int = 0
    next_review: float = _FIRST_REVIEW


class Stepper:
    def __init__(self, cells: Cells, generation: int, settings: Settings, requested: str) -> None:
        check_engine(requested, cells, settings.space)
        self.requested = requested
        self.running = requested  # until an engine has taken a step, and then that engine
        # Stepping time, which leaves out loading and compiling kernels.
        self.seconds = 0.0
        self._settings = settings
        self._stint = _Stint(None, _Resting(cells), generation)
        self._expected_until = generation
        self._too_large: dict[str | None, str] = {}  # the engines that ran out of memory, and how
        self._failed_trial = 0.0

    @property
    def generation(self) -> int:
        return self._stint.first_generation + self._stint.engine.elapsed

    def population(self) -> int:
        return self._stint.engine.population()

    def cells(self) -> Cells:
        return self._stint.engine.cells()

    def expect(self, generations: int) -> None:
        """Say that this many more generations will be asked for, however small the steps."""
        self._expected_until = self.generation + generations

    def advance(self, generations: int) -> None:
        """Go up to `generations` further, for about a tenth of a second."""
        started = _stepping_clock()
        try:
            if self._needs_choice(generations):
                self._choose(generations)
            self._run(generations)
        except MemoryLimitError as error:
            self._rule_out(error)
        finally:
            self.seconds += _stepping_clock() - started

    def _rule_out(self, error: MemoryLimitError) -> None:
        """Another engine may hold the same cells in less, but none does better than symmetry."""
        name = self._stint.name
        self._too_large[name] = str(error)
        if self.requested != "auto" or name == "symmetric" or not self._candidates(self.cells()):
            reasons, self._too_large = self._too_large, {}
            raise MemoryLimitError(reasons.get(self.running, str(error))) from None

    def _run(self, generations: int) -> None:
        stint = self._stint
        started = _stepping_clock()
        if expect := getattr(stint.engine, "expect", None):
            expect(max(generations, self._expected_until - self.generation))
        stint.engine.advance(generations)
        stint.seconds += _stepping_clock() - started
        if stint.name and stint.engine.elapsed:
            self.running = stint.name

    def _needs_choice(self, jump: int) -> bool:
        stint = self._stint
        if isinstance(stint.engine, _Resting) or stint.name in self._too_large:
            return True
        is_open = self.requested == "auto" and stint.name != "symmetric"
        return is_open and (stint.seconds > stint.next_review or jump > 8 * stint.reviewed_jump)

    def _choose(self, jump: int) -> None:
        started = _stepping_clock()
        cells = self.cells()
        name = self.requested
        if name == "auto":
            name = policy.choose(self._situation(cells, jump))
        if name != self._stint.name or isinstance(self._stint.engine, _Resting):
            self._hand_over(name, cells)
        stint = self._stint
        wait = max(_FIRST_REVIEW, _WORK_FOR_EACH_REVIEW * (_stepping_clock() - started))
        stint.next_review = stint.seconds + max(wait, stint.seconds / 2)
        stint.reviewed, stint.reviewed_jump = (stint.seconds, stint.engine.elapsed), jump

    def _hand_over(self, name: str, cells: Cells) -> None:
        if self._stint.name == "hashlife":
            self._failed_trial = self._stint.seconds
        # The old engine goes first, so that the two never hold memory together.
        self._stint = _Stint(name, _Resting(cells), self.generation)
        self._stint.engine = make_engine(name, cells, self._settings)

    def _candidates(self, cells: Cells) -> frozenset[str]:
        space = self._settings.space
        names = set(ENGINE_NAMES) - {"auto"} - set(self._too_large)
        if space.size is not None or space.dimensions <= 2:
            names.discard("symmetric")
        return frozenset(name for name in names if not obstacle(name, cells, space))

    def _situation(self, cells: Cells, jump: int) -> policy.Situation:
        stint, space = self._stint, self._settings.space
        # HashLife's generations come in lumps, so only its whole stint shows its pace.
        since = (0.0, 0) if stint.name == "hashlife" else stint.reviewed
        seconds = stint.seconds - since[0]
        generations = min(max(1, stint.engine.elapsed - since[1]), 10**90)
        return policy.Situation(
            engines=self._candidates(cells),
            population=cells.population,
            size=space.size or lengths(cells.bounds or (range(1),) * space.dimensions),
            jump=jump,
            horizon=max(jump, self._expected_until - self.generation, self._small_steps_so_far()),
            loading=partial(loading_price, settings=self._settings),
            threads=self._settings.threads,
            is_tree=cells.is_tree,
            running=stint.name,
            stint=stint.seconds,
            pace=seconds / generations if seconds else None,
            failed_trial=self._failed_trial,
        )

    def _small_steps_so_far(self) -> int:
        """A caller who keeps asking for a little more will likely go on as long again."""
        return self._stint.engine.elapsed if self._stint.name != "hashlife" else 0


def _stepping_clock() -> float:
    return perf_counter() - loading_seconds()
