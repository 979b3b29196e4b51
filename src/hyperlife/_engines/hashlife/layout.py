"""How HashLife's tree lies in memory, for its kernel and its engine.

One arena of 32-bit fields holds nodes from its start and leaves from its end, so either may take
the room. Nothing ever moves. An id is a node's number, or LEAF plus a leaf's number; 0 is the empty
square of any size. A leaf is 32 rows whose bit x is a cell. A node of level k is 2^k cells a side.
Its result is its middle half, some generations on: FULL after 2^(k-2), PARTIAL after 2^EXPONENT.
"""

LEAF = 1 << 31
LEAF_FIELDS = 32
LEAF_LEVEL = 5
UNKNOWN = 2**32 - 1

# The fields of a node. A free node or leaf has the next free one's number in its first field.
NW, NE, SW, SE, FULL, PARTIAL, EXPONENT = range(7)
NODE_FIELDS = 8

# The state has these 64-bit fields for nodes, then the same for leaves. A hash slot holds a number
# under NUMBER_MASK and some bits of its hash above, which spare most looks at the wrong node.
USED, CAPACITY, FREE, SLOTS, NUMBER_MASK = range(5)
NODES, LEAVES = 0, 5
# Then the rest. WORK counts down to a pause. PINS counts the ids that unfinished work needs.
TOP, WORK, STEP, PINS, ROOT, LEVEL, STARVED = range(10, 17)
STATE_FIELDS = 17

PINS_A_LEVEL = 26
STOPPED = -1  # in place of an id: out of room or of time
