"""The dense engine: one bit a cell over a box, which on infinite space follows the pattern."""

import math
from time import perf_counter

from ..._cells import Bitmap, Cells
from ..._space import Box, lengths
from ..base import SECONDS_A_CALL, Settings
from .boards import Board, plan_board
from .layout import BLOCK_HALO

# Runs of this many generations, on boards of up to this many bytes, watch for a cycle.
_LONG_RUN = 2**16
_SMALL_BOARD = 2**20


class DenseEngine:
    def __init__(self, cells: Cells, settings: Settings) -> None:
        self._settings = settings
        box = settings.space.board
        self._board = plan_board(box, settings) if box else _roomy_board(cells, settings, held=0)
        self._board.fill(cells)
        # On infinite space, the generation up to which no cell can reach the board's walls.
        self._safe_until = math.inf if box else 0
        self._snapshot: Cells | None = None
        self._may_cycle = box is not None and self._board.bytes_needed <= _SMALL_BOARD
        # An earlier state of a board, its generation, and how long to watch for its return.
        self._landmark = (b"", 0, 0)

    @property
    def elapsed(self) -> int:
        return self._board.elapsed

    def advance(self, generations: int) -> None:
        self._snapshot = None
        goal = self.elapsed + generations
        deadline = perf_counter() + SECONDS_A_CALL
        while self.elapsed < goal and perf_counter() < deadline:
            if self._may_cycle and goal - self.elapsed > _LONG_RUN:
                self._board.step(self._board.stride)
                self._skip_cycles(goal)
            elif self.elapsed < self._safe_until:
                self._board.step(int(min(goal, self._safe_until)) - self.elapsed)
            elif not self._make_room():
                self._board.elapsed = goal

    def population(self) -> int:
        return (self._snapshot or self._board.cells(keep=False)).population

    def cells(self) -> Cells:
        self._snapshot = self._snapshot or self._board.cells(keep=True)
        return self._snapshot

    def _skip_cycles(self, goal: int) -> None:
        """Brent's method: each landmark is watched for twice as long as the one before."""
        board = self._board
        (earlier, when, patience), now = self._landmark, board.content()
        if now == earlier:
            board.elapsed = goal - (goal - board.elapsed) % (board.elapsed - when)
        elif board.elapsed - when > patience:
            self._landmark = (now, board.elapsed, 2 * patience + 1)

    def _make_room(self) -> bool:
        """Keep the walls away from the cells. False if there are no cells."""
        cells = self._board.cells(keep=False)
        if cells.bounds is None:
            return False
        if _clearance(cells.bounds, self._board.box) < self._board.stride:
            board = _roomy_board(cells, self._settings, held=self._board.bytes_needed)
            board.fill(cells)
            board.elapsed = self.elapsed
            self._board = board
        self._safe_until = self.elapsed + _clearance(cells.bounds, self._board.box)
        return True


def _roomy_board(cells: Cells, settings: Settings, held: int) -> Board:
    """A board with room to grow, or with just enough for one step where memory is short."""
    bounds = cells.bounds or (range(1),) * cells.dimensions
    least = BLOCK_HALO if len(bounds) <= 2 else 1
    for margin in (max(3 * least, min(lengths(bounds)) // (4 * len(bounds))), least):
        x, *others = (range(axis.start - margin, axis.stop + margin) for axis in bounds)
        # Whole words, on the old ones' grid, so that growing copies words and shifts no bits.
        grid = cells.box[0].start if isinstance(cells, Bitmap) else x.start
        x = range(x.start - (x.start - grid) % 64, x.stop + (grid - x.stop) % 64)
        board = plan_board((x, *others), settings)
        if settings.memory.fits(board.bytes_needed + held):
            break
    settings.memory.require(board.bytes_needed + held, "The next generation")
    return board


def _clearance(bounds: Box, box: Box) -> int:
    pairs = zip(bounds, box, strict=True)
    return min(min(used.start - room.start, room.stop - used.stop) for used, room in pairs)
