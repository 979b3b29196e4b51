"""Steps a 2-D board, many generations a block while the block is in a fast cache.

The board is a bitmap for each plane of the state, with SLACK words before and after them all that
may be read but mean nothing. A block is its own cells and a halo. An error creeps in from the rim
one cell a generation, so the own cells stay right for as many generations as the halo is deep.
Along an axis that it spans exactly, or from wall to wall, a block needs no halo.
"""

from ..._jit.gates import SELECT
from ..._jit.language import Int64s, Uint64s, inline, kernel, traced
from ..._jit.tickets import finish_ticket, next_ticket
from ..._jit.vectors import Bits, Pointer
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
    words, planes = (width + 63) >> 6, state_planes(stencil, 0)
    row, plane_words = planes * WORDS, words * height
    halo_words, halo_rows = halos & 1, generations if halos & 2 else 0
    closed = (-(wraps & 1), -(wraps >> 1))
    while True:
        ticket = next_ticket(tickets, last_ticket, tickets_a_round)
        if ticket < 0:
            return 0
        number, part = divmod(ticket, tickets_a_round)
        source, target = (back, front) if number & 1 else (front, back)
        down, across = divmod(part, (words + block_words - 1) // block_words)
        first_word, first_row = across * block_words, down * block_height
        own_words = min(block_words, words - first_word)
        own_rows = min(block_height, height - first_row)
        left, top = 64 * (first_word - halo_words), first_row - halo_rows
        strips = (own_words + 2 * halo_words + WORDS - 1) // WORDS
        rows = -(-(own_rows + 2 * halo_rows) // (BANDS * ROWS_AT_ONCE)) * ROWS_AT_ONCE
        pitch = (rows + 2) * row
        ring = (pitch, (strips * BANDS + 2) * pitch, 0)

        # What lies beyond a wall or the halo is never gathered. It cannot reach the own cells.
        start, stop = 64 * first_word, min(64 * (first_word + own_words), width)
        start, stop = start - halo_words * generations, stop + halo_words * generations
        first, last = top, first_row + own_rows + halo_rows
        if not wraps & 1:
            start, stop = max(start, 0), min(stop, width)
        if not wraps & 2:
            first, last = max(first, 0), min(last, height)
        seen = bits_between(0, 0)
        for strip in range(strips):
            x = left + strip * STRIP
            # On a torus the board repeats, so several copies of it may reach into a strip.
            for copy in range(max(start, x) // width * width, min(stop, x + STRIP), width):
                wanted = bits_between(max(0, copy - x), max(0, min(copy + width, stop) - x))
                for band in range(BANDS):
                    band_top = top + band * rows
                    from_row = max(first - band_top, 0)
                    to = (strip * BANDS + band) * pitch + (1 + from_row) * row
                    y = (band_top + from_row) % height
                    for _ in range(from_row, min(rows, last - band_top)):
                        at = SLACK + y * words + (x - copy >> 6)
                        for _ in range(planes):
                            seen = gather_row(block, to, source, at, x - copy & 63, wanted, seen)
                            to, at = to + WORDS, at + plane_words
                        y = 0 if y == height - 1 else y + 1
            transpose_strip(block, ring, strip, row, rows)

        is_busy = has_any(seen) | has_b0
        for done in range(generations if is_busy else 0):
            for x in (-1 - left, width - left):
                if not wraps & 1 and 0 <= x < strips * STRIP:
                    clear_wall_column(block, ring, x)
            for y in (-1 - top, height - top):
                if not wraps & 2 and 0 <= y < rows * BANDS:
                    clear_wall_row(block, ring, row, rows, y)
            turn = phase + number * generations + done & phases - 1
            step_block(stencil, (masks, turn), block, ring, strips, rows, closed)
            ring = (pitch, ring[1], column_at(ring, -1))

        for strip in range(strips):
            transpose_strip(block, ring, strip, row, rows if is_busy else 0)
            skip = 0 if strip else halo_words
            word = first_word - halo_words + strip * WORDS + skip
            count = min(WORDS - skip, first_word + own_words - word)
            wanted = bits_between(0, max(0, width - 64 * word) if is_busy else 0)
            for band in range(BANDS if count > 0 else 0):
                band_top = top + band * rows
                from_row = max(first_row - band_top, 0)
                at = column_at(ring, strip * BANDS + band) + (1 + from_row) * row + skip
                for y in range(band_top + from_row, min(band_top + rows, first_row + own_rows)):
                    to = SLACK + y * words + word
                    for _ in range(planes):
                        if count == WORDS:
                            scatter_row(block, at, target, to, wanted)
                        else:
                            scatter_part(block, at, target, to, wanted, count)
                        to, at = to + plane_words, at + WORDS
        finish_ticket(tickets)


@kernel
def vector_words(stencil: Stencil) -> int:
    """How wide a strip is, which depends on the processor."""
    return WORDS


AS_WRITTEN = True
ENTRIES = (step, vector_words)
