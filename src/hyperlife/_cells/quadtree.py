"""2-D cells kept as a quadtree whose equal parts are shared."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.caching import cached_property
from .._base.memory import Memory
from .._space import Box, Cell, corner, lengths
from .base import FAINTEST, Cells, Coordinates, Grid, Shades, share_of_pixel
from .blocks import Blocks
from .listed import Keys, extent_of
from .placed import Placed
from .tables import Table as Table
from .tables import distinct_rows, distinct_values, distinct_within, tidy

LEAF_LEVEL = 5
LEAF_SIDE = 1 << LEAF_LEVEL


class Quadtree(Cells):
    """One table a level. A node of level k is a square of 2^k cells a side.

    A row of `tables[0]` is a leaf: bit x of entry y is a cell. A row of a later table holds the
    row numbers of its nw, ne, sw and se quarters in the table before. In every table row 0 is
    empty, and no other row is. The root is the last row of the last table, with its top-left cell
    at `origin`. `Quadtree.tidied` makes one from tables that are not yet in this form.
    """

    dimensions = 2
    is_tree = True

    def __init__(self, tables: list[Table], origin: Cell) -> None:
        self.tables = tables
        self.origin = origin
        self.level = LEAF_LEVEL + len(tables) - 1
        self._aligned: Quadtree | None = None

    @classmethod
    def tidied(cls, tables: list[Table], root: int, origin: Cell) -> "Quadtree":
        """The tree under row `root` of the last table. Rows may repeat, be empty or go unused.

        The result is canonical: the same cells in the same square give the same tables.
        """
        return cls(tidy([tables[0].astype(np.uint32, copy=False), *tables[1:]], root), origin)

    @classmethod
    def of(cls, cells: Cells, memory: Memory | None = None) -> "Quadtree":
        """Any 2-D cells as a tree. A tree, moved or not, is not expanded."""
        if tree := as_tree(cells):
            return tree
        memory = memory or Memory()
        blocks = Blocks.of(cells, LEAF_SIDE, memory)
        leaves, numbers = distinct_within(blocks.rows, memory)
        tables, positions = [leaves], blocks.positions
        while positions.any():
            keys = Keys(extent_of(positions >> 1))
            parents, parent = np.unique(keys.encode(positions >> 1), return_inverse=True)
            x, y = (positions & 1).astype(np.int64).T
            children = np.zeros((len(parents), 4), np.uint32)
            children[parent, 2 * y + x] = numbers
            table, numbers = distinct_rows(children)
            tables.append(table)
            positions = keys.decode(parents)
        return cls(tables, blocks.origin)

    def reframed(self, origin: Cell, level: int) -> "Quadtree":
        """The cells in any other square of 2^level (a leaf or more) a side, in canonical form."""
        rows, above = self.straddled(origin, level)
        x, y = ((new - old) % LEAF_SIDE for new, old in zip(origin, self.origin, strict=True))
        return self.tidied([(rows[:, y : y + LEAF_SIDE] >> x).astype(np.uint32), *above], 0, origin)

    def straddled(self, origin: Cell, level: int) -> tuple[NDArray[Any], list[Table]]:
        """Another square as a tree with its root in row 0: its leaves, and the tables above.

        Each leaf is the 2x2 of this tree's leaves that it starts in, as 64 rows of 64 bits.
        """
        offset = [new - old for new, old in zip(origin, self.origin, strict=True)]
        # Each new node straddles a 2x2 group of old ones, at one offset for the whole level.
        top = max(level, self.level)
        groups = np.zeros((1, 4), np.uint32)
        for quarter, (x, y) in enumerate(((0, 0), (1, 0), (0, 1), (1, 1))):
            if (offset[0] >> top) + x == 0 == (offset[1] >> top) + y:
                groups[0, quarter] = len(self.tables[-1]) - 1
        tables = []
        for at in range(top, LEAF_LEVEL, -1):
            x, y = (shift >> (at - 1) & 1 for shift in offset)
            grid = self._table(at)[groups].reshape(-1, 2, 2, 2, 2).swapaxes(2, 3).reshape(-1, 4, 4)
            quarters = ((0, 0), (1, 0), (0, 1), (1, 1))[: 4 if at <= level else 1]
            parts = [grid[:, y + j : y + j + 2, x + i : x + i + 2] for i, j in quarters]
            groups, children = distinct_rows(np.stack(parts, axis=1).reshape(-1, 4))
            if at <= level:
                tables.append(children.reshape(-1, 4))
            else:  # above the new root, only the nw quarter is wanted
                groups = groups[children]
        old = self.tables[0][groups].astype(np.uint64)
        rows = (old[:, ::2] | old[:, 1::2] << LEAF_SIDE).reshape(-1, 2 * LEAF_SIDE)
        return rows, tables[::-1]

    def _table(self, level: int) -> Table:
        """Above the root, each level holds the one below as its nw quarter."""
        if level <= self.level:
            return self.tables[level - LEAF_LEVEL]
        return np.array([[0, 0, 0, 0], [len(self.tables[-1]) - 1, 0, 0, 0]], np.uint32)

    @cached_property
    def _populations(self) -> list[NDArray[Any]]:
        counts = [np.bitwise_count(self.tables[0]).sum(axis=1, dtype=np.int64)]
        for table in self.tables[1:]:
            below = counts[-1]
            if below.dtype != object and below.max() >= 2**60:
                below = below.astype(object)
            counts.append(below[table].sum(axis=1))
        return counts

    def _count(self) -> int:
        return int(self._populations[-1][-1])

    def _measure(self) -> Box:
        return tuple(
            range(start + self._edge(axis, far=False), start + self._edge(axis, far=True) + 1)
            for axis, start in enumerate(self.origin)
        )

    def _edge(self, axis: int, far: bool) -> int:
        """The first or last occupied column (axis 0) or row, from the nodes that touch it."""
        halves = ([0, 2], [1, 3]) if axis == 0 else ([0, 1], [2, 3])
        nodes = np.array([len(self.tables[-1]) - 1])
        position = 0
        for table in self.tables[:0:-1]:
            children = table[nodes]
            half = int(far) if children[:, halves[far]].any() else int(not far)
            nodes = distinct_values(children[:, halves[half]])
            position = 2 * position + half
        used = np.flatnonzero(self._bits(nodes).any(axis=(0, 1 + axis)))
        return position * LEAF_SIDE + int(used[-1 if far else 0])

    def _list(self) -> Coordinates:
        assert self.bounds is not None
        origin, positions, leaves = self._nodes_in(self.bounds, LEAF_LEVEL)
        Memory().require(8 * LEAF_SIDE * len(leaves), "Listing the pattern")
        return Blocks(origin, positions, self.tables[0][leaves]).cells().coordinates()

    def _paint(self, grid: Grid, box: Box) -> None:
        origin, positions, leaves = self._nodes_in(box, LEAF_LEVEL)
        grid[:] = Blocks(origin, positions, self.tables[0][leaves]).cells().window(box)

    def _shade(self, shades: Shades, box: Box, zoom: int) -> None:
        tree = self._aligned_to(corner(box), zoom)
        origin, positions, nodes = tree._nodes_in(box, max(zoom, LEAF_LEVEL))
        x, y = positions.astype(np.int64).T
        if zoom >= LEAF_LEVEL:
            shares = tree._populations[zoom - LEAF_LEVEL][nodes].astype(object) / 4**zoom
            shades[y, x] = np.maximum(shares.astype(np.float32), FAINTEST)
            return
        pixels = LEAF_SIDE >> zoom
        distinct, which = np.unique(nodes, return_inverse=True)
        bits = tree._bits(distinct).reshape(-1, pixels, 1 << zoom, pixels, 1 << zoom)
        height, width = shades.shape
        canvas = np.zeros((height // pixels + 2, pixels, width // pixels + 2, pixels), np.float32)
        canvas[y, :, x] = share_of_pixel(bits.sum(axis=(2, 4), dtype=np.uint16), zoom)[which]
        left, top = ((axis.start - start) >> zoom for axis, start in zip(box, origin, strict=True))
        shades[:] = canvas.reshape(len(canvas) * pixels, -1)[
            top : top + height, left : left + width
        ]

    def _aligned_to(self, cell: Cell, level: int) -> "Quadtree":
        """The same cells in a tree that has a node of that level with a corner at `cell`."""
        for tree in filter(None, (self, self._aligned)):
            slips = [(a - b) % (1 << level) for a, b in zip(tree.origin, cell, strict=True)]
            if not any(slips) and tree.level >= level:
                return tree
        origin = tuple(a - (a - b) % (1 << level) for a, b in zip(self.origin, cell, strict=True))
        self._aligned = self.reframed(origin, max(self.level, level) + 1)
        return self._aligned

    def _matches(self, other: Cells) -> bool | None:
        assert self.bounds is not None
        theirs = as_tree(other)
        if theirs is None:
            return None
        level = max(LEAF_LEVEL, (max(lengths(self.bounds)) - 1).bit_length())
        first, second = (tree.reframed(corner(self.bounds), level) for tree in (self, theirs))
        return all(map(np.array_equal, first.tables, second.tables))

    def _nodes_in(self, box: Box, level: int) -> tuple[Cell, Coordinates, NDArray[Any]]:
        """The occupied nodes of a level that meet a box: a corner, positions from it, and rows."""
        # Positions count from the box's first node, so they stay small however deep the tree is.
        kind = np.int64 if max(lengths(box)) >> level < 2**60 else object
        first, last = (
            [axis.start + reach * (axis.stop - axis.start - 1) - start
             for axis, start in zip(box, self.origin, strict=True)]
            for reach in (0, 1)
        )  # fmt: skip
        nodes = np.array([len(self.tables[-1]) - 1])
        positions = np.array([[-(start >> self.level) for start in first]], kind)
        steps = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
        for at in range(self.level - 1, level - 1, -1):
            slip = [start >> at & 1 for start in first]
            most = np.array([(b >> at) - (a >> at) for a, b in zip(first, last, strict=True)], kind)
            positions = (2 * positions[:, None] + (steps - slip)).reshape(-1, 2)
            nodes = self._table(at + 1)[nodes].reshape(-1)
            wanted = (nodes != 0) & ((positions >= 0) & (positions <= most)).all(axis=1)
            positions, nodes = positions[wanted], nodes[wanted]
        origin = tuple(o + (a >> level << level) for o, a in zip(self.origin, first, strict=True))
        return origin, positions, nodes

    def _bits(self, leaves: NDArray[Any]) -> NDArray[np.uint8]:
        """Leaves unpacked, as [leaf, y, x]."""
        bits = np.unpackbits(self.tables[0][leaves].view(np.uint8), bitorder="little")
        return bits.reshape(-1, LEAF_SIDE, LEAF_SIDE)


def as_tree(cells: Cells) -> Quadtree | None:
    """The cells as a tree, if they already are one. States are left out."""
    cells = cells.occupied if cells.is_tree else cells
    if isinstance(cells, Placed) and isinstance(cells.base, Quadtree) and cells.dimensions == 2:
        moved = zip(cells.base.origin, cells.offset, strict=True)
        return Quadtree(cells.base.tables, tuple(start + shift for start, shift in moved))
    return cells if isinstance(cells, Quadtree) else None
