"""Steps a dealt board by one generation, under a rule that counts the whole block.

The block sum is separable: one pass sums along the last axis and x, one along each axis between,
and a last one along y, which also applies the rule. A slab's sums are several bit planes, `pitch`
words apart.
"""

from collections.abc import Sequence

from ..._compiler.buffers import LANES
from ..._compiler.language import Uint64s, inline, traced
from ..._compiler.vectors import Bits, Pointer
from ..._stencils.circuits import add3, add_numbers
from ..._stencils.moore import Moore
from ..._stencils.stencil import Stencil
from .dealt import WORDS, borders, load_state, rearrange, store_state
from .slabs import Axes, Boards, Rule, Slab, stepping

Three = tuple[Bits, Bits, Bits]
Pair = tuple[Bits, Bits]
Four = tuple[Bits, Bits, Bits, Bits]


def _stored_planes(stencil: Stencil) -> int:
    """Where the stencil knows the size of the block, a sum that is stored is of a third of it."""
    assert isinstance(stencil.fate, Moore)
    most = stencil.fate.sums - 1
    return stencil.sum_planes if most == 2**stencil.sum_planes - 1 else (most // 3).bit_length()


def _load_number(
    stencil: Stencil, sums: Pointer, at: Bits, pitch: Bits, lanes: int = WORDS
) -> list[Bits]:
    return [sums.load(at + pitch * place, lanes) for place in range(_stored_planes(stencil))]


def _store_number(sums: Pointer, at: Bits, pitch: Bits, number: Sequence[Bits]) -> None:
    for place, plane in enumerate(number):
        sums.store(at + pitch * place, plane)


def _total(stencil: Stencil, sums: Pointer, terms: Three, i: Bits, pitch: Bits) -> list[Bits]:
    a, b, c = (_load_number(stencil, sums, at + i, pitch) for at in terms)
    return add_numbers(a, b, c, stencil.sum_planes)


@traced
def across_slabs(stencil: Stencil, board: Pointer, slabs: Three, masks: Pair, i: Bits) -> Pair:
    """The sum of one word of three slabs. A slab beyond a wall has a mask of 0."""
    before, own, after = (stencil.alive(load_state(stencil, board, at + i)) for at in slabs)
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
    stencil: Stencil, sums: Pointer, at: Bits, pitch: Bits, word_before: Pair, own: Pair, east: Pair
) -> None:
    west = [plane.funnel_left(other, 1) for plane, other in zip(own, word_before, strict=True)]
    _store_number(sums, at, pitch, add_numbers(west, own, east, _stored_planes(stencil)))


@traced
def add_sums(stencil: Stencil, sums: Pointer, to: Bits, terms: Three, i: Bits, pitch: Bits) -> None:
    total = _total(stencil, sums, terms, i, pitch)
    _store_number(sums, to + i, pitch, total[: _stored_planes(stencil)])


@traced
def make_borders(
    stencil: Stencil, sums: Pointer, to: Pair, rows: Four, i: Bits, pitch: Bits, bands: Four
) -> None:
    numbers = (_load_number(stencil, sums, at + i, pitch, LANES) for at in rows)
    above, below = zip(*(borders(ends, bands) for ends in zip(*numbers, strict=True)), strict=True)
    _store_number(sums, to[0] + i, pitch, above)
    _store_number(sums, to[1] + i, pitch, below)


@traced
def apply_rule(
    stencil: Stencil,
    rule: tuple[Pointer, Bits],
    sums: Pointer,
    terms: Three,
    i: Bits,
    pitch: Bits,
    boards: tuple[Pointer, Pointer],
    at: Bits,
    inside: Bits,
) -> None:
    source, target = boards
    state, total = load_state(stencil, source, at + i), _total(stencil, sums, terms, i, pitch)
    after = stencil.from_sum(state, total, stencil.masks_at(*rule, state[0]))
    store_state(target, at + i, after, inside)


@traced
def stored_planes(stencil: Stencil, any_integer: Bits) -> Bits:
    return any_integer.like(_stored_planes(stencil))


@inline
def step_slab(
    stencil: Stencil,
    rule: Rule,
    boards: Boards,
    sums: Uint64s,
    pitch: int,
    axes: Axes,
    shape: Slab,
    slab: int,
) -> None:
    (size, dimensions, wraps), (rows, row_words, slab_words, bands) = axes, shape
    last_word, last_bit, layer_words = row_words - LANES, (size[0] - 1) & 63, rows * row_words
    source, slabs, inside = boards[0], size[dimensions - 1], (2 << last_bit) - 1
    planes, x_wraps, slabs_wrap = stored_planes(stencil, 0), wraps & 1, wraps >> dimensions - 1
    zeros = 2 * planes * pitch

    here = slab * slab_words
    three = ((slab - 1) % slabs * slab_words, here, (slab + 1) % slabs * slab_words)
    walls = (-(slabs_wrap | (slab > 0)), -(slabs_wrap | (slab < slabs - 1)))
    for row in range(0, slab_words, row_words):
        for lane in range(0, LANES, WORDS):
            first, last = row + lane, row + lane + last_word
            own = start = end = across_slabs(stencil, source, three, walls, first)
            if last_word:
                end = across_slabs(stencil, source, three, walls, last)
            west = as_west_of_row(end, last_bit, x_wraps)
            for i in range(first, last, LANES):
                following = across_slabs(stencil, source, three, walls, i + LANES)
                sum_along_x(stencil, sums, i, pitch, west, own, east_within(own, following))
                west, own = own, following
            east = east_at_end(own, start, last_bit, x_wraps)
            sum_along_x(stencil, sums, last, pitch, west, own, east)

    done, spare = 0, planes * pitch
    stride = layer_words
    for axis in range(2, dimensions - 1):
        last = (size[axis] - 1) * stride
        for group in range(done, done + slab_words, last + stride):
            low, high = (group + last, group) if wraps >> axis & 1 else (zeros, zeros)
            for at in range(group, group + last + 1, stride):
                terms = (low, at, at + stride if at < group + last else high)
                for i in range(0, stride, WORDS):
                    add_sums(stencil, sums, at - done + spare, terms, i, pitch)
                low = at
        done, spare = spare, done
        stride += last

    last, inward = layer_words - row_words, row_words if rows > 1 else 0
    for layer in range(done, done + slab_words, layer_words):
        low, high = spare, spare + row_words
        ends = (layer, layer + inward, layer + last - inward, layer + last)
        for i in range(0, row_words, LANES):
            make_borders(stencil, sums, (low, high), ends, i, pitch, bands)
        for at in range(layer, layer + layer_words, row_words):
            terms = (low, at, at + row_words if at < layer + last else high)
            to = here + at - done
            for i in range(0, last_word, WORDS):
                apply_rule(stencil, rule, sums, terms, i, pitch, boards, to, -1)
            for lane in range(0, LANES, WORDS):
                i = last_word + lane
                apply_rule(stencil, rule, sums, terms, i, pitch, boards, to, inside)
            low = at


AS_WRITTEN = True
ENTRIES = (stepping(step_slab), rearrange)
