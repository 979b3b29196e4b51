"""Sows soups, runs them until they are proved to have settled, and counts what is left.

The population is sampled as a soup runs. Only when it repeats is a proof tried. Nothing that is
counted depends on the soups before, or on where the calls pause.
"""

from ..._compiler.language import Array, inline, kernel
from ..._engines.tiles.records import STRIDE
from .clusters import NO_REPEAT, find_repeats, next_meeting
from .lists import OVERFLOW, step_list
from .pieces import count_pieces, find_pieces, is_long_lived
from .records import (
    EXPLODED,
    GLIDER_CELLS,
    GROWING,
    HISTORY,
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
    find_pieces(job)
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
                count_pieces(job)
            if is_long_lived(job):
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
