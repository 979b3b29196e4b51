"""Keeps each distinct node and leaf once, and collects those no longer needed."""

from numba import int64

from ..._jit.language import Int64s, Uint8s, Uint32s, inline, kernel, traced
from ..._jit.vectors import Bits, Pointer
from ..._rules import Rule
from .layout import (
    CAPACITY,
    FREE,
    FULL,
    LEAF,
    LEAF_FIELDS,
    LEAVES,
    NE,
    NODE_FIELDS,
    NODES,
    NUMBER_MASK,
    NW,
    PARTIAL,
    PINS,
    SE,
    SLOTS,
    STARVED,
    STOPPED,
    SW,
    TOP,
    UNKNOWN,
    USED,
)

Quarters = tuple[int, int, int, int]
# The arena, the hash slots of nodes and of leaves, the pinned ids and the state.
Tree = tuple[Uint32s, Uint32s, Uint32s, Uint32s, Int64s]

_ODD = (0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93)
_LOOK_AHEAD = 16


def _mixed(value: Bits) -> Bits:
    return (value ^ value >> 32) * _ODD[2]


@traced
def node_hash(quarters: tuple[Bits, ...]) -> Bits:
    nw, ne, sw, se = quarters
    return _mixed((nw | ne << 32) * _ODD[0] + _mixed(sw | se << 32))


@traced
def leaf_hash(rows: Bits) -> Bits:
    words = rows.view(64)
    mixed = words * words.like([_ODD[0] * (2 * i + 1) ** 9 % 2**64 for i in range(words.lanes)])
    return _mixed(((mixed ^ mixed >> 29) * _ODD[1]).reduce("add"))


@traced
def home(hashed: Bits, slots: Bits) -> Bits:
    return (hashed >> 32) * slots >> 32


@traced
def prefetch(array: Pointer, index: Bits) -> None:
    array.prefetch(index)


@traced
def load_rows(arena: Pointer, at: Bits) -> Bits:
    return arena.load(at, LEAF_FIELDS)


@traced
def store_rows(arena: Pointer, at: Bits, rows: Bits) -> None:
    arena.store(at, rows)


@traced
def rows_differ(arena: Pointer, at: Bits, rows: Bits) -> Bits:
    return (arena.load(at, LEAF_FIELDS) ^ rows).reduce("or")


@traced
def any_cell(rows: Bits) -> Bits:
    return rows.reduce("or")


@inline
def leaf_at(state: Int64s, leaf: int) -> int:
    """Where a leaf's rows start. Leaf 0 is empty."""
    top: int = state[TOP]
    return top - (leaf & LEAF - 1) * LEAF_FIELDS


@inline
def read(array: Uint32s, at: int) -> int:
    """A field widened, so that every id has one type."""
    value: int = int64(array[at])
    return value


@inline
def four_from(array: Uint32s, at: int) -> Quarters:
    return read(array, at), read(array, at + 1), read(array, at + 2), read(array, at + 3)


@inline
def quarters_of(arena: Uint32s, node: int) -> Quarters:
    return four_from(arena, node * NODE_FIELDS + NW)


@inline
def tag_of(state: Int64s, kind: int, hashed: int) -> int:
    mask: int = state[kind + NUMBER_MASK]
    return hashed & UNKNOWN & ~mask


@inline
def allocate(arena: Uint32s, state: Int64s, kind: int) -> int:
    number: int = state[kind + FREE]
    if number:
        at = number * NODE_FIELDS if kind == NODES else leaf_at(state, number)
        state[kind + FREE] = arena[at]
    elif state[kind + USED] < state[kind + CAPACITY]:
        number = state[kind + USED]
        state[kind + USED] += 1
    else:
        state[STARVED] = 1 + kind
        return STOPPED
    return number


@inline
def expect(tree: Tree, quarters: Quarters) -> int:
    """Start fetching what `join` will need, and give the hash for it."""
    _, slots, _, _, state = tree
    hashed: int = node_hash(quarters)
    prefetch(slots, home(hashed, state[NODES + SLOTS]))
    return hashed


@inline
def join(tree: Tree, quarters: Quarters, hashed: int) -> int:
    """The one node with these quarters, or STOPPED."""
    arena, slots, _, _, state = tree
    nw, ne, sw, se = quarters
    if not nw | ne | sw | se:
        return 0
    slot, tag = home(hashed, state[NODES + SLOTS]), tag_of(state, NODES, hashed)
    while slots[slot]:
        node: int = slots[slot] ^ tag
        if node <= state[NODES + NUMBER_MASK]:
            a, b, c, d = quarters_of(arena, node)
            if not (a ^ nw) | (b ^ ne) | (c ^ sw) | (d ^ se):
                return node
        slot = slot + 1 if slot + 1 < state[NODES + SLOTS] else 0
    node = allocate(arena, state, NODES)
    if node != STOPPED:
        slots[slot] = tag | node
        at = node * NODE_FIELDS
        arena[at + NW], arena[at + NE], arena[at + SW], arena[at + SE] = quarters
        arena[at + FULL] = arena[at + PARTIAL] = UNKNOWN
    return node


@kernel
def node_of(tree: Tree, quarters: Quarters) -> int:
    """`join`, which also passes on a quarter that is STOPPED."""
    nw, ne, sw, se = quarters
    return STOPPED if nw | ne | sw | se < 0 else join(tree, quarters, node_hash(quarters))


@inline
def leaf_of(tree: Tree, rows: Bits) -> int:
    """The one leaf with these rows, or STOPPED."""
    arena, _, slots, _, state = tree
    if not any_cell(rows):
        return 0
    hashed = leaf_hash(rows)
    slot, tag = home(hashed, state[LEAVES + SLOTS]), tag_of(state, LEAVES, hashed)
    while slots[slot]:
        leaf: int = slots[slot] ^ tag
        if leaf <= state[LEAVES + NUMBER_MASK] and not rows_differ(
            arena, leaf_at(state, leaf), rows
        ):
            return LEAF | leaf
        slot = slot + 1 if slot + 1 < state[LEAVES + SLOTS] else 0
    leaf = allocate(arena, state, LEAVES)
    if leaf == STOPPED:
        return STOPPED
    slots[slot] = tag | leaf
    store_rows(arena, leaf_at(state, leaf), rows)
    return LEAF | leaf


@kernel
def enter(
    rule: Rule,
    arena: Uint32s,
    node_slots: Uint32s,
    leaf_slots: Uint32s,
    pins: Uint32s,
    state: Int64s,
    kind: int,
    table: Uint32s,
    ids: Uint32s,
    count: int,
) -> int:
    """Find or make a node or leaf for each row of a table. Gives how many there was room for."""
    tree = (arena, node_slots, leaf_slots, pins, state)
    for row in range(count):
        if kind == LEAVES:
            found = leaf_of(tree, load_rows(table, row * LEAF_FIELDS))
        else:
            found = node_of(tree, four_from(table, 4 * row))
        if found == STOPPED:
            return row
        ids[row] = found
    return count


@inline
def mark_of(state: Int64s, member: int) -> int:
    """Marks are a byte for each node, then a byte for each leaf."""
    nodes: int = state[NODES + USED]
    return member - LEAF + nodes if member >= LEAF else member


@kernel
def mark(
    rule: Rule, arena: Uint32s, stack: Uint32s, state: Int64s, marks: Uint8s, fields: int, work: int
) -> int:
    """Mark what the first `fields` fields lead to from the stack. Gives its height at a pause."""
    height: int = state[PINS]
    while height and work:
        height -= 1
        work -= 1
        member = stack[height]
        if marks[mark_of(state, member)]:
            continue
        marks[mark_of(state, member)] = 1
        if member < LEAF:
            for at in range(member * NODE_FIELDS, member * NODE_FIELDS + fields):
                other = arena[at]
                if other != UNKNOWN and not marks[mark_of(state, other)]:
                    prefetch(arena, other * NODE_FIELDS if other < LEAF else 0)
                    stack[height] = other
                    height += 1
    state[PINS] = height
    return height


@inline
def hash_of(arena: Uint32s, state: Int64s, kind: int, number: int) -> int:
    if kind == NODES:
        return node_hash(quarters_of(arena, number))  # type: ignore[no-any-return]
    return leaf_hash(load_rows(arena, leaf_at(state, number)))  # type: ignore[no-any-return]


@kernel
def sweep(
    rule: Rule,
    arena: Uint32s,
    slots: Uint32s,
    state: Int64s,
    marks: Uint8s,
    kind: int,
    first: int,
    stop: int,
) -> int:
    """From the last down, put what is marked in empty slots and what is not on the free list."""
    first_mark = 0 if kind == NODES else state[NODES + USED]
    for number in range(stop - 1, first - 1, -1):
        if number > _LOOK_AHEAD and marks[first_mark + number - _LOOK_AHEAD]:
            later = hash_of(arena, state, kind, number - _LOOK_AHEAD)
            prefetch(slots, home(later, state[kind + SLOTS]))
        at = number * NODE_FIELDS if kind == NODES else leaf_at(state, number)
        if not marks[first_mark + number]:
            arena[at] = state[kind + FREE]
            state[kind + FREE] = number
            continue
        hashed = hash_of(arena, state, kind, number)
        slot = home(hashed, state[kind + SLOTS])
        while slots[slot]:
            slot = slot + 1 if slot + 1 < state[kind + SLOTS] else 0
        slots[slot] = tag_of(state, kind, hashed) | number
    return 0


@kernel
def forget(rule: Rule, arena: Uint32s, state: Int64s, marks: Uint8s, first: int, stop: int) -> int:
    """Drop the results that are not marked."""
    for node in range(first, stop):
        for at in range(node * NODE_FIELDS + FULL, node * NODE_FIELDS + PARTIAL + 1):
            if arena[at] != UNKNOWN and not marks[mark_of(state, arena[at])]:
                arena[at] = UNKNOWN
    return 0
