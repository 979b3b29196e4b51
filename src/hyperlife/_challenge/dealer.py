"""Where a game's boards come from."""

import hashlib
import os
from dataclasses import dataclass

from .._base.errors import BadValueError
from .._base.text import brief, digits, quoted, whole_number
from .._bitboard import Bitboard
from .protocol import MAX_FRAME_BYTES, MAX_GENERATIONS, Variant, frame_bytes

Span = int | tuple[int, int] | range  # a number, or a pair with both ends included


@dataclass(frozen=True)
class Ranges:
    """The sizes and generations that a round may have."""

    widths: range
    heights: range
    generations: range

    @classmethod
    def checked(cls, width: Span, height: Span, generations: Span) -> "Ranges":
        ranges = cls(
            _range(width, "The width"),
            _range(height, "The height"),
            _range(generations, "The number of generations"),
        )
        if ranges.largest_frame > MAX_FRAME_BYTES:
            raise BadValueError(
                f"A board {brief(ranges.widths[-1])} wide and {brief(ranges.heights[-1])} high "
                "is past the limit of 16 MiB."
            )
        if ranges.generations[-1] > MAX_GENERATIONS:
            raise BadValueError("The number of generations is past the limit of 10^6.")
        return ranges

    @property
    def largest_frame(self) -> int:
        return frame_bytes(self.widths[-1], self.heights[-1])


def _range(span: Span, what: str) -> range:
    if isinstance(span, range) and span.step == 1:
        span = (span.start, span.stop - 1)
    ends = span if isinstance(span, tuple | list) else (span, span)
    if len(ends) != 2:
        raise BadValueError(f"{what} is a number or a pair like (8, 32), not {quoted(str(span))}.")
    low, high = (whole_number(end, what, least=1) for end in ends)
    if low > high:
        raise BadValueError(f"{what} must rise, not fall from {brief(low)} to {brief(high)}.")
    return range(low, high + 1)


class Dealer:
    """One game's boards.

    The random bits are SHAKE-256 of a key and a counter. Unlike those of `random`, they cannot be
    predicted from earlier boards, and a seed gives the same ones in every version of Python.
    """

    def __init__(self, ranges: Ranges, variant: Variant, seed: int | None) -> None:
        self._ranges = ranges
        self._variant = variant
        self._key = os.urandom(32) if seed is None else digits(seed).encode()
        self._draws = 0

    def deal(self) -> tuple[Bitboard, int, int]:
        """A board, its cells and a number of generations."""
        ranges = self._ranges
        board = self._variant.board(self._choose(ranges.widths), self._choose(ranges.heights))
        a, b, c, d, east, south = (self._random(board.bits) for _ in range(6))
        # One cell in 16 starts a clump, and may spread right and down: 12% end up alive.
        clumps = a & b & c & d
        cells = (clumps | (clumps << 1) & east | (clumps << board.stride) & south) & board.inside
        # One old client knows a board only by a row that starts with a dead cell.
        if cells & board.left_column == board.left_column:
            cells ^= 1 << board.stride + 1
        return board, cells, self._choose(ranges.generations)

    def _choose(self, choices: range) -> int:
        return choices[self._random(64) % len(choices)]

    def _random(self, bits: int) -> int:
        """At least so many random bits."""
        self._draws += 1
        stream = hashlib.shake_256(b"%d %b" % (self._draws, self._key))
        return int.from_bytes(stream.digest((bits + 7) // 8), "little")
