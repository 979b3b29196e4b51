"""Steps the tiles that are awake. `layout` describes the memory.

Invariant: a tile that is not queued already holds what a visit would write. So a visit that changes
nothing wakes nobody, and whatever repeats every 8 generations costs nothing.
"""

from ..._compiler.language import Int64s, Uint32s, Uint64s, inline, keep_apart, kernel
from ..._stencils.squares import step_dealt_planes
from ..._stencils.stencil import Stencil
from .layout import (
    BESIDE,
    CAPACITY,
    COUNT,
    DIAGONAL,
    ELAPSED,
    FIRST_TURN,
    FULL,
    HALF,
    LAST_STRIDE,
    LAST_TURN,
    OVER,
    PAUSED,
    PHASE,
    PLANES,
    POSITION,
    QUEUED,
    STRIDE,
    TILE,
    TO_WAKE,
    UNLINKED,
    VISITS,
    WAITING,
)
from .squares_kernel import expect, read_back, read_forward, write_back, write_forward
from .store_kernel import drop_empty, enqueue, link_up, wake, wake_all

# Where a queue starts and stops, where the tiles that it wakes go, and a row on the border.
Span = tuple[int, int, int, int]
# The rules of a visit's even and odd generations.
Turns = tuple[int, int]
NO_BORDER = -1
_LOOK_AHEAD = 6
_VISITS_A_LINK = 4  # linking a tile takes about as long as so many visits


@inline
def _visit_each(
    stencil: Stencil,
    masks: Uint64s,
    tiles: Uint32s,
    queue: Uint32s,
    span: Span,
    phase: int,
    stride: int,
    turns: Turns,
) -> tuple[int, int]:
    first, stop, end, border = span
    deferred = first
    for index in range(first, stop):
        tile = int(queue[index])
        expect(stencil, tiles, queue[min(index + _LOOK_AHEAD, stop - 1)])
        square = read_back(stencil, tiles, tile) if phase else read_forward(stencil, tiles, tile)
        for generation in range(stride):
            turn = turns[1] if generation & 1 else turns[0]
            square = step_dealt_planes(stencil, masks, turn, square)
        if phase:
            changed = write_back(stencil, tiles, tile, square)
        else:
            changed = write_forward(stencil, tiles, tile, square)
        tiles[tile * TILE + (1 - phase) * HALF + QUEUED] = 0

        # Those who read what changed are the same tiles that the visit read.
        half = tile * TILE + phase * HALF
        itself, beside, over, diagonal = changed
        first_link, second_link = int(tiles[half + BESIDE]), int(tiles[half + OVER])
        third_link = int(tiles[half + DIAGONAL])
        is_missing = (beside > first_link) | (over > second_link) | (diagonal > third_link)
        if is_missing | (tiles[tile * TILE + HALF + POSITION] == border):
            tiles[half + TO_WAKE] = itself | beside << 1 | over << 2 | diagonal << 3
            queue[deferred] = tile
            deferred += 1
            continue
        # Tile 0 is left alone, or threads would fight over its cache line.
        end = enqueue(tiles, queue, end, tile, phase, itself)
        end = enqueue(tiles, queue, end, first_link or tile, phase, beside)
        end = enqueue(tiles, queue, end, second_link or tile, phase, over)
        end = enqueue(tiles, queue, end, third_link or tile, phase, diagonal)
    return deferred, end


@kernel
def visit(
    stencil: Stencil,
    masks: Uint64s,
    tiles: Uint32s,
    queue: Uint32s,
    span: Span,
    phase: int,
    stride: int,
    turns: Turns,
) -> tuple[int, int]:
    """Visit the tiles in a span of the queue, and queue those that they wake.

    It touches only those tiles and their neighbours. A tile on the border, or one that would
    wake a missing tile, wakes nobody: it goes back to the start of the span, for `wake`. Gives the
    end of those, and the end of the woken.
    """
    keep_apart()
    # Constant phases and strides let the compiler make a tight loop of each.
    if stride != STRIDE:
        return _visit_each(stencil, masks, tiles, queue, span, phase, stride, turns)
    if phase:
        return _visit_each(stencil, masks, tiles, queue, span, 1, STRIDE, turns)
    return _visit_each(stencil, masks, tiles, queue, span, 0, STRIDE, turns)


@inline
def has_room(state: Int64s, awake: int) -> bool:
    """Whether each of so many tiles could get three new neighbours."""
    fits: bool = state[COUNT] + 3 * state[PLANES] * awake < state[CAPACITY]
    return fits


@inline
def turns_now(state: Int64s) -> Turns:
    return state[ELAPSED] & state[LAST_TURN], state[ELAPSED] + 1 & state[LAST_TURN]


@inline
def _repeats(state: Int64s) -> bool:
    """Whether both phases were last visited alike."""
    same_stride: bool = state[LAST_STRIDE] == state[LAST_STRIDE + 1]
    return same_stride and state[FIRST_TURN] == state[FIRST_TURN + 1]


@kernel
def advance(
    stencil: Stencil,
    masks: Uint64s,
    tiles: Uint32s,
    slots: Uint32s,
    queue: Uint32s,
    state: Int64s,
    generations: int,
    visits: int,
) -> int:
    """Go on for so many generations or visits. FULL if the tiles need more ROOM first."""
    last_visit = state[VISITS] + visits
    while generations and state[VISITS] < last_visit:
        phase, stride = state[PHASE], min(generations, STRIDE)
        turns = turns_now(state)
        # What sleeping tiles hold is right only for the same stride from the same turn.
        is_stale = state[LAST_STRIDE + phase] != stride or state[FIRST_TURN + phase] != turns[0]
        if state[UNLINKED] and state[CAPACITY]:
            most = min(state[UNLINKED], (last_visit - state[VISITS]) // _VISITS_A_LINK + 1)
            link_up(tiles, slots, state, most)
            state[VISITS] += _VISITS_A_LINK * most
        elif not has_room(state, state[COUNT] // state[PLANES] if is_stale else state[WAITING]):
            if not drop_empty(tiles, slots, queue, state):
                return FULL
        elif is_stale:
            wake_all(tiles, slots, queue, state)
            state[LAST_STRIDE + phase], state[FIRST_TURN + phase] = stride, turns[0]
        elif not state[WAITING] and generations >= 2 * STRIDE and _repeats(state):
            state[ELAPSED] += generations - generations % (2 * STRIDE)  # all asleep
            generations %= 2 * STRIDE
        else:
            first, woken = phase * state[CAPACITY], (1 - phase) * state[CAPACITY]
            span = (first, first + state[WAITING], woken, NO_BORDER)
            deferred, end = visit(stencil, masks, tiles, queue, span, phase, stride, turns)
            for index in range(first, deferred):
                end = wake(tiles, slots, queue, state, end, queue[index] * TILE + phase * HALF)
            state[VISITS] += state[WAITING] + 1
            state[WAITING], state[PHASE] = end - woken, 1 - phase
            state[ELAPSED] += stride
            generations -= stride
    return PAUSED
