"""A board under any two-state rule in any dimension, stepped in NumPy by the rule's definition."""

import math
from collections.abc import Iterator

import numpy as np

from .._engines.light.bitboard import PackedBoard, repeat
from .._rules import Transition

# A slice of work is about a millisecond. A step costs its cells, plus the interpreter's share.
_CELLS_A_SLICE = 1 << 19
_INTERPRETER_CELLS = 1 << 15


class ArrayBoard(PackedBoard):
    def __init__(self, size: tuple[int, ...], transition: Transition, *, wrap: bool) -> None:
        super().__init__(size)
        self._transition = transition
        self._wrap = wrap
        self._shape = size[::-1]
        self._reach = transition.neighbourhood.range
        self._around = [np.arange(-self._reach, n + self._reach) % n for n in self._shape]

    def advance_in_slices(self, cells: int, generations: int) -> Iterator[int | None]:
        packed = np.frombuffer(cells.to_bytes((self.bits + 7) // 8, "little"), np.uint8)
        bits = np.unpackbits(packed, count=self.bits, bitorder="little")
        inside = bits.reshape(*self._shape[:-2], self.height + 2, self.stride)[..., 1:-1, 1:-1]
        cost = math.prod(map(len, self._around)) * self._reach + _INTERPRETER_CELLS
        for end in repeat(self._step, inside.tobytes(), generations, 1 + _CELLS_A_SLICE // cost):
            if end is None:
                yield None
            else:
                inside[...] = np.frombuffer(end, np.uint8).reshape(self._shape)
                yield int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")

    def _step(self, states: bytes) -> bytes:
        """States travel as bytes, which `repeat` can compare."""
        cells = np.frombuffer(states, np.uint8).reshape(self._shape)
        if self._wrap:
            block = cells
            for axis, places in enumerate(self._around):
                block = block.take(places, axis)
        else:
            block = np.zeros([len(places) for places in self._around], np.uint8)
            block[(slice(self._reach, -self._reach),) * cells.ndim] = cells
        return self._transition.apply(block, cells.ndim).tobytes()
