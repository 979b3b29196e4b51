"""Steps a 2-D board, many generations a block while the block is in a fast cache.

The board is a bitmap for each plane of the state, with SLACK words before and after them all that
may be read but mean nothing. A block is its own cells and a halo. An error creeps in from the rim
one cell a generation, so the own cells stay right for as many generations as the halo is deep.
Along an axis that it spans exactly, or from wall to wall, a block needs no halo.
"""

from ..._compiler.gates import SELECT
from ..._compiler.language import U64, Array, Bits, inline, kernel, runtime, spread, vector
from ..._compiler.rounds import next_ticket
from ..._stencils.stencil import Stencil
from .columns_kernel import (
    WORDS,
    CachedBlock,
    clear_wall_column,
    clear_wall_row,
    step_block,
    transpose,
)
from .records import BANDS, ROWS_AT_ONCE, SLACK, Blocking, Rounds

STRIP = 64 * WORDS  # cells

Interval = tuple[int, int]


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
def step(stencil: Stencil, rounds: Rounds, cut: Blocking, scratch: Array[U64]) -> None:
    """Step the blocks whose tickets this thread draws."""
    generations, wraps, block_width = rounds.generations, rounds.wraps, 64 * cut.block_words
    x_halo, y_halo = 64 * (cut.halos & 1), generations * (cut.halos >> 1)
    while (ticket := next_ticket(rounds.tickets, rounds.last_ticket, rounds.tickets_a_round)) >= 0:
        number, part = divmod(ticket, rounds.tickets_a_round)
        source, target = (rounds.back, rounds.front) if number & 1 else (rounds.front, rounds.back)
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
            turn = rounds.first_turn + number * generations + done & rounds.last_turn
            step_block(stencil, rounds.masks, turn, now, wraps)
            first = now.column(-1)
        _scatter(block._replace(first=first), target, cut, xs, ys, is_busy)
        rounds.tickets.finished.add(1)


ENTRIES = (step,)
