"""What every board has: two buffers, the front and the back, and rounds of work between them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..._base.threads import together
from ..._cells import Bitmap, Cells, Words, from_planes
from ..._cells.base import words_shape
from ..._compiler.records import Record, aligned_zeros
from ..._space import Box, corner, lengths
from ..._stencils.tuning import rule_kernels
from ..base import Settings
from .costs import kernel_module, seconds_a_word
from .records import Rounds

# The least work that is worth another thread in a round, and the most for one call, in seconds.
_LEAST_SHARED = 3e-5
_MOST_A_CALL = 0.01


class _State(NamedTuple):
    """Replaced whole, so that an interruption finds it whole."""

    front: Words
    back: Words | None
    elapsed: int
    # While a kernel may be at work, its generations a round. The tickets say how far it has come.
    in_hand: int = 0


class Board(ABC):
    """Making one only works out its sizes. `fill` allocates it."""

    stride: int  # the most generations in a round
    _buffer_words: int
    _scratch_words: int
    _tickets_a_round: int
    _cut: Record  # what only this board's kernel takes

    def __init__(self, box: Box, wraps: tuple[bool, ...], settings: Settings) -> None:
        self.box = box
        self._settings = settings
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

    def skip_to(self, generation: int) -> None:
        self._state = self._settled()._replace(elapsed=generation)

    def fill(self, cells: Cells, elapsed: int = 0) -> None:
        settings, dimensions = self._settings, len(self.box)
        settings.memory.require(self.bytes_needed, "The board")
        module = kernel_module(settings.phases[0], dimensions)
        self.tuning = rule_kernels(module, settings.phases, dimensions, settings.specialised)
        self._scratch = [
            aligned_zeros(self._scratch_words, np.uint64) for _ in range(self._threads)
        ]
        self._stencil = self.tuning.current.stencil
        self._rounds = Rounds(
            tickets_a_round=self._tickets_a_round,
            last_turn=len(settings.phases) - 1,
            wraps=self._wraps,
        )
        self._state = _State(aligned_zeros(self._buffer_words, np.uint64), None, elapsed)

        def pack(plain: Words) -> None:
            for plane, words in zip(cells.bit_planes, plain, strict=False):
                plane.packed(self.box, words)

        self.edit(pack, is_empty=True)

    def step(self, most: int) -> None:
        """Go up to `most` generations: one round, or as many as fit in one call."""
        generations, a_round = min(most, self.stride), self._tickets_a_round
        back = self._back_buffer()
        front, _, elapsed, _ = self._state
        stencil, kernels, masks = self.tuning.current
        if stencil is not self._stencil:  # its kernel may lay out the scratch another way
            self._stencil = stencil
            for scratch in self._scratch:
                scratch.fill(0)
        seconds = self._words * generations * self._seconds_a_word(stencil.mask_count)
        a_call = max(self._threads, int(_MOST_A_CALL * self._threads * a_round / seconds))
        # Later rounds write over the front.
        rounds = min(most // generations, a_call // a_round) if front.flags.writeable else 1
        shared, finished, goal = self._rounds, 0, max(1, rounds) * a_round
        shared.front, shared.back, shared.masks = front, back, masks
        shared.generations, shared.first_turn = generations, elapsed % len(masks)
        shared.tickets.taken.set(0)
        shared.tickets.finished.set(0)
        self._state = _State(front, back, elapsed, generations)
        while finished < goal:
            shared.last_ticket = min(finished + a_call, goal)
            together(lambda n: kernels["step"](shared, self._cut, self._scratch[n]), self._threads)
            finished = shared.tickets.finished.get()
        shared.front = shared.back = masks  # so that it keeps no buffer alive

    def cells(self, keep: bool) -> Cells:
        """Without a copy. Unless they are to be kept, they are good only until the next step."""
        return from_planes(Bitmap(words, corner(self.box)) for words in self.plain(keep))

    @abstractmethod
    def plain(self, keep: bool) -> Words:
        """A bitmap's words for each plane of the state."""

    @abstractmethod
    def edit(self, change: Callable[[Words], object], is_empty: bool = False) -> None:
        """Let `change` write to the plain words, which nobody may have kept."""

    def _seconds_a_word(self, masks: int) -> float:
        return seconds_a_word(self._settings.phases[0], len(self.box), masks)

    def _settled(self) -> _State:
        front, back, elapsed, in_hand = self._state
        if in_hand and back is not None:
            rounds = self._rounds.tickets.finished.get() // self._tickets_a_round
            if rounds % 2:
                front, back = back, front if front.flags.writeable else None
            self._state = _State(front, back, elapsed + rounds * in_hand)
        return self._state

    def _back_buffer(self) -> Words:
        back = self._settled().back
        if back is None:
            back = aligned_zeros(self._buffer_words, np.uint64)
            self._state = self._state._replace(back=back)
        return back
