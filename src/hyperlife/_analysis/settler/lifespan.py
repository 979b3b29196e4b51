"""Finds the first generation from which a settled soup is just its pieces, run backwards."""

from ..._compiler.dialect import Array, inline, kernel
from .lists import OVERFLOW, step_list
from .records import GLIDER_CELLS, HISTORY, Settling
from .running import replay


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
def is_long_lived(job: Settling) -> bool:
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
