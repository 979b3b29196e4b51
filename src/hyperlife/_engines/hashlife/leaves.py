"""The two kinds of leaf as the engine sees them: their kernels, and cells to and from tables."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ..._base.memory import Memory
from ..._cells import Cells
from ..._cells.tables import Table
from ..._cells.tree import BYTES, CellTree, LeafLayout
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
        return _tables(cells, LeafLayout(2, self.level, self._planes), memory)

    def cells(self, tables: list[Table], origin: Cell) -> Cells:
        return _cells(tables, origin, LeafLayout(2, self.level, self._planes))

    def review(self, seconds: float) -> None:
        if self._source.review(seconds):
            _, self.kernels, self.rules = self._source.current


class ByteLeaves:
    """Leaves are 4x4: small squares recur so often that few are stepped."""

    level = BYTE_LEAF_LEVEL
    fields = 1 << BYTE_LEAF_LEVEL
    share = 0.75

    def __init__(self, trees: list[Tree]) -> None:
        self.kernels = load_kernels(KERNEL, Walk(trees[0].inputs))
        self.rules = _laid_out(trees)

    def tables(self, cells: Cells, memory: Memory) -> Tables:
        return _tables(cells, LeafLayout(2, self.level, BYTES), memory)

    def cells(self, tables: list[Table], origin: Cell) -> Cells:
        return _cells(tables, origin, LeafLayout(2, self.level, BYTES))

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


def _tables(cells: Cells, layout: LeafLayout, memory: Memory) -> Tables:
    tree = CellTree.of(cells, layout, memory).deepened(layout.level + 1)
    return Tables([tree.tables[0].view(np.uint32), *tree.tables[1:]], tree.origin)


def _cells(tables: list[Table], origin: Cell, layout: LeafLayout) -> Cells:
    return CellTree([tables[0].view(np.uint8), *tables[1:]], origin, layout)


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
