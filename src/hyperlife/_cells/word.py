"""A small 2-D pattern in one Python integer, which costs nothing to make."""

import numpy as np

from .._base.caching import cached_property
from .._space import Box, Cell, box_at, corner, lengths
from .base import Cells, Coordinates, Grid
from .bitmap import Bitmap

ROW_BITS = 32
SIDE = 24  # the most rows and columns that the light path starts from


class WordCells(Cells):
    """Bit `row_bits * y + x` is the cell (x, y) from the origin. It lies within the size given."""

    dimensions = 2

    def __init__(
        self, bits: int, width: int, height: int, origin: Cell = (0, 0), row_bits: int = ROW_BITS
    ) -> None:
        self.bits, self.width, self.height = bits, width, height
        self.origin, self.row_bits = origin, row_bits

    @classmethod
    def of(cls, cells: Cells) -> "WordCells | None":
        """The same two-state cells, if there are some and they fit a square of SIDE."""
        if isinstance(cells, WordCells) and cells.row_bits == ROW_BITS and cells.width <= SIDE:
            return cells
        if cells.dimensions != 2 or not cells.bounds or max(size := lengths(cells.bounds)) > SIDE:
            return None
        origin = corner(cells.bounds)
        rows = np.packbits(cells.window(box_at(origin, (ROW_BITS, size[1]))), bitorder="little")
        return cls(int.from_bytes(rows.tobytes(), "little"), size[0], size[1], origin)

    @cached_property
    def bitmap(self) -> Bitmap:
        data = self.bits.to_bytes(self.height * self.row_bits // 8, "little")
        rows = np.frombuffer(data, f"<u{min(8, self.row_bits // 8)}").reshape(self.height, -1)
        return Bitmap(rows.astype(np.uint64), self.origin)

    def _count(self) -> int:
        return self.bits.bit_count()

    def _measure(self) -> Box:
        return self.bitmap._measure()

    def _list(self) -> Coordinates:
        return self.bitmap._list()

    def _paint(self, grid: Grid, box: Box) -> None:
        self.bitmap._paint(grid, box)
