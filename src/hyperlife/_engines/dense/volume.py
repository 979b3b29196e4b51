"""A board of three or more dimensions."""

import math
from collections.abc import Callable

import numpy as np

from ..._cells import Cells, Words
from ..._compiler.records import LANES
from ..._rules import MOORE, VON_NEUMANN
from ..._space import Box
from ..._stencils.choice import general_stencil, special_stencil
from ..base import Settings
from .board import Board
from .records import Slabbing, band_rows

_MOST_WORDS_A_CALL = 2**24
_CACHED_WORDS = 2**16  # that a core can keep to itself
_LONGEST_WAVE = 8


class VolumeBoard(Board):
    """The front buffer is dealt into lanes. The back buffer doubles as the plain bitmaps."""

    stride = 1

    def __init__(self, box: Box, wraps: tuple[bool, ...], settings: Settings) -> None:
        super().__init__(box, wraps, settings)
        _, *outer, height, words = self._shape
        self._layers, rows = math.prod(outer), band_rows(height)
        self._buffer_words = self._planes * self._layers * rows * words * LANES
        cached_slabs = _CACHED_WORDS * outer[0] // (2 * self._buffer_words)
        rounds = min(_LONGEST_WAVE, cached_slabs - 2)
        fits_a_call = self._buffer_words <= _MOST_WORDS_A_CALL
        if self._threads == 1 and fits_a_call and rounds > 1 and cached_slabs < outer[0]:
            self._wave, runs = rounds, 1
        else:
            self._wave, runs = 1, max(4 * self._threads, self._buffer_words // _MOST_WORDS_A_CALL)
        self._slabs_a_ticket = -(-outer[0] // runs)
        self._tickets_a_round = -(-outer[0] // self._slabs_a_ticket)
        neighbourhood = settings.phases[0].neighbourhood
        if neighbourhood == MOORE:
            # A slab and a row, as an odd number of vectors, so that planes spread over the cache.
            self._pitch = ((self._layers // outer[0] * rows + 1) * words | 1) * LANES
            stencils = (
                general_stencil(phase, len(box)) or special_stencil(phase, len(box))
                for phase in settings.phases
            )
            # Two sums, and zeros.
            self._scratch_words = 3 * max(each.sum_planes for each in stencils) * self._pitch
        else:
            self._pitch = (rows + 2) * (words + 2) * LANES
            padded_layers = 1 if neighbourhood == VON_NEUMANN else 3
            self._scratch_words = padded_layers * self._pitch

    def fill(self, cells: Cells, elapsed: int = 0) -> None:
        self._settings.memory.require(self.bytes_needed, "The board")
        self._cut = Slabbing(
            size=np.array(self._size, np.int64),
            dimensions=len(self._size),
            slabs_a_ticket=self._slabs_a_ticket,
            most_rounds=self._wave,
            pitch=self._pitch,
        )
        super().fill(cells, elapsed)

    def plain(self, keep: bool) -> Words:
        plain = self._plain_buffer()
        self._rearrange(plain, to_dealt=False)
        if keep:
            self._state = self._state._replace(back=None)
        return plain

    def edit(self, change: Callable[[Words], object], is_empty: bool = False) -> None:
        plain = self._plain_buffer() if is_empty else self.plain(keep=False)
        change(plain)
        self._rearrange(plain, to_dealt=True)

    def _plain_buffer(self) -> Words:
        return self._back_buffer()[: self._planes * self._words].reshape(self._shape)

    def _rearrange(self, plain: Words, to_dealt: bool) -> None:
        height, words = self._shape[-2:]
        a_call = max(1, _MOST_WORDS_A_CALL // (height * words))
        rearrange, dealt = self.tuning.current.kernels["rearrange"], self._state.front
        for first in range(0, self._layers, a_call):
            stop = min(first + a_call, self._layers)
            rearrange(self._cut, plain, dealt, first, stop, to_dealt)
