"""Gives the kernel its memory. Most of the pages are never touched."""

import mmap
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from ..._base.memory import Memory
from ..._compiler.records import dtype_of, item_of, kinds_of, on_host
from ..._engines.tiles.records import PLACES_A_TILE, SLOTS_A_TILE
from ..._stencils.stencil import Stencil
from ..proofs.automaton import Automaton
from .inputs import KeyFields, fates_of, glider_headings
from .records import FILM, Settling

_ROOM_IN_ANY_DIMENSION = 2**22
_CACHE_LINE = 64
_SPARE_POOL = 2**17
# Generations between samples. On tiles, settled ash costs next to nothing to run.
_TILE_STRIDE, _LIST_STRIDE = 24, 4


class Budget(NamedTuple):
    limit: int
    max_population: int
    most_sown: int  # cells
    reports_growth: bool = False
    is_exact: bool = False  # see `Settling`


def allocate(automaton: Automaton, budget: Budget, stencil: Stencil) -> Settling:
    dimensions, fates, packing = automaton.dimensions, fates_of(automaton), KeyFields(automaton)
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
    lists.state_bits, lists.own_bits = packing.state_bits, fates.own_bits
    lists.fates, lists.fate_mask = fates.table, len(fates.table) - 1
    on_host(lists.shifts)[: len(fates.shifts)] = fates.shifts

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
        (pool, dict.fromkeys(("cells", "shapes", "counted"), pool.room)),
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
    for picture, heading in glider_headings(automaton.transition):
        job.headings[picture] = heading
    return job
