"""How HashLife's tree lies in memory, for its kernels and its engine.

One arena holds nodes from its start and leaves from its end, so either may take the room. Nothing
ever moves. An id is a node's number, or LEAF plus a leaf's number; 0 is the empty cube of any size.
A node of level k is 2^k cells a side, and bit a of a child's index is its half along axis a. Its
*result* is its middle half, some generations on.

A leaf is as in `_cells.blocks`: a plane of bits for each bit of the state, or a byte a cell.
"""

from typing import Annotated, NamedTuple

from ..._compiler.records import I32, U8, U32, U64, Array, Atomic, Record
from ..._stencils.stencil import Stencil

LEAF = 1 << 31
NODES, LEAVES = range(2)  # the hash tables
PAIR = 1  # a node's number that is never given out; see `streams_kernel`
# In place of an id: room or time has run out, or another thread is working on it.
STOPPED, BUSY = -1, 2**32 - 1
# In `is_used`, where 0 is free. While marking, FOUND is needed but not yet followed.
USED, FOUND = 1, 2
FRAMES_A_LEVEL = 3  # for a node, a pair and a node's drift


class Walk(NamedTuple):
    """The offsets of the cells that a decision tree asks about, in order.

    The tree is data: where each turn's root is, then rows with an entry for each state. An entry
    is where the next row is, or in the last row the next state.
    """

    inputs: tuple[tuple[int, ...], ...]


class Form(NamedTuple):
    """What a kernel is compiled for."""

    rule: Stencil | Walk
    dimensions: int

    @property
    def children(self) -> int:
        return 1 << self.dimensions

    @property
    def overlaps(self) -> int:
        """How many cubes of half a node's side lie in it, a quarter of its side apart."""
        return int(3**self.dimensions)

    @property
    def leaf_level(self) -> int:
        """Bits are stepped in registers, which beats looking up the levels that this replaces.

        Bytes are stepped one by one, and small squares recur so often that few are.
        """
        return 2 if isinstance(self.rule, Walk) else (6, 5, 3, 2)[self.dimensions - 1]

    @property
    def planes(self) -> int:
        """Or 0, for bytes."""
        return 0 if isinstance(self.rule, Walk) else self.rule.planes

    @property
    def leaf_words(self) -> int:
        return ((self.planes or 8) << self.leaf_level * self.dimensions) // 64


class Node(Record):
    children: Annotated[Array[U32], lambda form: form.children]
    # The result after a quarter of the side in generations, and the one after a shorter step.
    # Each is an id or BUSY, under a 32-bit stamp that names the step. 0 is no result.
    results: Annotated[Array[int], 2]


class Lanes(Record):
    """Where a node's cells lie across one diagonal. Two trees are apart if either form says so."""

    lowest: I32
    highest: I32
    # Bit `lane // 4 % 64` is set for each lane within two of a cell's, so streams may interleave.
    mask: int


class Drift(Record):
    """Of a node that holds only gliders; see `streams_kernel`."""

    lanes: Annotated[Array[Lanes], 2]  # for each diagonal


class Cursor(Record, align=128):
    """The first number that no thread has been given."""

    next: Atomic[int]


class Index(Record):
    """A hash table of nodes or of leaves.

    A slot holds a number under `number_mask`, and above it some bits of the hash, which spare most
    looks at the wrong one. Threads take numbers a run at a time, and pass over those in use.
    """

    slots: Array[U32]
    slot_count: int
    number_mask: int
    capacity: int
    is_used: Array[U8]
    cursor: Cursor


class Signals(Record, align=128):
    is_stopping: Atomic[int]
    starved: Atomic[int]  # 1 + the index that has run out of numbers


class Arena(Record):
    """What all threads share."""

    form: Form
    rules: Array[U64]  # a stencil's masks, or the trees of a `Walk`
    nodes: Array[Node]
    words: Array[U64]  # the same memory, for the leaves
    top: int  # where leaf 0 starts
    # For each node, while streams are stepped apart.
    headings: Array[U8]
    drifts: Array[Drift]
    # A jump is 2^step generations, and generation g of it follows rule `turn + g & last_turn`.
    step: int
    turn: int
    last_turn: int
    is_shared: bool  # whether several threads are at work
    least_shared: int  # the level from which they claim nodes
    indexes: Annotated[Array[Index], 2]
    signals: Signals


class Frame(Record):
    """What one call of the recursion needs, and a collection therefore keeps."""

    # The overlapping cubes of the first round, then those of the second.
    nodes: Annotated[Array[U32], lambda form: form.overlaps + form.children]
    results: Annotated[Array[U32], lambda form: form.overlaps + form.children]


class Worker(Record, align=128):
    """One thread."""

    form: Form
    arenas: Array[Arena]  # just one
    frames: Array[Frame]  # FRAMES_A_LEVEL for each level
    dice: int
    root: int
    level: int
    work: int  # counts down to a pause
    claims: int
    # For each index, the numbers that it may still take.
    next: Annotated[Array[int], 2]
    stop: Annotated[Array[int], 2]

    @property
    def arena(self) -> Arena:
        return self.arenas[0]
