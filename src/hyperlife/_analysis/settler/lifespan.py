"""Finds the first generation from which a settled soup is just its pieces, run backwards."""

from ..._compiler.dialect import Array, inline, kernel
from .lists import OVERFLOW, step_list
from .records import HISTORY, Settling, SoupInHand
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


@inline
def proved_at(soup: SoupInHand) -> int:
    """A generation by which a soup had surely settled."""
    generation = soup.age
    for index in range(soup.piece_count):
        generation = max(generation, soup.pieces[index].born)
    return generation


@kernel
def rewind(job: Settling, proved: int) -> bool:
    """Give a soup that kept its gliders the age and population at which it settled, given room."""
    soup, moves = job.soup, False
    for index in range(soup.piece_count):
        moves |= soup.pieces[index].move != 0
    # Run again up to the last sample whose population shows that it came too early.
    sample = max(soup.samples - 1, 0)
    while sample and soup.populations[sample % HISTORY] == _missing(job, sample * job.stride, 0):
        sample = sample - 1 if sample > soup.samples - HISTORY else 0
    count, settled = replay(job, sample * job.stride), -1
    for generation in range(sample * job.stride, proved + 1):
        if count == OVERFLOW:
            return False
        if count != _missing(job, generation, 0) or _missing(job, generation, count):
            settled = -1
        elif settled < 0:
            settled, soup.population = generation, count
            if not moves:  # ships might yet have met, had they existed
                break
        count = step_list(job.lists, job.listed, count)
    soup.age = settled
    return settled >= 0
