"""The cells of any cycle, asked for in any order."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._api.universe import Universe, inside
from .._base.errors import HyperlifeError
from .._cells import Cells, States, from_states
from .._cells.base import index_of
from .._rules import Explanation, Transition, transition_of
from .._space import Box, Cell, box_at, corner, grown, lengths, overlap, volume

_MAX_AXES = 16
_CYCLES_KEPT = 32
_MOST_CELLS_KEPT = 10**5
# An engine is quicker than patches past this many cells in all the cycles together.
_MOST_CELLS_PATCHED = 2**21
# A run is quick if its cycles, times the cells that it could reach, are no more than this.
_MOST_QUICK_WORK = 2**33
MAX_VOLUME = 2**21
MAX_DIMENSIONS = 6


class Timeline:
    """The true history of a universe, which is left as it is."""

    def __init__(self, start: Universe) -> None:
        self.start = start
        self._universe: Universe | None = None
        self._cells: dict[int, Cells] = {}
        self._populations: dict[int, int] = {}
        self._rule = transition_of(start.rule)
        self._patches: Patches | None = None

    def _at(self, cycle: int) -> Universe:
        """Valid until another cycle is asked for."""
        if cycle == self.start.generation:
            return self.start
        if self._universe is None or self._universe.generation > cycle:
            self._universe = self.start.copy()
        self._universe.step(cycle - self._universe.generation)
        return self._universe

    def cells(self, cycle: int) -> Cells:
        if cycle in self._cells:
            return self._cells[cycle]
        patches = self._patches_to(cycle)
        cells = patches.cells(cycle) if patches else inside(self._at(cycle)).stepper.cells()
        if len(self._cells) < _CYCLES_KEPT and self.population(cycle) <= _MOST_CELLS_KEPT:
            self._cells[cycle] = cells
        return cells

    def population(self, cycle: int) -> int:
        if cycle not in self._populations:
            patches = self._patches_to(cycle)
            self._populations[cycle] = (
                patches.population(cycle) if patches else self._at(cycle).population
            )
        return self._populations[cycle]

    def is_quick(self, cycle: int) -> bool:
        """Whether a cycle is soon reached, even if the pattern grows as fast as it can."""
        start = self.start
        if (steps := cycle - start.generation) > _MOST_QUICK_WORK:
            return False
        margin = steps * self._rule.neighbourhood.range
        reached = min(
            volume(grown(self.cells(start.generation).bounds or (), margin)),
            max(1, start.population) * (2 * margin + 1) ** start.dimensions,
        )
        board = inside(start).settings.space.board
        return steps * (volume(board) if board else reached) <= _MOST_QUICK_WORK

    def in_dimensions(self, count: int) -> "Timeline | None":
        """The history of the same cells with more or fewer axes, if they can have that."""
        start, cells = self.start, self.cells(self.start.generation)
        box = cells.bounds or ()
        is_open = start.size is None and self._rule.dimensions is None and not start.background
        if not is_open or max(count, start.dimensions) > _MAX_AXES or volume(box) > MAX_VOLUME:
            return None
        if count < 2 or any(length > 1 for length in lengths(box)[count:]):
            return None
        states, origin = Patch.of(cells)
        shape = ((1,) * count + states.shape)[-count:]
        moved = from_states(states.reshape(shape), (origin + (0,) * count)[:count])
        return self.varied(cells=moved, extent=None)

    def varied(self, **changes: Any) -> "Timeline | None":
        """The history from a start with some fields of its document changed, if that can run."""
        document = replace(inside(self.start).document(), **changes)
        try:
            return Timeline(inside(self.start).again(document))
        except HyperlifeError:
            return None

    def background(self, cycle: int) -> int:
        return self._at(cycle).background if self._rule.has_b0 or self.start.background else 0

    def explain(self, cell: Cell, cycle: int) -> Explanation | None:
        """What the step after a cycle does to a cell."""
        from .._engines.general.around import explain

        space = inside(self.start).settings.space
        return explain(self.cells(cycle), self.background(cycle), self._rule, space, cell)

    def _patches_to(self, cycle: int) -> "Patches | None":
        """The history as patches, if the way to a cycle is short and the space is open."""
        start, rule = self.start, self._rule
        if start.size or start.background or rule.has_b0 or start.engine != "auto":
            return None
        steps = cycle - start.generation
        if start.dimensions > MAX_DIMENSIONS or not 0 < steps <= _CYCLES_KEPT:
            return None
        cells = self.cells(start.generation)
        box = grown(cells.bounds or (), (steps + 1) * rule.neighbourhood.range)
        if not box or steps * volume(box) > _MOST_CELLS_PATCHED:
            return None
        if self._patches is None:
            first = Patch.of(cells)
            self._patches = Patches(first, start.generation, lambda now, _: now.stepped(rule))
        return self._patches


class TooLargeError(Exception):
    """A patch would pass `MAX_VOLUME`."""


class Patch(NamedTuple):
    """A small pattern as a plain array, stepped by the rule's own definition.

    Checking a class takes thousands of runs of a few cycles, and choosing and setting up an engine
    would cost several times as much as the runs themselves.
    """

    states: States  # [..., z, y, x]
    origin: Cell

    @classmethod
    def of(cls, cells: Cells) -> "Patch":
        box = cells.bounds or (range(1),) * cells.dimensions
        _check(volume(box))
        return cls(cells.state_window(box).reshape(lengths(box)[::-1]), corner(box))

    @property
    def box(self) -> Box:
        return box_at(self.origin, self.states.shape[::-1])

    def framed(self, box: Box) -> "Patch":
        """Cut or padded to a box."""
        _check(volume(box))
        states = np.zeros(lengths(box)[::-1], np.uint8)
        if volume(shared := overlap(box, self.box)):
            states[index_of(shared, box)] = self.states[index_of(shared, self.box)]
        return Patch(states, corner(box))

    def stepped(self, rule: Transition) -> "Patch":
        """On infinite space, under a rule without B0."""
        reach = rule.neighbourhood.range
        shape = [length + 4 * reach for length in self.states.shape]
        _check(math.prod(shape))
        padded = np.zeros(shape, np.uint8)
        padded[(slice(2 * reach, -2 * reach),) * len(shape)] = self.states
        return Patch(rule.apply(padded, len(shape)), tuple(at - reach for at in self.origin))


Step = Callable[[Patch, int], Patch]  # given the patch, and how many cycles are done


class Patches:
    """The history that a step makes."""

    def __init__(self, start: Patch, generation: int, step: Step) -> None:
        self._patches, self._first, self._step = [start], generation, step

    def cells(self, cycle: int) -> Cells:
        return from_states(*self._patch(cycle))

    def population(self, cycle: int) -> int:
        return int(np.count_nonzero(self._patch(cycle).states))

    def _patch(self, cycle: int) -> Patch:
        while len(self._patches) <= cycle - self._first:
            self._patches.append(self._step(self._patches[-1], len(self._patches) - 1))
        return self._patches[cycle - self._first]


Evolution = Timeline | Patches  # what a program should print: the truth, or a mistaken one's work


def _check(cells: int) -> None:
    if cells > MAX_VOLUME:
        raise TooLargeError
