"""Steps a dealt board by one generation, under a rule that counts only some of the block.

A neighbour differs from its cell along x, y and at most one further axis. An xy layer in which
neighbours lie off the cell's own place is first *padded*: its live cells are copied to the scratch,
with a row above and below and a word at each end. That is three layers in 3-D, or for von Neumann
only the cell's own.
"""

from ..._compiler.language import U64, Array, Bits, Record, inline, kernel, on_stack, runtime
from ..._compiler.records import LANES
from ..._stencils.circuits import Offset
from ..._stencils.counts import Shaped
from ..._stencils.registers import masks_at
from ..._stencils.stencil import Stencil
from .records import Rounds, Slabbing
from .slabs_kernel import WORDS, SlabBoard, rearrange, step_slabs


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

    state, shape = volume.state(at), _shape(stencil)
    masks = masks_at(stencil, volume.masks, volume.turn, state[0])
    return stencil.aged(state, shape.from_cells(alive_at, len(shape.offsets[0]), masks), masks)


@inline
def _step_slab(volume: SlabBoard, scratch: Array[U64], slab: int) -> None:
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
def step(stencil: Stencil, rounds: Rounds, cut: Slabbing, scratch: Array[U64]) -> None:
    step_slabs(stencil, rounds, cut, lambda volume, slab: _step_slab(volume, scratch, slab))


ENTRIES = (step, rearrange)
