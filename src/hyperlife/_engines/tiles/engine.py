"""The tile engine: on the infinite plane, work follows the activity and not the bounding box."""

from time import perf_counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base.clock import loading
from ..._cells import Cells, from_planes
from ..._cells.blocks import Blocks
from ..._compiler.buffers import aligned_zeros
from ..._compiler.threads import together
from ..._stencils.tuning import rule_kernels
from ..base import SECONDS_A_CALL, Settings, finite
from . import KERNEL, bands, layout
from .layout import CAPACITY, COUNT, ELAPSED, HALF, POSITION, SIDE, STRIDE, VISITS, WAITING

_LEAST_ROOM = 2**12
# A call of the kernel makes so many visits at first, and more for as long as that is quick.
_FIRST_VISITS = 2**14
# While more threads might join in, one alone looks up after so many visits.
_VISITS_ALONE = 2**15
_BYTES_A_RECORD = 4 * (layout.TILE + layout.SLOTS_A_TILE + layout.PLACES_A_TILE)


class _Store(NamedTuple):
    tiles: NDArray[np.uint32]  # [record, phase, field]
    slots: NDArray[np.uint32]
    queue: NDArray[np.uint32]
    state: NDArray[np.int64]


class TileEngine:
    def __init__(self, cells: Cells, settings: Settings) -> None:
        self._memory, self._threads = settings.memory, settings.threads
        with loading():
            self._source = rule_kernels(KERNEL, settings.phases, 2, settings.specialised)
        self._planes = planes = self._source.current[0].planes
        blocks = Blocks.of_states(cells, SIDE, settings.memory)
        self._origin = blocks.origin
        state = np.zeros(layout.STATE_FIELDS, np.int64)
        state[COUNT], state[layout.PLANES] = planes * (1 + len(blocks.rows)), planes
        state[layout.LAST_TURN] = len(settings.phases) - 1
        self._store = self._with_room(state)
        tiles = self._tiles()
        tiles[:, 0, :, POSITION] = blocks.positions + layout.MIDDLE
        tiles[:, : blocks.rows.shape[1], 0, :SIDE] = blocks.rows
        self._visits = _FIRST_VISITS
        self._expected = 0
        self._skipped = 0

    @property
    def elapsed(self) -> int:
        return int(self._store.state[ELAPSED]) + self._skipped

    def expect(self, generations: int) -> None:
        self._expected = generations

    def advance(self, generations: int) -> None:
        now = started = perf_counter()
        before = self.elapsed
        while self.elapsed - before < generations and now < started + SECONDS_A_CALL / 2:
            self._call(generations - (self.elapsed - before))
            now = perf_counter()
        done = self.elapsed - before
        ahead = finite(max(0, self._expected - done)) / max(1, finite(done))
        self._source.review(now - started, (now - started) * ahead)

    def population(self) -> int:
        return int(np.bitwise_count(self._occupied_rows()).sum())

    def cells(self) -> Cells:
        tiles, phase = self._tiles(), self._phase()
        origin = tuple(start + phase * STRIDE for start in self._origin)

        def cells_of(rows: NDArray[np.uint32]) -> Cells:
            used = np.flatnonzero(rows.any(axis=1))
            positions = tiles[used, 0, :, POSITION].astype(np.int64) - layout.MIDDLE
            return Blocks(origin, positions, rows[used]).cells()

        occupied = cells_of(self._occupied_rows())
        if self._planes == 1:
            return occupied
        return from_planes(map(cells_of, tiles[:, :, phase, :SIDE].swapaxes(0, 1)), occupied)

    def _call(self, generations: int) -> None:
        started, state = perf_counter(), self._store.state
        if not state[WAITING] and self._is_in_stride():  # all asleep
            self._skipped += generations - generations % (2 * STRIDE)
            generations %= 2 * STRIDE
        generations = min(generations, 2**32)
        visits, last_visit = self._visits, int(state[VISITS]) + self._visits
        if self._threads > 1:
            visits = 0 if self._advance_together(generations) else min(visits, _VISITS_ALONE)
        _, kernels, masks = self._source.current
        if visits and kernels["advance"](masks, *self._store, generations, visits) == layout.FULL:
            larger = self._with_room(state.copy())
            larger.tiles[: state[COUNT]] = self._store.tiles[: state[COUNT]]
            self._store = larger
        if state[VISITS] >= last_visit and perf_counter() < started + SECONDS_A_CALL / 8:
            self._visits *= 4

    def _advance_together(self, generations: int) -> bool:
        """Go on with as many threads as will gain time. False if that is only one."""
        store, state = self._store, self._store.state
        awake, before = int(state[WAITING]), int(state[ELAPSED])
        threads = bands.useful_threads(awake, self._threads)
        if threads == 1 or not self._is_in_stride():
            return False
        if generations // STRIDE * awake < _VISITS_ALONE:
            return False
        held = len(store.tiles) * _BYTES_A_RECORD
        if not self._memory.fits(held + bands.bytes_needed(awake, threads)):
            return False
        first = self._phase() * int(state[CAPACITY])
        queue = store.queue[first : first + awake]
        queue.sort()  # visits in the order of memory are quicker
        rows, last_visit = store.tiles[queue, 1, POSITION], int(state[VISITS]) + self._visits
        cut = bands.cut(rows, threads, before + generations, last_visit)
        if cut is None:
            return False
        _, kernels, masks = self._source.current
        together(lambda thread: kernels["advance_together"](masks, *store, *cut, thread), threads)
        return bool(state[ELAPSED] > before)

    def _is_in_stride(self) -> bool:
        """Whether the tiles are laid out, and those asleep hold what whole strides would write."""
        state = self._store.state.tolist()
        turn = state[ELAPSED] & state[layout.LAST_TURN]
        is_laid_out = state[CAPACITY] and not state[layout.UNLINKED]
        return bool(is_laid_out and state[layout.LAST_STRIDE :] == [STRIDE, STRIDE, turn, turn])

    def _phase(self) -> int:
        return int(self._store.state[layout.PHASE])

    def _tiles(self) -> NDArray[np.uint32]:
        """As [tile, plane, phase, field]."""
        records = self._store.tiles[self._planes : self._store.state[COUNT]]
        return records.reshape(-1, self._planes, 2, HALF)

    def _occupied_rows(self) -> NDArray[np.uint32]:
        rows = self._tiles()[:, :, self._phase(), :SIDE]
        return rows[:, 0] if self._planes == 1 else np.bitwise_or.reduce(rows, axis=1)

    def _with_room(self, state: NDArray[np.int64]) -> _Store:
        """A blank store in which the kernel can lay out the state's records."""
        count = int(state[COUNT])
        room = max(_LEAST_ROOM, 1 << (layout.HEADROOM * count).bit_length())
        self._memory.require((room + count) * _BYTES_A_RECORD, "The next generation")
        state[layout.ROOM] = room
        return _Store(
            aligned_zeros(room * layout.TILE, np.uint32).reshape(room, 2, HALF),
            np.empty(room * layout.SLOTS_A_TILE, np.uint32),
            np.empty(room * layout.PLACES_A_TILE, np.uint32),
            state,
        )
