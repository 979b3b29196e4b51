"""Sows soups, runs them until they are proved to have settled, and counts what is left.

The population is sampled as a soup runs. Only when it repeats is a proof tried. Nothing that is
counted depends on the soups before, or on where the calls pause.

A soup's lifespan is the first generation from which it is just its pieces, run backwards.
"""

from ..._compiler.language import Array, inline, kernel
from ..._engines.tiles.records import STRIDE
from .clusters import (
    NO_REPEAT,
    OVERFLOW,
    find_repeats,
    first_generation,
    gather,
    next_alive,
    next_meeting,
    step_list,
)
from .records import (
    CLUSTER,
    EXPLODED,
    GLIDER_CELLS,
    GROWING,
    HISTORY,
    ISLAND,
    LONG_LIVED,
    LONG_PERIOD,
    PAUSED,
    POOL_FULL,
    TOO_HARD,
    UNSETTLED,
    Settling,
    SoupInHand,
)
from .running import list_cells, replay, run, sow, watch_soup

_SETTLED, _RUNNING = -1, -2
# Short periods of the samples are looked for at each one, and long periods now and then.
_SHORT_PERIOD, _LONG_LOOK = 6, 32
_MOST_FAILURES = 9
_STEADY = 32  # samples that must show the same growth


@inline
def _sample_period(soup: SoupInHand, longest: int) -> int:
    """The least period that the samples have just shown twice over, or 0."""
    series, last = soup.populations, soup.samples - 1
    for period in range(1, min(longest, last // 2) + 1):
        at, stop = last, last - 1 - period
        while at > stop and series[at % HISTORY] == series[(at - period) % HISTORY]:
            at -= 1
        if at == stop:
            return period
    return 0


def _rise(soup: SoupInHand, sample: int, period: int) -> int:
    return soup.totals[sample % HISTORY] - soup.totals[(sample - period) % HISTORY]


@inline
def _period_of_growth(soup: SoupInHand) -> int:
    """The least period over which the totals have long been rising as in the one before, or 0."""
    for period in range(1, min(HISTORY // 8, (soup.samples - _STEADY) // 2) + 1):
        at, stop = soup.samples - 1, soup.samples - 1 - _STEADY
        while at > stop and 0 < _rise(soup, at, period) == _rise(soup, at - period, period):
            at -= 1
        if at == stop:
            return period
    return 0


@inline
def _judge(job: Settling) -> int:
    """Take a sample, and try a proof if the samples suggest one."""
    soup = job.soup
    total = soup.population + GLIDER_CELLS * soup.escaped
    if not soup.population:
        return _SETTLED
    if total > job.max_population:
        return EXPLODED
    soup.populations[soup.samples % HISTORY] = soup.population
    soup.totals[soup.samples % HISTORY] = total
    soup.samples += 1
    is_last = soup.age >= job.limit
    long_look = is_last or soup.samples % _LONG_LOOK == 0
    if long_look and not is_last and job.reports_growth and soup.age >= soup.next_report:
        soup.gain_period = _period_of_growth(soup) * job.stride
        if soup.gain_period:
            soup.next_report = 2 * soup.age
            if list_cells(job) != OVERFLOW:
                return GROWING
    period = _sample_period(soup, HISTORY // 4 if long_look else _SHORT_PERIOD)
    if long_look and not period:
        soup.failures = 0
    if is_last or (period and soup.age >= soup.next_try):
        return _prove(job, period, is_last)
    return _RUNNING


@kernel
def _prove(job: Settling, period: int, is_last: bool) -> int:
    """Watch a soup whose samples have a period, and find its pieces if it has settled."""
    soup, trail, failures = job.soup, job.trail, job.soup.failures
    watched = 60 if period != 1 or failures > 1 else 12 if failures or is_last else STRIDE
    repeats = watch_soup(job, watched) and find_repeats(job.lists, trail)
    wait = next_meeting(trail, job.lists.dimensions) if repeats else NO_REPEAT
    if period and wait == NO_REPEAT and (is_last or failures == _MOST_FAILURES):
        return TOO_HARD if list_cells(job) == OVERFLOW else LONG_PERIOD
    if wait and is_last:
        return UNSETTLED
    if wait:
        soup.failures += wait == NO_REPEAT
        soup.next_try = soup.age + (8 << failures if wait == NO_REPEAT else watched + wait)
        return _RUNNING
    # At worst every cell is in a new island, and in a new cluster as well.
    if job.pool.cell_count + 2 * trail.size >= job.pool.room:
        return POOL_FULL
    _find_pieces(job)
    return _SETTLED


@kernel
def settle(job: Settling, stop: int, work: int) -> int:
    """Go through the soups before `stop`, until `work` is spent or the host is needed."""
    soup = job.soup
    job.lists.work = 0
    while soup.number < stop and job.lists.work < work:
        if soup.samples:
            has_room = run(job, job.stride, not job.is_exact)
        else:
            soup.failures = soup.next_try = soup.next_report = soup.piece_count = 0
            has_room = sow(job)
        status = _judge(job) if has_room else TOO_HARD
        if status == GROWING:
            return status
        if status == _SETTLED:
            if not job.is_exact:
                _count_pieces(job)
            if _is_long_lived(job):
                status = LONG_LIVED
        if status != _RUNNING:
            soup.samples = 0
            soup.number += status != POOL_FULL
            if status != _SETTLED:
                return status
    return PAUSED


@kernel
def record(
    job: Settling, frames: Array[int], room: int, starts: Array[int], generations: int
) -> int:
    """Step `starts[1]` listed cells, and lay each generation after the last. Give how many fit."""
    count = starts[1]
    for generation in range(generations + 1):
        if generation:
            count = step_list(job.lists, job.listed, count)
        if count == OVERFLOW or starts[generation] + count > room:
            return generation
        for index in range(count):
            frames[starts[generation] + index] = job.listed[index]
        starts[generation + 1] = starts[generation] + count
    return generations + 1


ENTRIES = (settle, replay, record)


@inline
def _lives_alone(job: Settling, size: int, period: int) -> bool:
    expected, cells = job.trail.gathered, job.listed
    count = first_generation(expected, size, cells)
    for time in range(1, period + 1):
        count = step_list(job.lists, cells, count)
        matched = 0
        for at in range(size):
            if expected[at].value >> time & 1:
                if matched >= count or cells[matched] != expected[at].key:
                    return False
                matched += 1
        if matched != count:
            return False
    return True


@inline
def _shape_of(job: Settling, size: int, period: int, origin: int) -> int:
    """The number of the gathered cells' shape. It is added to the pool if it is new."""
    pool, cells, digest = job.pool, job.trail.gathered, period
    for at in range(size):
        digest = (digest + cells[at].key - origin) * 0x2545F4914F6CDD1D + cells[at].value
        digest ^= digest >> 29
    slot = digest * 0x5851F42D4C957F2D >> 24 & pool.slot_mask
    while number := pool.slots[slot]:
        shape = pool.shapes[number]
        if shape.size == size and shape.period == period:
            difference, kept = 0, pool.cells[shape.start :]
            for at in range(size):
                difference |= kept[at].key ^ cells[at].key - origin
                difference |= kept[at].value ^ cells[at].value
            if not difference:
                return number
        slot = slot + 1 & pool.slot_mask

    number = pool.slots[slot] = pool.shape_count
    shape, kept = pool.shapes[number], pool.cells[pool.cell_count :]
    shape.met, shape.start, shape.size, shape.period = 0, pool.cell_count, size, period
    shape.lives_alone = _lives_alone(job, size, period)
    for at in range(size):
        kept[at].key, kept[at].value = cells[at].key - origin, cells[at].value
    pool.shape_count += 1
    pool.cell_count += size
    return number


@kernel
def _add_piece(job: Settling, first: int, kind: int, period: int) -> bool:
    """Add an island or a cluster to the soup's pieces, and say whether it can live alone."""
    soup, cells, since = job.soup, job.trail.gathered, job.trail.watched - period
    if not (size := gather(job.trail, first, kind, since)):
        return True
    piece = soup.pieces[soup.piece_count]
    soup.piece_count += 1
    piece.origin, piece.born = cells[0].key & ~job.lists.state_mask, soup.age + since
    piece.shape = _shape_of(job, size, period, piece.origin)
    then, again = next_alive(cells, size, 0, 0), next_alive(cells, size, 0, period)
    piece.move = cells[again].key - cells[then].key
    return job.pool.shapes[piece.shape].lives_alone != 0


@inline
def _find_pieces(job: Settling) -> None:
    """A cluster's pieces are its islands if all can live alone, or else it is one itself.

    Either way the host finds the same objects, but islands come in far fewer shapes.
    """
    trail, soup = job.trail, job.soup
    for index in range(trail.repeat_count):
        repeat, before = trail.repeats[index], soup.piece_count
        cell, splits = repeat.first, not repeat.moves
        while splits:
            if trail.links[cell].first[ISLAND] == cell:
                splits = _add_piece(job, cell, ISLAND, repeat.period)
            if not (cell := trail.links[cell].following[CLUSTER]):
                break
        if not splits:
            soup.piece_count = before
            _add_piece(job, repeat.first, CLUSTER, repeat.period)


@inline
def _count_pieces(job: Settling) -> None:
    pool, soup = job.pool, job.soup
    for index in range(soup.piece_count):
        shape = pool.shapes[soup.pieces[index].shape]
        if not shape.met:
            shape.sample = soup.number
        shape.met += 1
    if not pool.gliders:
        pool.glider_sample = soup.number
    pool.gliders += soup.escaped


@inline
def _holds(cells: Array[int], count: int, key: int) -> bool:
    low = 0
    while count > 1:
        half = count >> 1
        low += half * (cells[low + half] <= key)
        count -= half
    return cells[low] == key


@kernel
def _missing(job: Settling, generation: int, count: int) -> int:
    """How many of the pieces' cells at a generation are not among the first so many listed."""
    missing = 0
    for index in range(job.soup.piece_count):
        piece = job.soup.pieces[index]
        shape = job.pool.shapes[piece.shape]
        laps, phase = divmod(generation - piece.born, shape.period)
        origin, cells = piece.origin + laps * piece.move, job.pool.cells[shape.start :]
        for at in range(shape.size):
            if cells[at].value >> phase & 1:
                missing += not count or not _holds(job.listed, count, origin + cells[at].key)
    return missing


@kernel
def _is_long_lived(job: Settling) -> bool:
    """Bound a settled soup's lifespan, as far as it takes to say whether it may be `long_life`."""
    soup = job.soup
    soup.most_life = soup.age
    for index in range(soup.piece_count):
        soup.most_life = max(soup.most_life, soup.pieces[index].born)
    if soup.most_life < job.long_life:
        return False
    # Find the last sample whose population shows that it came too early.
    sample, flown = max(soup.samples - 1, 0), GLIDER_CELLS * soup.escaped
    while sample and soup.totals[sample % HISTORY] == flown + _missing(job, sample * job.stride, 0):
        sample = sample - 1 if sample > soup.samples - HISTORY else 0
    soup.least_life = sample * job.stride
    if not soup.escaped:
        _run_again(job)
    return soup.most_life >= job.long_life


@inline
def _run_again(job: Settling) -> None:
    """Find the very lifespan, and the population at its end, unless room runs out."""
    soup, moves = job.soup, False
    for index in range(soup.piece_count):
        moves |= soup.pieces[index].move != 0
    count, settled = replay(job, soup.least_life), -1
    for generation in range(soup.least_life, soup.most_life + 1):
        if count == OVERFLOW:
            return
        if count != _missing(job, generation, 0) or _missing(job, generation, count):
            settled = -1
        elif settled < 0:
            settled, soup.population = generation, count
            if not moves:  # ships might yet have met, had they existed
                break
        count = step_list(job.lists, job.listed, count)
    if settled >= 0:
        soup.least_life = soup.most_life = settled
