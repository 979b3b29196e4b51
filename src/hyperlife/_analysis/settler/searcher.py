"""Feeds the kernel, and names the shapes that it finds. A searcher serves one thread at a time."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from operator import sub
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._rules import LIFE, transition_of
from ..._stencils.stencil import Stencil
from ..._stencils.tuning import RuleKernels, first_stencil, rule_kernels
from ..proofs.automaton import Automaton
from ..proofs.clusters import CellRows, prove
from ..proofs.growth import prove_growth
from ..proofs.objects import Object, Piece, objects_of
from . import layout
from .arrays import Budget, allocate
from .tables import Packing, has_fates

MODULE = "_analysis.settler.search"
_WORK_A_CALL = 2**22
_GLIDER = "xq4_153"
_MOST_RECORDED, _MOST_WATCHED = 2**24, 2**19  # cells
_LONG_WATCHES = (256, 1024)
# Where some of the kernel's arguments are.
_SITES, _STARTS, _STOP = range(-4, -1)

# Takes a code, how often it was met, and the first soup that had it.
Count = Callable[[str, int, int], object]
Keys = NDArray[np.int64]


def fits_kernel(automaton: Automaton) -> bool:
    return automaton.dimensions <= layout.MOST_DIMENSIONS and has_fates(
        automaton.transition, automaton.dimensions
    )


def stencil_for(automaton: Automaton) -> Stencil:
    return first_stencil(MODULE, _tiled(automaton), 2)


def kernels_for(automaton: Automaton) -> RuleKernels:
    return rule_kernels(MODULE, _tiled(automaton), 2)


def _tiled(automaton: Automaton) -> Any:
    """Only tiles have a stencil. Lists read the rule from a table, so Life's kernel serves them."""
    return (automaton.transition if automaton.dimensions == 2 else transition_of(LIFE),)


class Searcher:
    def __init__(self, automaton: Automaton, budget: Budget) -> None:
        self.automaton, self.budget, self.packing = automaton, budget, Packing(automaton)
        self.arrays = allocate(automaton, budget, self.packing)
        self._settings, self._state = self.arrays["settings"], self.arrays["state"]
        self._pool = self.arrays["pool"]
        self._objects: dict[int, tuple[Object, ...]] = {}
        self._soups: tuple[Keys, Keys] = (np.zeros(1, np.int64), np.zeros(2, np.int64))
        self._kernels = kernels_for(automaton)
        self._prepare()
        self._state[layout.POOL_USED] = 1

    def sow(self, sites: Keys, seed: int, threshold: int) -> None:
        """Make the soups random."""
        self._settings[[layout.SEED, layout.THRESHOLD, layout.SITES]] = seed, threshold, len(sites)
        self._use(sites, self._soups[1])

    def give(self, first: int, keys: Keys, starts: Keys) -> None:
        """Make soup `first + n` the keys from `starts[n]` up to `starts[n + 1]`."""
        self._settings[layout.SITES], self._settings[layout.FIRST_GIVEN] = 0, first
        self._use(keys, starts)

    def search(
        self, start: int, stop: int, count: Count, pause: Callable[[], object]
    ) -> Iterator[tuple[int, int]]:
        """Count what soups leave. Yield the number and the status of each that is not counted."""
        state = self._state
        state[layout.SOUP] = start
        while state[layout.SOUP] < stop:
            pause()
            status = self._call(stop)
            if status == layout.POOL_FULL:
                self._harvest(count)
                self._empty_pool()
            elif status == layout.GROWING:
                self._count_if_growing(count)
            elif status == layout.LONG_PERIOD:
                if not self._count_if_repeating(count):
                    yield int(state[layout.SOUP]) - 1, layout.TOO_HARD
            elif status != layout.PAUSED:
                yield int(state[layout.SOUP]) - 1, status
        self._harvest(count)

    def settle(self, rows: CellRows, states: Any) -> tuple[list[Piece], int, int] | None:
        """One pattern's pieces, and when and with how many cells it settled. It must be exact."""
        state, packing = self._state, self.packing
        columns = rows.T.tolist()  # for so few cells, lists are quicker than NumPy
        corner = list(map(min, columns))
        if max(map(sub, map(max, columns), corner)) >= packing.widest:
            return None
        keys = (rows - np.array(corner)).dot(packing.strides)
        keys += states + (packing.centre - 1)
        self._soups[1][1] = len(keys)
        self._search[_SITES] = keys
        state[layout.SOUP] = state[layout.SAMPLES] = 0
        while (status := self._call(1)) == layout.POOL_FULL or not state.item(layout.SOUP):
            if status == layout.GROWING:
                return None
            if status == layout.POOL_FULL:
                self._empty_pool()
        if status != layout.PAUSED:
            return None
        figures = state.tolist()
        words = self.arrays["pieces"][: layout.PIECE * figures[layout.PIECES]].tolist()
        mask, centre = (1 << packing.bits) - 1, 1 << packing.bits - 2
        axes = [
            [(key >> shift & mask) + (low - centre) for key in words[layout.ORIGIN :: layout.PIECE]]
            for shift, low in zip(packing.shifts.tolist(), corner, strict=True)
        ]
        objects = map(self._objects_at, words[layout.PLACE :: layout.PIECE])
        pieces = map(Piece, objects, zip(*axes, strict=True), words[layout.BORN :: layout.PIECE])
        return list(pieces), figures[layout.AGE], figures[layout.POPULATION]

    def after(self, frame: CellRows, generations: int) -> CellRows:
        keys, starts = self._record(frame, generations)
        is_whole = len(starts) > generations + 1
        return self.packing.frame(keys[starts[-2] :] if is_whole else keys[:0])

    def film(self, frame: CellRows, generations: int) -> list[CellRows]:
        keys, starts = self._record(frame, generations)
        rows = self.packing.frame(keys)
        return [rows[start:stop] for start, stop in pairwise(starts)] or [frame]

    def _record(self, frame: CellRows, generations: int) -> tuple[Keys, list[int]]:
        """The keys of each generation that there is room for, and where each starts."""
        arrays, count = self.arrays, len(frame)
        if not count or abs(frame[:, :-1]).max() >= self.packing.widest:
            return np.empty(0, np.int64), [0]
        arrays["cells"][:count] = np.sort(self.packing.keys(frame))
        keys = np.empty(min((generations + 1) * (2 * count + 1024), _MOST_RECORDED), np.int64)
        starts = np.zeros(generations + 2, np.int64)
        starts[1] = count
        lists = (arrays[name] for name in ("settings", "state", "fates", "sums", "spare", "cells"))
        done = self._ready.kernels["record"](*lists, keys, len(keys), starts, generations)
        return keys[: starts[done]], starts[: done + 1].tolist()

    def _prepare(self) -> None:
        self._ready = self._kernels.current
        arguments = (self._ready.masks, *self.arrays.values(), *self._soups, 0, _WORK_A_CALL)
        self._search = self._ready.kernels["search"].prepare(*arguments)

    def _use(self, sites: Keys, starts: Keys) -> None:
        self._search[_SITES], self._search[_STARTS] = self._soups = sites, starts

    def _call(self, stop: int) -> int:
        started = perf_counter()
        self._search[_STOP] = stop
        status = self._search()
        # Between soups, the rule's own kernel may take over. It gives the same results.
        self._kernels.review(perf_counter() - started)
        if self._kernels.current is not self._ready and not self._state[layout.SAMPLES]:
            self._prepare()
        return status

    def _listed(self) -> CellRows:
        return self.packing.frame(self.arrays["cells"][: self._state[layout.POPULATION]])

    def _count_if_repeating(self, count: Count) -> bool:
        """Watch the last soup for longer than the kernel's own proof can."""
        frame, soup = self._listed(), int(self._state[layout.SOUP]) - 1
        gliders = int(self._state[layout.ESCAPED])
        most = self.budget.max_population - layout.GLIDER_CELLS * gliders
        for watch in (each for each in _LONG_WATCHES if each * len(frame) <= _MOST_WATCHED):
            frames = self.film(frame, watch)
            if max(map(len, frames)) <= most and (ash := prove(frames, watch, self.automaton)):
                for cluster in ash.clusters:
                    for part in cluster.from_least_phase().piece(self.automaton).objects:
                        count(part.code, 1, soup)
                if gliders:
                    count(_GLIDER, gliders, soup)
                return True
        return False

    def _count_if_growing(self, count: Count) -> None:
        state, frame = self._state, self._listed()
        watch = int(state[layout.AGE]) // 128
        if sources := prove_growth(
            frame, int(state[layout.GAIN_PERIOD]), watch, self, self.automaton
        ):
            for source in sources:
                count(source.code, 1, int(state[layout.SOUP]))
            state[layout.SAMPLES] = 0
            state[layout.SOUP] += 1

    def _harvest(self, count: Count) -> None:
        pool, state = self._pool, self._state
        places = self.arrays["counted"][: state[layout.COUNTED]]
        counts, samples = pool[places + layout.MET].tolist(), pool[places + layout.SAMPLE].tolist()
        for place, times, sample in zip(places.tolist(), counts, samples, strict=True):
            for part in self._objects_at(place):
                count(part.code, times, sample)
        if gliders := int(state[layout.GLIDERS]):
            count(_GLIDER, gliders, int(state[layout.GLIDER_SAMPLE]))
        pool[places + layout.MET] = state[layout.COUNTED] = state[layout.GLIDERS] = 0

    def _empty_pool(self) -> None:
        self._objects.clear()
        self.arrays["slots"][:] = 0
        self._state[layout.POOL_USED], self._state[layout.COUNTED] = 1, 0

    def _objects_at(self, place: int) -> tuple[Object, ...]:
        if place not in self._objects:
            period, size = self._pool[[place + layout.PERIOD, place + layout.SIZE]].tolist()
            pairs = self._pool[place + layout.PAIRS :][: 2 * size].reshape(size, 2)
            rows = map(tuple, self.packing.frame(pairs[:, 0], origin=0).tolist())
            cells = list(zip(rows, pairs[:, 1].tolist(), strict=True))
            frames = tuple(
                tuple(cell for cell, times in cells if times >> time & 1)
                for time in range(period + 1)
            )
            self._objects[place] = objects_of(frames, self.automaton)
        return self._objects[place]
