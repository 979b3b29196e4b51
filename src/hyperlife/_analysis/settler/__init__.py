"""Runs small patterns in machine code until they are proved to have settled.

This is the host: it feeds the kernel, and names the shapes that it finds.
"""

import mmap
import threading
from collections.abc import Iterator
from itertools import accumulate, pairwise, product
from operator import sub
from time import perf_counter
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..._base.machine import Memory
from ..._cells import Cells, Coordinates
from ..._compiler.records import dtype_of, item_of, kinds_of, on_host
from ..._engines.tiles.records import PLACES_A_TILE, SLOTS_A_TILE
from ..._rules import LIFE, MOORE, VON_NEUMANN, Counts, Transition, is_life_like, transition_of
from ..._rules.transition import aged
from ..._stencils.choice import RuleKernels, rule_kernels
from ..._stencils.stencil import Stencil
from ..automaton import Automaton
from ..clusters import CellRows
from ..objects import Object, Piece, objects_of
from . import records
from .records import EAST, FILM, FLIES, MARGIN, SOUTH, Lists, Settling

_ROOM_IN_ANY_DIMENSION = 2**22
_CACHE_LINE = 64
_SPARE_POOL = 2**17
# Generations between samples. On tiles, settled ash costs next to nothing to run.
_TILE_STRIDE, _LIST_STRIDE = 24, 4

MODULE = "_analysis.settler.kernel"
_WORK_A_CALL = 2**22
_MOST_RECORDED = 2**24  # cells
_MOST_KEPT = 4  # settlers, by each thread
_SOUTH_EAST_GLIDER = (".#. ..# ###", "#.# .## .#.", "..# #.# .##", "#.. .## ##.")
_FACE_BITS = 5  # hold a count of von Neumann neighbours

KeyList = NDArray[np.int64]

_this_thread = threading.local()


class KeyFields:
    """Turns cells into keys and back. Coordinates count from the keys' centre."""

    def __init__(self, automaton: Automaton) -> None:
        self.state_bits = (automaton.transition.states - 2).bit_length()
        self.bits = min(31, (62 - self.state_bits) // automaton.dimensions)
        self.shifts = self.state_bits + self.bits * np.arange(automaton.dimensions)
        self.strides = 1 << self.shifts
        self.ones = int(self.strides.sum())
        self.centre = self.ones << max(self.bits - 2, 0)
        # A pattern may start with coordinates from 0 up to below this.
        self.widest = 2 ** max(self.bits - 2, 0) - MARGIN

    def keys(self, rows: Coordinates, states: Any = 1) -> KeyList:
        keys: KeyList = rows.dot(self.strides)
        keys += states + (self.centre - 1)
        return keys

    def frame(self, keys: NDArray[np.int64], origin: int | None = None) -> CellRows:
        """With an `origin`, the keys are differences that count from it."""
        half = self.ones << self.bits - 1
        keys = keys + (half - (self.centre if origin is None else origin))
        frame = np.empty((len(self.shifts) + 1, len(keys)), np.int64)
        frame[:-1] = (keys >> self.shifts[:, None] & (1 << self.bits) - 1) - (1 << self.bits - 1)
        frame[-1] = (keys & (1 << self.state_bits) - 1) + 1
        return frame.T


def has_fates(transition: Transition, dimensions: int) -> bool:
    """Whether the kernel can run the rule."""
    neighbourhood = transition.neighbourhood
    if not transition.ages or neighbourhood.range > 1:
        return False
    if transition.has_b0 or neighbourhood.weights:
        return False
    return neighbourhood in (MOORE, VON_NEUMANN) or (
        neighbourhood.shape == "hexagonal" and dimensions == 2
    )


def kernels_for(automaton: Automaton) -> RuleKernels | None:
    """Only tiles have a stencil. Lists read the rule from a table, so Life's kernel serves them."""
    transition, dimensions = automaton.transition, automaton.dimensions
    if dimensions > records.MOST_DIMENSIONS or not has_fates(transition, dimensions):
        return None
    return rule_kernels(MODULE, (transition if dimensions == 2 else transition_of(LIFE),), 2)


def _set_rule(lists: Lists, automaton: Automaton) -> None:
    rule, own_bits = automaton.transition, (automaton.transition.states - 1).bit_length()
    own = np.arange(1 << own_bits).astype(np.uint8)
    if isinstance(rule, Counts) and rule.neighbourhood == MOORE:
        shifts = [0, 0] * automaton.dimensions
        counts = np.arange(1 << (3**automaton.dimensions).bit_length())[:, None] - (own == 1)
        table = rule.next_states(np.broadcast_to(own, counts.shape), counts)
    elif isinstance(rule, Counts) and rule.neighbourhood == VON_NEUMANN:
        shifts = [_FACE_BITS] * 2 * automaton.dimensions
        counts = (np.arange(1 << 2 * _FACE_BITS)[:, None] >> _FACE_BITS) + 0 * own
        table = rule.next_states(np.broadcast_to(own, counts.shape), counts)
    else:
        shifts = [1, 2, 3, 6]
        places = np.add.outer([3, 0, 6], [1, 0, 2])
        blocks = (np.arange(512)[:, None, None] >> places & 1).astype(np.uint8)
        lives = np.repeat(rule.apply(blocks, 2).reshape(-1, 1) == 1, len(own), axis=1)
        table = aged(np.broadcast_to(own, lives.shape), lives, rule.states)
    lists.own_bits, lists.fates, lists.fate_mask = own_bits, table.reshape(-1), table.size - 1
    on_host(lists.shifts)[: len(shifts)] = shifts


def _glider_headings(rule: Transition) -> Iterator[tuple[int, int]]:
    """Each picture of a glider and its heading, if the rule has one that nothing can overtake.

    These rules run Life's glider. They also share Conway's speed limit, since without B1, B2, S4
    and S5 the foremost x + y of any pattern grows by at most 1 in two generations.
    """
    if not is_life_like(rule):
        return
    if not ({3} <= rule.birth <= {3, 6, 7, 8} and {2, 3} <= rule.survival <= {0, 2, 3, 6, 7, 8}):
        return
    for phase, east, south in product(_SOUTH_EAST_GLIDER, (0, EAST), (0, SOUTH)):
        rows = [row if east else row[::-1] for row in phase.split()[:: 1 if south else -1]]
        picture = sum(1 << place for place, cell in enumerate("".join(rows)) if cell == "#")
        yield picture, FLIES | east | south


class Budget(NamedTuple):
    limit: int
    max_population: int
    most_sown: int  # cells
    reports_growth: bool = False
    is_exact: bool = False  # see `Settling`


def _allocate(automaton: Automaton, budget: Budget, stencil: Stencil) -> Settling:
    """The kernel's memory. Most of its pages are never touched."""
    dimensions, packing = automaton.dimensions, KeyFields(automaton)
    job = Settling(
        stencil=stencil,
        limit=budget.limit,
        max_population=budget.max_population,
        stride=_TILE_STRIDE if dimensions == 2 else _LIST_STRIDE,
        reports_growth=budget.reports_growth,
        is_exact=budget.is_exact,
    )
    lists, tiling, trail, pool = job.lists, job.tiling, job.trail, job.pool
    lists.dimensions, lists.bits, lists.ones = dimensions, packing.bits, packing.ones
    lists.state_bits = packing.state_bits
    _set_rule(lists, automaton)

    most = max(budget.max_population, budget.most_sown, 1024)
    lists.room = min(most * 3**dimensions, max(_ROOM_IN_ANY_DIMENSION, 9 * most))
    # A place has an entry for each state that it goes through.
    trail.room = 3 * most * min(automaton.transition.states - 1, 4)
    tiling.room = 1 << most.bit_length() if dimensions == 2 else 0
    pool.room = 2 * trail.room + _SPARE_POOL
    pool.slot_mask = (1 << pool.room.bit_length()) - 1
    listed, traced = max(lists.room, trail.room) + 1, trail.room + 1
    lengths: list[tuple[Any, dict[str, int]]] = [
        (job, {"listed": listed, "headings": 2**9, "film": tiling.room * FILM}),
        (job.supply, {"sites": 1, "starts": 2}),
        (job.soup, {"cells": listed, "pieces": traced}),
        (lists, {"sums": listed, "spare": listed}),
        (tiling, {"tiles": tiling.room}),
        (tiling, {"slots": tiling.room * SLOTS_A_TILE, "queue": tiling.room * PLACES_A_TILE}),
        (trail, dict.fromkeys(("cells", "links", "gathered", "repeats"), traced)),
        (trail, {"glides": traced * dimensions}),
        (pool, dict.fromkeys(("cells", "shapes"), pool.room)),
        (pool, {"slots": pool.slot_mask + 1}),
    ]
    arrays: list[tuple[Any, str, int, np.dtype[Any]]] = [
        (record, name, length, dtype_of(item_of(kinds_of(record.__class__)[name]), stencil))
        for record, fields in lengths
        for name, length in fields.items()
    ]
    sizes = [length * dtype.itemsize for *_, length, dtype in arrays]
    starts = [0, *accumulate(size + -size % _CACHE_LINE for size in sizes)]
    Memory().require(starts[-1], "The census")
    # NumPy would ask for huge pages, or clear recycled memory whole.
    block = np.frombuffer(mmap.mmap(-1, starts[-1], access=mmap.ACCESS_COPY), np.uint8)
    for (record, name, _, dtype), start, size in zip(arrays, starts, sizes, strict=False):
        setattr(record, name, block[start : start + size].view(dtype))
    for picture, heading in _glider_headings(automaton.transition):
        job.headings[picture] = heading
    return job


class Settler:
    """It serves one thread at a time. Get one from `borrow`."""

    def __init__(self, automaton: Automaton, budget: Budget) -> None:
        self.automaton, self.budget, self.packing = automaton, budget, KeyFields(automaton)
        kernels = kernels_for(automaton)
        assert kernels
        self._kernels = kernels
        self.job = job = _allocate(automaton, budget, self._kernels.current.stencil)
        self._supply, self._soup, self._pool = job.supply, job.soup, job.pool
        self._objects: dict[int, tuple[Object, ...]] = {}
        self._prepare()
        self._empty_pool()

    @classmethod
    def borrow(cls, automaton: Automaton, budget: Budget) -> Self:
        """One that this thread has kept, if any. After an error, do not give it back."""
        kept: dict[object, Self] = vars(_this_thread).setdefault("settlers", {})
        return kept.pop((automaton, budget), None) or cls(automaton, budget)

    def give_back(self) -> None:
        kept = _this_thread.settlers
        kept[self.automaton, self.budget] = self
        if len(kept) > _MOST_KEPT:
            del kept[next(iter(kept))]

    def settle(self, cells: Cells) -> tuple[list[Piece], int, int] | None:
        soup, packing, rows = self._soup, self.packing, cells.coordinates()
        columns = rows.T.tolist()  # for so few cells, lists are quicker than NumPy
        corner = list(map(min, columns))
        if rows.dtype == object or max(map(sub, map(max, columns), corner)) >= packing.widest:
            return None
        states = cells.listed_states().astype(int) if packing.state_bits else 1
        keys = packing.keys(rows - np.array(corner), states)
        self._supply.sites, self._supply.starts[1] = keys, len(keys)
        soup.number = soup.samples = 0
        while (status := self._call(1)) in (records.PAUSED, records.POOL_FULL):
            if status == records.POOL_FULL:
                self._empty_pool()
        if status != records.LONG_LIVED or soup.least_life < (lifespan := soup.most_life):
            return None
        found = on_host(soup.pieces)[: soup.piece_count]
        origins, mask = found["origin"].tolist(), (1 << packing.bits) - 1
        axes = [
            [(key >> shift & mask) + low - (1 << packing.bits - 2) for key in origins]
            for shift, low in zip(packing.shifts.tolist(), corner, strict=True)
        ]
        objects = map(self._objects_of, found["shape"].tolist())
        pieces = map(Piece, objects, zip(*axes, strict=True), found["born"].tolist())
        return list(pieces), lifespan, soup.population

    def after(self, frame: CellRows, generations: int) -> CellRows:
        keys, starts = self._record(frame, generations)
        is_whole = len(starts) > generations + 1
        return self.packing.frame(keys[starts[-2] :] if is_whole else keys[:0])

    def film(self, frame: CellRows, generations: int) -> list[CellRows]:
        keys, starts = self._record(frame, generations)
        rows = self.packing.frame(keys)
        return [rows[start:stop] for start, stop in pairwise(starts)] or [frame]

    def _record(self, frame: CellRows, generations: int) -> tuple[KeyList, list[int]]:
        """The keys of each generation that there is room for, and where each starts."""
        count, packing = len(frame), self.packing
        if not count or abs(frame[:, :-1]).max() >= packing.widest:
            return np.empty(0, np.int64), [0]
        on_host(self.job.listed)[:count] = np.sort(packing.keys(frame[:, :-1], frame[:, -1]))
        keys = np.empty(min((generations + 1) * (2 * count + 1024), _MOST_RECORDED), np.int64)
        starts = np.zeros(generations + 2, np.int64)
        starts[1] = count
        done = self._ready.kernels["record"](self.job, keys, len(keys), starts, generations)
        return keys[: starts[done]], starts[: done + 1].tolist()

    def _prepare(self) -> None:
        self._ready = self._kernels.current
        self.job.tiling.masks = self._ready.masks
        self._settle = self._ready.kernels["settle"].prepare(self.job, 0, _WORK_A_CALL)

    def _call(self, stop: int) -> int:
        started = perf_counter()
        self._settle[1] = stop
        status = self._settle()
        # Between soups, the rule's own kernel may take over. It gives the same results.
        self._kernels.review(perf_counter() - started)
        if self._kernels.current is not self._ready and not self._soup.samples:
            self._prepare()
        return status

    def _empty_pool(self) -> None:
        pool = self._pool
        if pool.cell_count:
            on_host(pool.slots)[:] = 0
        pool.cell_count, pool.shape_count = 0, 1
        self._objects.clear()

    def _objects_of(self, number: int) -> tuple[Object, ...]:
        if number not in self._objects:
            shape = on_host(self._pool.shapes)[number]
            pairs = on_host(self._pool.cells)[shape["start"] :][: shape["size"]]
            rows = map(tuple, self.packing.frame(pairs["key"], origin=0).tolist())
            cells = list(zip(rows, pairs["value"].tolist(), strict=True))
            frames = tuple(
                tuple(cell for cell, times in cells if times >> time & 1)
                for time in range(int(shape["period"]) + 1)
            )
            self._objects[number] = objects_of(frames, self.automaton)
        return self._objects[number]


def settle_exactly(
    automaton: Automaton, budget: Budget, cells: Cells
) -> tuple[list[Piece], int, int] | None:
    """One pattern's pieces, and when and with how many cells it settled. The budget is exact."""
    settler = Settler.borrow(automaton, budget)
    found = settler.settle(cells)
    settler.give_back()
    return found
