"""Keeps each distinct node and leaf once, and collects those no longer needed.

A group is NODES or LEAVES.
"""

from numba import int64

from ..._compiler.language import Int64s, Uint8s, Uint32s, inline, kernel, traced
from ..._compiler.vectors import Bits, Pointer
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
from .leaves_kernel import (
    ODD,
    Kind,
    Rows,
    any_cell,
    leaf_hash,
    load_rows,
    mixed,
    rows_differ,
    store_rows,
)

Quarters = tuple[int, int, int, int]
# The arena, the hash slots of nodes and of leaves, the pinned ids and the state.
Tree = tuple[Uint32s, Uint32s, Uint32s, Uint32s, Int64s]

_LOOK_AHEAD = 16


@traced
def node_hash(quarters: tuple[Bits, ...]) -> Bits:
    nw, ne, sw, se = quarters
    return mixed((nw | ne << 32) * ODD[0] + mixed(sw | se << 32))


@traced
def home(hashed: Bits, slots: Bits) -> Bits:
    return (hashed >> 32) * slots >> 32


@traced
def prefetch(array: Pointer, index: Bits) -> None:
    array.prefetch(index)


@inline
def leaf_at(state: Int64s, leaf: int) -> int:
    """Where a leaf's rows start. Leaf 0 is empty."""
    at: int = state[TOP] - (leaf & LEAF - 1) * state[LEAF_FIELDS]
    return at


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
def tag_of(state: Int64s, group: int, hashed: int) -> int:
    mask: int = state[group + NUMBER_MASK]
    return hashed & UNKNOWN & ~mask


@inline
def allocate(arena: Uint32s, state: Int64s, group: int) -> int:
    number: int = state[group + FREE]
    if number:
        at = number * NODE_FIELDS if group == NODES else leaf_at(state, number)
        state[group + FREE] = arena[at]
    elif state[group + USED] < state[group + CAPACITY]:
        number = state[group + USED]
        state[group + USED] += 1
    else:
        state[STARVED] = 1 + group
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
def leaf_of(kind: Kind, tree: Tree, rows: Rows) -> int:
    """The one leaf with these rows, or STOPPED."""
    arena, _, slots, _, state = tree
    if not any_cell(rows):
        return 0
    hashed = leaf_hash(rows)
    slot, tag = home(hashed, state[LEAVES + SLOTS]), tag_of(state, LEAVES, hashed)
    while slots[slot]:
        leaf: int = slots[slot] ^ tag
        if leaf <= state[LEAVES + NUMBER_MASK] and not rows_differ(
            load_rows(kind, arena, leaf_at(state, leaf)), rows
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
    kind: Kind,
    arena: Uint32s,
    node_slots: Uint32s,
    leaf_slots: Uint32s,
    pins: Uint32s,
    state: Int64s,
    group: int,
    table: Uint32s,
    ids: Uint32s,
    count: int,
) -> int:
    """Find or make a node or leaf for each row of a table. Gives how many there was room for."""
    tree = (arena, node_slots, leaf_slots, pins, state)
    for row in range(count):
        if group == LEAVES:
            found = leaf_of(kind, tree, load_rows(kind, table, row * state[LEAF_FIELDS]))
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
    kind: Kind, arena: Uint32s, stack: Uint32s, state: Int64s, marks: Uint8s, fields: int, work: int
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
def hash_of(kind: Kind, arena: Uint32s, state: Int64s, group: int, number: int) -> int:
    if group == NODES:
        return node_hash(quarters_of(arena, number))  # type: ignore[no-any-return]
    rows = load_rows(kind, arena, leaf_at(state, number))
    return leaf_hash(rows)  # type: ignore[no-any-return]


@kernel
def sweep(
    kind: Kind,
    arena: Uint32s,
    slots: Uint32s,
    state: Int64s,
    marks: Uint8s,
    group: int,
    first: int,
    stop: int,
) -> int:
    """From the last down, put what is marked in empty slots and what is not on the free list."""
    first_mark = 0 if group == NODES else state[NODES + USED]
    for number in range(stop - 1, first - 1, -1):
        if number > _LOOK_AHEAD and marks[first_mark + number - _LOOK_AHEAD]:
            later = hash_of(kind, arena, state, group, number - _LOOK_AHEAD)
            prefetch(slots, home(later, state[group + SLOTS]))
        at = number * NODE_FIELDS if group == NODES else leaf_at(state, number)
        if not marks[first_mark + number]:
            arena[at] = state[group + FREE]
            state[group + FREE] = number
            continue
        hashed = hash_of(kind, arena, state, group, number)
        slot = home(hashed, state[group + SLOTS])
        while slots[slot]:
            slot = slot + 1 if slot + 1 < state[group + SLOTS] else 0
        slots[slot] = tag_of(state, group, hashed) | number
    return 0


@kernel
def forget(kind: Kind, arena: Uint32s, state: Int64s, marks: Uint8s, first: int, stop: int) -> int:
    """Drop the results that are not marked."""
    for node in range(first, stop):
        for at in range(node * NODE_FIELDS + FULL, node * NODE_FIELDS + PARTIAL + 1):
            if arena[at] != UNKNOWN and not marks[mark_of(state, arena[at])]:
                arena[at] = UNKNOWN
    return 0
