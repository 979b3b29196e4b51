"""Steps a 2-D board, many generations a block while the block is in a fast cache.

The board is a bitmap for each plane of the state, with SLACK words before and after them all that
may be read but mean nothing. A block is its own cells and a halo. An error creeps in from the rim
one cell a generation, so the own cells stay right for as many generations as the halo is deep.
Along an axis that it spans exactly, or from wall to wall, a block needs no halo.
"""

from ..._compiler.gates import SELECT
from ..._compiler.language import Int64s, Uint64s, inline, kernel, traced
from ..._compiler.tickets import finish_ticket, next_ticket
from ..._compiler.vectors import Bits, Pointer
from ..._stencils.stencil import Stencil
from .columns import (
    WORDS,
    Ring,
    clear_wall_column,
    clear_wall_row,
    column_at,
    state_planes,
    step_block,
    transpose,
)
from .layout import BANDS, ROWS_AT_ONCE, SLACK

STRIP = 64 * WORDS  # cells

Pair = tuple[int, int]
# A block's ring; its strips, the rows in each band, and the x and y of its first cell.
Frame = tuple[Ring, tuple[int, int, int, int]]


@traced
def bits_between(start: Bits, stop: Bits) -> Bits:
    """A vector with bits `start` to `stop` set. Neither is negative."""

    def below(end: Bits) -> Bits:
        ends = end.spread(WORDS)
        firsts = ends.like(range(0, STRIP, 64))
        partial = (ends.like(1) << ((ends - firsts) & 63)) - 1
        whole = ends.compare(">=", firsts + 64).choose(ends.like(-1), partial)
        return ends.compare(">", firsts).choose(whole, 0)

    return below(stop) & ~below(start)


@traced
def gather_row(
    block: Pointer, to: Bits, board: Pointer, word: Bits, shift: Bits, wanted: Bits, seen: Bits
) -> Bits:
    """Put the wanted ones of a vector's bits in the block, and add them to those seen so far."""
    bits = board.load(word, WORDS) >> shift | board.load(word + 1, WORDS) << 1 << (shift ^ 63)
    block.store(to, wanted.gate(SELECT, bits, block.load(to, WORDS)))
    return seen | bits & wanted


@traced
def scatter_row(block: Pointer, at: Bits, board: Pointer, word: Bits, wanted: Bits) -> None:
    board.store(word, block.load(at, WORDS) & wanted)


@traced
def scatter_part(
    block: Pointer, at: Bits, board: Pointer, word: Bits, wanted: Bits, count: Bits
) -> None:
    board.store_first(word, block.load(at, WORDS) & wanted, count)


@traced
def has_any(seen: Bits) -> Bits:
    return seen.nonzero_lanes()


@inline
def transpose_strip(block: Uint64s, ring: Ring, strip: int, row: int, rows: int) -> None:
    column = column_at(ring, strip * BANDS)
    for i in range(row, (rows + 1) * row, WORDS):
        transpose(block, ring, column, i)


@inline
def gather(
    block: Uint64s, frame: Frame, board: Uint64s, size: Pair, xs: Pair, ys: Pair, planes: int
) -> int:
    """Fill the block with the cells of a rectangle, and say whether any is alive."""
    ring, (strips, rows, left, top) = frame
    width, height = size
    words, row, seen = (width + 63) >> 6, planes * WORDS, bits_between(0, 0)
    for strip in range(strips):
        x = left + strip * STRIP
        # On a torus the board repeats, so several copies of it may reach into a strip.
        for copy in range(max(xs[0], x) // width * width, min(xs[1], x + STRIP), width):
            wanted = bits_between(max(0, copy - x), max(0, min(copy + width, xs[1]) - x))
            for band in range(BANDS):
                band_top = top + band * rows
                first = max(ys[0] - band_top, 0)
                to = column_at(ring, strip * BANDS + band) + (1 + first) * row
                y = (band_top + first) % height
                for _ in range(first, min(rows, ys[1] - band_top)):
                    at = SLACK + y * words + (x - copy >> 6)
                    for _ in range(planes):
                        seen = gather_row(block, to, board, at, x - copy & 63, wanted, seen)
                        to, at = to + WORDS, at + words * height
                    y = 0 if y == height - 1 else y + 1
        transpose_strip(block, ring, strip, row, rows)
    return int(has_any(seen))


@inline
def scatter(
    block: Uint64s,
    frame: Frame,
    board: Uint64s,
    size: Pair,
    xs: Pair,
    ys: Pair,
    planes: int,
    is_busy: int,
) -> None:
    """Write a rectangle that starts on a whole word. It is all dead unless the block is busy."""
    ring, (strips, rows, left, top) = frame
    words, row = (size[0] + 63) >> 6, planes * WORDS
    for strip in range(strips):
        transpose_strip(block, ring, strip, row, rows if is_busy else 0)
        skip = 0 if strip else xs[0] - left >> 6
        word = (left >> 6) + strip * WORDS + skip
        count = min(WORDS - skip, (xs[1] + 63 >> 6) - word)
        wanted = bits_between(0, max(0, xs[1] - 64 * word) if is_busy else 0)
        for band in range(BANDS if count > 0 else 0):
            band_top = top + band * rows
            first = max(ys[0] - band_top, 0)
            at = column_at(ring, strip * BANDS + band) + (1 + first) * row + skip
            for y in range(band_top + first, min(band_top + rows, ys[1])):
                to = SLACK + y * words + word
                for _ in range(planes):
                    if count == WORDS:
                        scatter_row(block, at, board, to, wanted)
                    else:
                        scatter_part(block, at, board, to, wanted, count)
                    to, at = to + words * size[1], at + WORDS


@inline
def clear_walls(block: Uint64s, frame: Frame, size: Pair, wraps: int, planes: int) -> None:
    ring, (strips, rows, left, top) = frame
    for x in (-1 - left, size[0] - left):
        if not wraps & 1 and 0 <= x < strips * STRIP:
            clear_wall_column(block, ring, x)
    for y in (-1 - top, size[1] - top):
        if not wraps & 2 and 0 <= y < rows * BANDS:
            clear_wall_row(block, ring, planes * WORDS, rows, y)


@inline
def with_halo(own: Pair, halo: int, length: int, wraps: int) -> Pair:
    """What lies beyond this is never gathered. It cannot reach the own cells."""
    start, stop = own[0] - halo, own[1] + halo
    return (start, stop) if wraps else (max(start, 0), min(stop, length))


@kernel
def step(
    stencil: Stencil,
    front: Uint64s,
    back: Uint64s,
    block: Uint64s,
    tickets: Int64s,
    last_ticket: int,
    tickets_a_round: int,
    masks: Uint64s,
    phase: int,
    phases: int,
    wraps: int,
    generations: int,
    width: int,
    height: int,
    block_words: int,
    block_height: int,
    halos: int,
    has_b0: int,
) -> int:
    """Step the blocks whose tickets this thread draws. `wraps` and `halos` have a bit an axis."""
    size, planes, block_width = (width, height), state_planes(stencil, 0), 64 * block_words
    x_halo, y_halo = 64 * (halos & 1), generations * (halos >> 1)
    closed = (-(wraps & 1), -(wraps >> 1))
    while True:
        ticket = next_ticket(tickets, last_ticket, tickets_a_round)
        if ticket < 0:
            return 0
        number, part = divmod(ticket, tickets_a_round)
        source, target = (back, front) if number & 1 else (front, back)
        down, across = divmod(part, (width + block_width - 1) // block_width)
        xs = (across * block_width, min((across + 1) * block_width, width))
        ys = (down * block_height, min((down + 1) * block_height, height))
        strips = (xs[1] - xs[0] + 2 * x_halo + STRIP - 1) // STRIP
        rows = -((ys[0] - ys[1] - 2 * y_halo) // (BANDS * ROWS_AT_ONCE)) * ROWS_AT_ONCE
        pitch = (rows + 2) * planes * WORDS
        ring = (pitch, (strips * BANDS + 2) * pitch, pitch)
        place = (strips, rows, xs[0] - x_halo, ys[0] - y_halo)

        read_xs = with_halo(xs, min(x_halo, generations), width, wraps & 1)
        read_ys = with_halo(ys, y_halo, height, wraps & 2)
        is_busy = gather(block, (ring, place), source, size, read_xs, read_ys, planes) | has_b0
        for done in range(generations if is_busy else 0):
            clear_walls(block, (ring, place), size, wraps, planes)
            turn = phase + number * generations + done & phases - 1
            step_block(stencil, (masks, turn), block, ring, strips, rows, closed)
            ring = (pitch, ring[1], column_at(ring, -1))
        scatter(block, (ring, place), target, size, xs, ys, planes, is_busy)
        finish_ticket(tickets)


@kernel
def vector_words(stencil: Stencil) -> int:
    """How wide a strip is, which depends on the processor."""
    return WORDS


AS_WRITTEN = True
ENTRIES = (step, vector_words)
