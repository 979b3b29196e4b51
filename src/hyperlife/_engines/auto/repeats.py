"""Watches a long run for all its cells to come back, in place or moved, whatever the engine.

Only the whole pattern is compared, so nothing that is skipped could have met anything else.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter

from ..._base.cycles import CycleFinder
from ..._base.errors import HyperlifeError
from ..._cells import Cells, from_listed, place
from ..._space import Cell, Space, corner, overlap, volume
from ..base import Settings, finite

# A look costs a snapshot, so the steps between two take this many times as long ...
_STEPS_TO_LOOKS = 32
# ... except for so many seconds of a run that would take a hundred times as long.
_EAGER_SECONDS = 0.05
# Looks come at multiples of one of these, or of the last times a power of two. Each divides the
# next, and they hold the commonest periods.
_INTERVALS = (2, 4, 8, 24, 120)
# The fewest generations that are worth watching, with their pace known and unknown.
_SHORTEST_RUN, _LONG_RUN = 2**8, 2**16
_MOST_WRAPPED = 10**6  # cells, which are listed to be moved round a torus
_COPIES = 8  # of the cells, that the memory limit must have room for


class _Snapshot:
    """Cells, which equal others that lie elsewhere along the axes where space is all alike."""

    def __init__(self, cells: Cells, space: Space) -> None:
        self.cells, self._space = cells, space

    def shift_from(self, earlier: "_Snapshot") -> Cell:
        now, then = self.cells.bounds, earlier.cells.bounds
        if now is None or then is None:
            return (0,) * self.cells.dimensions
        return tuple(a - b for a, b in zip(corner(now), corner(then), strict=True))

    def __eq__(self, earlier: object) -> bool:
        assert isinstance(earlier, _Snapshot)
        cells, space = self.cells, self._space
        if cells.population != earlier.cells.population:
            return False
        shift = self.shift_from(earlier)
        wraps = space.edges == "wrap" and not space.is_twisted and cells.population <= _MOST_WRAPPED
        if not wraps and any(by and side for by, side in zip(shift, space.sides, strict=True)):
            return False
        return cells.same_as(place(earlier.cells, shift))


class Repeats:
    def __init__(self, settings: Settings, population: int) -> None:
        # Once they are known: after so many generations, the cells are always so much further on.
        self.period = 0
        self.shift: Cell = ()
        self.is_eager = False  # whether it looks so often that a short period will show at once
        self._settings = settings
        self._finder: CycleFinder[_Snapshot] | None = None
        self._a_look = 1e-4 + 1e-8 * finite(population)
        self._seconds = 0.0

    def next_look(self, generation: int, ahead: int, pace: float | None) -> int | None:
        """When to call `look`, given the generations to come and the seconds that one takes."""
        self.is_eager = False
        if self.period or ahead < (_SHORTEST_RUN if pace else _LONG_RUN):
            return None
        at_stake = finite(ahead) * (pace or math.inf)
        if at_stake < 2 * _STEPS_TO_LOOKS * self._a_look:
            return None
        self.is_eager = self._seconds + self._a_look < min(_EAGER_SECONDS, at_stake / 100)
        least = self._a_look * (1 if self.is_eager else _STEPS_TO_LOOKS) / pace if pace else 0
        interval = next((each for each in _INTERVALS if each >= least), _INTERVALS[-1])
        while interval < least:
            interval *= 2
        return generation + interval - generation % interval

    def look(self, snapshot: Callable[[], Cells], generation: int) -> None:
        """Looks come at even generations, so two rules that take turns are always in step."""
        started = perf_counter()
        with suppress(HyperlifeError):  # the cells are too many to compare
            shape = _Snapshot(snapshot(), self._settings.space)
            if not self._settings.memory.fits(_COPIES * _bytes_of(shape.cells)):
                self._finder = None
            elif self._finder is None:
                self._finder = CycleFinder(shape, generation)
            elif period := self._finder.see(shape, generation):
                self.shift, self.period = shape.shift_from(self._finder.landmark), period
                self._finder = None
        self._a_look = perf_counter() - started
        self._seconds += self._a_look

    def moved(self, cells: Cells, turns: int) -> Cells:
        """The cells, so many periods later."""
        space = self._settings.space
        pairs = zip(self.shift, space.sides, strict=True)
        cells = place(cells, tuple(by * turns % side if side else by * turns for by, side in pairs))
        if cells.bounds is None or overlap(cells.bounds, space.frame(cells.bounds)) == cells.bounds:
            return cells
        rows = cells.coordinates().astype(object)
        for axis, side in enumerate(space.sides):
            if side:
                rows[:, axis] %= side
        return from_listed(rows, cells.listed_states())


def _bytes_of(cells: Cells) -> int:
    """As bits or as a list, whichever is less."""
    bits = volume(cells.bounds) * len(cells.bit_planes) if cells.bounds else 0
    return min(bits // 8, 8 * cells.dimensions * cells.population)
