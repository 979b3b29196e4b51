"""Edits to cells of any form that keep their states. Trees and bitmaps are not listed."""

from collections.abc import Callable, Iterable
from itertools import zip_longest
from operator import and_, or_, xor

import numpy as np
from numpy.typing import ArrayLike

from .._space import Box, corner, overlap
from .algebra import combine, inside, packed_in, suits_bitmap, without
from .base import Cells
from .bitmap import Bitmap
from .field import by_state, from_planes
from .listed import CellList
from .placed import place
from .tree import BYTES, CellTree
from .turned import Turn, turned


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
    box = tuple(range(axis.start - reach, axis.stop + reach) for axis in cells.bounds)
    is_dense = not cells.is_tree and suits_bitmap(box, cells.population * side**cells.dimensions)
    grown = place(cells.occupied, (-reach,) * cells.dimensions)
    for axis in axes:
        width = 1
        while step := min(width, side - width):
            copy = place(grown, tuple(step * (other == axis) for other in axes))
            if is_dense:
                grown = Bitmap(packed_in(grown, box) | packed_in(copy, box), corner(box))
            else:
                grown = combine(grown, copy, or_)
            width += step
    return grown if cells.top_state == 1 else union(cells, grown)


def recoloured(cells: Cells, states: ArrayLike) -> Cells:
    """Each cell in the state that a table gives for its own. State 0 stays 0."""
    table = np.zeros(256, np.uint8)
    given = np.asarray(states)
    table[1 : len(given)] = given[1:]
    if isinstance(cells, CellTree) and cells.layout.planes == BYTES:
        tables = [table[cells.tables[0]], *cells.tables[1:]]
        return CellTree.tidied(tables, len(tables[-1]) - 1, cells.origin, cells.layout)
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
