"""The form in which a board of three or more dimensions is stepped.

The board is *dealt*: its y axis is cut into 8 bands, one for each lane of a vector, and it lies as
[..., z, row of the band, word, plane of the state, lane]. So every load is aligned, and a cell's
neighbours are in its own lane but at a band's ends. A band that is one row short ends with a copy
of the next band's first row. With fewer than 8 rows, every lane holds them all.

Places in it are given as if there were one plane. A slab is all that has one last coordinate.
Where registers hold fewer than 8 lanes, most of the work goes WORDS lanes at a time.
"""

from collections.abc import Sequence

from ..._compiler.buffers import LANES
from ..._compiler.gates import SELECT
from ..._compiler.language import Uint64s, inline, kernel, traced
from ..._compiler.vectors import Bits, Pointer, register_bits
from ..._stencils.stencil import Stencil
from .layout import band_rows

Vectors = tuple[Bits, ...]

WORDS = register_bits() // 64

rows_of_band = inline(band_rows)


def _first_plane(at: Bits, planes: int) -> Bits:
    return at * planes if WORDS == LANES else at + (at & -LANES) * (planes - 1)


def load_state(stencil: Stencil, board: Pointer, at: Bits) -> list[Bits]:
    first = _first_plane(at, stencil.planes)
    return [board.load(first + LANES * plane, WORDS) for plane in range(stencil.planes)]


def store_state(board: Pointer, at: Bits, state: Sequence[Bits], inside: Bits) -> None:
    for plane, bits in enumerate(state):
        board.store(_first_plane(at, len(state)) + LANES * plane, bits & inside)


@traced
def band_masks(height: Bits, rows: Bits, wraps: Bits) -> Vectors:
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


def borders(rows: Sequence[Bits], bands: Vectors) -> tuple[Bits, Bits]:
    """What lies above each band's first row and below its last, from its two rows at each end."""
    short, dealt, has_above, has_below = bands
    first, second, last_but_one, last = rows
    before = short.gate(SELECT, last_but_one, last).shuffle([LANES - 1, *range(LANES - 1)])
    up = [*range(1, LANES), 0]
    after = short.gate(SELECT, second.shuffle(up), first.shuffle(up))
    return dealt.gate(SELECT, before, last) & has_above, dealt.gate(
        SELECT, after, first
    ) & has_below


@traced
def _planes(stencil: Stencil, any_integer: Bits) -> Bits:
    return any_integer.like(stencil.planes)


@kernel
def rearrange(
    stencil: Stencil,
    plain: Uint64s,
    dealt: Uint64s,
    words: int,
    height: int,
    layers: int,
    first: int,
    stop: int,
    to_dealt: int,
) -> int:
    """Copy xy layers between the dealt form and a bitmap's words for each plane."""
    rows, planes = rows_of_band(height), _planes(stencil, 0)
    for layer in range(first, stop):
        for row in range(rows):
            for plane in range(planes):
                here = ((layer * rows + row) * words * planes + plane) * LANES
                for lane in range(LANES):
                    y = row + (lane * height // LANES if height >= LANES else 0)
                    there = ((plane * layers + layer) * height + y) * words
                    for word in range(words):
                        if to_dealt:
                            dealt[here + word * planes * LANES + lane] = plain[there + word]
                        else:
                            plain[there + word] = dealt[here + word * planes * LANES + lane]
    return 0
