"""The two kinds of leaf as the engine sees them: their kernels, and cells to and from tables."""

import math
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ..._base.memory import Memory
from ..._cells import Cells, from_planes
from ..._cells.blocks import Blocks
from ..._cells.listed import Keys, extent_of
from ..._cells.quadtree import Quadtree
from ..._cells.state_tree import StateTree
from ..._cells.tables import Table, distinct_within, overlaid
from ..._cells.tree_edits import in_one_frame
from ..._compiler import Kernels, Readiness, load_kernels, readiness
from ..._rules.tree import Tree
from ..._rules.trees import tree_of
from ..._space import Cell
from ..._stencils.scope import has_stencil
from ..._stencils.tuning import Phases, rule_kernels, rule_readiness
from . import KERNEL
from .layout import BIT_LEAF_LEVEL, BYTE_LEAF_LEVEL, Walk


class Tables(NamedTuple):
    """Leaves as rows of fields, then one table or more of nodes. The last row is the root."""

    tables: list[Table]
    origin: Cell


class Leaves(Protocol):
    level: int
    fields: int
    # The arena's share of the memory limit. The rest is for the cells that are copied in and out.
    share: float
    kernels: Kernels
    rules: NDArray[np.uint64]

    def tables(self, cells: Cells, memory: Memory) -> Tables: ...

    def cells(self, tables: list[Table], origin: Cell) -> Cells: ...

    def review(self, seconds: float) -> None:
        """Hear of time spent stepping, which may bring faster kernels."""


class BitLeaves:
    level = BIT_LEAF_LEVEL

    def __init__(self, phases: Phases) -> None:
        self._source = rule_kernels(KERNEL, phases, 2)
        stencil, self.kernels, self.rules = self._source.current
        self._planes = stencil.planes
        self.fields = self._planes << self.level
        self.share = 0.75 if self._planes == 1 else 0.5

    def tables(self, cells: Cells, memory: Memory) -> Tables:
        if self._planes == 1:
            tree = Quadtree.of(cells, memory)
            tables, origin = tree.tables, tree.origin
        else:
            (rows, *above), origin = _bit_tables(cells, memory)
            memory.require(rows.nbytes + 4 * self.fields * len(rows), "The pattern")
            tables = [np.pad(rows, ((0, 0), (0, self.fields - rows.shape[1]))), *above]
        if len(tables) == 1:
            tables = [np.pad(tables[0][-1:], ((1, 0), (0, 0))), np.array([[1, 0, 0, 0]], np.uint32)]
        return Tables(tables, origin)

    def cells(self, tables: list[Table], origin: Cell) -> Cells:
        if self._planes == 1:
            return Quadtree(tables, origin)
        leaves = tables[0].reshape(-1, self._planes, 1 << self.level)
        *planes, occupied = (
            Quadtree(_pruned([rows, *tables[1:]]), origin)
            for rows in (*leaves.swapaxes(0, 1), np.bitwise_or.reduce(leaves, axis=1))
        )
        return from_planes(planes, occupied)

    def review(self, seconds: float) -> None:
        if self._source.review(seconds):
            _, self.kernels, self.rules = self._source.current


class ByteLeaves:
    """A leaf is a quarter of a `StateTree`'s: small squares recur so often that few are stepped."""

    level = BYTE_LEAF_LEVEL
    fields = 1 << BYTE_LEAF_LEVEL
    share = 0.75

    def __init__(self, trees: list[Tree]) -> None:
        self.kernels = load_kernels(KERNEL, Walk(trees[0].inputs))
        self.rules = _laid_out(trees)

    def tables(self, cells: Cells, memory: Memory) -> Tables:
        if isinstance(cells, StateTree):
            (states, *above), origin = cells.tables, cells.origin
        else:
            (rows, *above), origin = _bit_tables(cells, memory)
            memory.require(rows.nbytes + 2**12 * len(rows), "The pattern")
            planes = rows.view(np.uint8).reshape(len(rows), -1, 4 << BIT_LEAF_LEVEL).swapaxes(0, 1)
            states = np.zeros((len(rows), 4**BIT_LEAF_LEVEL), np.uint8)
            for bit, plane in enumerate(planes):
                states |= np.unpackbits(plane, axis=1, bitorder="little") << bit
        # Squares are cut into quarters, again and again, in the order that the tables count.
        side = math.isqrt(states.shape[1]) // self.fields
        squares = np.ascontiguousarray(states).view(np.uint32)
        while side > 1:
            side //= 2
            squares = squares.reshape(-1, 2, side * self.fields, 2, side).swapaxes(2, 3)
            above.insert(0, np.arange(4 * len(squares), dtype=np.uint32).reshape(-1, 4))
        return Tables([squares.reshape(-1, self.fields), *above], origin)

    def cells(self, tables: list[Table], origin: Cell) -> Cells:
        halves = tables[0][tables[1]].reshape(-1, 2, 2, self.fields).swapaxes(2, 3)
        leaves = np.ascontiguousarray(halves).reshape(len(halves), -1).view(np.uint8)
        return StateTree([leaves, *tables[2:]], origin).simplest()

    def review(self, seconds: float) -> None:
        """One kernel serves every tree with these inputs."""


def leaves_for(phases: Phases) -> Leaves:
    return BitLeaves(phases) if has_stencil(phases[0], 2) else ByteLeaves(_trees(phases))


def readiness_of(phases: Phases) -> Readiness:
    if has_stencil(phases[0], 2):
        return rule_readiness(KERNEL, phases, 2)
    return readiness(KERNEL, Walk(_trees(phases)[0].inputs))


def _trees(phases: Phases) -> list[Tree]:
    return list(filter(None, map(tree_of, phases)))


def _bit_tables(cells: Cells, memory: Memory) -> Tables:
    """Leaves of 32 rows for each bit that the states use. There may be no table of nodes."""
    if cells.is_tree or not cells.population:
        trees = in_one_frame([Quadtree.of(plane, memory) for plane in cells.bit_planes])
        squares, above = overlaid([tree.tables for tree in trees])
        memory.require(8 * squares.size << BIT_LEAF_LEVEL, "The pattern")
        rows = [tree.tables[0][numbers] for tree, numbers in zip(trees, squares.T, strict=True)]
        return Tables([np.hstack(rows), *above], trees[0].origin)

    # Equal nodes are left for the arena to merge, which is quicker at it than a sort.
    blocks = Blocks.of_states(cells, 1 << BIT_LEAF_LEVEL, memory)
    leaves, numbers = distinct_within(blocks.rows.reshape(len(blocks.rows), -1), memory)
    tables, positions = [leaves], blocks.positions
    while positions.any():
        keys = Keys(extent_of(positions >> 1))
        parents, parent = np.unique(keys.encode(positions >> 1), return_inverse=True)
        tables.append(np.zeros((1 + len(parents), 4), np.uint32))
        tables[-1][1 + parent, (positions & 1).astype(np.int64) @ (1, 2)] = numbers
        positions, numbers = keys.decode(parents), np.arange(1, 1 + len(parents), dtype=np.uint32)
    return Tables(tables, blocks.origin)


def _pruned(tables: list[Table]) -> list[Table]:
    """With no empty row but the first. Equal rows stay apart: merging them would take a sort."""
    pruned, numbers = [], None
    for table in tables:
        rows = table if numbers is None else numbers[table]
        is_kept = np.bitwise_or.reduce(rows, axis=1) != 0
        numbers = np.cumsum(is_kept, dtype=np.uint32) * is_kept
        is_kept[0] = True
        pruned.append(rows[is_kept])
    return pruned


def _laid_out(trees: list[Tree]) -> NDArray[np.uint64]:
    """The trees as `Walk` describes, each from its root down."""
    blocks: list[NDArray[np.integer]] = []
    roots, end = [], len(trees)
    for tree in trees:
        roots.append(end)
        entries = tree.entries[-1:]
        for _ in tree.inputs[1:]:
            end += entries.size
            nodes, numbers = np.unique(entries, return_inverse=True)
            blocks.append(end + tree.states * numbers.reshape(-1))
            entries = tree.entries[nodes]
        end += entries.size
        blocks.append(entries.reshape(-1))
    return np.concatenate([roots, *blocks]).astype(np.uint64)
