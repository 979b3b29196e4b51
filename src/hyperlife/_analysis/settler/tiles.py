"""Runs a 2-D soup on tiles: from a list of cells to a trail, less the gliders that escape."""

from functools import reduce
from operator import or_
from typing import NamedTuple

from ..._compiler.language import Int64s, Uint8s, Uint32s, Uint64s, inline, kernel, traced
from ..._compiler.vectors import Bits, Pointer
from ..._engines.tiles.kernel import advance
from ..._engines.tiles.layout import (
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
from ..._engines.tiles.squares_kernel import ROW_BITS, read_forward
from ..._engines.tiles.store_kernel import (
    add_neighbour,
    add_tile,
    compact,
    enqueue,
    holds_cells,
    is_occupied,
    restart,
)
from ..._stencils.squares import collect, step_planes
from ..._stencils.stencil import Stencil
from .layout import BITS, EAST, FILM, GLIDER_CELLS, SOUTH, STATE_BITS, TILE_ROOM, TRAIL_ROOM
from .lists import OVERFLOW, coordinate, state_mask

# In x + y: 5 keeps cells three apart, 2 reaches a glider's rear, and 3 allows for uneven steps.
_GLIDER_LEAD = 10


class Plane(NamedTuple):
    """Always looked at after an even number of visits, so in phase 0."""

    settings: Int64s
    masks: Uint64s
    tiles: Uint32s
    slots: Uint32s
    queue: Uint32s
    state: Int64s
    headings: Uint8s
    film: Uint32s


@traced
def _planes(stencil: Stencil, like: Bits) -> Bits:
    return like.like(stencil.planes)


@traced
def _ones_in_tile(stencil: Stencil, tiles: Pointer, tile: Bits) -> Bits:
    upper, lower = (
        reduce(
            or_,
            (tiles.load((tile + plane) * TILE + first, rows) for plane in range(stencil.planes)),
        )
        .view(64)
        .count_ones()
        for first, rows in ((0, 16), (16, SIDE - 16))
    )
    return (upper + lower.shuffle(range(8))).reduce("add")


@traced
def _lowest_bit(bits: Bits) -> Bits:
    return bits.trailing_zeros()


@kernel
def plant(stencil: Stencil, plane: Plane, cells: Int64s, count: int) -> bool:
    """Start afresh with a soup whose coordinates are at least those of the keys' centre."""
    settings, tiles, centre = plane.settings, plane.tiles, 1 << plane.settings[BITS] - 2
    planes, ages = _planes(stencil, count), state_mask(settings)
    right = bottom = centre
    for index in range(count):
        right = max(right, coordinate(settings, cells[index], 0))
    if count:
        bottom = coordinate(settings, cells[count - 1], 1)
    across, down = (right - centre) // SIDE + 1, (bottom - centre) // SIDE + 1
    if (1 + across * down) * planes > settings[TILE_ROOM]:
        return False
    restart(plane.state, planes, settings[TILE_ROOM])
    for place in range(across * down):
        add_tile(tiles, plane.state, MIDDLE + place % across, MIDDLE + place // across)
    for index in range(count):
        x = coordinate(settings, cells[index], 0) - centre
        y = coordinate(settings, cells[index], 1) - centre
        tile, state = (1 + y // SIDE * across + x // SIDE) * planes, (cells[index] & ages) + 1
        for bit in range(planes):
            tiles[(tile + bit) * TILE + y % SIDE] |= (state >> bit & 1) << x % SIDE
    return _lay_out(plane)


@kernel
def _lay_out(plane: Plane) -> bool:
    return compact(plane.tiles, plane.slots, plane.queue, plane.state)


@kernel
def run_tiles(stencil: Stencil, plane: Plane, generations: int) -> bool:
    """Advance, unless the tiles run out."""
    tiles, slots, queue, state = plane.tiles, plane.slots, plane.queue, plane.state
    return advance(stencil, plane.masks, tiles, slots, queue, state, generations, 1 << 60) != FULL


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
        picture |= (int(tiles[at + top + row]) >> left & 7) << 3 * row
    heading = int(plane.headings[picture])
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
        reader = int(tiles[at + HALF + link])
        state[WAITING] = enqueue(tiles, plane.queue, state[WAITING], reader, 1, min(reader, 1))
    return True


@kernel
def survey(stencil: Stencil, plane: Plane) -> tuple[int, int]:
    """Let gliders escape. Give the population that is left, and how many did."""
    population = escaped = 0
    planes = _planes(stencil, 0)
    for tile in range(planes, plane.state[COUNT], planes):
        cells = _ones_in_tile(stencil, plane.tiles, tile)
        is_awake = plane.tiles[tile * TILE + HALF + QUEUED] != 0
        if (planes == 1) & (cells == GLIDER_CELLS) & is_awake and _release_glider(plane, tile):
            escaped += 1
        else:
            population += cells
    return population, escaped


@traced
def _has_cells(square: tuple[Bits, ...]) -> Bits:
    return reduce(or_, square).nonzero_lanes()


@traced
def _film(
    stencil: Stencil, masks: Pointer, square: tuple[Bits, ...], film: Pointer, at: Bits
) -> Bits:
    """Store the layers of a square's middle: all in one, then each. Give the rows that have cells.

    With two states, the layers are generations. With more, they are the bits of the state.
    """
    hands = len(square) // stencil.planes
    layers = [list(square[first : first + hands]) for first in range(0, len(square), hands)]
    rule = stencil.masks_at(masks, 0, square[0])
    for _ in range(STRIDE if stencil.planes == 1 else 0):
        layers.append([row for (row,) in step_planes(stencil, rule, [[row] for row in layers[-1]])])
    frames = [collect(rows, range(STRIDE, STRIDE + SIDE)) >> STRIDE & ROW_BITS for rows in layers]
    ever = reduce(or_, frames)
    for index, frame in enumerate((ever, *frames)):
        film.store(at + SIDE * index, frame)
    return ever.nonzero_lanes()


@kernel
def watch_tiles(stencil: Stencil, plane: Plane, trail: Int64s, order: Int64s) -> int:
    """Record the trail of this generation, and with two states the next STRIDE as well.

    The tiles stay at this one. `order` is scratch.
    """
    tiles, state, film, bits = plane.tiles, plane.state, plane.film, plane.settings[BITS]
    planes, state_bits = _planes(stencil, 0), plane.settings[STATE_BITS]
    if 4 * state[COUNT] >= state[CAPACITY] and not _lay_out(plane):
        return OVERFLOW
    for tile in range(planes, state[COUNT], planes):  # put each cell in the middle of some square
        if holds_cells(tiles, state, tile, 0):
            for link in range(BESIDE, DIAGONAL + 1):
                if not tiles[tile * TILE + HALF + link]:
                    add_neighbour(tiles, plane.slots, state, tile * TILE + HALF, link)
    end, first_middle = 0, (1 << bits - 2) + STRIDE
    for tile in range(planes, state[COUNT], planes):
        if _has_cells(read_forward(stencil, tiles, tile)):
            x, y = _corner(tiles, tile)
            if max(abs(x), abs(y)) > first_middle - 4 * SIDE:
                return OVERFLOW
            key = (y + first_middle << bits) + x + first_middle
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
            square = read_forward(stencil, tiles, order[stop + 1])
            rows |= _film(stencil, plane.masks, square, film, (stop - start) // 2 * FILM)
            stop += 2
        while rows:
            row = _lowest_bit(rows)
            rows &= rows - 1
            for at in range(start, stop, 2):
                frames = (at - start) // 2 * FILM + row
                left = int(film[frames])
                if size + SIDE > plane.settings[TRAIL_ROOM]:
                    return OVERFLOW
                while left:
                    column, layers = _lowest_bit(left), 0
                    for layer in range(STRIDE + 1 if planes == 1 else planes):
                        layers |= (int(film[frames + SIDE * (layer + 1)]) >> column & 1) << layer
                    key = order[at] + (row << bits) + column << state_bits
                    trail[2 * size] = key if planes == 1 else key + layers - 1
                    trail[2 * size + 1] = layers if planes == 1 else 1
                    size += 1
                    left &= left - 1
        start = stop
    return size
