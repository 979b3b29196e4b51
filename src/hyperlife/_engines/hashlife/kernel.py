"""HashLife's recursion. `layout` describes the memory.

When room or time runs out, every call returns STOPPED and pins the nodes that it was working on.
Their results are remembered, so a later call from the root soon gets back to the same place.
"""

from numba import int64

from ..._compiler.language import Int64s, Uint32s, Uint64s, inline, kernel
from .layout import (
    FULL,
    LAST_TURN,
    LEAF_LEVEL,
    LEVEL,
    NODE_FIELDS,
    PARTIAL,
    PINS,
    PINS_A_LEVEL,
    ROOT,
    SHORT_STEP,
    STEP,
    STOPPED,
    TURN,
    UNKNOWN,
    WORK,
)
from .leaves_kernel import Kind, middle_rows, read_square, step_square
from .store_kernel import (
    Quarters,
    Tree,
    enter,
    expect,
    forget,
    four_from,
    join,
    leaf_at,
    leaf_of,
    mark,
    node_of,
    quarters_of,
    read,
    sweep,
)


@kernel
def middle_leaf(kind: Kind, rules: Uint64s, tree: Tree, leaves: Quarters, generations: int) -> int:
    """The middle of four leaves, up to a quarter of their width in generations on."""
    arena, _, _, _, state = tree
    nw, ne, sw, se = leaves
    places = (leaf_at(state, nw), leaf_at(state, ne), leaf_at(state, sw), leaf_at(state, se))
    square = read_square(kind, arena, places)
    for turn in range(state[TURN], state[TURN] + generations):
        square = step_square(kind, rules, turn & state[LAST_TURN], square)
    return leaf_of(kind, tree, middle_rows(kind, square))


@inline
def middle(kind: Kind, rules: Uint64s, tree: Tree, quarters: Quarters, level: int) -> int:
    """The middle half, now, of a square of this level."""
    arena, _, _, _, state = tree
    nw, ne, sw, se = quarters
    if not nw | ne | sw | se:
        return 0
    if level == state[LEAF_LEVEL] + 1:
        return middle_leaf(kind, rules, tree, quarters, 0)
    inner = (
        quarters_of(arena, nw)[3],
        quarters_of(arena, ne)[2],
        quarters_of(arena, sw)[1],
        quarters_of(arena, se)[0],
    )
    return node_of(tree, inner)


@inline
def short_step(state: Int64s) -> int:
    name: int = 1 + state[STEP] - state[TURN]
    return name


@inline
def remembered(tree: Tree, node: int, level: int) -> int:
    """The node's result for the present step, or UNKNOWN. Node 0 holds 0 for every step."""
    arena, _, _, _, state = tree
    at = node * NODE_FIELDS
    if state[STEP] >= level - 2:
        return read(arena, at + FULL)
    is_this_step = arena[at + SHORT_STEP] == short_step(state)
    return read(arena, at + PARTIAL) if is_this_step or not node else UNKNOWN


@inline
def remember(tree: Tree, node: int, level: int, found: int) -> None:
    arena, _, _, _, state = tree
    at = node * NODE_FIELDS
    if state[STEP] >= level - 2:
        arena[at + FULL] = found
    else:
        arena[at + PARTIAL], arena[at + SHORT_STEP] = found, short_step(state)


@inline
def nine_squares(arena: Uint32s, node: int) -> tuple[Quarters, ...]:
    """The 3x3 overlapping squares of half a node's width, in reading order."""
    nw, ne, sw, se = quarters_of(arena, node)
    a, b = quarters_of(arena, nw), quarters_of(arena, ne)
    c, d = quarters_of(arena, sw), quarters_of(arena, se)
    north, south = (a[1], b[0], a[3], b[2]), (c[1], d[0], c[3], d[2])
    west, east = (a[2], a[3], c[0], c[1]), (b[2], b[3], d[0], d[1])
    return a, north, b, west, (a[3], b[2], c[1], d[0]), east, c, south, d


@inline
def join_four(tree: Tree, squares: tuple[Quarters, ...]) -> Quarters:
    """All four hash slots are asked for first, so that the waits for memory overlap."""
    a, b, c, d = squares
    hashes = expect(tree, a), expect(tree, b), expect(tree, c), expect(tree, d)
    return (
        join(tree, a, hashes[0]),
        join(tree, b, hashes[1]),
        join(tree, c, hashes[2]),
        join(tree, d, hashes[3]),
    )


@inline
def pin_nine(tree: Tree, node: int, at: int) -> bool:
    """Pin the nodes of the nine squares. False if there was no room."""
    arena, _, _, pins, _ = tree
    _, north, _, west, centre, east, _, south, _ = nine_squares(arena, node)
    hashed = expect(tree, centre)
    n, w, e, s = join_four(tree, (north, west, east, south))
    c = join(tree, centre, hashed)
    if n | w | e | s | c < 0:
        return False
    nw, ne, sw, se = quarters_of(arena, node)
    pins[at], pins[at + 1], pins[at + 2] = nw, n, ne
    pins[at + 3], pins[at + 4], pins[at + 5] = w, c, e
    pins[at + 6], pins[at + 7], pins[at + 8] = sw, s, se
    return True


@inline
def two_by_two(pins: Uint32s, at: int) -> Quarters:
    """Four neighbours in a 3x3 grid of pins."""
    return read(pins, at), read(pins, at + 1), read(pins, at + 3), read(pins, at + 4)


@inline
def pin_four(tree: Tree, grid: int, at: int) -> bool:
    """Pin the four overlapping nodes that a 3x3 grid makes. False if there was no room."""
    pins = tree[3]
    upper = two_by_two(pins, grid), two_by_two(pins, grid + 1)
    lower = two_by_two(pins, grid + 3), two_by_two(pins, grid + 4)
    nw, ne, sw, se = join_four(tree, (upper[0], upper[1], lower[0], lower[1]))
    if nw | ne | sw | se < 0:
        return False
    pins[at], pins[at + 1], pins[at + 2], pins[at + 3] = nw, ne, sw, se
    return True


@kernel
def result(kind: Kind, rules: Uint64s, tree: Tree, node: int, level: int) -> int:
    """Work out the node's middle half 2^min(STEP, level - 2) generations on, and remember it."""
    arena, _, _, pins, state = tree
    state[WORK] -= 1
    if state[WORK] < 0:
        return STOPPED
    if level == state[LEAF_LEVEL] + 1:
        generations = 1 << min(state[STEP], level - 2)
        found = middle_leaf(kind, rules, tree, quarters_of(arena, node), generations)
        if found != STOPPED:
            remember(tree, node, level, found)
        return found

    # This call's pins: nine squares, their middles, four squares of those, and their middles.
    nine = state[PINS]
    grid, four, quarters = nine + 9, nine + 18, nine + 22
    state[PINS] += PINS_A_LEVEL
    for place in range(nine, nine + PINS_A_LEVEL):
        pins[place] = 0

    # At full speed both rounds take time. Otherwise the first only takes the middles.
    full_speed = state[STEP] >= level - 2
    if not full_speed:
        squares = nine_squares(arena, node)
        for index in range(9):
            found = middle(kind, rules, tree, squares[index], level - 1)
            if found == STOPPED:
                return STOPPED
            pins[grid + index] = found
    elif not pin_nine(tree, node, nine):
        return STOPPED
    for first, count in ((nine, 9 * full_speed), (four, int64(4))):
        if first == four and not pin_four(tree, grid, four):
            return STOPPED
        for place in range(first, first + count):
            found = remembered(tree, read(pins, place), level - 1)
            if found == UNKNOWN:
                found = result(kind, rules, tree, read(pins, place), level - 1)
                if found == STOPPED:
                    return STOPPED
            pins[place + count] = found

    found = node_of(tree, four_from(pins, quarters))
    if found != STOPPED:
        state[PINS] = nine
        remember(tree, node, level, found)
    return found


@kernel
def padded(tree: Tree, node: int) -> int:
    """The node in the middle of one twice as wide."""
    nw, ne, sw, se = quarters_of(tree[0], node)
    none = int64(0)
    quarters = (
        node_of(tree, (none, none, none, nw)),
        node_of(tree, (none, none, ne, none)),
        node_of(tree, (none, sw, none, none)),
        node_of(tree, (se, none, none, none)),
    )
    return node_of(tree, quarters)


@inline
def has_rim(arena: Uint32s, node: int) -> bool:
    """Whether any cell lies outside the middle half."""
    nw, ne, sw, se = quarters_of(arena, node)
    a, b = quarters_of(arena, nw), quarters_of(arena, ne)
    c, d = quarters_of(arena, sw), quarters_of(arena, se)
    return (a[0] | a[1] | a[2] | b[0] | b[1] | b[3] | c[0] | c[2] | c[3] | d[1] | d[2] | d[3]) != 0


@kernel
def jump(
    kind: Kind,
    rules: Uint64s,
    arena: Uint32s,
    node_slots: Uint32s,
    leaf_slots: Uint32s,
    pins: Uint32s,
    state: Int64s,
) -> int:
    """ROOT after 2^STEP generations, or STOPPED. LEVEL is that of both, and may have grown."""
    tree = (arena, node_slots, leaf_slots, pins, state)
    state[PINS] = 0
    while True:
        outer = padded(tree, state[ROOT])
        if outer == STOPPED:
            return STOPPED
        # With an empty rim, no cell can leave the root's square in the time.
        if state[LEVEL] >= max(state[STEP], state[LEAF_LEVEL]) + 2 and not has_rim(
            arena, state[ROOT]
        ):
            break
        state[ROOT] = outer
        state[LEVEL] += 1
    found = remembered(tree, outer, state[LEVEL] + 1)
    return result(kind, rules, tree, outer, state[LEVEL] + 1) if found == UNKNOWN else found


ENTRIES = (jump, enter, mark, sweep, forget)
