"""Runs a 2-D soup on tiles: from a list of cells to a trail, less the gliders that escape."""

from functools import reduce
from operator import or_
from typing import NamedTuple

from ...._engines.tiles.kernel import advance
from ...._engines.tiles.layout import (
    BESIDE,
    CAPACITY,
    COUNT,
    DIAGONAL,
    FULL,
    HALF,
    MIDDLE,
    POSITION,
    QUEUED,
    SIDE,
    STRIDE,
    TILE,
    WAITING,
)
from ...._engines.tiles.squares_kernel import ROW_BITS, read_forward
from ...._engines.tiles.store_kernel import (
    add_neighbour,
    add_tile,
    compact,
    enqueue,
    is_occupied,
    restart,
)
from ...._jit.language import Int64s, Uint8s, Uint32s, inline, kernel, traced
from ...._jit.vectors import Bits, Pointer
from ...._stencils.squares import collect, step_planes
from ...._stencils.stencil import Stencil
from .layout import BITS, EAST, FILM, GLIDER_CELLS, ONES, SOUTH, TILE_ROOM, TRAIL_ROOM
from .lists import OVERFLOW, coordinate

# In x + y: 5 keeps cells three apart, 2 reaches a glider's rear, and 3 allows for uneven steps.
_GLIDER_LEAD = 10


class Plane(NamedTuple):
    """Always looked at after an even number of visits, so in phase 0."""

    settings: Int64s
    tiles: Uint32s
    slots: Uint32s
    queue: Uint32s
    state: Int64s
    headings: Uint8s
    film: Uint32s


@traced
def _ones_in_tile(tiles: Pointer, tile: Bits) -> Bits:
    upper = tiles.load(tile * TILE, 16).view(64).count_ones()
    lower = tiles.load(tile * TILE + 16, SIDE - 16).view(64).count_ones()
    return (upper + lower.shuffle(range(8))).reduce("add")


@traced
def _lowest_bit(bits: Bits) -> Bits:
    return bits.trailing_zeros()


@kernel
def plant(plane: Plane, cells: Int64s, count: int, last_site: int) -> bool:
    """Start afresh with a soup that reaches from the keys' centre to `last_site`."""
    settings, tiles, centre = plane.settings, plane.tiles, 1 << plane.settings[BITS] - 2
    across = (coordinate(settings, last_site, 0) - centre) // SIDE + 1
    down = (coordinate(settings, last_site, 1) - centre) // SIDE + 1
    restart(plane.state, 1, settings[TILE_ROOM])
    for place in range(across * down):
        add_tile(tiles, plane.state, MIDDLE + place % across, MIDDLE + place // across)
    for index in range(count):
        x = coordinate(settings, cells[index], 0) - centre
        y = coordinate(settings, cells[index], 1) - centre
        tiles[(1 + y // SIDE * across + x // SIDE) * TILE + y % SIDE] |= 1 << x % SIDE
    return _lay_out(plane)


@kernel
def _lay_out(plane: Plane) -> bool:
    return compact(plane.tiles, plane.slots, plane.queue, plane.state)


@kernel
def run_tiles(rule: Stencil, plane: Plane, generations: int) -> bool:
    """Advance, unless the tiles run out."""
    masks = plane.settings  # never read, since the stencil holds its rule
    tiles, slots, queue, state = plane.tiles, plane.slots, plane.queue, plane.state
    return advance(rule, masks, tiles, slots, queue, state, generations, 1 << 60) != FULL


@inline
def _corner(tiles: Uint32s, tile: int) -> tuple[int, int]:
    at = tile * TILE + POSITION
    return (tiles[at] - MIDDLE) * SIDE, (tiles[at + HALF] - MIDDLE) * SIDE


@kernel
def _release_glider(plane: Plane, tile: int) -> bool:
    """Remove a tile's five cells if they are a glider that is ahead of all else on its diagonal.

    Under the rules that have `headings`, nothing crosses a diagonal faster than a glider does.
    """
    tiles, state, at = plane.tiles, plane.state, tile * TILE
    top = 0
    while not tiles[at + top]:
        top += 1
    if top > SIDE - 3:
        return False
    left = _lowest_bit(tiles[at + top] | tiles[at + top + 1] | tiles[at + top + 2])
    picture = 0
    for row in range(3):
        picture |= (tiles[at + top + row] + 0 >> left & 7) << 3 * row
    heading = plane.headings[picture] + 0
    if not heading:
        return False
    across, down = 1 if heading & EAST else -1, 1 if heading & SOUTH else -1
    x, y = _corner(tiles, tile)
    rear = across * (x + left + 1) + down * (y + top + 1) - _GLIDER_LEAD
    for other in range(1, state[COUNT]):
        x, y = _corner(tiles, other)
        front = across * (x + SIDE // 2) + down * (y + SIDE // 2) + SIDE
        if (front > rear) & (other != tile) and is_occupied(tiles, other * TILE):
            return False

    tiles[at + top] = tiles[at + top + 1] = tiles[at + top + 2] = 0
    state[WAITING] = enqueue(tiles, plane.queue, state[WAITING], tile, 1, 1)
    for link in range(BESIDE, DIAGONAL + 1):
        reader = tiles[at + HALF + link] + 0
        state[WAITING] = enqueue(tiles, plane.queue, state[WAITING], reader, 1, min(reader, 1))
    return True


@kernel
def survey(plane: Plane) -> tuple[int, int]:
    """Let gliders escape. Give the population that is left, and how many did."""
    population = escaped = 0
    for tile in range(1, plane.state[COUNT]):
        cells = _ones_in_tile(plane.tiles, tile)
        is_awake = plane.tiles[tile * TILE + HALF + QUEUED] != 0
        if (cells == GLIDER_CELLS) & is_awake and _release_glider(plane, tile):
            escaped += 1
        else:
            population += cells
    return population, escaped


@traced
def _holds_cells(square: tuple[Bits, ...]) -> Bits:
    return reduce(or_, square).nonzero_lanes()


@traced
def _film(rule: Stencil, square: tuple[Bits, ...], film: Pointer, at: Bits) -> Bits:
    """Store a square's middle: all generations in one, then each. Give the rows that have cells."""
    squares = [list(square)]
    for _ in range(STRIDE):
        squares.append([row for (row,) in step_planes(rule, abs, [[row] for row in squares[-1]])])
    frames = [collect(rows, range(STRIDE, STRIDE + SIDE)) >> STRIDE & ROW_BITS for rows in squares]
    ever = reduce(or_, frames)
    for index, frame in enumerate((ever, *frames)):
        film.store(at + SIDE * index, frame)
    return ever.nonzero_lanes()


@kernel
def watch_tiles(rule: Stencil, plane: Plane, trail: Int64s, order: Int64s) -> int:
    """Record the trail of the next STRIDE generations, and stay at this one. `order` is scratch."""
    tiles, state, film, bits = plane.tiles, plane.state, plane.film, plane.settings[BITS]
    if 4 * state[COUNT] >= state[CAPACITY] and not _lay_out(plane):
        return OVERFLOW
    for tile in range(1, state[COUNT]):  # each cell must be in the middle of some tile's square
        if is_occupied(tiles, tile * TILE):
            for link in range(BESIDE, DIAGONAL + 1):
                if not tiles[tile * TILE + HALF + link]:
                    add_neighbour(tiles, plane.slots, state, tile * TILE + HALF, link)
    end = 0
    for tile in range(1, state[COUNT]):
        if _holds_cells(read_forward(rule, tiles, tile)):
            x, y = _corner(tiles, tile)
            key = (y << bits) + x + (plane.settings[ONES] << bits - 2)
            at = end
            while at and order[at - 2] > key:
                order[at], order[at + 1] = order[at - 2], order[at - 1]
                at -= 2
            order[at], order[at + 1] = key, tile
            end += 2

    size = start = 0
    while start < end:
        stop, rows = start, 0
        while stop < end and order[stop] >> bits == order[start] >> bits:
            square = read_forward(rule, tiles, order[stop + 1])
            rows |= _film(rule, square, film, (stop - start) // 2 * FILM)
            stop += 2
        while rows:
            row = _lowest_bit(rows)
            rows &= rows - 1
            for at in range(start, stop, 2):
                frames = (at - start) // 2 * FILM + row
                left = film[frames] + 0
                if size + SIDE > plane.settings[TRAIL_ROOM]:
                    return OVERFLOW
                while left:
                    column, times = _lowest_bit(left), 0
                    for time in range(STRIDE + 1):
                        times |= (film[frames + SIDE * (time + 1)] + 0 >> column & 1) << time
                    trail[2 * size], trail[2 * size + 1] = order[at] + (row << bits) + column, times
                    size += 1
                    left &= left - 1
        start = stop
    return size
