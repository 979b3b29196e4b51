"""2-D cells with states, kept as a quadtree whose leaves hold a byte for each cell."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.caching import cached_property
from .._base.memory import Memory
from .._space import Cell
from .base import Cells
from .field import Field
from .quadtree import LEAF_LEVEL as BIT_LEAF_LEVEL
from .quadtree import Quadtree
from .tables import occurrences, overlaid, tidy
from .tree_edits import in_one_frame

LEAF_LEVEL = 3
LEAF_SIDE = 1 << LEAF_LEVEL


class StateTree(Field):
    """Tables as in `Quadtree`, but entry 8 y + x of a row of `tables[0]` is a cell's state.

    Unlike other fields it may be empty or have no state above 1; `simplest` gives the plain form.
    """

    dimensions = 2
    is_tree = True

    def __init__(self, tables: list[NDArray[Any]], origin: Cell) -> None:
        self.tables = tables
        self.origin = origin
        self.level = LEAF_LEVEL + len(tables) - 1
        self._occupied = None

    @classmethod
    def tidied(cls, tables: list[NDArray[Any]], root: int, origin: Cell) -> "StateTree":
        """The tree under row `root` of the last table. Rows may repeat, be empty or go unused."""
        leaves = tables[0].astype(np.uint8, copy=False).reshape(-1, LEAF_SIDE**2)
        return cls(tidy([leaves, *tables[1:]], root), origin)

    @classmethod
    def of(cls, cells: Cells, memory: Memory | None = None) -> "StateTree":
        """Any 2-D cells as a tree. Trees are not expanded."""
        if isinstance(cells, StateTree):
            return cells
        return cls.of_planes([Quadtree.of(plane, memory) for plane in cells.bit_planes], memory)

    @classmethod
    def of_planes(cls, planes: Sequence[Quadtree], memory: Memory | None = None) -> "StateTree":
        """From a tree for each bit of the state, lowest first, in any frames."""
        planes = in_one_frame(planes)
        squares, above = overlaid([plane.tables for plane in planes])
        (memory or Memory()).require(8 * 4**BIT_LEAF_LEVEL * len(squares), "The pattern")
        states = sum(plane._bits(squares[:, bit]) << bit for bit, plane in enumerate(planes))
        # Each square of 32 becomes two levels of quarters, in the order that the tables count.
        leaves = np.reshape(states, (-1, 2, 2, 8, 2, 2, 8)).transpose(0, 1, 4, 2, 5, 3, 6)
        quarters = [np.arange(n * len(squares), dtype=np.uint32).reshape(-1, 4) for n in (16, 4)]
        return cls.tidied([leaves, *quarters, *above], 0, planes[0].origin)

    def simplest(self) -> Cells:
        """A `Quadtree` if no state is above 1, and otherwise this."""
        return self if self.top_state > 1 else self.occupied

    def where(self, wanted: NDArray[np.bool_]) -> Quadtree:
        """The cells whose states are marked in a table of 256. State 0 must not be."""
        tables = list(self.tables)
        while len(tables) <= BIT_LEAF_LEVEL - LEAF_LEVEL:
            tables.append(np.array([[0, 0, 0, 0], [len(tables[-1]) - 1, 0, 0, 0]], np.uint32))
        rows = np.packbits(wanted[tables[0]], axis=1, bitorder="little")
        squares = rows[tables[1]][tables[2]].reshape(-1, 2, 2, 2, 2, 8).transpose(0, 1, 3, 5, 2, 4)
        leaves = np.ascontiguousarray(squares).reshape(len(squares), -1).view(np.uint32)
        return Quadtree.tidied([leaves, *tables[3:]], len(tables[-1]) - 1, self.origin)

    @cached_property
    def bit_planes(self) -> tuple[Quadtree, ...]:
        """These share the tree's origin, and one level."""
        bits = range(self.top_state.bit_length())
        return tuple(self.where(np.arange(256) >> bit & 1 == 1) for bit in bits)

    @cached_property
    def occupied(self) -> Quadtree:
        return self.where(np.arange(256) != 0)

    @cached_property
    def top_state(self) -> int:
        return max(1, int(self.tables[0].max()))

    def state_at(self, cell: Cell) -> int:
        x, y = (value - start for value, start in zip(cell, self.origin, strict=True))
        if x >> self.level or y >> self.level:
            return 0
        node = len(self.tables[-1]) - 1
        for level in range(self.level - 1, LEAF_LEVEL - 1, -1):
            node = self.tables[level + 1 - LEAF_LEVEL][
                node, 2 * (y >> level & 1) + (x >> level & 1)
            ]
        return int(self.tables[0][node, y % LEAF_SIDE * LEAF_SIDE + x % LEAF_SIDE])

    def contains(self, cell: Cell) -> bool:
        return self.state_at(cell) != 0

    def listed_states(self) -> NDArray[np.uint8]:
        return super().listed_states() if self.population else np.empty(0, np.uint8)

    @cached_property
    def _state_counts(self) -> dict[int, int]:
        leaves, times = self.tables[0], occurrences(self.tables)
        states = np.flatnonzero(np.bincount(leaves.reshape(-1))[1:]) + 1
        return {state: int((leaves == state).sum(axis=1) @ times) for state in states.tolist()}

    def _count(self) -> int:
        return int(np.count_nonzero(self.tables[0], axis=1) @ occurrences(self.tables))

    def _moved(self, offset: Cell) -> Cells:
        if len(offset) > 2:
            return super()._moved(offset)
        return StateTree(self.tables, (self.origin[0] + offset[0], self.origin[1] + offset[1]))
