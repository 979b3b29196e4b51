"""Takes the census of one batch of soups, on the thread that asks."""

import math
import threading
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from ..._base.memory import Memory
from ..._engines.tiles import layout as tile_layout
from ..._jit import Kernels, load_kernels
from ..._jit.buffers import aligned_zeros
from ..._rules import LIFE, Rule, transition_of
from ..._stencils.choice import special_stencil
from ..identify.identify import count_objects
from ..identify.objects import Frames, object_codes
from ..identify.settling import Run
from .kernel import layout
from .soups import Soups
from .tally import EXPLODED, UNSETTLED, Tally

_WORK_A_CALL = 2**22
_ROOM_IN_ANY_DIMENSION = 2**22
_GLIDER = "xq4_153"
_SOUTH_EAST_GLIDER = (".#. ..# ###", "#.# .## .#.", "..# #.# .##", "#.. .## ##.")

_this_thread = threading.local()


def run_batch(soups: Soups, start: int, stop: int, pause: Callable[[], object] = int) -> Tally:
    """`pause` is called about ten times a second, and may raise to stop the work."""
    tally = Tally(start, stop)
    if kernels := kernels_for(soups):
        # Taken out while in use, so that one that an error has left halfway is not used again.
        searcher = _this_thread.__dict__.pop("searcher", None)
        if searcher is None or searcher.soups != soups:
            searcher = Searcher(soups, kernels)
        searcher.search(tally, pause)
        _this_thread.searcher = searcher
    else:
        for number in range(start, stop):
            settle_slowly(soups, number, tally, pause)
    return tally


def settle_slowly(soups: Soups, number: int, tally: Tally, pause: Callable[[], object]) -> None:
    """Count one soup as `identify` would. This has no bounds on periods or coordinates."""
    run = Run(soups.universe(number), soups.limit, soups.max_population, lambda _: pause())
    ash = run.settle()
    if ash is None:
        tally.add(EXPLODED if run.exploded else UNSETTLED, 1, number)
    else:
        for code, count in count_objects(ash, soups.rule).items():
            tally.add(code, count, number)


def kernels_for(soups: Soups) -> Kernels | None:
    """The kernels, if these soups fit their keys."""
    dimensions = len(soups.size)
    reach = 2 ** (layout.field_bits(dimensions) - 2) - layout.MARGIN
    if dimensions > layout.MOST_DIMENSIONS or max(soups.size) > reach:
        return None
    # Only tiles are compiled for a rule. Lists read it from a table.
    stencil = special_stencil(transition_of(soups.rule if dimensions == 2 else LIFE), 2)
    return load_kernels("_search.census.kernel.search", stencil)


class Searcher:
    """The kernel's memory, and the codes of the shapes in its pool."""

    def __init__(self, soups: Soups, kernels: Kernels) -> None:
        self.soups = soups
        dimensions = len(soups.size)
        self._bits = layout.field_bits(dimensions)
        self._ones = sum(1 << axis * self._bits for axis in range(dimensions))
        self._centre = self._ones << self._bits - 2
        self._kernel = kernels["search"]
        self._codes: dict[int, tuple[str, ...]] = {}
        self._arrays = self._allocate()
        self._state, self._pool = self._arrays["state"], self._arrays["pool"]
        self._empty_pool()

    def search(self, tally: Tally, pause: Callable[[], object]) -> None:
        state = self._state
        state[layout.SOUP] = tally.start
        while state[layout.SOUP] < tally.stop:
            pause()
            status = self._kernel(*self._arrays.values(), tally.stop, _WORK_A_CALL)
            number = int(state[layout.SOUP]) - 1
            if status == layout.POOL_FULL:
                self._harvest(tally)
                self._empty_pool()
            elif status == layout.TOO_HARD:
                settle_slowly(self.soups, number, tally, pause)
            elif status != layout.PAUSED:
                tally.add(EXPLODED if status == layout.EXPLODED else UNSETTLED, 1, number)
        self._harvest(tally)

    def _harvest(self, tally: Tally) -> None:
        pool, state = self._pool, self._state
        places = self._arrays["counted"][: state[layout.COUNTED]]
        counts, samples = pool[places + layout.MET].tolist(), pool[places + layout.SAMPLE].tolist()
        for place, count, sample in zip(places.tolist(), counts, samples, strict=True):
            if place not in self._codes:
                self._codes[place] = object_codes(self._frames(place), self.soups.rule)
            for code in self._codes[place]:
                tally.add(code, count, sample)
        if gliders := int(state[layout.GLIDERS]):
            tally.add(_GLIDER, gliders, int(state[layout.GLIDER_SAMPLE]))
        pool[places + layout.MET] = state[layout.COUNTED] = state[layout.GLIDERS] = 0

    def _empty_pool(self) -> None:
        self._codes.clear()
        self._arrays["slots"][:] = 0
        self._state[layout.POOL_USED] = 1

    def _frames(self, place: int) -> Frames:
        period, size = self._pool[[place + layout.PERIOD, place + layout.SIZE]].tolist()
        pairs = self._pool[place + layout.PAIRS :][: 2 * size].reshape(size, 2)
        shifts = np.arange(len(self.soups.size)) * self._bits
        # Keys count from the shape's first cell, so a field may have borrowed from the next.
        rows = (pairs[:, :1] + 2 * self._centre >> shifts) % 2**self._bits - 2 ** (self._bits - 1)
        cells = list(zip(map(tuple, rows.tolist()), pairs[:, 1].tolist(), strict=True))
        return tuple(
            tuple(cell for cell, times in cells if times >> time & 1) for time in range(period + 1)
        )

    def _allocate(self) -> dict[str, np.ndarray]:
        """The kernel's arrays, in the order that it takes them. Most pages are never touched."""
        soups, dimensions = self.soups, len(self.soups.size)
        most = max(soups.max_population, math.prod(soups.size), 1024)
        room = min(most * 3**dimensions, max(_ROOM_IN_ANY_DIMENSION, 9 * most))
        trail_room = 3 * most
        tile_room = 1 << most.bit_length() if dimensions == 2 else 0
        pool_room = 1 << (2 * trail_room * (layout.PAIRS + 2)).bit_length()
        words = {
            "settings": layout.SETTINGS,
            "state": layout.STATE_FIELDS,
            "fates": 2 * 3**dimensions + 2,
            "sums": 2 * room + 2,
            "spare": 2 * room + 2,
            "tiles": tile_room * tile_layout.TILE,
            "tile_slots": tile_room * tile_layout.SLOTS_A_TILE,
            "queue": 2 * tile_room,
            "tile_state": tile_layout.STATE_FIELDS,
            "headings": 2**9,
            "film": tile_room * layout.FILM,
            "trail": 2 * trail_room + 2,
            "links": layout.LINKS * trail_room,
            "piece": 2 * trail_room + 2,
            "boxes": layout.box_words(dimensions) * trail_room,
            "pool": pool_room,
            "slots": pool_room // 4,
            "counted": pool_room // layout.PAIRS,
            "cells": room + 1,
            "sites": math.prod(soups.size),
            "soup": room + 1,
            "history": layout.HISTORY,
        }
        narrow = dict.fromkeys(("tiles", "tile_slots", "queue", "film", "slots"), "u4")
        narrow |= {"fates": "u1", "headings": "u1"}
        kinds = {name: np.dtype(narrow.get(name, "i8")) for name in words}
        Memory().require(sum(words[name] * kinds[name].itemsize for name in words), "The census")
        arrays = {name: aligned_zeros(words[name], kinds[name]) for name in words}

        for field, value in (
            (layout.DIMENSIONS, dimensions),
            (layout.BITS, self._bits),
            (layout.ONES, self._ones),
            (layout.SEED, soups.stream),
            (layout.THRESHOLD, soups.threshold),
            (layout.SITES, words["sites"]),
            (layout.LIMIT, soups.limit),
            (layout.MAX_POPULATION, soups.max_population),
            (layout.ROOM, room),
            (layout.TRAIL_ROOM, trail_room),
            (layout.TILE_ROOM, tile_room),
            (layout.POOL_ROOM, pool_room),
            (layout.INDEX_MASK, words["slots"] - 1),
        ):
            arrays["settings"][field] = value
        for total in range(3**dimensions + 1):
            arrays["fates"][2 * total] = total in soups.rule.birth
            arrays["fates"][2 * total + 1] = total - 1 in soups.rule.survival
        for picture, heading in _glider_headings(soups.rule):
            arrays["headings"][picture] = heading
        for axis, places in enumerate(np.indices(soups.size[::-1])[::-1]):
            arrays["sites"] += places.reshape(-1) << axis * self._bits
        arrays["sites"] += self._centre
        return arrays


def _glider_headings(rule: Rule) -> Iterator[tuple[int, int]]:
    """Each picture of a glider and its heading, if the rule has one that nothing can overtake.

    These rules run Life's glider. They also share Conway's speed limit, since without B1, B2, S4
    and S5 the foremost x + y of any pattern grows by at most 1 in two generations.
    """
    if not ({3} <= rule.birth <= {3, 6, 7, 8} and {2, 3} <= rule.survival <= {0, 2, 3, 6, 7, 8}):
        return
    for phase, east, south in product(_SOUTH_EAST_GLIDER, (0, layout.EAST), (0, layout.SOUTH)):
        rows = [row if east else row[::-1] for row in phase.split()[:: 1 if south else -1]]
        picture = sum(1 << place for place, cell in enumerate("".join(rows)) if cell == "#")
        yield picture, layout.FLIES | east | south
