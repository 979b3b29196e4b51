"""Cells in one to four dimensions, kept as a tree whose equal parts are shared."""

from collections.abc import Sequence
from functools import reduce
from operator import add, neg, sub
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.lazy import cached_property
from .._base.machine import Memory
from .._space import Box, Cell, corner, hull, lengths, overlap
from . import tables as walks
from .base import (
    FAINTEST,
    CellList,
    Cells,
    Coordinates,
    Grid,
    Shades,
    States,
    Words,
    extent_of,
    share_of_pixel,
    states_listed,
    translated,
)
from .blocks import Blocks
from .placed import Placed
from .tables import (
    BYTE_ROW_LEVEL,
    BYTES,
    LeafLayout,
    Tables,
    distinct_within,
    overlaid,
    pruned,
    root_over,
    tidy,
)

__all__ = ["BYTES", "MAX_TREE_DIMENSIONS", "CellTree", "LeafLayout", "in_one_frame"]

MAX_TREE_DIMENSIONS = 4
# Cutting a layer out of a high tree takes milliseconds, and a picture may have a thousand layers.
_SHADED_AS_A_LIST = 2**16


class CellTree(Cells):
    """One table a level. A node of level k is a cube of 2^k cells a side.

    A row of `tables[0]` is a leaf, as `layout` describes. A row of a later table holds the row
    numbers of its 2^d children in the table before; bit k of a child's index is its half along
    axis k. In every table row 0 is empty, and every other row is occupied and used. The root is
    the last row of the last table, with its first cell at `origin`.

    A tree is counted and measured in the layout that it was given, so an engine's costs nothing
    to make. Everything else works on `occupied` and `bit_planes`, which have the plain layout.
    """

    is_tree = True

    def __init__(self, tables: Tables, origin: Cell, layout: LeafLayout) -> None:
        self.dimensions = layout.dimensions
        self.tables = tables
        self.origin = origin
        self.layout = layout
        self.level = layout.level + len(tables) - 1
        self._aligned: CellTree | None = None

    @classmethod
    def tidied(cls, tables: Tables, root: int, origin: Cell, layout: LeafLayout) -> "CellTree":
        """The tree under row `root` of the last table. Rows may repeat, be empty or go unused.

        The result is canonical: the same cells in the same cube give the same tables.
        """
        return cls(tidy(tables, root), origin, layout)

    @classmethod
    def of(
        cls, cells: Cells, layout: LeafLayout | None = None, memory: Memory | None = None
    ) -> "CellTree":
        """Any cells as a tree, by default in the plain layout. A tree is not expanded."""
        plain = LeafLayout.plain(cells.dimensions)
        layout, memory = layout or plain, memory or Memory()
        cells = cells.occupied if layout == plain else cells
        if isinstance(cells, CellTree):
            return cells.recut(layout, memory)
        if isinstance(cells, Placed) and isinstance(cells.base, CellTree):
            tree = cells.base._lifted(cells.dimensions, memory).recut(layout, memory)
            return cls(tree.tables, tuple(map(add, tree.origin, cells.offset)), layout)
        if not cells.is_tree:
            blocks = Blocks.of_states(cells, plain.side, memory)
            return cls.of_blocks(blocks, memory).recut(layout, memory)
        stacked = plain._replace(planes=len(cells.bit_planes))
        planes = in_one_frame([cls.of(plane, plain, memory) for plane in cells.bit_planes])
        groups, above = overlaid([plane.tables for plane in planes])
        memory.require(3 * stacked.size * len(groups), "The pattern")
        leaves = np.hstack([p.tables[0][n] for p, n in zip(planes, groups.T, strict=True)])
        return cls(pruned([leaves, *above]), planes[0].origin, stacked).recut(layout, memory)

    @classmethod
    def of_blocks(cls, blocks: Blocks, memory: Memory | None = None) -> "CellTree":
        """From occupied blocks of the plain side, with their planes as in `Blocks.of_states`."""
        layout = LeafLayout.plain(len(blocks.origin))._replace(planes=blocks.rows.shape[1])
        words = layout.of_rows(blocks.rows).view(np.uint32)
        leaves, numbers = distinct_within(words, memory or Memory())
        first = corner(extent_of(blocks.positions)) if len(words) else (0,) * layout.dimensions
        nodes = walks.built_over(translated(blocks.positions, tuple(map(neg, first))), numbers)
        origin = tuple(o + layout.side * at for o, at in zip(blocks.origin, first, strict=True))
        return cls([leaves.view(np.uint8), *nodes], origin, layout)

    @classmethod
    def blocks_of(cls, cells: Cells, memory: Memory) -> Blocks:
        """`Blocks.of_states` with the plain side, for a tree, whose cells it does not list."""
        plain = LeafLayout.plain(cells.dimensions)
        if cells.bounds is None:
            return Blocks.of_states(cells, plain.side, memory)
        tree = cls.of(cells, plain._replace(planes=cells.top_state.bit_length()), memory)
        count = walks.totals(tree.tables, np.arange(len(tree.tables[0])).clip(max=1))[-1][-1]
        memory.require(int(count) * (tree.layout.size + 32 * tree.dimensions), "The pattern")
        origin, places, leaves = tree._nodes_in(cells.bounds, plain.level)
        rows = plain.rows(tree.tables[0][leaves])
        return Blocks(origin, places, rows.reshape(len(leaves), -1, *rows.shape[1:]))

    def recut(self, layout: LeafLayout, memory: Memory | None = None) -> "CellTree":
        """The same cells with leaves of another side or kind."""
        tree, memory = self, memory or Memory()
        if layout.planes != self.layout.planes:
            # Kinds change where the leaves are smallest, and so fewest bytes stand for nothing.
            level = max(BYTE_ROW_LEVEL, min(layout.level, self.layout.level))
            tree = tree._cut_at(level, memory)
            leaves, *above = tree.tables
            memory.require(leaves.nbytes + 2 * len(leaves) * layout.at(level).size, "The pattern")
            leaves = tree.layout.converted(leaves, layout.planes)
            tree = CellTree([leaves, *above], self.origin, layout.at(level))
        return tree._cut_at(layout.level, memory)

    def deepened(self, level: int) -> "CellTree":
        """The tree under new roots, if its own is below that level."""
        tables = list(self.tables)
        for _ in range(self.level, level):
            tables.append(root_over(tables, self.dimensions))
        return CellTree(tables, self.origin, self.layout)

    def covering(self, box: Box) -> "CellTree":
        """The tree under as many new roots as it takes to cover the box."""
        tables, origin, side = list(self.tables), self.origin, 1 << self.level
        while any(a.start < o or a.stop > o + side for a, o in zip(box, origin, strict=True)):
            halves = [axis.start < start for axis, start in zip(box, origin, strict=True)]
            tables.append(root_over(tables, len(box), int(walks.child_at(np.array(halves)))))
            origin = tuple(start - half * side for start, half in zip(origin, halves, strict=True))
            side *= 2
        return CellTree(tables, origin, self.layout)

    def reframed(self, origin: Cell, level: int) -> "CellTree":
        """A plain tree's cells in any other cube, of a leaf or more, in canonical form."""
        slip = [(a - b) % self.layout.side for a, b in zip(origin, self.origin, strict=True)]
        return self.gathered(tuple(map(sub, origin, slip)), level, [slip], np.bitwise_or, origin)

    def gathered(
        self, start: Cell, level: int, offsets: list[list[int]], merge: np.ufunc, origin: Cell
    ) -> "CellTree":
        """The AND or OR of a plain tree's cubes at `start` plus each offset, put at `origin`.

        `start` is the corner of a leaf, and an offset is from 0 to a leaf's side along each axis.
        """
        layout = self.layout
        groups, above = walks.straddled(
            self.deepened(level).tables,
            [(new - old) >> layout.level for new, old in zip(start, self.origin, strict=True)],
            level - layout.level,
            spills=list(map(any, zip(*offsets, strict=True))),
        )
        Memory().require(5 * layout.size * len(groups), "Editing the pattern")
        leaves = layout.gathered(self.tables[0], groups, offsets, merge)
        return self.tidied([leaves, *above], 0, origin, layout)

    @property
    def occupied(self) -> "CellTree":
        return self if self.layout == LeafLayout.plain(self.dimensions) else self._occupied

    @property
    def bit_planes(self) -> tuple["CellTree", ...]:
        """These share the tree's origin, and one level."""
        return self._bit_planes if self.top_state > 1 else (self.occupied,)

    @cached_property
    def top_state(self) -> int:
        return 1 if self.layout.planes == 1 else max(1, self.layout.top_state(self.tables[0]))

    def state_at(self, cell: Cell) -> int:
        place = np.array(list(map(sub, cell, self.origin)), object)
        if (place >> self.level).any():
            return 0
        node = len(self.tables[-1]) - 1
        for level, table in zip(range(self.level)[::-1], self.tables[:0:-1], strict=False):
            node = table[node, walks.child_at(place >> level)]
        leaf = self.layout.states(self.tables[0][node : node + 1])[0]
        return int(leaf[tuple(place[::-1] % self.layout.side)])

    def contains(self, cell: Cell) -> bool:
        return self.state_at(cell) != 0

    def state_counts(self) -> dict[int, int]:
        return dict(self._state_counts) if self.top_state > 1 else super().state_counts()

    def listed_states(self) -> States:
        return states_listed(self) if self.top_state > 1 else super().listed_states()

    def packed(self, box: Box, words: Words) -> None:
        if self._meets(box):
            self.occupied._around(box).packed(box, words)

    def _cut_at(self, level: int, memory: Memory) -> "CellTree":
        if level == self.layout.level:
            return self
        layout, (leaves, *above) = self.layout, self.deepened(level).tables
        # Small leaves of bits are unpacked on the way.
        copies = 18 if layout.planes and min(level, layout.level) < BYTE_ROW_LEVEL else 3
        while layout.level < level:
            layout = layout.at(layout.level + 1)
            memory.require(copies * layout.size * len(above[0]), "The pattern")
            leaves = layout.joined(leaves[above.pop(0)])
        while layout.level > level:
            memory.require(copies * leaves.nbytes, "The pattern")
            children = np.arange(len(leaves) << self.dimensions).reshape(len(leaves), -1)
            leaves, nodes = pruned([layout.split(leaves), children])
            layout = layout.at(layout.level - 1)
            above.insert(0, nodes)
        return CellTree([leaves, *above], self.origin, layout)

    def _lifted(self, dimensions: int, memory: Memory) -> "CellTree":
        """With added axes, at 0. Those are the slowest, so leaves and nodes only gain zeros."""
        added = dimensions - self.dimensions
        if not added:
            return self
        tree = self._cut_at(BYTE_ROW_LEVEL, memory)
        layout = tree.layout._replace(dimensions=dimensions)
        leaves, *above = tree.tables
        memory.require(layout.size * len(leaves), "The pattern")
        planes = leaves.reshape(len(leaves), max(1, layout.planes), -1)
        leaves = _widened(planes, BYTE_ROW_LEVEL * added).reshape(len(leaves), -1)
        above = [_widened(table, added) for table in above]
        return CellTree([leaves, *above], self.origin + (0,) * added, layout)

    def _layer(self, cell: Cell) -> "CellTree":
        """The xy layer of a plain tree through a cell of its cube, in two dimensions."""
        if self.dimensions <= 2:
            return self._lifted(2, Memory()).occupied
        place = np.array([0, 0, *map(sub, cell[2:], self.origin[2:])], object)
        tables = [self.layout.rows(self.tables[0])[:, *place[:1:-1] % self.layout.side]]
        for level, table in enumerate(self.tables[1:], self.layout.level):
            tables.append(table[:, walks.child_at(place >> level) :][:, :4])
        layout = self.layout._replace(dimensions=2)
        return self.tidied(tables, len(tables[-1]) - 1, self.origin[:2], layout).occupied

    @cached_property
    def _occupied(self) -> "CellTree":
        return self.recut(LeafLayout.plain(self.dimensions))

    @cached_property
    def _listed(self) -> CellList:
        return CellList(self.coordinates())

    @cached_property
    def _bit_planes(self) -> tuple["CellTree", ...]:
        tree = self._cut_at(max(BYTE_ROW_LEVEL, self.layout.level), Memory())
        (leaves, *above), layout = tree.tables, tree.layout._replace(planes=1)
        planes = (tree.layout.plane(leaves, bit) for bit in range(self.top_state.bit_length()))
        return tuple(CellTree(pruned([p, *above]), self.origin, layout).occupied for p in planes)

    @cached_property
    def _state_counts(self) -> dict[int, int]:
        states = self.layout.converted(self.tables[0], BYTES)
        occurring = np.zeros(256, np.bool_)
        occurring[states] = True
        return {
            state: int(walks.totals(self.tables, (states == state).sum(axis=1))[-1][-1])
            for state in np.flatnonzero(occurring)[1:].tolist()
        }

    @cached_property
    def _populations(self) -> list[NDArray[Any]]:
        return walks.totals(self.tables, self.layout.populations(self.tables[0]))

    def _count(self) -> int:
        return int(self._populations[-1][-1])

    def _measure(self) -> Box:
        return tuple(
            range(start + self._edge(axis, is_far=False), start + self._edge(axis, is_far=True) + 1)
            for axis, start in enumerate(self.origin)
        )

    def _edge(self, axis: int, is_far: bool) -> int:
        place, leaves = walks.outermost(self.tables, axis, is_far)
        merged = np.bitwise_or.reduce(self.tables[0][leaves], keepdims=True)
        used = self.layout.states(merged).nonzero()[-1 - axis]
        return place * self.layout.side + int(used.max() if is_far else used.min())

    def _list(self) -> Coordinates:
        assert self.bounds is not None
        return self.occupied._around(self.bounds).coordinates()

    def _paint(self, grid: Grid, box: Box) -> None:
        if (near := self.occupied._around(box))._meets(box):
            near._paint(grid, box)

    def _around(self, box: Box) -> Cells:
        """The cells of a plain tree's leaves that meet a box, as a bitmap or a list."""
        assert self.bounds is not None
        origin, places, leaves = self._nodes_in(overlap(box, self.bounds), self.layout.level)
        Memory().require(2 * self.layout.size * len(leaves), "Listing the pattern")
        return Blocks(origin, places, self.layout.rows(self.tables[0])[leaves]).cells()

    def _nodes_in(self, box: Box, level: int) -> tuple[Cell, Coordinates, NDArray[Any]]:
        """The occupied nodes of a level that meet a box: a corner, places from it, and rows."""
        wanted = tuple(
            range(axis.start - start >> level, (axis.stop - 1 - start >> level) + 1)
            for axis, start in zip(box, self.origin, strict=True)
        )
        origin = tuple(o + (a.start << level) for o, a in zip(self.origin, wanted, strict=True))
        return origin, *walks.nodes_in(self.tables[level - self.layout.level :], wanted)

    def _shade(self, shades: Shades, box: Box, zoom: int) -> None:
        if self.dimensions > 2 and self.population <= _SHADED_AS_A_LIST:
            self._listed._shade(shades, box, zoom)
            return
        layer = self.occupied._layer(corner(box))
        box = (*box, range(1 << zoom))[:2]
        if not layer._meets(box):
            return
        tree, layout = layer._aligned_to(corner(box), zoom), layer.layout
        origin, places, nodes = tree._nodes_in(box, max(zoom, layout.level))
        x, y = places.astype(np.int64).T
        if zoom >= layout.level:
            shares = tree._populations[zoom - layout.level][nodes].astype(object) / 4**zoom
            shades[y, x] = np.maximum(shares.astype(np.float32), FAINTEST)
            return
        pixels = layout.side >> zoom
        distinct, which = np.unique(nodes, return_inverse=True)
        bits = layout.states(tree.tables[0][distinct])
        bits = bits.reshape(-1, pixels, 1 << zoom, pixels, 1 << zoom)
        height, width = shades.shape
        canvas = np.zeros((height // pixels + 2, pixels, width // pixels + 2, pixels), np.float32)
        canvas[y, :, x] = share_of_pixel(bits.sum(axis=(2, 4), dtype=np.uint16), zoom)[which]
        left, top = ((axis.start - start) >> zoom for axis, start in zip(box, origin, strict=True))
        shades[:] = canvas.reshape(len(canvas) * pixels, -1)[top:, left:][:height, :width]

    def _aligned_to(self, cell: Cell, level: int) -> "CellTree":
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
        if not other.is_tree:
            return None
        ours, theirs = self.occupied, CellTree.of(other)
        level = max(ours.layout.level, (max(lengths(self.bounds)) - 1).bit_length())
        first, second = (tree.reframed(corner(self.bounds), level) for tree in (ours, theirs))
        return all(map(np.array_equal, first.tables, second.tables))


def in_one_frame(trees: Sequence[CellTree]) -> list[CellTree]:
    """The same plain trees with one origin and one level. The largest keeps its nodes."""
    largest = max(trees, key=lambda tree: sum(map(len, tree.tables)))
    others = [tree.bounds for tree in trees if tree is not largest and tree.bounds]
    frame = largest.covering(reduce(hull, others)) if others else largest

    def framed(tree: CellTree) -> CellTree:
        if (tree.origin, tree.level) == (frame.origin, frame.level):
            return tree
        return frame if tree is largest else tree.reframed(frame.origin, frame.level)

    return list(map(framed, trees))


def _widened(array: NDArray[Any], doublings: int) -> NDArray[Any]:
    wide = np.zeros((*array.shape[:-1], array.shape[-1] << doublings), array.dtype)
    wide[..., : array.shape[-1]] = array
    return wide
