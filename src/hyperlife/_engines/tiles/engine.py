"""The tile engine: on the infinite plane, work follows the activity and not the bounding box."""

from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._base.lazy import loading
from ..._base.threads import together
from ..._cells import Cells, from_planes
from ..._cells.blocks import Blocks
from ..._compiler.records import aligned_zeros, dtype_of, on_host
from ..._stencils.choice import rule_kernels
from ..base import SECONDS_A_CALL, Settings, SleepingEngine
from . import KERNEL, useful_threads
from .records import (
    HEADROOM,
    MIDDLE,
    MOST_WOKEN,
    PLACES_A_TILE,
    SIDE,
    SLOTS_A_TILE,
    STRIDE,
    Band,
    Banding,
    Tile,
    Tiling,
)

_LEAST_ROOM = 2**10
_SAMPLED_ROWS = 4096
# In the bands' queues, for each tile that is awake. A band may grow to three times its share.
_PLACES_AWAKE = 3 * MOST_WOKEN
# Cutting the bands afresh takes about as long as so many visits.
_VISITS_A_CUT = 6000
# A call of the kernel makes so many visits at first, and more for as long as that is quick.
_FIRST_VISITS = 2**14
# While more threads might join in, one alone looks up after so many visits.
_VISITS_ALONE = 2**15


class TileEngine(SleepingEngine):
    def __init__(self, cells: Cells, settings: Settings) -> None:
        self._memory, self._threads = settings.memory, settings.threads
        with loading():
            self._source = rule_kernels(KERNEL, settings.phases, 2, settings.specialised).loaded()
        self._tile = dtype_of(Tile, self._source.current.stencil)
        self._bytes_a_tile = self._tile.itemsize + 4 * (SLOTS_A_TILE + PLACES_A_TILE)
        blocks = Blocks.of_states(cells, SIDE, settings.memory)
        self._origin, self._turns = blocks.origin, len(settings.phases)
        self._tiling = self._with_room(1 + len(blocks.rows))
        self._tiling.now.count = 1 + len(blocks.rows)
        halves = self._halves()
        halves["x"][:, 0], halves["y"][:, 0] = (blocks.positions + MIDDLE).T[..., None]
        halves["rows"][:, : blocks.rows.shape[1], 0] = blocks.rows
        self._visits = _FIRST_VISITS

    @property
    def elapsed(self) -> int:
        return self._tiling.now.elapsed + self._skipped

    def population(self) -> int:
        return int(np.bitwise_count(self._occupied_rows()).sum())

    def cells(self) -> Cells:
        halves, phase = self._halves(), self._tiling.now.phase
        origin = tuple(start + phase * STRIDE for start in self._origin)

        def cells_of(rows: NDArray[np.uint32]) -> Cells:
            used = np.flatnonzero(rows.any(axis=1))
            positions = np.stack([halves[axis][used, 0, 0] for axis in "xy"], 1, dtype=np.int64)
            return Blocks(origin, positions - MIDDLE, rows[used]).cells()

        occupied = cells_of(self._occupied_rows())
        if halves.shape[1] == 1:
            return occupied
        return from_planes(map(cells_of, halves["rows"][:, :, phase].swapaxes(0, 1)), occupied)

    def _call(self, generations: int) -> None:
        started, tiling, now = perf_counter(), self._tiling, self._tiling.now
        if not now.waiting and self._is_in_stride():  # all asleep
            self._skipped += generations - generations % (2 * STRIDE)
            generations %= 2 * STRIDE
        generations = min(generations, 2**32)
        visits, last_visit = self._visits, now.visits + self._visits
        _, kernels, tiling.masks = self._source.current
        if self._threads > 1:
            visits = 0 if self._advance_together(generations) else min(visits, _VISITS_ALONE)
        if visits and not kernels["advance"](tiling, generations, visits):
            larger = self._with_room(now.count)
            larger.now.memory[...] = now.memory
            old, new = (
                on_host(each.tiles)[: now.count].view(np.uint8) for each in (tiling, larger)
            )
            new[:] = old
            self._tiling = larger
        if now.visits >= last_visit and perf_counter() < started + SECONDS_A_CALL / 8:
            self._visits *= 4

    def _advance_together(self, generations: int) -> bool:
        """Go on with as many threads as will gain time. False if that is only one."""
        tiling, now = self._tiling, self._tiling.now
        awake, before = now.waiting, now.elapsed
        threads = useful_threads(awake, self._threads)
        if threads == 1 or not self._is_in_stride():
            return False
        if generations // STRIDE * awake < _VISITS_ALONE:
            return False
        held = tiling.room * self._bytes_a_tile
        if not self._memory.fits(held + (8 * _PLACES_AWAKE + 16) * awake):
            return False
        queue = on_host(tiling.queue)[now.phase * now.capacity :][:awake]
        queue.sort()  # visits in the order of memory are quicker
        rows = on_host(tiling.tiles)["halves"]["y"][queue, 0]
        banding = _cut(rows, threads, before + generations, now.visits + self._visits)
        if banding is None:
            return False
        advance = self._source.current.kernels["advance_together"]
        together(lambda thread: advance(tiling, banding, thread), threads)
        return now.elapsed > before

    def _is_in_stride(self) -> bool:
        """Whether the tiles are laid out, and those asleep hold what whole strides would write."""
        now = self._tiling.now
        last_visits = on_host(now.last_stride).tolist(), on_host(now.first_turn).tolist()
        is_laid_out = now.capacity > 0 and not now.unlinked
        return is_laid_out and last_visits == ([STRIDE] * 2, [now.elapsed % self._turns] * 2)

    def _halves(self) -> NDArray[Any]:
        """As [tile, plane, phase]."""
        halves = on_host(self._tiling.tiles)["halves"][1 : self._tiling.now.count]
        return halves.reshape(len(halves), halves.shape[1] // 2, 2)

    def _occupied_rows(self) -> NDArray[np.uint32]:
        rows = self._halves()["rows"][:, :, self._tiling.now.phase]
        return rows[:, 0] if rows.shape[1] == 1 else np.bitwise_or.reduce(rows, axis=1)

    def _with_room(self, count: int) -> Tiling:
        """A blank plane in which the kernel can lay out so many tiles."""
        room = max(_LEAST_ROOM, 1 << (HEADROOM * count).bit_length())
        self._memory.require((room + count) * self._bytes_a_tile, "The next generation")
        return Tiling(
            last_turn=self._turns - 1,
            room=room,
            tiles=aligned_zeros(room, self._tile),
            slots=np.empty(room * SLOTS_A_TILE, np.uint32),
            queue=np.empty(room * PLACES_A_TILE, np.uint32),
        )


def _cut(rows: NDArray[np.uint32], count: int, generation: int, visit: int) -> Banding | None:
    """A band for each thread, with about as many of these rows of awake tiles in each.

    They go on until that generation or visit at most. None if the tiles lie in too few rows.
    """
    sample = np.sort(rows[:: len(rows) // _SAMPLED_ROWS + 1])
    borders = sample[len(sample) * np.arange(1, count) // count].astype(np.int64)
    longest = int(np.bincount(np.searchsorted(borders, rows, "right")).max())
    places = _PLACES_AWAKE * len(rows) // count
    if longest > 0.8 * len(rows) or MOST_WOKEN * longest >= places:
        return None
    bands = aligned_zeros(count, dtype_of(Band))
    bands["top_row"][1:], bands["bottom_row"] = borders, [*borders - 1, 2**32]
    return Banding(
        count=count,
        bands=bands,
        queues=np.empty(2 * count * places, np.uint32),
        places=places,
        last_generation=generation,
        last_visit=visit,
        patience=_VISITS_A_CUT + len(rows),
    )
