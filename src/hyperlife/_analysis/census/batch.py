"""Takes the census of one batch of soups or patterns, on the thread that asks."""

import math
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

import numpy as np

from ..._api.universe import Universe, inside
from ..._base.errors import KernelError
from ..._base.threads import Pause
from ..._cells import Cells
from ..clusters import Ash, frame_of
from ..settler import Budget, KeyFields, KeyList, Settler, fits_kernel, kernels_for
from ..settler.tally import EXPLODED, UNSETTLED, Tally
from ..settling import Run
from ..symmetry import NONE, most_copies
from .soups import Soups

_PLACES_AT_ONCE = 2**18

_this_thread = threading.local()


def load_kernel(soups: Soups) -> bool:
    """Get the kernel ready, and say whether there is one for these soups."""
    if not fits_kernel(soups.automaton):
        return False
    if soups.seed is not None and soups.map().places.max() >= KeyFields(soups.automaton).widest:
        return False
    try:
        kernels_for(soups.automaton)
    except KernelError:
        return False
    return True


def run_batch(soups: Soups, start: int, stop: int, pause: Pause = int, long_life: int = 0) -> Tally:
    tally = Tally(start, stop, long_life=long_life)
    if not load_kernel(soups):
        for number in range(start, stop):
            settle_slowly(soups, soups.universe(number), number, tally, pause)
        return tally
    places, sources = soups.map()
    with _settler(soups) as settler:
        sites = places @ settler.packing.strides + settler.packing.centre
        if isinstance(soups.seed, int) and soups.symmetry == NONE:
            settler.sow(sites, soups.stream, soups.threshold)
            _count(settler, soups, range(start, stop), soups.universe, tally, pause)
            return tally
        sites, firsts = np.unique(sites, return_index=True)
        step = max(1, _PLACES_AT_ONCE // len(sources))
        for first in range(start, stop, step):
            numbers = range(first, min(first + step, stop))
            alive = soups.boxes(numbers.start, numbers.stop).T[sources]
            if len(sites) < len(sources):
                alive = np.logical_or.reduceat(alive, firsts)
            keys = np.broadcast_to(sites, alive.T.shape)[alive.T]
            settler.give(first, keys, _starts(alive.sum(axis=0)))
            _count(settler, soups, numbers, soups.universe, tally, pause)
    return tally


def run_patterns(
    soups: Soups, start: int, patterns: Sequence[Cells], pause: Pause = int, long_life: int = 0
) -> Tally:
    tally = Tally(start, start + len(patterns), long_life=long_life)
    left = list(range(len(patterns)))  # for want of a kernel, or too large for it

    def universe(number: int) -> Universe:
        return soups.universe_of(patterns[number - start])

    if load_kernel(soups):
        with _settler(soups) as settler:
            keys, sizes = _keys_of(patterns, settler)
            settler.give(start, keys, _starts(sizes))
            left = [at for at in np.flatnonzero(sizes == 0).tolist() if patterns[at].population]
            for before, after in pairwise([-1, *left, len(patterns)]):
                numbers = range(start + before + 1, start + after)
                _count(settler, soups, numbers, universe, tally, pause)
    for index in left:
        settle_slowly(soups, universe(start + index), start + index, tally, pause)
    return tally


def settle_slowly(
    soups: Soups, universe: Universe, number: int, tally: Tally, pause: Pause
) -> None:
    """Count one soup as `identify` would. This has no bounds on periods or coordinates."""
    run = Run(universe, soups.limit, soups.max_population, lambda _: pause())
    end = None if run.exploded else run.settle(or_grow=soups.counts_growth)
    if end is None:
        codes = [EXPLODED if run.exploded else UNSETTLED]
    elif isinstance(end, Ash):
        pieces = (cluster.piece(run.automaton) for cluster in end.clusters)
        codes = [part.code for piece in pieces for part in piece.objects]
        if universe.generation >= tally.long_life - 1:
            lifespan = run.first_settled(end).generation
            tally.add_life(number, lifespan, lifespan)
    else:
        codes = [source.code for source in end]
    for code in codes:
        tally.add(code, 1, number)


def _count(
    settler: Settler,
    soups: Soups,
    numbers: range,
    universe: Callable[[int], Universe],
    tally: Tally,
    pause: Pause,
) -> None:
    for number in settler.count(numbers, tally, pause):
        settle_slowly(soups, universe(number), number, tally, pause)


def time_exactly(soups: Soups, tally: Tally, universe: Callable[[int], Universe]) -> bool:
    """Find the lifespans that are only bounded, and say whether there were any."""
    unsure = [number for number, (least, most) in tally.lives.items() if least < most]
    if not unsure:
        return False
    budget = _budget(soups)._replace(reports_growth=False, is_exact=True)
    settler = Settler(soups.automaton, budget) if load_kernel(soups) else None
    for number in unsure:
        if number in tally.lives:
            lifespan = _lifespan(universe(number), tally.lives[number][1], settler)
            tally.add_life(number, lifespan, lifespan)
    return True


def _lifespan(universe: Universe, most: int, settler: Settler | None) -> int:
    rows = frame_of(inside(universe).stepper.cells())
    if settler and (found := settler.settle(rows[:, :-1], rows[:, -1])):
        return found[1]
    # It is known to settle, though this proof may take longer and see higher peaks.
    run = Run(universe, 4 * most + 10_000, sys.maxsize, int)
    ash = run.settle(or_grow=False)
    return run.first_settled(ash).generation if isinstance(ash, Ash) else most


def _budget(soups: Soups) -> Budget:
    most_sown = math.prod(soups.size) * most_copies(soups.symmetry)
    return Budget(soups.limit, soups.max_population, most_sown, soups.counts_growth)


@contextmanager
def _settler(soups: Soups) -> Iterator[Settler]:
    budget = _budget(soups)
    # Taken out while in use, so that one that an error has left halfway is not used again.
    settler = vars(_this_thread).pop("settler", None)
    if settler is None or (settler.automaton, settler.budget) != (soups.automaton, budget):
        settler = Settler(soups.automaton, budget)
    yield settler
    _this_thread.settler = settler


def _starts(sizes: KeyList) -> KeyList:
    return np.concatenate(([0], sizes.cumsum()))


def _keys_of(patterns: Sequence[Cells], settler: Settler) -> tuple[KeyList, KeyList]:
    """The keys of the patterns, each from its own corner, and how many each has: 0 if too large."""
    packing, most = settler.packing, settler.budget.max_population
    sizes = np.zeros(len(patterns), np.int64)
    listed = {i: c.coordinates() for i, c in enumerate(patterns) if 0 < c.population <= most}
    listed = {index: rows for index, rows in listed.items() if rows.dtype != object}
    if not listed:
        return np.zeros(1, np.int64), sizes
    counts = np.array(list(map(len, listed.values())))
    rows, firsts = np.concatenate(list(listed.values())), counts.cumsum() - counts
    rows -= np.minimum.reduceat(rows, firsts).repeat(counts, axis=0)
    fits = np.maximum.reduceat(rows, firsts).max(axis=1) < packing.widest
    sizes[list(listed)] = counts * fits
    keys = rows @ packing.strides + packing.centre
    if packing.state_bits:
        keys += np.concatenate([patterns[index].listed_states() for index in listed]) - 1
    return keys[fits.repeat(counts)], sizes
