"""Edits to quadtrees that cost by the node, however many cells the nodes stand for."""

from collections.abc import Sequence
from functools import reduce
from itertools import product

import numpy as np

from .._space import Box, hull
from .quadtree import LEAF_LEVEL, LEAF_SIDE, Quadtree
from .tables import Table

_REVERSED_BYTES = np.packbits(np.unpackbits(np.arange(256, dtype=np.uint8)), bitorder="little")


def in_one_frame(trees: Sequence[Quadtree]) -> list[Quadtree]:
    """The same trees with one origin and one level. The largest keeps its nodes."""
    largest = max(trees, key=lambda tree: sum(map(len, tree.tables)))
    others = [tree.bounds for tree in trees if tree is not largest and tree.bounds]
    frame = _grown(largest, reduce(hull, others)) if others else largest

    def framed(tree: Quadtree) -> Quadtree:
        if (tree.origin, tree.level) == (frame.origin, frame.level):
            return tree
        return frame if tree is largest else tree.reframed(frame.origin, frame.level)

    return list(map(framed, trees))


def solid(box: Box, frame: Quadtree) -> Quadtree:
    """Every cell of a box, in the frame of a tree that covers it. Each level has a few nodes."""
    # Along one axis a node is known by the run of it that is covered.
    runs = [[(a.start - o, a.stop - o)] for a, o in zip(box, frame.origin, strict=True)]
    tables = []
    for level in range(frame.level - 1, LEAF_LEVEL - 1, -1):
        halves = [[_halves(run, 1 << level) for run in axis] for axis in runs]
        runs = [sorted({half for pair in axis for half in pair}) for axis in halves]
        row = {node: number for number, node in enumerate(product(*runs))}
        quarters = [[row[x, y] for y in ys for x in xs] for xs, ys in product(*halves)]
        tables.append(np.array(quarters, np.uint32))
    leaves = [
        [((1 << right) - (1 << left)) * (top <= y < bottom) for y in range(LEAF_SIDE)]
        for (left, right), (top, bottom) in product(*runs)
    ]
    return Quadtree.tidied([np.array(leaves, np.uint32), *tables[::-1]], 0, frame.origin)


def turned(tree: Quadtree, swap: bool, signs: Sequence[int]) -> Quadtree:
    """The tree with x and y swapped if asked, and then each multiplied by its sign."""
    leaves, origin = tree.tables[0], tree.origin
    quarters = np.arange(4).reshape(2, 2)
    if swap:
        leaves, origin, quarters = _transposed(leaves), origin[::-1], quarters.T
    if signs[0] < 0:
        backwards = np.ascontiguousarray(leaves).byteswap().view(np.uint8)
        leaves = _REVERSED_BYTES[backwards].view(np.uint32)
    order = quarters[:: signs[1], :: signs[0]].reshape(-1)
    tables = [leaves[:, :: signs[1]], *(table[:, order] for table in tree.tables[1:])]
    far = (1 << tree.level) - 1
    origin = tuple(o if sign > 0 else -o - far for o, sign in zip(origin, signs, strict=True))
    return Quadtree.tidied(tables, len(tables[-1]) - 1, origin)


def gathered(tree: Quadtree, offsets: list[list[int]], merge: np.ufunc) -> Quadtree:
    """The AND or OR, over offsets from 0 to 32, of the tree moved back by each."""
    assert tree.bounds is not None
    frame = _grown(tree, tuple(range(axis.start - LEAF_SIDE, axis.stop) for axis in tree.bounds))
    rows, above = frame.straddled(frame.origin, frame.level)
    rows = np.ascontiguousarray(rows.T)
    leaves = None
    for x in sorted({x for x, _ in offsets}):
        moved = (rows >> x).astype(np.uint32)
        for y in (y for column, y in offsets if column == x):
            part = moved[y : y + LEAF_SIDE]
            leaves = part.copy() if leaves is None else merge(leaves, part, out=leaves)
    assert leaves is not None
    return Quadtree.tidied([leaves.T, *above], 0, frame.origin)


def _halves(run: tuple[int, int], half: int) -> list[tuple[int, int]]:
    clipped = [(max(run[0] - start, 0), min(run[1] - start, half)) for start in (0, half)]
    return [(low, high) if low < high else (0, 0) for low, high in clipped]


def _transposed(leaves: Table) -> Table:
    """Swaps the off-diagonal quarters of ever smaller squares."""
    leaves = leaves.copy()
    for side, mask in (
        (16, 0xFFFF),
        (8, 0xFF00FF),
        (4, 0xF0F0F0F),
        (2, 0x33333333),
        (1, 0x55555555),
    ):
        upper, lower = leaves.reshape(len(leaves), -1, 2, side).transpose(2, 0, 1, 3)
        differences = (upper >> side ^ lower) & mask
        upper ^= differences << side
        lower ^= differences
    return leaves


def _grown(tree: Quadtree, box: Box) -> Quadtree:
    """The tree under as many new roots as it takes to cover the box."""
    tables, origin, side = list(tree.tables), tree.origin, 1 << tree.level
    while any(a.start < o or a.stop > o + side for a, o in zip(box, origin, strict=True)):
        x, y = (int(axis.start < start) for axis, start in zip(box, origin, strict=True))
        root = len(tables[-1]) - 1
        table = np.zeros((2 if root else 1, 4), np.uint32)
        table[-1, 2 * y + x] = root
        tables.append(table)
        origin, side = (origin[0] - x * side, origin[1] - y * side), 2 * side
    return Quadtree(tables, origin)
