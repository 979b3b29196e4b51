"""The light engine's kernel, with its memory. A step makes no NumPy call."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._cells import Cells
from ..._cells.bitmap import ROW_BYTES, WordCells
from ..._cells.blocks import Blocks
from ..._compiler.demand import Demand
from ..._compiler.records import aligned_zeros, dtype_of
from ..._rules import Transition
from ..._stencils.choice import rule_kernels
from ..tiles.records import MIDDLE, PLACES_A_TILE, SIDE, SLOTS_A_TILE, STRIDE, Tile, Tiling
from .records import Exchange

KERNEL = "_engines.light.kernel"
_ROOM = 2**11  # tiles


class SpreadCells(NamedTuple):
    """A result that is too wide for `WordCells`. Counting it needs none of the work of `cells`."""

    population: int
    tiles: bytes
    layout: np.dtype[Any]
    phase: int
    start: WordCells

    def cells(self) -> Cells:
        halves = np.frombuffer(self.tiles, self.layout)["halves"][:, self.phase]
        halves = halves[halves["rows"].any(axis=1)]
        positions = np.stack([halves["x"], halves["y"]], axis=1).astype(np.int64) - MIDDLE
        origin = (self.start.x + self.phase * STRIDE, self.start.y + self.phase * STRIDE)
        return Blocks(origin, positions, halves["rows"][:, :SIDE]).cells()


class FewTiles:
    """For one thread and one two-state rule."""

    def __init__(self, rule: Transition) -> None:
        stencil, kernels, masks = rule_kernels(KERNEL, (rule,), 2).current
        self._tiles: NDArray[Any] = aligned_zeros(_ROOM, dtype_of(Tile, stencil))
        slots, queue = (np.empty(_ROOM * n, np.uint32) for n in (SLOTS_A_TILE, PLACES_A_TILE))
        tiling = Tiling(
            stencil=stencil, masks=masks, room=_ROOM, tiles=self._tiles, slots=slots, queue=queue
        )
        exchange = Exchange()
        self._call, self._now = kernels["step"].prepare(tiling, exchange), tiling.now
        self._tile_bytes = self._tiles.view(np.uint8).reshape(_ROOM, -1)
        memory = exchange.memory.reshape(1).view(np.uint8).data
        rows_at = dtype_of(Exchange).fields["rows"][1]  # type: ignore[index]
        self._numbers, self._rows = memory[:rows_at].cast("q"), memory[rows_at:]

    @classmethod
    def if_they_pay(cls, rule: Transition, demand: Demand) -> "FewTiles | None":
        stencil = rule_kernels(KERNEL, (rule,), 2).quickest()
        return cls(rule) if demand.kernels(KERNEL, stencil) else None

    def advance(self, cells: WordCells, generations: int) -> tuple[WordCells | SpreadCells, int]:
        """The cells, and how many generations there was room and patience for."""
        numbers, length = self._numbers, cells.height * ROW_BYTES
        numbers[0], numbers[1], numbers[2] = min(generations, 2**32), cells.width, cells.height
        self._rows[:length] = cells.bits.to_bytes(length, "little")
        fits = self._call()
        done, width, height, left, top, population = numbers.tolist()
        if not fits:
            tiles = self._tile_bytes[1 : self._now.count].tobytes()
            return SpreadCells(population, tiles, self._tiles.dtype, self._now.phase, cells), done
        if not population:
            return WordCells.trimmed(0, 0, 0), done
        bits = int.from_bytes(self._rows[: height * ROW_BYTES], "little")
        return WordCells(bits, cells.x + left, cells.y + top, width), done
