"""Cells cut into cubes of one side, for the engines and trees that work cube by cube."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.machine import Memory
from .._space import Box, Cell, box_at, corner, lengths, volume
from .base import CellList, Cells, Coordinates, Keys, extent_of, narrowed, translated, words_shape
from .bitmap import Bitmap

# With more cells of box than this to each live one, a list is quicker than a bitmap.
_SPARSE_BEYOND = 512
_CELLS_A_STRIP = 2**24


@dataclass(frozen=True)
class Blocks:
    """Block k starts at `origin + side * positions[k]`; bit x of `rows[k, ..., y]` is a cell.

    The side is a multiple of 8, and a row is the narrowest unsigned integer that holds it.
    """

    origin: Cell
    positions: Coordinates
    rows: NDArray[Any]

    @classmethod
    def of(cls, cells: Cells, side: int, memory: Memory, origin: Cell | None = None) -> "Blocks":
        """The blocks that hold cells, in reading order. No cell may come before `origin`."""
        if cells.bounds is None:
            nothing = np.empty((0, cells.dimensions), np.int64), _zeros(0, side, cells.dimensions)
            return cls(origin or (0,) * cells.dimensions, *nothing)
        origin = origin or corner(cells.bounds)
        counts = [
            -((at - axis.stop) // side) for axis, at in zip(cells.bounds, origin, strict=True)
        ]
        most, size = math.prod(counts), side**cells.dimensions
        if most * size > _SPARSE_BEYOND * cells.population:
            return cls._of_list(cells, side, memory, origin)

        memory.require((size // 3 + 8 * cells.dimensions) * most, "The pattern")
        positions = np.empty((most, cells.dimensions), np.int64)
        rows = _zeros(most, side, cells.dimensions)
        count, strip = 0, _CELLS_A_STRIP * counts[-1] // (most * size) + 1
        for top in range(0, counts[-1], strip):
            start = (*origin[:-1], origin[-1] + top * side)
            across = (*counts[:-1], min(strip, counts[-1] - top))
            grid = _cut(cells, box_at(start, [side * number for number in across]), side)
            used = np.bitwise_or.reduce(grid.reshape(*across[::-1], -1), axis=-1).nonzero()
            found = slice(count, count + len(used[0]))
            positions[found], rows[found] = np.transpose(used[::-1]), grid[used]
            positions[found, -1] += top
            count = found.stop
        return cls(origin, positions[:count], rows[:count])

    @classmethod
    def of_states(cls, cells: Cells, side: int, memory: Memory) -> "Blocks":
        """As `of`, but `rows` is [block, bit of the state, ..., y]."""
        origin = corner(cells.bounds) if cells.bounds else None
        planes = [cls.of(plane, side, memory, origin) for plane in cells.bit_planes]
        if len(planes) == 1:
            return cls(planes[0].origin, planes[0].positions, planes[0].rows[:, None])
        positions = np.concatenate([plane.positions for plane in planes])
        keys = Keys(extent_of(positions))
        unique, blocks = np.unique(keys.encode(positions), return_inverse=True)
        sample = planes[-1].rows[0]
        memory.require(sample.nbytes * (len(planes) * len(unique) + len(blocks)), "The pattern")
        rows = np.zeros((len(unique), len(planes), *sample.shape), sample.dtype)
        for bit, plane in enumerate(planes):
            own, blocks = np.split(blocks, [len(plane.rows)])
            rows[own, bit] = plane.rows
        return cls(planes[0].origin, keys.decode(unique), rows)

    @classmethod
    def _of_list(cls, cells: Cells, side: int, memory: Memory, origin: Cell) -> "Blocks":
        memory.require(32 * cells.dimensions * cells.population, "The pattern")
        inside = translated(cells.coordinates(), tuple(-start for start in origin))
        positions = narrowed(inside // side)
        keys = Keys(extent_of(positions))
        unique, block = np.unique(keys.encode(positions), return_inverse=True)
        memory.require(_zeros(1, side, cells.dimensions).nbytes * len(unique), "The pattern")
        rows = _zeros(len(unique), side, cells.dimensions)
        x, *others = (inside % side).astype(rows.dtype).T
        np.bitwise_or.at(rows, (block, *others[::-1]), 1 << x)
        return cls(origin, keys.decode(unique), rows)

    @property
    def side(self) -> int:
        return int(self.rows.shape[1]) if self.rows.ndim > 1 else 8 * self.rows.itemsize

    def cells(self) -> Cells:
        """A bitmap or a list, whichever is smaller to make."""
        population = int(np.bitwise_count(self.rows).sum())
        side, dimensions = self.side, len(self.origin)
        if not population:
            return CellList.empty(dimensions)
        extent = extent_of(self.positions)
        if volume(extent) * side**dimensions > _SPARSE_BEYOND * population:
            return self._listed()
        x, *others = translated(self.positions, tuple(-start for start in corner(extent))).T
        words = np.zeros(words_shape(tuple(side * count for count in lengths(extent))), np.uint64)
        target = words.view(np.uint8).reshape(*_split_axes(lengths(extent), side), -1)
        blocks = [index for position in others[::-1] for index in (position, slice(None))]
        source = np.ascontiguousarray(self.rows)[..., None].view(np.uint8)
        for byte in range(side // 8):
            target[*blocks, x * (side // 8) + byte] = source[..., byte]
        starts = zip(self.origin, corner(extent), strict=True)
        return Bitmap(words, tuple(start + side * position for start, position in starts))

    def _listed(self) -> CellList:
        block, *others = used = self.rows.nonzero()
        bits = np.unpackbits(self.rows[used].view(np.uint8), bitorder="little")
        row, x = np.divmod(np.flatnonzero(bits.view(np.bool_)), 8 * self.rows.itemsize)
        wide = np.abs(self.positions).max() >= 2**55
        corners = self.positions.astype(object if wide else np.int64)[block[row]] * self.side
        inside = np.stack([x, *(values[row] for values in others[::-1])], axis=1)
        return CellList.of(translated(corners + inside, self.origin))


def _zeros(count: int, side: int, dimensions: int) -> NDArray[Any]:
    return np.zeros((count, *[side] * (dimensions - 1)), np.min_scalar_type(2**side - 1))


def _split_axes(counts: tuple[int, ...], side: int) -> list[int]:
    """The shape [..., block along y, y in the block], for so many blocks along each axis."""
    return [length for count in counts[:0:-1] for length in (count, side)]


def _cut(cells: Cells, box: Box, side: int) -> NDArray[Any]:
    """Every block of a box: its position with x last, then its rows."""
    counts = tuple(length // side for length in lengths(box))
    words = np.zeros(words_shape(lengths(box)), np.uint64)
    cells.packed(box, words)
    source = words.view(np.uint8)[..., : counts[0] * side // 8]
    source = source.reshape(*_split_axes(counts, side), counts[0], side // 8)
    kind = _zeros(0, side, 1).dtype
    if kind.itemsize > side // 8:
        rows, source = source, np.zeros((*source.shape[:-1], kind.itemsize), np.uint8)
        for byte in range(side // 8):
            source[..., byte] = rows[..., byte]
    axes = 2 * len(box) - 1
    return source.view(kind)[..., 0].transpose(*range(0, axes, 2), *range(1, axes, 2))
