"""Steps a 2-D board, many generations a block while the block is in the fastest cache.

The board is rows of 64-bit words, with SLACK words before and after it that may be read but mean
nothing. A block is one vector wide: its own words, and a halo of 32 cells on each side. An
error creeps in from the rim one cell a generation, so the block's own cells are right for 32.
"""

from typing import Any

from ..._jit.language import Int64s, Uint64s, inline, kernel, traced
from ..._jit.tickets import finish_ticket, next_ticket
from ..._jit.vectors import Bits, Pointer, register_bits
from ..._stencils.circuits import add3
from ..._stencils.released import next_from_rows
from .layout import BLOCK_HALO, SLACK

Rule = Any
RowSum = tuple[Bits, Bits]

LANES = register_bits() // 64
BLOCK_WORDS = LANES - 1


@traced
def bits_between(start: Bits, stop: Bits) -> Bits:
    """A vector with bits `start` to `stop` set, both within its width."""

    def below(end: Bits) -> Bits:
        ends = end.spread(LANES)
        firsts = ends.like(range(0, 64 * LANES, 64))
        partial = (ends.like(1) << ((ends - firsts) & 63)) - 1
        whole = ends.compare(">=", firsts + 64).choose(ends.like(-1), partial)
        return ends.compare(">", firsts).choose(whole, 0)

    return below(stop) & ~below(start)


@traced
def clear_row(block: Pointer, row: Bits) -> None:
    block.store(row * LANES, row.like(0).spread(LANES))


@traced
def gather_row(
    block: Pointer, row: Bits, board: Pointer, word: Bits, shift: Bits, wanted: Bits, seen: Bits
) -> Bits:
    """Add the wanted ones of a vector's bits to a row of the block, and to those seen so far."""
    bits = board.load(word, LANES).funnel_right(board.load(word + 1, LANES), shift) & wanted
    block.store(row * LANES, block.load(row * LANES, LANES) | bits)
    return seen | bits


@traced
def scatter_row(
    block: Pointer, row: Bits, board: Pointer, word: Bits, count: Bits, wanted: Bits
) -> None:
    bits = (block.load(row * LANES, LANES) & wanted).view(32)
    board.store_first(word, bits.shuffle(range(1, 2 * LANES + 1)).view(64), count)


@traced
def is_barren(rule: Rule, seen: Bits) -> Bits:
    return seen.nonzero_lanes().compare("==", 0) & int(0 not in rule.birth)


@traced
def read_row(block: Pointer, row: Bits) -> tuple[Bits, RowSum]:
    cells = block.load(row * LANES, LANES)
    west = cells.funnel_left(cells.shuffle([LANES - 1, *range(LANES - 1)]), 1)
    east = cells.funnel_right(cells.shuffle([*range(1, LANES), 0]), 1)
    return cells, add3(west, east, cells)


@traced
def next_row(rule: Rule, cells: Bits, above: RowSum, level: RowSum, below: RowSum) -> Bits:
    return next_from_rows(rule, cells, above, level, below)


@traced
def write_row(block: Pointer, row: Bits, cells: Bits) -> None:
    block.store(row * LANES, cells)


@traced
def both(first: Bits, second: Bits) -> Bits:
    return first & second


@inline
def step_rows(rule: Rule, block: Uint64s, first: int, stop: int, walled: bool, room: Bits) -> None:
    """One generation in place: the rows above live on in registers."""
    _, above = read_row(block, first - 1)
    cells, level = read_row(block, first)
    for row in range(first, stop):
        cells_below, below = read_row(block, row + 1)
        after = next_row(rule, cells, above, level, below)
        write_row(block, row, both(after, room) if walled else after)
        above, level, cells = level, below, cells_below


@kernel
def step(
    rule: Rule,
    front: Uint64s,
    back: Uint64s,
    block: Uint64s,
    tickets: Int64s,
    last_ticket: int,
    tickets_a_round: int,
    width: int,
    height: int,
    wraps: int,
    rows_wrap: int,
    block_height: int,
    generations: int,
) -> int:
    """Step the blocks whose tickets this thread draws, up to BLOCK_HALO generations a round."""
    words = (width + 63) >> 6
    columns = (words + BLOCK_WORDS - 1) // BLOCK_WORDS
    while True:
        ticket = next_ticket(tickets, last_ticket, tickets_a_round)
        if ticket < 0:
            return 0
        number, part = divmod(ticket, tickets_a_round)
        source, target = (back, front) if number & 1 else (front, back)
        word = part % columns * BLOCK_WORDS
        left = 64 * word - BLOCK_HALO
        own_rows = min(block_height, height - part // columns * block_height)
        top = part // columns * block_height - generations
        rows = own_rows + 2 * generations
        # Rows beyond a wall are never written, so they stay dead.
        first, stop = (0, rows) if rows_wrap else (max(0, -top), min(rows, height - top))

        for row in range(rows):
            clear_row(block, row)
        seen = bits_between(0, 0)
        # On a torus the board repeats, so several copies of it may reach into the block.
        reach = min(left + 64 * LANES, width + generations) if wraps else 1
        copy = (left + BLOCK_HALO - generations) // width * width if wraps else 0
        while copy < reach:
            wanted = bits_between(max(0, copy - left), min(64 * LANES, copy + width - left))
            start = left - copy
            y = (top + first) % height
            for row in range(first, stop):
                at = SLACK + y * words + (start >> 6)
                seen = gather_row(block, row, source, at, start & 63, wanted, seen)
                y = 0 if y == height - 1 else y + 1
            copy += width

        room = bits_between(max(0, -left), min(64 * LANES, width - left))
        if not is_barren(rule, seen):
            for done in range(1, generations + 1):
                if wraps or (left >= 0 and left + 64 * LANES <= width):
                    step_rows(rule, block, max(first, done), min(stop, rows - done), False, room)
                else:
                    step_rows(rule, block, max(first, done), min(stop, rows - done), True, room)

        for row in range(generations, generations + own_rows):
            at = SLACK + (top + row) * words + word
            scatter_row(block, row, target, at, min(BLOCK_WORDS, words - word), room)
        finish_ticket(tickets)


@kernel
def block_words(rule: Rule) -> int:
    """How many words of a row a block steps, which depends on the processor."""
    return BLOCK_WORDS


ENTRIES = (step, block_words)
