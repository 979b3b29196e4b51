"""Cells that stay the same when the added axes (all but x and y) are swapped or mirrored.

A flat seed has that symmetry, and every rule keeps it. The words used throughout:

layer      The xy plane at one choice of added coordinates.
orbit      All layers whose added coordinates have the same absolute values, in any order. They
           hold the same cells. An orbit is written as those values, largest first: (3, 1, 1, 0).
histogram  The same thing counted. Its bin v says how many of the values are v: [1, 2, 0, 1].
reach      The largest added coordinate of a live cell.
frame      A box in x and y.

There are two forms: `OrbitPlanes` for long runs in few dimensions, and `DiagramCells` for short
runs in many.
"""

from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.errors import BadValueError
from .._base.lazy import cached_property
from .._base.machine import Memory
from .._space import MAX_DIMENSIONS, Box, Cell, box_at, corner, lengths, overlap, volume
from . import orbits
from .base import Cells, Coordinates, Grid, Keys, batches, index_of
from .diagram import Diagram, children, combine, evaluate, population_terms
from .orbits import Orbits
from .placed import unplaced

SavedArrays = Mapping[str, NDArray[Any]]
# Indexed [orbit's number, y, byte]. Bit i of byte j is the cell 8 j + i from the frame's left edge.
PackedPlanes = NDArray[np.uint8]

_FARTHEST = 2**60


class SymmetricCells(Cells):
    """Symmetric about 0 on each added axis. `Placed` moves them elsewhere."""

    def __init__(self, axes: int, frame: Box) -> None:
        self.axes = axes  # how many are added to x and y
        self.frame = frame  # what each stored plane covers
        self.dimensions = 2 + axes

    @cached_property
    def bounds(self) -> Box | None:
        """Unlike other forms' bounds, these cost less than the population."""
        return self._measure()

    @cached_property
    def reach(self) -> int:
        return self._find_reach() if self.axes else 0

    def planes(self, wanted: Orbits, frame: Box) -> Grid:
        """The cells of each orbit inside a frame, indexed [orbit, y, x]."""
        planes = np.zeros((len(wanted), *lengths(frame)[::-1]), np.bool_)
        if volume(shared := overlap(frame, self.frame)):
            rows, columns = index_of(shared, frame)
            near = wanted.max(axis=1, initial=0) <= self.reach
            planes[near, rows, columns] = self._read(wanted[near], *index_of(shared, self.frame))
        return planes

    @abstractmethod
    def _read(self, wanted: Orbits, rows: slice, columns: slice) -> Grid:
        """Part of the stored planes of orbits within the reach."""

    @abstractmethod
    def _live_orbits(self) -> Iterator[Orbits]:
        """The orbits that hold any cell, in batches."""

    @abstractmethod
    def _footprint(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """For each column of the frame, and for each row, whether any layer has a cell there."""

    @abstractmethod
    def _find_reach(self) -> int: ...

    def _header(self) -> NDArray[np.int64]:
        """The number of added axes, then the x and y at which the planes start."""
        return np.array([self.axes, *corner(self.frame)], np.int64)

    def _measure(self) -> Box | None:
        columns, rows = self._footprint()
        if not rows.any():
            return None
        frame = tuple(map(used_range, (columns, rows), corner(self.frame)))
        return frame + (range(-self.reach, self.reach + 1),) * self.axes

    def _list(self) -> Coordinates:
        assert self.bounds is not None
        frame = self.bounds[:2]
        layers = orbits.layers_of(np.vstack(list(self._live_orbits())))
        cells = []
        for batch in batches(len(layers), volume(frame) + 8 * self.axes):
            layer, y, x = self.planes(orbits.holding(layers[batch]), frame).nonzero()
            cells.append(
                np.column_stack([x + frame[0].start, y + frame[1].start, layers[batch][layer]])
            )
        return np.vstack(cells)

    def _paint(self, grid: Grid, box: Box) -> None:
        assert self.bounds is not None
        part = overlap(box, self.bounds)
        rows, columns = index_of(part[:2], box[:2])
        for batch in batches(volume(part[2:]), volume(part[:2]) + 8 * self.axes):
            layers = Keys(part[2:]).decode(np.arange(batch.start, batch.stop))
            places = Keys(box[2:]).encode(layers)
            grid[places, rows, columns] = self.planes(orbits.holding(layers), part[:2])

    def _matches(self, other: Cells) -> bool | None:
        # The bounds are equal, so `Placed` can have moved a symmetric form only in x and y.
        return self._same_shape(base) if (base := symmetric_base(other)) else None

    @abstractmethod
    def _same_shape(self, other: "SymmetricCells") -> bool:
        """Whether both are equal but for a move, given equal populations and sizes of bounds."""


def symmetric_base(cells: Cells) -> SymmetricCells | None:
    """The form of cells that are symmetric along all their added axes, wherever they are placed."""
    base = unplaced(cells)
    # Axes that `Placed` adds are not symmetric with the form's own.
    if isinstance(base, SymmetricCells) and base.dimensions == cells.dimensions:
        return base
    return None


def used_range(used: NDArray[Any], start: int = 0) -> range:
    """From the first non-zero entry to the last, counting from `start`."""
    places = np.flatnonzero(used)
    return range(start + int(places[0]), start + int(places[-1]) + 1)


def _insist(condition: object, fault: str) -> None:
    if not condition:
        raise BadValueError(f"The saved cells are damaged: {fault}.")


def _array_in(arrays: SavedArrays, name: str, dtype: type, axes: int) -> NDArray[Any]:
    """The array of that name, type and number of axes, in this machine's byte order."""
    _insist(name in arrays, f"the array '{name}' is missing")
    array = arrays[name]
    fits = array.dtype.newbyteorder("=") == dtype and array.ndim == axes
    _insist(fits, f"the array '{name}' has the wrong type or shape")
    return np.ascontiguousarray(array, dtype)


def _read_header(arrays: SavedArrays) -> tuple[int, Cell]:
    numbers = _array_in(arrays, "header", np.int64, 1).tolist()
    _insist(len(numbers) == 3, "the header is not three numbers")
    axes, *origin = numbers
    _insist(0 <= axes <= MAX_DIMENSIONS - 2, "the number of dimensions is out of range")
    _insist(max(map(abs, origin)) < _FARTHEST, "the position is out of range")
    return axes, tuple(origin)


class OrbitPlanes(SymmetricCells):
    """The planes of all orbits within some reach. Nothing may change them while this lives."""

    def __init__(self, bits: PackedPlanes, axes: int, origin: Cell) -> None:
        super().__init__(axes, box_at(origin, (8 * bits.shape[2], bits.shape[1])))
        self.bits = bits

    @classmethod
    def of(cls, cells: SymmetricCells) -> "OrbitPlanes":
        """The same cells in this form, given that there are some."""
        assert cells.bounds is not None
        frame = cells.bounds[:2]
        width, height = lengths(frame)
        bits = np.empty((orbits.count(cells.axes, cells.reach), height, (width + 7) // 8), np.uint8)
        for batch in batches(len(bits), volume(frame) + 8 * cells.axes):
            wanted = orbits.numbered(np.arange(batch.start, batch.stop), cells.axes, cells.reach)
            bits[batch] = packed(cells.planes(wanted, frame))
        return cls(bits, cells.axes, corner(frame))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """`header` (see `_header`) and `bits` (see `PackedPlanes`)."""
        bits = self.bits[: self._within(self.reach)].copy()
        return {"header": self._header(), "bits": bits}

    @classmethod
    def from_arrays(cls, arrays: SavedArrays) -> "OrbitPlanes":
        axes, origin = _read_header(arrays)
        bits = _array_in(arrays, "bits", np.uint8, 3)
        _insist(bits.size, "the planes have no size")
        whole = orbits.count(axes, _reach_of(len(bits), axes))
        _insist(len(bits) == whole, "the number of planes does not fit the dimensions")
        return cls(bits, axes, origin)

    def _count(self) -> int:
        if self.bounds is None:
            return 0
        # No sum below, nor any product on the way to an orbit's size, is larger than this.
        dtype = np.int64 if volume(self.bounds) * self.dimensions < 2**63 else object
        return sum(int(cells @ orbits.sizes(live, dtype)) for live, cells in self._tallies())

    def _footprint(self) -> tuple[NDArray[Any], NDArray[Any]]:
        anywhere = np.bitwise_or.reduce(self.bits)
        return unpacked(np.bitwise_or.reduce(anywhere)), anywhere.any(axis=1)

    def _find_reach(self) -> int:
        reach = _reach_of(len(self.bits), self.axes)
        while reach and not self.bits[self._within(reach - 1) : self._within(reach)].max():
            reach -= 1
        return reach

    def _read(self, wanted: Orbits, rows: slice, columns: slice) -> Grid:
        first_byte, skipped = divmod(columns.start, 8)
        bits = self.bits[orbits.numbers_of(wanted), rows, first_byte : (columns.stop + 7) // 8]
        return unpacked(bits)[..., skipped : skipped + columns.stop - columns.start]

    def _live_orbits(self) -> Iterator[Orbits]:
        return (live for live, _ in self._tallies())

    def _same_shape(self, other: SymmetricCells) -> bool:
        assert self.bounds is not None and other.bounds is not None
        # If our cells are all among as many of theirs, they have no others.
        return all(
            np.array_equal(self.planes(live, self.bounds[:2]), other.planes(live, other.bounds[:2]))
            for live in self._live_orbits()
        )

    def _within(self, reach: int) -> int:
        return orbits.count(self.axes, reach)

    def _tallies(self) -> Iterator[tuple[Orbits, NDArray[np.int64]]]:
        """Batches of the orbits that hold any cell, and how many each one's plane holds."""
        for batch in batches(len(self.bits), volume(self.frame) + 8 * self.axes):
            cells = _bits_set(self.bits[batch])
            live = np.flatnonzero(cells)
            yield orbits.numbered(batch.start + live, self.axes, self.reach), cells[live]


def packed(cells: NDArray[Any]) -> PackedPlanes:
    return np.packbits(cells, axis=-1, bitorder="little")


def unpacked(bits: PackedPlanes) -> Grid:
    return np.unpackbits(bits, axis=-1, bitorder="little").view(np.bool_)


def _bits_set(bits: PackedPlanes) -> NDArray[np.int64]:
    """In each plane. Counting whole words is several times faster than counting bytes."""
    size = bits[0].size
    words = np.zeros((len(bits), (size + 7) // 8), np.uint64)
    words.view(np.uint8)[:, :size] = bits.reshape(-1, size)
    counts: NDArray[np.int64] = np.bitwise_count(words).sum(axis=1, dtype=np.int64)
    return counts


def _reach_of(planes: int, axes: int) -> int:
    """The least reach that has so many orbits."""
    return bisect_left(range(planes), planes, key=lambda reach: orbits.count(axes, reach))


class DiagramCells(SymmetricCells):
    """A diagram with one root, whose leaves are planes of booleans that start at `origin`.

    Only histograms that count `axes` coordinates in all are cells. The rest mean nothing here.
    """

    def __init__(self, diagram: Diagram, axes: int, origin: Cell) -> None:
        super().__init__(axes, box_at(origin, diagram.leaves.shape[:0:-1]))
        self.diagram = diagram

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """`header` (see `_header`), the `root`, and the `leaves` as `PackedPlanes`.

        `shapes` gives each level's nodes and width, from bin 0 up. `children` holds their tables,
        one after another.
        """
        roots, levels, leaves = self.diagram
        return {
            "header": self._header(),
            "root": roots,
            "shapes": np.array([table.shape for table in levels], np.int64),
            "children": np.concatenate([table.ravel() for table in levels]),
            "leaves": packed(leaves),
        }

    @classmethod
    def from_arrays(cls, arrays: SavedArrays) -> "DiagramCells":
        axes, origin = _read_header(arrays)
        root = _array_in(arrays, "root", np.int32, 1)
        shapes = _array_in(arrays, "shapes", np.int64, 2)
        rest = _array_in(arrays, "children", np.int32, 1)
        leaves = _array_in(arrays, "leaves", np.uint8, 3)
        _insist(leaves.size, "the planes have no size")
        _insist(shapes.size and shapes.shape[1] == 2, "the diagram has no levels")
        levels, below = [], len(leaves)
        for nodes, width in shapes.tolist():
            _insist(nodes > 0 and 0 < nodes * width <= len(rest), "a level is cut off")
            table, rest = rest[: nodes * width], rest[nodes * width :]
            _insist(0 <= table.min() <= table.max() < below, "a node's child is missing")
            levels.append(table.reshape(nodes, width))
            below = nodes
        _insist(not len(rest), "there are children without a node")
        _insist(len(root) == 1 and 0 <= root[0] < below, "the root is missing")
        _reserve(8 * leaves.size)
        return cls(Diagram(root, tuple(levels), unpacked(leaves)), axes, origin)

    def _count(self) -> int:
        return evaluate(population_terms(self.diagram, _reserve), self.axes)

    def _footprint(self) -> tuple[NDArray[Any], NDArray[Any]]:
        leaves = self.diagram.leaves
        marks = packed(np.hstack([leaves.any(axis=1), leaves.any(axis=2)]))
        met = _marks_by_total(self.diagram, marks, self.axes)[-1]
        found = unpacked(met[self.diagram.roots[0], -1])
        width, height = map(len, self.frame)
        return found[:width], found[width : width + height]

    def _find_reach(self) -> int:
        values = range(len(self.diagram.levels) - 1, 0, -1)
        return next((v for v in values if _has_cells(self.diagram.shifted(v), self.axes - 1)), 0)

    def _read(self, wanted: Orbits, rows: slice, columns: slice) -> Grid:
        nodes = self.diagram.roots.repeat(len(wanted))
        for value, table in reversed(list(enumerate(self.diagram.levels))):
            nodes = children(table, nodes, (wanted == value).sum(axis=1))
        return self.diagram.leaves[nodes, rows, columns]

    def _live_orbits(self) -> Iterator[Orbits]:
        """Extend histograms bin by bin, keeping only those that can still end at a live leaf."""
        alive = _marks_by_total(self.diagram, _live_leaves(self.diagram), self.axes)
        nodes = self.diagram.roots
        histograms = np.zeros((1, 0), np.int64)  # the highest bin first
        for table, alive_below in zip(self.diagram.levels[::-1], alive[-2::-1], strict=True):
            left = self.axes - histograms.sum(axis=1)
            parents, counts = (np.arange(self.axes + 1) <= left[:, None]).nonzero()
            nodes = children(table, nodes[parents], counts)
            kept = children(alive_below[..., 0], nodes, left[parents] - counts).nonzero()
            nodes, histograms = nodes[kept], np.column_stack([histograms[parents], counts])[kept]
        values = np.tile(np.arange(histograms.shape[1])[::-1], len(histograms))
        yield values.repeat(histograms.ravel()).reshape(len(histograms), self.axes)

    def _same_shape(self, other: SymmetricCells) -> bool:
        if not isinstance(other, DiagramCells):
            return other._same_shape(self)
        bins = max(len(cells.diagram.levels) for cells in (self, other))
        difference = combine(np.not_equal, [self._fitted(bins), other._fitted(bins)], _reserve)
        return not _has_cells(difference, self.axes)

    def _fitted(self, bins: int) -> Diagram:
        """The diagram with so many bins, and with its leaves cut to the bounds."""
        assert self.bounds is not None
        rows, columns = index_of(self.bounds[:2], self.frame)
        diagram = self.diagram.with_leaves(self.diagram.leaves[:, rows, columns])
        while len(diagram.levels) < bins:
            diagram = diagram.with_empty_bin()
        return diagram


def _reserve(size: int) -> None:
    Memory().require(size, "The pattern's diagram")


def _has_cells(diagram: Diagram, axes: int) -> bool:
    return bool(_marks_by_total(diagram, _live_leaves(diagram), axes)[-1][diagram.roots, -1].any())


def _live_leaves(diagram: Diagram) -> NDArray[np.uint8]:
    live: NDArray[np.uint8] = diagram.leaves.max(axis=(1, 2)).view(np.uint8)
    return live[:, None]


def _marks_by_total(diagram: Diagram, marks: NDArray[np.uint8], axes: int) -> list[NDArray[Any]]:
    """For the leaves and then each level, [node, t] is the OR of the marks that t coordinates meet.

    The marks are a row of bytes a leaf. Totals go up to `axes` or the sum of the levels' widths,
    whichever is less. Larger ones answer like that sum: each of their histograms is past some
    node's last child, with a count to spare.
    """
    totals = 1 + min(axes, sum(table.shape[1] for table in diagram.levels))
    _reserve(3 * totals * marks.shape[1] * (len(marks) + sum(map(len, diagram.levels))))
    met = [np.zeros((len(marks), totals, marks.shape[1]), np.uint8)]
    met[0][:, 0] = marks
    for table in diagram.levels:
        below = met[-1]
        here = np.zeros((len(table), *below.shape[1:]), np.uint8)
        for count, nodes in enumerate(table.T[:totals]):
            through = below[nodes, : totals - count]
            if count == table.shape[1] - 1:  # the last child also takes every larger count
                through = np.bitwise_or.accumulate(through, axis=1)
            here[:, count:] |= through
        met.append(here)
    return met
