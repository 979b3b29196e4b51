"""A board under any two-state rule in any dimension, stepped in NumPy."""

from collections.abc import Iterator

import numpy as np

from .._engines.light import PackedBoard, repeat
from .._engines.padded import PaddedBoards, padded_cells
from .._rules import Transition
from .._space import Space

# A slice of work is about a millisecond. A step costs its cells, plus the interpreter's share.
_CELLS_A_SLICE = 1 << 19
_INTERPRETER_CELLS = 1 << 15


class ArrayBoard(PackedBoard):
    def __init__(self, size: tuple[int, ...], transition: Transition, *, wrap: bool) -> None:
        super().__init__(size)
        space = Space(len(size), "wrap" if wrap else "dead", size)
        self._shape, self._padded = size[::-1], PaddedBoards(transition, space)
        reach = transition.neighbourhood.range
        cost = padded_cells(space, reach) * reach + _INTERPRETER_CELLS
        self._steps_a_slice = 1 + _CELLS_A_SLICE // cost

    def advance_in_slices(self, cells: int, generations: int) -> Iterator[int | None]:
        packed = np.frombuffer(cells.to_bytes((self.bits + 7) // 8, "little"), np.uint8)
        bits = np.unpackbits(packed, count=self.bits, bitorder="little")
        inside = bits.reshape(*self._shape[:-2], self.height + 2, self.stride)[..., 1:-1, 1:-1]
        for end in repeat(self._step, inside.tobytes(), generations, self._steps_a_slice):
            if end is None:
                yield None
            else:
                inside[...] = np.frombuffer(end, np.uint8).reshape(self._shape)
                yield int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")

    def _step(self, states: bytes) -> bytes:
        """States travel as bytes, which `repeat` can compare."""
        cells = np.frombuffer(bytearray(states), np.uint8).reshape(1, *self._shape)
        self._padded.write(cells)
        self._padded.step()
        self._padded.read(cells)
        return cells.tobytes()
