"""The two kinds of leaf as the engine sees them: their kernels, and cells to and from tables."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ..._base.memory import Memory
from ..._cells import Cells, from_planes
from ..._cells.quadtree import Quadtree
from ..._cells.state_tree import StateTree
from ..._cells.tables import Table, overlaid
from ..._cells.tree_edits import in_one_frame
from ..._jit import Kernels, Readiness, load_kernels, readiness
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
        trees = in_one_frame([Quadtree.of(plane, memory) for plane in cells.bit_planes])
        if trees[0].level == self.level:
            trees = [tree.reframed(tree.origin, tree.level + 1) for tree in trees]
        if self._planes == 1:
            return Tables(trees[0].tables, trees[0].origin)
        squares, above = overlaid([tree.tables for tree in trees])
        memory.require(4 * self.fields * len(squares), "The pattern")
        leaves = np.zeros((len(squares), self._planes, 1 << self.level), np.uint32)
        for plane, tree in enumerate(trees):
            leaves[:, plane] = tree.tables[0][squares[:, plane]]
        return Tables([leaves.reshape(-1, self.fields), *above], trees[0].origin)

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
        tree = StateTree.of(cells, memory)
        halves = np.ascontiguousarray(tree.tables[0]).view(np.uint32).reshape(-1, 2, self.fields, 2)
        leaves = halves.swapaxes(2, 3).reshape(-1, self.fields)
        quarters = np.arange(len(leaves), dtype=np.uint32).reshape(-1, 4)
        return Tables([leaves, quarters, *tree.tables[1:]], tree.origin)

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
