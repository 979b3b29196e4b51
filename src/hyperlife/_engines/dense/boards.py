"""Boards in the forms that the dense kernels step: two buffers, the front and the back."""

import math
from abc import ABC, abstractmethod

import numpy as np

from ..._base.signals import uninterrupted
from ..._cells import Bitmap, Cells, Words
from ..._cells.base import words_shape
from ..._jit import load_kernels
from ..._jit.buffers import LANES, aligned_zeros
from ..._jit.threads import new_tickets, together
from ..._space import Box, corner, lengths
from ..._stencils.circuits import sum_planes
from ..base import Settings
from .layout import BLOCK_HALO, SLACK, band_rows, dense_kernel

_BLOCK_HEIGHT = 512
# In word updates: the least that is worth another thread, and the most for one call on one.
_LEAST_SHARED = 2**17
_MOST_A_CALL = 2**26


class Board(ABC):
    """Making one only works out its sizes. `fill` allocates it."""

    stride: int  # the most generations in a round
    _buffer_words: int
    _scratch_words: int
    _tickets: int  # pieces of work in a round

    def __init__(self, box: Box, settings: Settings) -> None:
        self.box = box
        self.elapsed = 0
        self._settings = settings
        self._size = lengths(box)
        self._shape = words_shape(self._size)
        self._wraps = settings.space.edges == "wrap"
        work = math.prod(self._shape) * max(self.stride, len(box))
        self._threads = max(1, min(settings.threads, work // _LEAST_SHARED))
        self._back: Words | None = None

    @property
    def bytes_needed(self) -> int:
        return 8 * (2 * self._buffer_words + self._threads * self._scratch_words)

    def fill(self, cells: Cells) -> None:
        self._settings.memory.require(self.bytes_needed, "The board")
        self._kernels = load_kernels(dense_kernel(len(self.box)), self._settings.rule)
        self._scratch = [
            aligned_zeros(self._scratch_words, np.uint64) for _ in range(self._threads)
        ]
        self._front = self._packed(cells)

    def step(self, most: int) -> None:
        """Go up to `most` generations: one round, or with threads, all that fit in one call."""
        generations = min(most, self.stride)
        target = self._back_buffer()
        arguments = self._arguments(generations)
        tickets = new_tickets()
        a_call = _MOST_A_CALL * self._threads * self._tickets // (len(target) * generations)

        def run_to(last: int) -> None:
            def work(thread: int) -> None:
                arrays = (self._front, target, self._scratch[thread], tickets)
                self._kernels["step"](*arrays, last, self._tickets, *arguments)

            tickets[0] = tickets[1]
            together(work, self._threads)

        is_reusable = self._front.flags.writeable
        rounds = min(most // generations, a_call // self._tickets)
        if self._threads > 1 and is_reusable and rounds > 1:
            with uninterrupted():  # later rounds write over the front
                run_to(rounds * self._tickets)
                if rounds % 2:
                    self._front, self._back = target, self._front
                self.elapsed += rounds * generations
            return
        while tickets[1] < self._tickets:
            run_to(min(int(tickets[1]) + max(a_call, self._threads), self._tickets))
        # No call comes between these, so neither can an interruption.
        self._front, self._back = target, self._front if is_reusable else None
        self.elapsed += generations

    def content(self) -> bytes:
        """Equal for two generations if their cells are."""
        return self._front.tobytes()

    @abstractmethod
    def cells(self, keep: bool) -> Bitmap:
        """Without a copy. Unless they are to be kept, they are good only until the next step."""

    @abstractmethod
    def _packed(self, cells: Cells) -> Words: ...

    @abstractmethod
    def _arguments(self, generations: int) -> tuple[object, ...]:
        """What the kernel takes after its tickets."""

    def _back_buffer(self) -> Words:
        if self._back is None:
            self._back = aligned_zeros(self._buffer_words, np.uint64)
        return self._back


class PlaneBoard(Board):
    """One or two dimensions: a bitmap's own words, with slack at both ends."""

    stride = BLOCK_HALO

    def __init__(self, box: Box, settings: Settings) -> None:
        super().__init__(box, settings)
        self._height = math.prod(self._size[1:])
        self._bands = -(-self._height // _BLOCK_HEIGHT)
        self._buffer_words = math.prod(self._shape) + 2 * SLACK
        self._scratch_words = (_BLOCK_HEIGHT + 2 * BLOCK_HALO) * LANES

    def fill(self, cells: Cells) -> None:
        super().fill(cells)
        self._tickets = self._bands * -(-self._shape[-1] // self._kernels["block_words"]())

    def cells(self, keep: bool) -> Bitmap:
        if keep:  # the buffer is now the bitmap's, and `step` will not reuse it
            self._front.flags.writeable = False
        return Bitmap(self._front[SLACK:-SLACK].reshape(self._shape), corner(self.box))

    def _packed(self, cells: Cells) -> Words:
        buffer = aligned_zeros(self._buffer_words, np.uint64)
        cells.packed(self.box, buffer[SLACK:-SLACK].reshape(self._shape))
        return buffer

    def _arguments(self, generations: int) -> tuple[object, ...]:
        rows_wrap = self._wraps and len(self.box) == 2
        block_height = -(-self._height // self._bands)
        return self._size[0], self._height, self._wraps, rows_wrap, block_height, generations


class VolumeBoard(Board):
    """Three or more dimensions, dealt into lanes. The back buffer doubles as the plain bitmap."""

    stride = 1

    def __init__(self, box: Box, settings: Settings) -> None:
        super().__init__(box, settings)
        *outer, height, words = self._shape
        self._layers = math.prod(outer)
        self._buffer_words = self._layers * band_rows(height) * words * LANES
        runs = max(4 * self._threads, self._buffer_words // _MOST_A_CALL)
        self._slabs_a_ticket = -(-outer[0] // runs)
        self._tickets = -(-outer[0] // self._slabs_a_ticket)
        # A slab and a row, as an odd number of vectors, so that planes spread over the cache.
        self._pitch = (self._buffer_words // outer[0] // LANES + words | 1) * LANES
        self._planes = sum_planes(settings.rule)
        self._scratch_words = 3 * self._planes * self._pitch  # two sums, and zeros

    def cells(self, keep: bool) -> Bitmap:
        plain = self._back_buffer()
        self._rearrange(plain, self._front, to_dealt=False)
        if keep:
            self._back = None
        return Bitmap(plain[: math.prod(self._shape)].reshape(self._shape), corner(self.box))

    def _packed(self, cells: Cells) -> Words:
        plain, dealt = self._back_buffer(), aligned_zeros(self._buffer_words, np.uint64)
        cells.packed(self.box, plain[: math.prod(self._shape)].reshape(self._shape))
        self._rearrange(plain, dealt, to_dealt=True)
        return dealt

    def _arguments(self, generations: int) -> tuple[object, ...]:
        size = np.array(self._size, np.int64)
        return size, len(size), self._wraps, self._slabs_a_ticket, self._pitch, self._planes

    def _rearrange(self, plain: Words, dealt: Words, to_dealt: bool) -> None:
        height, words = self._shape[-2:]
        a_call = max(1, _MOST_A_CALL // (height * words))
        for first in range(0, self._layers, a_call):
            stop = min(first + a_call, self._layers)
            self._kernels["rearrange"](plain, dealt, words, height, first, stop, to_dealt)


def plan_board(box: Box, settings: Settings) -> Board:
    return PlaneBoard(box, settings) if len(box) <= 2 else VolumeBoard(box, settings)
