"""Steps a board of three or more dimensions by one generation.

The board is *dealt*: its y axis is cut into 8 bands, one for each lane of a vector, and it lies as
[..., z, row of the band, word, lane]. So every load is aligned, and a cell's neighbours are in its
own lane but at a band's ends. A band that is one row short ends with a copy of the next band's
first row. With fewer than 8 rows, every lane holds them all.

A slab is all that has one last coordinate. The block sum is separable: one pass sums along the last
axis and x, one along each axis between, and a last one along y, which also applies the rule. A
slab's sums are several bit planes, `pitch` words apart.
"""

from typing import Any

from ..._jit.buffers import LANES
from ..._jit.gates import SELECT
from ..._jit.language import Int64s, Uint64s, inline, kernel, traced
from ..._jit.tickets import finish_ticket, next_ticket
from ..._jit.vectors import Bits, Pointer
from ..._stencils.circuits import add3, add_numbers, sum_planes
from ..._stencils.released import next_from_sum
from .layout import band_rows

Rule = Any
Three = tuple[Bits, Bits, Bits]
Pair = tuple[Bits, Bits]
Four = tuple[Bits, Bits, Bits, Bits]

rows_of_band = inline(band_rows)


def _load_number(rule: Rule, sums: Pointer, at: Bits, pitch: Bits) -> list[Bits]:
    return [sums.load(at + pitch * place, LANES) for place in range(sum_planes(rule))]


def _store_number(sums: Pointer, at: Bits, pitch: Bits, number: list[Bits]) -> None:
    for place, plane in enumerate(number):
        sums.store(at + pitch * place, plane)


def _total(rule: Rule, sums: Pointer, terms: Three, i: Bits, pitch: Bits) -> list[Bits]:
    a, b, c = (_load_number(rule, sums, at + i, pitch) for at in terms)
    return add_numbers(a, b, c, sum_planes(rule))


@traced
def across_slabs(board: Pointer, slabs: Three, masks: Pair, i: Bits) -> Pair:
    """The sum of one word of three slabs. A slab beyond a wall has a mask of 0."""
    before, own, after = (board.load(at + i, LANES) for at in slabs)
    return add3(before & masks[0], own, after & masks[1])


@traced
def as_west_of_row(end: Pair, last_bit: Bits, wraps: Bits) -> tuple[Bits, ...]:
    return tuple((plane >> last_bit & wraps) << 63 for plane in end)


@traced
def east_within(own: Pair, next_word: Pair) -> tuple[Bits, ...]:
    return tuple(plane.funnel_right(other, 1) for plane, other in zip(own, next_word, strict=True))


@traced
def east_at_end(own: Pair, start: Pair, last_bit: Bits, wraps: Bits) -> tuple[Bits, ...]:
    pairs = zip(own, start, strict=True)
    return tuple(plane >> 1 | (other & wraps) << last_bit for plane, other in pairs)


@traced
def sum_along_x(
    rule: Rule, sums: Pointer, at: Bits, pitch: Bits, word_before: Pair, own: Pair, east: Pair
) -> None:
    west = [plane.funnel_left(other, 1) for plane, other in zip(own, word_before, strict=True)]
    _store_number(sums, at, pitch, add_numbers(west, own, east, sum_planes(rule)))


@traced
def add_sums(rule: Rule, sums: Pointer, to: Bits, terms: Three, i: Bits, pitch: Bits) -> None:
    _store_number(sums, to + i, pitch, _total(rule, sums, terms, i, pitch))


@traced
def band_masks(height: Bits, rows: Bits, wraps: Bits) -> tuple[Bits, ...]:
    """Lanes whose band is short, takes from other lanes, has a row above, and has a row below."""
    lane = height.spread(LANES).like(range(LANES))
    every = lane.like(-1)
    length = ((lane + 1) * height >> 3) - (lane * height >> 3)
    dealt = lane.like(height).compare(">=", LANES).choose(every, 0)
    wrapped = lane.like(0) - wraps
    return (
        length.compare("!=", rows).choose(dealt, 0),
        dealt,
        lane.compare("!=", 0).choose(dealt, 0) | wrapped,
        lane.compare("!=", LANES - 1).choose(dealt, 0) | wrapped,
    )


@traced
def make_borders(
    rule: Rule, sums: Pointer, to: Pair, rows: Four, i: Bits, pitch: Bits, masks: Four
) -> None:
    """The sums above each band's first row and below its last, from its two rows at each end."""
    short, dealt, has_above, has_below = masks
    down, up = [LANES - 1, *range(LANES - 1)], [*range(1, LANES), 0]
    above, below = [], []
    numbers = (_load_number(rule, sums, at + i, pitch) for at in rows)
    for first, second, last_but_one, last in zip(*numbers, strict=True):
        before = short.gate(SELECT, last_but_one, last).shuffle(down)
        after = short.gate(SELECT, second.shuffle(up), first.shuffle(up))
        above.append(dealt.gate(SELECT, before, last) & has_above)
        below.append(dealt.gate(SELECT, after, first) & has_below)
    _store_number(sums, to[0] + i, pitch, above)
    _store_number(sums, to[1] + i, pitch, below)


@traced
def apply_rule(
    rule: Rule,
    sums: Pointer,
    terms: Three,
    i: Bits,
    pitch: Bits,
    boards: tuple[Pointer, Pointer],
    at: Bits,
    inside: Bits,
) -> None:
    source, target = boards
    cells = next_from_sum(rule, source.load(at + i, LANES), _total(rule, sums, terms, i, pitch))
    target.store(at + i, cells & inside)


@kernel
def step(
    rule: Rule,
    front: Uint64s,
    back: Uint64s,
    sums: Uint64s,
    tickets: Int64s,
    last_ticket: int,
    tickets_a_round: int,
    size: Int64s,
    dimensions: int,
    wraps: int,
    slabs_a_ticket: int,
    pitch: int,
    planes: int,
) -> int:
    """Step the runs of slabs whose tickets this thread draws, one generation a round."""
    row_words = (size[0] + 63) // 64 * LANES
    last_word, last_bit = row_words - LANES, (size[0] - 1) & 63
    inside = (2 << last_bit) - 1
    rows = rows_of_band(size[1])
    masks = band_masks(size[1], rows, wraps)
    layer_words = slab_words = rows * row_words
    for axis in range(2, dimensions - 1):
        slab_words *= size[axis]
    slabs = size[dimensions - 1]
    zeros = 2 * planes * pitch

    while True:
        ticket = next_ticket(tickets, last_ticket, tickets_a_round)
        if ticket < 0:
            return 0
        number, part = divmod(ticket, tickets_a_round)
        source, target = (back, front) if number & 1 else (front, back)
        for slab in range(part * slabs_a_ticket, min((part + 1) * slabs_a_ticket, slabs)):
            here = slab * slab_words
            three = ((slab - 1) % slabs * slab_words, here, (slab + 1) % slabs * slab_words)
            walls = (-(wraps | (slab > 0)), -(wraps | (slab < slabs - 1)))
            for row in range(0, slab_words, row_words):
                own = start = across_slabs(source, three, walls, row)
                end = across_slabs(source, three, walls, row + last_word) if last_word else start
                west = as_west_of_row(end, last_bit, wraps)
                for i in range(row, row + last_word, LANES):
                    following = across_slabs(source, three, walls, i + LANES)
                    sum_along_x(rule, sums, i, pitch, west, own, east_within(own, following))
                    west, own = own, following
                east = east_at_end(own, start, last_bit, wraps)
                sum_along_x(rule, sums, row + last_word, pitch, west, own, east)

            done, spare = 0, planes * pitch
            stride = layer_words
            for axis in range(2, dimensions - 1):
                last = (size[axis] - 1) * stride
                for group in range(done, done + slab_words, last + stride):
                    low, high = (group + last, group) if wraps else (zeros, zeros)
                    for at in range(group, group + last + 1, stride):
                        terms = (low, at, at + stride if at < group + last else high)
                        for i in range(0, stride, LANES):
                            add_sums(rule, sums, at - done + spare, terms, i, pitch)
                        low = at
                done, spare = spare, done
                stride += last

            last, inward = layer_words - row_words, row_words if rows > 1 else 0
            for layer in range(done, done + slab_words, layer_words):
                low, high = spare, spare + row_words
                ends = (layer, layer + inward, layer + last - inward, layer + last)
                for i in range(0, row_words, LANES):
                    make_borders(rule, sums, (low, high), ends, i, pitch, masks)
                for at in range(layer, layer + layer_words, row_words):
                    terms = (low, at, at + row_words if at < layer + last else high)
                    to = here + at - done
                    for i in range(0, last_word, LANES):
                        apply_rule(rule, sums, terms, i, pitch, (source, target), to, -1)
                    apply_rule(rule, sums, terms, last_word, pitch, (source, target), to, inside)
                    low = at
        finish_ticket(tickets)


@kernel
def rearrange(
    rule: Rule,
    plain: Uint64s,
    dealt: Uint64s,
    words: int,
    height: int,
    first: int,
    stop: int,
    to_dealt: int,
) -> int:
    """Copy xy layers between a bitmap's words and the dealt form."""
    rows = rows_of_band(height)
    for layer in range(first, stop):
        for row in range(rows):
            for lane in range(LANES):
                y = row + (lane * height // LANES if height >= LANES else 0)
                there, here = (layer * height + y) * words, (layer * rows + row) * words
                for word in range(words):
                    if to_dealt:
                        dealt[(here + word) * LANES + lane] = plain[there + word]
                    else:
                        plain[there + word] = dealt[(here + word) * LANES + lane]
    return 0


ENTRIES = (step, rearrange)
