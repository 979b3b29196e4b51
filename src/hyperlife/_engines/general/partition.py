"""Cuts space into blocks of nearly equal size, so that only those near cells need exist.

A block has a *position*: its number along each axis. Coordinates and positions go about as one
array an axis, which broadcast together.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..._cells import Cells
from ..._space import Space, lengths
from .records import LANES

Numbers = Any  # an array of int64, or of Python integers

# The sides of blocks hold about this many cells in all, where cells are scattered and where not.
_SMALL_BLOCK, _LARGE_BLOCK = 2**10, 2**18
_SIDE_TO_RANGE = 4
_WIDE_RANGE, _MOST_RANGES_ACROSS = 32, 16
# With more cells of box than this to each live one and its neighbourhood, they are scattered.
_SCATTERED_BEYOND = 32


class Axis(NamedTuple):
    """Every `span` cells from `origin` are cut into `parts` blocks, which differ by at most one."""

    origin: int
    span: int
    parts: int

    @property
    def longest(self) -> int:
        return -(-self.span // self.parts)

    @property
    def shortest(self) -> int:
        return self.span // self.parts

    def start(self, positions: Numbers) -> Numbers:
        return positions * self.span // self.parts + self.origin

    def position(self, coordinates: Numbers) -> Numbers:
        return ((coordinates - self.origin + 1) * self.parts - 1) // self.span


class BlockGrid:
    def __init__(self, cells: Cells, space: Space, reach: int, fills_board: bool) -> None:
        self.space = space
        frame = space.frame(cells.bounds or (range(1),) * space.dimensions)
        each = _SCATTERED_BEYOND * (2 * reach + 1) ** space.dimensions
        few = math.prod(lengths(frame)) <= each * (cells.population + 1)
        self.is_compact = few or fills_board
        volume = _LARGE_BLOCK * min(reach, 4) if self.is_compact else _SMALL_BLOCK
        side = max(round(volume ** (1 / space.dimensions)), _SIDE_TO_RANGE * reach)
        if reach > 1 and space.dimensions <= 2:
            side = max(side, LANES)
        # Wide margins cost more to fill than to do without: one block is then laid anew as needed.
        is_wide = reach >= _WIDE_RANGE and max(lengths(frame)) <= _MOST_RANGES_ACROSS * reach
        self.follows_cells = is_wide and space.size is None
        self.is_compact |= self.follows_cells
        self.axes = []
        for length, used, extent in zip(space.sides, frame, lengths(frame), strict=True):
            if length:
                self.axes.append(Axis(0, length, -(-length // side)))
            elif self.follows_cells:
                room = reach * 3 // 2 + extent // 6
                self.axes.append(Axis(used.start - room, extent + 2 * room, 1))
            else:  # one block holds a small pattern, with room to grow
                span = min(
                    side, extent + 2 * _SIDE_TO_RANGE * max(2 * reach, 16 // space.dimensions**2)
                )
                self.axes.append(Axis(used.start - max(0, span - extent) // 2, span, 1))
        # What a run can add to the coordinates is far less than what is spare here.
        pairs = zip(frame, self.axes, strict=True)
        largest = max(
            (max(-used.start, used.stop) + axis.span) * axis.parts for used, axis in pairs
        )
        self.dtype = np.int64 if largest < 2**58 else object

    def starts(self, positions: Numbers) -> list[Numbers]:
        """The first cell of each block in an (n, d) array."""
        columns = positions.astype(self.dtype).T
        return [axis.start(column) for axis, column in zip(self.axes, columns, strict=True)]

    def positions(self, coordinates: Sequence[Numbers]) -> list[Numbers]:
        return [axis.position(values) for axis, values in zip(self.axes, coordinates, strict=True)]

    def clearance(self, lows: Sequence[Numbers], highs: Sequence[Numbers]) -> int:
        """How far the cells of the one block that follows them are from its faces."""
        return min(
            int(min(low[0] - axis.origin, axis.origin + axis.span - 1 - high[0]))
            for axis, low, high in zip(self.axes, lows, highs, strict=True)
        )

    def covering(self, lows: Sequence[Numbers], highs: Sequence[Numbers], margin: int) -> Numbers:
        """The positions, with repeats, of all blocks within a margin of some boxes."""
        samples = []
        for number, (axis, length) in enumerate(zip(self.axes, self.space.sides, strict=True)):
            low, high = lows[number] - margin, highs[number] + margin
            if length and self.space.edges == "dead":
                low, high = np.maximum(low, 0), np.minimum(high, length - 1)
            # No block fits between two samples, even past a seam, where it may be another axis's.
            across = self.axes[:2] if self.space.is_twisted and number < 2 else [axis]
            gap = min(each.shortest for each in across)
            count = 1 - int((low - high).min(initial=0)) // gap
            if axis.span == length and axis.parts == 1 and len(across) == 1:
                count = 1
            values = np.minimum(low[:, None] + np.arange(count) * gap, high[:, None])
            samples.append(along(values, number, len(self.axes)))
        columns = np.broadcast_arrays(*self.positions(self.space.fold(samples)[0]))
        return np.stack(columns, axis=-1).reshape(-1, len(columns))


def along(values: Numbers, axis: int, dimensions: int) -> Numbers:
    """Values indexed [block, place], shaped to run along one axis of [block, ..., y, x]."""
    return values.reshape(len(values), *[1] * (dimensions - 1 - axis), values.shape[1], *[1] * axis)
