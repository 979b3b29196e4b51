"""A block of a 2-D board in the form in which no cell's neighbours need a shift.

A block is some *strips*, each one vector wide, and its rows are cut into BANDS equal bands. A strip
is BANDS *columns*. In row r of column j, bit b of lane k is the cell at x = BANDS k + j, in row r
of band b. So a cell's neighbours are the same bit of the rows and columns beside its own, but at
the ends of a band or a strip, where *ghost* rows and columns bring them in.

A column is `pitch` words: its ghost row, its rows and another ghost row, each one vector for each
plane of the state. The columns lie in a ring, with one spare at each end. A generation writes each
column over the one before it, which is in the fastest cache and no longer needed.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ..._compiler.gates import SELECT
from ..._compiler.language import U64, Array, Bits, inline, register_bits, runtime, select, vector
from ..._stencils.registers import masks_at
from ..._stencils.stencil import Stencil
from .records import BANDS, ROWS_AT_ONCE

WORDS = register_bits() // 64  # in a vector
FIRST_BAND = (2**64 - 1) // (2**BANDS - 1)  # the lowest bit of each lane of a word


class CachedBlock(NamedTuple):
    words: Array[U64]
    strips: int
    rows: int  # in each band
    row: int  # the words in a row of a column
    pitch: int  # in a column
    size: int  # in the whole ring
    first: int  # where the first column now is
    # The board's x and y at the block's first cell.
    left: int
    top: int

    def column(self, number: int) -> int:
        """From -1, for the spare before the first, to the spare after the last."""
        at = self.first + number * self.pitch
        return select(at < 0, at + self.size, select(at >= self.size, at - self.size, at))

    def copy(self, to: int, source: int, mask: Bits | int) -> None:
        self.words.store(to, self.words.load(source, WORDS) & mask)


def transpose(block: CachedBlock, column: int, i: int) -> None:
    """Turn one row of each band, as in a bitmap, into one row of each column, or back."""
    starts = [column + block.pitch * j for j in range(BANDS)]
    places = [select(at < block.size, at, at - block.size) + i for at in starts]
    rows = [block.words.load(at, WORDS) for at in places]
    for shift in (1 << stage for stage in range(BANDS.bit_length() - 1)):
        low = rows[0].like(sum(1 << bit for bit in range(64) if not bit & shift))
        for j in (j for j in range(BANDS) if not j & shift):
            a, b = rows[j], rows[j + shift]
            if a.has_gates:
                rows[j] = low.gate(SELECT, a, b << shift)
                rows[j + shift] = low.gate(SELECT, a >> shift, b)
            else:
                swapped = (a >> shift ^ b) & low
                rows[j], rows[j + shift] = a ^ swapped << shift, b ^ swapped
    for at, row in zip(places, rows, strict=True):
        block.words.store(at, row)


def _make_ghost_rows(block: CachedBlock, first: int, closed: int) -> None:
    """Above a band lies the last row of the band before. `closed` joins the outermost two."""
    words, last = block.words, first + (block.rows - 1) * block.row
    top, bottom = words.load(first, WORDS), words.load(last, WORDS)
    joined, others = closed & FIRST_BAND, ~FIRST_BAND
    words.store(first - block.row, bottom << 1 & others | bottom >> BANDS - 1 & joined)
    words.store(last + block.row, (top & others) >> 1 | (top & joined) << BANDS - 1)


def _make_ghost_columns(
    words: Array[U64], ghosts: Sequence[int], ends: Sequence[int], i: int
) -> None:
    """From a strip's first and last columns, and the columns either side of those."""
    before, first, last, after = (words.load(at + i, WORDS).view(BANDS) for at in ends)
    lanes = first.lanes
    words.store(ghosts[0] + i, before.shuffle(range(lanes - 1, 2 * lanes - 1), last))
    words.store(ghosts[1] + i, first.shuffle(range(1, lanes + 1), after))


def _state(stencil: Stencil, words: Array[U64], at: int) -> list[Bits]:
    return [words.load(at + WORDS * plane, WORDS) for plane in range(stencil.planes)]


def _across(stencil: Stencil, words: Array[U64], columns: Sequence[int], i: int) -> Sequence[Bits]:
    return stencil.across(*(stencil.shown(_state(stencil, words, at + i)) for at in columns))


@inline
def clear_wall_column(block: CachedBlock, x: int) -> None:
    strip, within = divmod(x, 64 * WORDS)
    lanes = vector(range(64 * WORDS // BANDS), BANDS)
    kept = lanes.compare("!=", within // BANDS).choose(lanes.like(-1), 0).view(64)
    at = block.column(strip * BANDS + within % BANDS)
    for i in range(at, at + block.pitch, WORDS):
        block.copy(i, i, kept)


@inline
def clear_wall_row(block: CachedBlock, y: int) -> None:
    band, row = divmod(y, block.rows)
    for at in range((1 + row) * block.row, block.size, block.pitch):
        for i in range(0, block.row, WORDS):
            block.copy(at + i, at + i, ~(FIRST_BAND << band))


@inline
def step_block(
    stencil: Stencil, masks: Array[U64], turn: int, block: CachedBlock, wraps: int
) -> None:
    """One generation, after which the ring begins one column earlier.

    Along each axis that has its bit in `wraps`, the block's own two edges are joined.
    """
    words, row, pitch = block.words, block.row, block.pitch
    for at in range(row, block.size, pitch):
        for i in range(0, row, WORDS):
            _make_ghost_rows(block, at + i, -(wraps >> 1))
    to, last, spare = block.column(-1), block.column(-3), block.column(-2)
    for i in range(0, pitch, WORDS):
        block.copy(to + i, last + i, -(wraps & 1))
        block.copy(spare + i, block.first + i, -(wraps & 1))

    ghosts, here = (block.size, block.size + pitch), block.first
    for strip in range(1, block.strips + 1):
        ends = (to, here, block.column(strip * BANDS - 1), block.column(strip * BANDS))
        for i in range(0, pitch, WORDS):
            _make_ghost_columns(words, ghosts, ends, i)
        for j in range(runtime(BANDS)):
            after = here + pitch if here + pitch < block.size else 0
            columns = (to if j else ghosts[0], here, after if j < BANDS - 1 else ghosts[1])
            above, level = (
                _across(stencil, words, columns, 0),
                _across(stencil, words, columns, row),
            )
            for first in range(row, (block.rows + 1) * row, ROWS_AT_ONCE * row):
                for i in [first + k * row for k in range(ROWS_AT_ONCE)]:
                    state = _state(stencil, words, here + i)
                    below = _across(stencil, words, columns, i + row)
                    rule = masks_at(stencil, masks, turn, state[0])
                    for plane, bits in enumerate(stencil.down(state, above, level, below, rule)):
                        words.store(to + i + WORDS * plane, bits)
                    above, level = level, below
            to, here = here, after
