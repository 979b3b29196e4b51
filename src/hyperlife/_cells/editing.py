"""Edits to cells of any form that keep their states. Trees and bitmaps are not listed."""

from collections.abc import Callable, Iterable
from itertools import zip_longest
from operator import and_, or_, xor
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._space import Box, Cell, corner, grown, lengths, overlap
from .algebra import (
    FEW,
    combine,
    inside,
    is_listed,
    joined,
    packed_in,
    parts_of,
    suits_bitmap,
    without,
)
from .base import CellList, Cells, Coordinates, Grid
from .bitmap import Bitmap
from .blocks import BYTES
from .field import by_state, from_planes
from .placed import Placed, place
from .tree import MAX_TREE_DIMENSIONS, CellTree


class Turn(NamedTuple):
    """Coordinate i of the result is `signs[i]` times coordinate `axes[i]`."""

    axes: tuple[int, ...]
    signs: tuple[int, ...]

    @classmethod
    def identity(cls, dimensions: int) -> "Turn":
        return cls(tuple(range(dimensions)), (1,) * dimensions)

    def of_cell(self, cell: Cell) -> Cell:
        return tuple(sign * cell[axis] for axis, sign in zip(*self, strict=True))

    def of_box(self, box: Box) -> Box:
        return tuple(
            box[axis] if sign > 0 else range(1 - box[axis].stop, 1 - box[axis].start)
            for axis, sign in zip(*self, strict=True)
        )

    def of_rows(self, rows: Coordinates) -> CellList:
        return CellList.of(rows[:, self.axes] * np.array(self.signs))

    def inverse(self) -> "Turn":
        axes = sorted(range(len(self.axes)), key=self.axes.__getitem__)
        return Turn(tuple(axes), tuple(self.signs[axis] for axis in axes))

    def after(self, first: "Turn") -> "Turn":
        return Turn(tuple(first.axes[axis] for axis in self.axes), self.of_cell(first.signs))


class Turned(Cells):
    """A view of a two-state form that cannot be turned as it is stored."""

    def __init__(self, base: Cells, turn: Turn) -> None:
        self.dimensions = base.dimensions
        self.base = base
        self.turn = turn

    def _count(self) -> int:
        return self.base.population

    def _measure(self) -> Box:
        assert self.base.bounds is not None
        return self.turn.of_box(self.base.bounds)

    def _list(self) -> Coordinates:
        return self.turn.of_rows(self.base.coordinates()).coordinates()

    def _paint(self, grid: Grid, box: Box) -> None:
        inner = self.turn.inverse().of_box(box)
        # Axes of length 1 are left out, so that the rest fit in an array.
        size = lengths(inner)
        stored = [axis for axis in reversed(range(self.dimensions)) if size[axis] > 1]
        wanted = [pair for pair in zip(*self.turn, strict=True) if size[pair[0]] > 1][::-1]
        array = self.base.window(inner).reshape([size[axis] for axis in stored])
        array = array.transpose([stored.index(axis) for axis, _ in wanted])
        grid.reshape(array.shape)[...] = array[tuple(slice(None, None, s) for _, s in wanted)]


def turned(cells: Cells, turn: Turn) -> Cells:
    """Two-state cells, turned about the origin."""
    if cells.bounds is None or turn == Turn.identity(cells.dimensions):
        return cells
    if is_listed(cells) or cells.population <= FEW:
        return turn.of_rows(cells.coordinates())
    if len(parts := parts_of(cells)) > 1:
        return joined([turned(part, turn) for part in parts])
    if isinstance(cells, Placed):
        # The fewest first axes that hold the base and are turned among themselves.
        counts = range(cells.base.dimensions, cells.dimensions + 1)
        own = next(count for count in counts if max(turn.axes[:count]) < count)
        inner_turn = Turn(turn.axes[:own], turn.signs[:own])
        if own == cells.base.dimensions:
            inner = turned(cells.base, inner_turn)
        elif cells.is_tree and own <= MAX_TREE_DIMENSIONS:
            inner = turned(CellTree.of(place(cells.base, (0,) * own)), inner_turn)
        else:
            inner = Turned(place(cells.base, (0,) * cells.dimensions), turn)
        return place(inner, turn.of_cell(cells.offset))
    if isinstance(cells, Turned):
        return turned(cells.base, turn.after(cells.turn))
    if isinstance(cells, CellTree):
        return cells.occupied.turned(*turn)
    view = Turned(cells, turn)
    box = turn.of_box(cells.bounds)
    if isinstance(cells, Bitmap) and suits_bitmap(box, cells.population):
        return Bitmap(packed_in(view, box), corner(box))
    return turn.of_rows(cells.coordinates()) if isinstance(cells, Bitmap) else view


def union(first: Cells, second: Cells) -> Cells:
    """A cell that both have keeps its state in the first."""
    if len(first.bit_planes) == len(second.bit_planes) == 1:
        return combine(first.occupied, second.occupied, or_)
    if first.bounds is None:
        return second
    nothing = CellList.empty(first.dimensions)
    pairs = zip_longest(first.bit_planes, difference(second, first).bit_planes, fillvalue=nothing)
    return from_planes(combine(ours, theirs, or_) for ours, theirs in pairs)


def intersection(first: Cells, second: Cells) -> Cells:
    return _each_plane(first, lambda plane: combine(plane, second.occupied, and_))


def difference(first: Cells, second: Cells) -> Cells:
    return _each_plane(first, lambda plane: combine(plane, second.occupied, without))


def symmetric_difference(first: Cells, second: Cells) -> Cells:
    if len(first.bit_planes) == len(second.bit_planes) == 1:
        return combine(first.occupied, second.occupied, xor)
    return union(difference(first, second), difference(second, first))


def is_subset(first: Cells, second: Cells) -> bool:
    """Whether every cell of the first is in the second, in any state."""
    if first.bounds is None or second.bounds is None:
        return first.bounds is None
    if overlap(first.bounds, second.bounds) != first.bounds:
        return False
    if first.population >= second.population:
        return first.occupied.same_as(second.occupied)
    return combine(first.occupied, second.occupied, without).bounds is None


def turn(cells: Cells, how: Turn) -> Cells:
    return _each_plane(cells, lambda plane: turned(plane, how))


def crop(cells: Cells, box: Box) -> Cells:
    """The cells inside a box, where they were."""
    if cells.bounds is None or overlap(box, cells.bounds) == cells.bounds:
        return cells
    return _each_plane(cells, lambda plane: inside(plane, box))


def grow(cells: Cells, reach: int) -> Cells:
    """With every empty cell within reach of one put in state 1. Each copy doubles the width."""
    if cells.bounds is None:
        return cells
    side, axes = 2 * reach + 1, range(cells.dimensions)
    box = grown(cells.bounds, reach)
    is_dense = not cells.is_tree and suits_bitmap(box, cells.population * side**cells.dimensions)
    wider = place(cells.occupied, (-reach,) * cells.dimensions)
    for axis in axes:
        width = 1
        while step := min(width, side - width):
            copy = place(wider, tuple(step * (other == axis) for other in axes))
            if is_dense:
                wider = Bitmap(packed_in(wider, box) | packed_in(copy, box), corner(box))
            else:
                wider = combine(wider, copy, or_)
            width += step
    return wider if cells.top_state == 1 else union(cells, wider)


def recoloured(cells: Cells, states: ArrayLike) -> Cells:
    """Each cell in the state that a table gives for its own. State 0 stays 0."""
    table = np.zeros(256, np.uint8)
    given = np.asarray(states)
    table[1 : len(given)] = given[1:]
    if isinstance(cells, CellTree) and cells.layout.planes == BYTES:
        tables = [table[cells.tables[0]], *cells.tables[1:]]
        return CellTree(tables, cells.origin, cells.layout).tidied()
    parts = ((int(table[state]), part) for state, part in by_state(cells))
    return from_parts(parts, cells.dimensions)


def from_parts(parts: Iterable[tuple[int, Cells]], dimensions: int) -> Cells:
    """Cells from two-state forms that do not overlap, each with its state."""
    planes: list[Cells] = [CellList.empty(dimensions)] * 8
    for state, part in parts:
        for bit in range(state.bit_length()):
            if state >> bit & 1:
                planes[bit] = combine(planes[bit], part, or_)
    return from_planes(planes)


def _each_plane(cells: Cells, edit: Callable[[Cells], Cells]) -> Cells:
    return from_planes(map(edit, cells.bit_planes))
