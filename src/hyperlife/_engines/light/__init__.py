"""Life with no set-up: a board held in one Python integer, with neither NumPy nor compiling.

A margin of one cell, zero between steps, surrounds each layer: cell (x, y) is bit
`(y + 1) * stride + x + 1` of its layer, where `stride` is `width + 2`. Layers follow one another,
z changing fastest. A shift by 1 or by `stride` lines every cell up with a neighbour, so some 25
operations on whole integers make a generation.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import TypeVar

from ..._base.cycles import CycleFinder
from ..._rules import LIFE, Rule

# A slice of work is about a millisecond. A step costs its bits, plus the interpreter's share.
_BITS_A_SLICE = 1 << 22
_INTERPRETER_BITS = 1 << 12
# Larger boards are stepped in bands of rows, so that the sums stay in the processor's cache.
_BITS_A_BAND = 1 << 18

State = TypeVar("State")


class PackedBoard(ABC):
    """The shape, edges and rule of a board. Its cells are the integers that the methods take."""

    def __init__(self, size: tuple[int, ...]) -> None:
        self.size = size
        self.width, self.height = size[:2]
        self.layers = math.prod(size[2:])
        self.stride = self.width + 2
        self.bits = self.stride * (self.height + 2) * self.layers
        layer = "1".zfill(self.stride) * self.height
        between = "0" * 2 * self.stride
        self.left_column = int(between.join([layer] * self.layers), 2) << self.stride + 1
        self.inside = (self.left_column << self.width) - self.left_column

    def advance(self, cells: int, generations: int) -> int:
        """The cells so many generations later."""
        return next(end for end in self.advance_in_slices(cells, generations) if end is not None)

    @abstractmethod
    def advance_in_slices(self, cells: int, generations: int) -> Iterator[int | None]:
        """Yield None after each short slice of the work of `advance`, and then its result."""


class Bitboard(PackedBoard):
    """A 2-D board under a Life-like rule."""

    def __init__(self, width: int, height: int, rule: Rule = LIFE, *, wrap: bool = False) -> None:
        super().__init__((width, height))
        self._through_first_row = (1 << 2 * self.stride) - 1
        self._rule = rule
        self._is_life = rule == LIFE
        self._wrap = wrap

    def step(self, cells: int) -> int:
        """The next generation."""
        if self._wrap:
            cells = self._wrap_sideways(cells)
            rows = self.height * self.stride
            cells |= (cells & self._through_first_row) << rows | cells >> rows
        return self._step_with_margin(cells)

    def advance_in_slices(self, cells: int, generations: int) -> Iterator[int | None]:
        steps_a_slice = 1 + _BITS_A_SLICE // (self.bits + _INTERPRETER_BITS)
        band_height = 8 * (1 + _BITS_A_BAND // (8 * self.stride))  # a whole number of bytes
        if self.height <= band_height:
            yield from repeat(self.step, cells, generations, steps_a_slice)
            return
        bands = _BandedBoard(self, band_height)
        for end in repeat(bands.step, bands.split(cells), generations, steps_a_slice):
            yield None if end is None else bands.join(end)

    def _wrap_sideways(self, cells: int) -> int:
        """Copy the first and last columns into the far margins."""
        width, left = self.width, self.left_column
        return cells | (cells & left) << width | (cells >> width) & (left >> 1)

    def _step_with_margin(self, cells: int) -> int:
        """The next generation, where the margin holds what lies around the board."""
        stride = self.stride
        # Sums along a row: of the two cells beside each cell, then of all three.
        west, east = cells << 1, cells >> 1
        beside1, beside2 = west ^ east, west & east
        row1, row2 = beside1 ^ cells, beside2 | (beside1 & cells)
        above1, above2, below1, below2 = (
            row1 << stride,
            row2 << stride,
            row1 >> stride,
            row2 >> stride,
        )
        # The neighbours number `ones`, plus two for each of above2, below2, beside2 and carry.
        outer1 = above1 ^ below1
        ones, carry = outer1 ^ beside1, (above1 & below1) | (outer1 & beside1)
        outer2, inner2 = above2 ^ below2, beside2 ^ carry
        twos = outer2 ^ inner2
        if self._is_life:
            below_four = (above2 | below2) ^ (beside2 | carry)  # wherever `twos` is set
            return twos & below_four & (ones | cells) & self.inside
        outer4, inner4 = above2 & below2, beside2 & carry
        fours = (outer4 ^ inner4) | (outer2 & inner2)
        return self._apply_rule(cells, ones, twos, fours, outer4 & inner4)

    def _apply_rule(self, cells: int, ones: int, twos: int, fours: int, eights: int) -> int:
        """The next generation, from the four bits of each cell's neighbour count."""
        inside = self.inside
        three = ones & twos
        by_remainder = (inside ^ (ones | twos), ones ^ three, twos ^ three, three)
        by_quotient = (inside ^ (fours | eights), fours, eights)
        born = kept = 0
        for count in self._rule.birth:
            born |= by_quotient[count >> 2] & by_remainder[count & 3]
        for count in self._rule.survival:
            kept |= by_quotient[count >> 2] & by_remainder[count & 3]
        return (born ^ ((born ^ kept) & cells)) & inside


class _BandedBoard:
    """A board as a list of shorter boards, from the top down."""

    def __init__(self, whole: Bitboard, height: int) -> None:
        count, rest = divmod(whole.height, height)
        self._whole = whole
        self._bytes = height * whole.stride // 8
        self._boards = [Bitboard(whole.width, height, whole._rule)] * count
        if rest:
            self._boards.append(Bitboard(whole.width, rest, whole._rule))

    def split(self, cells: int) -> list[int]:
        size, stride = self._bytes, self._whole.stride
        packed = (cells >> stride).to_bytes(size * len(self._boards), "little")
        return [
            int.from_bytes(packed[start : start + size], "little") << stride
            for start in range(0, len(packed), size)
        ]

    def join(self, bands: list[int]) -> int:
        stride = self._whole.stride
        packed = b"".join((band >> stride).to_bytes(self._bytes, "little") for band in bands)
        return int.from_bytes(packed, "little") << stride

    def step(self, bands: list[int]) -> list[int]:
        boards, stride, wrap = self._boards, self._whole.stride, self._whole._wrap
        if wrap:
            bands = list(map(Bitboard._wrap_sideways, boards, bands))
        firsts = [band & self._whole._through_first_row for band in bands]
        lasts = [band >> board.height * stride for board, band in zip(boards, bands, strict=True)]
        aboves = [lasts[-1] if wrap else 0, *lasts[:-1]]
        belows = [*firsts[1:], firsts[0] if wrap else 0]
        return [
            board._step_with_margin(above | band | below << board.height * stride)
            for board, above, band, below in zip(boards, aboves, bands, belows, strict=True)
        ]


def repeat(
    step: Callable[[State], State], state: State, times: int, steps_a_slice: int
) -> Iterator[State | None]:
    """Yield None after each slice of steps, and then the last state. Whole cycles are skipped."""
    see, done = CycleFinder(state, 0, patience=0.25).see, 0
    while done < times:
        state = step(state)
        done += 1
        if period := see(state, done):
            times = done + (times - done) % period
        if done % steps_a_slice == 0:
            yield None
    yield state
