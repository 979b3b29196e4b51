"""The tile kernel on a few tiles at a time, in a store that is kept, with no NumPy call."""

from array import array

import numpy as np
from numpy.typing import NDArray

from ..._base.caching import cached_property
from ..._cells import Cells
from ..._cells.blocks import Blocks
from ..._cells.word import ROW_BITS, WordCells
from ..._compiler.buffers import aligned_zeros
from ..._compiler.demand import Demand
from ..._rules import Rule, transition_of
from ..._space import Cell
from ..._stencils.tuning import first_stencil, rule_kernels
from . import KERNEL, layout
from .layout import CAPACITY, COUNT, ELAPSED, HALF, MIDDLE, PHASE, POSITION, SIDE, STRIDE, TILE

_ROOM = 2**11
_MOST_VISITS = 2**17
_GENERATIONS = 5  # the kernel's argument
_RECORD_BYTES = 4 * TILE


def _quarter(x: int, y: int) -> tuple[int, int, bytes]:
    """One of the four tiles of a square of ROW_BITS: its shift, its mask, and its other fields."""
    row = (1 << min(SIDE, ROW_BITS - SIDE * x)) - 1
    fields = array("I", [0] * TILE)
    fields[POSITION], fields[HALF + POSITION] = MIDDLE + x, MIDDLE + y
    mask = sum(row << ROW_BITS * number for number in range(SIDE))
    return SIDE * (x + ROW_BITS * y), mask, fields[SIDE:].tobytes()


_QUARTERS = [_quarter(x, y) for y in (0, 1) for x in (0, 1)]


class Tiles:
    """A copy of the records and the state."""

    def __init__(self, records: bytes, state: bytes, phase: int, origin: Cell) -> None:
        self.records, self.state, self.phase, self.origin = records, state, phase, origin

    @property
    def population(self) -> int:
        return int.from_bytes(self._rows().tobytes()).bit_count()

    @cached_property
    def cells(self) -> Cells:
        used = np.flatnonzero((rows := self._rows()).any(axis=1))
        positions = self._fields()[used, :, POSITION].astype(np.int64) - MIDDLE
        origin = tuple(start + self.phase * STRIDE for start in self.origin)
        return Blocks(origin, positions, rows[used]).cells()

    def _fields(self) -> NDArray[np.uint32]:
        return np.ndarray((len(self.records) // _RECORD_BYTES, 2, HALF), np.uint32, self.records)

    def _rows(self) -> NDArray[np.uint32]:
        return self._fields()[:, self.phase, :SIDE]


class FewTiles:
    """For one thread and one two-state rule."""

    def __init__(self, rule: Rule) -> None:
        _, kernels, masks = rule_kernels(KERNEL, (transition_of(rule),), 2).current
        tiles, state = aligned_zeros(_ROOM * TILE, np.uint32), np.zeros(layout.STATE_FIELDS, "i8")
        slots = np.empty(_ROOM * layout.SLOTS_A_TILE, np.uint32)
        queue = np.empty(_ROOM * layout.PLACES_A_TILE, np.uint32)
        state[layout.PLANES], state[layout.ROOM] = 1, _ROOM
        self._fresh = state.tobytes()
        self._records = tiles.data.cast("B")[_RECORD_BYTES:]  # tile 0 stays empty
        self._state_bytes = state.data.cast("B")
        self._state = self._state_bytes.cast("q")
        self._call = kernels["advance"].prepare(masks, tiles, slots, queue, state, 0, _MOST_VISITS)

    @classmethod
    def if_they_pay(cls, rule: Rule, demand: Demand) -> "FewTiles | None":
        stencil = first_stencil(KERNEL, (transition_of(rule),), 2)
        return cls(rule) if demand.kernels(KERNEL, stencil) else None

    def advance(self, cells: WordCells | Tiles, generations: int) -> tuple[Tiles, int]:
        """The tiles, and how many generations there was room and patience for."""
        if isinstance(cells, Tiles):
            records, self._state_bytes[:] = cells.records, cells.state
        else:
            records, self._state_bytes[:] = b"", self._fresh
            for shift, mask, fields in _QUARTERS:
                if rows := cells.bits >> shift & mask:
                    records += rows.to_bytes(4 * SIDE, "little") + fields
        state = self._state
        self._records[: len(records)] = records
        state[COUNT], state[CAPACITY], state[ELAPSED] = 1 + len(records) // _RECORD_BYTES, 0, 0
        self._call[_GENERATIONS] = min(generations, 2**32)
        self._call()
        records = self._records[: (state[COUNT] - 1) * _RECORD_BYTES].tobytes()
        return Tiles(records, self._state_bytes.tobytes(), state[PHASE], cells.origin), state[
            ELAPSED
        ]
