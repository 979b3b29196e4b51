"""Sows a soup, and runs and watches it: on tiles in 2-D, and otherwise as a list."""

from ..._compiler.dialect import inline, kernel, unsigned_shift
from ..._engines.tiles.records import STRIDE
from ..._engines.tiles.visit_kernel import advance
from .clusters import watch
from .lists import OVERFLOW, first_generation, step_list
from .records import DENSITY_BITS, GAMMA, MIXING, Settling
from .tiles import count_cells, plant, watch_tiles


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
    return job.lists.dimensions != 2 or plant(job, cells, count)


@kernel
def run(job: Settling, generations: int, releases_gliders: bool) -> bool:
    """Go on by a multiple of `job.stride`, unless room runs out."""
    soup, tiling = job.soup, job.tiling
    soup.age += generations
    if job.lists.dimensions == 2:
        if not advance(tiling, generations, 1 << 60):
            return False
        soup.population = count_cells(job, releases_gliders)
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
    if not watch_tiles(job):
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
        return watch_tiles(job)
    count = list_cells(job)
    return count != OVERFLOW and watch(job.lists, job.trail, job.listed, count)
