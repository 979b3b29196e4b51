"""The tile engine: on the infinite plane, work follows the activity and not the bounding box."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..._cells import Cells
from ..._cells.blocks import Blocks
from ..._jit import load_kernels
from ..._jit.buffers import aligned_zeros
from ..base import Settings
from . import KERNEL, layout
from .layout import HALF, POSITION, QUEUED, SIDE

_LEAST_CAPACITY = 2**12
_VISITS_A_CALL = 2**21
_TILES_A_CALL = 2**18
_BYTES_A_TILE = 4 * (layout.TILE + layout.SLOTS_A_TILE + 2)


@dataclass(frozen=True)
class _Store:
    tiles: NDArray[np.uint32]  # [tile, phase, field]
    slots: NDArray[np.uint32]
    queue: NDArray[np.uint32]  # [phase read, place]
    state: NDArray[np.int64]


class TileEngine:
    def __init__(self, cells: Cells, settings: Settings) -> None:
        self._memory = settings.memory
        self._kernels = load_kernels(KERNEL, settings.rule)
        blocks = Blocks.of(cells, SIDE, settings.memory)
        self._origin = blocks.origin
        tiles = np.zeros((len(blocks.rows), 2, HALF), np.uint32)
        tiles[:, 0, :SIDE] = blocks.rows
        tiles[:, :, POSITION] = blocks.positions + layout.MIDDLE
        self._store = self._lay_out(tiles, np.zeros(layout.STATE_FIELDS, np.int64))
        self._skipped = 0

    @property
    def elapsed(self) -> int:
        return int(self._store.state[layout.ELAPSED]) + self._skipped

    def advance(self, generations: int) -> None:
        store = self._store
        cycle = 2 * layout.STRIDE
        strides = store.state[layout.LAST_STRIDE :]
        if not store.state[layout.WAITING] and (strides == layout.STRIDE).all():  # all asleep
            self._skipped += generations - generations % cycle
            generations %= cycle
        arrays = (store.tiles, store.slots, store.queue, store.state)
        if (
            self._kernels["advance"](*arrays, min(generations, 2**32), _VISITS_A_CALL)
            == layout.FULL
        ):
            tiles = self._tiles()
            # Rows and queue flags are all that matter; a tile with neither can be made again.
            needed = tiles[:, :, :SIDE].any(axis=(1, 2)) | tiles[:, :, QUEUED].any(axis=1)
            self._store = self._lay_out(tiles[needed], store.state.copy())

    def population(self) -> int:
        return int(np.bitwise_count(self._tiles()[:, self._phase(), :SIDE]).sum())

    def cells(self) -> Cells:
        tiles, phase = self._tiles(), self._phase()
        tiles = tiles[tiles[:, phase, :SIDE].any(axis=1)]
        origin = tuple(start + phase * layout.STRIDE for start in self._origin)
        positions = tiles[:, :, POSITION].astype(np.int64) - layout.MIDDLE
        return Blocks(origin, positions, tiles[:, phase, :SIDE]).cells()

    def _phase(self) -> int:
        return int(self._store.state[layout.PHASE])

    def _tiles(self) -> NDArray[np.uint32]:
        return self._store.tiles[1 : self._store.state[layout.COUNT]]

    def _lay_out(self, tiles: NDArray[np.uint32], state: NDArray[np.int64]) -> _Store:
        """A new store for these tiles, with room for each to get three neighbours, and more."""
        count = len(tiles) + 1
        capacity = max(_LEAST_CAPACITY, 1 << (5 * count).bit_length())
        self._memory.require((capacity + count) * _BYTES_A_TILE, "The next generation")
        store = _Store(
            aligned_zeros(capacity * layout.TILE, np.uint32).reshape(capacity, 2, HALF),
            np.zeros(capacity * layout.SLOTS_A_TILE, np.uint32),
            np.zeros((2, capacity), np.uint32),
            state,
        )
        store.tiles[1:count] = tiles
        phase = int(state[layout.PHASE])
        waiting = np.flatnonzero(store.tiles[:count, 1 - phase, QUEUED])
        store.queue[phase, : len(waiting)] = waiting
        state[[layout.COUNT, layout.CAPACITY, layout.WAITING]] = count, capacity, len(waiting)
        for first in range(1, count, _TILES_A_CALL):
            stop = min(first + _TILES_A_CALL, count)
            self._kernels["index"](store.tiles, store.slots, state, first, stop)
        return store
