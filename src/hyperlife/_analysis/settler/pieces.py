"""Cuts proven ash into pieces, and finds each one's shape in the pool.

A soup's lifespan is the first generation from which it is just its pieces, run backwards.
"""

from ..._compiler.language import Array, inline, kernel
from .clusters import gather, next_alive
from .lists import OVERFLOW, first_generation, step_list
from .records import CLUSTER, GLIDER_CELLS, HISTORY, ISLAND, Settling
from .running import replay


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
def find_pieces(job: Settling) -> None:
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
def count_pieces(job: Settling) -> None:
    pool, soup = job.pool, job.soup
    for index in range(soup.piece_count):
        number = soup.pieces[index].shape
        shape = pool.shapes[number]
        if not shape.met:
            shape.sample = soup.number
            pool.counted[pool.counted_count] = number
            pool.counted_count += 1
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
