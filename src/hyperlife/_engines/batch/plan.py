"""Sorts boards into parts that can run together, and chooses each part's runner."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ..._base.errors import BadValueError
from ..._base.text import quoted
from ..._compiler import Kernels
from ..._compiler.demand import demand_for
from ..._rules import LIFE, Rule, Transition, check_rule, is_life_like, surface_of, transition_of
from ..._space import Space, spell_size
from ..._stencils.choice import general_stencil, mask_bits, special_stencil
from ..._stencils.scope import has_stencil, is_life
from .arrays import Arrays
from .lanes import KERNEL, LaneRunner, cell_seconds
from .layout import Lanes
from .margin import padded_cells
from .runner import Numbers, Runner

WIDEST_GROUP = 512
_MOST_LANE_DIMENSIONS = 5
_ONE_STENCIL_DIMENSIONS = 4  # beyond, the stencil depends on the largest count
_ALWAYS_AFFORDED = 2**25  # bytes of workspace; any more must be in proportion to the boards
_WORKSPACE_TO_BOARDS = 2
_CACHE_BYTES = (2**21, 2**24)
_ARRAY_CELLS = 2**17  # at a time, to stay in the cache
_LARGE_BOARD = 2**13  # cells, from which on no rule gains by company in NumPy
_ENDLESS = 10**8  # generations that only an engine that skips cycles will get through
_UNIVERSE_SECONDS = 3e-4  # to make one and read it
_LOOK_SECONDS = 1e-4  # to step one once and compare it


class Part(NamedTuple):
    make: Callable[[int], Runner]  # given its threads
    capacity: int  # boards in a group
    boards: Numbers  # rising
    rules: Numbers  # for each of them, as the runner numbers rules
    seconds: float


def space_under(rule: Rule, given: Space, may_change_edges: bool) -> Space:
    """The space that a rule runs in: the given one, or the one that its suffix names."""
    if surface := surface_of(rule):
        if surface.size != given.sides[:2]:
            raise BadValueError(
                f"The rule {quoted(str(rule))} names a board of {spell_size(surface.size or ())}, "
                f"but the boards are {spell_size(given.sides)}."
            )
        if surface.edges != given.edges and not may_change_edges:
            raise BadValueError(
                f"The rule {quoted(str(rule))} names a board, and another kind of edges is given "
                "too. Leave one out."
            )
        given = Space(given.dimensions, surface.edges, given.size, surface.seam)
    check_rule(rule, given)
    return given


def plan(
    rules: Sequence[Rule],
    spaces: Sequence[Space],
    chosen: Numbers,
    generations: int,
    looks: int = 0,
) -> list[Part]:
    """Board i runs under rule `chosen[i]`, in that rule's space. This may wait for a compiler.

    `looks` is how many of the generations will be watched.
    """
    kinds: defaultdict[tuple[Space, Lanes | None], list[int]] = defaultdict(list)
    keys = ((space, lanes_for(rule, space)) for rule, space in zip(rules, spaces, strict=True))
    for key, run in groupby(enumerate(keys), itemgetter(1)):  # comparing is quicker than hashing
        kinds[key] += (number for number, _ in run)
    parts: list[Part] = []
    for (space, lanes), numbers in kinds.items():
        own = [rules[number] for number in numbers]
        renumbered = np.full(len(rules), -1)
        renumbered[numbers] = range(len(numbers))
        boards = np.flatnonzero(renumbered[chosen] >= 0)
        parts += _parts(own, space, lanes, boards, renumbered[chosen[boards]], generations, looks)
    return parts


def lanes_for(rule: Rule, space: Space) -> Lanes | None:
    transition, dimensions = transition_of(rule), space.dimensions
    if dimensions <= _ONE_STENCIL_DIMENSIONS and is_life_like(transition):
        return _life_like_lanes(dimensions)
    return _lanes(transition, dimensions)


@cache
def _life_like_lanes(dimensions: int) -> Lanes | None:
    return _lanes(transition_of(LIFE), dimensions)


def _lanes(transition: Transition, dimensions: int) -> Lanes | None:
    if dimensions > _MOST_LANE_DIMENSIONS or not has_stencil(transition, dimensions):
        return None
    stencil = general_stencil(transition, dimensions)
    return Lanes(stencil, dimensions) if stencil else None


def shared_lanes(lanes: Lanes, rules: Sequence[Rule]) -> Lanes:
    """The lanes for these rules alone. Life is common enough to have its own circuit."""
    if not all(is_life(transition_of(rule)) for rule in rules):
        return lanes
    return lanes._replace(stencil=special_stencil(transition_of(rules[0]), lanes.dimensions))


def lanes_pay(lanes: Lanes, space: Space, count: int, generations: int, looks: int) -> bool:
    """Whether so many boards are quicker as bits than as universes, in little enough memory."""
    cells = padded_cells(space, 0)
    afforded = max(_ALWAYS_AFFORDED, _WORKSPACE_TO_BOARDS * count * cells)
    if _workspace(lanes, space) > afforded or generations >= _ENDLESS:
        return False
    a_generation = 2e-7 + 1.5 * cells * cell_seconds(lanes) / WIDEST_GROUP
    alone = _UNIVERSE_SECONDS + looks * _LOOK_SECONDS + 2e-10 * cells + generations * a_generation
    return _lane_seconds(lanes, space, count, generations) < count * alone or space.is_twisted


def kernels_for(
    lanes: Lanes, space: Space, rules: int, count: int, generations: int
) -> Kernels | None:
    """The kernels, unless getting them would take longer than NumPy takes over these boards."""
    demand, ahead = demand_for(KERNEL, lanes), _array_seconds(space, 1, rules, count, generations)
    if not (kernels := demand.kernels(KERNEL, lanes, ahead)):
        demand.lose(ahead)
    return kernels


def _parts(
    rules: list[Rule],
    space: Space,
    lanes: Lanes | None,
    boards: Numbers,
    chosen: Numbers,
    generations: int,
    looks: int,
) -> Iterator[Part]:
    count = len(boards)
    lanes = lanes and shared_lanes(lanes, rules)
    pays = lanes is not None and lanes_pay(lanes, space, count, generations, looks)
    if lanes and pays and (kernels := kernels_for(lanes, space, len(rules), count, generations)):
        masks = np.zeros((1, 0), np.uint8)
        if lanes.stencil.mask_count:
            masks = mask_bits(lanes.stencil, [*map(transition_of, rules)])
        make = partial(LaneRunner, lanes, kernels, masks, space)
        seconds = _lane_seconds(lanes, space, count, generations)
        yield Part(make, 8 * kernels["vector_bytes"](), boards, chosen, seconds)
        return
    order = np.argsort(chosen, kind="stable")
    for rule, own in zip(
        rules, np.split(boards[order], np.bincount(chosen).cumsum()), strict=False
    ):
        yield _without_lanes(
            rule, space, own, generations, looks, has_engine=bool(lanes) and not pays
        )


def _without_lanes(
    rule: Rule, space: Space, boards: Numbers, generations: int, looks: int, has_engine: bool
) -> Part:
    transition, chosen = transition_of(rule), np.zeros_like(boards)
    reach = transition.neighbourhood.range
    padded = padded_cells(space, reach)
    seconds = _array_seconds(space, reach, 1, len(boards), generations)
    is_long = seconds > (10 * _UNIVERSE_SECONDS + looks * _LOOK_SECONDS) * len(boards)
    if (
        padded > _ARRAY_CELLS
        or generations >= _ENDLESS
        or (is_long and (has_engine or padded >= _LARGE_BOARD))
    ):
        from .universes import Universes

        return Part(partial(Universes, [rule], space), 1, boards, chosen, seconds)
    return Part(
        lambda _: Arrays(transition, space), _ARRAY_CELLS // padded, boards, chosen, seconds
    )


def _workspace(lanes: Lanes, space: Space) -> int:
    return 2 * padded_cells(space, 1) * lanes.stencil.planes * WIDEST_GROUP // 8


def _lane_seconds(lanes: Lanes, space: Space, count: int, generations: int) -> float:
    packing = 1e-8 + 2e-10 * min(count, WIDEST_GROUP)
    beyond_caches = 1.5e-9 * sum(_workspace(lanes, space) > size for size in _CACHE_BYTES)
    a_cell = packing + generations * (cell_seconds(lanes) + beyond_caches)
    return math.ceil(count / WIDEST_GROUP) * padded_cells(space, 1) * a_cell


def _array_seconds(space: Space, reach: int, rules: int, count: int, generations: int) -> float:
    cells = min(padded_cells(space, reach), 2**62)
    return min(generations, _ENDLESS) * (3e-5 * rules + 8e-10 * cells * count)
