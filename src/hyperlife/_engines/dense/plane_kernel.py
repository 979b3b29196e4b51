"""Steps a 2-D board, many generations a block while the block is in a fast cache.

The board is a bitmap for each plane of the state, with SLACK words before and after them all that
may be read but mean nothing. A block is its own cells and a halo. An error creeps in from the rim
one cell a generation, so the own cells stay right for as many generations as the halo is deep.
Along an axis that it spans exactly, or from wall to wall, a block needs no halo.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ..._compiler.gates import SELECT
from ..._compiler.language import (
    U64,
    Array,
    Bits,
    inline,
    kernel,
    next_ticket,
    register_bits,
    runtime,
    select,
    spread,
    vector,
)
from ..._stencils.registers import masks_at
from ..._stencils.stencil import Stencil
from .records import BANDS, ROWS_AT_ONCE, SLACK, Blocking, Rounds

WORDS = register_bits() // 64  # in a vector
FIRST_BAND = (2**64 - 1) // (2**BANDS - 1)  # the lowest bit of each lane of a word
STRIP = 64 * WORDS  # cells

Interval = tuple[int, int]


class CachedBlock(NamedTuple):
    """A block in the form in which no cell's neighbours need a shift.

    It is some *strips*, each one vector wide, and its rows are cut into BANDS equal bands. A strip
    is BANDS *columns*. In row r of column j, bit b of lane k is the cell at x = BANDS k + j, in row
    r of band b. So a cell's neighbours are the same bit of the rows and columns beside its own, but
    at the ends of a band or a strip, where *ghost* rows and columns bring them in.

    A column is `pitch` words: its ghost row, its rows and another ghost row, each one vector for
    each plane of the state. The columns lie in a ring, with one spare at each end. A generation
    writes each column over the one before it, which is in the fastest cache and no longer needed.
    """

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
    rule = masks_at(stencil, masks, turn, spread(0, WORDS))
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
                    for plane, bits in enumerate(stencil.down(state, (above, level, below), rule)):
                        words.store(to + i + WORDS * plane, bits)
                    above, level = level, below
            to, here = here, after


def _bits_between(start: int, stop: int) -> Bits:
    """A vector with bits `start` to `stop` set. Neither is negative."""

    def below(end: int) -> Bits:
        ends, firsts = spread(end, WORDS), vector(range(0, STRIP, 64))
        partial = (1 << (ends - firsts & 63)) - 1
        whole = ends.compare(">=", firsts + 64).choose(ends.like(-1), partial)
        return ends.compare(">", firsts).choose(whole, 0)

    return below(stop) & ~below(start)


@kernel
def _transpose_strip(block: CachedBlock, strip: int) -> None:
    column = block.column(strip * BANDS)
    for i in range(block.row, (block.rows + 1) * block.row, WORDS):
        transpose(block, column, i)


@inline
def _gather(
    block: CachedBlock, board: Array[U64], cut: Blocking, xs: Interval, ys: Interval
) -> bool:
    """Fill the block with the cells of a rectangle, and say whether any is alive."""
    width, height = cut.width, cut.height
    words, seen = (width + 63) >> 6, spread(0, WORDS)
    for strip in range(block.strips):
        x = block.left + strip * STRIP
        # On a torus the board repeats, so several copies of it may reach into a strip.
        for copy in range(max(xs[0], x) // width * width, min(xs[1], x + STRIP), width):
            wanted = _bits_between(max(0, copy - x), max(0, min(copy + width, xs[1]) - x))
            shift = x - copy & 63
            for band in range(runtime(BANDS)):
                top = block.top + band * block.rows
                first = max(ys[0] - top, 0)
                to = block.column(strip * BANDS + band) + (1 + first) * block.row
                y = (top + first) % height
                for _ in range(first, min(block.rows, ys[1] - top)):
                    at = SLACK + y * words + (x - copy >> 6)
                    for _ in range(block.row // WORDS):
                        low, high = board.load(at, WORDS), board.load(at + 1, WORDS)
                        bits = low >> shift | high << 1 << (shift ^ 63)
                        block.words.store(
                            to, wanted.gate(SELECT, bits, block.words.load(to, WORDS))
                        )
                        seen |= bits & wanted
                        to, at = to + WORDS, at + words * height
                    y = 0 if y == height - 1 else y + 1
        _transpose_strip(block, strip)
    return seen.any()


@inline
def _scatter(
    block: CachedBlock, board: Array[U64], cut: Blocking, xs: Interval, ys: Interval, is_busy: bool
) -> None:
    """Write a rectangle that starts on a whole word. It is all dead unless the block is busy."""
    words = (cut.width + 63) >> 6
    for strip in range(block.strips):
        if is_busy:
            _transpose_strip(block, strip)
        skip = 0 if strip else xs[0] - block.left >> 6
        word = (block.left >> 6) + strip * WORDS + skip
        count = min(WORDS - skip, (xs[1] + 63 >> 6) - word)
        wanted = _bits_between(0, max(0, xs[1] - 64 * word) if is_busy else 0)
        for band in range(BANDS if count > 0 else 0):
            top = block.top + band * block.rows
            first = max(ys[0] - top, 0)
            at = block.column(strip * BANDS + band) + (1 + first) * block.row + skip
            for y in range(top + first, min(top + block.rows, ys[1])):
                to = SLACK + y * words + word
                for _ in range(block.row // WORDS):
                    bits = block.words.load(at, WORDS) & wanted
                    if count == WORDS:
                        board.store(to, bits)
                    else:
                        board.store_first(to, bits, count)
                    to, at = to + words * cut.height, at + WORDS


@inline
def _clear_walls(block: CachedBlock, cut: Blocking, wraps: int) -> None:
    for x in (-1 - block.left, cut.width - block.left):
        if not wraps & 1 and 0 <= x < block.strips * STRIP:
            clear_wall_column(block, x)
    for y in (-1 - block.top, cut.height - block.top):
        if not wraps & 2 and 0 <= y < block.rows * BANDS:
            clear_wall_row(block, y)


@inline
def _with_halo(own: Interval, halo: int, length: int, wraps: int) -> Interval:
    """What lies beyond this is never gathered. It cannot reach the own cells."""
    start, stop = own[0] - halo, own[1] + halo
    return (start, stop) if wraps else (max(start, 0), min(stop, length))


@kernel
def step(
    stencil: Stencil,
    rounds: Rounds,
    cut: Blocking,
    front: Array[U64],
    back: Array[U64],
    scratch: Array[U64],
) -> None:
    """Step the blocks whose tickets this thread draws."""
    stride, wraps, block_width = rounds.stride, rounds.wraps, 64 * cut.block_words
    while (ticket := next_ticket(rounds.tickets, rounds.last_ticket, rounds.tickets_a_round)) >= 0:
        number, part = divmod(ticket, rounds.tickets_a_round)
        source, target = (back, front) if number & 1 else (front, back)
        generations = min(stride, rounds.generations - number * stride)
        x_halo, y_halo = 64 * (cut.halos & 1), generations * (cut.halos >> 1)
        down, across = divmod(part, (cut.width + block_width - 1) // block_width)
        xs = (across * block_width, min((across + 1) * block_width, cut.width))
        ys = (down * cut.block_height, min((down + 1) * cut.block_height, cut.height))
        strips = (xs[1] - xs[0] + 2 * x_halo + STRIP - 1) // STRIP
        rows = -((ys[0] - ys[1] - 2 * y_halo) // (BANDS * ROWS_AT_ONCE)) * ROWS_AT_ONCE
        row = stencil.planes * WORDS
        pitch = (rows + 2) * row
        size = (strips * BANDS + 2) * pitch
        block = CachedBlock(
            scratch, strips, rows, row, pitch, size, pitch, xs[0] - x_halo, ys[0] - y_halo
        )

        read_xs = _with_halo(xs, min(x_halo, generations), cut.width, wraps & 1)
        read_ys = _with_halo(ys, y_halo, cut.height, wraps & 2)
        is_busy = _gather(block, source, cut, read_xs, read_ys) | cut.has_b0
        first = block.first
        for done in range(generations if is_busy else 0):
            now = block._replace(first=first)
            _clear_walls(now, cut, wraps)
            turn = rounds.first_turn + number * stride + done & rounds.last_turn
            step_block(stencil, rounds.masks, turn, now, wraps)
            first = now.column(-1)
        _scatter(block._replace(first=first), target, cut, xs, ys, is_busy)
        rounds.tickets.finished.add(1)


ENTRIES = (step,)
