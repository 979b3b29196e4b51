"""Steps the tiles that are awake. `records` describes the memory.

Invariant: a tile that is not queued already holds what a visit would write. So a visit that changes
nothing wakes nobody, and whatever repeats every 8 generations costs nothing.
"""

from functools import reduce
from operator import or_
from typing import NamedTuple

from ..._compiler.language import U32, Array, Bits, inline, kernel, runtime, select, view_as
from ..._stencils.registers import Square, collect, deal, step_square
from .records import SIDE, STRIDE, Tiling, TilingState
from .table_kernel import drop_empty, enqueue, link_up, wake, wake_all

RIM = 2 * STRIDE  # how much of a neighbour a visit reads
ROW_BITS = (1 << SIDE) - 1
NO_BORDER = -1
_LOOK_AHEAD = 6
_VISITS_A_LINK = 4  # linking a tile takes about as long as so many visits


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
    inner, rim = (
        reduce(or_, [replace(plane, span) for plane in range(len(square))]) for span in spans
    )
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
