"""HashLife's memory: it grows up to the limit, and from then on collects garbage."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._base.errors import MemoryLimitError
from ..._base.machine import Memory
from ..._base.threads import together
from ..._cells.tables import Table
from ..._compiler.records import aligned_zeros, dtype_of, on_host
from .records import (
    FOUND,
    FRAMES_A_LEVEL,
    LEAF,
    LEAVES,
    NODES,
    PAIR,
    USED,
    Arena,
    Drift,
    Frame,
    Node,
    Worker,
)
from .rules import CompiledRule

_SLOTS_EACH = 2
_FIRST_CAPACITY = {NODES: 2**15, LEAVES: 2**13}
_MOST_BYTES = 2**35  # so that numbers and slots fit 31 bits
_DRIFT = dtype_of(Drift)
_DRIFT_BYTES = _DRIFT.itemsize + 1
_FIRST_NUMBER = PAIR + 1
# So many numbers go to each thread in one call, and fewer than the least stay on one thread.
_A_CALL, _LEAST_SHARED = 2**19, 2**15


class Store:
    """Every change goes in short calls. One that is interrupted is begun again by `make_room`."""

    def __init__(self, rule: CompiledRule, memory: Memory, threads: int) -> None:
        self._rule, self._threads, form = rule, threads, rule.form
        # The rest of the limit is for the cells that are copied in and out.
        self._share = 0.75 if form.planes < 2 else 0.5
        size = min(int(self._share * memory.limit), _MOST_BYTES)
        memory.require(max(size, 2**16), "HashLife")
        node = dtype_of(Node, form)
        self._sizes = {NODES: node.itemsize, LEAVES: 8 * form.leaf_words}
        words, self._limit = _reserve(size, math.lcm(*self._sizes.values()))
        self._nodes, self._leaves = words.view(node), words.reshape(-1, form.leaf_words)[::-1]
        self.arena = Arena(
            form=form, nodes=self._nodes, words=words, top=len(words) - form.leaf_words
        )
        self.arena.headings, self.arena.drifts = np.zeros(0, np.uint8), np.zeros(0, _DRIFT)
        self._workers: list[Worker] = []
        self._levels = 0  # for which they have frames
        self.collections = 0
        for kind, capacity in _FIRST_CAPACITY.items():
            self.arena.indexes[kind].is_used = np.full(_FIRST_NUMBER, USED, np.uint8)
            self.arena.indexes[kind].cursor.next.set(_FIRST_NUMBER)
            self._resize(kind, min(capacity, self._limit // 8 // self._bytes_each(kind)))
        self._is_sound = True

    @property
    def needs_room(self) -> bool:
        return bool(self.arena.signals.starved.get())

    def workers(self, count: int, level: int) -> list[Worker]:
        """Up to so many, with frames for nodes up to a level. A small store has room for few."""
        if count > 1:
            count = min(count, 1 + min(self._capacity(NODES), self._capacity(LEAVES)) // 256)
        if count > len(self._workers) or level >= self._levels:
            form, levels = self._rule.form, max(self._levels, level + 32)
            for number in range(max(count, len(self._workers))):
                frames = np.zeros(FRAMES_A_LEVEL * levels, dtype_of(Frame, form))
                if number == len(self._workers):
                    self._workers.append(
                        Worker(arenas=self.arena, form=form, frames=frames, dice=number)
                    )
                self._workers[number].frames = frames
            self._levels = levels
        self.arena.is_shared = count > 1
        return self._workers[:count]

    def enter(self, tables: Sequence[Table]) -> int:
        """Copy in a tree's tables, and give the id of its root."""
        ids = self._enter(LEAVES, tables[0])
        for table in tables[1:]:
            ids = self._enter(NODES, ids[table])
        return int(ids[-1])

    def pair(self, node: int) -> int:
        """The pair of a node and nothing, or 0 if there is no room for it."""
        children, found = np.array([node, 0, PAIR, 0], np.uint32), np.zeros(1, np.uint32)
        self._rule.kernels["enter"](*self.workers(1, 0), NODES, children, found, 1)
        return int(found[0])

    def recent_nodes(self, count: int, among: int) -> list[int]:
        """Up to so many, spread over those that were made last."""
        stop = self._given(NODES)
        numbers = range(max(_FIRST_NUMBER, stop - among), stop, max(1, among // count))
        return [number for number in numbers if self._is_used(NODES)[number]]

    def children(self, node: int) -> list[int]:
        return [int(child) for child in self._nodes["children"][node]]

    def tables(self, root: int, level: int) -> list[Table]:
        """Copy out the tree under a node."""
        form, children = self._rule.form, self._nodes["children"]
        ids = np.array([0, root] if root else [0], np.uint32)
        tables = []
        for _ in range(level - form.leaf_level):
            ids, numbers = np.unique(children[ids], return_inverse=True)
            tables.append(numbers.astype(np.uint32).reshape(-1, form.children))
        return [self._leaves[ids & np.uint32(LEAF - 1)].view(np.uint8), *tables[::-1]]

    def keep_drifts(self, are_wanted: bool) -> bool:
        """Make room for each node's drift, or give it back. False if there is none."""
        count = self._capacity(NODES) if are_wanted else 0
        if sum(map(self._promised, (NODES, LEAVES))) + count * _DRIFT_BYTES > self._limit:
            count = 0
        self.arena.headings, self.arena.drifts = np.zeros(count, np.uint8), np.zeros(count, _DRIFT)
        return count > 0

    def clear_frames(self) -> None:
        """So that a collection does not keep what an unfinished jump was working on."""
        for worker in self._workers:
            on_host(worker.frames).view(np.uint32)[:] = 0

    def make_room(self, roots: Sequence[int]) -> None:
        """Grow or collect. What the roots and the unfinished work need is kept."""
        if not (self._is_sound and self._grow()):
            self._collect(roots)
        self.arena.signals.starved.set(0)

    def _enter(self, kind: int, table: Table) -> NDArray[np.uint32]:
        table, (worker,) = np.ascontiguousarray(table), self.workers(1, 0)
        ids = np.zeros(len(table), np.uint32)
        done = 0
        while done < len(table):
            rows = min(_A_CALL, len(table) - done)
            done += self._rule.kernels["enter"](worker, kind, table[done:], ids[done:], rows)
            if self.needs_room and not self._grow():
                raise self._too_large()
            self.arena.signals.starved.set(0)
        return ids

    def _grow(self) -> bool:
        """Give the starved index more, leaving the other its share of what the limit allows."""
        kind = self.arena.signals.starved.get() - 1
        other, capacity = NODES + LEAVES - kind, self._capacity(kind)
        own, others = (self._given(each) * self._bytes_each(each) for each in (kind, other))
        allowed = min(self._limit * own // (own + others), self._limit - self._promised(other))
        # Small tables grow fourfold, to be rebuilt less often.
        wanted = min(capacity * (4 if capacity < 2**20 else 2), allowed // self._bytes_each(kind))
        if wanted < capacity * 1.1:
            return False
        self._is_sound = False
        self.arena.indexes[kind].cursor.next.set(capacity)
        self._resize(kind, wanted)
        self._is_sound = True
        return True

    def _resize(self, kind: int, capacity: int) -> None:
        """Make new hash slots for what is in use."""
        arena, index = self.arena, self.arena.indexes[kind]
        before = len(on_host(index.is_used))
        index.is_used = _lengthened(on_host(index.is_used), capacity)
        if kind == NODES and len(headings := on_host(arena.headings)):
            arena.drifts = _lengthened(on_host(arena.drifts), capacity)
            arena.headings = _lengthened(headings, capacity)
        index.slots = np.zeros(0, np.uint32)  # so that the old and the new are never both held
        index.slots = aligned_zeros(capacity * _SLOTS_EACH, np.uint32, all_used=True)
        index.capacity, index.slot_count = capacity, capacity * _SLOTS_EACH
        index.number_mask = 2 ** (capacity - 1).bit_length() - 1
        self._in_spans("reindex", before, kind)

    def _collect(self, roots: Sequence[int]) -> None:
        """Keep every result that leads on from what is needed, or if that is too much, none."""
        self._is_sound = False
        frames = [on_host(worker.frames).view(np.uint32) for worker in self._workers]
        needed = np.concatenate([np.array(roots, np.uint32), *frames])
        if self._mark(needed, with_results=True) > 0.6 and self._mark(needed, False) > 0.9:
            raise self._too_large()
        self._in_spans("forget", self._capacity(NODES))
        if len(headings := on_host(self.arena.headings)):
            headings[: self._capacity(NODES)] *= self._is_used(NODES)
        for kind in (NODES, LEAVES):
            self._resize(kind, self._capacity(kind))
            self.arena.indexes[kind].cursor.next.set(_FIRST_NUMBER)
        for worker in self._workers:
            on_host(worker.stop)[:] = 0
        self.clear_frames()
        self.collections += 1
        self._is_sound = True

    def _mark(self, needed: NDArray[np.uint32], with_results: bool) -> float:
        """Mark as used only what these ids lead to. Gives the share of the room that it takes."""
        nodes, leaves = marks = [self._is_used(kind) for kind in (NODES, LEAVES)]
        nodes[:], leaves[:] = 0, 0
        nodes[needed[needed < LEAF]], leaves[needed[needed >= LEAF] - LEAF] = FOUND, USED
        nodes[:_FIRST_NUMBER] = leaves[:_FIRST_NUMBER] = USED
        while self._in_spans("mark", len(nodes), with_results):
            pass
        return max(int(np.count_nonzero(each)) / len(each) for each in marks)

    def _in_spans(self, entry: str, stop: int, *arguments: int) -> bool:
        """Run a kernel on all numbers below `stop`, from the last down. True if any call is."""
        threads = max(1, min(self._threads, stop // _LEAST_SHARED))
        kernel, answers = self._rule.kernels[entry], [0]
        self.arena.is_shared = threads > 1
        length = min(_A_CALL, stop // threads + 1)
        ends = range(stop, _FIRST_NUMBER, -length)
        for first in range(0, len(ends), threads):
            waiting = iter(list(ends[first : first + threads]))

            def work(_: int, waiting: Iterator[int] = waiting) -> None:
                for end in waiting:
                    answers.append(
                        kernel(self.arena, max(_FIRST_NUMBER, end - length), end, *arguments)
                    )

            together(work, threads)
        return any(answers)

    def _is_used(self, kind: int) -> NDArray[np.uint8]:
        return on_host(self.arena.indexes[kind].is_used)[: self._capacity(kind)]

    def _capacity(self, kind: int) -> int:
        return self.arena.indexes[kind].capacity

    def _given(self, kind: int) -> int:
        return min(self._capacity(kind), self.arena.indexes[kind].cursor.next.get())

    def _promised(self, kind: int) -> int:
        return self._capacity(kind) * self._bytes_each(kind)

    def _bytes_each(self, kind: int) -> int:
        """With its hash slots and its mark."""
        drift = _DRIFT_BYTES if kind == NODES and len(on_host(self.arena.headings)) else 0
        return self._sizes[kind] + 4 * _SLOTS_EACH + 1 + drift

    def _too_large(self) -> MemoryLimitError:
        megabytes = self._limit / self._share / 1e6
        return MemoryLimitError(
            f"The pattern's tree does not fit in the memory limit of {megabytes:.4g} MB."
        )


def _reserve(size: int, unit: int) -> tuple[NDArray[np.uint64], int]:
    """Address space for the whole arena, or for as much as the system will promise."""
    while True:
        try:
            return aligned_zeros(size // unit * unit // 8, np.uint64), size
        except MemoryError:
            if size < 2**24:
                raise
            size //= 2


def _lengthened(items: NDArray[Any], length: int) -> NDArray[Any]:
    if len(items) >= length:
        return items
    longer = aligned_zeros(length, items.dtype)
    longer.view(np.uint8)[: items.nbytes] = items.view(np.uint8)
    return longer
