"""Runs a universe until it settles, and finds the generation at which it did."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from ..._document import Document
from ..._universe import Universe, inside
from .clusters import Ash, prove

Progress = Callable[[int], object]

_SHORTEST_WATCH = 32
_LONGEST_LAST_WATCH = 4096
_LONGEST_WATCH_OF_GROWTH = 256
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

    @property
    def exploded(self) -> bool:
        return self.universe.population > self.max_population

    def settle(self) -> Ash | None:
        """The ash, or None past the limit or the largest population. The space is infinite.

        Between leaps, the population is watched for ever longer. When it repeats, so may the cells.
        """
        universe = self.universe
        start = universe.generation
        failures, peak, mean = 0, universe.population, 0.0
        while True:
            self.marks.append(inside(universe).document())
            age = universe.generation - start
            is_last = age >= self.limit
            watch = _SHORTEST_WATCH + age // 8
            if is_last:
                watch = max(watch, min(2 * self.limit, _LONGEST_LAST_WATCH))
            if universe.population > peak:
                watch = min(watch, _LONGEST_WATCH_OF_GROWTH)
            populations = [universe.population for _ in self._generations(watch)]
            if self.exploded:
                return None
            peak = max(peak, *populations)
            period = _period(populations)
            # Objects of many periods may take ages to repeat together, but their mean is steady.
            is_steady = abs(np.mean(populations) - mean) < np.std(populations) / 4
            mean = float(np.mean(populations))
            if period or is_steady:
                # The population's period may be a fraction of the cells', so failures ask for more.
                least = 4 * (period or _SHORTEST_WATCH // 2)
                affordable = _CELLS_A_PROOF // max(1, universe.population)
                wanted = min(watch if is_last else least << failures, affordable)
                if ash := self._prove(min(watch, max(least, wanted))):
                    return ash
                failures += 1
            if is_last or self.exploded:
                return None
            left = max(0, start + self.limit - universe.generation)
            universe.step(min(age // 4, left), progress=self.progress)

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
            inside(universe).stepper.expect(self.universe.generation - generation)
            universe.step()

    def cycle(self) -> tuple[Universe, int] | None:
        """On a board: the first generation that comes back, and after how long (Brent's way)."""
        universe = self.universe
        self.marks.append(inside(universe).document())
        for doubling in count():
            mark = universe.pattern
            for period in self._generations(min(2**doubling, self.limit + 1)):
                if period and universe.population == mark.population and universe.pattern == mark:
                    return self._first_to_return(period), period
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
        while behind.population != ahead.population or behind.pattern != ahead.pattern:
            for universe in (behind, ahead):
                inside(universe).stepper.expect(self.universe.generation - universe.generation)
                universe.step()
        return behind

    def _prove(self, generations: int) -> Ash | None:
        universe = self.universe
        each = _BYTES_A_WATCHED_CELL + 24 * universe.dimensions
        inside(universe).settings.memory.require(
            generations * universe.population * each, "Watching the pattern repeat"
        )
        frames = [
            inside(universe).stepper.cells().coordinates() for _ in self._generations(generations)
        ]
        return None if self.exploded else prove(frames, universe.generation)

    def _generations(self, generations: int) -> Iterator[int]:
        """Stop at this generation and at each of the next, unless the pattern explodes."""
        for done in range(generations + 1):
            if done:
                inside(self.universe).stepper.expect(generations - done + 1)
                self.universe.step(progress=self.progress)
            yield done
            if self.exploded:
                return


def _period(populations: list[int]) -> int | None:
    """The least period with which the later part of a series repeats."""
    series = np.array(populations)
    for period in range(1, len(series) // 2 + 1):
        if series[-1] == series[-1 - period]:
            tail = series[-max(2 * period, len(series) // 2) :]
            if np.array_equal(tail[period:], tail[:-period]):
                return period
    return None
