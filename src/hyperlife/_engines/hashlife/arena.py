"""HashLife's memory: it grows up to the limit, and from then on collects garbage."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..._base.errors import MemoryLimitError
from ..._base.memory import Memory
from ..._cells.tables import Table
from ..._compiler.buffers import aligned_zeros
from . import layout
from .layout import CAPACITY, LEAF, LEAVES, NODES, PINS, USED
from .leaves import Leaves

DEEPEST = 4200
_SLOTS_EACH = 2
_FIRST_CAPACITY = {NODES: 2**15, LEAVES: 2**13}
_MOST_BYTES = 2**35  # so that numbers and slots fit 31 bits
_A_CALL = 2**20


class Arena:
    """Every change goes in short calls. One that is interrupted is begun again by `make_room`."""

    def __init__(self, leaves: Leaves, memory: Memory) -> None:
        self._kernels = leaves.kernels
        self._leaf_fields = leaf_fields = leaves.fields
        self._share = leaves.share
        # The fields, the hash slots and a mark.
        sizes = {NODES: layout.NODE_FIELDS, LEAVES: leaf_fields}
        self._bytes_each = {group: 4 * (size + _SLOTS_EACH) + 1 for group, size in sizes.items()}
        size = min(int(self._share * memory.limit), _MOST_BYTES)
        memory.require(max(size, 2**16), "HashLife")
        self._fields, self._limit = _reserve(size, leaf_fields)
        self._pins = np.zeros(DEEPEST * layout.PINS_A_LEVEL, np.uint32)
        self.state = np.zeros(layout.STATE_FIELDS, np.int64)
        self.state[layout.TOP] = len(self._fields) - leaf_fields
        self.state[[layout.LEAF_LEVEL, layout.LEAF_FIELDS]] = leaves.level, leaf_fields
        self.state[[NODES + USED, LEAVES + USED]] = 1
        self.collections = 0
        self._slots: dict[int, NDArray[np.uint32]] = {}
        for group, capacity in _FIRST_CAPACITY.items():
            self._index(
                group, min(capacity, self._limit // 8 // self._bytes_each[group]), self._all()
            )
        self._is_sound = True

    @property
    def arrays(self) -> tuple[NDArray[np.integer], ...]:
        return self._fields, self._slots[NODES], self._slots[LEAVES], self._pins, self.state

    @property
    def needs_room(self) -> bool:
        return bool(self.state[layout.STARVED])

    def enter(self, tables: list[Table]) -> int:
        """Copy in a quadtree's tables, and give the id of its root."""
        ids = self._enter(LEAVES, tables[0])
        for table in tables[1:]:
            ids = self._enter(NODES, ids[table])
        return int(ids[-1])

    def tables(self, root: int, level: int) -> list[Table]:
        """Copy out the tree under a node, as a quadtree's tables."""
        nodes = self._fields.reshape(-1, layout.NODE_FIELDS)
        ids = np.array([0, root] if root else [0], np.uint32)
        tables = []
        for _ in range(level - int(self.state[layout.LEAF_LEVEL])):
            ids, numbers = np.unique(nodes[ids, :4], return_inverse=True)
            tables.append(numbers.astype(np.uint32).reshape(-1, 4))
        leaves = self._fields.reshape(-1, self._leaf_fields)[::-1]
        return [leaves[ids & np.uint32(LEAF - 1)], *tables[::-1]]

    def make_room(self, root: int) -> None:
        """Grow or collect. What `root` and the unfinished work need is kept."""
        if not (self._is_sound and self._grow()):
            self._collect(root)
        self.state[layout.STARVED] = 0

    def _collect(self, root: int) -> None:
        """Keep every result that leads on from what is needed, or if that is too much, none."""
        self._is_sound = False
        needed = np.append(self._pins[: self.state[PINS]], np.uint32(root))
        marks = self._mark(needed, fields=layout.PARTIAL + 1)
        if self._fullness(marks) > 0.6:
            marks = self._mark(np.append(needed, self._results(needed)), fields=layout.SE + 1)
        if self._fullness(marks) > 0.9:
            raise self._too_large()
        for first, stop in _spans(int(self.state[NODES + USED])):
            self._kernels["forget"](self._fields, self.state, marks, first, stop)
        for group in (NODES, LEAVES):
            self._index(group, int(self.state[group + CAPACITY]), marks)
        self.collections += 1
        self._is_sound = True

    def _enter(self, group: int, table: Table) -> NDArray[np.uint32]:
        table = np.ascontiguousarray(table)
        ids = np.zeros(len(table), np.uint32)
        done = 0
        while done < len(table):
            count = min(_A_CALL, len(table) - done)
            done += self._kernels["enter"](*self.arrays, group, table[done:], ids[done:], count)
            if self.needs_room and not self._grow():
                raise self._too_large()
            self.state[layout.STARVED] = 0
        return ids

    def _grow(self) -> bool:
        """Give the starved group more, leaving the other its share of what the limit allows."""
        group = int(self.state[layout.STARVED]) - 1
        other = NODES + LEAVES - group
        capacity = int(self.state[group + CAPACITY])
        own, others = (int(self.state[k + USED]) * self._bytes_each[k] for k in (group, other))
        promised = int(self.state[other + CAPACITY]) * self._bytes_each[other]
        allowed = min(self._limit * own // (own + others), self._limit - promised)
        # Small tables grow fourfold, to be rebuilt less often.
        wanted = min(capacity * (4 if capacity < 2**20 else 2), allowed // self._bytes_each[group])
        if wanted < capacity * 1.1:
            return False
        self._is_sound = False
        self._index(group, wanted, self._all())  # a starved group has no free members
        self._is_sound = True
        return True

    def _index(self, group: int, capacity: int, marks: NDArray[np.uint8]) -> None:
        """Make new hash slots for what is marked, and a free list of the rest."""
        self._slots.pop(group, None)
        self._slots[group] = slots = aligned_zeros(capacity * _SLOTS_EACH, np.uint32, all_used=True)
        fields = (CAPACITY, layout.FREE, layout.SLOTS, layout.NUMBER_MASK)
        values = (capacity, 0, len(slots), 2 ** (capacity - 1).bit_length() - 1)
        self.state[[group + field for field in fields]] = values
        for first, stop in _spans(int(self.state[group + USED])):
            self._kernels["sweep"](self._fields, slots, self.state, marks, group, first, stop)

    def _all(self) -> NDArray[np.uint8]:
        return np.ones(self.state[NODES + USED] + self.state[LEAVES + USED], np.uint8)

    def _mark(self, needed: NDArray[np.uint32], fields: int) -> NDArray[np.uint8]:
        marks = np.zeros_like(self._all())
        stack = np.append(needed, np.zeros(DEEPEST * fields, np.uint32))
        state = self.state.copy()
        state[PINS] = len(needed)
        while self._kernels["mark"](self._fields, stack, state, marks, fields, _A_CALL):
            pass
        return marks

    def _results(self, ids: NDArray[np.uint32]) -> NDArray[np.uint32]:
        nodes = self._fields.reshape(-1, layout.NODE_FIELDS)
        results = nodes[ids[ids < LEAF], layout.FULL : layout.PARTIAL + 1]
        return np.extract(results != layout.UNKNOWN, results)

    def _fullness(self, marks: NDArray[np.uint8]) -> float:
        nodes, leaves = np.split(marks, [self.state[NODES + USED]])
        return float(
            max(
                np.count_nonzero(nodes) / self.state[NODES + CAPACITY],
                np.count_nonzero(leaves) / self.state[LEAVES + CAPACITY],
            )
        )

    def _too_large(self) -> MemoryLimitError:
        megabytes = self._limit / self._share / 1e6
        return MemoryLimitError(
            f"The pattern's tree does not fit in the memory limit of {megabytes:.4g} MB."
        )


def _reserve(size: int, leaf_fields: int) -> tuple[NDArray[np.uint32], int]:
    """Address space for the whole arena, or for as much as the system will promise."""
    unit = math.lcm(layout.NODE_FIELDS, leaf_fields)
    while True:
        try:
            return aligned_zeros(size // (4 * unit) * unit, np.uint32), size
        except MemoryError:
            if size < 2**24:
                raise
            size //= 2


def _spans(used: int) -> Iterator[tuple[int, int]]:
    """Numbers 1 to `used`, from the last down, so that the free list runs upward."""
    return ((max(1, stop - _A_CALL), stop) for stop in range(used, 1, -_A_CALL))
