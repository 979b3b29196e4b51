"""Runs one engine at a time, and hands the cells over when the policy wants another."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from time import perf_counter
from typing import NamedTuple, NoReturn

from ..._base.clock import loading, loading_seconds
from ..._base.errors import BadValueError, HyperlifeError, KernelError, MemoryLimitError
from ..._base.processors import default_threads
from ..._cells import Cells
from ..._space import lengths
from ..base import Engine, Job, Settings
from ..catalogue import ENGINES, Candidates, check_engine, kind_of
from ..light.engine import LightEngine, OutgrownError
from . import policy
from .background import Background

_FIRST_REVIEW = 0.02  # seconds into a stint
_WORK_FOR_EACH_REVIEW = 25  # times as long as the review took
_SIMILAR_STEPS = 16  # steps within this factor of each other say the same about the run

# Over the whole process, so that many short runs add up to a reason to load kernels.
_seconds_in_numpy: defaultdict[Hashable, float] = defaultdict(float)


class _Resting:
    """Holds the cells until there is something to do, so that nothing is loaded in vain."""

    elapsed = 0

    def __init__(self, held: Cells) -> None:
        self.held = held

    def advance(self, generations: int) -> None:
        """It goes nowhere."""

    def population(self) -> int:
        return self.held.population

    def cells(self) -> Cells:
        return self.held


class _Mark(NamedTuple):
    """A point in a stint."""

    seconds: float = 0.0
    generations: int = 0


class _Stint:
    """One engine's turn."""

    seconds = next_review = 0.0
    # Since when the caller's steps have been about as long as now, and the choice's last review.
    steady_since = reviewed = _Mark()

    def __init__(self, name: str | None, engine: Engine, first_generation: int) -> None:
        self.name, self.engine, self.first_generation = name, engine, first_generation

    @property
    def now(self) -> _Mark:
        return _Mark(self.seconds, self.engine.elapsed)

    def pace(self) -> float | None:
        """Recent seconds a generation. HashLife's come in lumps, so it is given a longer view."""
        since = self.steady_since if self.name == "hashlife" else self.reviewed
        generations = min(max(1, self.engine.elapsed - since.generations), 10**90)
        return (self.seconds - since.seconds) / generations or None


class Stepper:
    def __init__(
        self, cells: Cells, generation: int, settings: Settings, requested: str, background: int = 0
    ) -> None:
        self._background = None
        if background or (settings.phases[0].has_b0 and not settings.space.board):
            self._background = Background(settings, background, generation)
        self.requested = requested
        self.running = requested  # until an engine has taken a step, and then that engine
        # Stepping time, which leaves out loading and compiling kernels.
        self.seconds = 0.0
        self._plain_settings = settings
        self._stint = _Stint(None, _Resting(cells), generation)
        self._may_be_light = requested == "auto" and not self._background
        if requested != "auto":
            check_engine(requested, cells, self._settings)
        self._expected_until = generation
        self._failed: dict[str | None, HyperlifeError] = {}  # the engines that gave up, and why
        self._failed_trial = 0.0
        self._tile_surprise = 1.0
        # The step in hand, and the length that the caller's steps have lately had.
        self._step = range(generation, generation)
        self._usual_length = 0

    @property
    def generation(self) -> int:
        return self._stint.first_generation + self._stint.engine.elapsed

    @property
    def background(self) -> int:
        return self._background.state_at(self.generation) if self._background else 0

    @property
    def _settings(self) -> Settings:
        """For an engine that would start now."""
        if self._background:
            return self._background.settings_at(self.generation)
        return self._plain_settings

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
            if self._may_be_light:
                self._advance_lightly(generations)
                return
            if self.generation + generations != self._step.stop:
                self._begin_step(generations)
            if self._background and self._background.is_lead_in(self._stint.first_generation):
                generations = self._lead_in(generations)
            if self._needs_choice():
                self._choose(generations)
            self._run(generations)
        except (MemoryLimitError, KernelError) as error:
            self._rule_out(error)
        finally:
            self.seconds += _stepping_clock() - started

    def _advance_lightly(self, generations: int) -> None:
        """The light path needs no reviews: it says itself when it has been outgrown."""
        stint = self._stint
        try:
            if stint.name is None:
                engine = LightEngine(stint.engine.cells(), self._plain_settings)
                self._stint = stint = _Stint("light", engine, stint.first_generation)
                self.running = "light"
            stint.engine.advance(generations)
        except OutgrownError:
            self._stint = _Stint(None, _Resting(self.cells()), self.generation)
            self._may_be_light = False

    def _lead_in(self, generations: int) -> int:
        """A first generation with a rule of its own has an engine of its own."""
        if not self._stint.engine.elapsed:
            return 1
        self._stint = _Stint(None, _Resting(self.cells()), self.generation)
        return generations

    def _begin_step(self, length: int) -> None:
        """Steps of another length may call for another engine, whatever was measured before."""
        stint, usual = self._stint, self._usual_length
        self._step = range(self.generation, self.generation + length)
        is_longer = length > _SIMILAR_STEPS * usual
        if is_longer or length * _SIMILAR_STEPS < usual:
            self._usual_length, stint.steady_since = length, stint.now
            stint.next_review = stint.seconds + (0 if is_longer else _FIRST_REVIEW)
            if is_longer:
                self._failed_trial = 0.0

    def _rule_out(self, error: HyperlifeError) -> None:
        """Another engine may need less memory, or no kernel. If none does, blame the best one."""
        self._failed[self._stint.name] = error.with_traceback(None)
        if self.requested != "auto" or not self._candidates(self.cells()):
            reasons, self._failed = self._failed, {}
            self._stint.next_review = 0.0
            raise reasons.get(self.running, next(iter(reasons.values()))) from None

    def _run(self, generations: int) -> None:
        stint = self._stint
        started = _stepping_clock()
        if expect := getattr(stint.engine, "expect", None):
            expect(max(generations, self._expected_until - self.generation))
        try:
            stint.engine.advance(generations)
        finally:
            stint.seconds += (seconds := _stepping_clock() - started)
            if stint.name in policy.READY:
                _seconds_in_numpy[self._kind_of_work()] += seconds
            if stint.name and stint.engine.elapsed:
                self.running = stint.name

    def _needs_choice(self) -> bool:
        stint = self._stint
        if isinstance(stint.engine, _Resting) or stint.name in self._failed:
            return True
        is_open = self.requested == "auto" and stint.name != "symmetric"
        return is_open and stint.seconds >= stint.next_review

    def _choose(self, jump: int) -> None:
        started = _stepping_clock()
        cells = self.cells()
        name = self.requested
        if name == "auto":
            situation = self._situation(cells, jump)
            if not any(name in situation.engines for name in ENGINES):
                self._refuse(cells)
            name = policy.choose(situation)
            self._tile_surprise = policy.tile_surprise(situation)
        if name != self._stint.name or isinstance(self._stint.engine, _Resting):
            self._hand_over(name, cells)
        stint = self._stint
        wait = max(_FIRST_REVIEW, _WORK_FOR_EACH_REVIEW * (_stepping_clock() - started))
        stint.next_review = stint.seconds + max(wait, self._steady_seconds() / 2)
        stint.reviewed = stint.now

    def _refuse(self, cells: Cells) -> NoReturn:
        settings = self._settings
        raise BadValueError(
            f"No engine runs this pattern under {settings.phases[0].family} on "
            f"{settings.space.name}. The general one runs only "
            f"{kind_of('general').refuses(cells, settings) or 'what fits in memory'}."
        )

    def _hand_over(self, name: str, cells: Cells) -> None:
        if self._stint.name == "hashlife":
            self._failed_trial = self._steady_seconds()
        # The old engine goes first, so that the two never hold memory together.
        self._stint = _Stint(name, _Resting(cells), self.generation)
        self._stint.engine = kind_of(name).make(cells, self._settings)

    def _candidates(self, cells: Cells) -> Candidates:
        space = self._settings.space
        names = set(ENGINES) - set(self._failed)
        if space.size is not None or space.dimensions <= 2:
            names.discard("symmetric")
        return Candidates(names, cells, self._settings)

    def _situation(self, cells: Cells, jump: int) -> policy.Situation:
        stint, space = self._stint, self._settings.space
        # A caller who keeps asking for a little more will likely go on as long again.
        earlier_steps = self._step.start - stint.first_generation - stint.steady_since.generations
        job = Job(
            population=cells.population,
            size=lengths(space.frame(cells.bounds or (range(1),) * space.dimensions)),
            jump=jump,
            horizon=max(jump, self._expected_until - self.generation, earlier_steps),
        )
        settings = self._settings
        if settings.threads > 1:  # those past the cores gain nothing
            settings = replace(settings, threads=min(settings.threads, default_threads()))
        return policy.Situation(
            self._candidates(cells),
            *job,
            loading=self._loading_price,
            estimate=lambda name: kind_of(name).pace(job, settings) or 0.0,
            is_tree=cells.is_tree,
            running=stint.name,
            stint=self._steady_seconds(),
            pace=stint.pace(),
            failed_trial=self._failed_trial,
            tile_surprise=self._tile_surprise,
            earlier_in_numpy=_seconds_in_numpy[self._kind_of_work()],
        )

    def _kind_of_work(self) -> Hashable:
        """Runs that are alike in this are served by the same kernels."""
        rule, space = self._plain_settings.phases[0], self._plain_settings.space
        return type(rule), rule.neighbourhood, rule.states, space.dimensions, space.edges

    def _loading_price(self, name: str) -> float:
        with loading():
            return kind_of(name).loading(self._settings)

    def _steady_seconds(self) -> float:
        return self._stint.seconds - self._stint.steady_since.seconds


def _stepping_clock() -> float:
    return perf_counter() - loading_seconds()
