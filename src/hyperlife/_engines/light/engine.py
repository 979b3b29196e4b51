"""The light path: a small Life-like pattern on the plane, with no set-up to speak of.

It is `auto`'s first engine, and gives up as soon as set-up would no longer matter. The cells are
one Python integer, and are stepped as one. Once the process has spent long enough on that to repay
a kernel, they are stepped as a few tiles, in memory that each thread keeps.
"""

import threading
from functools import lru_cache
from time import perf_counter
from typing import TYPE_CHECKING

from ..._base.lazy import loading
from ..._cells import Cells
from ..._cells.bitmap import SIDE, WordCells
from ..._compiler.demand import demand_for
from ..._rules import Rule, is_life_like, transition_of
from ..base import Settings
from . import Bitboard

if TYPE_CHECKING:
    from .tiles import FewTiles, SpreadCells

_MOST_BYTES = 2**21
_BURST = 4  # generations on an integer between looks at its bounds, and for a repeat
_MOST_GENERATIONS = 2**12  # in one step on an integer
_SOON_STILL = 16  # generations that a longer step gets, in case the pattern repeats

_this_thread = threading.local()


class OutgrownError(Exception):
    """The pattern or the step is too large for the light path."""


class _SmallStepper:
    """One thread's means of running one rule."""

    def __init__(self, rule: Rule) -> None:
        self.transition = transition_of(rule)
        self.tiles: FewTiles | None = None
        self._board = Bitboard(SIDE - 2, SIDE - 2, rule)
        self._demand = demand_for("light", self.transition)

    def advance(self, cells: WordCells, generations: int) -> "tuple[WordCells | SpreadCells, int]":
        """The cells, and how many generations there was room and patience for."""
        done = 0
        if self.tiles is None or generations > _MOST_GENERATIONS:
            started = perf_counter()
            later, reached = self._advance_integer(cells, generations)
            self._lose(perf_counter() - started)
            # A look for a repeat that finds none is dropped: round numbers are quicker to jump.
            if generations <= _MOST_GENERATIONS or reached > generations // 2:
                cells, done = later, reached
        if self.tiles is None or done == generations:
            return cells, done
        after, more = self.tiles.advance(cells, generations - done)
        return after, done + more

    def _advance_integer(self, cells: WordCells, generations: int) -> tuple[WordCells, int]:
        step, done = self._board.step, 0
        patience = generations if generations <= _MOST_GENERATIONS else _SOON_STILL
        for _ in range(patience // _BURST + 1):
            burst = min(_BURST, generations - done)
            margin = burst + 1
            if not burst or max(cells.width, cells.height) + 2 * margin > SIDE:
                break
            bits = cells.bits << margin * (SIDE + 1)
            for _ in range(burst):
                bits = step(bits)
            after = WordCells.trimmed(bits, cells.x - margin, cells.y - margin)
            if after.bits == cells.bits:  # it is still, oscillates or flies
                turns = (generations - done) // burst
                after = cells.moved(turns * (after.x - cells.x), turns * (after.y - cells.y))
                burst *= turns
            cells, done = after, done + burst
        return cells, done

    def _lose(self, seconds: float) -> None:
        if self.tiles is None:
            self._demand.lose(seconds)
            if self._demand.may_pay():
                with loading():
                    from .tiles import FewTiles

                    self.tiles = FewTiles.if_they_pay(self.transition, self._demand)


class LightEngine:
    def __init__(self, cells: Cells, settings: Settings) -> None:
        rule, space, limit = settings.phases[0], settings.space, settings.memory.given
        is_plane = space.size is None and space.dimensions == 2
        has_room = limit is None or limit >= _MOST_BYTES
        if not (is_plane and has_room and is_life_like(rule) and (word := WordCells.of(cells))):
            raise OutgrownError
        self._rule = settings.rule
        self._cells: WordCells | SpreadCells = word
        self.elapsed = 0

    def advance(self, generations: int) -> None:
        stepper = getattr(_this_thread, "stepper", None)
        if stepper is None or stepper.transition is not transition_of(self._rule):
            stepper = _this_thread.stepper = _stepper_for(self._rule, threading.get_ident())
        if type(self._cells) is not WordCells:
            raise OutgrownError
        after, done = stepper.advance(self._cells, generations)
        self._cells, self.elapsed = after, self.elapsed + done
        if done < generations:
            raise OutgrownError

    def population(self) -> int:
        return self._cells.population

    def cells(self) -> Cells:
        return self._cells if isinstance(self._cells, WordCells) else self._cells.cells()


@lru_cache(16)
def _stepper_for(rule: Rule, thread: int) -> _SmallStepper:
    return _SmallStepper(rule)
