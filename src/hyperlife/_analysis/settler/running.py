"""Sows a soup, and runs and watches it: as a list, or in 2-D on tiles, less escaped gliders."""

from functools import reduce
from operator import or_

from ..._compiler.language import (
    U32,
    Array,
    Bits,
    inline,
    kernel,
    runtime,
    trailing_zeros,
    unsigned_shift,
)
from ..._engines.tiles.kernel import (
    ROW_BITS,
    add_neighbour,
    add_tile,
    advance,
    compact,
    enqueue,
    is_occupied,
    read_square,
    restart,
)
from ..._engines.tiles.records import MIDDLE, SIDE, STRIDE, Tiling
from ..._stencils.registers import collect, step_square
from .clusters import OVERFLOW, first_generation, step_list, watch
from .records import DENSITY_BITS, EAST, FILM, GAMMA, GLIDER_CELLS, MIXING, SOUTH, Settling

# In x + y: 5 keeps cells three apart, 2 reaches a glider's rear, and 3 allows for uneven steps.
_GLIDER_LEAD = 10


def _draw(seed: int, index: int) -> int:
    value = seed + (index + 1) * GAMMA
    for shift, factor in MIXING:
        value = (value ^ unsigned_shift(value, shift)) * factor
    return value


@kernel
def sow(job: Settling) -> bool:
    """Go to generation 0 of the soup in hand, unless there is no room for it."""
    supply, soup, cells = job.supply, job.soup, job.soup.cells
    seed, count = _draw(supply.seed, soup.number), 0
    for site in range(supply.site_count):
        cells[count] = supply.sites[site]
        count += _draw(seed, site) & (1 << DENSITY_BITS) - 1 < supply.threshold
    if not supply.site_count:
        given = soup.number - supply.first
        for site in range(supply.starts[given], supply.starts[given + 1]):
            cells[count] = supply.sites[site]
            count += 1
    soup.population, soup.age, soup.escaped = count, 0, 0
    job.lists.work += supply.site_count + count
    return job.lists.dimensions != 2 or _plant(job, cells, count)


@kernel
def run(job: Settling, generations: int, releases_gliders: bool) -> bool:
    """Go on by a multiple of `job.stride`, unless room runs out."""
    soup, tiling = job.soup, job.tiling
    soup.age += generations
    if job.lists.dimensions == 2:
        if not advance(tiling, generations, 1 << 60):
            return False
        soup.population = _count_cells(job, releases_gliders)
        job.lists.work += 8 * tiling.now.waiting + (tiling.now.count >> 2)
        return True
    for _ in range(generations):
        if 0 <= soup.population <= job.max_population:
            soup.population = step_list(job.lists, soup.cells, soup.population)
    return soup.population != OVERFLOW


@kernel
def list_cells(job: Settling) -> int:
    """Put the soup as it is now in `listed`, and give its count or OVERFLOW."""
    if job.lists.dimensions != 2:
        for index in range(job.soup.population):
            job.listed[index] = job.soup.cells[index]
        return job.soup.population
    if not _watch_tiles(job):
        return OVERFLOW
    return first_generation(job.trail.cells, job.trail.size, job.listed)


@kernel
def replay(job: Settling, generation: int) -> int:
    """List the soup in hand at a multiple of `job.stride`, with all its gliders."""
    return list_cells(job) if sow(job) and run(job, generation, False) else OVERFLOW


@inline
def watch_soup(job: Settling, generations: int) -> bool:
    """Record the trail of the next generations, if there is room. The soup stays where it is."""
    job.trail.watched = generations
    if job.stencil.planes == 1 and job.lists.dimensions == 2 and generations == STRIDE:
        return _watch_tiles(job)
    count = list_cells(job)
    return count != OVERFLOW and watch(job.lists, job.trail, job.listed, count)


@inline
def _plant(job: Settling, cells: Array[int], count: int) -> bool:
    """Start afresh with a soup whose coordinates are at least those of the keys' centre."""
    lists, tiling = job.lists, job.tiling
    right = bottom = centre = 1 << lists.bits - 2
    for index in range(count):
        right = max(right, lists.coordinate(cells[index], 0))
    if count:
        bottom = lists.coordinate(cells[count - 1], 1)
    across, down = (right - centre) // SIDE + 1, (bottom - centre) // SIDE + 1
    if 1 + across * down > tiling.room:
        return False
    restart(tiling)
    for place in range(across * down):
        add_tile(tiling, MIDDLE + place % across, MIDDLE + place // across)
    for index in range(count):
        (column, x), (row, y) = (
            divmod(lists.coordinate(cells[index], axis) - centre, SIDE) for axis in range(2)
        )
        tile, state = tiling.tiles[1 + row * across + column], (cells[index] & lists.state_mask) + 1
        for plane in range(job.stencil.planes):
            tile.halves[2 * plane].rows[y] |= (state >> plane & 1) << x
    return compact(tiling)


def _corner(tiling: Tiling, tile: int) -> tuple[int, int]:
    half = tiling.tiles[tile].halves[0]
    return (half.x - MIDDLE) * SIDE, (half.y - MIDDLE) * SIDE


@kernel
def _release_glider(job: Settling, tile: int) -> bool:
    """Remove a tile's five cells if they are a glider that is ahead of all else on its diagonal.

    Under the rules that have `headings`, nothing crosses a diagonal faster than a glider does.
    """
    tiling, now = job.tiling, job.tiling.now
    rows, top = tiling.tiles[tile].halves[0].rows, 0
    while not rows[top]:
        top += 1
    if top > SIDE - 3:
        return False
    left = trailing_zeros(rows[top] | rows[top + 1] | rows[top + 2])
    heading = job.headings[sum((rows[top + row] >> left & 7) << 3 * row for row in range(3))]
    if not heading:
        return False
    across, down = 1 if heading & EAST else -1, 1 if heading & SOUTH else -1
    x, y = _corner(tiling, tile)
    rear = across * (x + left + 1) + down * (y + top + 1) - _GLIDER_LEAD
    for other in range(1, now.count):
        x, y = _corner(tiling, other)
        front = across * (x + SIDE // 2) + down * (y + SIDE // 2) + SIDE
        if (front > rear) & (other != tile) and is_occupied(tiling, other, 0):
            return False

    rows[top] = rows[top + 1] = rows[top + 2] = 0
    now.waiting = enqueue(tiling, tiling.queue, now.waiting, tile, 1, 1)
    for link in range(runtime(3)):
        reader = tiling.tiles[tile].halves[1].links[link]
        now.waiting = enqueue(tiling, tiling.queue, now.waiting, reader, 1, min(reader, 1))
    return True


def _population(tiling: Tiling, tile: int) -> int:
    halves = tiling.tiles[tile].halves
    planes = [halves[2 * plane].rows for plane in range(tiling.stencil.planes)]
    upper, lower = (
        reduce(or_, (rows.load(first, count) for rows in planes)).view(64).count_ones()
        for first, count in ((0, 16), (16, SIDE - 16))
    )
    return (upper + lower.shuffle(range(8))).reduce("add")


@inline
def _count_cells(job: Settling, releases: bool) -> int:
    """The population, once gliders have been released if that is wanted."""
    tiling, population = job.tiling, 0
    for tile in range(1, tiling.now.count):
        cells, is_awake = _population(tiling, tile), tiling.tiles[tile].halves[1].is_queued
        may_be_glider = job.stencil.planes == 1 and (cells == GLIDER_CELLS) & is_awake & releases
        if may_be_glider and _release_glider(job, tile):
            job.soup.escaped += 1
        else:
            population += cells
    return population


@inline
def _film(tiling: Tiling, tile: int, film: Array[U32]) -> int:
    """Store the layers of a square's middle: all in one, then each. Give the rows that have cells.

    With two states, the layers are generations. With more, they are the bits of the state.
    """
    stencil, square = tiling.stencil, read_square(tiling, tile, 0)
    ever = _middle(square[0])
    for plane in range(stencil.planes):
        film.store(SIDE * (1 + plane), _middle(square[plane]))
        ever |= _middle(square[plane])
    if stencil.planes == 1:
        for generation in range(1, runtime(1 + STRIDE)):
            square = step_square(stencil, tiling.masks, 0, square)
            film.store(SIDE * (1 + generation), _middle(square[0]))
            ever |= _middle(square[0])
    film.store(0, ever)
    return ever.nonzero_lanes()


def _middle(plane: list[Bits]) -> Bits:
    return collect(plane, range(STRIDE, STRIDE + SIDE)) >> STRIDE & ROW_BITS


@inline
def _squares_in_order(job: Settling) -> int:
    """Fill `sums` with the key and the tile of each square that has cells, and count them."""
    tiling, order, bits = job.tiling, job.lists.sums, job.lists.bits
    if 4 * tiling.now.count >= tiling.now.capacity and not compact(tiling):
        return OVERFLOW
    for tile in range(1, tiling.now.count):  # put each cell in the middle of some square
        if is_occupied(tiling, tile, 0):
            for link in range(runtime(3)):
                if not tiling.tiles[tile].halves[1].links[link]:
                    add_neighbour(tiling, tile, 1, link)
    count, first_middle = 0, (1 << bits - 2) + STRIDE
    for tile in range(1, tiling.now.count):
        if reduce(or_, (rows for plane in read_square(tiling, tile, 0) for rows in plane)).any():
            x, y = _corner(tiling, tile)
            if max(abs(x), abs(y)) > first_middle - 4 * SIDE:
                return OVERFLOW
            at, key = count, (y + first_middle << bits) + x + first_middle
            while at and order[at - 1].key > key:
                order[at].key, order[at].value = order[at - 1].key, order[at - 1].value
                at -= 1
            order[at].key, order[at].value = key, tile
            count += 1
    return count


@kernel
def _watch_tiles(job: Settling) -> bool:
    """Record the trail of this generation, and with two states the next STRIDE as well.

    The tiles stay at this one. False if room runs out.
    """
    if (count := _squares_in_order(job)) == OVERFLOW:
        return False
    trail, order, bits, planes = job.trail, job.lists.sums, job.lists.bits, job.stencil.planes
    size = start = 0
    while start < count:
        stop, rows = start, 0
        while stop < count and order[stop].key >> bits == order[start].key >> bits:
            rows |= _film(job.tiling, order[stop].value, job.film[(stop - start) * FILM :])
            stop += 1
        while rows:
            row = trailing_zeros(rows)
            rows &= rows - 1
            for at in range(start, stop):
                film = job.film[(at - start) * FILM + row :]
                if size + SIDE > trail.room:
                    return False
                left = film[0]
                while left:
                    column, layers = trailing_zeros(left), 0
                    for layer in range(STRIDE + 1 if planes == 1 else planes):
                        layers |= (film[SIDE * (layer + 1)] >> column & 1) << layer
                    key = order[at].key + (row << bits) + column << job.lists.state_bits
                    cell = trail.cells[size]
                    cell.key, cell.value = (key, layers) if planes == 1 else (key + layers - 1, 1)
                    size += 1
                    left &= left - 1
        start = stop
    trail.size = size
    return True
