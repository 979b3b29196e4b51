"""The light path: a small Life-like pattern on the plane, with no set-up to speak of.

It is `auto`'s first engine, and gives up as soon as set-up would no longer matter. A pattern starts
on one Python integer. Once this process has spent long enough there to repay the tile kernel, it
moves to a few tiles, which are copied in and out of a store that each thread keeps.
"""

import threading
from functools import lru_cache
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

from ..._base.clock import loading
from ..._cells import Cells
from ..._cells.word import ROW_BITS, SIDE, WordCells
from ..._compiler.demand import demand_for
from ..._rules import Rule, is_life_like, transition_of
from ..base import Settings
from .bitboard import Bitboard

if TYPE_CHECKING:
    from ..tiles.few import FewTiles, Tiles

_WIDEST_ROW = 128
_MOST_BYTES = 2**21
_QUICKER_ON_AN_INTEGER = 6  # generations
_MOST_GENERATIONS = 2**12  # in one step on an integer
_SOON_STILL = 16  # generations that a longer step gets, in case the pattern is at rest

_this_thread = threading.local()


class OutgrownError(Exception):
    """The pattern or the step is too large for the light path."""


class _Square(NamedTuple):
    """A board whose rows have so many bits, and its outermost cells."""

    board: Bitboard
    rim: int


class _Lane:
    """One thread's means of running one rule."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.tiles: FewTiles | None = None
        self.squares = lru_cache(self._square)
        self._demand = demand_for("light", transition_of(rule))

    def spend(self, seconds: float) -> None:
        if self.tiles is None:
            self._demand.lose(seconds)
            if self._demand.may_pay():
                with loading():
                    from ..tiles.few import FewTiles

                    self.tiles = FewTiles.if_they_pay(self.rule, self._demand)

    def _square(self, row_bits: int) -> _Square:
        board = Bitboard(row_bits - 2, row_bits - 2, self.rule)
        across = board.inside & board.inside << 1 & board.inside >> 1
        return _Square(board, board.inside ^ across & across << row_bits & across >> row_bits)


class LightEngine:
    def __init__(self, cells: Cells, settings: Settings) -> None:
        rule, space, limit = settings.phases[0], settings.space, settings.memory.given
        is_plane = space.size is None and space.dimensions == 2
        has_room = limit is None or limit >= _MOST_BYTES
        if not (is_plane and has_room and is_life_like(rule) and (word := WordCells.of(cells))):
            raise OutgrownError
        self._rule = settings.rule
        self._cells: WordCells | Tiles = word
        self.elapsed = 0

    def advance(self, generations: int) -> None:
        lane = getattr(_this_thread, "lane", None)
        if lane is None or transition_of(lane.rule) is not transition_of(self._rule):
            lane = _this_thread.lane = _lane(self._rule, threading.get_ident())
        cells = self._cells
        if isinstance(cells, WordCells):
            if cells.width <= SIDE:
                cells = _centred(cells)
            is_short = generations <= _QUICKER_ON_AN_INTEGER
            if not lane.tiles or is_short or cells.row_bits > ROW_BITS:
                generations -= self._step_integer(lane, cells, generations)
                if not generations:
                    return
                cells = self._cells
        if not lane.tiles or (isinstance(cells, WordCells) and cells.row_bits > ROW_BITS):
            raise OutgrownError
        after, done = lane.tiles.advance(cells, generations)
        self._cells, self.elapsed = after, self.elapsed + done
        if done < generations:
            raise OutgrownError

    def population(self) -> int:
        cells = self._cells
        return cells.bits.bit_count() if isinstance(cells, WordCells) else cells.population

    def cells(self) -> Cells:
        return self._cells.bitmap if isinstance(self._cells, WordCells) else self._cells.cells

    def _step_integer(self, lane: _Lane, cells: WordCells, generations: int) -> int:
        """Give how many generations were done before the room or the patience ran out."""
        started = perf_counter()
        bits, origin, row_bits = cells.bits, cells.origin, cells.row_bits
        board, rim = lane.squares(row_bits)
        step, done, before, earlier = board.step, 0, -1, -1
        patience = generations if generations <= _MOST_GENERATIONS else _SOON_STILL
        while done < patience:
            if bits & rim:
                if row_bits == _WIDEST_ROW or (lane.tiles and row_bits == ROW_BITS):
                    break
                bits, origin = _doubled(bits, row_bits), tuple(n - row_bits // 2 for n in origin)
                board, rim = lane.squares(row_bits := 2 * row_bits)
                step, before = board.step, -1
            earlier, before, bits = before, bits, step(bits)
            done += 1
            if bits == earlier:
                bits, done = before if (generations - done) % 2 else bits, generations
        after = WordCells(bits, row_bits, row_bits, origin, row_bits)
        self._cells, self.elapsed = after, self.elapsed + done
        lane.spend(perf_counter() - started)
        return done


@lru_cache(16)
def _lane(rule: Rule, thread: int) -> _Lane:
    return _Lane(rule)


def _centred(cells: WordCells) -> WordCells:
    """In a square of ROW_BITS: within its first tile if it fits, and clear of its margin."""
    left, top = max(1, (SIDE + 4 - cells.width) // 2), max(1, (SIDE + 4 - cells.height) // 2)
    origin = (cells.origin[0] - left, cells.origin[1] - top)
    return WordCells(cells.bits << left + ROW_BITS * top, ROW_BITS, ROW_BITS, origin)


def _doubled(bits: int, row_bits: int) -> int:
    """The square in the middle of one twice as wide."""
    size = row_bits // 8
    data = bits.to_bytes(size * row_bits, "little")
    rows = bytes(size).join([data[at : at + size] for at in range(0, len(data), size)])
    return int.from_bytes(rows, "little") << row_bits // 2 * (2 * row_bits + 1)
