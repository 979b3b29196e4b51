"""Makes, links, wakes and drops tiles, and steps those that are awake. See `records` for memory.

Invariant: a tile that is not queued already holds what a visit would write. So a visit that changes
nothing wakes nobody, and whatever repeats every 8 generations costs nothing.
"""

from typing import NamedTuple

from ..._compiler.language import U32, Array, Bits, inline, kernel, runtime, select, spread, view_as
from ..._stencils.circuits import any_of
from ..._stencils.registers import Square, collect, deal, step_square
from .records import (
    BESIDE,
    HEADROOM,
    LEAST_CAPACITY,
    OVER,
    SIDE,
    SLOTS_A_TILE,
    STRIDE,
    Tile,
    Tiling,
    TilingState,
)

RIM = 2 * STRIDE  # how much of a neighbour a visit reads
ROW_BITS = (1 << SIDE) - 1
NO_BORDER = -1
_LOOK_AHEAD = 6
_VISITS_A_LINK = 4  # linking a tile takes about as long as so many visits
# Whom to wake, as in `Half.to_wake`.
ITSELF, EVERYONE = 1, 15
_FIELDS_A_PLANE = 64


def is_occupied(tiling: Tiling, tile: int, phase: int) -> bool:
    halves = tiling.tiles[tile].halves
    rows = (halves[2 * plane + phase].rows for plane in range(tiling.stencil.planes))
    return any_of([each.load(0, 16) | each.load(SIDE - 16, 16) for each in rows]).any()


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


class Span(NamedTuple):
    """Of a queue: the tiles to visit, where those that they wake go, and a row on the border."""

    queue: Array[U32]
    first: int
    stop: int
    end: int
    border: int


def read_square(tiling: Tiling, tile: int, phase: int) -> Square:
    """The 32x32 cells around the square that a visit writes."""
    links = tiling.tiles[tile].halves[phase].links
    own, beside, over, diagonal = (tiling.tiles[n] for n in (tile, links[0], links[1], links[2]))

    def column(main: Array[U32], rim: Array[U32]) -> Bits:
        if phase == 0:
            return main.load(0, 16).join(main.load(16, RIM).join(rim.load(0, RIM)))
        return rim.load(16, RIM).join(main.load(0, RIM)).join(main.load(RIM, 16))

    square = []
    for half in range(phase, 2 * tiling.stencil.planes, 2):
        near = column(own.halves[half].rows, over.halves[half].rows)
        far = column(beside.halves[half].rows, diagonal.halves[half].rows)
        square.append(deal(near | far << SIDE if phase == 0 else near << RIM | far >> 16))
    return square


def _write_square(tiling: Tiling, tile: int, phase: int, square: Square) -> list[bool]:
    """Store the middle. Gives whether the tile itself, and each link, reads a part that changed."""

    def replace(plane: int, span: range) -> Bits:
        stored = tiling.tiles[tile].halves[2 * plane + 1 - phase].rows
        rows = collect(square[plane], range(span.start + STRIDE, span.stop + STRIDE))
        rows = rows >> STRIDE & ROW_BITS
        changes = rows ^ stored.load(span.start, len(span))
        stored.store(span.start, rows)
        return changes

    # Sixteen rows that no neighbour above or below reads, and the eight that one does.
    spans = (range(16), range(16, SIDE)) if phase == 0 else (range(RIM, SIDE), range(RIM))
    inner, rim = (any_of([replace(plane, span) for plane in range(len(square))]) for span in spans)
    anywhere = inner | rim.join(rim)
    edge = 0xFF << 16 if phase == 0 else 0xFF
    return [part.nonzero_lanes() != 0 for part in (anywhere, anywhere & edge, rim, rim & edge)]


@inline
def _visit_each(tiling: Tiling, span: Span, phase: int, stride: int) -> tuple[int, int]:
    stencil, tiles, (queue, first, stop, end, border) = tiling.stencil, tiling.tiles, span
    turn, last_turn, deferred = tiling.now.elapsed, tiling.last_turn, first
    for index in range(first, stop):
        tile, later = queue[index], tiles[queue[min(index + _LOOK_AHEAD, stop - 1)]]
        for line in range(0, 64 * stencil.planes, 16):
            view_as(U32, later).prefetch(line)
        square = read_square(tiling, tile, phase)
        for generation in range(runtime(stride)):
            square = step_square(stencil, tiling.masks, turn + generation & last_turn, square)
        itself, *others = _write_square(tiling, tile, phase, square)
        tiles[tile].halves[1 - phase].is_queued = 0

        # Those who read what changed are the same tiles that the visit read.
        half = tiles[tile].halves[phase]
        links = [half.links[link] for link in range(3)]
        is_missing = any(wanted > link for wanted, link in zip(others, links, strict=True))
        if is_missing | (half.y == border):
            half.to_wake = itself | others[0] << 1 | others[1] << 2 | others[2] << 3
            queue[deferred] = tile
            deferred += 1
            continue
        end = enqueue(tiling, queue, end, tile, phase, itself)
        for wanted, link in zip(others, links, strict=True):
            # Tile 0 is left alone, or threads would fight over its cache line.
            end = enqueue(tiling, queue, end, select(link, link, tile), phase, wanted)
    return deferred, end


@kernel
def visit(tiling: Tiling, span: Span, stride: int) -> tuple[int, int]:
    """Visit the tiles in a span of the queue, and queue those that they wake.

    It touches only those tiles and their neighbours. A tile on the border, or one that would
    wake a missing tile, wakes nobody: it goes back to the start of the span, for `wake`. Gives the
    end of those, and the end of the woken.
    """
    if tiling.now.phase:
        return _visit_each(tiling, span, 1, stride)
    return _visit_each(tiling, span, 0, stride)


def has_room(now: TilingState, awake: int) -> bool:
    """Whether each of so many tiles could get three new neighbours."""
    return now.count + 3 * awake < now.capacity


@inline
def _repeats(now: TilingState) -> bool:
    """Whether both phases were last visited alike."""
    return now.last_stride[0] == now.last_stride[1] and now.first_turn[0] == now.first_turn[1]


@kernel
def advance(tiling: Tiling, generations: int, visits: int) -> bool:
    """Go on for so many generations or visits. False if the tiles need more room first."""
    now = tiling.now
    last_visit = now.visits + visits
    while generations and now.visits < last_visit:
        phase, stride, turn = now.phase, min(generations, STRIDE), now.elapsed & tiling.last_turn
        # What sleeping tiles hold is right only for the same stride from the same turn.
        is_stale = now.last_stride[phase] != stride or now.first_turn[phase] != turn
        if now.unlinked and now.capacity:
            most = min(now.unlinked, (last_visit - now.visits) // _VISITS_A_LINK + 1)
            link_up(tiling, most)
            now.visits += _VISITS_A_LINK * most
        elif not has_room(now, now.count if is_stale else now.waiting):
            if not drop_empty(tiling):
                return False
        elif is_stale:
            wake_all(tiling)
            now.last_stride[phase], now.first_turn[phase] = stride, turn
        elif not now.waiting and generations >= 2 * STRIDE and _repeats(now):
            now.elapsed += generations - generations % (2 * STRIDE)  # all asleep
            generations %= 2 * STRIDE
        else:
            first, woken = phase * now.capacity, (1 - phase) * now.capacity
            span = Span(tiling.queue, first, first + now.waiting, woken, NO_BORDER)
            deferred, end = visit(tiling, span, stride)
            for index in range(first, deferred):
                end = wake(tiling, end, tiling.queue[index], phase)
            now.visits += now.waiting + 1
            now.waiting, now.phase = end - woken, 1 - phase
            now.elapsed += stride
            generations -= stride
    return True
