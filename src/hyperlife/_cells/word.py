"""A small 2-D pattern in one Python integer, which is moved, combined and compared at once."""

from collections.abc import Callable

import numpy as np

from .._base.lazy import cached_property
from .._space import Box, Cell, box_at, corner, lengths
from .base import Cells, Coordinates, Grid, translated
from .bitmap import Bitmap

SIDE = 128  # the bits of a row, and the most rows
ROW_BYTES = SIDE // 8
_ROW = (1 << SIDE) - 1


class WordCells(Cells):
    """Bit `SIDE * j + i` is the cell `(x + i, y + j)`.

    The corner and the size are those of the bounds, or all 0, so equal sets have equal fields.
    """

    dimensions = 2

    def __init__(self, bits: int, x: int, y: int, width: int) -> None:
        self.bits, self.x, self.y, self.width = bits, x, y, width
        self.height = (bits.bit_length() + SIDE - 1) // SIDE

    @classmethod
    def trimmed(cls, bits: int, x: int, y: int) -> "WordCells":
        """From bits that may start with empty rows and columns."""
        if not bits:
            return cls(0, 0, 0, 0)
        top = ((bits & -bits).bit_length() - 1) // SIDE
        columns = bits = bits >> top * SIDE
        folded, length = SIDE, bits.bit_length()
        while folded < length:
            columns |= columns >> folded
            folded *= 2
        columns &= _ROW
        left = (columns & -columns).bit_length() - 1
        return cls(bits >> left, x + left, y + top, columns.bit_length() - left)

    @classmethod
    def of(cls, cells: Cells) -> "WordCells | None":
        """The same cells, if they are flat, have two states and fit a square of SIDE."""
        if type(cells) is WordCells:
            return cells
        if cells.dimensions != 2 or not cells.bounds:
            return None
        (width, height), (x, y) = lengths(cells.bounds), corner(cells.bounds)
        if max(width, height) > SIDE or cells.top_state > 1:
            return None
        rows = np.packbits(cells.window(box_at((x, y), (SIDE, height))), bitorder="little")
        return cls(int.from_bytes(rows.tobytes(), "little"), x, y, width)

    def moved(self, dx: int, dy: int) -> "WordCells":
        return WordCells(self.bits, self.x + dx, self.y + dy, self.width) if self.bits else self

    def combined(self, other: Cells, operation: Callable[[int, int], int]) -> "WordCells | None":
        """The cells for which a bitwise operation holds, if two integers fit one square."""
        if type(other) is not WordCells:
            return None
        x, y = min(self.x, other.x), min(self.y, other.y)
        width = max(self.x + self.width, other.x + other.width) - x
        if width > SIDE or max(self.y + self.height, other.y + other.height) - y > SIDE:
            return None
        ours = self.bits << (self.y - y) * SIDE + self.x - x
        theirs = other.bits << (other.y - y) * SIDE + other.x - x
        bits = operation(ours, theirs)
        if ours and theirs and bits == ours | theirs:
            return WordCells(bits, x, y, width)
        return WordCells.trimmed(bits, x, y)

    def same_as(self, other: Cells) -> bool:
        if type(other) is not WordCells:
            return super().same_as(other)
        return self.bits == other.bits and self.x == other.x and self.y == other.y

    def contains(self, cell: Cell) -> bool:
        i, j = cell[0] - self.x, cell[1] - self.y
        return 0 <= i < SIDE and 0 <= j < SIDE and bool(self.bits >> SIDE * j + i & 1)

    @cached_property
    def _bitmap(self) -> Bitmap:
        words = np.frombuffer(self.bits.to_bytes(self.height * ROW_BYTES, "little"), "<u8")
        return Bitmap(words.reshape(self.height, -1), (self.x, self.y))

    def _count(self) -> int:
        return self.bits.bit_count()

    def _measure(self) -> Box:
        return range(self.x, self.x + self.width), range(self.y, self.y + self.height)

    def _list(self) -> Coordinates:
        data = np.frombuffer(self.bits.to_bytes(self.height * ROW_BYTES, "little"), np.uint8)
        (places,) = np.unpackbits(data, bitorder="little").view(np.bool_).nonzero()
        rows = np.empty((len(places), 2), np.int64)
        np.divmod(places, SIDE, out=(rows[:, 1], rows[:, 0]))
        return translated(rows, (self.x, self.y))

    def _paint(self, grid: Grid, box: Box) -> None:
        self._bitmap._paint(grid, box)
