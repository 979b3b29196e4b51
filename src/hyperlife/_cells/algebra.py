"""Set operations on two-state cells, each done in the form that makes it cheap."""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from operator import and_, or_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.machine import Memory
from .._space import Box, corner, hull, lengths, overlap, volume
from .base import MAX_LISTED, CellList, Cells, Coordinates, Grid, Keys, Shades, words_shape
from .bitmap import Bitmap, WordCells
from .placed import Placed, place, unplaced
from .tree import MAX_TREE_DIMENSIONS, CellTree

# Works bit by bit, on arrays of booleans or of words, and gives 0 for two zeros.
Operation = Callable[[Any, Any], Any]

MAX_ARRAY_AXES = 64
# Up to this many cells, a list is quicker than any set-up.
FEW = 256
# With more words of box than this to each live cell, a list is quicker than a bitmap.
_WORDS_A_CELL = 8
_SPARSE_BEYOND = 64 * _WORDS_A_CELL
# More cells than this are worth some trouble to leave unlisted.
_MANY = 2**20


class Parts(Cells):
    """Cells kept as several two-state forms, such as a large 3-D bitmap and a glider far from it.

    There are two or more. None is empty, and no two have a cell in common.
    """

    def __init__(self, parts: Sequence[Cells]) -> None:
        self.dimensions = parts[0].dimensions
        self.parts = tuple(parts)

    def _count(self) -> int:
        return sum(part.population for part in self.parts)

    def _measure(self) -> Box:
        return reduce(hull, (part.bounds for part in self.parts if part.bounds))

    def _list(self) -> Coordinates:
        rows = np.concatenate([part.coordinates() for part in self.parts])
        return CellList.of(rows).coordinates()

    def _paint(self, grid: Grid, box: Box) -> None:
        for part in self.parts:
            if part._meets(box):
                grid |= part.window(box)

    def _shade(self, shades: Shades, box: Box, zoom: int) -> None:
        for part in self.parts:
            shades += part.shades(box, zoom)

    def _matches(self, other: Cells) -> bool:
        return combine(self, other, without).bounds is None


def parts_of(cells: Cells) -> Sequence[Cells]:
    if isinstance(cells, Placed) and isinstance(cells.base, Parts):
        return [place(part, cells.offset) for part in cells.base.parts]
    return cells.parts if isinstance(cells, Parts) else (cells,)


def without(ours: Any, theirs: Any) -> Any:
    return ours & ~theirs


def combine(first: Cells, second: Cells, operation: Operation) -> Cells:
    """The cells for which the operation holds. Both have the same dimensions, or one is empty."""
    if type(first) is WordCells and (word := first.combined(second, operation)):
        return word
    keeps_first, keeps_second = operation(1, 0), operation(0, 1)
    if first.bounds is None or second.bounds is None:
        rest, kept = (second, keeps_second) if second.bounds else (first, keeps_first)
        return rest if kept else CellList.empty(rest.dimensions)
    if first is second:
        return first if operation(1, 1) else CellList.empty(first.dimensions)
    shared = overlap(first.bounds, second.bounds)
    if not volume(shared) and not keeps_second:
        return first if keeps_first else CellList.empty(first.dimensions)
    whole = hull(first.bounds, second.bounds)
    box = whole if keeps_second else first.bounds if keeps_first else shared
    population = first.population + second.population
    if population > FEW and not (is_listed(first) and is_listed(second)):
        has_tree, dense = first.is_tree or second.is_tree, suits_bitmap(box, population)
        axes = tree_axes(whole, first, second)
        if (has_tree and axes) or (axes == 2 and not dense):
            return put_back(tree_in(first, axes).combined(tree_in(second, axes), operation), whole)
        if population > _MANY and (has_tree or not dense):
            split = _combine_by_parts(first, second, operation, shared)
            if split is not None:
                return split
        if dense:
            return Bitmap(operation(packed_in(first, box), packed_in(second, box)), corner(box))
    return _combine_lists(first.coordinates(), second.coordinates(), Keys(whole), operation)


def inside(cells: Cells, box: Box) -> Cells:
    """The cells in a box, where they were."""
    if cells.bounds is None or not volume(box := overlap(box, cells.bounds)):
        return CellList.empty(cells.dimensions)
    if box == cells.bounds:
        return cells
    if len(parts := parts_of(cells)) > 1:
        return joined([inside(part, box) for part in parts])
    if cells.is_tree and (axes := tree_axes(cells.bounds, cells)):
        return put_back(tree_in(cells, axes).cropped(box[:axes]), box)
    if is_listed(cells) or (
        volume(box) > _MANY and cells.population < min(MAX_LISTED, volume(box) // _SPARSE_BEYOND)
    ):
        return CellList(cells.coordinates()).within(box)
    if cells.dimensions < MAX_ARRAY_AXES and (lengths(box)[0] > 8 or isinstance(cells, Bitmap)):
        return Bitmap(packed_in(cells, box), corner(box))
    return CellList(Keys(box).decode(np.flatnonzero(cells.window(box))))


def joined(parts: Sequence[Cells]) -> Cells:
    """Forms with no cell in common, as one. Lists are merged."""
    found = [piece for part in parts for piece in parts_of(part) if part.bounds]
    few = [part.coordinates() for part in found if is_listed(part) or part.population <= FEW]
    kept = [part for part in found if not is_listed(part) and part.population > FEW]
    kept += [CellList.of(np.concatenate(few))] if few else []
    return Parts(kept) if len(kept) > 1 else kept[0] if kept else parts[0]


def is_listed(cells: Cells) -> bool:
    return isinstance(unplaced(cells), CellList)


def tree_axes(box: Box, *operands: Cells) -> int:
    """The dimensions of a tree that can hold a box and the operands in it, or 0 if none can."""
    axes = max(
        [min(2, len(box))]
        + [unplaced(cells).dimensions for cells in operands if cells.is_tree]
        + [axis + 1 for axis, length in enumerate(lengths(box)) if length > 1]
    )
    return axes if axes <= MAX_TREE_DIMENSIONS else 0


def suits_bitmap(box: Box, population: int) -> bool:
    words = math.prod(words_shape(lengths(box)))
    return len(box) < MAX_ARRAY_AXES and words <= _WORDS_A_CELL * population


def packed_in(cells: Cells, box: Box) -> NDArray[np.uint64]:
    """The cells inside a box, as new words. Room is checked for an operation on two such."""
    shape = words_shape(lengths(box))
    Memory().require(4 * 8 * math.prod(shape), "Editing the pattern")
    words = np.zeros(shape, np.uint64)
    cells.packed(box, words)
    return words


def tree_in(cells: Cells, axes: int) -> CellTree:
    """A plain tree of the first few axes, for cells that lie at one place along the others."""
    if len(parts := parts_of(cells)) > 1:
        trees = (tree_in(part, axes) for part in parts)
        return reduce(lambda first, second: first.combined(second, or_), trees)
    if cells.dimensions == axes:
        return CellTree.of(cells)
    if isinstance(cells, Placed) and cells.base.dimensions <= axes:
        return CellTree.of(place(cells.base, cells.offset[:axes]))
    assert cells.bounds is not None
    if not suits_bitmap(cells.bounds, cells.population):
        return CellTree.of(CellList(cells.coordinates()[:, :axes]))
    words = packed_in(cells, cells.bounds)
    return CellTree.of(Bitmap(words.reshape(words.shape[-axes:]), corner(cells.bounds)[:axes]))


def put_back(tree: CellTree, box: Box) -> Cells:
    """The reverse of `tree_in`, for a tree made of cells in that box."""
    return place(tree, (0,) * tree.dimensions + corner(box[tree.dimensions :]))


def among(keys: Coordinates, ordered: Coordinates) -> NDArray[np.bool_]:
    """Which of the keys are in the sorted array."""
    if not len(ordered):
        return np.zeros(len(keys), np.bool_)
    found: NDArray[np.bool_] = ordered.take(ordered.searchsorted(keys), mode="clip") == keys
    return found


def _combine_by_parts(
    first: Cells, second: Cells, operation: Operation, shared: Box
) -> Cells | None:
    """Reduce the work to operations on fewer cells, for forms that no tree or bitmap can join."""
    if operation(0, 1):
        ours = first if operation(1, 1) else combine(first, second, without)
        return joined([ours, combine(second, first, without)])
    if len(parts := parts_of(first)) > 1:
        return joined([combine(part, second, operation) for part in parts])
    if len(parts := parts_of(second)) > 1:
        if operation(1, 1):
            return joined([combine(first, part, and_) for part in parts])
        return reduce(lambda rest, part: combine(rest, part, without), parts, first)
    if operation(1, 1):
        ours, theirs = inside(first, shared), inside(second, shared)
    else:
        ours, theirs = first, combine(first, second, and_)
    fewer = ours.population + theirs.population < first.population + second.population
    return combine(ours, theirs, operation) if fewer else None


def _combine_lists(
    first: Coordinates, second: Coordinates, keys: Keys, operation: Operation
) -> CellList:
    ours, theirs = keys.encode(first), keys.encode(second)
    kept = ours[operation(np.True_, among(ours, theirs))]
    if operation(0, 1):
        kept = np.sort(np.concatenate([kept, theirs[~among(theirs, ours)]]), kind="stable")
    return CellList(keys.decode(kept))
