"""Runs one engine at a time, hands the cells over when another is wanted, and skips repeats."""

import math
from dataclasses import replace

from ..._base.errors import HyperlifeError, KernelError, MemoryLimitError
from ..._base.lazy import cached_property, working_clock
from ..._cells import Cells
from ..._rules import Transition
from ..._space import lengths
from .. import check_engine, kind_of, make
from ..base import SECONDS_A_CALL, Engine, Job, Settings, finite
from ..light.engine import LightEngine, OutgrownError
from .chooser import Chooser, Headway, Running, pace_ahead
from .repeats import Repeats

_FIRST_REVIEW = 0.02  # seconds into an engine's run
_WORK_FOR_EACH_REVIEW = 25  # times as long as the review took
_SIMILAR_STEPS = 16  # steps within this factor of each other say the same about the run
_WORTH_MOVING = 256  # generations of a ship; fewer are stepped sooner than an engine is made


class _Background:
    """B0 on endless space, where engines see only the cells that differ from all the far ones.

    The state of those may change once for good, or alternate.
    """

    def __init__(self, settings: Settings, state: int, generation: int) -> None:
        self._start = generation
        rule, dimensions = settings.phases[0], settings.space.dimensions
        # Three generations show the whole course: the first, and the two that then take turns.
        self._states = [state]
        steps = []
        for _ in range(3):
            before = self._states[-1]
            plain = rule.inverted(before, 0, dimensions)
            assert plain is not None
            self._states.append(after := int(plain.has_b0))
            steps.append(rule.inverted(before, after, dimensions) or plain)
        first, second, third = steps
        is_steady = self._states[1] == self._states[2]
        turns = [(second,), (second,)] if is_steady else [(second, third), (third, second)]
        # A background that changes for good does so in a step with a rule of its own.
        self._has_lead_in = is_steady and state != self._states[1]
        self._phases = [(first,) if self._has_lead_in else turns[1], *turns]

    def state_at(self, generation: int) -> int:
        return self._states[self._place(generation)]

    def phases_at(self, generation: int) -> tuple[Transition, ...]:
        """For an engine that starts at this generation."""
        return self._phases[self._place(generation)]

    def is_lead_in(self, generation: int) -> bool:
        return self._has_lead_in and generation == self._start

    def _place(self, generation: int) -> int:
        age = generation - self._start
        return age and 2 - age % 2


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


class _EngineRun:
    """One engine's part of the run, from when it takes the cells to when it hands them on."""

    seconds = next_review = 0.0
    # Since when the caller's steps have been about as long as now, and the choice's last review.
    steady_since = reviewed = Headway()
    last_pace: float | None = None  # of the engine's last call
    skips = False  # whether the engine skips through time by itself

    def __init__(self, name: str | None, engine: Engine, first_generation: int) -> None:
        self.name, self.engine, self.first_generation = name, engine, first_generation

    @property
    def now(self) -> Headway:
        return Headway(self.seconds, self.engine.elapsed)

    def running(self, horizon: int) -> Running:
        """The generations of an engine that skips come in lumps, so it is given a longer view."""
        steady, recent = self.now.since(self.steady_since), self.now.since(self.reviewed)
        if self.skips:
            pace = pace_ahead(self.reviewed.since(self.steady_since), steady, horizon)
        else:
            pace = recent.seconds / finite(max(1, recent.generations))
        return Running(self.name, steady.seconds, pace or None)


class Stepper:
    _repeats: Repeats | None = None

    def __init__(
        self, cells: Cells, generation: int, settings: Settings, requested: str, background: int = 0
    ) -> None:
        self._background = None
        if background or (settings.phases[0].has_b0 and not settings.space.board):
            self._background = _Background(settings, background, generation)
        self.settings, self.requested = settings, requested
        self.running = requested  # until an engine has taken a step, and then that engine
        # Stepping time, which leaves out loading and compiling kernels.
        self.seconds = 0.0
        self._current = _EngineRun(None, _Resting(cells), generation)
        self._may_be_light = requested == "auto" and not self._background
        if requested != "auto":
            check_engine(requested, cells, self._settings_now())
        self._expected_until = generation
        # The step in hand, and the length that the caller's steps have lately had.
        self._step = range(generation, generation)
        self._usual_length = 0

    @property
    def generation(self) -> int:
        return self._current.first_generation + self._current.engine.elapsed

    @property
    def background(self) -> int:
        return self._background.state_at(self.generation) if self._background else 0

    def population(self) -> int:
        return self._current.engine.population()

    def cells(self) -> Cells:
        return self._current.engine.cells()

    def expect(self, generations: int) -> None:
        """Say that this many more generations will be asked for, however small the steps."""
        self._expected_until = self.generation + generations

    def advance(self, generations: int) -> None:
        """Go up to `generations` further, for about a tenth of a second."""
        started = working_clock()
        try:
            if self._may_be_light:
                self._advance_lightly(generations)
                return
            goal = self.generation + generations
            if goal != self._step.stop:
                self._begin_step(generations)
            if self._background and self._background.is_lead_in(self._current.first_generation):
                goal = self._lead_in(goal)
            if self._repeats and self._repeats.period:
                self._skip_repeats(self._repeats, goal)
            if self.generation < goal:
                if self._needs_choice():
                    self._choose(goal - self.generation)
                self._run(goal)
        except (MemoryLimitError, KernelError) as error:
            self._rule_out(error)
        finally:
            self.seconds += working_clock() - started

    @cached_property
    def _chooser(self) -> Chooser:
        return Chooser(self.settings)

    def _settings_now(self) -> Settings:
        """For an engine that would start now."""
        if self._background:
            return replace(self.settings, phases=self._background.phases_at(self.generation))
        return self.settings

    def _rest(self, cells: Cells, skipped: int = 0) -> None:
        self._current = _EngineRun(None, _Resting(cells), self.generation + skipped)

    def _advance_lightly(self, generations: int) -> None:
        """The light path needs no reviews: it says itself when it has been outgrown."""
        before = self._current
        try:
            if before.name is None:
                engine = LightEngine(before.engine.cells(), self.settings)
                self._current = _EngineRun("light", engine, before.first_generation)
                self.running = "light"
            self._current.engine.advance(generations)
        except OutgrownError:
            # Cells that have not moved are quickest to take in the form that they came in.
            self._rest(self.cells() if self._current.engine.elapsed else before.engine.cells())
            self._may_be_light = False

    def _lead_in(self, goal: int) -> int:
        """A first generation with a rule of its own has an engine of its own."""
        if not self._current.engine.elapsed:
            return self.generation + 1
        self._rest(self.cells())
        return goal

    def _begin_step(self, length: int) -> None:
        """Steps of another length may call for another engine, whatever was measured before."""
        current, usual = self._current, self._usual_length
        self._step = range(self.generation, self.generation + length)
        is_longer = length > _SIMILAR_STEPS * usual
        if is_longer or length * _SIMILAR_STEPS < usual:
            self._usual_length, current.steady_since = length, current.now
            current.next_review = current.seconds + (0 if is_longer else _FIRST_REVIEW)
            if is_longer:
                self._chooser.failed_trial = Running()

    def _skip_repeats(self, repeats: Repeats, goal: int) -> None:
        turns = (goal - self.generation) // repeats.period
        skipped = turns * repeats.period
        if not any(repeats.shift):
            self._current.first_generation += skipped
        elif skipped >= _WORTH_MOVING:
            self._rest(repeats.moved(self.cells(), turns), skipped)

    def _rule_out(self, error: HyperlifeError) -> None:
        """Another engine may need less memory, or no kernel. If none does, blame the best one."""
        chooser = self._chooser
        chooser.failed[self._current.name] = error.with_traceback(None)
        if self.requested != "auto" or not chooser.takers(self.cells(), self._settings_now()):
            reasons, chooser.failed = chooser.failed, {}
            self._current.next_review = 0.0
            raise reasons.get(self.running, next(iter(reasons.values()))) from None

    def _run(self, goal: int) -> None:
        """Step, and stop now and then to look for a repeat."""
        current, repeats = self._current, self._repeats
        assert repeats
        deadline = current.seconds + SECONDS_A_CALL / 2
        while (now := self.generation) < goal and current.seconds < deadline:
            expected = max(goal, self._expected_until) - now
            # A caller who has come a long way in small steps may well go on as long again.
            ahead = max(expected, current.engine.elapsed) if goal - self._step.start > 1 else 0
            look = None if current.skips else repeats.next_look(now, ahead, current.last_pace)
            most = min(goal, look or goal) - now
            # A run that may be about to repeat gives no grounds to compile.
            self._call(most, most if repeats.is_eager or repeats.period else expected)
            if self.generation == look:
                repeats.look(self.cells, self.generation)
            if self.generation < now + most or repeats.period:
                break

    def _call(self, generations: int, expected: int) -> None:
        current = self._current
        engine, before, started = current.engine, current.engine.elapsed, working_clock()
        if expect := getattr(engine, "expect", None):
            expect(expected)
        try:
            engine.advance(generations)
        finally:
            current.seconds += (seconds := working_clock() - started)
            current.last_pace = seconds / finite(max(1, engine.elapsed - before))
            if self.requested == "auto":
                self._chooser.note(current.name, seconds)
            if current.name and engine.elapsed:
                self.running = current.name

    def _needs_choice(self) -> bool:
        current = self._current
        if isinstance(current.engine, _Resting):
            return True
        is_due = current.seconds >= current.next_review or current.name in self._chooser.failed
        return is_due and self.requested == "auto"

    def _choose(self, jump: int) -> None:
        started = working_clock()
        cells, settings, name = self.cells(), self._settings_now(), self.requested
        self._repeats = self._repeats or Repeats(self.settings, cells.population)
        if name == "auto":
            job = self._job(cells, jump)
            name = self._chooser.choose(cells, settings, job, self._current.running(job.horizon))
        wait = max(_FIRST_REVIEW, _WORK_FOR_EACH_REVIEW * (working_clock() - started))
        if name != self._current.name or isinstance(self._current.engine, _Resting):
            wait = _FIRST_REVIEW  # it was chosen on an estimate
            # The old engine goes first, so that the two never hold memory together.
            self._current = _EngineRun(name, _Resting(cells), self.generation)
            self._current.engine = make(name, cells, settings)
            self._current.skips = kind_of(name).is_judged_by_trial
        current = self._current
        steady = current.now.since(current.steady_since)
        wait = math.inf if kind_of(name).excels else max(wait, steady.seconds / 2)
        current.next_review, current.reviewed = current.seconds + wait, current.now

    def _job(self, cells: Cells, jump: int) -> Job:
        current, space = self._current, self.settings.space
        # A caller who keeps asking for a little more will likely go on as long again.
        earlier_steps = (
            self._step.start - current.first_generation - current.steady_since.generations
        )
        return Job(
            population=cells.population,
            size=lengths(
                space.board or space.frame(cells.bounds or (range(1),) * space.dimensions)
            ),
            jump=jump,
            horizon=max(jump, self._expected_until - self.generation, earlier_steps),
            is_fresh=current.name is None,
        )
