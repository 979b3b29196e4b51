"""Edits to quadtrees that cost by the node, however many cells the nodes stand for."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from .._space import Box, hull
from .quadtree import Quadtree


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
