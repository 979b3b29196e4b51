"""The dense engine: one bit a cell over a box, which along endless axes follows the pattern."""

import math
from time import perf_counter

from ..._cells import Bitmap, Cells
from ..._space import Box, Size, grown, lengths
from ..base import SECONDS_A_CALL, Settings, finite
from .boards import Board, plain_board
from .halos import SHORTEST, FoldedBoard, LineBoard

# On a plane, growing is only worth its cost if so many generations can follow.
_LEAST_CLEARANCE = 32


class DenseEngine:
    def __init__(self, cells: Cells, settings: Settings) -> None:
        self._settings = settings
        box = settings.space.board
        self._board = _plan(box, settings) if box else _roomy_board(cells, settings, held=0)
        settings.memory.require(self._board.bytes_needed, "The board")
        self._board.fill(cells)
        # Along endless axes, the generation up to which no cell can reach the board's walls.
        self._safe_until = math.inf if box else 0
        self._snapshot: Cells | None = None
        self._expected_until = 0
        self._skipped = 0  # generations with no cells

    @property
    def elapsed(self) -> int:
        return self._board.elapsed + self._skipped

    def expect(self, generations: int) -> None:
        self._expected_until = self.elapsed + generations

    def advance(self, generations: int) -> None:
        self._snapshot = None
        now, clock = self.elapsed, perf_counter()
        # A box that follows the cells may soon be mostly empty, so `auto` gets to look sooner.
        seconds = SECONDS_A_CALL / (1 if self._settings.space.board else 5)
        goal, deadline = now + generations, clock + seconds
        end = max(goal, self._expected_until)
        while now < goal and clock < deadline:
            board = self._board
            if now < self._safe_until:
                board.step(int(min(goal, self._safe_until)) - now)
                spent, done = perf_counter() - clock, board.elapsed - now
                ahead = finite(end - now - done) * spent / done if done > 1 else 0.0
                board.tuning.review(spent, ahead)
            elif not self._make_room():
                self._skipped += goal - now
            now, clock = self.elapsed, perf_counter()

    def population(self) -> int:
        return (self._snapshot or self._board.cells(keep=False)).population

    def cells(self) -> Cells:
        self._snapshot = self._snapshot or self._board.cells(keep=True)
        return self._snapshot

    def _make_room(self) -> bool:
        """Keep the walls away from the cells. False if there are no cells."""
        cells, sides = self._board.cells(keep=False), self._settings.space.sides
        if cells.bounds is None:
            return False
        if _clearance(cells.bounds, self._board.box, sides) < _least_clearance(len(sides)):
            board = _roomy_board(cells, self._settings, held=self._board.bytes_needed)
            board.fill(cells, self.elapsed)
            self._board = board
        self._safe_until = self.elapsed + _clearance(cells.bounds, self._board.box, sides)
        return True


def _plan(box: Box, settings: Settings) -> Board | FoldedBoard:
    space = settings.space
    if space.is_twisted:
        return FoldedBoard(box, settings)
    if settings.phases[0].dimensions == 1 and lengths(box)[0] >= SHORTEST:
        line = LineBoard(box, settings)
        if settings.memory.fits(line.bytes_needed):
            return line
    wraps = tuple(bool(side) and space.edges == "wrap" for side in space.sides)
    return plain_board(box, wraps, settings)


def _roomy_board(cells: Cells, settings: Settings, held: int) -> Board | FoldedBoard:
    """A board with room to grow, or with just enough for one round where memory is short."""
    bounds, sides = cells.bounds or (range(1),) * cells.dimensions, settings.space.sides
    least = _least_clearance(len(bounds))
    shortest = min(n for n, side in zip(lengths(bounds), sides, strict=True) if not side)
    for margin in (max(3 * least, shortest // (4 * len(bounds))), least):
        x, *others = grown(bounds, margin)
        # Whole words, on the old ones' grid, so that growing copies words and shifts no bits.
        first = cells.bit_planes[0]
        grid = first.box[0].start if isinstance(first, Bitmap) else x.start
        x = range(x.start - (x.start - grid) % 64, x.stop + (grid - x.stop) % 64)
        board = _plan(settings.space.frame((x, *others)), settings)
        if settings.memory.fits(board.bytes_needed + held):
            break
    settings.memory.require(board.bytes_needed + held, "The next generation")
    return board


def _least_clearance(dimensions: int) -> int:
    return _LEAST_CLEARANCE if dimensions <= 2 else 1


def _clearance(bounds: Box, box: Box, sides: Size) -> int:
    return min(
        min(used.start - room.start, room.stop - used.stop)
        for used, room, side in zip(bounds, box, sides, strict=True)
        if not side
    )
