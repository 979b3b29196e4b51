"""Cells in one to four dimensions, kept as a tree whose equal parts are shared."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import product
from operator import add, and_, neg, sub
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.lazy import cached_property
from .._base.machine import Memory
from .._space import Box, Cell, box_at, corner, hull, overlap
from . import tables as walks
from .base import (
    Cells,
    Coordinates,
    Grid,
    Keys,
    Shades,
    Words,
    batches,
    extent_of,
    share_of_pixel,
    translated,
)
from .blocks import BYTE_ROW_LEVEL, BYTES, Blocks, LeafLayout
from .placed import Placed
from .tables import Table, Tables, child_at, overlaid, pruned

MAX_TREE_DIMENSIONS = 4


class CellTree(Cells):
    """One table a level. A node of level k is a cube of 2^k cells a side.

    A row of `tables[0]` is a leaf, as `layout` describes. A row of a later table holds the row
    numbers of its 2^d children in the table before; bit k of a child's index is its half along
    axis k. In every table row 0 is empty, and every other row is occupied and used. The root is
    the last row of the last table, with its first cell at `origin`.

    A tree is counted and measured in the layout that it was given, so an engine's costs nothing
    to make. Everything else works on `occupied` and `bit_planes`, which have the plain layout.
    An edit costs by the node, however many cells the nodes stand for.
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
        # Sorting is slow and makes five copies, so repeats go first.
        kept, places = walks.distinct(words)
        (memory or Memory()).require(words.nbytes + 5 * kept.nbytes, "The pattern")
        leaves, numbers = walks.distinct_rows(kept)
        first = corner(extent_of(blocks.positions)) if len(words) else (0,) * layout.dimensions
        positions = translated(blocks.positions, tuple(map(neg, first)))
        nodes = walks.built_over(positions, numbers[places])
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

    def tidied(self) -> "CellTree":
        """From rows that may repeat, be empty or go unused, the canonical ones.

        The same cells in the same cube give the same tables.
        """
        return CellTree(walks.tidy(self.tables), self.origin, self.layout)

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
        return self.covering(box_at(self.origin, [1 << level] * self.dimensions))

    def covering(self, box: Box) -> "CellTree":
        """The tree under as many new roots as it takes to cover the box."""
        tables, origin, side = list(self.tables), self.origin, 1 << self.level
        while any(a.start < o or a.stop > o + side for a, o in zip(box, origin, strict=True)):
            halves = [axis.start < start for axis, start in zip(box, origin, strict=True)]
            root = len(tables[-1]) - 1
            tables.append(np.zeros((2 if root else 1, 2**self.dimensions), np.uint32))
            tables[-1][-1, child_at(np.array(halves))] = root
            origin = tuple(start - half * side for start, half in zip(origin, halves, strict=True))
            side *= 2
        return CellTree(tables, origin, self.layout)

    def reframed(self, origin: Cell, level: int) -> "CellTree":
        """A plain tree's cells in any other cube, of a leaf or more, in canonical form."""
        slip = [(a - b) % self.layout.side for a, b in zip(origin, self.origin, strict=True)]
        return self._gathered(origin, level, [slip], np.bitwise_or)

    def gathered(self, offsets: list[list[int]], merge: np.ufunc) -> "CellTree":
        """The AND or OR of a plain tree moved back by each offset, from 0 to a leaf's side."""
        assert self.bounds is not None
        frame = self.covering(tuple(range(a.start - self.layout.side, a.stop) for a in self.bounds))
        return frame._gathered(frame.origin, frame.level, offsets, merge)

    def combined(self, other: "CellTree", operation: Callable[[Any, Any], Any]) -> "CellTree":
        """A bitwise operation on two plain trees."""
        first, second = in_one_frame([self, other])
        pairs, above = overlaid([first.tables, second.tables])
        leaves = operation(first.tables[0][pairs[:, 0]], second.tables[0][pairs[:, 1]])
        return CellTree([leaves, *above], first.origin, first.layout).tidied()

    def cropped(self, box: Box) -> "CellTree":
        """A plain tree's cells in a box within its cube. The full box has a few nodes a level."""
        # Along one axis a node is known by the run of it that is covered. Here x is the last axis.
        runs = [[(a.start - o, a.stop - o)] for a, o in zip(box, self.origin, strict=True)][::-1]
        tables: Tables = []
        for level in reversed(range(self.layout.level, self.level)):
            halves = [[_halves(run, 1 << level) for run in axis] for axis in runs]
            runs = [sorted({half for pair in axis for half in pair}) for axis in halves]
            row = {node: number for number, node in enumerate(product(*runs))}
            children = [[row[child] for child in product(*node)] for node in product(*halves)]
            tables.append(np.array(children, np.uint32))
        cells = np.arange(self.layout.side)
        lines = [[(cells >= low) & (cells < high) for low, high in axis] for axis in runs]
        cubes = np.array([reduce(np.logical_and.outer, leaf) for leaf in product(*lines)])
        tables.append(np.packbits(cubes.reshape(len(cubes), -1), axis=1, bitorder="little"))
        return self.combined(CellTree(tables[::-1], self.origin, self.layout).tidied(), and_)

    def turned(self, axes: Sequence[int], signs: Sequence[int]) -> "CellTree":
        """The plain tree whose coordinate i is `signs[i]` times this one's coordinate `axes[i]`."""
        places = walks.child_places(self.dimensions) ^ (np.array(signs) < 0)
        order = child_at(places[:, np.argsort(axes)])
        leaves, *above = self.tables
        tables = [self.layout.turned(leaves, axes, signs), *(table[:, order] for table in above)]
        far = (1 << self.level) - 1
        origin = tuple(
            self.origin[axis] if sign > 0 else -self.origin[axis] - far
            for axis, sign in zip(axes, signs, strict=True)
        )
        return CellTree(tables, origin, self.layout).tidied()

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
            node = table[node, child_at(place >> level)]
        leaf = self.layout.states(self.tables[0][node : node + 1])[0]
        return int(leaf[tuple(place[::-1] % self.layout.side)])

    def contains(self, cell: Cell) -> bool:
        return self.state_at(cell) != 0

    def state_counts(self) -> dict[int, int]:
        return dict(self._state_counts) if self.top_state > 1 else super().state_counts()

    def packed(self, box: Box, words: Words) -> None:
        if self._meets(box):
            self.occupied._around(box).packed(box, words)

    def _gathered(
        self, origin: Cell, level: int, offsets: list[list[int]], merge: np.ufunc
    ) -> "CellTree":
        """A tree at `origin`. Offsets count from the corner of the old leaf in which that lies."""
        layout = self.layout
        groups, above = walks.straddled(
            self.deepened(level).tables,
            [(new - old) >> layout.level for new, old in zip(origin, self.origin, strict=True)],
            level - layout.level,
            spills=list(map(any, zip(*offsets, strict=True))),
        )
        Memory().require(5 * layout.size * len(groups), "Editing the pattern")
        leaves = layout.gathered(self.tables[0], groups, offsets, merge)
        return CellTree([leaves, *above], origin, layout).tidied()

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

    @cached_property
    def _occupied(self) -> "CellTree":
        return self.recut(LeafLayout.plain(self.dimensions))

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
        if self.dimensions == 1:
            self._lifted(2, Memory())._shade(shades, (*box, range(1 << zoom)), zoom)
            return
        tree = self.occupied._aligned_to(corner(box[:2]), zoom)
        height = max(0, zoom - tree.layout.level)  # of the nodes that are drawn
        for some in batches(len(shades), sum(map(len, tree.tables))):
            flat, pairs = tree._layers(Keys(box[2:]).decode(np.arange(some.start, some.stop)))
            origin, places, nodes = flat._nodes_in(box[:2], tree.layout.level + height)
            layer, (x, y) = pairs[height][nodes, 1] if pairs else 0, places.astype(np.int64).T
            if zoom >= tree.layout.level:
                shades[some][layer, y, x] = share_of_pixel(flat._populations[height][nodes], zoom)
                continue
            # A leaf is several pixels, and those at the edges stick out of the box.
            (count, down, across), side = shades[some].shape, tree.layout.side >> zoom
            canvas = np.zeros((count, down // side + 2, side, across // side + 2, side), np.float32)
            canvas[layer, y, :, x] = flat._leaf_shades(nodes, zoom)
            left, top = ((a.start - start) >> zoom for a, start in zip(box, origin, strict=False))
            canvas = canvas.reshape(count, canvas.shape[1] * side, -1)
            shades[some] = canvas[:, top : top + down, left : left + across]

    def _aligned_to(self, cell: Cell, level: int) -> "CellTree":
        """The same cells in a tree that has a node of that level with a corner at an x and y."""
        for tree in filter(None, (self, self._aligned)):
            slips = [(a - b) % (1 << level) for a, b in zip(tree.origin, cell, strict=False)]
            if not any(slips) and tree.level >= level:
                return tree
        x, y = (a - (a - b) % (1 << level) for a, b in zip(self.origin, cell, strict=False))
        self._aligned = self.reframed((x, y, *self.origin[2:]), max(self.level, level) + 1)
        return self._aligned

    def _layers(self, cells: Coordinates) -> tuple["CellTree", list[Table]]:
        """A plain tree's xy layers at some z and w, with a root each; and `layered`'s pairs."""
        if self.dimensions == 2:
            return self, []
        places = cells.astype(object) - np.array(self.origin[2:], object)
        pairs, above = walks.layered(self.tables, places >> self.layout.level)
        leaves, layers = pairs[0].T
        inside = (places % self.layout.side).astype(np.intp)[layers]
        rows = self.layout.rows(self.tables[0])[leaves, *inside.T[::-1]]
        return CellTree([rows, *above], self.origin[:2], self.layout._replace(dimensions=2)), pairs

    def _leaf_shades(self, leaves: NDArray[Any], zoom: int) -> Shades:
        """Some leaves of a 2-D tree, as [leaf, y, x]."""
        distinct, which = np.unique(leaves, return_inverse=True)
        side = self.layout.side >> zoom
        bits = self.layout.states(self.tables[0][distinct]).reshape(-1, *[side, 1 << zoom] * 2)
        return share_of_pixel(bits.sum(axis=(2, 4), dtype=np.uint16), zoom)[which]

    def _matches(self, other: Cells) -> bool | None:
        if not other.is_tree:
            return None
        # Overlaying them instead could pair every node of one with every node of the other.
        first, second = in_one_frame([self.occupied, CellTree.of(other)])
        return all(map(np.array_equal, first.tidied().tables, second.tidied().tables))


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


def _halves(run: tuple[int, int], half: int) -> list[tuple[int, int]]:
    clipped = [(max(run[0] - start, 0), min(run[1] - start, half)) for start in (0, half)]
    return [(low, high) if low < high else (0, 0) for low, high in clipped]


def _widened(array: NDArray[Any], doublings: int) -> NDArray[Any]:
    wide = np.zeros((*array.shape[:-1], array.shape[-1] << doublings), array.dtype)
    wide[..., : array.shape[-1]] = array
    return wide
