"""HashLife's recursion. `tree_layout` describes the memory.

When room or time runs out, every call returns STOPPED and pins the nodes that it was working on.
Their results are remembered, so a later call from the root soon gets back to the same place.
"""

from .._rule import Rule
from .language import Int64s, Uint32s, inline, kernel, traced
from .pieces import collect, deal, step_dealt
from .tree_layout import (
    EXPONENT,
    FULL,
    LEAF_FIELDS,
    LEAF_LEVEL,
    LEVEL,
    NODE_FIELDS,
    PARTIAL,
    PINS,
    ROOT,
    STEP,
    STOPPED,
    UNKNOWN,
    WORK,
)
from .tree_store import (
    Quarters,
    Tree,
    enter,
    expect,
    forget,
    join,
    leaf_at,
    leaf_of,
    mark,
    node_of,
    quarters_of,
    sweep,
)
from .vectors import Bits, Pointer

BASE_LEVEL = LEAF_LEVEL + 1


@traced
def read_square(arena: Pointer, leaves: tuple[Bits, ...]) -> tuple[Bits, ...]:
    """Four leaves as 64 rows of 64 cells, dealt into eight vectors."""
    nw, ne, sw, se = (arena.load(at, LEAF_FIELDS) for at in leaves)
    paired = [lane for row in range(64) for lane in (row, 64 + row)]
    return tuple(deal(nw.join(sw).shuffle(paired, ne.join(se)).view(64), 8))


@traced
def middle_rows(square: tuple[Bits, ...]) -> Bits:
    return collect([(rows >> 16).resize(32) for rows in square], range(16, 48))


@kernel
def middle_leaf(rule: Rule, tree: Tree, leaves: Quarters, generations: int) -> int:
    """The middle of four leaves, up to 16 generations on."""
    arena, _, _, _, state = tree
    nw, ne, sw, se = leaves
    places = (leaf_at(state, nw), leaf_at(state, ne), leaf_at(state, sw), leaf_at(state, se))
    square = read_square(arena, places)
    for _ in range(generations):
        square = step_dealt(rule, square)
    return leaf_of(tree, middle_rows(square))


@inline
def middle(rule: Rule, tree: Tree, quarters: Quarters, level: int) -> int:
    """The middle half, now, of a square of this level."""
    arena = tree[0]
    nw, ne, sw, se = quarters
    if not nw | ne | sw | se:
        return 0
    if level == BASE_LEVEL:
        return middle_leaf(rule, tree, quarters, 0)
    inner = (
        quarters_of(arena, nw)[3],
        quarters_of(arena, ne)[2],
        quarters_of(arena, sw)[1],
        quarters_of(arena, se)[0],
    )
    return node_of(tree, inner)


@inline
def remembered(tree: Tree, node: int, level: int) -> int:
    """The node's result for the present step, or UNKNOWN. Node 0 holds 0 for every step."""
    arena, _, _, _, state = tree
    at = node * NODE_FIELDS
    if state[STEP] >= level - 2:
        return arena[at + FULL] + 0  # type: ignore[no-any-return]
    return arena[at + PARTIAL] + 0 if arena[at + EXPONENT] == state[STEP] or not node else UNKNOWN


@kernel
def result(rule: Rule, tree: Tree, node: int, level: int) -> int:
    """Work out the node's middle half 2^min(STEP, level - 2) generations on, and remember it."""
    arena, _, _, work, state = tree
    state[WORK] -= 1
    if state[WORK] < 0:
        return STOPPED
    full_speed = state[STEP] >= level - 2
    nw, ne, sw, se = quarters_of(arena, node)

    if level == BASE_LEVEL:
        found = middle_leaf(rule, tree, (nw, ne, sw, se), 1 << min(state[STEP], level - 2))
    else:
        # This call's nodes stand among the pins: nine that overlap in a 3x3 grid, their nine
        # results, and then in the first four places the four that those make.
        base = state[PINS]
        state[PINS] += 18
        for place in range(base, base + 18):
            work[place] = 0
        _, a1, a2, a3 = quarters_of(arena, nw)
        b0, _, b2, b3 = quarters_of(arena, ne)
        c0, c1, _, c3 = quarters_of(arena, sw)
        d0, d1, d2, _ = quarters_of(arena, se)
        north, west, centre = (a1, b0, a3, b2), (a2, a3, c0, c1), (a3, b2, c1, d0)
        east, south = (b2, b3, d0, d1), (c1, d0, c3, d2)

        if full_speed:
            h1, h3, h4 = expect(tree, north), expect(tree, west), expect(tree, centre)
            h5, h7 = expect(tree, east), expect(tree, south)
            n1, n3, n4 = join(tree, north, h1), join(tree, west, h3), join(tree, centre, h4)
            n5, n7 = join(tree, east, h5), join(tree, south, h7)
            if n1 | n3 | n4 | n5 | n7 < 0:
                return STOPPED
            work[base], work[base + 1], work[base + 2] = nw, n1, ne
            work[base + 3], work[base + 4], work[base + 5] = n3, n4, n5
            work[base + 6], work[base + 7], work[base + 8] = sw, n7, se
            for place in range(base, base + 9):
                found = remembered(tree, work[place] + 0, level - 1)
                if found == UNKNOWN:
                    found = result(rule, tree, work[place] + 0, level - 1)
                    if found == STOPPED:
                        return STOPPED
                work[place + 9] = found
        else:
            nine = (
                quarters_of(arena, nw), north, quarters_of(arena, ne),
                west, centre, east,
                quarters_of(arena, sw), south, quarters_of(arena, se),
            )  # fmt: skip
            for index in range(9):
                found = middle(rule, tree, nine[index], level - 1)
                if found == STOPPED:
                    return STOPPED
                work[base + 9 + index] = found

        at = base + 9
        r0, r1, r2 = work[at] + 0, work[at + 1] + 0, work[at + 2] + 0
        r3, r4, r5 = work[at + 3] + 0, work[at + 4] + 0, work[at + 5] + 0
        r6, r7, r8 = work[at + 6] + 0, work[at + 7] + 0, work[at + 8] + 0
        q0, q1, q2, q3 = (r0, r1, r3, r4), (r1, r2, r4, r5), (r3, r4, r6, r7), (r4, r5, r7, r8)
        h0, h1, h2, h3 = expect(tree, q0), expect(tree, q1), expect(tree, q2), expect(tree, q3)
        n0, n1, n2, n3 = (
            join(tree, q0, h0),
            join(tree, q1, h1),
            join(tree, q2, h2),
            join(tree, q3, h3),
        )
        if n0 | n1 | n2 | n3 < 0:
            return STOPPED
        state[PINS] += 4
        at = base + 18
        work[at], work[at + 1], work[at + 2], work[at + 3] = n0, n1, n2, n3
        for place in range(at, at + 4):
            found = remembered(tree, work[place] + 0, level - 1)
            if found == UNKNOWN:
                found = result(rule, tree, work[place] + 0, level - 1)
                if found == STOPPED:
                    return STOPPED
        found = node_of(
            tree,
            (
                remembered(tree, n0, level - 1),
                remembered(tree, n1, level - 1),
                remembered(tree, n2, level - 1),
                remembered(tree, n3, level - 1),
            ),
        )
        if found != STOPPED:
            state[PINS] = base

    if found != STOPPED:
        if full_speed:
            arena[node * NODE_FIELDS + FULL] = found
        else:
            arena[node * NODE_FIELDS + PARTIAL] = found
            arena[node * NODE_FIELDS + EXPONENT] = state[STEP]
    return found


@kernel
def padded(tree: Tree, node: int) -> int:
    """The node in the middle of one twice as wide."""
    nw, ne, sw, se = quarters_of(tree[0], node)
    none = node & 0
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
    rule: Rule,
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
        if state[LEVEL] >= max(state[STEP], LEAF_LEVEL) + 2 and not has_rim(arena, state[ROOT]):
            break
        state[ROOT] = outer
        state[LEVEL] += 1
    found = remembered(tree, outer, state[LEVEL] + 1)
    return result(rule, tree, outer, state[LEVEL] + 1) if found == UNKNOWN else found


ENTRIES = (jump, enter, mark, sweep, forget)
