"""The form in which a board of three or more dimensions is stepped.

The board is *dealt*: its y axis is cut into 8 bands, one for each lane of a vector, and it lies as
[..., z, row of the band, word, plane of the state, lane]. So every load is aligned, and a cell's
neighbours are in its own lane but at a band's ends. A band that is one row short ends with a copy
of the next band's first row. With fewer than 8 rows, every lane holds them all.

Places in it are given as if there were one plane. A slab is all that has one last coordinate.
Where registers hold fewer than 8 lanes, most of the work goes WORDS lanes at a time.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..._compiler.gates import SELECT
from ..._compiler.language import (
    U64,
    Array,
    Bits,
    inline,
    kernel,
    register_bits,
    runtime,
    spread,
    vector,
)
from ..._compiler.records import LANES
from ..._compiler.rounds import next_ticket
from ..._stencils.stencil import Stencil
from .records import Rounds, Slabbing, band_rows

WORDS = register_bits() // 64

_rows_of_band = inline(band_rows)


class BandEnds(NamedTuple):
    """Masks of the lanes whose band is short, takes from other lanes, and has a row beyond it."""

    is_short: Bits
    is_dealt: Bits
    has_above: Bits
    has_below: Bits

    def borders(self, rows: Sequence[Bits]) -> tuple[Bits, Bits]:
        """What lies above each band's first row and below its last, from two rows at each end."""
        first, second, last_but_one, last = rows
        down, up = [LANES - 1, *range(LANES - 1)], [*range(1, LANES), 0]
        before = self.is_short.gate(SELECT, last_but_one, last).shuffle(down)
        after = self.is_short.gate(SELECT, second.shuffle(up), first.shuffle(up))
        above = self.is_dealt.gate(SELECT, before, last) & self.has_above
        return above, self.is_dealt.gate(SELECT, after, first) & self.has_below


class SlabBoard(NamedTuple):
    """A board in one generation."""

    stencil: Stencil
    source: Array[U64]
    target: Array[U64]
    masks: Array[U64]
    turn: int
    wraps: int
    cut: Slabbing
    rows: int  # in a band
    row_words: int
    slab_words: int
    ends: BandEnds

    def state(self, at: int) -> list[Bits]:
        first, planes = self._first_plane(at), range(self.stencil.planes)
        return [self.source.load(first + LANES * plane, WORDS) for plane in planes]

    def alive(self, at: int) -> Bits:
        return self.stencil.alive(self.state(at))

    def write(self, at: int, state: Sequence[Bits], inside: int) -> None:
        for plane, bits in enumerate(state):
            self.target.store(self._first_plane(at) + LANES * plane, bits & inside)

    def _first_plane(self, at: int) -> int:
        planes = self.stencil.planes
        return at * planes if WORDS == LANES or planes == 1 else at + (at & -LANES) * (planes - 1)


def _band_ends(height: int, rows: int, wraps: int) -> BandEnds:
    lane, every = vector(range(LANES)), spread(-1, LANES)
    length = ((lane + 1) * height >> 3) - (lane * height >> 3)
    dealt = spread(height, LANES).compare(">=", LANES).choose(every, 0)
    return BandEnds(
        length.compare("!=", rows).choose(dealt, 0),
        dealt,
        lane.compare("!=", 0).choose(dealt, 0) | -wraps,
        lane.compare("!=", LANES - 1).choose(dealt, 0) | -wraps,
    )


@inline
def step_slabs(
    stencil: Stencil, rounds: Rounds, cut: Slabbing, step_slab: Callable[[SlabBoard, int], None]
) -> None:
    """Step the runs of slabs whose tickets this thread draws.

    A lone thread whose tickets are whole rounds takes up to `most_rounds` as one wave, so that
    slabs are used again while they are in the cache. Each round starts one slab further on,
    which suits a torus too, and keeps two places behind the round before.
    """
    tickets, size, wraps = rounds.tickets, cut.size, rounds.wraps
    rows, row_words = _rows_of_band(size[1]), (size[0] + 63) // 64 * LANES
    slabs, slab_words = size[cut.dimensions - 1], rows * row_words
    for axis in range(2, cut.dimensions - 1):
        slab_words *= size[axis]
    shape = (rows, row_words, slab_words, _band_ends(size[1], rows, wraps >> 1 & 1))
    while (ticket := next_ticket(tickets, rounds.last_ticket, rounds.tickets_a_round)) >= 0:
        number, part = divmod(ticket, rounds.tickets_a_round)
        first_slab = part * cut.slabs_a_ticket
        count = min(cut.slabs_a_ticket, slabs - first_slab)
        in_wave = min(cut.most_rounds, rounds.last_ticket - ticket)
        later, wave = -1, 0
        for _ in range(in_wave * (count + 2 * in_wave - 2)):
            later, wave = (0, wave + 1) if later == in_wave - 1 else (later + 1, wave)
            if 0 <= wave - 2 * later < count:
                slab = first_slab + wave - later
                front, back = rounds.front, rounds.back
                source, target = (back, front) if number + later & 1 else (front, back)
                turn = rounds.first_turn + number + later & rounds.last_turn
                volume = SlabBoard(stencil, source, target, rounds.masks, turn, wraps, cut, *shape)
                step_slab(volume, slab - slabs * (slab >= slabs))
        tickets.taken.add(in_wave - 1)
        tickets.finished.add(in_wave)


@kernel
def rearrange(
    stencil: Stencil,
    cut: Slabbing,
    plain: Array[U64],
    dealt: Array[U64],
    first: int,
    stop: int,
    to_dealt: bool,
) -> None:
    """Copy xy layers between the dealt form and a bitmap's words for each plane."""
    words, height, layers = (cut.size[0] + 63) // 64, cut.size[1], 1
    for axis in range(2, cut.dimensions):
        layers *= cut.size[axis]
    rows, planes = _rows_of_band(height), stencil.planes
    for layer in range(first, stop):
        for row in range(rows):
            for plane in range(runtime(planes)):
                here = ((layer * rows + row) * words * planes + plane) * LANES
                for lane in range(runtime(LANES)):
                    y = row + (lane * height // LANES if height >= LANES else 0)
                    there = ((plane * layers + layer) * height + y) * words
                    for word in range(words):
                        if to_dealt:
                            dealt[here + word * planes * LANES + lane] = plain[there + word]
                        else:
                            plain[there + word] = dealt[here + word * planes * LANES + lane]
