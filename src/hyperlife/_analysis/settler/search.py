"""Seeds soups, runs them until they are proved to have settled, and counts what is left.

The population is sampled as a soup runs. Only when it repeats is a proof tried. Nothing that is
decided about a soup depends on those before it, or on where the calls pause.
"""

from ..._compiler.language import Int64s, Uint8s, Uint32s, Uint64s, inline, kernel
from ..._engines.tiles.layout import STRIDE
from ..._stencils.stencil import Stencil
from .ash import AXES, NO_REPEAT, Ash, find_clusters, next_meeting
from .layout import (
    AGE,
    DIMENSIONS,
    ESCAPED,
    EXPLODED,
    FAILURES,
    GAIN_PERIOD,
    GLIDER_CELLS,
    GLIDER_SAMPLE,
    GLIDERS,
    GROWING,
    HISTORY,
    IS_EXACT,
    LIMIT,
    LONG_PERIOD,
    MAX_POPULATION,
    NEXT_REPORT,
    NEXT_TRY,
    PAIRS,
    PAUSED,
    PIECES,
    POOL_FULL,
    POOL_ROOM,
    POOL_USED,
    POPULATION,
    REPORTS_GROWTH,
    SAMPLES,
    SOUP,
    TOO_HARD,
    UNSETTLED,
    WORK,
)
from .lifespan import rewind
from .lists import OVERFLOW, Lists, step_list
from .running import Soups, list_cells, run, sample_stride, sow, watch_soup
from .shapes import Shapes, count_shapes
from .tiles import Plane

_SETTLED, _RUNNING = -1, -2
# Short periods of the samples are looked for at each one, and long periods now and then.
_SHORT_PERIOD, _LONG_LOOK = 6, 32
_MOST_FAILURES = 9
_STEADY = 32  # samples that must show the same growth


@kernel
def _sample_period(history: Int64s, samples: int, longest: int) -> int:
    """The least period that the samples have just shown twice over, or 0."""
    for period in range(1, min(longest, (samples - 1) // 2) + 1):
        at, stop = samples - 1, samples - 2 - period
        while at > stop and history[at & HISTORY - 1] == history[at - period & HISTORY - 1]:
            at -= 1
        if at == stop:
            return period
    return 0


@inline
def _rise(history: Int64s, sample: int, period: int) -> int:
    now, then = sample & HISTORY - 1, sample - period & HISTORY - 1
    return history[HISTORY + now] - history[HISTORY + then]  # type: ignore[no-any-return]


@kernel
def _period_of_growth(history: Int64s, samples: int) -> int:
    """The least period over which the totals have long been rising as in the one before, or 0."""
    for period in range(1, min(HISTORY // 8, (samples - _STEADY) // 2) + 1):
        at, stop = samples - 1, samples - 1 - _STEADY
        while at > stop and 0 < _rise(history, at, period) == _rise(history, at - period, period):
            at -= 1
        if at == stop:
            return period
    return 0


@kernel
def _judge(
    stencil: Stencil, lists: Lists, plane: Plane, soups: Soups, ash: Ash, shapes: Shapes
) -> int:
    """Take a sample, try a proof if the samples suggest one, and count the ash if it holds."""
    settings, state, history = lists.settings, lists.state, soups.history
    population = state[POPULATION]
    total = population + GLIDER_CELLS * state[ESCAPED]
    if not population:
        return _SETTLED
    if total > settings[MAX_POPULATION]:
        return EXPLODED
    history[state[SAMPLES] & HISTORY - 1] = population
    history[HISTORY + (state[SAMPLES] & HISTORY - 1)] = total
    state[SAMPLES] += 1
    is_last = state[AGE] >= settings[LIMIT]
    long_look = is_last or state[SAMPLES] % _LONG_LOOK == 0
    if long_look and not is_last and settings[REPORTS_GROWTH] and state[AGE] >= state[NEXT_REPORT]:
        state[GAIN_PERIOD] = _period_of_growth(history, state[SAMPLES]) * sample_stride(settings)
        if state[GAIN_PERIOD]:
            state[NEXT_REPORT] = 2 * state[AGE]
            if list_cells(stencil, lists, plane, soups, ash, shapes.cells) != OVERFLOW:
                return GROWING
    longest = HISTORY // 4 if long_look else _SHORT_PERIOD
    period = _sample_period(history, state[SAMPLES], longest)
    if long_look and not period:
        state[FAILURES] = 0
    if not is_last and (not period or state[AGE] < state[NEXT_TRY]):
        return _RUNNING

    failures = state[FAILURES]
    watched = 60 if period != 1 or failures > 1 else 12 if failures or is_last else STRIDE
    size = watch_soup(stencil, lists, plane, soups, ash, shapes.cells, watched)
    clusters = NO_REPEAT if size == OVERFLOW else find_clusters(lists, ash, size, watched)
    words = AXES + 3 * settings[DIMENSIONS]
    wait = NO_REPEAT if clusters == NO_REPEAT else next_meeting(ash.boxes, clusters, words, watched)
    if period and wait == NO_REPEAT and (is_last or failures == _MOST_FAILURES):
        size = list_cells(stencil, lists, plane, soups, ash, shapes.cells)
        return TOO_HARD if size == OVERFLOW else LONG_PERIOD
    if wait and is_last:
        return UNSETTLED
    if wait:
        state[FAILURES] += wait == NO_REPEAT
        state[NEXT_TRY] = state[AGE] + (8 << failures if wait == NO_REPEAT else watched + wait)
        return _RUNNING
    # At worst every cell is an island, and every cluster is kept as well.
    if state[POOL_USED] + 2 * size * (PAIRS + 2) > settings[POOL_ROOM]:
        return POOL_FULL
    count_shapes(lists, ash, shapes, clusters, words, watched)
    return _SETTLED


@kernel
def search(
    stencil: Stencil,
    masks: Uint64s,
    settings: Int64s,
    state: Int64s,
    fates: Uint8s,
    sums: Int64s,
    spare: Int64s,
    tiles: Uint32s,
    tile_slots: Uint32s,
    queue: Uint32s,
    tile_state: Int64s,
    headings: Uint8s,
    film: Uint32s,
    trail: Int64s,
    links: Int64s,
    piece: Int64s,
    boxes: Int64s,
    pool: Int64s,
    slots: Uint32s,
    counted: Int64s,
    pieces: Int64s,
    cells: Int64s,
    soup: Int64s,
    history: Int64s,
    sites: Int64s,
    starts: Int64s,
    stop: int,
    work: int,
) -> int:
    """Work through the soups before `stop`, until `work` is spent or the caller is needed."""
    lists = Lists(settings, state, fates, sums, spare)
    plane = Plane(settings, masks, tiles, tile_slots, queue, tile_state, headings, film)
    ash = Ash(trail, links, piece, boxes)
    shapes = Shapes(pool, slots, counted, pieces, cells)
    soups = Soups(sites, starts, soup, history)
    state[WORK] = 0
    while state[SOUP] < stop and state[WORK] < work:
        if state[SAMPLES]:
            has_room = run(stencil, lists, plane, soups, sample_stride(settings))
        else:
            state[FAILURES] = state[NEXT_TRY] = state[NEXT_REPORT] = state[PIECES] = 0
            has_room = sow(stencil, lists, plane, soups)
        status = _judge(stencil, lists, plane, soups, ash, shapes) if has_room else TOO_HARD
        if status == GROWING:
            return status
        if status == _SETTLED:
            if not state[GLIDERS]:
                state[GLIDER_SAMPLE] = state[SOUP]
            state[GLIDERS] += state[ESCAPED]
            if settings[IS_EXACT] and not rewind(stencil, lists, plane, soups, ash, shapes):
                status = TOO_HARD
        if status != _RUNNING:
            state[SAMPLES] = 0
            state[SOUP] += status != POOL_FULL
            if status != _SETTLED:
                return status
    return PAUSED


@kernel
def record(
    stencil: Stencil,
    settings: Int64s,
    state: Int64s,
    fates: Uint8s,
    sums: Int64s,
    spare: Int64s,
    cells: Int64s,
    frames: Int64s,
    room: int,
    starts: Int64s,
    generations: int,
) -> int:
    """Step the `starts[1]` cells, and lay each generation after the last. Give how many fit."""
    lists, count = Lists(settings, state, fates, sums, spare), starts[1]
    for generation in range(generations + 1):
        if generation:
            count = step_list(lists, cells, count)
        if count == OVERFLOW or starts[generation] + count > room:
            return generation
        for index in range(count):
            frames[starts[generation] + index] = cells[index]
        starts[generation + 1] = starts[generation] + count
    return generations + 1


ENTRIES = (search, record)
