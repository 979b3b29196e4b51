"""Small patterns as plain arrays, stepped by the rule's own definition.

Checking a class takes thousands of runs of a few cycles, and choosing and setting up an engine
would cost several times as much as the runs themselves.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..._cells import Cells, States, from_states
from ..._cells.base import index_of
from ..._engines.padded import PaddedBoards, padded_cells
from ..._rules import Transition
from ..._space import Box, Cell, Space, box_at, corner, grown, lengths, overlap, volume

MAX_VOLUME = 2**21
MAX_DIMENSIONS = 6


class TooLargeError(Exception):
    """A patch would pass `MAX_VOLUME`."""


class Patch(NamedTuple):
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

    def trimmed(self) -> "Patch":
        """Cut to its live cells, if it has any."""
        places = np.nonzero(self.states)[::-1]
        if not len(places[0]):
            return self
        ends = zip(self.origin, places, strict=True)
        return self.framed(tuple(range(at + int(p.min()), at + int(p.max()) + 1) for at, p in ends))

    def stepped(self, rule: Transition) -> "Patch":
        """On infinite space, under a rule without B0."""
        reach = rule.neighbourhood.range
        box = grown(self.box, reach)
        space = Space(len(box), "dead", lengths(box))
        _check(padded_cells(space, reach))
        after, board = self.framed(box), PaddedBoards(rule, space)
        board.write(after.states[None])
        board.step()
        board.read(after.states[None])
        return after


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


def _check(cells: int) -> None:
    if cells > MAX_VOLUME:
        raise TooLargeError
