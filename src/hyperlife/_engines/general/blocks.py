"""Space cut into blocks of nearly equal size, of which only those near cells exist.

A block has one byte a cell, and a margin that `Space.fold` fills. Its *position* is its number
along each axis. Coordinates and positions go about as one array an axis, which broadcast together.
"""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ..._base.machine import Memory
from ..._base.signals import uninterrupted
from ..._cells import CellList, Cells, States, from_listed, from_states
from ..._cells.base import Keys, batches, extent_of, index_of, narrowed
from ..._cells.tables import distinct_values
from ..._compiler.records import aligned_zeros
from ..._space import Box, Space, box_at, corner, hull, lengths, volume
from .records import LANES

Numbers = Any  # an array of int64, or of Python integers

# The sides of blocks hold about this many cells in all, where cells are scattered and where not.
_SMALL_BLOCK, _LARGE_BLOCK = 2**10, 2**18
_SIDE_TO_RANGE = 4
_WIDE_RANGE, _MOST_RANGES_ACROSS = 32, 16
# With more cells of box than this to each live one and its neighbourhood, they are scattered.
_SCATTERED_BEYOND = 32
_BYTES_A_MARGIN_CELL = 24
_BYTES_A_LISTED_CELL = 96
_MARGIN_CELLS_A_BATCH = 2**18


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


class Line(NamedTuple):
    """All blocks end to end, between zeros that a kernel's taps may read."""

    cells: States
    start: int
    states: States  # the blocks, indexed [block, ..., y, x]

    @classmethod
    def blank(cls, shape: tuple[int, ...], margin: int) -> "Line":
        size = math.prod(shape)
        start = LANES * (3 + (4 * margin + 8) * math.prod(shape[2:]) // LANES)
        cells = aligned_zeros(size + 2 * start, np.uint8)
        return cls(cells, start, cells[start : start + size].reshape(shape))


class PaddedBlocks:
    """The blocks are in reading order."""

    def __init__(self, grid: BlockGrid, positions: Numbers, margin: int, memory: Memory) -> None:
        self.grid, self.margin = grid, margin
        self._memory = memory
        self._keys = Keys(extent_of(positions))
        self._numbers = distinct_values(self._keys.encode(narrowed(positions)))
        self.positions = self._keys.decode(self._numbers)
        self._sides = [axis.longest for axis in grid.axes]
        shape = (len(self.positions), *(side + 2 * margin for side in reversed(self._sides)))
        margins = math.prod(shape) - shape[0] * math.prod(self._sides)
        self._is_alone = shape[0] == 1 and grid.space.edges in ("infinite", "dead")
        margins *= not self._is_alone
        # Two generations, the last layout's too, and the sums of one block.
        size = 4 * math.prod(shape) + 24 * math.prod(shape[1:]) + _BYTES_A_MARGIN_CELL * margins
        memory.require(size, "The next generation")
        self.line = Line.blank(shape, margin)
        self.inner = (slice(None), *[slice(margin, -margin)] * len(self._sides))
        self._starts = grid.starts(self.positions)
        self._stops = grid.starts(self.positions + 1)
        self._unowned = list(self._last_layers_of_short_blocks())
        self.links = tuple(map(np.concatenate, zip(*self._links(), strict=True)))

    @property
    def states(self) -> States:
        return self.line.states

    @classmethod
    def of(cls, cells: Cells, grid: BlockGrid, margin: int, memory: Memory) -> "PaddedBlocks":
        """All the blocks of a compact pattern's frame, or those that hold a scattered one."""
        if grid.is_compact or not cells.population:
            frame = cells.bounds or (range(1),) * cells.dimensions
            frame = grid.space.frame(frame) if grid.is_compact else frame
            memory.require(4 * volume(frame), "The pattern")
            ends = grid.positions([np.array([a.start, a.stop - 1], grid.dtype) for a in frame])
            every = product(*(range(first, last + 1) for first, last in ends))
            blocks = cls(grid, np.array(list(every), grid.dtype), margin, memory)
            for block, box in blocks._owned():
                block[...] = cells.state_window(box).reshape(block.shape)
            return blocks
        memory.require(_BYTES_A_LISTED_CELL * cells.population, "The pattern")
        columns = list(cells.coordinates().astype(grid.dtype).T)
        blocks = cls(grid, np.stack(grid.positions(columns), axis=1), margin, memory)
        blocks.states.reshape(-1)[blocks._places(columns)[0]] = cells.listed_states()
        return blocks

    def fill_margins(self) -> None:
        self.clear_unowned()
        flat, (targets, sources) = self.states.reshape(-1), self.links
        flat[targets] = flat.take(sources)

    def clear_unowned(self) -> None:
        """A short block's last layer belongs to the next block, or lies past the edge."""
        for layer in self._unowned:
            self.states[layer] = 0

    def extents(self) -> tuple[list[Numbers], list[Numbers]]:
        """For each axis, the lowest and the highest cell of each block that has any."""
        self.clear_unowned()
        rest, marks = self.states[self.inner], []
        while rest.ndim > 1:
            marks.append(rest.max(axis=tuple(range(2, rest.ndim))) != 0)
            rest = rest[:, _span(marks[-1].any(axis=0))].max(axis=1)
        occupied = np.flatnonzero(rest)
        lows, highs = [], []
        for starts, used in zip(self._starts, marks[::-1], strict=True):
            lows.append(starts[occupied] + used[occupied].argmax(axis=1))
            highs.append(starts[occupied] + used.shape[1] - 1 - used[occupied, ::-1].argmax(axis=1))
        return lows, highs

    def centre(self, lows: list[Numbers], highs: list[Numbers]) -> bool:
        """Move the one block that follows the cells, if that would leave a margin around them."""
        used = tuple(range(low[0], high[0] + 1) for low, high in zip(lows, highs, strict=True))
        spare = [side - length for side, length in zip(self._sides, lengths(used), strict=True)]
        if min(spare) < 2.5 * self.margin or max(map(abs, corner(used))) >= 2**57:
            return False
        (block, box), *_ = self._owned()
        origin = [start - room // 2 for start, room in zip(corner(used), spare, strict=True)]
        with uninterrupted():
            cells, block[index_of(used, box)] = block[index_of(used, box)].copy(), 0
            block[index_of(used, box_at(origin, self._sides))] = cells
            pairs = zip(self.grid.axes, origin, strict=True)
            self.grid.axes = [axis._replace(origin=start) for axis, start in pairs]
            self._starts, self._stops = (self.grid.starts(self.positions + n) for n in (0, 1))
        return True

    def suit(self, wanted: Numbers) -> bool:
        """Whether all the wanted blocks exist, and not many others."""
        numbers, exist = self._find(list(wanted.T))
        return bool(exist.all()) and 2 * len(distinct_values(numbers)) > len(self.positions)

    def moved_to(self, wanted: Numbers) -> "PaddedBlocks":
        blocks = PaddedBlocks(self.grid, wanted, self.margin, self._memory)
        numbers, exist = blocks._find(list(self.positions.T))
        blocks.states[blocks.inner][numbers[exist]] = self.states[self.inner][exist]
        return blocks

    def population(self) -> int:
        self.clear_unowned()
        return int(np.count_nonzero(self.states[self.inner]))

    def cells(self) -> Cells:
        if not (population := self.population()):
            return CellList.empty(len(self._sides))
        if self.grid.is_compact:
            owned = list(self._owned())
            frame = reduce(hull, (box for _, box in owned))
            if volume(frame) <= min(2 * self.states.size, _BYTES_A_LISTED_CELL * 8 * population):
                whole = np.zeros(lengths(frame)[::-1], np.uint8)
                for block, box in owned:
                    whole[index_of(box, frame)] = block
                return from_states(whole, corner(frame))
        inner = self.states[self.inner]
        numbers, *inside = found = np.nonzero(inner)
        columns = [s[numbers] + at for s, at in zip(self._starts, inside[::-1], strict=True)]
        return from_listed(np.stack(columns, axis=1), inner[found])

    def _owned(self) -> Iterator[tuple[States, Box]]:
        """Each block's own cells, and where they lie."""
        starts, stops = (np.stack(ends, axis=1).tolist() for ends in (self._starts, self._stops))
        for block, start, stop in zip(self.states[self.inner], starts, stops, strict=True):
            box = tuple(map(range, start, stop))
            yield block[index_of(box, box_at(start, self._sides))], box

    def _last_layers_of_short_blocks(self) -> Iterator[tuple[Numbers, ...]]:
        for axis, side in enumerate(self._sides):
            if len(short := np.flatnonzero(self._stops[axis] - self._starts[axis] < side)):
                yield short, ..., self.margin + side - 1, *[slice(None)] * axis

    def _links(self) -> Iterator[tuple[Numbers, Numbers]]:
        """Places in the margins, and those of the cells that they show. The rest stay 0."""
        margin, dimensions = self.margin, len(self._sides)
        whole = [np.arange(side + 2 * margin) for side in self._sides]
        own = [slice(margin, margin + axis.shortest) for axis in self.grid.axes]
        strides = self.states.strides[::-1]
        if self._is_alone:
            yield np.empty(0, np.intp), np.empty(0, np.intp)
            return
        for axis in range(dimensions):
            faces = [whole[n][own[n]] for n in range(axis)]
            faces += [np.delete(whole[axis], own[axis]), *whole[axis + 1 :]]
            offsets = [along(face[None], n, dimensions) for n, face in enumerate(faces)]
            within = sum(offset * stride for offset, stride in zip(offsets, strides, strict=False))
            for some in batches(len(self.positions), np.size(within), _MARGIN_CELLS_A_BATCH):
                numbers = np.arange(some.start, some.stop).reshape(-1, *[1] * dimensions)
                pairs = zip(self._starts, offsets, strict=True)
                seen, exist = self.grid.space.fold([s[numbers] + at - margin for s, at in pairs])
                sources, found = self._places(seen)
                found &= exist
                yield (numbers * strides[-1] + within)[found], sources[found]

    def _places(self, coordinates: list[Numbers]) -> tuple[Numbers, Numbers]:
        """Where cells lie in the flat states, and whether their blocks exist."""
        positions = self.grid.positions(coordinates)
        numbers, exist = self._find(positions)
        strides = self.states.strides[::-1]
        places = numbers * strides[-1]
        for n, axis in enumerate(self.grid.axes):
            inside = (coordinates[n] - axis.start(positions[n])).astype(np.intp)
            places += (inside + self.margin) * strides[n]
        return places, exist

    def _find(self, positions: list[Numbers]) -> tuple[Numbers, Numbers]:
        """The blocks' numbers, and whether they exist."""
        keys, within = np.zeros(1, self._keys.dtype), np.ones(1, np.bool_)
        axes = zip(positions, self._keys.origin, self._keys.size, strict=True)
        for values, origin, length in reversed(list(axes)):
            values = values.astype(self.grid.dtype, copy=False) - origin
            inside = (values >= 0) & (values < length)
            keys = keys * length + (values * inside).astype(keys.dtype)
            within = within & inside
        numbers = np.minimum(self._numbers.searchsorted(keys), len(self._numbers) - 1)
        return numbers, within & (self._numbers[numbers] == keys)


def _span(used: Numbers) -> slice:
    """From the first that is set to the last, or all if none is."""
    return slice(used.argmax(), len(used) - used[::-1].argmax())
