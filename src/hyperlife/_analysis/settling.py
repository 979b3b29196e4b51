"""Runs a universe until it settles, and finds the generation at which it did."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from .._api.simulation import without_marks
from .._api.universe import Universe, inside
from .._base.arguments import Progress
from .._base.errors import MemoryLimitError
from .._base.lazy import cached_property
from .._cells import place
from .._document import Document
from .._rules import transition_of
from .._space import Cell
from .automaton import Automaton, automaton_of
from .clusters import Ash, CellRows, cells_of, foresee, frame_of
from .growth import GrowthSource, prove_growth

_SHORTEST_WATCH = 32
_SHORTEST_FLIGHT = 256
_LONGEST_LAST_WATCH = 4096
_LONGEST_WATCH_OF_GROWTH = 256
_LONGEST_WATCH_OF_GAINS = 2600
_CELLS_A_PROOF = 2**21
_BYTES_A_WATCHED_CELL = 64


@dataclass
class Run:
    """A universe that is run, and the earlier generations that it can be run from again."""

    universe: Universe
    limit: int
    max_population: int
    progress: Progress
    marks: list[Document] = field(default_factory=list)
    # From a generation, so many more in which ships only fly towards what they will meet.
    flights: dict[int, int] = field(default_factory=dict)

    @property
    def exploded(self) -> bool:
        return self.universe.population > self.max_population

    @cached_property
    def automaton(self) -> Automaton:
        return automaton_in(self.universe)

    def settle(self, *, or_grow: bool = True) -> Ash | list[GrowthSource] | None:
        """The ash, or what grows; None past the limit or the largest population. Space is infinite.

        Between leaps, the population is watched for ever longer. When it repeats, so may the cells.
        When its gains do, there may be a gun or a puffer.
        """
        universe = self.universe
        start = universe.generation
        failures, tries, peak, mean = 0, 0, universe.population, 0.0
        while True:
            self.marks.append(inside(universe).document())
            age = universe.generation - start
            is_last = age >= self.limit
            age -= sum(self.flights.values())
            flight, watch = 0, _SHORTEST_WATCH + age // 8
            if is_last:
                watch = max(watch, min(2 * self.limit, _LONGEST_LAST_WATCH))
            if universe.population > peak:
                watch = min(watch, _LONGEST_WATCH_OF_GAINS if or_grow else _LONGEST_WATCH_OF_GROWTH)
            populations = list(self._generations(watch))
            if self.exploded:
                return None
            peak = max(peak, *populations)
            period = _period(populations)
            # Objects of many periods may take ages to repeat together, but their mean is steady.
            # A replicator's only seems so, because it swings by more than its mean.
            before, mean, swing = mean, float(np.mean(populations)), np.std(populations)
            is_steady = 4 * abs(mean - before) < swing < mean
            may_grow = or_grow and not period and universe.generation <= start + self.limit
            if may_grow and (lap := _period_of_growth(populations)):
                if sources := self._prove_growth(lap, min(watch // 8, _SHORTEST_WATCH << tries)):
                    return sources
                tries += 1
            elif period or is_steady:
                # The population's period may be a fraction of the cells', so failures ask for more.
                least = 4 * (period or _SHORTEST_WATCH // 2)
                affordable = _CELLS_A_PROOF // max(1, universe.population)
                wanted = min(watch if is_last else least << failures, affordable)
                if isinstance(found := self._foresee(min(watch, max(least, wanted))), Ash):
                    return found
                flight = found
                failures += 1
            if is_last or self.exploded:
                return None
            left = max(0, start + self.limit - universe.generation)
            if min(flight, left) > max(age, _SHORTEST_FLIGHT):
                self.flights[universe.generation] = min(flight, left)
            leap = self.flights.get(universe.generation, min(age // 4, left))
            universe.step(leap, progress=self.progress)

    def first_settled(self, ash: Ash) -> Universe:
        """The universe at the generation from which on it is just the ash."""
        sizes: dict[int, np.ndarray] = {}
        for cluster in ash.clusters:
            phases = np.roll(
                list(map(len, cluster.frames[:-1])), cluster.generation % cluster.period
            )
            sizes[cluster.period] = sizes.get(cluster.period, 0) + phases

        def matches(document: Document) -> bool:
            cells, generation = document.cells, document.generation
            if not ash.clusters:
                return not cells.population
            return cells.same_as(ash.at(generation))

        unsettled = (mark for mark in reversed(self.marks) if not matches(mark))
        universe = self.again(next(unsettled, self.marks[0]))
        first = None
        while True:
            generation = universe.generation
            expected = sum(int(phases[generation % period]) for period, phases in sizes.items())
            if universe.population != expected or not matches(now := inside(universe).document()):
                first = None
            else:
                first = first or now
                # Until then the clusters might yet have met, had they existed.
                if generation >= ash.apart_from:
                    return self.again(first)
            stop = min([self.universe.generation, *(at for at in self.flights if at > generation)])
            inside(universe).stepper.expect(stop - generation)
            universe.step(self.flights.get(generation, 1))

    def cycle(self) -> tuple[Universe, int, Cell] | None:
        """On a board or a tube: the first generation to come back, how soon and how far on."""
        universe = self.universe
        self.marks.append(inside(universe).document())
        for doubling in count():
            mark = inside(universe).document()  # Brent's way
            for period, _ in enumerate(self._generations(min(2**doubling, self.limit + 1))):
                if period and (shift := _shift(mark, universe)):
                    return self._first_to_return(period), period, shift
            if self.exploded or 2**doubling > 2 * self.limit:
                break
        return None

    def at(self, generation: int) -> Universe:
        """The universe as it was."""
        universe = self.again(next(m for m in self.marks[::-1] if m.generation <= generation))
        universe.step(generation - universe.generation)
        return universe

    def again(self, mark: Document) -> Universe:
        """Another universe, with this one's engine and limits."""
        return inside(self.universe).again(mark)

    def _first_to_return(self, period: int) -> Universe:
        behind, ahead = self.again(self.marks[0]), self.again(self.marks[0])
        ahead.step(period)
        while behind.population != ahead.population or not _shift(inside(behind).document(), ahead):
            for universe in (behind, ahead):
                inside(universe).stepper.expect(self.universe.generation - universe.generation)
                universe.step()
        return behind

    def after(self, frame: CellRows, generations: int) -> CellRows:
        universe = self.again(replace(self.marks[-1], cells=cells_of(frame)))
        universe.step(generations, progress=lambda _: self.progress(self.universe.generation))
        return frame_of(inside(universe).stepper.cells())

    def film(self, frame: CellRows, generations: int) -> list[CellRows]:
        universe = self.again(replace(self.marks[-1], cells=cells_of(frame)))
        now = self.universe.generation
        alone = replace(self, universe=universe, progress=lambda _: self.progress(now))
        return alone._frames(generations)

    def _foresee(self, generations: int) -> Ash | int:
        if (
            self.automaton.background_period > 1
            and (inside(self.universe).document().background + generations) % 2
        ):
            generations += 1  # codes show the phases with a dead background
        frames = self._frames(generations)
        return 0 if self.exploded else foresee(frames, self.universe.generation, self.automaton)

    def _prove_growth(self, lap: int, watch: int) -> list[GrowthSource] | None:
        if self.automaton.background_period > 1:
            return None
        self.marks.append(inside(self.universe).document())
        try:
            return prove_growth(frame_of(self.marks[-1].cells), lap, watch, self, self.automaton)
        except MemoryLimitError:  # the run itself may still fit
            return None

    def _frames(self, generations: int) -> list[CellRows]:
        universe = self.universe
        each = _BYTES_A_WATCHED_CELL + 24 * universe.dimensions
        inside(universe).settings.memory.require(
            generations * universe.population * each, "Watching the pattern repeat"
        )
        return [frame_of(inside(universe).stepper.cells()) for _ in self._generations(generations)]

    def _generations(self, generations: int) -> Iterator[int]:
        """Stop at this generation and each of the next with its population, until it explodes."""
        for done in range(generations + 1):
            if done:
                inside(self.universe).stepper.expect(generations - done + 1)
                self.universe.step(progress=self.progress)
            yield (population := self.universe.population)
            if population > self.max_population:
                return


def without_trails(universe: Universe) -> Universe:
    """Under History and Super, the live cells alone under the base rule, unless there are walls."""
    if not transition_of(universe.rule).has_trails:
        return universe
    return inside(universe).again(without_marks(inside(universe).document()))


def automaton_in(universe: Universe) -> Automaton:
    phases = inside(universe).settings.phases
    return automaton_of(phases[-1], universe.dimensions, len(phases))


def _shift(before: Document, universe: Universe) -> Cell | None:
    """How far the cells have moved along the endless axes, if that is all that has changed."""
    if universe.population != before.cells.population:
        return None
    now = inside(universe).document()
    shift = (0,) * universe.dimensions
    if before.cells.bounds and now.cells.bounds and now.size and None in now.size:
        axes = zip(before.cells.bounds, now.cells.bounds, now.size, strict=True)
        shift = tuple(0 if side else new.start - old.start for old, new, side in axes)
    is_same = now.background == before.background and now.cells.same_as(place(before.cells, shift))
    return shift if is_same else None


def _period(populations: Sequence[int]) -> int | None:
    """The least period with which the later part of a series repeats."""
    series = np.array(populations)
    for period in range(1, len(series) // 2 + 1):
        if series[-1] == series[-1 - period]:
            tail = series[-max(2 * period, len(series) // 2) :]
            if np.array_equal(tail[period:], tail[:-period]):
                return period
    return None


def _period_of_growth(populations: Sequence[int]) -> int | None:
    """The least period over which the later part of a series rises, as it did the period before.

    The rise need not be the same in each phase, since a new ship's population is not.
    """
    series = np.array(populations)
    for period in range(1, 2 * len(series) // 5 + 1):
        first, second, third = populations[-1 - 2 * period :: period]
        if third - second == second - first > 0:
            rises = (series[period:] - series[:-period])[-max(2 * period, len(series) // 3) :]
            if np.array_equal(rises[period:], rises[:-period]):
                return period
    return None
