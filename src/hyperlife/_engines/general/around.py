"""Why one cell does what it does next."""

from itertools import pairwise, product

import numpy as np

from ..._cells import Cells, States
from ..._cells.base import translated
from ..._rules import MOORE, Counts, Explanation, Transition
from ..._space import Cell, Space, lengths, opposite
from .blocks import Numbers, along

_LARGEST_BLOCK = 2**21
_MOST_LISTED = 2**24  # coordinates


def explain(
    cells: Cells, background: int, transition: Transition, space: Space, cell: Cell
) -> Explanation | None:
    """None where neither the cell's neighbourhood nor the whole pattern is small enough to read."""
    reach, dimensions = transition.neighbourhood.range, space.dimensions
    if (2 * reach + 1) ** dimensions <= _LARGEST_BLOCK:
        return transition.explain(_block(cells, background, reach, space, cell))
    if cells.population * dimensions > _MOST_LISTED or background or space.is_twisted:
        return None
    if not isinstance(transition, Counts) or reach > 1:
        return None
    count = _count(cells, transition.neighbourhood == MOORE, space, cell)
    return transition.explain_count(cells.state_at(cell), count)


def _block(cells: Cells, background: int, reach: int, space: Space, cell: Cell) -> States:
    """The true states around a cell, as `Transition.apply` takes them."""
    steps = np.arange(-reach, reach + 1).astype(object)
    places = [along((steps + value)[None], n, len(cell))[0] for n, value in enumerate(cell)]
    seen, exist = space.fold(places)
    # What is seen past an edge lies elsewhere, so each axis has a few stretches to read.
    stretches, indices = zip(*map(_stretches, seen), strict=True)
    near = np.zeros([index.max() + 1 for index in indices[::-1]], np.uint8)
    for choice in product(*stretches):
        box, where = zip(*choice, strict=True)
        near[where[::-1]] = cells.state_window(box).reshape(lengths(box)[::-1])
    block = (near[indices[::-1]] ^ background) * np.asarray(exist, np.bool_)
    return np.broadcast_to(block, (2 * reach + 1,) * len(cell)).astype(np.uint8)


def _stretches(values: Numbers) -> tuple[list[tuple[range, slice]], Numbers]:
    """The runs among the values, each with its place when all are joined; and each value's."""
    used, index = np.unique(values, return_inverse=True)
    cuts = pairwise([0, *np.flatnonzero(np.diff(used) > 1) + 1, len(used)])
    runs = [(range(used[start], used[stop - 1] + 1), slice(start, stop)) for start, stop in cuts]
    return runs, index.reshape(values.shape)


def _count(cells: Cells, is_moore: bool, space: Space, cell: Cell) -> int:
    """From the list of cells. On a wrapped axis of 1 or 2, a neighbour counts more than once."""
    gaps = translated(cells.coordinates(), opposite(cell))
    gaps = gaps[cells.listed_states() == 1] if cells.population else gaps
    # For each live cell, the ways to reach it with no step, and with some.
    still, moved = np.ones(len(gaps), object), np.zeros(len(gaps), object)
    for gap, length in zip(gaps.T, space.sides, strict=True):
        wraps = length and space.edges == "wrap"
        before, level, after = (
            (gap.astype(object) + step) % length == 0 if wraps else gap == -step
            for step in (-1, 0, 1)
        )
        steps = before.astype(np.int64) + after
        still, moved = still * level, moved * (level + steps * is_moore) + still * steps
    return int(moved.sum())
