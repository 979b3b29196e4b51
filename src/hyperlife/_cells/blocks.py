"""2-D cells cut into squares of 24 or 32 cells, for the engines that work square by square."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._base.memory import Memory
from .._space import Box, Cell, box_at, corner, lengths, volume
from .base import Cells, Coordinates, narrowed, translated, words_shape
from .bitmap import Bitmap
from .listed import CellList, Keys, extent_of

# With more cells of box than this to each live one, a list is quicker than a bitmap.
_SPARSE_BEYOND = 512
_SQUARES_A_STRIP = 2**14


@dataclass(frozen=True)
class Blocks:
    """Square k starts at `origin + side * positions[k]`; bit x of `rows[k, y]` is a cell."""

    origin: Cell
    positions: Coordinates
    rows: NDArray[np.uint32]

    @classmethod
    def of(cls, cells: Cells, side: int, memory: Memory, origin: Cell | None = None) -> "Blocks":
        """The squares that hold cells, in reading order. No cell may come before `origin`."""
        if cells.bounds is None:
            nothing = np.empty((0, 2), np.int64), np.empty((0, side), np.uint32)
            return cls(origin or (0, 0), *nothing)
        origin = origin or corner(cells.bounds)
        width, height = (axis.stop - at for axis, at in zip(cells.bounds, origin, strict=True))
        if width * height > _SPARSE_BEYOND * cells.population:
            return cls._of_list(cells, side, memory, origin)

        across, down = -(-width // side), -(-height // side)
        memory.require((8 * side + 16) * across * down, "The pattern")
        positions = np.empty((across * down, 2), np.int64)
        rows = np.empty((across * down, side), np.uint32)
        count, strip = 0, _SQUARES_A_STRIP // across + 1
        for top in range(0, down, strip):
            size = (across * side, min(strip, down - top) * side)
            grid = _squares(cells, box_at((origin[0], origin[1] + top * side), size), side)
            y, x = np.nonzero(np.bitwise_or.reduce(grid, axis=2))
            found = slice(count, count + len(x))
            positions[found, 0], positions[found, 1], rows[found] = x, top + y, grid[y, x]
            count = found.stop
        return cls(origin, positions[:count], rows[:count])

    @classmethod
    def of_states(cls, cells: Cells, side: int, memory: Memory) -> "Blocks":
        """As `of`, but `rows` is [square, bit of the state, y]."""
        origin = corner(cells.bounds) if cells.bounds else None
        planes = [cls.of(plane, side, memory, origin) for plane in cells.bit_planes]
        if len(planes) == 1:
            return cls(planes[0].origin, planes[0].positions, planes[0].rows[:, None])
        positions = np.concatenate([plane.positions for plane in planes])
        keys = Keys(extent_of(positions))
        unique, squares = np.unique(keys.encode(positions), return_inverse=True)
        memory.require(4 * side * (len(planes) * len(unique) + len(squares)), "The pattern")
        rows = np.zeros((len(unique), len(planes), side), np.uint32)
        for bit, plane in enumerate(planes):
            own, squares = np.split(squares, [len(plane.rows)])
            rows[own, bit] = plane.rows
        return cls(planes[0].origin, keys.decode(unique), rows)

    @classmethod
    def _of_list(cls, cells: Cells, side: int, memory: Memory, origin: Cell) -> "Blocks":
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


def _squares(cells: Cells, box: Box, side: int) -> NDArray[np.uint32]:
    """Every square of a box, as [y, x, row]."""
    across, down = (length // side for length in lengths(box))
    words = np.zeros(words_shape(lengths(box)), np.uint64)
    cells.packed(box, words)
    if side == 32:
        return words.view(np.uint32)[:, :across].reshape(down, side, across).swapaxes(1, 2)
    squares = np.zeros((down, across, side, 4), np.uint8)
    for byte in range(side // 8):
        column = words.view(np.uint8)[:, byte :: side // 8][:, :across]
        squares[..., byte] = column.reshape(down, side, across).transpose(0, 2, 1)
    return squares.view(np.uint32)[..., 0]
