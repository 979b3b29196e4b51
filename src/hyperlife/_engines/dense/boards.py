"""Boards: two buffers, the front and the back, and how the work between them is cut up."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ..._base.threads import together
from ..._cells import Bitmap, Cells, Words, from_planes
from ..._cells.base import words_shape
from ..._compiler.records import LANES, Record, aligned_zeros, rounded_up
from ..._compiler.target import register_bits
from ..._rules import MOORE, VON_NEUMANN
from ..._space import Box, corner, lengths
from ..._stencils.choice import rule_kernels
from ..base import Settings
from . import kernel_module, seconds_a_word
from .records import BANDS, MOST_STRIDE, ROWS_AT_ONCE, SLACK, Blocking, Rounds, Slabbing

# The least work that is worth another thread in a round, and the most for one call, in seconds.
_LEAST_SHARED = 3e-5
_MOST_A_CALL = 0.01

# For a 2-D board of one plane.
# A block should fit the second cache, and five of its columns the first.
_BLOCK_WORDS = 2**16
_MOST_ROW_WORDS = 64
_MOST_ROWS = 1024
_LEAST_ROWS = 256
_SCRATCH_SHARE = 32  # blocks are made smaller to stay within one part in so many of a memory limit
_ROWS_A_GENERATION = 16  # of a block, for each generation of a round: the halo's share of the work

# For a volume.
_MOST_WORDS_A_CALL = 2**24
_CACHED_WORDS = 2**16  # that a core can keep to itself
_LONGEST_WAVE = 8


class _State(NamedTuple):
    """Replaced whole, so that an interruption finds it whole."""

    front: Words
    back: Words | None
    elapsed: int
    # While a kernel may be at work, its generations. The tickets say how far it has come.
    in_hand: int = 0


class Board(ABC):
    """Making one only works out its sizes. `fill` allocates it."""

    stride: int  # the most generations in a round
    _buffer_words: int
    _scratch_words: int
    _tickets_a_round: int

    def __init__(self, box: Box, wraps: tuple[bool, ...], settings: Settings) -> None:
        self.box = box
        self._settings, dimensions = settings, settings.space.dimensions
        module = kernel_module(dimensions)
        self.tuning = rule_kernels(module, settings.phases, dimensions, settings.specialised)
        self._size = lengths(box)
        self._wraps = sum(wrap << axis for axis, wrap in enumerate(wraps))
        self._planes = (settings.phases[0].states - 1).bit_length()
        self._shape = (self._planes, *words_shape(self._size))
        self._words = math.prod(self._shape[1:])
        a_round = min(self._words, 2**62) * self.stride * self._seconds_a_word(masks=0)
        self._threads = max(1, min(settings.threads, int(a_round / _LEAST_SHARED)))

    @property
    def bytes_needed(self) -> int:
        return 8 * (2 * self._buffer_words + self._threads * self._scratch_words)

    @property
    def elapsed(self) -> int:
        return self._settled().elapsed

    def fill(self, cells: Cells, elapsed: int = 0) -> None:
        self._stencil = self.tuning.current.stencil
        self._scratch = [
            aligned_zeros(self._scratch_words, np.uint64) for _ in range(self._threads)
        ]
        self._rounds = Rounds(
            tickets_a_round=self._tickets_a_round,
            stride=self.stride,
            last_turn=len(self._settings.phases) - 1,
            wraps=self._wraps,
        )
        self._cut = self._new_cut()
        self._state = _State(aligned_zeros(self._buffer_words, np.uint64), None, elapsed)
        self.edit(partial(self._pack, cells), is_empty=True)

    def step(self, most: int) -> None:
        """Go up to `most` generations: one round, or as many as fit in one call."""
        back, shared, a_round = self._back_buffer(), self._rounds, self._tickets_a_round
        front, _, elapsed, _ = self._state
        stencil, kernels, masks = self.tuning.current
        if stencil is not self._stencil:  # its kernel may lay out the scratch another way
            self._stencil = stencil
            for scratch in self._scratch:
                scratch.fill(0)
        seconds = self._words * min(most, self.stride) * self._seconds_a_word(stencil.mask_count)
        a_call = max(self._threads, int(_MOST_A_CALL * self._threads * a_round / seconds))
        # Later rounds write over the front.
        rounds = max(1, a_call // a_round) if front.flags.writeable else 1
        shared.generations = generations = min(most, rounds * self.stride)
        shared.masks, shared.first_turn = masks, elapsed % len(masks)
        shared.tickets.taken.set(0)
        shared.tickets.finished.set(0)
        self._state = _State(front, back, elapsed, generations)
        step = partial(kernels["step"], shared, self._cut, front, back)
        goal = _parts(generations, self.stride) * a_round
        for first in range(0, goal, a_call):
            shared.last_ticket = min(first + a_call, goal)
            together(lambda n: step(self._scratch[n]), self._threads)

    def cells(self, keep: bool) -> Cells:
        """Without a copy. Unless they are to be kept, they are good only until the next step."""
        return from_planes(Bitmap(words, corner(self.box)) for words in self.plain(keep))

    @abstractmethod
    def plain(self, keep: bool) -> Words:
        """A bitmap's words for each plane of the state."""

    def edit(self, change: Callable[[Words], object], is_empty: bool = False) -> None:
        """Let `change` write to the plain words, which nobody may have kept."""
        change(self.plain(keep=False))

    @abstractmethod
    def _new_cut(self) -> Record:
        """What only this board's kernel takes."""

    def _pack(self, cells: Cells, plain: Words) -> None:
        for plane, words in zip(cells.bit_planes, plain, strict=False):
            if isinstance(plane, Bitmap) and plane.box == self.box:
                words[...] = plane.words
            else:
                plane.packed(self.box, words)

    def _seconds_a_word(self, masks: int) -> float:
        return seconds_a_word(self._settings.phases[0], len(self._size), masks)

    def _settled(self) -> _State:
        front, back, elapsed, in_hand = self._state
        if in_hand and back is not None:
            rounds = self._rounds.tickets.finished.get() // self._tickets_a_round
            if rounds % 2:
                front, back = back, front if front.flags.writeable else None
            self._state = _State(front, back, elapsed + min(rounds * self.stride, in_hand))
        return self._state

    def _back_buffer(self) -> Words:
        back = self._settled().back
        if back is None:
            back = aligned_zeros(self._buffer_words, np.uint64)
            self._state = self._state._replace(back=back)
        return back


class PlaneBoard(Board):
    """In 1-D and 2-D. The front buffer is a bitmap's words for each plane, with slack around."""

    stride = MOST_STRIDE

    def __init__(self, box: Box, wraps: tuple[bool, ...], settings: Settings) -> None:
        super().__init__(box, wraps, settings)
        self._height, words = math.prod(self._size[1:]), self._shape[-1]
        self._buffer_words = self._planes * self._words + 2 * SLACK

        widest = rounded_up(_MOST_ROW_WORDS // self._planes, 2 * LANES)
        across = 1 if words <= widest else _parts(words, widest - 2)
        self._block_words = words
        if across > 1:
            self._block_words = rounded_up(_parts(words, across) + 2, LANES) - 2
            across = _parts(words, self._block_words)
        row_words = self._planes * rounded_up(self._block_words + 2, LANES)

        share = (settings.memory.given or 2**62) // (8 * _SCRATCH_SHARE * self._threads)
        highest = min(_BLOCK_WORDS, share) // (self._planes * self._block_words)
        down = _parts(self._height, max(_LEAST_ROWS, min(highest, _MOST_ROWS // self._planes)))
        if across * down < 4 * self._threads:  # so that each thread gets the same
            down = _parts(rounded_up(across * down, self._threads), across)
        self._block_height = _parts(self._height, down)
        down = _parts(self._height, self._block_height)
        self._tickets_a_round = across * down

        is_uneven = self._wraps & 2 and self._height % (BANDS * ROWS_AT_ONCE)
        self._halos = (across > 1) | 2 * bool(down > 1 or is_uneven)
        if self._halos & 2:
            self.stride = min(max(16, self._block_height // _ROWS_A_GENERATION), MOST_STRIDE)
        rows = self._block_height + (self._halos & 2) * self.stride
        rows = rounded_up(rows, BANDS * ROWS_AT_ONCE) // BANDS + 2
        self._scratch_words = rows * (BANDS * row_words + 4 * self._planes * LANES)

    def _new_cut(self) -> Blocking:
        return Blocking(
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


class VolumeBoard(Board):
    """In 3-D and up. The front buffer is dealt into lanes, and the back doubles as the bitmaps."""

    stride = 1

    def __init__(self, box: Box, wraps: tuple[bool, ...], settings: Settings) -> None:
        super().__init__(box, wraps, settings)
        _, *outer, height, words = self._shape
        layers = math.prod(outer)
        self._rows = rows = height if height < LANES else _parts(height, LANES)
        self._buffer_words = self._planes * layers * rows * words * LANES
        cached_slabs = _CACHED_WORDS * outer[0] // (2 * self._buffer_words)
        rounds = min(_LONGEST_WAVE, cached_slabs - 2)
        fits_a_call = self._buffer_words <= _MOST_WORDS_A_CALL
        if self._threads == 1 and fits_a_call and rounds > 1 and cached_slabs < outer[0]:
            self._wave, runs = rounds, 1
        else:
            self._wave, runs = 1, max(4 * self._threads, self._buffer_words // _MOST_WORDS_A_CALL)
        self._slabs_a_ticket = _parts(outer[0], runs)
        self._tickets_a_round = _parts(outer[0], self._slabs_a_ticket)
        neighbourhood = settings.phases[0].neighbourhood
        if neighbourhood == MOORE:
            # A slab and a row, as an odd number of vectors, so that planes spread over the cache.
            self._pitch = ((layers // outer[0] * rows + 1) * words | 1) * LANES
            # Two sums, and zeros.
            self._scratch_words = 3 * self.tuning.widest.sum_planes * self._pitch
        else:
            self._pitch = (rows + 2) * (words + 2) * LANES
            padded_layers = 1 if neighbourhood == VON_NEUMANN else 3
            self._scratch_words = padded_layers * self._pitch

    def _new_cut(self) -> Slabbing:
        return Slabbing(
            size=np.array(self._size, np.int64),
            dimensions=len(self._size),
            rows=self._rows,
            slabs_a_ticket=self._slabs_a_ticket,
            most_rounds=self._wave,
            pitch=self._pitch,
        )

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
        """Copy one form to the other, as `volume_kernel` describes them, a few layers at a time."""
        (height, words), rows = self._shape[-2:], self._rows
        plain = plain.reshape(self._planes, -1, height, words).transpose(1, 2, 3, 0)
        dealt = self._state.front.reshape(-1, rows, words, self._planes, LANES)
        at_once = max(1, _CACHED_WORDS // dealt[0].size)
        for first in range(0, len(dealt), at_once):
            layers = slice(first, first + at_once)
            for lane in range(LANES):
                top = lane * height // LANES if height >= LANES else 0
                band, own = plain[layers, top : top + rows], dealt[layers, ..., lane]
                target, source = (own, band) if to_dealt else (band, own)
                target[...] = source


def plain_board(box: Box, wraps: tuple[bool, ...], settings: Settings) -> Board:
    return (PlaneBoard if len(box) <= 2 else VolumeBoard)(box, wraps, settings)


def _parts(length: int, most: int) -> int:
    return -(-length // most)
