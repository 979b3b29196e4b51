"""How HashLife's tree lies in memory, for its kernel and its engine.

One arena of 32-bit fields holds nodes from its start and leaves from its end, so either may take
the room. Nothing ever moves. An id is a node's number, or LEAF plus a leaf's number; 0 is the empty
square of any size. A node of level k is 2^k cells a side. Its result is its middle half, some
generations on: FULL after 2^(k-2), PARTIAL after the shorter step that SHORT_STEP names.

Leaves are of one of two kinds, and a kernel is compiled for one. For a `Stencil`, a leaf is 32 rows
for each bit of the state, and bit x of a row is a cell. For a `Walk`, a leaf is 4 rows, and byte x
of a row is a cell's state.
"""

from typing import NamedTuple

LEAF = 1 << 31
BIT_LEAF_LEVEL, BYTE_LEAF_LEVEL = 5, 2
UNKNOWN = 2**32 - 1

# The fields of a node. A free node or leaf has the next free one's number in its first field.
NW, NE, SW, SE, FULL, PARTIAL, SHORT_STEP = range(7)
NODE_FIELDS = 8

# The state has these 64-bit fields for nodes, then the same for leaves. A hash slot holds a number
# under NUMBER_MASK and some bits of its hash above, which spare most looks at the wrong node.
USED, CAPACITY, FREE, SLOTS, NUMBER_MASK = range(5)
NODES, LEAVES = 0, 5
# Then the rest. WORK counts down to a pause. PINS counts the ids that unfinished work needs.
TOP, LEAF_FIELDS, LEAF_LEVEL, WORK, PINS, ROOT, LEVEL, STARVED = range(10, 18)
# A jump is 2^STEP generations, and generation g of it follows rule (TURN + g) & LAST_TURN. Only a
# single generation may start on turn 1, so STEP - TURN tells all kinds of step apart.
STEP, TURN, LAST_TURN = range(18, 21)
STATE_FIELDS = 21

PINS_A_LEVEL = 26
STOPPED = -1  # in place of an id: out of room or of time


class Walk(NamedTuple):
    """The offsets of the cells that a decision tree asks about, in order.

    The tree is data: where each turn's root is, then rows with an entry for each state. An entry
    is where the next row is, or in the last row the next state.
    """

    inputs: tuple[tuple[int, ...], ...]
