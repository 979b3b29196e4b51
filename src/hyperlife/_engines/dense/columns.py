"""A block of a 2-D board in the form in which no cell's neighbours need a shift.

A block is some *strips*, each one vector wide, and its rows are cut into BANDS equal bands. A strip
is BANDS *columns*. In row r of column j, bit b of lane k is the cell at x = BANDS k + j, in row r
of band b. So a cell's neighbours are the same bit of the rows and columns beside its own, but at
the ends of a band or a strip, where *ghost* rows and columns bring them in.

A column is `pitch` words: its ghost row, its rows and another ghost row, each one vector for each
plane of the state. The columns lie in a ring, with one spare at each end. A generation writes each
column over the one before it, which is in the fastest cache and no longer needed.
"""

from ..._compiler.gates import SELECT
from ..._compiler.language import Uint64s, inline, traced
from ..._compiler.vectors import Bits, Pointer, register_bits
from ..._stencils.stencil import Stencil
from .layout import BANDS, ROWS_AT_ONCE

WORDS = register_bits() // 64  # in a vector
FIRST_BAND = (2**64 - 1) // (2**BANDS - 1)  # the lowest bit of each lane of a word

Vectors = tuple[Bits, ...]
# How many words a column and the whole ring take, and where the first column now is.
Ring = tuple[int, int, int]


@inline
def following(ring: Ring, column: int) -> int:
    pitch, size, _ = ring
    return column + pitch if column + pitch < size else 0


@inline
def column_at(ring: Ring, number: int) -> int:
    """From -1, for the spare before the first, to the spare after the last."""
    pitch, size, first = ring
    at = first + number * pitch
    return at + size if at < 0 else at - size if at >= size else at


@traced
def state_planes(stencil: Stencil, any_integer: Bits) -> Bits:
    return any_integer.like(stencil.planes)


@traced
def transpose(block: Pointer, ring: Vectors, column: Bits, i: Bits) -> None:
    """Turn one row of each band, as in a bitmap, into one row of each column, or back."""
    pitch, size, _ = ring
    starts = [column + pitch * j for j in range(BANDS)]
    places = [at.compare("<", size).choose(at, at - size) + i for at in starts]
    rows = [block.load(at, WORDS) for at in places]
    for shift in (1 << stage for stage in range(BANDS.bit_length() - 1)):
        low = rows[0].like(sum(1 << bit for bit in range(64) if not bit & shift))
        for j in (j for j in range(BANDS) if not j & shift):
            a, b = rows[j], rows[j + shift]
            if a.has_gates:
                rows[j], rows[j + shift] = (
                    low.gate(SELECT, a, b << shift),
                    low.gate(SELECT, a >> shift, b),
                )
            else:
                swapped = (a >> shift ^ b) & low
                rows[j], rows[j + shift] = a ^ swapped << shift, b ^ swapped
    for at, row in zip(places, rows, strict=True):
        block.store(at, row)


@traced
def copy_masked(block: Pointer, to: Bits, source: Bits, mask: Bits) -> None:
    block.store(to, block.load(source, WORDS) & mask)


@traced
def lanes_but(lane: Bits) -> Bits:
    lanes = lane.spread(64 * WORDS // BANDS, BANDS)
    return lanes.compare("!=", lanes.like(range(lanes.lanes))).choose(lanes.like(-1), 0).view(64)


@traced
def make_ghost_rows(block: Pointer, first: Bits, last: Bits, row: Bits, closed: Bits) -> None:
    """Above a band lies the last row of the band before. `closed` joins the outermost two."""
    top, bottom = block.load(first, WORDS), block.load(last, WORDS)
    joined, others = closed & FIRST_BAND, ~FIRST_BAND
    block.store(first - row, bottom << 1 & others | bottom >> BANDS - 1 & joined)
    block.store(last + row, (top & others) >> 1 | (top & joined) << BANDS - 1)


@traced
def make_ghost_columns(block: Pointer, ghosts: Vectors, columns: Vectors, i: Bits) -> None:
    """From a strip's first and last columns, and the columns either side of those."""
    before, first, last, after = (block.load(at + i, WORDS).view(BANDS) for at in columns)
    lanes = first.lanes
    block.store(ghosts[0] + i, before.shuffle(range(lanes - 1, 2 * lanes - 1), last))
    block.store(ghosts[1] + i, first.shuffle(range(1, lanes + 1), after))


def _state(stencil: Stencil, block: Pointer, at: Bits) -> list[Bits]:
    return [block.load(at + WORDS * plane, WORDS) for plane in range(stencil.planes)]


def _across(stencil: Stencil, block: Pointer, columns: Vectors, i: Bits) -> Vectors:
    return stencil.across(*(stencil.shown(_state(stencil, block, at + i)) for at in columns))


across = traced(_across)


@traced
def step_rows(
    stencil: Stencil,
    rule: tuple[Pointer, Bits],
    block: Pointer,
    to: Bits,
    columns: Vectors,
    i: Bits,
    earlier: tuple[Vectors, Vectors],
) -> tuple[Vectors, Vectors]:
    """Step ROWS_AT_ONCE rows. The work on the row above and the first row is `earlier`."""
    above, level = earlier
    for _ in range(ROWS_AT_ONCE):
        state = _state(stencil, block, columns[1] + i)
        below = _across(stencil, block, columns, i + WORDS * stencil.planes)
        after = stencil.down(state, above, level, below, stencil.masks_at(*rule, state[0]))
        for plane, bits in enumerate(after):
            block.store(to + i + WORDS * plane, bits)
        above, level, i = level, below, i + WORDS * stencil.planes
    return above, level


@inline
def clear_wall_column(block: Uint64s, ring: Ring, x: int) -> None:
    strip, within = divmod(x, 64 * WORDS)
    at, kept = column_at(ring, strip * BANDS + within % BANDS), lanes_but(within // BANDS)
    for i in range(at, at + ring[0], WORDS):
        copy_masked(block, i, i, kept)


@inline
def clear_wall_row(block: Uint64s, ring: Ring, row: int, rows: int, y: int) -> None:
    kept = ~(FIRST_BAND << y // rows)
    for at in range((1 + y % rows) * row, ring[1], ring[0]):
        for i in range(at, at + row, WORDS):
            copy_masked(block, i, i, kept)


@inline
def step_block(
    stencil: Stencil,
    rule: tuple[Uint64s, int],
    block: Uint64s,
    ring: Ring,
    strips: int,
    rows: int,
    closed: tuple[int, int],
) -> None:
    """One generation, after which the ring begins one column earlier.

    Along each axis, a mask of all ones in `closed` joins the block's own two edges.
    """
    pitch, size, first = ring
    row = state_planes(stencil, 0) * WORDS
    for at in range(row, size, pitch):
        for i in range(at, at + row, WORDS):
            make_ghost_rows(block, i, i + (rows - 1) * row, row, closed[1])
    to, last, spare = column_at(ring, -1), column_at(ring, -3), column_at(ring, -2)
    for i in range(0, pitch, WORDS):
        copy_masked(block, to + i, last + i, closed[0])
        copy_masked(block, spare + i, first + i, closed[0])

    ghosts, here = (size, size + pitch), first
    for strip in range(1, strips + 1):
        ends = (to, here, column_at(ring, strip * BANDS - 1), column_at(ring, strip * BANDS))
        for i in range(0, pitch, WORDS):
            make_ghost_columns(block, ghosts, ends, i)
        for j in range(BANDS):
            after = following(ring, here)
            columns = (to if j else ghosts[0], here, after if j < BANDS - 1 else ghosts[1])
            earlier = across(stencil, block, columns, 0), across(stencil, block, columns, row)
            for i in range(row, (rows + 1) * row, ROWS_AT_ONCE * row):
                earlier = step_rows(stencil, rule, block, to, columns, i, earlier)
            to, here = here, after
