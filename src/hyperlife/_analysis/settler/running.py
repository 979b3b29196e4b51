"""Sows a soup, and runs and watches it: on tiles in 2-D, and otherwise as a list."""

from typing import NamedTuple

from ..._compiler.language import Int64s, inline, kernel, traced
from ..._compiler.vectors import Bits
from ..._engines.tiles.layout import COUNT, PLANES, STRIDE, WAITING
from ..._stencils.stencil import Stencil
from .ash import Ash, watch
from .layout import (
    AGE,
    DENSITY_BITS,
    DIMENSIONS,
    ESCAPED,
    FIRST_GIVEN,
    GAMMA,
    MAX_POPULATION,
    MIXING,
    POPULATION,
    SEED,
    SITES,
    SOUP,
    THRESHOLD,
    WORK,
)
from .lists import OVERFLOW, Lists, copy, first_generation, step_list
from .tiles import Plane, plant, run_tiles, survey, watch_tiles

# Generations between samples. On tiles, settled ash costs next to nothing to run.
_TILE_STRIDE, _LIST_STRIDE = 24, 4


class Soups(NamedTuple):
    sites: Int64s  # where a random soup may have cells, or the cells of all the given ones
    starts: Int64s  # where each given soup starts, and where the last one ends
    cells: Int64s  # of the soup in hand, unless it is on tiles
    history: Int64s


@traced
def _draw(seed: Bits, index: Bits) -> Bits:
    value = seed + (index + 1) * GAMMA
    for shift, factor in MIXING:
        value = (value ^ value >> shift) * factor
    return value


@inline
def sample_stride(settings: Int64s) -> int:
    return _TILE_STRIDE if settings[DIMENSIONS] == 2 else _LIST_STRIDE


@kernel
def sow(stencil: Stencil, lists: Lists, plane: Plane, soups: Soups) -> bool:
    """Go to generation 0 of soup number SOUP, unless there is no room for it."""
    settings, state, cells = lists.settings, lists.state, soups.cells
    seed, count = _draw(settings[SEED], state[SOUP]), 0
    for site in range(settings[SITES]):
        cells[count] = soups.sites[site]
        count += _draw(seed, site) & (1 << DENSITY_BITS) - 1 < settings[THRESHOLD]
    if not settings[SITES]:
        given = state[SOUP] - settings[FIRST_GIVEN]
        for site in range(soups.starts[given], soups.starts[given + 1]):
            cells[count] = soups.sites[site]
            count += 1
    state[POPULATION] = count
    state[AGE] = state[ESCAPED] = 0
    state[WORK] += settings[SITES] + count
    return settings[DIMENSIONS] != 2 or plant(stencil, plane, cells, count)


@kernel
def run(stencil: Stencil, lists: Lists, plane: Plane, soups: Soups, generations: int) -> bool:
    """Go on by a multiple of `sample_stride`, unless room runs out."""
    settings, state = lists.settings, lists.state
    state[AGE] += generations
    if settings[DIMENSIONS] == 2:
        if not run_tiles(stencil, plane, generations):
            return False
        state[POPULATION], escaped = survey(stencil, plane)
        state[ESCAPED] += escaped
        state[WORK] += 8 * plane.state[WAITING] + (plane.state[COUNT] >> 2)
        return True
    for _ in range(generations):
        if 0 <= state[POPULATION] <= settings[MAX_POPULATION]:
            state[POPULATION] = step_list(lists, soups.cells, state[POPULATION])
    return state[POPULATION] != OVERFLOW  # type: ignore[no-any-return]


@kernel
def list_cells(
    stencil: Stencil, lists: Lists, plane: Plane, soups: Soups, ash: Ash, cells: Int64s
) -> int:
    """List the soup as it is now, and give its count or OVERFLOW."""
    if lists.settings[DIMENSIONS] != 2:
        copy(soups.cells, cells, lists.state[POPULATION])
        return lists.state[POPULATION]  # type: ignore[no-any-return]
    size = watch_tiles(stencil, plane, ash.trail, lists.sums)
    return OVERFLOW if size == OVERFLOW else first_generation(ash.trail, size, cells)


@inline
def watch_soup(
    stencil: Stencil,
    lists: Lists,
    plane: Plane,
    soups: Soups,
    ash: Ash,
    cells: Int64s,
    generations: int,
) -> int:
    """Record the trail of the next generations, and leave the soup where it is."""
    if lists.settings[DIMENSIONS] == 2 and generations == STRIDE and plane.state[PLANES] == 1:
        return watch_tiles(stencil, plane, ash.trail, lists.sums)
    count = list_cells(stencil, lists, plane, soups, ash, cells)
    return OVERFLOW if count == OVERFLOW else watch(lists, ash, cells, count, generations)
