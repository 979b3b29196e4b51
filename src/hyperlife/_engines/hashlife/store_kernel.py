"""Keeps each distinct node and leaf once, for any number of threads, and finds those still needed.

A new one is written in full, and then published by an exchange on its hash slot. There is no lock.
"""

from functools import reduce
from operator import add, or_

from ..._compiler.language import (
    U32,
    U64,
    Array,
    Bits,
    inline,
    kernel,
    on_stack,
    runtime,
    spread,
    unsigned_shift,
    view_as,
)
from .records import BUSY, FOUND, LEAF, LEAVES, NODES, STOPPED, USED, Arena, Form, Index, Worker

# The words of a leaf, or a node's children, in vectors of 64-bit lanes.
Content = list[Bits]

_ODD = (0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93)
_NUMBERS_A_RUN = 64
_LOOK_AHEAD = 16


def children_of(arena: Arena, node: int) -> Bits:
    return arena.nodes[node].children.load(0, arena.form.children)


def leaf_words(arena: Arena, leaf: int) -> Array[U64]:
    return arena.words[arena.top - (leaf & LEAF - 1) * arena.form.leaf_words :]


def planes_at(form: Form, words: Array[U64]) -> Content:
    lanes = form.leaf_words // (form.planes or 1)
    return [words.load(first, lanes) for first in range(0, form.leaf_words, lanes)]


def _content_of(arena: Arena, kind: int, number: int) -> Content:
    if kind == NODES:
        return [children_of(arena, number).view(64)]
    return planes_at(arena.form, leaf_words(arena, number))


def _write(arena: Arena, kind: int, number: int, content: Content) -> None:
    if kind == NODES:
        arena.nodes[number].children.store(0, content[0])
        arena.nodes[number].results.store(0, spread(0, 2))
        return
    for plane, words in enumerate(content):
        leaf_words(arena, number).store(plane * words.lanes, words)


def _hash(content: Content) -> int:
    """A sum of products of two salted halves: AVX2 and NEON cannot multiply wider lanes."""

    def products(plane: int, words: Bits) -> Bits:
        halves = words.view(32)
        places = range(plane * halves.lanes, (plane + 1) * halves.lanes)
        salt = halves.like(_ODD[0] * (2 * place + 3) ** 9 >> 32 for place in places)
        salted = (halves + salt).view(64)
        return (salted & 2**32 - 1) * (salted >> 32)

    total = reduce(add, map(products, range(len(content)), content)).reduce("add")
    return (total ^ unsigned_shift(total, 32)) * _ODD[1]


def _home(index: Index, hashed: int) -> int:
    return unsigned_shift(hashed, 32) * index.slot_count >> 32


def _tag(index: Index, hashed: int) -> int:
    return hashed & 2**32 - 1 & ~index.number_mask


@kernel
def _take_run(worker: Worker, kind: int) -> bool:
    index = worker.arena.indexes[kind]
    first = index.cursor.next.add(_NUMBERS_A_RUN)
    if first >= index.capacity:
        worker.arena.signals.starved.set(1 + kind)
        return False
    worker.next[kind], worker.stop[kind] = first, min(first + _NUMBERS_A_RUN, index.capacity)
    return True


@inline
def _free_number(worker: Worker, kind: int) -> int:
    """One that stays free until it is marked as used, or STOPPED."""
    while worker.next[kind] < worker.stop[kind] or _take_run(worker, kind):
        if not worker.arena.indexes[kind].is_used[worker.next[kind]]:
            return worker.next[kind]
        worker.next[kind] += 1
    return STOPPED


@inline
def _publish(arena: Arena, index: Index, slot: int, entry: int) -> bool:
    """Fill an empty slot, unless another thread has just done so."""
    if arena.is_shared:
        return index.slots.atomic(slot).exchange_if(0, entry)
    index.slots[slot] = entry
    return True


@inline
def _find_or_add(worker: Worker, kind: int, content: Content, hashed: int) -> int:
    arena = worker.arena
    index = arena.indexes[kind]
    slot, tag = _home(index, hashed), _tag(index, hashed)
    while True:
        if entry := index.slots.atomic(slot).get():
            if (number := entry ^ tag) <= index.number_mask:
                pairs = zip(_content_of(arena, kind, number), content, strict=True)
                if not reduce(or_, [theirs ^ ours for theirs, ours in pairs]).any():
                    return number
            slot = slot + 1 if slot + 1 < index.slot_count else 0
        elif (number := _free_number(worker, kind)) == STOPPED:
            return STOPPED
        else:
            _write(arena, kind, number, content)
            if _publish(arena, index, slot, tag | number):
                index.is_used[number] = USED
                worker.next[kind] = number + 1
                return number


@kernel
def node_of(worker: Worker, children: Bits) -> int:
    """The one node with these children, or STOPPED."""
    content = [children.view(64)]
    return _find_or_add(worker, NODES, content, _hash(content)) if children.any() else 0


@inline
def leaf_of(worker: Worker, content: Content) -> int:
    """The one leaf with these words, or STOPPED."""
    if not reduce(or_, content).any():
        return 0
    return LEAF | _find_or_add(worker, LEAVES, content, _hash(content))


@inline
def find_all(worker: Worker, cubes: Array[U32], count: int, found: Array[U32]) -> bool:
    """The nodes with so many rows of children. False if there is no room.

    All slots are asked for first, so that the waits for memory overlap.
    """
    lanes, index = worker.form.children, worker.arena.indexes[NODES]
    hashes = on_stack(U64, worker.form.overlaps)
    for each in range(count):
        hashes[each] = _hash([cubes.load(each * lanes, lanes).view(64)])
        index.slots.prefetch(_home(index, hashes[each]))
    for each in range(count):
        children = cubes.load(each * lanes, lanes).view(64)
        node = _find_or_add(worker, NODES, [children], hashes[each]) if children.any() else 0
        if node == STOPPED:
            return False
        found[each] = node
    return True


@kernel
def enter(worker: Worker, kind: int, rows: Array[U64], ids: Array[U32], count: int) -> int:
    """Find or make a node or leaf for each row of a table. Gives how many there was room for."""
    form = worker.form
    for row in range(count):
        if kind == LEAVES:
            found = leaf_of(worker, planes_at(form, rows[row * form.leaf_words :]))
        else:
            found = node_of(worker, view_as(U32, rows).load(row * form.children, form.children))
        if found == STOPPED:
            return row
        ids[row] = found
    return count


@inline
def _use_of(arena: Arena, member: int) -> int:
    return arena.indexes[member >> 31].is_used[member & LEAF - 1]


@inline
def _find(arena: Arena, member: int) -> bool:
    """Mark a node as found, or a leaf as used. True if it is a node that was not marked before."""
    if _use_of(arena, member):
        return False
    arena.indexes[member >> 31].is_used[member & LEAF - 1] = FOUND if member < LEAF else USED
    return member < LEAF


@kernel
def mark(arena: Arena, first: int, stop: int, with_results: bool) -> bool:
    """Find what the found nodes in a span lead to. True if that is any node not marked before.

    Every link leads to a lower level, but for a pair's, so a pass or two for each level is enough.
    """
    is_used, has_found = arena.indexes[NODES].is_used, False
    for number in range(stop - 1, first - 1, -1):
        if is_used[number] == FOUND:
            is_used[number], node = USED, arena.nodes[number]
            for child in range(runtime(arena.form.children)):
                has_found |= _find(arena, node.children[child])
            for step in range(2 if with_results else 0):
                has_found |= _find(arena, node.results[step] & BUSY)
    return has_found


@inline
def _reindex(arena: Arena, kind: int, first: int, stop: int) -> None:
    index = arena.indexes[kind]
    for number in range(first, stop):
        if index.is_used[later := min(number + _LOOK_AHEAD, stop - 1)]:
            index.slots.prefetch(_home(index, _hash(_content_of(arena, kind, later))))
        if index.is_used[number]:
            hashed = _hash(_content_of(arena, kind, number))
            slot, entry = _home(index, hashed), _tag(index, hashed) | number
            while index.slots.atomic(slot).get() or not _publish(arena, index, slot, entry):
                slot = slot + 1 if slot + 1 < index.slot_count else 0


@kernel
def reindex(arena: Arena, first: int, stop: int, kind: int) -> None:
    """Put those of a span that are in use into new slots."""
    if kind == NODES:
        _reindex(arena, NODES, first, stop)
    else:
        _reindex(arena, LEAVES, first, stop)


@kernel
def forget(arena: Arena, first: int, stop: int) -> None:
    """Drop the results that are not marked."""
    for number in range(first, stop):
        results = arena.nodes[number].results
        for step in range(2 if arena.indexes[NODES].is_used[number] else 0):
            if not _use_of(arena, results[step] & BUSY):
                results[step] = 0
