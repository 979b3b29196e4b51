"""How tiles lie in memory, for their kernels and their engine.

A tile is two halves, one for each phase. A visit reads one phase and writes the other, up to STRIDE
generations on. In phase 1 a tile covers a square STRIDE cells further right and down than in phase
0, so a visit needs only three neighbours: east and south of it in phase 0, west and north in
phase 1. Tile 0 is always empty, and stands for every neighbour that does not exist.
"""

from typing import Annotated

from ..._compiler.records import U32, U64, Array, Atomic, Record
from ..._stencils.stencil import Stencil

SIDE = 24
STRIDE = 4
MIDDLE = 2**31  # positions are unsigned, and start from the middle of their range
BESIDE, OVER = 0, 1  # of a half's links; the last is diagonal

# For each tile of room, the hash table has so many slots and the queues so many places.
SLOTS_A_TILE = 2
PLACES_A_TILE = 2
# Capacity is a power of two, and more than so many times the tiles that are needed.
LEAST_CAPACITY = 256
HEADROOM = 5
MOST_WOKEN = 6  # by a visit: four tiles in its own band, and two in another


class Half(Record, align=64):
    rows: Annotated[Array[U32], SIDE]  # bit x is a cell
    links: Annotated[Array[U32], 3]  # the neighbours that a visit from this phase reads
    is_queued: U32  # to write this phase
    to_wake: U32  # while waking is put off: a bit for the tile itself, then one for each link
    x: U32
    y: U32


class Tile(Record):
    # At `2 * plane + phase`, for each bit of the state. Those of later planes hold only rows.
    halves: Annotated[Array[Half], lambda stencil: 2 * stencil.planes]


class TilingState(Record):
    """`count` tiles are in use, of which the last `unlinked` are not yet in the hash table."""

    count: int
    unlinked: int
    capacity: int  # what the table and the queues are laid out for, or 0 if they are not
    waiting: int  # in the queue
    phase: int
    elapsed: int
    visits: int
    # For each phase, the length and the first rule of the last visits from it.
    last_stride: Annotated[Array[int], 2]
    first_turn: Annotated[Array[int], 2]


class Tiling(Record):
    stencil: Stencil
    masks: Array[U64]
    last_turn: int  # generation g follows rule `g & last_turn`
    room: int  # for so many tiles in the arrays
    tiles: Array[Tile]
    slots: Array[U32]
    queue: Array[U32]  # `capacity` places for each phase
    now: TilingState


class Band(Record, align=128):
    """The rows of tiles that one thread steps. No two bands share a cache line."""

    is_open: Atomic[int]
    top_row: int
    bottom_row: int
    waiting: int
    deferred: int


class Signal(Record, align=128):
    """What all threads watch."""

    round: Atomic[int]
    is_over: Atomic[int]


class Banding(Record):
    signal: Signal
    finished: Atomic[int]
    count: int
    bands: Array[Band]
    queues: Array[U32]  # `places` for each band and phase
    places: int
    last_generation: int
    last_visit: int
    patience: int  # the visits that may yet be lost to uneven bands
