"""Cells kept as a sorted list of coordinates."""

import math
from bisect import bisect_left

import numpy as np

from .._space import Box, Cell, corner, lengths
from .base import (
    Cells,
    Coordinates,
    Grid,
    Shades,
    States,
    Words,
    narrowed,
    share_of_pixel,
    translated,
)


class CellList(Cells):
    """Rows of coordinates, in reading order and without repeats."""

    def __init__(self, ordered: Coordinates) -> None:
        self.dimensions = ordered.shape[1]
        self._rows = ordered

    @classmethod
    def of(cls, coordinates: Coordinates) -> "CellList":
        """The cells in an (n, d) array of whole numbers, in any order and with any repeats."""
        rows = narrowed(coordinates)
        if len(rows) < 2:
            return cls(rows)
        keys = Keys(extent_of(rows)).encode(rows)
        if (keys[1:] > keys[:-1]).all():
            return cls(rows)
        return cls(rows[np.unique(keys, return_index=True)[1]])

    @classmethod
    def empty(cls, dimensions: int) -> "CellList":
        return cls(np.empty((0, dimensions), np.int64))

    def contains(self, cell: Cell) -> bool:
        at = bisect_left(self._rows, list(cell[::-1]), key=lambda row: row[::-1].tolist())
        return at < len(self._rows) and tuple(self._rows[at].tolist()) == cell

    def packed(self, box: Box, words: Words) -> None:
        if self._meets(box):
            x, *others = self._inside(box).astype(np.int64, copy=False).T
            bits = np.uint64(1) << (x & 63).astype(np.uint64)
            np.bitwise_or.at(words, (*others[::-1], x >> 6), bits)

    def within(self, box: Box) -> "CellList":
        return CellList(translated(self._inside(box), corner(box)))

    def _count(self) -> int:
        return len(self._rows)

    def _measure(self) -> Box:
        return extent_of(self._rows)

    def _list(self) -> Coordinates:
        return self._rows

    def _paint(self, grid: Grid, box: Box) -> None:
        at_origin = tuple(map(range, lengths(box)))
        grid.reshape(-1)[Keys(at_origin).encode(self._inside(box))] = True

    def _shade(self, shades: Shades, box: Box, zoom: int) -> None:
        inside = self._inside(box)[:, :2]
        pixels = (inside >> (zoom if inside.dtype == object else min(zoom, 63))).astype(np.int64)
        flat = pixels[:, 0] + (pixels[:, 1] * shades.shape[1] if self.dimensions > 1 else 0)
        counts = np.bincount(flat, minlength=shades.size).reshape(shades.shape)
        shades[:] = share_of_pixel(counts, zoom)

    def _inside(self, box: Box) -> Coordinates:
        """The cells in a box, counted from its corner."""
        assert self.bounds is not None
        first, last = (
            bisect_left(self._rows, edge, key=lambda row: int(row[-1]))
            for edge in (box[-1].start, box[-1].stop)
        )
        rows = self._rows[first:last]
        for axis, (wanted, used) in enumerate(zip(box[:-1], self.bounds, strict=False)):
            if wanted.start > used.start or wanted.stop < used.stop:
                rows = rows[(rows[:, axis] >= wanted.start) & (rows[:, axis] < wanted.stop)]
        return translated(rows, tuple(-start for start in corner(box)))


def states_listed(cells: Cells) -> States:
    """`listed_states`, for any form that has states."""
    assert cells.bounds is not None
    keys = Keys(cells.bounds)
    wanted = keys.encode(cells.coordinates())
    states = np.zeros(len(wanted), np.uint8)
    for bit, plane in enumerate(cells.bit_planes):
        if plane.population:
            states[wanted.searchsorted(keys.encode(plane.coordinates()))] |= 1 << bit
    return states


def extent_of(rows: Coordinates) -> Box:
    return tuple(range(int(column.min()), int(column.max()) + 1) for column in rows.T)


class Keys:
    """Numbers the cells of a box in reading order: one exact key a cell.

    Keys are int64 where the box allows, and otherwise Python integers in an object array.
    """

    def __init__(self, box: Box) -> None:
        self.origin = corner(box)
        self.size = lengths(box)
        self.dtype = np.int64 if math.prod(self.size) < 2**61 else object

    def encode(self, rows: Coordinates) -> Coordinates:
        rows = translated(rows, tuple(-start for start in self.origin))
        keys = np.zeros(len(rows), self.dtype)
        for axis in reversed(range(len(self.size))):
            if self.size[axis] > 1:
                keys *= self.size[axis]
                keys += rows[:, axis].astype(self.dtype, copy=False)
        return keys

    def decode(self, keys: Coordinates) -> Coordinates:
        rows = np.zeros((len(keys), len(self.size)), self.dtype)
        for axis, length in enumerate(self.size):
            if length > 1:
                rest = keys // length
                rows[:, axis] = keys - rest * length
                keys = rest
        return translated(narrowed(rows) if self.dtype is object else rows, self.origin)
