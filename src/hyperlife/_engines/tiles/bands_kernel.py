"""Steps tiles on several threads, each of which takes a band of rows.

Within a round a thread writes only to the tiles of its band. The last to finish then makes the new
tiles and wakes those across the borders, alone, and opens the next round. Any thread may take any
band, so none ever waits for one that has not started.
"""

from ..._compiler.language import U32, Array, give_way, inline, kernel
from .kernel import Span, advance, has_room, visit, wake
from .records import MOST_WOKEN, STRIDE, Banding, Tiling

# A waiting thread looks so many times, for a few microseconds, before it starts to yield its core.
_SPINS = 10_000


def _start_of(banding: Banding, band: int, phase: int) -> int:
    return (2 * band + phase) * banding.places


def _queue_of(banding: Banding, band: int, phase: int) -> Array[U32]:
    return banding.queues[_start_of(banding, band, phase) :]


@inline
def _visit_band(tiling: Tiling, banding: Banding, number: int) -> None:
    phase, band = tiling.now.phase, banding.bands[number]
    first, woken = _start_of(banding, number, phase), _start_of(banding, number, 1 - phase)
    border = band.top_row if phase else band.bottom_row
    span = Span(banding.queues, first, first + band.waiting, woken, border)
    deferred, end = visit(tiling, span, STRIDE)
    band.waiting, band.deferred = end - woken, deferred - first


@kernel
def _open_round(tiling: Tiling, banding: Banding, first: int, stop: int) -> None:
    """Deal out a span of the common queue. Then let the bands be claimed, or else end."""
    now, bands, number = tiling.now, banding.bands, 0
    for index in range(first, stop):
        row = tiling.tiles[tiling.queue[index]].halves[0].y
        while row > bands[number].bottom_row:
            number += 1
        while row < bands[number].top_row:
            number -= 1
        _queue_of(banding, number, now.phase)[bands[number].waiting] = tiling.queue[index]
        bands[number].waiting += 1

    now.waiting = longest = 0
    for number in range(banding.count):
        now.waiting += bands[number].waiting
        longest = max(longest, bands[number].waiting)
    if (
        banding.patience > 0
        and now.elapsed + STRIDE <= banding.last_generation
        and now.visits < banding.last_visit
        and 0 < MOST_WOKEN * longest < banding.places
        and has_room(now, now.waiting)
    ):
        banding.patience -= longest - now.waiting // banding.count + 1
        banding.finished.set(0)
        for number in range(banding.count):
            bands[number].is_open.set(1)
    else:
        end = now.phase * now.capacity
        for number in range(banding.count):
            for index in range(bands[number].waiting):
                tiling.queue[end] = _queue_of(banding, number, now.phase)[index]
                end += 1
        banding.signal.is_over.set(1)
    banding.signal.round.add(1)


@inline
def _close_round(tiling: Tiling, banding: Banding) -> int:
    """Gives how many tiles it has put at the start of the common queue."""
    now, end = tiling.now, 0
    for number in range(banding.count):
        for index in range(banding.bands[number].deferred):
            end = wake(tiling, end, _queue_of(banding, number, now.phase)[index], now.phase)
    now.visits += now.waiting + 1
    now.elapsed += STRIDE
    now.phase = 1 - now.phase
    return end


@kernel
def advance_together(tiling: Tiling, banding: Banding, thread: int) -> None:
    """One thread's part in some whole strides. Thread 0 starts them.

    The tiles are linked, and both phases were last visited with a whole stride.
    """
    if thread == 0:
        first = tiling.now.phase * tiling.now.capacity
        _open_round(tiling, banding, first, first + tiling.now.waiting)
    while True:
        seen = banding.signal.round.get()
        if banding.signal.is_over.get():
            return
        for offset in range(banding.count):
            number = (thread + offset) % banding.count
            is_open = banding.bands[number].is_open
            if is_open.get() and is_open.exchange_if(1, 0):
                _visit_band(tiling, banding, number)
                if banding.finished.add(1) == banding.count - 1:
                    _open_round(tiling, banding, 0, _close_round(tiling, banding))
                    break
        spins = 0
        while banding.signal.round.get() <= seen:
            spins += 1
            if spins > _SPINS:
                give_way()


ENTRIES = (advance, advance_together)
