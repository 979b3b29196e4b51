"""Steps a group of boards, one a bit, so that a neighbour needs no shift and a rule is a bit too.

`buffers` is two buffers, which take turns, and then a third with the marked states. A step fills
the margin from `copies`, which holds pairs of offsets (to, from), and walks along each of `lines`.
"""

from collections.abc import Sequence
from typing import Any

from ..._compiler.language import Int64s, Uint8s, inline, kernel, traced
from ..._compiler.tickets import finish_ticket, next_ticket
from ..._compiler.vectors import Bits, Pointer
from ..._stencils.circuits import Offset, add_numbers
from .layout import BUFFER_BYTES, COPY_COUNT, LINE_BYTES, LINE_COUNT, STRIDES, Lanes
from .packing_kernel import WIDTH, pack, unpack

Planes = tuple[Bits, ...]
_MOST_HELD_MASKS = 20 if WIDTH == 64 else 0  # in registers
_MOST_UNROLLED_MASKS = 20


def _state(lanes: Lanes, buffers: Pointer, at: Bits) -> list[Bits]:
    planes = range(lanes.stencil.planes)
    return [buffers.load(at + plane * WIDTH, WIDTH).view(64) for plane in planes]


def _store(buffers: Pointer, to: Bits, state: Sequence[Bits]) -> None:
    for plane, bits in enumerate(state):
        buffers.store(to + plane * WIDTH, bits)


def _moved(lanes: Lanes, sizes: Pointer, at: Bits, offset: Offset) -> Bits:
    for axis, by in enumerate(offset):
        if axis == lanes.line_axis:
            at += by * lanes.stencil.planes * WIDTH
        elif by:
            at += sizes.load_constant(STRIDES + axis) * by
    return at


def _adds_sections(lanes: Lanes) -> bool:
    return lanes.dimensions > 2 and lanes.stencil.is_separable


@traced
def _cell_bytes(lanes: Lanes, sizes: Pointer) -> Bits:
    return sizes.load(0).like(lanes.stencil.planes * WIDTH)


def _section(lanes: Lanes, buffers: Pointer, sizes: Pointer, at: Bits) -> Planes:
    """The work on the cells across a line that three cells along it can share."""
    stencil = lanes.stencil

    def shown(offset: Offset) -> list[Bits]:
        return stencil.shown(_state(lanes, buffers, _moved(lanes, sizes, at, offset)))

    def total(later: Offset) -> list[Bits]:
        axes_left = lanes.dimensions - 1 - len(later)
        if not axes_left:
            return shown((0, *later))
        a, b, c = (total((by, *later)) for by in (-1, 0, 1))
        return add_numbers(a, b, c, min((3**axes_left).bit_length(), stencil.sum_planes))

    if lanes.dimensions == 2:
        return stencil.across(shown((-1, 0)), shown((0, 0)), shown((1, 0)))
    return tuple(total(()) if _adds_sections(lanes) else shown(()))


def _step_cell(
    lanes: Lanes,
    buffers: Pointer,
    sizes: Pointer,
    masks: Pointer,
    at: Bits,
    to: Bits,
    sections: tuple[Planes, Planes, Planes],
) -> None:
    stencil, state = lanes.stencil, _state(lanes, buffers, at)
    load = masks.load_constant if stencil.mask_count <= _MOST_HELD_MASKS else masks.load

    def mask(index: Any) -> Bits:
        return load(index * WIDTH, WIDTH).view(64)

    def state_at(offset: Offset) -> list[Bits]:
        return _state(lanes, buffers, _moved(lanes, sizes, at, offset))

    if lanes.dimensions == 2:
        after = stencil.down(state, *sections, mask)
    elif _adds_sections(lanes):
        after = stencil.from_sum(state, add_numbers(*sections, stencil.sum_planes), mask)
    else:
        after = stencil.from_neighbours(state, state_at, lanes.dimensions, mask)
    _store(buffers, to, after)


@traced
def _begin_line(lanes: Lanes, buffers: Pointer, sizes: Pointer, at: Bits) -> tuple[Planes, Planes]:
    before = at - lanes.stencil.planes * WIDTH
    return _section(lanes, buffers, sizes, before), _section(lanes, buffers, sizes, at)


@traced
def _step_cells(
    lanes: Lanes,
    buffers: Pointer,
    sizes: Pointer,
    masks: Pointer,
    at: Bits,
    to_next: Bits,
    sections: tuple[Planes, Planes],
) -> tuple[Bits, tuple[Planes, Planes]]:
    """Short circuits go three cells at a time, which brings each section back to its registers.

    Past a line's end they write two places at most, which are margin or waste.
    """
    before, level = sections
    is_short = lanes.stencil.planes == 1 and lanes.stencil.mask_count <= _MOST_UNROLLED_MASKS
    for _ in range(3 if is_short else 1):
        following = at + lanes.stencil.planes * WIDTH
        after = _section(lanes, buffers, sizes, following)
        _step_cell(lanes, buffers, sizes, masks, at, at + to_next, (before, level, after))
        at, before, level = following, level, after
    return at, (before, level)


@traced
def _copy_cell(lanes: Lanes, buffers: Pointer, to: Bits, at: Bits) -> None:
    _store(buffers, to, _state(lanes, buffers, at))


@traced
def _no_bits(zero: Bits) -> Bits:
    return zero.spread(WIDTH // 8)


@traced
def _with_differences(lanes: Lanes, found: Bits, buffers: Pointer, at: Bits, other: Bits) -> Bits:
    for a, b in zip(_state(lanes, buffers, at), _state(lanes, buffers, other), strict=True):
        found |= a ^ b
    return found


@traced
def _store_inverted(vectors: Pointer, to: Bits, bits: Bits) -> None:
    vectors.store(to, ~bits)


@inline
def _fill_margin(
    lanes: Lanes, buffers: Uint8s, copies: Int64s, now: int, first: int, stop: int
) -> None:
    for copy in range(first, stop):
        _copy_cell(lanes, buffers, now + copies[2 * copy], now + copies[2 * copy + 1])


@inline
def _step_line(
    lanes: Lanes, buffers: Uint8s, sizes: Int64s, masks: Uint8s, start: int, to_next: int
) -> None:
    at, stop = start, start + sizes[LINE_BYTES]
    sections = _begin_line(lanes, buffers, sizes, at)
    while at < stop:
        at, sections = _step_cells(lanes, buffers, sizes, masks, at, to_next, sections)


@kernel
def step(
    lanes: Lanes,
    buffers: Uint8s,
    sizes: Int64s,
    lines: Int64s,
    copies: Int64s,
    masks: Uint8s,
    tickets: Int64s,
    bands: int,
    turn: int,
    generations: int,
) -> int:
    """From buffer `turn`. A generation is two rounds of `bands`: margins, then lines."""
    ticket, stop = -1, 2 * bands * generations
    while True:
        ticket = next_ticket(tickets, stop, bands) if bands > 1 else ticket + 1
        if not 0 <= ticket < stop:
            return 0
        round, band = ticket // bands, ticket % bands
        now = (turn + (round >> 1) & 1) * sizes[BUFFER_BYTES]
        count = sizes[LINE_COUNT if round & 1 else COPY_COUNT]
        first, last = count * band // bands, count * (band + 1) // bands
        if round & 1:
            for line in range(first, last):
                to_next = sizes[BUFFER_BYTES] - 2 * now
                _step_line(lanes, buffers, sizes, masks, now + lines[line], to_next)
        else:
            _fill_margin(lanes, buffers, copies, now, first, last)
        if bands > 1:
            finish_ticket(tickets)


@kernel
def compare(
    lanes: Lanes, buffers: Uint8s, sizes: Int64s, lines: Int64s, same: Uint8s, turn: int, to: int
) -> int:
    """Vector `to` of `same` gets the boards that are as they were marked."""
    found, cell = _no_bits(0), _cell_bytes(lanes, sizes)
    now, marked = turn * sizes[BUFFER_BYTES], 2 * sizes[BUFFER_BYTES]
    for line in range(sizes[LINE_COUNT]):
        for at in range(lines[line], lines[line] + sizes[LINE_BYTES], cell):
            found = _with_differences(lanes, found, buffers, now + at, marked + at)
    _store_inverted(same, to * WIDTH, found)
    return 0


@kernel
def vector_bytes(lanes: Lanes) -> int:
    return WIDTH


ENTRIES = (pack, unpack, step, compare, vector_bytes)
AS_WRITTEN = True
