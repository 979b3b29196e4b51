"""Set operations on two-state cells, each done in the form that makes it cheap."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.memory import Memory
from .._space import Box, corner, hull, lengths, overlap, volume
from .base import Cells, Coordinates, words_shape
from .bitmap import Bitmap
from .listed import CellList, Keys
from .placed import Placed, place
from .quadtree import Quadtree
from .tables import overlaid
from .tree_edits import in_one_frame

# Works bit by bit, on arrays of booleans or of words, and gives 0 for two zeros.
Operation = Callable[[Any, Any], Any]

MAX_ARRAY_AXES = 64
# Up to this many cells, a list is quicker than any set-up.
FEW = 256
# With more words of box than this to each live cell, a list is quicker than a bitmap.
_WORDS_A_CELL = 8


def without(ours: Any, theirs: Any) -> Any:
    return ours & ~theirs


def combine(first: Cells, second: Cells, operation: Operation) -> Cells:
    """The cells for which the operation holds. Both have the same dimensions, or one is empty."""
    keeps_first, keeps_second = operation(1, 0), operation(0, 1)
    if first.bounds is None or second.bounds is None:
        rest, kept = (second, keeps_second) if second.bounds else (first, keeps_first)
        return rest if kept else CellList.empty(rest.dimensions)
    shared = overlap(first.bounds, second.bounds)
    if not volume(shared) and not keeps_second:
        return first if keeps_first else CellList.empty(first.dimensions)
    whole = hull(first.bounds, second.bounds)
    box = whole if keeps_second else first.bounds if keeps_first else shared
    population = first.population + second.population
    if population > FEW and not (is_listed(first) and is_listed(second)):
        dense = suits_bitmap(box, population)
        if is_flat(whole) and (first.is_tree or second.is_tree or not dense):
            tree = _combine_trees(plane_tree(first), plane_tree(second), operation)
            return place(tree, (0, 0, *corner(whole[2:])))
        if dense:
            return Bitmap(operation(packed_in(first, box), packed_in(second, box)), corner(box))
    return _combine_lists(first.coordinates(), second.coordinates(), Keys(whole), operation)


def is_listed(cells: Cells) -> bool:
    return isinstance(cells.base if isinstance(cells, Placed) else cells, CellList)


def is_flat(box: Box) -> bool:
    """Whether the box is one xy layer, as a tree needs."""
    return len(box) > 1 and all(length == 1 for length in lengths(box[2:]))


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


def plane_tree(cells: Cells) -> Quadtree:
    """Cells that lie in one xy layer, as a 2-D tree."""
    if cells.dimensions == 2:
        return Quadtree.of(cells)
    if isinstance(cells, Placed) and cells.base.dimensions == 2:
        return Quadtree.of(place(cells.base, cells.offset[:2]))
    assert cells.bounds is not None
    if not suits_bitmap(cells.bounds, cells.population):
        return Quadtree.of(CellList(cells.coordinates()[:, :2]))
    words = packed_in(cells, cells.bounds)
    return Quadtree.of(Bitmap(words.reshape(words.shape[-2:]), corner(cells.bounds)[:2]))


def among(keys: Coordinates, ordered: Coordinates) -> NDArray[np.bool_]:
    """Which of the keys are in the sorted array."""
    if not len(ordered):
        return np.zeros(len(keys), np.bool_)
    found: NDArray[np.bool_] = ordered.take(ordered.searchsorted(keys), mode="clip") == keys
    return found


def _combine_trees(first: Quadtree, second: Quadtree, operation: Operation) -> Quadtree:
    first, second = in_one_frame([first, second])
    pairs, above = overlaid([first.tables, second.tables])
    leaves = operation(first.tables[0][pairs[:, 0]], second.tables[0][pairs[:, 1]])
    return Quadtree.tidied([leaves, *above], 0, first.origin)


def _combine_lists(
    first: Coordinates, second: Coordinates, keys: Keys, operation: Operation
) -> CellList:
    ours, theirs = keys.encode(first), keys.encode(second)
    kept = ours[operation(np.True_, among(ours, theirs))]
    if operation(0, 1):
        kept = np.sort(np.concatenate([kept, theirs[~among(theirs, ours)]]), kind="stable")
    return CellList(keys.decode(kept))
