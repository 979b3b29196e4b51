"""Steps a board of three or more dimensions by one generation.

The board is laid out as in the plane kernel. A slab is all the words with one last coordinate. The
block sum is separable, so each slab is summed along x, then along each further axis within it, and
three such slab sums give the next generation of the middle one. A slab sum is several bit planes,
`pitch` words apart. Passes write whole vectors in rising order: what spills over the end of one run
is overwritten by the next.
"""

from .._rule import Rule
from .circuits import add3, add_numbers, next_from_sum, sum_planes
from .language import Int64s, Uint64s, inline, kernel, traced
from .layout import LANES, RING, SPARE, ZEROS
from .pieces import take_ticket
from .vectors import Bits, Pointer

Three = tuple[Bits, Bits, Bits]


@traced
def first_columns(words: Bits) -> Bits:
    """For each lane of a slab's first vector, which word of its row it holds."""
    columns = words.spread(LANES).like(range(LANES))
    for _ in range(LANES - 1):
        columns = columns.compare(">=", words).choose(columns - words, columns)
    return columns


@traced
def next_columns(columns: Bits, turn: Bits, words: Bits) -> Bits:
    moved = columns + turn
    return moved.compare(">=", words).choose(moved - words, moved)


@traced
def sum_along_x(
    sums: Pointer, to: Bits, pitch: Bits, board: Pointer, at: Bits, columns: Bits, row: Three
) -> None:
    words, last_bit, wraps = row
    is_first, is_last = columns.compare("==", 0), columns.compare("==", words - 1)
    cells = board.load(at, LANES)
    row_end = (board.load(at + words - 1, LANES) >> last_bit & wraps) << 63
    row_start = (board.load(at - words + 1, LANES) & wraps) << last_bit
    west = cells.funnel_left(is_first.choose(row_end, board.load(at - 1, LANES)), 1)
    east = is_last.choose(cells >> 1 | row_start, cells.funnel_right(board.load(at + 1, LANES), 1))
    for place, plane in enumerate(add3(west, east, cells)):
        sums.store(to + pitch * place, plane)


def _total(
    rule: Rule, sums: Pointer, terms: Three, i: Bits, pitch: Bits, planes: int
) -> list[Bits]:
    a, b, c = ([sums.load(at + i + pitch * p, LANES) for p in range(planes)] for at in terms)
    return add_numbers(a, b, c, sum_planes(rule))


@traced
def add_row_sums(rule: Rule, sums: Pointer, to: Bits, terms: Three, i: Bits, pitch: Bits) -> None:
    """Sums along x alone have only two planes."""
    for place, plane in enumerate(_total(rule, sums, terms, i, pitch, 2)):
        sums.store(to + i + pitch * place, plane)


@traced
def add_sums(rule: Rule, sums: Pointer, to: Bits, terms: Three, i: Bits, pitch: Bits) -> None:
    for place, plane in enumerate(_total(rule, sums, terms, i, pitch, sum_planes(rule))):
        sums.store(to + i + pitch * place, plane)


@traced
def next_cells(
    rule: Rule, sums: Pointer, terms: Three, i: Bits, pitch: Bits, board: Pointer, at: Bits
) -> Bits:
    total = _total(rule, sums, terms, i, pitch, sum_planes(rule))
    return next_from_sum(rule, board.load(at, LANES), total)


@traced
def write_cells(
    board: Pointer, at: Bits, count: Bits, cells: Bits, columns: Bits, row: Three
) -> None:
    words, last_bit, _ = row
    inside = (last_bit.like(2) << last_bit) - 1
    board.store_first(at, columns.compare("==", words - 1).choose(cells & inside, cells), count)


@inline
def add_run(
    rule: Rule, sums: Uint64s, to: int, terms: tuple[int, int, int], count: int, pitch: int, y: bool
) -> None:
    if y:
        for i in range(0, count, LANES):
            add_row_sums(rule, sums, to, terms, i, pitch)
    else:
        for i in range(0, count, LANES):
            add_sums(rule, sums, to, terms, i, pitch)


@kernel
def step(
    rule: Rule,
    source: Uint64s,
    target: Uint64s,
    sums: Uint64s,
    tickets: Int64s,
    last_ticket: int,
    slack: int,
    size: Int64s,
    dimensions: int,
    wraps: int,
    slabs_a_ticket: int,
    pitch: int,
    planes: int,
) -> int:
    """Step the runs of slabs whose tickets this thread draws."""
    words = (size[0] + 63) >> 6
    row = (words, (size[0] - 1) & 63, wraps)
    turn = LANES % words
    slabs = size[dimensions - 1]
    slab_words = words
    for axis in range(1, dimensions - 1):
        slab_words *= size[axis]
    span = planes * pitch
    zeros = ZEROS * span

    while True:
        ticket = take_ticket(tickets)
        if ticket >= last_ticket:
            return 0
        first = ticket * slabs_a_ticket
        before = level = zeros
        for slab in range(first - 1, min(first + slabs_a_ticket, slabs) + 1):
            after = zeros
            if wraps or 0 <= slab < slabs:
                # The passes go to and fro between two buffers, and the last must end in the ring.
                after, other = (slab + RING) % RING * span, SPARE * span
                if dimensions & 1:
                    after, other = other, after
                at = slack + slab % slabs * slab_words
                columns = first_columns(words)
                for i in range(0, slab_words, LANES):
                    sum_along_x(sums, after + i, pitch, source, at + i, columns, row)
                    columns = next_columns(columns, turn, words)

                stride = words
                for axis in range(1, dimensions - 1):
                    last = (size[axis] - 1) * stride
                    for group in range(0, slab_words, last + stride):
                        at, to, y = after + group, other + group, axis == 1
                        low, high = (at + last, at) if wraps else (zeros, zeros)
                        terms = (low, at, at + stride if last else high)
                        add_run(rule, sums, to, terms, stride, pitch, y)
                        if last:
                            terms = (at, at + stride, at + 2 * stride)
                            add_run(rule, sums, to + stride, terms, last - stride, pitch, y)
                            terms = (at + last - stride, at + last, high)
                            add_run(rule, sums, to + last, terms, stride, pitch, y)
                    after, other = other, after
                    stride += last

            if slab > first:
                at = slack + (slab - 1) * slab_words
                columns = first_columns(words)
                for i in range(0, slab_words, LANES):
                    cells = next_cells(rule, sums, (before, level, after), i, pitch, source, at + i)
                    write_cells(target, at + i, slab_words - i, cells, columns, row)
                    columns = next_columns(columns, turn, words)
            before, level = level, after


ENTRIES = (step,)
