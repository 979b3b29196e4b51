"""Steps a board of three or more dimensions, a slab at a time.

The board is *dealt*: its y axis is cut into 8 bands, one for each lane of a vector, and it lies as
[..., z, row of the band, word, plane of the state, lane]. So every load is aligned, and a cell's
neighbours are in its own lane but at a band's ends. A band that is one row short ends with a copy
of the next band's first row. With fewer than 8 rows, every lane holds them all.

Places in it are given as if there were one plane. A slab is all that has one last coordinate.
Where registers hold fewer than 8 lanes, most of the work goes WORDS lanes at a time.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ..._compiler.gates import SELECT
from ..._compiler.language import (
    U64,
    Array,
    Bits,
    Record,
    inline,
    kernel,
    next_ticket,
    on_stack,
    register_bits,
    runtime,
    spread,
    vector,
)
from ..._compiler.records import LANES
from ..._stencils.circuits import Offset, add3, add_numbers
from ..._stencils.fates import Moore, Shaped
from ..._stencils.registers import masks_at
from ..._stencils.stencil import Stencil
from .records import Rounds, Slabbing

WORDS = register_bits() // 64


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


class _SumSlabs(NamedTuple):
    """The scratch: two slabs of sums, and one of zeros. A sum's planes are `pitch` words apart."""

    stencil: Stencil
    words: Array[U64]
    pitch: int

    @property
    def planes(self) -> int:
        """Where the stencil knows the size of the block, a stored sum is of a third of it."""
        assert isinstance(self.stencil.fate, Moore)
        most, planes = self.stencil.fate.sums - 1, self.stencil.sum_planes
        return planes if most == 2**planes - 1 else (most // 3).bit_length()

    def load(self, at: int, lanes: int = WORDS) -> list[Bits]:
        return [self.words.load(at + self.pitch * place, lanes) for place in range(self.planes)]

    def store(self, at: int, number: Sequence[Bits]) -> None:
        for place, plane in enumerate(number[: self.planes]):
            self.words.store(at + self.pitch * place, plane)

    def total(self, terms: Sequence[int], i: int) -> list[Bits]:
        a, b, c = (self.load(at + i) for at in terms)
        return add_numbers(a, b, c, self.stencil.sum_planes)

    def store_row(
        self, at: int, before: Sequence[Bits], own: Sequence[Bits], east: Sequence[Bits]
    ) -> None:
        """The sum along x, given the word before."""
        west = [plane.funnel_left(other, 1) for plane, other in zip(own, before, strict=True)]
        self.store(at, add_numbers(west, own, east, self.planes))


def _across_slabs(
    volume: SlabBoard, slabs: Sequence[int], walls: Sequence[int], i: int
) -> tuple[Bits, Bits]:
    """The sum of one word of three slabs. A slab beyond a wall has a mask of 0."""
    before, own, after = (volume.alive(at + i) for at in slabs)
    return add3(before & walls[0], own, after & walls[1])


def _apply_rule(volume: SlabBoard, at: int, total: list[Bits], inside: int) -> None:
    stencil, state = volume.stencil, volume.state(at)
    masks = masks_at(stencil, volume.masks, volume.turn, state[0])
    volume.write(at, stencil.from_sum(state, total, masks), inside)


@inline
def _sum_along_last_axis_and_x(volume: SlabBoard, sums: _SumSlabs, slab: int) -> None:
    size, last_axis, words = volume.cut.size, volume.cut.dimensions - 1, volume.slab_words
    slabs, slabs_wrap, x_wraps = size[last_axis], volume.wraps >> last_axis, volume.wraps & 1
    last_word, last_bit = volume.row_words - LANES, size[0] - 1 & 63
    three = ((slab - 1) % slabs * words, slab * words, (slab + 1) % slabs * words)
    walls = (-(slabs_wrap | (slab > 0)), -(slabs_wrap | (slab < slabs - 1)))
    for row in range(0, words, volume.row_words):
        for lane in range(0, runtime(LANES), WORDS):
            first, last = row + lane, row + lane + last_word
            own = start = end = _across_slabs(volume, three, walls, first)
            if last_word:
                end = _across_slabs(volume, three, walls, last)
            before: Sequence[Bits] = [(plane >> last_bit & x_wraps) << 63 for plane in end]
            for i in range(first, last, LANES):
                following = _across_slabs(volume, three, walls, i + LANES)
                east = [a.funnel_right(b, 1) for a, b in zip(own, following, strict=True)]
                sums.store_row(i, before, own, east)
                before, own = own, following
            east = [a >> 1 | (b & x_wraps) << last_bit for a, b in zip(own, start, strict=True)]
            sums.store_row(last, before, own, east)


@inline
def _step_moore_slab(volume: SlabBoard, sums: _SumSlabs, slab: int) -> None:
    """Under a rule that counts the whole block.

    That sum is separable: one pass sums along the last axis and x, one along each axis between,
    and a last one along y, which also applies the rule.
    """
    size, row_words, slab_words = volume.cut.size, volume.row_words, volume.slab_words
    layer_words, zeros = volume.rows * row_words, 2 * sums.planes * sums.pitch
    _sum_along_last_axis_and_x(volume, sums, slab)

    done, spare, stride = 0, sums.planes * sums.pitch, layer_words
    for axis in range(2, volume.cut.dimensions - 1):
        last = (size[axis] - 1) * stride
        for group in range(done, done + slab_words, last + stride):
            low, high = (group + last, group) if volume.wraps >> axis & 1 else (zeros, zeros)
            for at in range(group, group + last + 1, stride):
                terms = (low, at, at + stride if at < group + last else high)
                for i in range(0, stride, WORDS):
                    sums.store(at - done + spare + i, sums.total(terms, i))
                low = at
        done, spare = spare, done
        stride += last

    last, inward = layer_words - row_words, row_words if volume.rows > 1 else 0
    last_word, inside = row_words - LANES, (2 << (size[0] - 1 & 63)) - 1
    for layer in range(done, done + slab_words, layer_words):
        low, high = spare, spare + row_words
        ends = (layer, layer + inward, layer + last - inward, layer + last)
        for i in range(0, row_words, LANES):
            planes = zip(*[sums.load(end + i, LANES) for end in ends], strict=True)
            above, below = zip(*map(volume.ends.borders, planes), strict=True)
            sums.store(low + i, above)
            sums.store(high + i, below)
        for at in range(layer, layer + layer_words, row_words):
            terms = (low, at, at + row_words if at < layer + last else high)
            to = slab * slab_words + at - done
            for i in range(0, last_word, WORDS):
                _apply_rule(volume, to + i, sums.total(terms, i), -1)
            for lane in range(0, runtime(LANES), WORDS):
                i = last_word + lane
                _apply_rule(volume, to + i, sums.total(terms, i), inside)
            low = at


class _Way(Record):
    distance: int
    mask: int  # 0 if it leads through a wall


class _Ways(Record):
    """From the layer in hand to the next ones along an axis."""

    coordinate: int
    back: _Way
    forth: _Way


def _shape(stencil: Stencil) -> Shaped:
    assert isinstance(stencil.fate, Shaped)
    return stencil.fate


def _padded_layers(stencil: Stencil) -> int:
    return 3 if any(any(at[:2]) and any(at[2:]) for at in _shape(stencil).offsets) else 1


@inline
def _set_ways(ways: _Ways, coordinate: int, length: int, stride: int, wraps: int) -> None:
    is_first, is_last = coordinate == 0, coordinate == length - 1
    ways.coordinate = coordinate
    ways.back.distance, ways.back.mask = (
        ((length - 1) * stride, -wraps) if is_first else (-stride, -1)
    )
    ways.forth.distance, ways.forth.mask = (
        ((1 - length) * stride, -wraps) if is_last else (stride, -1)
    )


@inline
def _pad(volume: SlabBoard, padded: Array[U64], at: int, mask: int) -> None:
    """Copy a layer's live cells, with those that wrap round beside each row's two ends."""
    row, last_word = volume.row_words + 2 * LANES, volume.row_words - LANES
    last_row, last_bit, wraps = volume.rows * row, volume.cut.size[0] - 1 & 63, volume.wraps & 1
    for to in range(row + LANES, last_row + row, row):
        for i in range(0, last_word, WORDS):
            padded.store(to + i, volume.alive(at + i) & mask)
        for i in range(0, LANES, WORDS):
            start, end = volume.alive(at + i) & mask, volume.alive(at + i + last_word) & mask
            padded.store(to + i - LANES, (end << (last_bit ^ 63)) & (wraps << 63))
            padded.store(to + i + last_word, end | (start & wraps) << last_bit << 1)
            padded.store(to + i + last_word + LANES, start & wraps)
        at += volume.row_words
    inward = row if volume.rows > 1 else 0
    ends = (row, row + inward, last_row - inward, last_row)
    for i in range(0, row, LANES):
        above, below = volume.ends.borders([padded.load(end + i, LANES) for end in ends])
        padded.store(i, above)
        padded.store(last_row + row + i, below)


def _next_state(
    volume: SlabBoard, ways: Array[_Ways], at: int, scratch: Array[U64], padded: int
) -> list[Bits]:
    stencil, row = volume.stencil, volume.row_words + 2 * LANES

    def alive_at(offset: Offset) -> Bits:
        x, y, *outer = offset
        if any(outer) and _padded_layers(stencil) == 1:
            along = ways[2 + outer.index(sum(outer))]
            way = along.back if -1 in outer else along.forth
            return volume.alive(at + way.distance) & way.mask
        word = padded + row * y + volume.cut.pitch * (outer[0] % 3)
        bits = scratch.load(word, WORDS)
        if not x:
            return bits
        beside = scratch.load(word + LANES * x, WORDS)
        return bits.funnel_left(beside, 1) if x < 0 else bits.funnel_right(beside, 1)

    state = volume.state(at)
    masks = masks_at(stencil, volume.masks, volume.turn, state[0])
    return stencil.from_cells(state, alive_at, masks)


@inline
def _step_shaped_slab(volume: SlabBoard, scratch: Array[U64], slab: int) -> None:
    """Under a rule that counts only some of the block.

    A neighbour differs from its cell along x, y and at most one further axis. An xy layer in which
    neighbours lie off the cell's own place is first *padded*: its live cells are copied to the
    scratch, with a row above and below and a word at each end. That is three layers in 3-D, or for
    von Neumann only the cell's own.
    """
    size, wraps, row_words = volume.cut.size, volume.wraps, volume.row_words
    dimensions = len(_shape(volume.stencil).offsets[0])
    layer_words, row, last_word = volume.rows * row_words, row_words + 2 * LANES, row_words - LANES
    ways, stride = on_stack(_Ways, dimensions), layer_words
    for axis in range(2, runtime(dimensions)):
        coordinate = slab if axis == dimensions - 1 else 0
        _set_ways(ways[axis], coordinate, size[axis], stride, wraps >> axis & 1)
        stride *= size[axis]

    for layer in range(slab * volume.slab_words, (slab + 1) * volume.slab_words, layer_words):
        # Its own, the next, and the one before.
        for k in range(runtime(_padded_layers(volume.stencil))):
            way = ways[2].forth if k == 1 else ways[2].back
            at, mask = (layer + way.distance, way.mask) if k else (layer, -1)
            _pad(volume, scratch[k * volume.cut.pitch :], at, mask)

        at = layer
        for padded in range(row + LANES, (volume.rows + 1) * row, row):
            for i in range(0, row_words, WORDS):
                inside = -1 if i < last_word else (2 << (size[0] - 1 & 63)) - 1
                volume.write(at + i, _next_state(volume, ways, at + i, scratch, padded + i), inside)
            at += row_words

        stride = layer_words
        for axis in range(2, runtime(dimensions - 1)):
            coordinate = (ways[axis].coordinate + 1) % size[axis]
            _set_ways(ways[axis], coordinate, size[axis], stride, wraps >> axis & 1)
            if coordinate:
                break
            stride *= size[axis]


@kernel
def step(
    stencil: Stencil,
    rounds: Rounds,
    cut: Slabbing,
    front: Array[U64],
    back: Array[U64],
    scratch: Array[U64],
) -> None:
    """Step the runs of slabs whose tickets this thread draws.

    A lone thread whose tickets are whole rounds takes up to `most_rounds` as one wave, so that
    slabs are used again while they are in the cache. Each round starts one slab further on,
    which suits a torus too, and keeps two places behind the round before.
    """
    tickets, size, wraps = rounds.tickets, cut.size, rounds.wraps
    rows, row_words = cut.rows, (size[0] + 63) // 64 * LANES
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
                source, target = (back, front) if number + later & 1 else (front, back)
                turn = rounds.first_turn + number + later & rounds.last_turn
                volume = SlabBoard(stencil, source, target, rounds.masks, turn, wraps, cut, *shape)
                slab -= slabs * (slab >= slabs)
                if stencil.is_separable:
                    _step_moore_slab(volume, _SumSlabs(stencil, scratch, cut.pitch), slab)
                else:
                    _step_shaped_slab(volume, scratch, slab)
        tickets.taken.add(in_wave - 1)
        tickets.finished.add(in_wave)


ENTRIES = (step,)
