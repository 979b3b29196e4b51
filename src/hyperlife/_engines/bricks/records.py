"""How bricks lie in memory, for their kernel and their engine.

A brick is 512 cells in reading order: one vector for each bit of the state. It is held in two
phases, and a generation reads one and writes the other. In phase 1 a brick covers cells one further
along every axis, so a visit reads 2^d bricks and not 3^d. Along each axis:

    phase 0    | 0 1 2 3 4 5 6 7 | 8 9 . . .     from phase 0: the brick, and 2 cells of the next
    phase 1      | 1 2 3 4 5 6 7 8 | 9 . . .     from phase 1: 2 cells of the last, and the brick

Those are its *group* in that phase. Bit k of a member's number says whether it lies a step away
along axis k, so member 0 is the brick itself. The same group will read what the visit writes.
Brick 0 is always empty, and stands for every member that does not exist.

A visit that writes what was there two generations ago wakes nobody, so still lifes and oscillators
of period 2 sleep.
"""

from dataclasses import dataclass
from functools import cache
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from ..._compiler.records import U8, U16, U32, U64, Array, Atomic, Record
from ..._stencils.stencil import Stencil

WORDS = 8  # of one plane of a brick
# Bricks come in pages, whose flags are one cache line. A page belongs to a share: a slab of space
# that one thread tends to keep. The rest of a page that is not yet full is empty and asleep.
PAGE = 64
MOST_SHARES = 64
SLOTS_A_BRICK = 4


@dataclass(frozen=True)
class BrickShape:
    """What the kernel is compiled for."""

    stencil: Stencil
    dimensions: int

    @property
    def sides(self) -> tuple[int, ...]:
        return (8, 8, 8) if self.dimensions == 3 else (8, 4, 4, 4)

    @property
    def members(self) -> int:
        return 1 << self.dimensions


@cache
def seen_by(shape: BrickShape, phase: int) -> NDArray[np.uint64]:
    """The cells written from a phase that each member of the group reads, as [member, word]."""
    cells = np.zeros((shape.members, *shape.sides[::-1]), np.bool_)
    rim = slice(2) if phase else slice(-2, None)
    for member in range(shape.members):
        axes = reversed(range(shape.dimensions))
        cells[member, *(rim if member >> axis & 1 else slice(None) for axis in axes)] = True
    return np.packbits(cells.reshape(shape.members, -1), axis=1, bitorder="little").view(np.uint64)


class LoneCounter(Record, align=128):
    """In a cache line of its own."""

    value: Atomic[int]


class Bricks(Record):
    shape: BrickShape
    masks: Array[U64]
    last_turn: int  # generation g follows rule `g & last_turn`
    room: int  # for so many bricks in the arrays, a power of two
    count: int  # in the pages that are in use
    unlinked: int  # bricks 1 to this are not yet in the hash table, nor in any group
    elapsed: int  # its lowest bit is the phase
    busy: int  # the visits of the last generation
    cells: Array[U64]  # [phase, brick, plane, word]
    groups: Array[U32]  # [phase, brick, member]
    is_awake: Array[U8]  # [phase to read, brick]
    places: Array[int]  # [brick, axis]
    slots: Array[U32]
    shares: Array[U8]  # [page]
    next_free: Annotated[Array[U32], MOST_SHARES]  # in the newest page of each share
    # Members that must wake but do not exist are made between generations, by one thread.
    missing: Array[U16]  # [brick]: a bit for each such member
    waiting: Array[U32]  # the bricks that miss any
    waiting_count: LoneCounter


class BrickRun(Record):
    """One call's generations. Each has a ticket for every share."""

    shares: int
    last_generation: int
    work_left: int  # in visits
    begun: Array[LoneCounter]  # [share]: the generations that it has begun
    visits: Atomic[int]
    shares_done: Atomic[int]
