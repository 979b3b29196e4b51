"""A generation: fill each block's margin through `fold`, and `apply` the rule to the blocks."""

import math
from time import perf_counter

import numpy as np

from ..._cells import Cells, States
from ..._rules import Transition
from ..base import SECONDS_A_CALL, Settings
from .blocks import Blocks
from .grid import Grid

_CELLS_A_BATCH = 2**18  # so that the sums stay in the processor's cache
# Runs of this many generations, in up to this many bytes, watch for a cycle.
_LONG_RUN, _SMALL = 2**10, 2**20


class GeneralEngine:
    def __init__(self, cells: Cells, settings: Settings) -> None:
        self._settings = settings
        self._reach = settings.phases[0].neighbourhood.range
        grid = Grid(cells, settings.space, self._reach, settings.phases[0].has_b0)
        # The blocks and their generation change together, in one assignment.
        self._blocks, self.elapsed = Blocks.of(cells, grid, self._reach, settings.memory), 0
        self._spare: States | None = None
        self._snapshot: Cells | None = cells
        # The generation up to which no cell can leave the blocks that exist.
        self._safe_until = math.inf if grid.is_compact and settings.space.board else 0
        self._stride = max(1, min(axis.shortest for axis in grid.axes) // (4 * self._reach))
        # An earlier state, its generation, and how long to watch for its return.
        self._landmark: tuple[object, int, int] = (None, 0, 0)

    def advance(self, generations: int) -> None:
        self._snapshot = None
        goal = self.elapsed + generations
        deadline = perf_counter() + SECONDS_A_CALL
        while self.elapsed < goal and perf_counter() < deadline:
            if self.elapsed < self._safe_until:
                self._step()
                if goal - self.elapsed > _LONG_RUN and self.elapsed % 8 == 0:
                    self._skip_cycles(goal)
            elif roomy := self._blocks.with_room(self._stride * self._reach):
                if roomy is not self._blocks:
                    self._blocks, self._spare = roomy, None
                self._safe_until = self.elapsed + self._stride
            else:
                self.elapsed = goal

    def population(self) -> int:
        return self._snapshot.population if self._snapshot else self._blocks.population()

    def cells(self) -> Cells:
        self._snapshot = self._snapshot or self._blocks.cells()
        return self._snapshot

    def _step(self) -> None:
        blocks, phases = self._blocks, self._settings.phases
        after = np.zeros_like(blocks.states) if self._spare is None else self._spare
        blocks.fill_margins()
        self._apply(phases[self.elapsed % len(phases)], blocks, after)
        blocks.clear_unowned(after)
        blocks.states, self._spare, self.elapsed = after, blocks.states, self.elapsed + 1

    def _apply(self, transition: Transition, blocks: Blocks, after: States) -> None:
        """Write the inside of each block of `after`, and nothing of its margin."""
        batch = 1 + _CELLS_A_BATCH // after[0].size
        for first in range(0, len(after), batch):
            some = slice(first, first + batch)
            after[some][blocks.inner] = transition.apply(blocks.states[some], after.ndim - 1)

    def _skip_cycles(self, goal: int) -> None:
        """Brent's method: each landmark is watched for twice as long as the one before."""
        blocks = self._blocks
        if blocks.states.size <= _SMALL:
            earlier, when, patience = self._landmark
            now = (blocks.positions.tolist(), blocks.states[blocks.inner].tobytes())
            if now == earlier:
                period = self.elapsed - when
                self.elapsed = goal - (goal - self.elapsed) % period
                self._landmark = (now, self.elapsed, patience)
            elif self.elapsed - when > patience:
                self._landmark = (now, self.elapsed, 2 * patience + 1)
