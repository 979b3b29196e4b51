"""Seeds soups, runs them until they are proved to have settled, and counts what is left.

The population is sampled as a soup runs. Only when it repeats is a proof tried. Nothing that is
decided about a soup depends on those before it, or on where the calls pause.
"""

from ...._engines.tiles.layout import COUNT, STRIDE, WAITING
from ...._jit.language import Int64s, Uint8s, Uint32s, inline, kernel, traced
from ...._jit.vectors import Bits
from ...._stencils.stencil import Stencil
from .ash import AXES, NO_REPEAT, Ash, find_clusters, next_meeting, watch
from .layout import (
    AGE,
    DENSITY_BITS,
    DIMENSIONS,
    ESCAPED,
    EXPLODED,
    FAILURES,
    GAMMA,
    GLIDER_CELLS,
    GLIDER_SAMPLE,
    GLIDERS,
    HISTORY,
    LIMIT,
    MAX_POPULATION,
    MIXING,
    NEXT_TRY,
    PAIRS,
    PAUSED,
    POOL_FULL,
    POOL_ROOM,
    POOL_USED,
    POPULATION,
    SAMPLES,
    SEED,
    SITES,
    SOUP,
    THRESHOLD,
    TOO_HARD,
    UNSETTLED,
    WORK,
)
from .lists import OVERFLOW, Lists, copy, first_generation, step_list
from .shapes import Shapes, count_shapes
from .tiles import Plane, plant, run_tiles, survey, watch_tiles

_SETTLED, _RUNNING = -1, -2
# Generations between samples. On tiles, settled ash costs next to nothing to run.
_TILE_STRIDE, _LIST_STRIDE = 24, 4
# Short periods of the samples are looked for at each one, and long periods now and then.
_SHORT_PERIOD, _LONG_LOOK = 6, 32
_MOST_FAILURES = 9


@traced
def _draw(seed: Bits, index: Bits) -> Bits:
    value = seed + (index + 1) * GAMMA
    for shift, factor in MIXING:
        value = (value ^ value >> shift) * factor
    return value


@inline
def _sow(settings: Int64s, sites: Int64s, soup: int, cells: Int64s) -> int:
    seed, count = _draw(settings[SEED], soup), 0
    for site in range(settings[SITES]):
        cells[count] = sites[site]
        count += _draw(seed, site) & (1 << DENSITY_BITS) - 1 < settings[THRESHOLD]
    return count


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
def _run(rule: Stencil, lists: Lists, plane: Plane, soup: Int64s) -> bool:
    """Go on to the next sample, unless room runs out."""
    settings, state = lists.settings, lists.state
    if settings[DIMENSIONS] == 2:
        if not run_tiles(rule, plane, _TILE_STRIDE):
            return False
        state[POPULATION], escaped = survey(plane)
        state[ESCAPED] += escaped
        state[AGE] += _TILE_STRIDE
        state[WORK] += 8 * plane.state[WAITING] + (plane.state[COUNT] >> 2)
        return True
    for _ in range(_LIST_STRIDE):
        if 0 <= state[POPULATION] <= settings[MAX_POPULATION]:
            state[POPULATION] = step_list(lists, soup, state[POPULATION])
    state[AGE] += _LIST_STRIDE
    return state[POPULATION] != OVERFLOW  # type: ignore[no-any-return]


@inline
def _watch(
    rule: Stencil,
    lists: Lists,
    plane: Plane,
    ash: Ash,
    soup: Int64s,
    cells: Int64s,
    generations: int,
) -> int:
    """Record the trail of the next generations, and leave the soup where it is."""
    count = lists.state[POPULATION]
    if lists.settings[DIMENSIONS] != 2:
        copy(soup, cells, count)
    else:
        size = watch_tiles(rule, plane, ash.trail, lists.sums)
        if size == OVERFLOW or generations == STRIDE:
            return size
        count = first_generation(ash.trail, size, cells)
    return watch(lists, ash, cells, count, generations)


@kernel
def _judge(
    rule: Stencil,
    lists: Lists,
    plane: Plane,
    ash: Ash,
    shapes: Shapes,
    soup: Int64s,
    history: Int64s,
) -> int:
    """Take a sample, try a proof if the samples suggest one, and count the ash if it holds."""
    settings, state = lists.settings, lists.state
    population = state[POPULATION]
    if not population:
        return _SETTLED
    if population + GLIDER_CELLS * state[ESCAPED] > settings[MAX_POPULATION]:
        return EXPLODED
    history[state[SAMPLES] & HISTORY - 1] = population
    state[SAMPLES] += 1
    is_last = state[AGE] >= settings[LIMIT]
    long_look = is_last or state[SAMPLES] % _LONG_LOOK == 0
    period = _sample_period(history, state[SAMPLES], HISTORY // 4 if long_look else _SHORT_PERIOD)
    if long_look and not period:
        state[FAILURES] = 0
    if not is_last and (not period or state[AGE] < state[NEXT_TRY]):
        return _RUNNING

    failures = state[FAILURES]
    watched = 60 if period != 1 or failures > 1 else 12 if failures or is_last else STRIDE
    size = _watch(rule, lists, plane, ash, soup, shapes.cells, watched)
    clusters = NO_REPEAT if size == OVERFLOW else find_clusters(lists, ash, size, watched)
    words = AXES + 3 * settings[DIMENSIONS]
    wait = NO_REPEAT if clusters == NO_REPEAT else next_meeting(ash.boxes, clusters, words, watched)
    if period and wait == NO_REPEAT and (is_last or failures == _MOST_FAILURES):
        return TOO_HARD
    if wait and is_last:
        return UNSETTLED
    if wait:
        state[FAILURES] += wait == NO_REPEAT
        state[NEXT_TRY] = state[AGE] + (8 << failures if wait == NO_REPEAT else watched + wait)
        return _RUNNING
    # At worst every cell is an island, and every cluster is kept as well.
    if state[POOL_USED] + 2 * size * (PAIRS + 2) > settings[POOL_ROOM]:
        return POOL_FULL
    count_shapes(lists, ash, shapes, clusters, words, watched, soup)
    return _SETTLED


@kernel
def search(
    rule: Stencil,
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
    cells: Int64s,
    sites: Int64s,
    soup: Int64s,
    history: Int64s,
    stop: int,
    work: int,
) -> int:
    """Work through the soups before `stop`, until `work` is spent or the caller is needed."""
    lists = Lists(settings, state, fates, sums, spare)
    plane = Plane(settings, tiles, tile_slots, queue, tile_state, headings, film)
    ash = Ash(trail, links, piece, boxes)
    shapes = Shapes(pool, slots, counted, cells)
    state[WORK] = 0
    while state[SOUP] < stop and state[WORK] < work:
        if state[SAMPLES]:
            has_room = _run(rule, lists, plane, soup)
        else:
            state[AGE] = state[FAILURES] = state[NEXT_TRY] = state[ESCAPED] = 0
            state[POPULATION] = _sow(settings, sites, state[SOUP], soup)
            state[WORK] += settings[SITES]
            has_room = settings[DIMENSIONS] != 2 or plant(
                plane, soup, state[POPULATION], sites[settings[SITES] - 1]
            )
        status = _judge(rule, lists, plane, ash, shapes, soup, history) if has_room else TOO_HARD
        if status == _SETTLED:
            if not state[GLIDERS]:
                state[GLIDER_SAMPLE] = state[SOUP]
            state[GLIDERS] += state[ESCAPED]
        if status != _RUNNING:
            state[SAMPLES] = 0
            state[SOUP] += status != POOL_FULL
            if status != _SETTLED:
                return status
    return PAUSED


ENTRIES = (search,)
