"""Steps a group of boards, one a bit, so that a neighbour needs no shift and a rule is a bit too.

`buffers` is two buffers, which take turns, and then a third with the marked states. A step fills
the margin, and walks along each line.
"""

from collections.abc import Sequence
from functools import partial

from ..._compiler.language import (
    U8,
    Array,
    Bits,
    Tickets,
    inline,
    kernel,
    next_ticket,
    register_bits,
    runtime,
    select,
    spread,
)
from ..._stencils.circuits import Offset, any_of
from ..._stencils.fates import ThreeRows
from .records import TILE, BufferMap, LaneForm

WIDTH = register_bits() // 8
_LOWEST_BITS = 0x0101010101010101
_MOST_HELD_MASKS = 20 if WIDTH == 64 else 0  # in registers
_MOST_UNROLLED_MASKS = 20


def words_at(items: Array[U8], at: int) -> Bits:
    return items.load(at, WIDTH).view(64)


@kernel
def _move_bits(source: Array[U8], bit: int, target: Array[U8], place: int, count: int) -> None:
    """One bit of each byte. Place 0 comes first, and clears the others."""
    whole, kept = count - count % WIDTH, select(place != 0, -1, 0)
    for at in range(0, whole, WIDTH):
        moved = (words_at(source, at) >> bit & _LOWEST_BITS) << place
        target.store(at, moved | words_at(target, at) & kept)
    for at in range(whole, count):
        target[at] = (source[at] >> bit & 1) << place | target[at] & kept


@inline
def _in_all_slabs(size: int, slab: int, planes: int) -> int:
    """How many bytes of each slab go the quick way, which is eight slabs at once."""
    return max(0, size - 7 * slab) // WIDTH * WIDTH if planes == 1 else 0


def _transposed(rows: list[Bits]) -> list[Bits]:
    half = TILE // 2
    low = [lane + other for lane in range(half) for other in (0, TILE)]
    high = [lane + half for lane in low]
    for _ in range(TILE.bit_length() - 1):
        pairs = zip(rows[:half], rows[half:], strict=True)
        rows = [upper.shuffle(lanes, lower) for upper, lower in pairs for lanes in (low, high)]
    return rows


@kernel
def pack(
    board: BufferMap, boards: Array[U8], count: int, vectors: Array[U8], spare: Array[U8]
) -> None:
    """From one byte a cell to one board a bit.

    The boards are cut into eight slabs of `rows` boards each, and slab b becomes bit b. That leaves
    a matrix of bytes [row, cell] in `spare`, whose transpose is a vector for each cell.
    """
    rows, cells, planes = (count + 7) // 8, board.cells, board.lanes.stencil.planes
    slab, size = rows * cells, count * cells
    together = _in_all_slabs(size, slab, planes)
    for plane in range(runtime(planes)):
        for at in range(0, together, WIDTH):
            spare.store(at, any_of([words_at(boards, at + slab * b) << b for b in range(8)]))
        for bit in range(runtime(8)):
            at = bit * slab + together
            if (left := min(slab - together, size - at)) > 0:
                _move_bits(boards[at:], plane, spare[together:], bit, left)
        for cell in range(0, cells, TILE):
            for row in range(0, rows, TILE):
                tile = [spare.load((row + down) * cells + cell, TILE) for down in range(TILE)]
                for across, column in enumerate(_transposed(tile)):
                    vectors.store(plane * WIDTH + row + board.places[cell + across], column)


@kernel
def unpack(
    board: BufferMap, boards: Array[U8], count: int, vectors: Array[U8], spare: Array[U8]
) -> None:
    rows, cells, planes = (count + 7) // 8, board.cells, board.lanes.stencil.planes
    slab, size = rows * cells, count * cells
    together = _in_all_slabs(size, slab, planes)
    for plane in range(runtime(planes)):
        # The last tile of a row spills into the next row, so it is written first.
        for cell in range((cells - 1) // TILE * TILE, -1, -TILE):
            for row in range(0, rows, TILE):
                at = plane * WIDTH + row
                tile = [vectors.load(at + board.places[cell + n], TILE) for n in range(TILE)]
                for down, bits in enumerate(_transposed(tile)):
                    spare.store((row + down) * cells + cell, bits)
        for at in range(0, together, WIDTH):
            merged = words_at(spare, at)
            for bit in range(8):
                boards.store(at + slab * bit, merged >> bit & _LOWEST_BITS)
        for bit in range(runtime(8)):
            at = bit * slab + together
            if (left := min(slab - together, size - at)) > 0:
                _move_bits(spare[together:], bit, boards[at:], plane, left)


def _cell_bytes(lanes: LaneForm) -> int:
    return lanes.stencil.planes * WIDTH


def _state(board: BufferMap, buffers: Array[U8], at: int, offset: Offset = ()) -> list[Bits]:
    lanes = board.lanes
    for axis, by in enumerate(offset):
        if by:
            at += by * (
                _cell_bytes(lanes) if axis == lanes.line_axis else board.strides.constant(axis)
            )
    return [words_at(buffers, at + plane * WIDTH) for plane in range(lanes.stencil.planes)]


def _store(buffers: Array[U8], at: int, state: Sequence[Bits]) -> None:
    for plane, bits in enumerate(state):
        buffers.store(at + plane * WIDTH, bits)


def _section(board: BufferMap, buffers: Array[U8], at: int) -> Sequence[Bits]:
    """The work on the cells across a line that three cells along it can share."""
    stencil, dimensions = board.lanes

    def shown(offset: Offset) -> list[Bits]:
        return stencil.shown(_state(board, buffers, at, offset))

    def total(later: Offset) -> list[Bits]:
        if axes := dimensions - 1 - len(later):
            return stencil.add_along(axes, (total((by, *later)) for by in (-1, 0, 1)))
        return shown((0, *later))

    if dimensions == 2:
        return stencil.across(shown((-1, 0)), shown((0, 0)), shown((1, 0)))
    return total(()) if dimensions > 2 and stencil.is_separable else ()


def _next_state(
    board: BufferMap, buffers: Array[U8], masks: Array[U8], at: int, sections: ThreeRows[Bits]
) -> list[Bits]:
    (stencil, dimensions), state_at = board.lanes, partial(_state, board, buffers, at)
    load = masks.load_constant if stencil.mask_count <= _MOST_HELD_MASKS else masks.load

    def mask(index: int) -> Bits:
        return load(index * WIDTH, WIDTH).view(64)

    if dimensions == 1:
        return stencil.from_line(state_at((-1,)), state_at(), state_at((1,)), mask)
    if dimensions == 2:
        return stencil.down(state_at(), sections, mask)
    if stencil.is_separable:
        return stencil.from_sum(state_at(), stencil.add_along(dimensions, sections), mask)
    return stencil.from_cells(state_at(), lambda offset: stencil.alive(state_at(offset)), mask)


@inline
def _step_line(board: BufferMap, buffers: Array[U8], masks: Array[U8], at: int, gap: int) -> None:
    """Short circuits go three cells at a time, which brings each section back to its registers.

    Past a line's end they write two places at most, which are margin or waste.
    """
    stencil, cell, stop = board.lanes.stencil, _cell_bytes(board.lanes), at + board.line_bytes
    is_short = stencil.planes == 1 and stencil.mask_count <= _MOST_UNROLLED_MASKS
    before, level = _section(board, buffers, at - cell), _section(board, buffers, at)
    while at < stop:
        for _ in range(3 if is_short else 1):
            after = _section(board, buffers, at + cell)
            state = _next_state(board, buffers, masks, at, (before, level, after))
            _store(buffers, at + gap, state)
            at, before, level = at + cell, level, after


@kernel
def step(
    board: BufferMap,
    buffers: Array[U8],
    masks: Array[U8],
    tickets: Tickets,
    bands: int,
    turn: int,
    generations: int,
) -> None:
    """From buffer `turn`. A generation is two rounds of `bands`: margins, then lines."""
    ticket, stop = -1, 2 * bands * generations
    while 0 <= (ticket := next_ticket(tickets, stop, bands) if bands > 1 else ticket + 1) < stop:
        round, band = ticket // bands, ticket % bands
        now = (turn + (round >> 1) & 1) * board.buffer_bytes
        count = board.line_count if round & 1 else board.copy_count
        first, last = count * band // bands, count * (band + 1) // bands
        if round & 1:
            gap = board.buffer_bytes - 2 * now
            for line in range(first, last):
                _step_line(board, buffers, masks, now + board.lines[line], gap)
        else:
            for number in range(first, last):
                target, source = board.copies[2 * number], board.copies[2 * number + 1]
                _store(buffers, now + target, _state(board, buffers, now + source))
        if bands > 1:
            tickets.finished.add(1)


@kernel
def compare(board: BufferMap, buffers: Array[U8], same: Array[U8], turn: int, to: int) -> None:
    """Vector `to` of `same` gets the boards that are as they were marked."""
    differences = spread(0, WIDTH // 8)
    now, marked = turn * board.buffer_bytes, 2 * board.buffer_bytes
    for line in range(board.line_count):
        for at in range(board.lines[line], board.lines[line] + board.line_bytes, WIDTH):
            differences |= words_at(buffers, now + at) ^ words_at(buffers, marked + at)
    same.store(to * WIDTH, ~differences)


ENTRIES = (pack, unpack, step, compare)
