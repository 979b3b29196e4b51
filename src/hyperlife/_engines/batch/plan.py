"""Sorts boards into parts that can run together, chooses each part's runner, and runs them."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ..._base.errors import BadValueError
from ..._base.text import quoted
from ..._base.threads import Pause, share_out, stop_if_cancelled
from ..._compiler import Kernels
from ..._compiler.demand import demand_for
from ..._compiler.target import register_bits
from ..._rules import (
    LIFE,
    Rule,
    Transition,
    check_agreement,
    check_rule,
    is_life_like,
    surface_of,
    transition_of,
)
from ..._space import Space, spell_size
from ..._stencils import has_stencil, is_life
from ..._stencils.choice import general_stencil, mask_bits, special_stencil
from ..padded import FlatIndices, padded_cells, steps_in_place
from .records import LaneForm
from .runner import KERNEL, Arrays, LaneRunner, Runner, Universes, cell_seconds

WIDEST_GROUP = 512
_MOST_LANE_DIMENSIONS = 5
_ONE_STENCIL_DIMENSIONS = 4  # beyond, the stencil depends on the largest count
_ALWAYS_AFFORDED = 2**25  # bytes of workspace; any more must be in proportion to the boards
_WORKSPACE_TO_BOARDS = 2
_CACHE_BYTES = (2**21, 2**24)
_ARRAY_CELLS = 2**17  # at a time, to stay in the cache
_LARGE_BOARD = 2**13  # cells, from which on no rule gains by company in NumPy
_HUGE_BOARD = 2**21  # cells, which NumPy's sums would take too much memory for
_ENDLESS = 10**8  # generations that only an engine that skips cycles will get through
_UNIVERSE_SECONDS = 3e-4  # to make one and read it
_NO_MASKS = np.zeros((1, 0), np.uint8)
_WORTH_THREADS = 2e-3  # seconds
_LOOK_SECONDS = 1e-4  # to step one once and compare it

# The last small runner, which takes longer to make than to step once.
_idle: dict[Hashable, Runner] = {}


class BatchPart(NamedTuple):
    make: Callable[[int], Runner]  # given its threads
    capacity: int  # boards in a group
    boards: FlatIndices  # rising
    rules: FlatIndices  # for each of them, as the runner numbers rules
    seconds: float
    # Parts with equal keys can use one runner. It is None if that is too large to keep.
    key: Hashable = None


class BoardGroup(NamedTuple):
    runner: Runner
    boards: slice | FlatIndices
    rules: FlatIndices
    pause: Pause


def space_under(rule: Rule, given: Space, may_change_edges: bool) -> Space:
    """The space that a rule runs in: the given one, or the one that its suffix names."""
    if surface := surface_of(rule):
        if surface.size != given.sides[:2]:
            raise BadValueError(
                f"The rule {quoted(str(rule))} names a board of {spell_size(surface.size or ())}, "
                f"but the boards are {spell_size(given.sides)}."
            )
        check_agreement(rule, surface, None, None if may_change_edges else given.edges)
        given = Space(given.dimensions, surface.edges, given.size, surface.seam)
    check_rule(rule, given)
    return given


def plan(
    rules: Sequence[Rule],
    spaces: Sequence[Space],
    chosen: FlatIndices,
    generations: int,
    looks: int = 0,
) -> list[BatchPart]:
    """Board i runs under rule `chosen[i]`, in that rule's space. This may wait for a compiler.

    `looks` is how many of the generations will be watched.
    """
    if len(rules) == 1:
        return [*_parts(rules, spaces[0], chosen, generations, looks)]
    kinds: defaultdict[tuple[Space, LaneForm | None], list[int]] = defaultdict(list)
    keys = ((space, lanes_for(rule, space)) for rule, space in zip(rules, spaces, strict=True))
    for key, run in groupby(enumerate(keys), itemgetter(1)):  # comparing is quicker than hashing
        kinds[key] += (number for number, _ in run)
    parts: list[BatchPart] = []
    for (space, _), numbers in kinds.items():
        own = [rules[number] for number in numbers]
        renumbered = np.full(len(rules), -1)
        renumbered[numbers] = range(len(numbers))
        boards = np.flatnonzero(renumbered[chosen] >= 0)
        for part in _parts(own, space, renumbered[chosen[boards]], generations, looks):
            parts.append(part._replace(boards=boards[part.boards]))
    return parts


def each_group(
    parts: Sequence[BatchPart], work: Callable[[BoardGroup], None], threads: int, pause: Pause = int
) -> None:
    """Call `work` for every group. Threads that no group needs help inside the groups."""
    tasks = [(part, at) for part in parts for at in range(0, len(part.boards), part.capacity)]
    if sum(part.seconds for part in parts) < _WORTH_THREADS:
        threads = 1
    threads_each = max(1, threads // len(tasks))

    def heed() -> None:
        stop_if_cancelled()
        pause()

    def serve(drawn: Iterator[tuple[BatchPart, int]]) -> None:
        served = None
        for part, first in drawn:
            heed()
            if part is not served:
                served, runner = part, _idle.pop(part.key, None) or part.make(threads_each)
            own = slice(first, first + part.capacity)
            work(BoardGroup(runner, _as_slice(part.boards[own]), part.rules[own], heed))
        if served and served.key and threads == 1:
            _idle.clear()
            _idle[served.key] = runner

    share_out(tasks, serve, threads)


def _as_slice(boards: FlatIndices) -> slice | FlatIndices:
    """A slice where that will do, since it picks boards without copying them."""
    first, last = int(boards[0]), int(boards[-1])
    return slice(first, last + 1) if last - first + 1 == len(boards) else boards


def lanes_for(rule: Rule, space: Space) -> LaneForm | None:
    transition, dimensions = transition_of(rule), space.dimensions
    if dimensions <= _ONE_STENCIL_DIMENSIONS and is_life_like(transition):
        return _life_lanes(general_stencil, dimensions)
    if dimensions > _MOST_LANE_DIMENSIONS or not has_stencil(transition, dimensions):
        return None
    stencil = general_stencil(transition, dimensions)
    return LaneForm(stencil, dimensions) if stencil else None


def shared_lanes(lanes: LaneForm, rules: Sequence[Rule]) -> LaneForm:
    """The lanes for these rules alone. Life is common enough to have its own circuit."""
    if not all(is_life(transition_of(rule)) for rule in rules):
        return lanes
    return _life_lanes(special_stencil, lanes.dimensions)


@cache
def _life_lanes(make: Callable[[Transition, int], Any], dimensions: int) -> LaneForm:
    return LaneForm(make(transition_of(LIFE), dimensions), dimensions)


@lru_cache(16)
def lanes_pay(lanes: LaneForm, space: Space, count: int, generations: int, looks: int) -> bool:
    """Whether so many boards are quicker as bits than as universes, in little enough memory."""
    cells = padded_cells(space, 0)
    afforded = max(_ALWAYS_AFFORDED, _WORKSPACE_TO_BOARDS * count * cells)
    if _workspace(lanes, space) > afforded or generations >= _ENDLESS:
        return False
    a_generation = 2e-7 + 1.5 * cells * cell_seconds(lanes) / WIDEST_GROUP
    alone = _UNIVERSE_SECONDS + looks * _LOOK_SECONDS + 2e-10 * cells + generations * a_generation
    return _lane_seconds(lanes, space, count, generations) < count * alone or space.is_twisted


def kernels_for(
    lanes: LaneForm, space: Space, rules: int, count: int, generations: int
) -> Kernels | None:
    """The kernels, unless getting them would take longer than NumPy takes over these boards."""
    demand, ahead = demand_for(KERNEL, lanes), _array_seconds(space, 1, rules, count, generations)
    if not (kernels := demand.kernels(KERNEL, lanes, ahead)):
        demand.lose(ahead)
    return kernels


def _parts(
    rules: Sequence[Rule], space: Space, chosen: FlatIndices, generations: int, looks: int
) -> Iterator[BatchPart]:
    """For boards that could share a kernel."""
    count, boards, lanes = len(chosen), np.arange(len(chosen)), lanes_for(rules[0], space)
    lanes = lanes and shared_lanes(lanes, rules)
    pays = lanes is not None and lanes_pay(lanes, space, count, generations, looks)
    if lanes and pays and (kernels := kernels_for(lanes, space, len(rules), count, generations)):
        masks = _NO_MASKS
        if lanes.stencil.mask_count:
            masks = mask_bits(lanes.stencil, [*map(transition_of, rules)])
        make = partial(LaneRunner, lanes, kernels, masks, space)
        seconds = _lane_seconds(lanes, space, count, generations)
        is_small = len(rules) == 1 and padded_cells(space, 1) <= _LARGE_BOARD
        key = (LaneRunner, transition_of(rules[0]), space) if is_small else None
        yield BatchPart(make, register_bits(), boards, chosen, seconds, key)
        return
    shares = [boards]
    if len(rules) > 1:
        shares = np.split(boards[np.argsort(chosen, kind="stable")], np.bincount(chosen).cumsum())
    for rule, own in zip(rules, shares, strict=False):
        yield _without_lanes(
            rule, space, own, generations, looks, has_engine=bool(lanes) and not pays
        )


def _without_lanes(
    rule: Rule, space: Space, boards: FlatIndices, generations: int, looks: int, has_engine: bool
) -> BatchPart:
    transition, count = transition_of(rule), len(boards)
    reach, chosen = transition.neighbourhood.range, np.zeros(count, np.intp)
    padded = padded_cells(space, reach)
    seconds = _array_seconds(space, reach, 1, count, generations)
    is_long = seconds > (10 * _UNIVERSE_SECONDS + looks * _LOOK_SECONDS) * count
    if (
        padded > (_HUGE_BOARD if steps_in_place(transition, space.dimensions) else _ARRAY_CELLS)
        or generations >= _ENDLESS
        or (is_long and (has_engine or padded >= _LARGE_BOARD))
    ):
        return BatchPart(partial(Universes, rule, space), 1, boards, chosen, seconds)
    # Groups of one size, so that the last leaves little of its array idle.
    capacity = math.ceil(count / math.ceil(count / max(1, _ARRAY_CELLS // padded)))
    key = (Arrays, transition, space, capacity) if padded <= _LARGE_BOARD else None
    return BatchPart(
        lambda _: Arrays(transition, space, capacity), capacity, boards, chosen, seconds, key
    )


def _workspace(lanes: LaneForm, space: Space) -> int:
    return 2 * padded_cells(space, 1) * lanes.stencil.planes * WIDEST_GROUP // 8


@lru_cache(16)
def _lane_seconds(lanes: LaneForm, space: Space, count: int, generations: int) -> float:
    packing = 1e-8 + 2e-10 * min(count, WIDEST_GROUP)
    beyond_caches = 1.5e-9 * sum(_workspace(lanes, space) > size for size in _CACHE_BYTES)
    a_cell = packing + generations * (cell_seconds(lanes) + beyond_caches)
    return math.ceil(count / WIDEST_GROUP) * padded_cells(space, 1) * a_cell


def _array_seconds(space: Space, reach: int, rules: int, count: int, generations: int) -> float:
    cells = min(padded_cells(space, reach), 2**62)
    return min(generations, _ENDLESS) * (1e-5 * rules + 4e-10 * cells * count)
