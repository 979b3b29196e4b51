"""Cells with their axes swapped or mirrored."""

from typing import NamedTuple

import numpy as np

from .._space import Box, Cell, corner, lengths
from . import tree_edits
from .algebra import FEW, is_listed, joined, packed_in, parts_of, suits_bitmap
from .base import Cells, Coordinates, Grid
from .bitmap import Bitmap
from .listed import CellList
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
        return tree_edits.turned(cells.occupied, *turn)
    view = Turned(cells, turn)
    box = turn.of_box(cells.bounds)
    if isinstance(cells, Bitmap) and suits_bitmap(box, cells.population):
        return Bitmap(packed_in(view, box), corner(box))
    return turn.of_rows(cells.coordinates()) if isinstance(cells, Bitmap) else view
