"""Runs a 2-D soup on tiles: from a list of cells, and back to one."""

from typing import NamedTuple

from .._rule import Rule
from .language import Int64s, Uint32s, kernel, traced
from .soup_layout import BITS, TILE_ROOM
from .soup_lists import coordinate
from .tile_layout import (
    CAPACITY,
    COUNT,
    ELAPSED,
    FULL,
    HALF,
    MIDDLE,
    PHASE,
    POSITION,
    QUEUED,
    SIDE,
    SLOTS_A_TILE,
    STATE_FIELDS,
    TILE,
    WAITING,
)
from .tiles import advance, clear, introduce, is_occupied
from .vectors import Bits, Pointer

_LEAST_CAPACITY = 256


class Plane(NamedTuple):
    """Always looked at after an even number of visits, so in phase 0."""

    settings: Int64s
    tiles: Uint32s
    slots: Uint32s
    queue: Uint32s
    state: Int64s


@traced
def _ones_in_tile(tiles: Pointer, tile: Bits) -> Bits:
    upper = tiles.load(tile * TILE, 16).view(64).count_ones()
    lower = tiles.load(tile * TILE + 16, SIDE - 16).view(64).count_ones()
    return (upper + lower.shuffle(range(8))).reduce("add")


@traced
def _move_tile(tiles: Pointer, source: Bits, target: Bits) -> None:
    tiles.store(target * TILE, tiles.load(source * TILE, TILE))


@traced
def _lowest_bit(bits: Bits) -> Bits:
    return bits.trailing_zeros()


@kernel
def plant(plane: Plane, cells: Int64s, count: int, last_site: int) -> bool:
    """Start afresh with a soup that reaches from the keys' centre to `last_site`."""
    settings, tiles, centre = plane.settings, plane.tiles, 1 << plane.settings[BITS] - 2
    across = (coordinate(settings, last_site, 0) - centre) // SIDE + 1
    down = (coordinate(settings, last_site, 1) - centre) // SIDE + 1
    for field in range(STATE_FIELDS):
        plane.state[field] = 0
    plane.state[COUNT] = 1 + across * down
    for tile in range(1, plane.state[COUNT]):
        clear(tiles, tile)
        tiles[tile * TILE + POSITION] = MIDDLE + (tile - 1) % across
        tiles[tile * TILE + HALF + POSITION] = MIDDLE + (tile - 1) // across
    for index in range(count):
        x = coordinate(settings, cells[index], 0) - centre
        y = coordinate(settings, cells[index], 1) - centre
        tiles[(1 + y // SIDE * across + x // SIDE) * TILE + y % SIDE] |= 1 << x % SIDE
    return _lay_out(plane)


@kernel
def _lay_out(plane: Plane) -> bool:
    """Drop the tiles that ships have left behind, and make room, if there is any."""
    tiles, state = plane.tiles, plane.state
    count = 1
    for tile in range(1, state[COUNT]):
        at = tile * TILE
        needed = is_occupied(tiles, at) | is_occupied(tiles, at + HALF)
        if needed | tiles[at + QUEUED] | tiles[at + HALF + QUEUED]:
            _move_tile(tiles, tile, count)
            count += 1
    capacity = _LEAST_CAPACITY
    while capacity <= 5 * count:
        capacity *= 2
    if capacity > plane.settings[TILE_ROOM]:
        return False
    state[COUNT], state[CAPACITY], state[WAITING] = count, capacity, 0
    for slot in range(SLOTS_A_TILE * capacity):
        plane.slots[slot] = 0
    for tile in range(1, count):
        introduce(tiles, plane.slots, state, tile)
        if tiles[tile * TILE + (1 - state[PHASE]) * HALF + QUEUED]:
            plane.queue[state[PHASE] * capacity + state[WAITING]] = tile
            state[WAITING] += 1
    return True


@kernel
def run_tiles(rule: Rule, plane: Plane, generations: int) -> bool:
    """Advance, unless the tiles run out."""
    state = plane.state
    goal = state[ELAPSED] + generations
    while (
        advance(rule, plane.tiles, plane.slots, plane.queue, state, goal - state[ELAPSED], 1 << 60)
        == FULL
    ):
        if not _lay_out(plane):
            return False
    return True


@kernel
def count_cells(plane: Plane) -> int:
    population = 0
    for tile in range(1, plane.state[COUNT]):
        population += _ones_in_tile(plane.tiles, tile)
    return population


@kernel
def list_cells(plane: Plane, cells: Int64s, order: Int64s) -> None:
    """Write the sorted keys. `order` is scratch."""
    tiles, bits = plane.tiles, plane.settings[BITS]
    centre = 1 << bits - 2
    end = 0
    for tile in range(1, plane.state[COUNT]):
        if is_occupied(tiles, tile * TILE):
            x = centre + (tiles[tile * TILE + POSITION] - MIDDLE) * SIDE
            y = centre + (tiles[tile * TILE + HALF + POSITION] - MIDDLE) * SIDE
            at = end
            while at and order[at - 2] > y << bits | x:
                order[at], order[at + 1] = order[at - 2], order[at - 1]
                at -= 2
            order[at], order[at + 1] = y << bits | x, tile
            end += 2
    count = start = 0
    while start < end:
        stop = start
        while stop < end and order[stop] >> bits == order[start] >> bits:
            stop += 2
        for row in range(SIDE):
            for at in range(start, stop, 2):
                left = tiles[order[at + 1] * TILE + row] + 0
                while left:
                    cells[count] = order[at] + (row << bits) + _lowest_bit(left)
                    count += 1
                    left &= left - 1
        start = stop
