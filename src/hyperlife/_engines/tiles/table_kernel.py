"""Makes, finds, links, wakes and drops tiles. `records` describes the memory."""

from functools import reduce
from operator import or_

from ..._compiler.language import U32, Array, Bits, inline, kernel, runtime, spread, view_as
from .records import BESIDE, HEADROOM, LEAST_CAPACITY, OVER, SIDE, SLOTS_A_TILE, Tile, Tiling

# Whom to wake, as in `Half.to_wake`.
ITSELF, EVERYONE = 1, 15
_FIELDS_A_PLANE = 64


def is_occupied(tiling: Tiling, tile: int, phase: int) -> bool:
    halves = tiling.tiles[tile].halves
    rows = (halves[2 * plane + phase].rows for plane in range(tiling.stencil.planes))
    found: Bits = reduce(or_, (each.load(0, 16) | each.load(SIDE - 16, 16) for each in rows))
    return found.any()


@inline
def restart(tiling: Tiling) -> None:
    """Empty the plane. Then `add_tile` and fill in rows; `advance` or `compact` does the rest."""
    now = tiling.now
    now.count, now.unlinked, now.capacity, now.waiting = 1, 0, 0, 0
    now.phase, now.elapsed, now.visits = 0, 0, 0
    for phase in range(2):
        now.last_stride[phase] = now.first_turn[phase] = 0


@inline
def add_tile(tiling: Tiling, x: int, y: int) -> int:
    """An empty tile at a position that has none. The caller sees that there is room."""
    number = tiling.now.count
    tiling.now.count += 1
    tile = tiling.tiles[number]
    view_as(U32, tile).store(0, spread(0, _FIELDS_A_PLANE * tiling.stencil.planes, 32))
    for phase in range(2):
        tile.halves[phase].x, tile.halves[phase].y = x, y
    return number


@inline
def slot_of(tiling: Tiling, x: int, y: int) -> int:
    """Where the hash table has the tile at a position, or would put it."""
    mask = SLOTS_A_TILE * tiling.now.capacity - 1
    slot = ((x << 32 | y) * 0x2545F4914F6CDD1D + y * 0x5851F42D4C957F2D) >> 32 & mask
    while tile := tiling.slots[slot]:
        half = tiling.tiles[tile].halves[0]
        if half.x == x and half.y == y:
            break
        slot = slot + 1 & mask
    return slot


def _linked_position(tile: Tile, phase: int, link: int) -> tuple[int, int]:
    sign, half = 1 - 2 * phase, tile.halves[0]
    return half.x + sign * (link != OVER), half.y + sign * (link != BESIDE)


@kernel
def introduce(tiling: Tiling, number: int) -> None:
    """Enter a tile in the hash table, and link it with the neighbours that are there."""
    tile = tiling.tiles[number]
    tiling.slots[slot_of(tiling, tile.halves[0].x, tile.halves[0].y)] = number
    for phase in range(2):
        for link in range(runtime(3)):
            other = tiling.slots[slot_of(tiling, *_linked_position(tile, phase, link))]
            tile.halves[phase].links[link] = other
            if other:
                tiling.tiles[other].halves[1 - phase].links[link] = number


@inline
def add_neighbour(tiling: Tiling, tile: int, phase: int, link: int) -> None:
    introduce(tiling, add_tile(tiling, *_linked_position(tiling.tiles[tile], phase, link)))


def enqueue(tiling: Tiling, queue: Array[U32], end: int, tile: int, phase: int, wanted: int) -> int:
    """Queue a tile to write a phase, if wanted and not yet done. It has no branch to mispredict."""
    half = tiling.tiles[tile].halves[phase]
    was_queued = half.is_queued
    half.is_queued = was_queued | wanted
    queue[end] = tile
    return end + (wanted > was_queued)


@kernel
def wake(tiling: Tiling, end: int, tile: int, phase: int) -> int:
    """Queue the tiles that a half's `to_wake` names, making any that are missing."""
    half = tiling.tiles[tile].halves[phase]
    end = enqueue(tiling, tiling.queue, end, tile, phase, half.to_wake & ITSELF)
    for link in range(runtime(3)):
        if half.to_wake >> 1 + link & 1:
            if not half.links[link]:
                add_neighbour(tiling, tile, phase, link)
            end = enqueue(tiling, tiling.queue, end, half.links[link], phase, 1)
    return end


@inline
def wake_all(tiling: Tiling) -> None:
    """Queue every tile whose next visit reads or replaces any cell."""
    now = tiling.now
    start = now.phase * now.capacity
    end = start + now.waiting
    for tile in range(1, now.count):
        reads = is_occupied(tiling, tile, now.phase)
        if reads or is_occupied(tiling, tile, 1 - now.phase):
            tiling.tiles[tile].halves[1 - now.phase].to_wake = EVERYONE if reads else ITSELF
            end = wake(tiling, end, tile, 1 - now.phase)
    now.waiting = end - start


@kernel
def drop_empty(tiling: Tiling) -> bool:
    """Drop the tiles that ships have left behind, and lay out the rest, if there is room.

    Tiles get new numbers, and are left for `link_up`.
    """
    now, tiles, count = tiling.now, tiling.tiles, 1
    for tile in range(1, now.count):
        # Rows and queue flags are all that matter; a tile with neither can be made again.
        is_queued = tiles[tile].halves[0].is_queued | tiles[tile].halves[1].is_queued
        if is_queued or is_occupied(tiling, tile, 0) or is_occupied(tiling, tile, 1):
            if count != tile:
                fields = view_as(U32, tiles[tile]).load(0, _FIELDS_A_PLANE * tiling.stencil.planes)
                view_as(U32, tiles[count]).store(0, fields)
            count += 1
    capacity = LEAST_CAPACITY
    while capacity <= HEADROOM * count:
        capacity *= 2
    now.count, now.capacity = count, 0
    if capacity > tiling.room:
        return False

    for slot in range(SLOTS_A_TILE * capacity):
        tiling.slots[slot] = 0
    waiting = 0
    for tile in range(1, count):
        tiling.queue[now.phase * capacity + waiting] = tile
        waiting += tiles[tile].halves[1 - now.phase].is_queued
    now.capacity, now.waiting, now.unlinked = capacity, waiting, count - 1
    return True


@inline
def link_up(tiling: Tiling, most: int) -> None:
    """Link up to so many of the tiles that `drop_empty` left."""
    now = tiling.now
    for _ in range(min(most, now.unlinked)):
        introduce(tiling, now.count - now.unlinked)
        now.unlinked -= 1


@kernel
def compact(tiling: Tiling) -> bool:
    """Leave the plane linked, with room for each tile to get three neighbours, or give False."""
    if not drop_empty(tiling):
        return False
    link_up(tiling, tiling.now.count)
    return True
