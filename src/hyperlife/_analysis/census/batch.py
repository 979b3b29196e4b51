"""Takes the census of one batch of soups or patterns, on the thread that asks."""

import math
import sys
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

import numpy as np

from ..._api.universe import Universe, inside
from ..._base.errors import KernelError
from ..._base.threads import Pause
from ..._cells import Cells
from ..._compiler.records import on_host
from ..clusters import Ash, CellRows, foresee, frame_of
from ..growth import prove_growth
from ..settler import Budget, KeyFields, KeyList, Settler, kernels_for, records, settle_exactly
from ..settling import Run
from ..symmetry import NONE, most_copies
from .results import EXPLODED, UNSETTLED, Tally
from .soups import Soups

_PLACES_AT_ONCE = 2**18
_GLIDER = "xq4_153"
_LONG_WATCHES, _MOST_WATCHED = (256, 1024), 2**19  # generations, and cells


def load_kernel(soups: Soups) -> bool:
    """Get the kernel ready, and say whether there is one for these soups."""
    kernels = kernels_for(soups.automaton)
    if kernels and (
        soups.seed is None or soups.map().places.max() < KeyFields(soups.automaton).widest
    ):
        with suppress(KernelError):
            return bool(kernels.loaded())
    return False


def run_batch(soups: Soups, start: int, stop: int, pause: Pause = int, long_life: int = 0) -> Tally:
    tally = Tally(start, stop, long_life=long_life)
    left: Sequence[int] = range(start, stop)  # for want of a kernel, or too hard for it
    if load_kernel(soups):
        settler = CensusSettler.borrow(soups.automaton, _budget(soups))
        count = settler.count_given if soups.seed is None else settler.count_random
        left = list(count(soups, tally, pause))
        settler.give_back()
    for number in left:
        settle_slowly(soups, number, tally, pause)
    return tally


def settle_slowly(soups: Soups, number: int, tally: Tally, pause: Pause) -> None:
    """Count one soup as `identify` would. This has no bounds on periods or coordinates."""
    universe = soups.universe(number)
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


def time_exactly(soups: Soups, tally: Tally) -> None:
    """Find the lifespans that are only bounded."""
    for number, (least, most) in tally.lives.items():
        if least < most and number in tally.lives:
            lifespan = _lifespan(soups, soups.universe(number), most)
            tally.add_life(number, lifespan, lifespan)


def _lifespan(soups: Soups, universe: Universe, most: int) -> int:
    if load_kernel(soups):
        budget = _budget(soups)._replace(reports_growth=False, is_exact=True)
        if found := settle_exactly(soups.automaton, budget, inside(universe).stepper.cells()):
            return found[1]
    # It is known to settle, though this proof may take longer and see higher peaks.
    run = Run(universe, 4 * most + 10_000, sys.maxsize, int)
    ash = run.settle(or_grow=False)
    return run.first_settled(ash).generation if isinstance(ash, Ash) else most


def _budget(soups: Soups) -> Budget:
    most_sown = math.prod(soups.size) * most_copies(soups.symmetry)
    return Budget(soups.limit, soups.max_population, most_sown, soups.counts_growth)


class CensusSettler(Settler):
    """Each way to count adds to the tally, and yields the number of each soup that is too hard."""

    def count_random(self, soups: Soups, tally: Tally, pause: Pause) -> Iterator[int]:
        (places, sources), supply = soups.map(), self._supply
        sites = self.packing.keys(places)
        if isinstance(soups.seed, int) and soups.symmetry == NONE:  # the kernel sows these
            supply.sites, supply.site_count = sites, len(sites)
            supply.seed, supply.threshold = soups.stream, soups.threshold
            yield from self._count(range(tally.start, tally.stop), tally, pause)
            return
        sites, firsts = np.unique(sites, return_index=True)
        step = max(1, _PLACES_AT_ONCE // len(sources))
        for first in range(tally.start, tally.stop, step):
            numbers = range(first, min(first + step, tally.stop))
            alive = soups.boxes(numbers.start, numbers.stop).T[sources]
            if len(sites) < len(sources):
                alive = np.logical_or.reduceat(alive, firsts)
            self._give(first, np.broadcast_to(sites, alive.T.shape)[alive.T], alive.sum(axis=0))
            yield from self._count(numbers, tally, pause)

    def count_given(self, soups: Soups, tally: Tally, pause: Pause) -> Iterator[int]:
        keys, sizes = _keys_of(list(soups.given.values()), self.packing, soups.max_population)
        self._give(tally.start, keys, sizes)
        keyless = (tally.start + np.flatnonzero(sizes == 0)).tolist()
        too_large = [number for number in keyless if soups.given[number].population]
        for before, after in pairwise([tally.start - 1, *too_large, tally.stop]):
            yield from self._count(range(before + 1, after), tally, pause)
        yield from too_large

    def _give(self, first: int, keys: KeyList, sizes: KeyList) -> None:
        """The soups from `first` on are so many of the keys each."""
        supply = self._supply
        supply.sites, supply.site_count, supply.first = keys, 0, first
        supply.starts = np.concatenate(([0], sizes.cumsum()))

    def _count(self, numbers: range, tally: Tally, pause: Pause) -> Iterator[int]:
        soup = self._soup
        soup.number = numbers.start
        while soup.number < numbers.stop:
            pause()
            self.job.long_life = tally.long_life
            status = self._call(numbers.stop)
            last = soup.number - 1
            if status == records.POOL_FULL:
                self._harvest(tally)
                self._empty_pool()
            elif status == records.GROWING:
                self._count_if_growing(tally)
            elif status in (records.EXPLODED, records.UNSETTLED):
                tally.add(EXPLODED if status == records.EXPLODED else UNSETTLED, 1, last)
            elif status == records.LONG_LIVED:
                tally.add_life(last, soup.least_life, soup.most_life)
            elif status == records.LONG_PERIOD and (ash := self._count_if_repeating(tally)):
                tally.add_life(last, *self._life_before(ash, last, tally.long_life))
            elif status != records.PAUSED:
                yield last
        self._harvest(tally)

    def _listed(self, count: int) -> CellRows:
        return self.packing.frame(on_host(self.job.listed)[:count])

    def _life_before(self, ash: Ash, number: int, long_life: int) -> tuple[int, int]:
        """Bounds on the lifespan of the last soup, whose period is long."""
        soup, stride = self._soup, self.job.stride
        proved = soup.age + _LONG_WATCHES[-1]
        if soup.escaped or not ash.clusters:
            return 0, proved

        def is_ash(generation: int) -> bool:
            soup.number = number
            count = self._ready.kernels["replay"](self.job, generation)
            soup.number = number + 1
            return np.array_equal(self._listed(max(count, 0)), frame_of(ash.at(generation)))

        # Once the clusters keep apart, a soup that is its ash stays so.
        times = range(-(-max(ash.apart_from, 0) // stride) * stride, proved, stride)
        if (early := (long_life - 1) // stride * stride) in times and is_ash(early):
            return 0, early
        first = bisect_left(times, True, key=is_ash)
        return times[first - 1] if first else 0, times[first] if first < len(times) else proved

    def _count_if_repeating(self, tally: Tally) -> Ash | None:
        """Watch the last soup for longer than the kernel's own proof can."""
        soup = self._soup
        frame, number = self._listed(soup.population), soup.number - 1
        most = self.budget.max_population - records.GLIDER_CELLS * soup.escaped
        for watch in (each for each in _LONG_WATCHES if each * len(frame) <= _MOST_WATCHED):
            frames = self.film(frame, watch)
            if max(map(len, frames)) > most:
                continue
            if isinstance(ash := foresee(frames, soup.age + watch, self.automaton), Ash):
                for cluster in ash.clusters:
                    for part in cluster.from_least_phase().piece(self.automaton).objects:
                        tally.add(part.code, 1, number)
                if soup.escaped:
                    tally.add(_GLIDER, soup.escaped, number)
                return ash
        return None

    def _count_if_growing(self, tally: Tally) -> None:
        soup = self._soup
        frame, watch = self._listed(soup.population), soup.age // 128
        if sources := prove_growth(frame, soup.gain_period, watch, self, self.automaton):
            for source in sources:
                tally.add(source.code, 1, soup.number)
            soup.samples = 0
            soup.number += 1

    def _harvest(self, tally: Tally) -> None:
        pool = self._pool
        shapes = on_host(pool.shapes)[: pool.shape_count]
        numbers = np.flatnonzero(shapes["met"])
        figures = shapes[numbers][["met", "sample"]].tolist()
        for number, (times, sample) in zip(numbers.tolist(), figures, strict=True):
            for part in self._objects_of(number):
                tally.add(part.code, times, sample)
        if pool.gliders:
            tally.add(_GLIDER, pool.gliders, pool.glider_sample)
        shapes["met"][numbers] = pool.gliders = 0


def _keys_of(patterns: Sequence[Cells], packing: KeyFields, most: int) -> tuple[KeyList, KeyList]:
    """The keys of the patterns, each from its own corner, and how many each has: 0 if too large."""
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
    keys = packing.keys(rows)
    if packing.state_bits:
        keys += np.concatenate([patterns[index].listed_states() for index in listed]) - 1
    return keys[fits.repeat(counts)], sizes
