"""Any cells, moved or given more axes, without touching their storage."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._space import Box, Cell, lengths, opposite
from .base import Cells, Coordinates, Grid, Shades, States, Words, translated
from .bitmap import WordCells


class Placed(Cells):
    """A `base` moved by `offset`, with added axes from 0. Make one with `place`."""

    def __init__(self, base: Cells, offset: Cell) -> None:
        self.dimensions = len(offset)
        self.is_tree = base.is_tree
        self.base = base
        self.offset = offset

    @property
    def occupied(self) -> Cells:
        occupied = self.base.occupied
        return self if occupied is self.base else place(occupied, self.offset)

    @property
    def bit_planes(self) -> tuple[Cells, ...]:
        if self.top_state == 1:
            return (self.occupied,)
        return tuple(place(plane, self.offset) for plane in self.base.bit_planes)

    @property
    def top_state(self) -> int:
        return self.base.top_state

    def state_counts(self) -> dict[int, int]:
        return self.base.state_counts()

    def listed_states(self) -> States:
        return self.base.listed_states()

    def contains(self, cell: Cell) -> bool:
        inner = tuple(value - shift for value, shift in zip(cell, self.offset, strict=True))
        own = self.base.dimensions
        return not any(inner[own:]) and self.base.contains(inner[:own])

    def packed(self, box: Box, words: Words) -> None:
        if self._meets(box):
            self.base.packed(self._inner(box), words[self._added_position(box)[::-1]])

    def _count(self) -> int:
        return self.base.population

    def _measure(self) -> Box:
        assert self.base.bounds is not None
        added = (range(1),) * (self.dimensions - self.base.dimensions)
        return _moved(self.base.bounds + added, self.offset)

    def _list(self) -> Coordinates:
        rows = self.base.coordinates()
        added = np.zeros((len(rows), self.dimensions - self.base.dimensions), rows.dtype)
        return translated(np.hstack([rows, added]), self.offset)

    def _paint(self, grid: Grid, box: Box) -> None:
        self._own_layers(grid, box)[:] = self.base.window(self._inner(box)).reshape(-1)

    def _shade(self, shades: Shades, box: Box, zoom: int) -> None:
        if self.base.dimensions == 1 < self.dimensions:
            super()._shade(shades, box, zoom)
        else:
            self._own_layers(shades, box)[:] = self.base.shades(self._inner(box), zoom).reshape(-1)

    def _matches(self, other: Cells) -> bool | None:
        """Two placed sets compare as their bases; a bare form sees through `Placed` itself."""
        if not isinstance(other, Placed) or other.base.dimensions != self.base.dimensions:
            return None
        gap = tuple(theirs - ours for ours, theirs in zip(self.offset, other.offset, strict=True))
        return self.base.same_as(place(other.base, gap[: self.base.dimensions]))

    def _inner(self, box: Box) -> Box:
        own = self.base.dimensions
        return _moved(box[:own], opposite(self.offset[:own]))

    def _own_layers(self, grid: NDArray[Any], box: Box) -> Any:
        """The stretch of a flattened grid in which the cells lie."""
        position, added = 0, lengths(box[self.base.dimensions :])
        for value, length in zip(self._added_position(box)[::-1], added[::-1], strict=True):
            position = position * length + value
        return grid.reshape(math.prod(added), -1)[position]

    def _added_position(self, box: Box) -> Cell:
        """Where the cells lie along each added axis, counted from the box's corner."""
        own = self.base.dimensions
        return tuple(
            shift - axis.start for shift, axis in zip(self.offset[own:], box[own:], strict=True)
        )


def place(cells: Cells, offset: Cell) -> Cells:
    """The cells moved by `offset`, which may have more axes than they do."""
    if type(cells) is WordCells and len(offset) == 2:
        return cells.moved(*offset)
    if isinstance(cells, Placed):
        earlier = cells.offset + (0,) * (len(offset) - cells.dimensions)
        cells, offset = cells.base, tuple(a + b for a, b in zip(earlier, offset, strict=True))
    if len(offset) == cells.dimensions and not any(offset):
        return cells
    return Placed(cells, offset)


def unplaced(cells: Cells) -> Cells:
    """The form in which the cells are stored."""
    return cells.base if isinstance(cells, Placed) else cells


def _moved(box: Box, offset: Cell) -> Box:
    return tuple(
        range(axis.start + shift, axis.stop + shift)
        for axis, shift in zip(box, offset, strict=True)
    )
