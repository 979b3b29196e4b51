"""Edits to plain trees that cost by the node, however many cells the nodes stand for."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._space import Box
from .tables import child_at, child_places, overlaid
from .tree import CellTree, in_one_frame

_REVERSED_BYTES = np.packbits(np.unpackbits(np.arange(256, dtype=np.uint8)), bitorder="little")


def combined(first: CellTree, second: CellTree, operation: Callable[[Any, Any], Any]) -> CellTree:
    first, second = in_one_frame([first, second])
    pairs, above = overlaid([first.tables, second.tables])
    leaves = operation(first.tables[0][pairs[:, 0]], second.tables[0][pairs[:, 1]])
    return CellTree.tidied([leaves, *above], 0, first.origin, first.layout)


def solid(box: Box, frame: CellTree) -> CellTree:
    """Every cell of a box, in the frame of a tree that covers it. Each level has a few nodes."""
    # Along one axis a node is known by the run of it that is covered. Here x is the last axis.
    runs = [[(a.start - o, a.stop - o)] for a, o in zip(box, frame.origin, strict=True)][::-1]
    layout, tables = frame.layout, []
    for level in reversed(range(layout.level, frame.level)):
        halves = [[_halves(run, 1 << level) for run in axis] for axis in runs]
        runs = [sorted({half for pair in axis for half in pair}) for axis in halves]
        row = {node: number for number, node in enumerate(product(*runs))}
        children = [[row[child] for child in product(*node)] for node in product(*halves)]
        tables.append(np.array(children, np.uint32))
    cells = np.arange(layout.side)
    lines = [[(cells >= low) & (cells < high) for low, high in axis] for axis in runs]
    cubes = np.array([reduce(np.logical_and.outer, leaf) for leaf in product(*lines)])
    leaves = np.packbits(cubes.reshape(len(cubes), -1), axis=1, bitorder="little")
    return CellTree.tidied([leaves, *tables[::-1]], 0, frame.origin, layout)


def turned(tree: CellTree, axes: Sequence[int], signs: Sequence[int]) -> CellTree:
    """The tree whose coordinate i is `signs[i]` times this one's coordinate `axes[i]`."""
    layout, last = tree.layout, tree.dimensions
    # Axis k of the cells is axis `last - k` of the rows, and x is their bits.
    rows, new_x = layout.rows(tree.tables[0]), axes[0]
    if new_x:
        rows = _transposed(rows.swapaxes(last - new_x, -1)).swapaxes(last - new_x, -1)
    rows = rows.transpose(0, *(last - (axis or new_x) for axis in axes[:0:-1]))
    rows = rows[:, *(slice(None, None, sign) for sign in signs[:0:-1])]
    leaves = (
        _REVERSED_BYTES[layout.of_rows(rows.byteswap())] if signs[0] < 0 else layout.of_rows(rows)
    )

    places = child_places(last) ^ (np.array(signs) < 0)
    order = child_at(places[:, np.argsort(axes)])
    tables = [leaves, *(table[:, order] for table in tree.tables[1:])]
    far = (1 << tree.level) - 1
    origin = tuple(
        tree.origin[axis] if sign > 0 else -tree.origin[axis] - far
        for axis, sign in zip(axes, signs, strict=True)
    )
    return CellTree.tidied(tables, len(tables[-1]) - 1, origin, layout)


def gathered(tree: CellTree, offsets: list[list[int]], merge: np.ufunc) -> CellTree:
    """The AND or OR, over offsets from 0 to a leaf's side, of the tree moved back by each."""
    assert tree.bounds is not None
    frame = tree.covering(tuple(range(a.start - tree.layout.side, a.stop) for a in tree.bounds))
    return frame.gathered(frame.origin, frame.level, offsets, merge, frame.origin)


def _halves(run: tuple[int, int], half: int) -> list[tuple[int, int]]:
    clipped = [(max(run[0] - start, 0), min(run[1] - start, half)) for start in (0, half)]
    return [(low, high) if low < high else (0, 0) for low, high in clipped]


def _transposed(rows: NDArray[Any]) -> NDArray[Any]:
    """Bits swapped with the last axis, by swapping the odd quarters of ever smaller squares."""
    rows, side = rows.copy(), rows.shape[-1]
    for half in (side >> step for step in range(1, side.bit_length())):
        mask = sum((1 << half) - 1 << start for start in range(0, side, 2 * half))
        upper, lower = rows.reshape(-1, 2, half).swapaxes(0, 1)
        differences = (upper >> half ^ lower) & mask
        upper ^= differences << half
        lower ^= differences
    return rows
