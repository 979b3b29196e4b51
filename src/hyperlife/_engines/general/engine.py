"""A generation: fill the margins through `fold`, and `apply` the rule to what they surround."""

import math
from time import perf_counter

import numpy as np

from ..._cells import Cells, from_states
from ..._cells.base import batches
from ..._space import lengths
from ..base import SECONDS_A_CALL, Engine, Settings
from ..padded import PaddedBoards, padded_cells
from . import BYTES_A_CELL, is_one_array, ranged
from .blocks import BlockGrid, Line, PaddedBlocks
from .records import LANES

_CELLS_A_BATCH = 2**18  # so that the sums stay in the processor's cache


def general_engine(cells: Cells, settings: Settings) -> Engine:
    is_whole = is_one_array(settings, cells.population)
    return BoardEngine(cells, settings) if is_whole else BlockEngine(cells, settings)


class BoardEngine:
    """A Life-like board of a moderate size, in one array, needs far less set-up than blocks."""

    def __init__(self, cells: Cells, settings: Settings) -> None:
        space, box = settings.space, settings.space.frame(None)
        settings.memory.require(BYTES_A_CELL * padded_cells(space, 1), "The board")
        self._board = PaddedBoards(settings.phases[0], space)
        self._states = cells.state_window(box).reshape(1, *lengths(box)[::-1])
        self.elapsed = 0

    def advance(self, generations: int) -> None:
        board, done, deadline = self._board, 0, perf_counter() + SECONDS_A_CALL
        board.write(self._states)
        while done < generations and perf_counter() < deadline:
            board.step()
            done += 1
        board.read(after := np.empty_like(self._states))
        # No call comes between these, so neither can an interruption.
        self._states, self.elapsed = after, self.elapsed + done

    def population(self) -> int:
        return int(np.count_nonzero(self._states))

    def cells(self) -> Cells:
        return from_states(self._states[0].view(np.bool_))


class BlockEngine:
    def __init__(self, cells: Cells, settings: Settings) -> None:
        self._settings = settings
        self._reach = settings.phases[0].neighbourhood.range
        self._blocks, self.elapsed = self._laid_out(cells), 0
        self._spare: Line | None = None
        self._snapshot: Cells | None = cells
        # The generation up to which no cell can leave the blocks that exist.
        self._safe_until = math.inf if self._blocks.grid.is_compact and settings.space.board else 0
        self._form = ranged.form_of(settings.phases, settings.space.dimensions)
        self._compiled: list[ranged.RangedStep] = []  # for each phase
        self._expected_until = 0

    def expect(self, generations: int) -> None:
        self._expected_until = self.elapsed + generations

    def advance(self, generations: int) -> None:
        self._snapshot = None
        goal = self.elapsed + generations
        deadline = perf_counter() + SECONDS_A_CALL
        while self.elapsed < goal and perf_counter() < deadline:
            if self.elapsed < self._safe_until:
                self._step(max(goal, self._expected_until) - self.elapsed)
            elif not self._make_room():
                self.elapsed = goal

    def population(self) -> int:
        return self._snapshot.population if self._snapshot else self._blocks.population()

    def cells(self) -> Cells:
        self._snapshot = self._snapshot or self._blocks.cells()
        return self._snapshot

    def _laid_out(self, cells: Cells) -> PaddedBlocks:
        settings = self._settings
        grid = BlockGrid(cells, settings.space, self._reach, settings.phases[0].has_b0)
        return PaddedBlocks.of(cells, grid, self._reach, settings.memory)

    def _make_room(self) -> bool:
        """See that blocks exist wherever cells may be for a while. False if there are no cells."""
        blocks, grid = self._blocks, self._blocks.grid
        lows, highs = blocks.extents()
        if not len(lows[0]):
            return False
        if grid.follows_cells:
            stride = grid.clearance(lows, highs) // self._reach
            if not stride and not blocks.centre(lows, highs):
                self._move_to(self._laid_out(blocks.cells()))
        else:
            stride = max(1, min(axis.shortest for axis in grid.axes) // (8 * self._reach))
            samples = len(lows[0]) * len(lows) * 3 ** len(lows)
            self._settings.memory.require(32 * samples, "The next generation")
            if not blocks.suit(wanted := grid.covering(lows, highs, stride * self._reach)):
                self._move_to(blocks.moved_to(wanted))
        self._safe_until = self.elapsed + stride
        return True

    def _step(self, coming: int) -> None:
        blocks, turn = self._blocks, self.elapsed % len(self._settings.phases)
        after = self._spare or Line.blank(blocks.states.shape, self._reach)
        if compiled := self._compiled_steps(coming):
            compiled[turn](after)
        else:
            blocks.fill_margins()
            rule = self._settings.phases[turn]
            for some in batches(len(blocks.states), blocks.states[0].size, _CELLS_A_BATCH):
                states = rule.apply(blocks.states[some], len(blocks.grid.axes))
                after.states[some][blocks.inner] = states
        # No call comes between these, so neither can an interruption.
        blocks.line, self._spare, self.elapsed = after, blocks.line, self.elapsed + 1

    def _compiled_steps(self, coming: int) -> list[ranged.RangedStep]:
        blocks, form = self._blocks, self._form
        if not form or self._compiled or blocks.states.shape[-1] <= LANES:
            return self._compiled
        if kernels := ranged.kernels_for(form, blocks.states.size, coming):
            phases = self._settings.phases
            self._compiled = [ranged.RangedStep(rule, blocks, form, kernels) for rule in phases]
        return self._compiled

    def _move_to(self, blocks: PaddedBlocks) -> None:
        self._blocks, self._spare, self._compiled = blocks, None, []
