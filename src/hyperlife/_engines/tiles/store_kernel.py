"""Makes, finds, links, wakes and drops tiles. `layout` describes the memory."""

from ..._compiler.language import Int64s, Uint32s, inline, kernel, traced
from ..._compiler.vectors import Bits, Pointer
from .layout import (
    BESIDE,
    CAPACITY,
    COUNT,
    DIAGONAL,
    HALF,
    HEADROOM,
    LEAST_CAPACITY,
    OVER,
    PHASE,
    PLANES,
    POSITION,
    QUEUED,
    ROOM,
    SIDE,
    SLOTS_A_TILE,
    STATE_FIELDS,
    TILE,
    TO_WAKE,
    UNLINKED,
    WAITING,
)

# What a visit changed: a bit for the tile itself, then one for each link.
ITSELF, EVERYONE = 1, 15


@traced
def is_occupied(tiles: Pointer, half: Bits) -> Bits:
    """Whether one half of one record has any cell."""
    rows = tiles.load(half, 16) | tiles.load(half + SIDE - 16, 16)
    return rows.nonzero_lanes().compare("!=", 0)


@traced
def clear(tiles: Pointer, record: Bits) -> None:
    tiles.store(record * TILE, record.like(0).spread(TILE, 32))


@traced
def _move(tiles: Pointer, source: Bits, target: Bits) -> None:
    tiles.store(target * TILE, tiles.load(source * TILE, TILE))


@inline
def holds_cells(tiles: Uint32s, state: Int64s, tile: int, phase: int) -> int:
    found = 0
    for record in range(tile, tile + state[PLANES]):
        found |= is_occupied(tiles, record * TILE + phase * HALF)
    return found


@inline
def restart(state: Int64s, planes: int, room: int) -> None:
    """Empty the plane. Then `add_tile` and fill in rows; `advance` or `compact` does the rest."""
    for field in range(STATE_FIELDS):
        state[field] = 0
    state[COUNT] = state[PLANES] = planes
    state[ROOM] = room


@inline
def add_tile(tiles: Uint32s, state: Int64s, x: int, y: int) -> int:
    """An empty tile at a position that has none. The caller sees that there is room."""
    tile: int = state[COUNT]
    state[COUNT] += state[PLANES]
    for record in range(tile, state[COUNT]):
        clear(tiles, record)
    tiles[tile * TILE + POSITION], tiles[tile * TILE + HALF + POSITION] = x, y
    return tile


@inline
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
    at, sign = half // TILE * TILE + POSITION, -1 if half & HALF else 1
    x, y = tiles[at] + sign * (link != OVER), tiles[at + HALF] + sign * (link != BESIDE)
    introduce(tiles, slots, state, add_tile(tiles, state, x, y))


@inline
def enqueue(tiles: Uint32s, queue: Uint32s, end: int, tile: int, phase: int, wanted: int) -> int:
    """Queue a tile to write a phase, if wanted and not yet done. It has no branch to mispredict."""
    flag = tile * TILE + phase * HALF + QUEUED
    was_queued: int = tiles[flag]
    tiles[flag] = was_queued | wanted
    queue[end] = tile
    return end + (wanted > was_queued)


@kernel
def wake(tiles: Uint32s, slots: Uint32s, queue: Uint32s, state: Int64s, end: int, half: int) -> int:
    """Queue the tiles that a half's TO_WAKE names, making any that are missing."""
    tile, phase, wanted = half // TILE, half // HALF & 1, int(tiles[half + TO_WAKE])
    end = enqueue(tiles, queue, end, tile, phase, wanted & ITSELF)
    for link in range(BESIDE, DIAGONAL + 1):
        if wanted >> 1 + link - BESIDE & 1:
            if not tiles[half + link]:
                add_neighbour(tiles, slots, state, half, link)
            end = enqueue(tiles, queue, end, tiles[half + link], phase, 1)
    return end


@kernel
def wake_all(tiles: Uint32s, slots: Uint32s, queue: Uint32s, state: Int64s) -> None:
    """Queue every tile whose next visit reads or replaces any cell."""
    phase, planes = state[PHASE], state[PLANES]
    start = phase * state[CAPACITY]
    end = start + state[WAITING]
    for tile in range(planes, state[COUNT], planes):
        reads = holds_cells(tiles, state, tile, phase)
        if reads | holds_cells(tiles, state, tile, 1 - phase):
            half = tile * TILE + (1 - phase) * HALF
            tiles[half + TO_WAKE] = EVERYONE if reads else ITSELF
            end = wake(tiles, slots, queue, state, end, half)
    state[WAITING] = end - start


@kernel
def drop_empty(tiles: Uint32s, slots: Uint32s, queue: Uint32s, state: Int64s) -> bool:
    """Drop the tiles that ships have left behind, and lay out the rest, if there is room.

    Tiles get new numbers, and are left for `link_up`.
    """
    planes, phase = state[PLANES], state[PHASE]
    count = planes
    for tile in range(planes, state[COUNT], planes):
        # Rows and queue flags are all that matter; a tile with neither can be made again.
        is_queued = tiles[tile * TILE + QUEUED] | tiles[tile * TILE + HALF + QUEUED]
        if is_queued or holds_cells(tiles, state, tile, 0) or holds_cells(tiles, state, tile, 1):
            if count != tile:
                for plane in range(planes):
                    _move(tiles, tile + plane, count + plane)
            count += planes
    capacity = LEAST_CAPACITY
    while capacity <= HEADROOM * count:
        capacity *= 2
    state[COUNT], state[CAPACITY] = count, 0
    if capacity > state[ROOM]:
        return False

    for slot in range(SLOTS_A_TILE * capacity):
        slots[slot] = 0
    waiting = 0
    for tile in range(planes, count, planes):
        queue[phase * capacity + waiting] = tile
        waiting += tiles[tile * TILE + (1 - phase) * HALF + QUEUED]
    state[CAPACITY], state[WAITING], state[UNLINKED] = capacity, waiting, count - planes
    return True


@kernel
def link_up(tiles: Uint32s, slots: Uint32s, state: Int64s, most: int) -> None:
    """Link up to so many of the tiles that `drop_empty` left."""
    while state[UNLINKED] and most > 0:
        introduce(tiles, slots, state, state[COUNT] - state[UNLINKED])
        state[UNLINKED] -= state[PLANES]
        most -= 1


@inline
def compact(tiles: Uint32s, slots: Uint32s, queue: Uint32s, state: Int64s) -> bool:
    """Leave the plane linked, with room for each tile to get three neighbours, or give False."""
    if not drop_empty(tiles, slots, queue, state):
        return False
    link_up(tiles, slots, state, state[COUNT])
    return True
