"""What both symmetric forms answer alike, given the plane of any orbit, and how they are saved."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._base.errors import BadValueError
from ..._base.lazy import cached_property
from ..._space import MAX_DIMENSIONS, Box, Cell, corner, lengths, overlap, volume
from ..base import Cells, Coordinates, Grid, index_of
from ..placed import Placed
from . import orbits
from .orbits import OrbitNumbers, Orbits

SavedArrays = Mapping[str, NDArray[Any]]

_BYTES_A_BATCH = 2**22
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
        return self._measure() if any(map(np.any, self._footprint)) else None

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
    def _find_footprint(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """For each column of the frame, and for each row, whether any layer has a cell there."""

    @abstractmethod
    def _find_reach(self) -> int: ...

    @cached_property
    def _footprint(self) -> tuple[NDArray[Any], NDArray[Any]]:
        return self._find_footprint()

    def _measure(self) -> Box:
        frame = tuple(map(used_range, self._footprint, corner(self.frame)))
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
            layers, places = _layers_in(part[2:], box[2:], np.arange(batch.start, batch.stop))
            grid[places, rows, columns] = self.planes(orbits.holding(layers), part[:2])

    def _matches(self, other: Cells) -> bool | None:
        # The bounds are equal, so `Placed` can have moved a symmetric form only in x and y.
        other = other.base if isinstance(other, Placed) else other
        if not isinstance(other, SymmetricCells) or other.axes != self.axes:
            return None
        return self._same_shape(other)

    @abstractmethod
    def _same_shape(self, other: "SymmetricCells") -> bool:
        """Whether both are equal but for a move, given equal populations and sizes of bounds."""


def batches(count: int, bytes_each: int) -> Iterator[slice]:
    """`range(count)` in pieces that take little memory, and little time to reach a Ctrl-C."""
    size = max(1, _BYTES_A_BATCH // max(1, bytes_each))
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def used_range(used: NDArray[Any], start: int = 0) -> range:
    """From the first non-zero entry to the last, counting from `start`."""
    places = np.flatnonzero(used)
    return range(start + int(places[0]), start + int(places[-1]) + 1)


def _layers_in(
    part: Box, whole: Box, numbers: OrbitNumbers
) -> tuple[NDArray[np.int64], OrbitNumbers]:
    """Some layers of `part`: their added coordinates, and their numbers as layers of `whole`."""
    layers = np.tile(np.array(corner(part), np.int64), (len(numbers), 1))
    places = np.zeros(len(numbers), np.int64)
    stride = 1
    for axis, length in enumerate(lengths(whole)):
        if length > 1:
            numbers, steps = np.divmod(numbers, len(part[axis]))
            layers[:, axis] += steps
            places += (layers[:, axis] - whole[axis].start) * stride
            stride *= length
    return layers, places


def insist(condition: object, fault: str) -> None:
    if not condition:
        raise BadValueError(f"The saved cells are damaged: {fault}.")


def array_in(arrays: SavedArrays, name: str, dtype: type, axes: int) -> NDArray[Any]:
    """The array of that name, type and number of axes, in this machine's byte order."""
    insist(name in arrays, f"the array '{name}' is missing")
    array = arrays[name]
    fits = array.dtype.newbyteorder("=") == dtype and array.ndim == axes
    insist(fits, f"the array '{name}' has the wrong type or shape")
    return np.ascontiguousarray(array, dtype)


def header(axes: int, origin: Cell) -> NDArray[np.int64]:
    """The number of added axes, then the x and y at which the planes start."""
    return np.array([axes, *origin], np.int64)


def read_header(arrays: SavedArrays) -> tuple[int, Cell]:
    numbers = array_in(arrays, "header", np.int64, 1).tolist()
    insist(len(numbers) == 3, "the header is not three numbers")
    axes, *origin = numbers
    insist(0 <= axes <= MAX_DIMENSIONS - 2, "the number of dimensions is out of range")
    insist(max(map(abs, origin)) < _FARTHEST, "the position is out of range")
    return axes, tuple(origin)
