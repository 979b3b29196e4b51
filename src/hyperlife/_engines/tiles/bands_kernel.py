"""Steps tiles on several threads, each of which takes a band of rows.

Within a round a thread writes only to the tiles of its band. The last to finish then makes the new
tiles and wakes those across the borders, alone, and opens the next round. Any thread may take any
band, so none ever waits for one that has not started.
"""

from ..._compiler.language import Int64s, Uint32s, Uint64s, inline, kernel, traced
from ..._compiler.vectors import Bits, Pointer
from ..._stencils.stencil import Stencil
from .kernel import advance, has_room, turns_now, visit
from .layout import (
    BANDS,
    BOTTOM_ROW,
    CAPACITY,
    DEFERRED,
    ELAPSED,
    FINISHED,
    FIRST_BAND,
    HALF,
    IS_OPEN,
    IS_OVER,
    LAST_GENERATION,
    LAST_VISIT,
    LENGTH,
    LINE,
    MOST_WOKEN,
    PATIENCE,
    PAUSED,
    PHASE,
    PLACES,
    POSITION,
    ROUND,
    STRIDE,
    TILE,
    TOP_ROW,
    VISITS,
    WAITING,
    YIELD,
)
from .store_kernel import wake

# The tiles, hash slots, queue and state, then the bands' queues and their figures.
Shared = tuple[Uint32s, Uint32s, Uint32s, Int64s, Uint32s, Int64s]
# A waiting thread looks so many times, for a few microseconds, before it starts to yield its core.
_SPINS = 10_000


@traced
def _count_in(figures: Pointer, field: Bits) -> Bits:
    return figures.fetch_add(field, 1)


@traced
def _peek(figures: Pointer, field: Bits) -> Bits:
    return figures.load_shared(field)


@traced
def _change(figures: Pointer, field: Bits, old: Bits, new: Bits) -> Bits:
    """Whether this thread is the one that changed the field."""
    return figures.exchange_if(field, old, new)


@traced
def _give_way(figures: Pointer) -> None:
    figures.load(YIELD).call()


@inline
def _queue_of(figures: Int64s, band: int, phase: int) -> int:
    places: int = figures[PLACES]
    return (2 * band + phase) * places


@inline
def _visit_band(stencil: Stencil, masks: Uint64s, shared: Shared, band: int) -> None:
    tiles, _, _, state, queues, figures = shared
    phase, own = state[PHASE], FIRST_BAND + band * LINE
    first, woken = _queue_of(figures, band, phase), _queue_of(figures, band, 1 - phase)
    border = figures[own + (TOP_ROW if phase else BOTTOM_ROW)]
    span = (first, first + figures[own + LENGTH], woken, border)
    deferred, end = visit(stencil, masks, tiles, queues, span, phase, STRIDE, turns_now(state))
    figures[own + LENGTH], figures[own + DEFERRED] = end - woken, deferred - first


@kernel
def _deal(shared: Shared, first: int, stop: int) -> None:
    """Add a span of the common queue to the queues of the tiles' bands."""
    tiles, _, queue, state, queues, figures = shared
    band = 0
    for index in range(first, stop):
        row = tiles[queue[index] * TILE + HALF + POSITION]
        while row > figures[FIRST_BAND + band * LINE + BOTTOM_ROW]:
            band += 1
        while row < figures[FIRST_BAND + band * LINE + TOP_ROW]:
            band -= 1
        length = FIRST_BAND + band * LINE + LENGTH
        queues[_queue_of(figures, band, state[PHASE]) + figures[length]] = queue[index]
        figures[length] += 1


@kernel
def _open_round(shared: Shared) -> None:
    """Let the bands be claimed, or else put their queues back into the common one and end."""
    _, _, queue, state, queues, figures = shared
    bands, waiting, longest = figures[BANDS], 0, 0
    for band in range(bands):
        waiting += figures[FIRST_BAND + band * LINE + LENGTH]
        longest = max(longest, figures[FIRST_BAND + band * LINE + LENGTH])
    state[WAITING] = waiting
    if (
        figures[PATIENCE] > 0
        and state[ELAPSED] + STRIDE <= figures[LAST_GENERATION]
        and state[VISITS] < figures[LAST_VISIT]
        and 0 < MOST_WOKEN * longest < figures[PLACES]
        and has_room(state, waiting)
    ):
        figures[PATIENCE] -= longest - waiting // bands + 1
        figures[FINISHED] = 0
        for band in range(bands):
            _change(figures, FIRST_BAND + band * LINE + IS_OPEN, 0, 1)
    else:
        end = state[PHASE] * state[CAPACITY]
        for band in range(bands):
            first = _queue_of(figures, band, state[PHASE])
            for index in range(first, first + figures[FIRST_BAND + band * LINE + LENGTH]):
                queue[end] = queues[index]
                end += 1
        _count_in(figures, IS_OVER)
    _count_in(figures, ROUND)


@inline
def _close_round(shared: Shared) -> None:
    tiles, slots, queue, state, queues, figures = shared
    phase, end = state[PHASE], 0
    for band in range(figures[BANDS]):
        first = _queue_of(figures, band, phase)
        for index in range(first, first + figures[FIRST_BAND + band * LINE + DEFERRED]):
            end = wake(tiles, slots, queue, state, end, queues[index] * TILE + phase * HALF)
    state[VISITS] += state[WAITING] + 1
    state[ELAPSED] += STRIDE
    state[PHASE] = 1 - phase
    _deal(shared, 0, end)


@kernel
def advance_together(
    stencil: Stencil,
    masks: Uint64s,
    tiles: Uint32s,
    slots: Uint32s,
    queue: Uint32s,
    state: Int64s,
    queues: Uint32s,
    figures: Int64s,
    thread: int,
) -> int:
    """One thread's part in some whole strides. Thread 0 starts them.

    The tiles are linked, and both phases were last visited with a whole stride.
    """
    shared = (tiles, slots, queue, state, queues, figures)
    bands = figures[BANDS]
    if thread == 0:
        first = state[PHASE] * state[CAPACITY]
        _deal(shared, first, first + state[WAITING])
        _open_round(shared)
    while True:
        seen = _peek(figures, ROUND)
        if _peek(figures, IS_OVER):
            return PAUSED
        for offset in range(bands):
            band = (thread + offset) % bands
            is_open = FIRST_BAND + band * LINE + IS_OPEN
            if _peek(figures, is_open) and _change(figures, is_open, 1, 0):
                _visit_band(stencil, masks, shared, band)
                if _count_in(figures, FINISHED) == bands - 1:
                    _close_round(shared)
                    _open_round(shared)
                    break
        spins = 0
        while _peek(figures, ROUND) <= seen:
            spins += 1
            if spins > _SPINS:
                _give_way(figures)


ENTRIES = (advance, advance_together)
