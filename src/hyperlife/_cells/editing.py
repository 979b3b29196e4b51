"""Edits to cells of any form that keep their states. Trees and bitmaps are not listed."""

from collections.abc import Callable, Iterable
from itertools import zip_longest
from operator import and_, or_, xor

import numpy as np
from numpy.typing import ArrayLike

from .._space import Box, corner, lengths, overlap, volume
from . import tree_edits
from .algebra import (
    MAX_ARRAY_AXES,
    combine,
    is_flat,
    is_listed,
    packed_in,
    plane_tree,
    without,
)
from .base import MAX_LISTED, Cells
from .bitmap import Bitmap
from .field import by_state, from_planes
from .listed import CellList, Keys
from .placed import place
from .state_tree import StateTree
from .turned import Turn, turned

# With more cells of box than this to each live one, listing is quicker than painting.
_SPARSE_BEYOND = 512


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
    near = crop(second.occupied, first.bounds)
    return combine(first.occupied, near, without).bounds is None


def turn(cells: Cells, how: Turn) -> Cells:
    return _each_plane(cells, lambda plane: turned(plane, how))


def crop(cells: Cells, box: Box) -> Cells:
    """The cells inside a box, where they were."""
    if cells.bounds is None or overlap(box, cells.bounds) == cells.bounds:
        return cells
    return _each_plane(cells, lambda plane: _crop(plane, box))


def recoloured(cells: Cells, states: ArrayLike) -> Cells:
    """Each cell in the state that a table gives for its own. State 0 stays 0."""
    table = np.zeros(256, np.uint8)
    given = np.asarray(states)
    table[1 : len(given)] = given[1:]
    if isinstance(cells, StateTree):
        tables = [table[cells.tables[0]], *cells.tables[1:]]
        return StateTree.tidied(tables, len(tables[-1]) - 1, cells.origin).simplest()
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


def _crop(cells: Cells, box: Box) -> Cells:
    if cells.bounds is None or not volume(box := overlap(box, cells.bounds)):
        return CellList.empty(cells.dimensions)
    if cells.is_tree and is_flat(cells.bounds):
        tree = plane_tree(cells)
        inside = combine(tree, tree_edits.solid(box[:2], tree), and_)
        return place(inside, (0, 0, *corner(box[2:])))
    if is_listed(cells) or (
        volume(box) > 2**20 and cells.population < min(MAX_LISTED, volume(box) // _SPARSE_BEYOND)
    ):
        return CellList(cells.coordinates()).within(box)
    if cells.dimensions < MAX_ARRAY_AXES and (lengths(box)[0] > 8 or isinstance(cells, Bitmap)):
        return Bitmap(packed_in(cells, box), corner(box))
    return CellList(Keys(box).decode(np.flatnonzero(cells.window(box))))
