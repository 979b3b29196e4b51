"""Steps the tiles that are awake. `tile_layout` describes the memory.

Invariant: a tile that is not queued already holds what a visit would write. So a visit that changes
nothing wakes nobody, and whatever repeats every 8 generations costs nothing.
"""

from collections.abc import Callable
from typing import Any

from ..._jit.language import Int64s, Uint32s, inline, kernel, traced
from ..._jit.vectors import Bits, Pointer
from ..._rules import Rule
from ..._stencils.squares import collect, deal, step_dealt
from .layout import (
    BESIDE,
    CAPACITY,
    COUNT,
    DIAGONAL,
    ELAPSED,
    FULL,
    HALF,
    LAST_STRIDE,
    OVER,
    PAUSED,
    PHASE,
    POSITION,
    QUEUED,
    SIDE,
    SLOTS_A_TILE,
    STRIDE,
    TILE,
    VISITS,
    WAITING,
)

RIM = 2 * STRIDE  # how much of a neighbour a visit reads
ROW_BITS = (1 << SIDE) - 1


def _reader(phase: int) -> Callable[..., Any]:
    def read(tiles: Pointer, tile: Bits) -> tuple[Bits, ...]:
        """The 32x32 cells around the square that a visit writes."""
        own = tile * TILE + phase * HALF
        beside, over, diagonal = (
            tiles.load(own + link).resize(64) * TILE + phase * HALF
            for link in (BESIDE, OVER, DIAGONAL)
        )

        def column(main: Bits, rim: Bits) -> Bits:
            if phase == 0:
                lower = tiles.load(main + 16, RIM).join(tiles.load(rim, RIM))
                return tiles.load(main, 16).join(lower)
            upper = tiles.load(rim + 16, RIM).join(tiles.load(main, RIM))
            return upper.join(tiles.load(main + RIM, 16))

        near, far = column(own, over), column(beside, diagonal)
        return tuple(deal(near | far << SIDE if phase == 0 else near << RIM | far >> 16))

    return traced(read)


def _writer(phase: int) -> Callable[..., Any]:
    def write(tiles: Pointer, tile: Bits, square: tuple[Bits, ...]) -> tuple[Bits, ...]:
        """Store the middle of the square, and say who reads a part that changed."""
        at = tile * TILE + (1 - phase) * HALF
        # Sixteen rows that no neighbour above or below reads, and the eight that one does.
        spans = (range(16), range(16, SIDE)) if phase == 0 else (range(RIM, SIDE), range(RIM))
        changes = []
        for span in spans:
            rows = collect(list(square), range(span.start + STRIDE, span.stop + STRIDE))
            rows = rows >> STRIDE & ROW_BITS
            changes.append(rows ^ tiles.load(at + span.start, len(span)))
            tiles.store(at + span.start, rows)
        inner, rim = changes
        anywhere = inner | rim.join(rim)
        edge = 0xFF << 16 if phase == 0 else 0xFF
        parts = (anywhere, anywhere & edge, rim, rim & edge)
        return tuple(part.nonzero_lanes().compare("!=", 0) for part in parts)

    return traced(write)


read_forward, read_back = _reader(0), _reader(1)
write_forward, write_back = _writer(0), _writer(1)


@traced
def is_occupied(tiles: Pointer, half: Bits) -> Bits:
    return (tiles.load(half, 16) | tiles.load(half + RIM, 16)).nonzero_lanes().compare("!=", 0)


@traced
def clear(tiles: Pointer, tile: Bits) -> None:
    tiles.store(tile * TILE, tile.like(0).spread(TILE, 32))


@kernel
def slot_of(tiles: Uint32s, slots: Uint32s, state: Int64s, x: int, y: int) -> int:
    """Where the hash table has the tile at a position, or would put it."""
    mask = SLOTS_A_TILE * state[CAPACITY] - 1
    slot = ((x << 32 | y) * 0x2545F4914F6CDD1D + y * 0x5851F42D4C957F2D) >> 32 & mask
    while slots[slot]:
        at = slots[slot] * TILE + POSITION
        if tiles[at] == x and tiles[at + HALF] == y:
            break
        slot = (slot + 1) & mask
    return slot  # type: ignore[no-any-return]


@kernel
def introduce(tiles: Uint32s, slots: Uint32s, state: Int64s, tile: int) -> None:
    """Enter a tile in the hash table, and link it with the neighbours that are there."""
    x, y = int(tiles[tile * TILE + POSITION]), int(tiles[tile * TILE + HALF + POSITION])
    slots[slot_of(tiles, slots, state, x, y)] = tile
    for phase in range(2):
        sign = 1 - 2 * phase
        for link in range(BESIDE, DIAGONAL + 1):
            across, down = sign * (link != OVER), sign * (link != BESIDE)
            other = slots[slot_of(tiles, slots, state, x + across, y + down)]
            tiles[tile * TILE + phase * HALF + link] = other
            if other:
                tiles[other * TILE + (1 - phase) * HALF + link] = tile


@kernel
def add_neighbour(tiles: Uint32s, slots: Uint32s, state: Int64s, half: int, link: int) -> None:
    tile, sign = half // TILE, -1 if half & HALF else 1
    new = state[COUNT]
    state[COUNT] += 1
    clear(tiles, new)
    at = tile * TILE + POSITION
    tiles[new * TILE + POSITION] = tiles[at] + sign * (link != OVER)
    tiles[new * TILE + HALF + POSITION] = tiles[at + HALF] + sign * (link != BESIDE)
    introduce(tiles, slots, state, new)


@inline
def enqueue(tiles: Uint32s, queue: Uint32s, end: int, tile: int, phase: int, wanted: int) -> int:
    """Queue a tile to write a phase, if wanted and not yet done. It has no branch to mispredict."""
    flag = tile * TILE + phase * HALF + QUEUED
    was_queued: int = tiles[flag]
    tiles[flag] = was_queued | wanted
    queue[end] = tile
    return end + (wanted > was_queued)


@inline
def wake(
    tiles: Uint32s,
    slots: Uint32s,
    queue: Uint32s,
    state: Int64s,
    end: int,
    tile: int,
    phase: int,
    changed: tuple[int, int, int, int],
) -> int:
    """Queue those who read what a visit from `phase` changed: the same tiles that it read."""
    half = tile * TILE + phase * HALF
    itself, beside, over, diagonal = changed
    if (
        (beside > tiles[half + BESIDE])
        | (over > tiles[half + OVER])
        | (diagonal > tiles[half + DIAGONAL])
    ):
        for link in range(BESIDE, DIAGONAL + 1):
            if changed[1 + link - BESIDE] and not tiles[half + link]:
                add_neighbour(tiles, slots, state, half, link)
    end = enqueue(tiles, queue, end, tile, phase, itself)
    end = enqueue(tiles, queue, end, tiles[half + BESIDE], phase, beside)
    end = enqueue(tiles, queue, end, tiles[half + OVER], phase, over)
    return enqueue(tiles, queue, end, tiles[half + DIAGONAL], phase, diagonal)


@kernel
def wake_all(tiles: Uint32s, slots: Uint32s, queue: Uint32s, state: Int64s) -> None:
    """Queue every tile whose next visit reads or replaces any cell."""
    phase = state[PHASE]
    start = phase * state[CAPACITY]
    end = start + state[WAITING]
    for tile in range(1, state[COUNT]):
        reads = is_occupied(tiles, tile * TILE + phase * HALF)
        replaces = is_occupied(tiles, tile * TILE + (1 - phase) * HALF)
        changed = (reads | replaces, reads, reads, reads)
        end = wake(tiles, slots, queue, state, end, tile, 1 - phase, changed)
    state[WAITING] = end - start


@inline
def visit_queue(
    rule: Rule,
    tiles: Uint32s,
    slots: Uint32s,
    queue: Uint32s,
    state: Int64s,
    phase: int,
    stride: int,
) -> None:
    start, next_start = phase * state[CAPACITY], (1 - phase) * state[CAPACITY]
    end = next_start
    for index in range(start, start + state[WAITING]):
        tile = queue[index]
        square = read_back(tiles, tile) if phase else read_forward(tiles, tile)
        for _ in range(stride):
            square = step_dealt(rule, square)
        changed = write_back(tiles, tile, square) if phase else write_forward(tiles, tile, square)
        tiles[tile * TILE + (1 - phase) * HALF + QUEUED] = 0
        end = wake(tiles, slots, queue, state, end, tile, phase, changed)
    state[WAITING] = end - next_start


@kernel
def advance(
    rule: Rule,
    tiles: Uint32s,
    slots: Uint32s,
    queue: Uint32s,
    state: Int64s,
    generations: int,
    visits: int,
) -> int:
    """Go on for so many generations or visits, or until the tiles might run out."""
    last_visit = state[VISITS] + visits
    while generations and state[VISITS] < last_visit:
        phase, stride = state[PHASE], min(generations, STRIDE)
        if state[LAST_STRIDE + phase] != stride:  # what sleeping tiles hold is for another stride
            if 4 * state[COUNT] >= state[CAPACITY]:
                return FULL
            wake_all(tiles, slots, queue, state)
            state[LAST_STRIDE + phase] = stride
        if state[COUNT] + 3 * state[WAITING] >= state[CAPACITY]:
            return FULL

        if not state[WAITING] and generations >= 2 * STRIDE == 2 * state[LAST_STRIDE + 1 - phase]:
            stride = generations - generations % (2 * STRIDE)  # all asleep
        else:
            state[VISITS] += state[WAITING] + 1
            # Constant phases and strides let the compiler make a tight loop of each.
            if stride != STRIDE:
                visit_queue(rule, tiles, slots, queue, state, phase, stride)
            elif phase:
                visit_queue(rule, tiles, slots, queue, state, 1, STRIDE)
            else:
                visit_queue(rule, tiles, slots, queue, state, 0, STRIDE)
            state[PHASE] = 1 - phase
        state[ELAPSED] += stride
        generations -= stride
    return PAUSED


@kernel
def index(rule: Rule, tiles: Uint32s, slots: Uint32s, state: Int64s, first: int, stop: int) -> int:
    """Link tiles that the engine has laid out, and enter them in the hash table."""
    for tile in range(first, stop):
        introduce(tiles, slots, state, tile)
    return PAUSED


ENTRIES = (advance, index)
