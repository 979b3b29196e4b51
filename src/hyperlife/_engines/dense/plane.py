"""A board of one or two dimensions, and how it is cut into blocks."""

import math
from collections.abc import Callable

from ..._cells import Cells, Words
from ..._compiler.records import LANES
from ..._compiler.target import register_bits
from ..._space import Box
from ..base import Settings
from .board import Board
from .records import BANDS, MOST_STRIDE, ROWS_AT_ONCE, SLACK, Blocking

# For one plane. A block should fit the second cache, and five of its columns the first.
_BLOCK_WORDS = 2**16
_MOST_ROW_WORDS = 64
_MOST_ROWS = 1024
_LEAST_ROWS = 256
_SCRATCH_SHARE = 32  # blocks are made smaller to stay within one part in so many of a memory limit
_ROWS_A_GENERATION = 16  # of a block, for each generation of a round: the halo's share of the work


class PlaneBoard(Board):
    """The front buffer is a bitmap's own words for each plane, with slack at both ends."""

    stride = MOST_STRIDE

    def __init__(self, box: Box, wraps: tuple[bool, ...], settings: Settings) -> None:
        super().__init__(box, wraps, settings)
        self._height, words = math.prod(self._size[1:]), self._shape[-1]
        self._buffer_words = self._planes * self._words + 2 * SLACK

        widest = _rounded_up(_MOST_ROW_WORDS // self._planes, 2 * LANES)
        across = 1 if words <= widest else _parts(words, widest - 2)
        self._block_words = words
        if across > 1:
            self._block_words = _rounded_up(_parts(words, across) + 2, LANES) - 2
            across = _parts(words, self._block_words)
        row_words = self._planes * _rounded_up(self._block_words + 2, LANES)

        share = (settings.memory.given or 2**62) // (8 * _SCRATCH_SHARE * self._threads)
        highest = min(_BLOCK_WORDS, share) // (self._planes * self._block_words)
        down = _parts(self._height, max(_LEAST_ROWS, min(highest, _MOST_ROWS // self._planes)))
        if across * down < 4 * self._threads:  # so that each thread gets the same
            down = _parts(_rounded_up(across * down, self._threads), across)
        self._block_height = _parts(self._height, down)
        down = _parts(self._height, self._block_height)
        self._tickets_a_round = across * down

        is_uneven = self._wraps & 2 and self._height % (BANDS * ROWS_AT_ONCE)
        self._halos = (across > 1) | 2 * bool(down > 1 or is_uneven)
        if self._halos & 2:
            self.stride = min(max(16, self._block_height // _ROWS_A_GENERATION), MOST_STRIDE)
        rows = self._block_height + (self._halos & 2) * self.stride
        rows = _rounded_up(rows, BANDS * ROWS_AT_ONCE) // BANDS + 2
        self._scratch_words = rows * (BANDS * row_words + 4 * self._planes * LANES)

    def fill(self, cells: Cells, elapsed: int = 0) -> None:
        super().fill(cells, elapsed)
        self._cut = Blocking(
            width=self._size[0],
            height=self._height,
            block_words=self._block_words,
            block_height=self._block_height,
            halos=self._halos | bool(self._wraps & 1 and self._size[0] % register_bits()),
            has_b0=self._settings.phases[0].has_b0,
        )

    def plain(self, keep: bool) -> Words:
        front = self._settled().front
        if keep:  # the buffer is now the bitmap's, and `step` will not reuse it
            front.flags.writeable = False
        return front[SLACK:-SLACK].reshape(self._shape)

    def edit(self, change: Callable[[Words], object], is_empty: bool = False) -> None:
        change(self.plain(keep=False))


def _parts(length: int, most: int) -> int:
    return -(-length // most)


def _rounded_up(length: int, unit: int) -> int:
    return _parts(length, unit) * unit
