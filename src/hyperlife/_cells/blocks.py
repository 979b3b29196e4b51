"""Cubes of cells, for the engines and trees that work cube by cube.

`Blocks` cuts any cells into cubes and joins them again. `LeafLayout` describes a tree's cubes.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.machine import Memory
from .._space import Box, Cell, box_at, corner, lengths, opposite, volume
from .base import (
    CellList,
    Cells,
    Coordinates,
    States,
    batches,
    distinct_cells,
    extent_of,
    narrowed,
    translated,
    words_shape,
)
from .bitmap import Bitmap

# Indexed [leaf, byte].
Leaves = NDArray[np.uint8]

BYTES = 0
# From this level up, a row of bits is whole bytes.
BYTE_ROW_LEVEL = 3
# With more cells of box than this to each live one, a list is quicker than a bitmap.
_SPARSE_BEYOND = 512
_CELLS_A_STRIP = 2**24
_BYTES_A_SLICE = 2**17  # of leaves, so that what is made of them stays in the cache
_REVERSED_BYTES = np.packbits(np.unpackbits(np.arange(256, dtype=np.uint8)), bitorder="little")


class Blocks(NamedTuple):
    """Block k starts at `origin + side * positions[k]`; bit x of `rows[k, ..., y]` is a cell.

    The side is a multiple of 8, and a row is the narrowest unsigned integer that holds it. From
    `of_states`, `rows` has one more axis: [block, bit of the state, ..., y].
    """

    origin: Cell
    positions: Coordinates
    rows: NDArray[Any]

    @classmethod
    def of_states(cls, cells: Cells, side: int, memory: Memory) -> "Blocks":
        """The blocks that hold cells, in reading order."""
        planes, dimensions = cells.bit_planes, cells.dimensions
        shape, kind = (len(planes), *[side] * (dimensions - 1)), np.min_scalar_type(2**side - 1)
        if cells.bounds is None:
            nothing = np.empty((0, dimensions), np.int64), np.empty((0, *shape), kind)
            return cls((0,) * dimensions, *nothing)
        origin, counts = corner(cells.bounds), [-(-n // side) for n in lengths(cells.bounds)]
        most, size = math.prod(counts), side**dimensions
        if most * size > _SPARSE_BEYOND * cells.population:
            memory.require(32 * dimensions * cells.population, "The pattern")
            inside = translated(cells.coordinates(), opposite(origin))
            positions, block = distinct_cells(narrowed(inside // side))
            memory.require(len(positions) * math.prod(shape) * kind.itemsize, "The pattern")
            rows = np.zeros((len(positions), *shape), kind)
            states, (x, *others) = cells.listed_states(), (inside % side).astype(rows.dtype).T
            for bit in range(len(planes)):
                np.bitwise_or.at(rows[:, bit], (block, *others[::-1]), (states >> bit & 1) << x)
            return cls(origin, positions, rows)

        memory.require((len(planes) * size // 3 + 8 * dimensions) * most, "The pattern")
        positions = np.empty((most, dimensions), np.int64)
        rows, count = np.zeros((most, *shape), kind), 0
        for strip in batches(counts[-1], most * size // counts[-1], _CELLS_A_STRIP):
            start = (*origin[:-1], origin[-1] + strip.start * side)
            across = (*counts[:-1], strip.stop - strip.start)
            box = box_at(start, [side * number for number in across])
            grid = np.stack([_cut(plane, box, side) for plane in planes], axis=dimensions)
            used = np.bitwise_or.reduce(grid.reshape(*across[::-1], -1), axis=-1).nonzero()
            found = slice(count, count + len(used[0]))
            positions[found], rows[found] = np.transpose(used[::-1]), grid[used]
            positions[found, -1] += strip.start
            count = found.stop
        return cls(origin, positions[:count], rows[:count])

    def cells(self) -> Cells:
        """A bitmap or a list, whichever is smaller to make."""
        population = int(np.bitwise_count(self.rows).sum())
        dimensions = len(self.origin)
        side = self.rows.shape[1] if dimensions > 1 else 8 * self.rows.itemsize
        if not population:
            return CellList.empty(dimensions)
        extent = extent_of(self.positions)
        if volume(extent) * side**dimensions > _SPARSE_BEYOND * population:
            return self._listed(side)
        x, *others = translated(self.positions, opposite(corner(extent))).T
        words = np.zeros(words_shape(tuple(side * count for count in lengths(extent))), np.uint64)
        target = words.view(np.uint8).reshape(*_split_axes(lengths(extent), side), -1)
        blocks = [index for position in others[::-1] for index in (position, slice(None))]
        source = np.ascontiguousarray(self.rows)[..., None].view(np.uint8)
        for byte in range(side // 8):
            target[*blocks, x * (side // 8) + byte] = source[..., byte]
        starts = zip(self.origin, corner(extent), strict=True)
        return Bitmap(words, tuple(start + side * position for start, position in starts))

    def _listed(self, side: int) -> CellList:
        block, *others = used = self.rows.nonzero()
        bits = np.unpackbits(self.rows[used].view(np.uint8), bitorder="little")
        row, x = np.divmod(np.flatnonzero(bits.view(np.bool_)), 8 * self.rows.itemsize)
        wide = np.abs(self.positions).max() >= 2**55
        corners = self.positions.astype(object if wide else np.int64)[block[row]] * side
        inside = np.stack([x, *(values[row] for values in others[::-1])], axis=1)
        return CellList.of(translated(corners + inside, self.origin))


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
    kind = np.min_scalar_type(2**side - 1)
    if kind.itemsize > side // 8:
        rows, source = source, np.zeros((*source.shape[:-1], kind.itemsize), np.uint8)
        for byte in range(side // 8):
            source[..., byte] = rows[..., byte]
    axes = 2 * len(box) - 1
    return source.view(kind)[..., 0].transpose(*range(0, axes, 2), *range(1, axes, 2))


class LeafLayout(NamedTuple):
    """A leaf is a cube of 2^level cells a side, in reading order: x fastest.

    It has a plane of bits, lowest bit first, for each of `planes` bits of the state, and then at
    least 8 cells. Or `planes` is BYTES, and it has a byte for each cell's state.
    """

    dimensions: int
    level: int
    planes: int

    @classmethod
    def plain(cls, dimensions: int) -> "LeafLayout":
        """The two-state layout in which trees are edited and drawn."""
        return cls(dimensions, 5 if dimensions <= 2 else 3, 1)

    @property
    def side(self) -> int:
        return 1 << self.level

    @property
    def size(self) -> int:
        """The bytes of one leaf."""
        cells = 1 << self.level * self.dimensions
        return cells if self.planes == BYTES else self.planes * cells // 8

    def at(self, level: int) -> "LeafLayout":
        return self._replace(level=level)

    def states(self, leaves: Leaves) -> States:
        """Leaves unpacked, as [leaf, ..., y, x]."""
        if self.planes != BYTES:
            first, *others = self._by_plane(leaves)
            leaves = np.unpackbits(first, axis=1, bitorder="little")
            for bit, plane in enumerate(others, 1):
                leaves |= np.unpackbits(plane, axis=1, bitorder="little") * np.uint8(1 << bit)
        return leaves.reshape(-1, *[self.side] * self.dimensions)

    def rows(self, leaves: Leaves) -> NDArray[Any]:
        """Leaves of one plane as [leaf, ..., y], with x as the bit."""
        return leaves.view(f"u{self.side // 8}").reshape(-1, *[self.side] * (self.dimensions - 1))

    def of_rows(self, rows: NDArray[Any]) -> Leaves:
        return np.ascontiguousarray(rows).view(np.uint8).reshape(-1, self.size)

    def plane(self, leaves: Leaves, bit: int | None) -> Leaves:
        """The cells with that bit of the state set, or with any, as leaves of one plane."""
        if self.planes == BYTES:
            wanted = leaves if bit is None else leaves & 1 << bit
            return np.packbits(wanted, axis=1, bitorder="little")
        planes = self._by_plane(leaves)
        if bit is None:
            return leaves if self.planes == 1 else np.asarray(np.bitwise_or.reduce(planes))
        return np.asarray(planes[bit]) if bit < self.planes else np.zeros_like(planes[0])

    def converted(self, leaves: Leaves, planes: int) -> Leaves:
        """The leaves in another number of planes. One plane holds the cells in any state."""
        if planes == BYTES:
            return self.states(leaves).reshape(len(leaves), -1)
        if planes == 1:
            return self.plane(leaves, None)
        return np.hstack([self.plane(leaves, bit) for bit in range(planes)])

    def populations(self, leaves: Leaves) -> NDArray[np.int64]:
        occupied = leaves if self.planes == BYTES else self.plane(leaves, None)
        counts = occupied != 0 if self.planes == BYTES else np.bitwise_count(as_words(occupied))
        return np.asarray(counts.sum(axis=1, dtype=np.int64))

    def top_state(self, leaves: Leaves) -> int:
        if self.planes == BYTES:
            return int(leaves.max())
        state, highest = 0, np.uint8(255)
        for plane in self._by_plane(leaves)[::-1]:
            both = highest & plane
            state, highest = (2 * state + 1, both) if both.any() else (2 * state, highest)
        return state

    def split(self, leaves: Leaves) -> Leaves:
        """The children of each leaf in turn, which are leaves of the level below."""
        return self._regrouped(leaves, is_split=True).reshape(-1, self.at(self.level - 1).size)

    def joined(self, children: Leaves) -> Leaves:
        """The reverse of `split`."""
        return self._regrouped(children.reshape(-1, self.size), is_split=False)

    def turned(self, leaves: Leaves, axes: Sequence[int], signs: Sequence[int]) -> Leaves:
        """Plain leaves whose axis i is the old axis `axes[i]`, mirrored if `signs[i]` is -1."""
        # Axis k of the cells is axis `last - k` of the rows, and x is their bits.
        rows, last, new_x = self.rows(leaves), self.dimensions, axes[0]
        if new_x:
            rows = _transposed(rows.swapaxes(last - new_x, -1)).swapaxes(last - new_x, -1)
        rows = rows.transpose(0, *(last - (axis or new_x) for axis in axes[:0:-1]))
        rows = rows[:, *(slice(None, None, sign) for sign in signs[:0:-1])]
        if signs[0] < 0:
            return _REVERSED_BYTES.take(self.of_rows(rows.byteswap()))
        return self.of_rows(rows)

    def gathered(
        self, leaves: Leaves, groups: NDArray[Any], offsets: list[list[int]], merge: np.ufunc
    ) -> Leaves:
        """For each group of 2^d plain leaves, the AND or OR of its cubes at the offsets."""
        rows, parts = self.rows(leaves), batches(len(groups), self.size, _BYTES_A_SLICE)
        return np.concatenate([_gathered(rows[groups[p].T], self, offsets, merge) for p in parts])

    def _regrouped(self, leaves: Leaves, is_split: bool) -> Leaves:
        """Leaves from reading order to child after child, or back."""
        # In reading order the axes are: plane, half of z, z, half of y, y, half of x, x.
        shape = [max(1, self.planes), *[2, self.side // 2] * self.dimensions][:-1]
        order = [*range(1, len(shape), 2), *range(0, len(shape), 2)]
        if not is_split:
            shape, order = [shape[axis] for axis in order], np.argsort(order).tolist()
        # Where half a row is only part of a byte, the bits are unpacked on the way.
        unpacks = self.planes != BYTES and self.level <= BYTE_ROW_LEVEL
        data = np.unpackbits(leaves, axis=1, bitorder="little") if unpacks else leaves
        half_row = data.shape[1] // math.prod(shape)
        runs = np.ascontiguousarray(data).view(f"V{half_row}").reshape(-1, *shape)
        moved = np.ascontiguousarray(runs.transpose(0, *(axis + 1 for axis in order)))
        data = moved.view(np.uint8).reshape(data.shape)
        return np.packbits(data, axis=1, bitorder="little") if unpacks else data

    def _by_plane(self, leaves: Leaves) -> NDArray[np.uint8]:
        return leaves.reshape(-1, self.planes, self.size // self.planes).swapaxes(0, 1)


def as_words(leaves: Leaves) -> NDArray[Any]:
    """The same bytes in the widest integers that they fill, which NumPy is quicker with."""
    width = leaves.shape[1]
    return np.ascontiguousarray(leaves).view(f"u{min(8, width & -width)}")


def _gathered(
    groups: NDArray[Any], layout: LeafLayout, offsets: list[list[int]], merge: np.ufunc
) -> Leaves:
    """The rows of the groups are indexed [member, group, ..., y]."""
    side, others = layout.side, layout.dimensions - 1
    wide = groups.astype(f"u{side // 4}")
    wide = (wide[::2] | wide[1::2] << side).reshape(*[2] * others, *groups.shape[1:])
    # As [..., y, group], so that NumPy's inner loop is the long one.
    order = [axis + part for axis in range(others) for part in (0, others + 1)]
    wide = wide.transpose(*order, others).reshape(*[2 * side] * others, -1)
    rows = None
    for x in sorted({offset[0] for offset in offsets}):
        moved = (wide >> x).astype(groups.dtype)
        for offset in (offset for offset in offsets if offset[0] == x):
            part = moved[tuple(slice(start, start + side) for start in offset[:0:-1])]
            rows = part.copy() if rows is None else merge(rows, part, out=rows)
    assert rows is not None
    return layout.of_rows(np.moveaxis(rows, -1, 0))


def _transposed(rows: NDArray[Any]) -> NDArray[Any]:
    """Bits swapped with the last axis, by swapping the odd quarters of ever smaller squares."""
    rows, side = rows.copy(), rows.shape[-1]
    for half in (side >> step for step in range(1, side.bit_length())):
        mask = sum((1 << half) - 1 << start for start in range(0, side, 2 * half))
        upper, lower = rows.reshape(-1, 2, half).swapaxes(0, 1)
        differences = (upper >> half ^ lower) & mask
        upper ^= differences << half
        lower ^= differences
    return rows
