"""The dense engine: one bit a cell over a box, which on infinite space follows the pattern."""

import math
from collections.abc import Callable
from time import perf_counter

import numpy as np

from .._cells import Bitmap, Cells, Words
from .._cells.base import words_shape
from .._kernels import load_kernels
from .._kernels.circuits import sum_planes
from .._kernels.layout import BLOCK_HALO, BLOCK_WORDS, LANES, SLAB_SUMS, dense_kernel
from .._space import Box, corner, lengths
from .base import SECONDS_A_CALL, Settings
from .buffers import aligned_zeros
from .threads import together

_BLOCK_HEIGHT = 512
# In word updates: the least that is worth a second thread, and the most for one call on one.
_LEAST_SHARED = 2**17
_MOST_A_CALL = 2**25


class DenseEngine:
    def __init__(self, cells: Cells, settings: Settings) -> None:
        self._settings = settings
        self._step = load_kernels(dense_kernel(cells.dimensions), settings.rule)["step"]
        box = settings.space.board or _with_margin(cells, settings, held=0)
        self._board = _Board(cells, box, settings, self._step)
        # On infinite space, the generation up to which no cell can reach the board's walls.
        self._safe_until = math.inf if settings.space.board else 0
        self.elapsed = 0

    def advance(self, generations: int) -> None:
        goal = self.elapsed + generations
        deadline = perf_counter() + SECONDS_A_CALL
        while self.elapsed < goal and perf_counter() < deadline:
            if self.elapsed == self._safe_until and not self._make_room():
                self.elapsed = goal
                return
            board = self._board
            count = int(min(goal - self.elapsed, self._safe_until - self.elapsed, board.stride))
            after = board.stepped(count)
            # No call comes between these, so neither can an interruption.
            board.front, board.back = after, board.front if board.snapshot is None else None
            board.snapshot = None
            self.elapsed += count

    def population(self) -> int:
        return self._board.view().population

    def cells(self) -> Cells:
        if self._board.snapshot is None:
            self._board.snapshot = self._board.view()
        return self._board.snapshot

    def _make_room(self) -> bool:
        """Keep the walls away from the cells. False if there are no cells."""
        cells = self._board.view()
        if cells.bounds is None:
            return False
        if _clearance(cells.bounds, self._board.box) < self._board.stride:
            self._board.back = None
            box = _with_margin(cells, self._settings, held=self._board.front.nbytes)
            self._board = _Board(cells, box, self._settings, self._step)
        self._safe_until = self.elapsed + _clearance(cells.bounds, self._board.box)
        return True


class _Board:
    """Two buffers of words with slack at both ends: `front` holds the cells, `back` is written.

    A snapshot takes `front` for its own, so that buffer is then never written again.
    """

    def __init__(self, cells: Cells, box: Box, settings: Settings, step: Callable[..., int]):
        settings.memory.require(_bytes_needed(box, settings), "The board")
        self.box = box
        self._step = step
        self._shape = words_shape(lengths(box))
        self._slack = -(-self._shape[-1] // LANES) * LANES + 2 * LANES
        self.front = self._buffer()
        self.back: Words | None = None
        self.snapshot: Bitmap | None = None
        cells.packed(box, self._words(self.front))

        size, wraps = lengths(box), settings.space.edges == "wrap"
        self.stride = BLOCK_HALO if len(size) <= 2 else 1
        self._threads = _useful_threads(box, settings)
        self._arguments: tuple[object, ...]
        if len(size) <= 2:
            height = math.prod(size[1:])
            bands = -(-height // _BLOCK_HEIGHT)
            self._tickets = bands * -(-self._shape[-1] // BLOCK_WORDS)
            self._arguments = (
                size[0],
                height,
                wraps,
                wraps and len(size) == 2,
                -(-height // bands),
            )
            scratch = (_BLOCK_HEIGHT + 2 * BLOCK_HALO) * LANES
        else:
            runs = max(self._threads, math.prod(self._shape) // _MOST_A_CALL)
            slabs = -(-size[-1] // runs)
            self._tickets = -(-size[-1] // slabs)
            pitch, planes = _pitch(box), sum_planes(settings.rule)
            self._arguments = (np.array(size, np.int64), len(size), wraps, slabs, pitch, planes)
            scratch = SLAB_SUMS * planes * pitch
        self._scratch = [aligned_zeros(scratch, np.uint64) for _ in range(self._threads)]

    def view(self) -> Bitmap:
        """The cells, until the next step but one."""
        return self.snapshot or Bitmap(self._words(self.front), corner(self.box))

    def stepped(self, generations: int) -> Words:
        """The buffer that holds the cells up to `stride` generations on."""
        target = self.back = self._buffer() if self.back is None else self.back
        arguments = (*self._arguments, generations) if self.stride > 1 else self._arguments
        calls = -(-len(target) * generations // (_MOST_A_CALL * self._threads))
        a_call = max(self._threads, -(-self._tickets // calls))
        tickets = np.zeros(1, np.int64)

        def work(thread: int) -> None:
            scratch = self._scratch[thread]
            self._step(self.front, target, scratch, tickets, last, self._slack, *arguments)

        for tickets[0] in range(0, self._tickets, a_call):
            last = min(int(tickets[0]) + a_call, self._tickets)
            if self._threads == 1:
                work(0)
            else:
                together(work, self._threads)
        return target

    def _buffer(self) -> Words:
        return aligned_zeros(math.prod(self._shape) + 2 * self._slack, np.uint64)

    def _words(self, buffer: Words) -> Words:
        return buffer[self._slack : -self._slack].reshape(self._shape)


def _pitch(box: Box) -> int:
    """Words between the planes of a slab sum: an odd number of vectors, to spread over the cache."""
    return (math.prod(words_shape(lengths(box))[1:]) // LANES + 2 | 1) * LANES


def _useful_threads(box: Box, settings: Settings) -> int:
    work = math.prod(words_shape(lengths(box))) * (BLOCK_HALO if len(box) <= 2 else len(box))
    return max(1, min(settings.threads, work // _LEAST_SHARED))


def _bytes_needed(box: Box, settings: Settings) -> int:
    words = 2 * math.prod(words_shape(lengths(box)))
    if len(box) > 2:
        sums = _useful_threads(box, settings) * SLAB_SUMS
        words += sums * sum_planes(settings.rule) * _pitch(box)
    return 8 * words


def _with_margin(cells: Cells, settings: Settings, held: int) -> Box:
    """A box with room to grow, or with just enough for one call where memory is short."""
    bounds = cells.bounds or (range(1),) * cells.dimensions
    least = BLOCK_HALO if len(bounds) <= 2 else 1
    for margin in (max(2 * least, min(lengths(bounds)) // (6 * len(bounds))), least):
        box = tuple(range(axis.start - margin, axis.stop + margin) for axis in bounds)
        # Whole words, on the old ones' grid, so that growing copies words and shifts no bits.
        grid = cells.box[0].start if isinstance(cells, Bitmap) else box[0].start
        start, stop = box[0].start, box[0].stop
        box = (range(start - (start - grid) % 64, stop + (grid - stop) % 64), *box[1:])
        # The old board and the new front are held together, before the new back is made.
        if settings.memory.fits(_bytes_needed(box, settings) + held // 2):
            break
    return box


def _clearance(bounds: Box, box: Box) -> int:
    pairs = zip(bounds, box, strict=True)
    return min(min(used.start - room.start, room.stop - used.stop) for used, room in pairs)
