"""Steps a dealt board by one generation, under a rule that counts only some of the block.

A neighbour differs from its cell along x, y and at most one further axis. An xy layer in which
neighbours lie off the cell's own place is first *padded*: its live cells are copied to the scratch,
with a row above and below and a word at each end. That is three layers in 3-D, or for von Neumann
only the cell's own. After them, the scratch holds the way to the next layers along each axis.
"""

from ..._compiler.buffers import LANES
from ..._compiler.language import Uint64s, inline, traced
from ..._compiler.vectors import Bits, Pointer
from ..._stencils.circuits import Offset
from ..._stencils.shaped import Shaped
from ..._stencils.stencil import Stencil
from .dealt import WORDS, Vectors, borders, load_state, rearrange, store_state
from .slabs import Axes, Boards, Rule, Slab, stepping

# What `ways` holds for each axis: the coordinate, then back and forth the distance and a mask.
COORDINATE, BACK, FORTH = 0, 1, 3


def _shape(stencil: Stencil) -> Shaped:
    assert isinstance(stencil.fate, Shaped)
    return stencil.fate


def _padded_layers(stencil: Stencil) -> int:
    return 3 if any(any(at[:2]) and any(at[2:]) for at in _shape(stencil).offsets) else 1


@traced
def padded_layers(stencil: Stencil, any_integer: Bits) -> Bits:
    return any_integer.like(_padded_layers(stencil))


@traced
def copy_word(
    stencil: Stencil, scratch: Pointer, to: Bits, board: Pointer, at: Bits, mask: Bits
) -> None:
    scratch.store(to, stencil.alive(load_state(stencil, board, at)) & mask)


@traced
def pad_ends(
    stencil: Stencil, scratch: Pointer, to: Vectors, board: Pointer, at: Vectors, edge: Vectors
) -> None:
    """Copy a row's last word, and put the cells that wrap round beside the row's two ends."""
    mask, last_bit, wraps = edge
    start, end = (stencil.alive(load_state(stencil, board, word)) & mask for word in at)
    scratch.store(to[0] - LANES, (end << (last_bit ^ 63)) & (wraps << 63))
    scratch.store(to[1], end | (start & wraps) << last_bit << 1)
    scratch.store(to[1] + LANES, start & wraps)


@traced
def pad_borders(scratch: Pointer, to: Vectors, rows: Vectors, i: Bits, bands: Vectors) -> None:
    made = borders([scratch.load(at + i, LANES) for at in rows], bands)
    for at, border in zip(to, made, strict=True):
        scratch.store(at + i, border)


@traced
def step_word(
    stencil: Stencil,
    rule: tuple[Pointer, Bits],
    boards: tuple[Pointer, Pointer],
    at: Bits,
    scratch: Pointer,
    padded: Bits,
    strides: Vectors,
    inside: Bits,
) -> None:
    (source, target), (row, pitch, ways) = boards, strides

    def alive_at(offset: Offset) -> Bits:
        x, y, *outer = offset
        if any(outer) and _padded_layers(stencil) == 1:
            axis, way = (2 + outer.index(-1), BACK) if -1 in outer else (2 + outer.index(1), FORTH)
            distance, mask = (scratch.load(ways + LANES * axis + way + k) for k in range(2))
            return stencil.alive(load_state(stencil, source, at + distance)) & mask
        word = padded + row * y + pitch * (outer[0] % 3)
        bits = scratch.load(word, WORDS)
        if not x:
            return bits
        beside = scratch.load(word + LANES * x, WORDS)
        return bits.funnel_left(beside, 1) if x < 0 else bits.funnel_right(beside, 1)

    state, shape = load_state(stencil, source, at), _shape(stencil)
    masks = stencil.masks_at(*rule, state[0])
    lives = shape.from_cells(alive_at, len(shape.offsets[0]), masks)
    store_state(target, at, stencil.aged(state, lives, masks), inside)


@inline
def set_ways(
    scratch: Uint64s, at: int, coordinate: int, length: int, stride: int, wraps: int
) -> None:
    is_first, is_last = coordinate == 0, coordinate == length - 1
    scratch[at + COORDINATE] = coordinate
    scratch[at + BACK] = (length - 1) * stride if is_first else -stride
    scratch[at + BACK + 1] = -wraps if is_first else -1
    scratch[at + FORTH] = (1 - length) * stride if is_last else stride
    scratch[at + FORTH + 1] = -wraps if is_last else -1


@traced
def signed(scratch: Pointer, at: Bits) -> Bits:
    return scratch.load(at)


@inline
def step_slab(
    stencil: Stencil,
    rule: Rule,
    boards: Boards,
    scratch: Uint64s,
    pitch: int,
    axes: Axes,
    shape: Slab,
    slab: int,
) -> None:
    (size, dimensions, wraps), (rows, row_words, slab_words, bands) = axes, shape
    last_word, last_bit, layer_words = row_words - LANES, (size[0] - 1) & 63, rows * row_words
    row, ways = row_words + 2 * LANES, padded_layers(stencil, 0) * pitch
    last_row, inward, strides = rows * row, row if rows > 1 else 0, (row, pitch, ways)

    stride = layer_words
    for axis in range(2, dimensions):
        coordinate = slab if axis == dimensions - 1 else 0
        set_ways(scratch, ways + LANES * axis, coordinate, size[axis], stride, wraps >> axis & 1)
        stride *= size[axis]

    for layer in range(slab * slab_words, (slab + 1) * slab_words, layer_words):
        for k in range(padded_layers(stencil, 0)):  # its own, the next, and the one before
            way = ways + 2 * LANES + (FORTH if k == 1 else BACK)
            at = layer + signed(scratch, way) if k else layer
            mask = signed(scratch, way + 1) if k else -1
            top = k * pitch
            for to in range(top + row + LANES, top + last_row + row, row):
                for i in range(0, last_word, WORDS):
                    copy_word(stencil, scratch, to + i, boards[0], at + i, mask)
                edge = (mask, last_bit, wraps & 1)
                for i in range(0, LANES, WORDS):
                    pairs = (to + i, to + i + last_word), (at + i, at + i + last_word)
                    pad_ends(stencil, scratch, pairs[0], boards[0], pairs[1], edge)
                at += row_words
            ends = (row, row + inward, last_row - inward, last_row)
            for i in range(top, top + row, LANES):
                pad_borders(scratch, (0, last_row + row), ends, i, bands)

        at = layer
        for padded in range(row + LANES, last_row + row, row):
            for i in range(0, row_words, WORDS):
                inside = -1 if i < last_word else (2 << last_bit) - 1
                step_word(stencil, rule, boards, at + i, scratch, padded + i, strides, inside)
            at += row_words

        stride = layer_words
        for axis in range(2, dimensions - 1):
            coordinate = signed(scratch, ways + LANES * axis + COORDINATE) + 1
            coordinate = 0 if coordinate == size[axis] else coordinate
            set_ways(
                scratch, ways + LANES * axis, coordinate, size[axis], stride, wraps >> axis & 1
            )
            if coordinate:
                break
            stride *= size[axis]


AS_WRITTEN = True
ENTRIES = (stepping(step_slab), rearrange)
