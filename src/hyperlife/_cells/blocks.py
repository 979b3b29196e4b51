"""2-D cells cut into squares of 24 or 32 cells, for the engines that work square by square."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._base.memory import Memory
from .._space import Cell, box_at, corner, lengths, volume
from .base import Cells, Coordinates, narrowed, translated, words_shape
from .bitmap import Bitmap
from .listed import CellList, Keys, extent_of

# With more cells of box than this to each live one, a list is quicker than a bitmap.
_SPARSE_BEYOND = 512


@dataclass(frozen=True)
class Blocks:
    """Square k starts at `origin + side * positions[k]`; bit x of `rows[k, y]` is a cell."""

    origin: Cell
    positions: Coordinates
    rows: NDArray[np.uint32]

    @classmethod
    def of(cls, cells: Cells, side: int, memory: Memory) -> "Blocks":
        """The squares that hold cells, at positions from 0 up."""
        if cells.bounds is None:
            return cls((0, 0), np.empty((0, 2), np.int64), np.empty((0, side), np.uint32))
        origin = corner(cells.bounds)
        if volume(cells.bounds) > _SPARSE_BEYOND * cells.population:
            memory.require(64 * cells.population, "The pattern")
            inside = translated(cells.coordinates(), (-origin[0], -origin[1]))
            positions = narrowed(inside // side)
            keys = Keys(extent_of(positions))
            unique, square = np.unique(keys.encode(positions), return_inverse=True)
            memory.require(4 * side * len(unique), "The pattern")
            x, y = (inside % side).astype(np.uint32).T
            rows = np.zeros((len(unique), side), np.uint32)
            np.bitwise_or.at(rows, (square, y), np.uint32(1) << x)
            return cls(origin, keys.decode(unique), rows)

        across, down = (-(-length // side) for length in lengths(cells.bounds))
        memory.require(12 * side * across * down, "The pattern")
        words = np.zeros(words_shape((across * side, down * side)), np.uint64)
        cells.packed(box_at(origin, (across * side, down * side)), words)
        squares = np.zeros((down, across, side, 4), np.uint8)
        for byte in range(side // 8):
            column = words.view(np.uint8)[:, byte :: side // 8][:, :across]
            squares[..., byte] = column.reshape(down, side, across).transpose(0, 2, 1)
        grid = squares.view(np.uint32)[..., 0]
        y, x = np.nonzero(np.bitwise_or.reduce(grid, axis=2))
        return cls(origin, np.stack([x, y], axis=1), grid[y, x])

    def cells(self) -> Cells:
        """A bitmap or a list, whichever is smaller to make."""
        population = int(np.bitwise_count(self.rows).sum())
        if not population:
            return CellList.empty(2)
        side = self.rows.shape[1]
        extent = extent_of(self.positions)
        if volume(extent) * side * side > _SPARSE_BEYOND * population:
            return self._listed()
        across, down = lengths(extent)
        x, y = translated(self.positions, (-extent[0].start, -extent[1].start)).T
        words = np.zeros(words_shape((across * side, down * side)), np.uint64)
        target = words.view(np.uint8).reshape(down, side, -1)
        source = np.ascontiguousarray(self.rows).view(np.uint8)
        for byte in range(side // 8):
            target[y, :, x * (side // 8) + byte] = source[:, byte::4]
        starts = zip(self.origin, corner(extent), strict=True)
        return Bitmap(words, tuple(start + side * position for start, position in starts))

    def _listed(self) -> CellList:
        side = self.rows.shape[1]
        square, y = np.nonzero(self.rows)
        bits = np.unpackbits(self.rows[square, y].view(np.uint8), bitorder="little")
        row, x = np.divmod(np.flatnonzero(bits.view(np.bool_)), 32)
        wide = np.abs(self.positions).max() >= 2**55
        corners = self.positions.astype(object if wide else np.int64)[square[row]] * side
        return CellList.of(translated(corners + np.stack([x, y[row]], axis=1), self.origin))
