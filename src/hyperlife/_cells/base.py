"""What every form of cell storage can answer, and the plainest form: a sorted list."""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.errors import BadValueError
from .._base.lazy import cached_property
from .._base.machine import Memory
from .._base.text import brief
from .._space import Box, Cell, box_at, corner, lengths, opposite, overlap, volume

# One row a cell, x first. The type is int64 while every value is within NARROW, else object.
Coordinates = NDArray[Any]
# Indexed [layer, y, x]. Layers run through z fastest, then w, and so on, because a NumPy array
# has at most 64 axes.
Grid = NDArray[np.bool_]
# Indexed [..., z, y, word]. Bit i of word j is the cell at x = 64 j + i; spare bits are zero.
Words = NDArray[np.uint64]
# Indexed as a grid is: the share of each pixel's cells that live, and never 0 if any does.
Shades = NDArray[np.float32]
States = NDArray[np.uint8]

MAX_LISTED = 10**8
NARROW = 2**61
_FAINTEST = float(np.finfo(np.float32).tiny)
_CELLS_A_SLICE = 2**22


class Cells(ABC):
    """An immutable set of live cells. Subclasses fill in the underscored methods.

    The answers about states are those of a two-state form; a form with states gives its own.
    """

    dimensions: int
    is_tree = False

    @cached_property
    def population(self) -> int:
        return self._count()

    @cached_property
    def bounds(self) -> Box | None:
        """The smallest box around the cells, or None if there are none."""
        return self._measure() if self.population else None

    def coordinates(self) -> Coordinates:
        """Every cell, in reading order: by the last axis first and by x last."""
        self._require_listable(16 * self.dimensions)
        return self._list() if self.population else np.empty((0, self.dimensions), np.int64)

    def window(self, box: Box) -> Grid:
        """The cells inside a box, as a new array."""
        Memory().require(volume(box), "An array of that size")
        grid = np.zeros(grid_shape(box), np.bool_)
        if self._meets(box):
            self._paint(grid, box)
        return grid

    def packed(self, box: Box, words: Words) -> None:
        """Write the cells inside a box into zeroed `words`, whose corner is the box's."""
        if self.bounds is None:
            return
        # Only the rows that hold cells; x stays whole, so that bits keep their places.
        used = (box[0], *overlap(box, self.bounds)[1:])
        for part in slices(used):
            bits = np.packbits(self.window(part), axis=-1, bitorder="little")
            rows = words[index_of(part, box)[:-1]].view(np.uint8)
            rows[..., : bits.shape[-1]] = bits.reshape(*rows.shape[:-1], -1)

    def shades(self, box: Box, zoom: int) -> Shades:
        """The xy layers of a box in pixels of 2^zoom cells a side, which must fill it exactly."""
        shades = np.zeros(grid_shape(_pixels(box, zoom)), np.float32)
        if self._meets(box):
            self._shade(shades, box, zoom)
        return shades

    def contains(self, cell: Cell) -> bool:
        return bool(self.window(box_at(cell, [1] * self.dimensions)).any())

    @property
    def occupied(self) -> "Cells":
        """The cells that are not in state 0, as a two-state form."""
        return self

    @property
    def bit_planes(self) -> tuple["Cells", ...]:
        """For each bit of the state, lowest first, the cells that have it: `top_state`'s bits."""
        return (self,)

    @property
    def top_state(self) -> int:
        """The highest state of any cell. It is 1 for a two-state form, even an empty one."""
        return 1

    def state_window(self, box: Box) -> States:
        """The states inside a box, as a new array shaped like `window`."""
        first, *others = self.bit_planes
        states = first.window(box).view(np.uint8)
        for bit, plane in enumerate(others, 1):
            bits = plane.window(box).view(np.uint8)
            bits *= 1 << bit
            states |= bits
        return states

    def state_at(self, cell: Cell) -> int:
        return sum(plane.contains(cell) << bit for bit, plane in enumerate(self.bit_planes))

    def state_counts(self) -> dict[int, int]:
        """How many cells are in each state that occurs, in rising order and without state 0."""
        return {1: self.population} if self.population else {}

    def listed_states(self) -> States:
        """The state of each row of `coordinates()`."""
        self._require_listable(1)
        if self.top_state == 1 or self.bounds is None:
            return np.ones(self.population, np.uint8)
        keys = Keys(self.bounds)
        wanted, states = keys.encode(self.coordinates()), np.zeros(self.population, np.uint8)
        for bit, plane in enumerate(self.bit_planes):
            states[wanted.searchsorted(keys.encode(plane.coordinates()))] |= 1 << bit
        return states

    def same_as(self, other: "Cells") -> bool:
        """Whether both hold the same cells in the same states, whatever their forms."""
        if self.population != other.population or self.bounds != other.bounds:
            return False
        if self is other or self.bounds is None:
            return True
        ours, theirs = self.bit_planes, other.bit_planes
        if len(ours) > 1 or len(theirs) > 1:
            return len(ours) == len(theirs) and all(map(Cells.same_as, ours, theirs))
        (first,), (second,) = ours, theirs
        for one, another in ((first, second), (second, first)):
            if (answer := one._matches(another)) is not None:
                return answer
        if self.population > MAX_LISTED and volume(self.bounds) <= 2**40:
            parts = slices(self.bounds)
            return all(np.array_equal(first.window(part), second.window(part)) for part in parts)
        return np.array_equal(first.coordinates(), second.coordinates())

    @abstractmethod
    def _count(self) -> int: ...

    @abstractmethod
    def _measure(self) -> Box | None:
        """The bounds. It is asked only if there are cells."""

    @abstractmethod
    def _list(self) -> Coordinates:
        """The coordinates in reading order, given that there are some and they fit in memory."""

    @abstractmethod
    def _paint(self, grid: Grid, box: Box) -> None:
        """Set the live cells of a zeroed grid, given that its box meets the bounds."""

    def _shade(self, shades: Shades, box: Box, zoom: int) -> None:
        """Fill zeroed shades, given that their box meets the bounds."""
        assert self.bounds is not None
        counts = np.zeros(shades.shape, np.int64)
        for layer, place in zip(counts, product(*box[:1:-1]), strict=True):
            flat = box[:2] + tuple(range(value, value + 1) for value in place[::-1])
            for part in slices(overlap(flat, self.bounds)):
                sums: NDArray[Any] = self.window(part)[0].view(np.uint8)
                pixels = [slice(0, 1), slice(0, 1)]
                for axis in reversed(range(min(2, self.dimensions))):
                    first, cuts = _pixel_cuts(part[axis], box[axis].start, zoom)
                    sums = np.add.reduceat(sums, cuts, axis=1 - axis, dtype=np.uint32)
                    pixels[1 - axis] = slice(first, first + len(cuts))
                layer[tuple(pixels)] += sums
        shades[:] = share_of_pixel(counts, zoom)

    def _matches(self, other: "Cells") -> bool | None:
        """Compare without listing, given equal populations and bounds; None if it cannot."""
        return None

    def _require_listable(self, bytes_a_cell: int) -> None:
        if self.population > MAX_LISTED:
            raise BadValueError(
                f"The pattern has {brief(self.population)} cells, past the limit of 10^8 "
                "that can be listed one by one. Ask for a window of it."
            )
        Memory().require(self.population * bytes_a_cell, "Listing the pattern")

    def _meets(self, box: Box) -> bool:
        return self.bounds is not None and all(lengths(overlap(box, self.bounds)))


class CellList(Cells):
    """Rows of coordinates, in reading order and without repeats."""

    def __init__(self, ordered: Coordinates) -> None:
        self.dimensions = ordered.shape[1]
        self._rows = ordered

    @classmethod
    def of(cls, coordinates: Coordinates) -> "CellList":
        """The cells in an (n, d) array of whole numbers, in any order and with any repeats."""
        rows = narrowed(coordinates)
        return cls(rows[reading_order(rows)])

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
        grid.reshape(-1)[Keys(_pixels(box, 0)).encode(self._inside(box))] = True

    def _shade(self, shades: Shades, box: Box, zoom: int) -> None:
        pixels = self._inside(box).copy()
        pixels[:, :2] >>= zoom if pixels.dtype == object else min(zoom, 63)
        counts = np.bincount(Keys(_pixels(box, zoom)).encode(pixels), minlength=shades.size)
        shades[:] = share_of_pixel(counts.reshape(shades.shape), zoom)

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
        return translated(rows, opposite(corner(box)))


class Keys:
    """Numbers the cells of a box in reading order: one exact key a cell.

    Keys are int64 where the box allows, and otherwise Python integers in an object array.
    """

    def __init__(self, box: Box) -> None:
        self.origin = corner(box)
        self.size = lengths(box)
        self.dtype = np.int64 if math.prod(self.size) < 2**61 else object

    def encode(self, rows: Coordinates) -> Coordinates:
        rows = translated(rows, opposite(self.origin))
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


def extent_of(rows: Coordinates) -> Box:
    return tuple(range(int(column.min()), int(column.max()) + 1) for column in rows.T)


def reading_order(rows: Coordinates) -> slice | NDArray[np.intp]:
    """An index that picks the distinct rows in reading order: of equal ones, the last."""
    if len(rows) > 1:
        keys = Keys(extent_of(rows)).encode(rows)
        if not (keys[1:] > keys[:-1]).all():
            return len(rows) - 1 - np.unique(keys[::-1], return_index=True)[1]
    return slice(None)


def distinct_cells(rows: Coordinates) -> tuple[Coordinates, NDArray[np.intp]]:
    """The distinct rows in reading order, and where each given row is among them."""
    keys = Keys(extent_of(rows))
    unique, numbers = np.unique(keys.encode(rows), return_inverse=True)
    return keys.decode(unique), numbers


def grid_shape(box: Box) -> tuple[int, int, int]:
    width, height, *layers = (*lengths(box), 1)
    return math.prod(layers), height, width


def words_shape(size: tuple[int, ...]) -> tuple[int, ...]:
    return (*size[:0:-1], (size[0] + 63) // 64)


def index_of(part: Box, whole: Box) -> tuple[slice, ...]:
    """Where `part` lies in an array that covers `whole`."""
    return tuple(
        slice(inner.start - outer.start, inner.stop - outer.start)
        for inner, outer in zip(part[::-1], whole[::-1], strict=True)
    )


def slices(box: Box, most: int = _CELLS_A_SLICE) -> Iterator[Box]:
    """The box in reading order, in pieces of whole rows small enough to unpack."""
    long_axes = [axis for axis, length in enumerate(lengths(box)) if axis and length > 1]
    if volume(box) <= most or not long_axes:
        if volume(box):
            yield box
        return
    axis = long_axes[-1]
    thickness = max(1, most * lengths(box)[axis] // volume(box))
    for start in range(box[axis].start, box[axis].stop, thickness):
        cut = range(start, min(start + thickness, box[axis].stop))
        yield from slices((*box[:axis], cut, *box[axis + 1 :]), most)


def batches(count: int, bytes_each: int, most: int = 2**22) -> Iterator[slice]:
    """`range(count)` in pieces that take little memory, and little time to reach a Ctrl-C."""
    size = max(1, most // max(1, bytes_each))
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def narrowed(coordinates: Coordinates) -> Coordinates:
    """Whole numbers of any type in the type that `Coordinates` calls for."""
    narrow = not coordinates.size or (coordinates.min() > -NARROW and coordinates.max() < NARROW)
    return coordinates.astype(np.int64 if narrow else object, copy=False)


def translated(coordinates: Coordinates, offset: Cell) -> Coordinates:
    if not any(offset):
        return coordinates
    shift = narrowed(np.array(offset, object))
    return narrowed(coordinates + shift)


def share_of_pixel(counts: NDArray[Any], zoom: int) -> Shades:
    if counts.dtype == object:
        shares = (counts / 4**zoom).astype(np.float32)
    else:
        shares = np.ldexp(counts.astype(np.float32), -2 * min(zoom, 500))
    return np.where(counts > 0, np.maximum(shares, _FAINTEST), 0).astype(np.float32)


def _pixels(box: Box, zoom: int) -> Box:
    """The columns, rows and layers of a box's pixels, each from 0."""
    return tuple(range(n >> zoom if axis < 2 else n) for axis, n in enumerate(lengths(box)))


def _pixel_cuts(cells: range, start: int, zoom: int) -> tuple[int, list[int]]:
    """The first pixel that a run of cells falls in, and where in the run each pixel begins."""
    first = (cells.start - start) >> zoom
    second = start + ((first + 1) << zoom) - cells.start
    return first, [0, *range(second, len(cells), 1 << zoom)]
