"""Steps a cube of 2^d leaves, and gives the leaf in its middle. Errors creep in from its faces."""

from collections.abc import Sequence
from functools import reduce
from itertools import product
from operator import or_
from typing import NamedTuple

from ..._compiler.language import (
    U32,
    U64,
    Array,
    Bits,
    inline,
    kernel,
    on_stack,
    runtime,
    unsigned_shift,
    vector,
    view_as,
)
from ..._stencils.circuits import Masks, Offset
from ..._stencils.registers import Square, collect, deal, joined, masks_at, step_square
from ..._stencils.stencil import Stencil
from .records import Arena, Form, Walk, Worker
from .store_kernel import Content, leaf_of, leaf_words, planes_at

Corners = Sequence[Array[U64]]  # the words of each leaf


def corners_of(arena: Arena, leaves: Bits) -> Corners:
    return [leaf_words(arena, leaves.lane(corner)) for corner in range(leaves.lanes)]


def _turn(arena: Arena, generation: int) -> int:
    return arena.turn + generation & arena.last_turn


@inline
def _line(arena: Arena, stencil: Stencil, corners: Corners, generations: int) -> Content:
    """128 cells, in one vector for each plane."""
    line = [vector([words[plane] for words in corners]) for plane in range(stencil.planes)]
    for generation in range(generations):
        masks = masks_at(stencil, arena.rules, _turn(arena, generation), line[0])
        line = _step_line(stencil, line, masks)
    return [plane.shuffle([0]).funnel_right(plane.shuffle([1]), 32) for plane in line]


def _step_line(stencil: Stencil, line: list[Bits], masks: Masks) -> list[Bits]:
    west = [plane.funnel_left(plane.shuffle([1, 0]), 1) for plane in line]
    east = [plane.funnel_right(plane.shuffle([1, 0]), 1) for plane in line]
    return stencil.from_line(west, line, east, masks)


def read_square(form: Form, corners: Corners) -> Square:
    """Four leaves as 64 rows of 64 cells."""
    paired = [lane for row in range(64) for lane in (row, 64 + row)]
    leaves = ([plane.view(32) for plane in planes_at(form, words)] for words in corners)
    return [
        deal(nw.join(sw).shuffle(paired, ne.join(se)).view(64))
        for nw, ne, sw, se in zip(*leaves, strict=True)
    ]


def middle_of_square(square: Square) -> Content:
    return [
        collect([(rows >> 16).resize(32) for rows in plane], range(16, 48)).view(64)
        for plane in square
    ]


@inline
def _square(arena: Arena, stencil: Stencil, corners: Corners, generations: int) -> Content:
    square = read_square(arena.form, corners)
    for generation in range(generations):
        square = step_square(stencil, arena.rules, _turn(arena, generation), square)
    return middle_of_square(square)


@inline
def _bytes(arena: Arena, walk: Walk, corners: Corners, generations: int) -> Content:
    """Four leaves as 8 rows of 8 states."""
    nw, ne, sw, se = [view_as(U32, words) for words in corners]
    rows = [west[y] | east[y] << 32 for west, east in ((nw, ne), (sw, se)) for y in range(4)]
    for generation in range(generations):
        rows = _walk_rows(walk, arena.rules, arena.rules[_turn(arena, generation)], rows)
    return [vector([row >> 16 for row in rows[2:6]], 32).view(64)]


def _walk_rows(walk: Walk, tree: Array[U64], root: int, rows: list[int]) -> list[int]:
    """A row's cells go down the tree side by side, so that their loads overlap."""
    side = len(rows)
    cells = [[unsigned_shift(row, 8 * x) & 0xFF for x in range(side)] for row in rows]
    inner = []
    for y in range(1, side - 1):
        at = dict.fromkeys(range(1, side - 1), root)
        for across, down in walk.inputs:
            at = {x: tree[row + cells[y + down][x + across]] for x, row in at.items()}
        inner.append(reduce(or_, (state << 8 * x for x, state in at.items())))
    return [rows[0], *inner, rows[-1]]


# In three and four dimensions a cube is a stack of *layers* along its last axis. A leaf's layer is
# one word, and the cube's is one vector of such words' worth of cells, in reading order.


def _layer_of(words: Bits, side: int, dimensions: int) -> Bits:
    """From one word of each leaf that it cuts."""

    def rows_of(half: int) -> Bits:
        rows = words.shuffle(range(half, words.lanes, 2)).view(8).resize(16)
        return rows if side == 8 else ((rows | rows << 4) & 0x0F0F).view(8)

    def row_at(place: Sequence[int]) -> int:
        leaf = sum(at // side << axis for axis, at in enumerate(place))
        return leaf * (64 // side) + sum(at % side * side**axis for axis, at in enumerate(place))

    places = (place[::-1] for place in product(range(2 * side), repeat=dimensions - 2))
    return (rows_of(0) | rows_of(1) << side).shuffle(map(row_at, places)).view(64)


def _middle_of_layer(layer: Bits, side: int, dimensions: int) -> Bits:
    places = product(range(side // 2, 3 * side // 2), repeat=dimensions - 2)
    picks = (reduce(lambda row, at: row * 2 * side + at, place) for place in places)
    rows = layer.view(2 * side).shuffle(picks) >> side // 2
    if side == 4:
        rows = (rows & 15).view(16)
        rows |= rows >> 4
    return rows.resize(8).view(64)


def _moved(layer: Bits, offset: Offset, side: int) -> Bits:
    """The cells that lie at an offset within a layer."""
    for axis, by in enumerate(offset):
        stride = (2 * side) ** axis
        if by and stride * 2 * side <= 64:
            layer = layer >> stride if by > 0 else layer << stride
        elif by:
            parts = layer.view(stride)
            layer = parts.shuffle((lane + by) % parts.lanes for lane in range(parts.lanes)).view(64)
    return layer


class _Stack(NamedTuple):
    """A cube's layers, with a vector for each plane of the state."""

    stencil: Stencil
    form: Form
    words: Array[U64]

    def state(self, z: int) -> list[Bits]:
        lanes, planes = self.form.children // 2, self.stencil.planes
        return [self.words.load((z * planes + plane) * lanes, lanes) for plane in range(planes)]

    def write(self, z: int, state: list[Bits]) -> None:
        for plane, bits in enumerate(state):
            self.words.store((z * len(state) + plane) * bits.lanes, bits)

    def shared(self, z: int) -> list[Bits]:
        """The work on a layer that it shares with the two beside it."""
        stencil, side = self.stencil, 1 << self.form.leaf_level
        total = [stencil.alive(self.state(z))]
        for axis in range(self.form.dimensions - 1 if stencil.is_separable else 0):
            back, forth = (
                [_moved(bit, (*[0] * axis, by), side) for bit in total] for by in (-1, 1)
            )
            total = stencil.add_along(axis + 1, (back, total, forth))
        return total


def _next_layer(
    stencil: Stencil, state: list[Bits], layers: Sequence[list[Bits]], masks: Masks, form: Form
) -> list[Bits]:
    if stencil.is_separable:
        return stencil.from_sum(state, stencil.add_along(form.dimensions, layers), masks)

    def alive_at(offset: Offset) -> Bits:
        return _moved(layers[offset[-1] + 1][0], offset[:-1], 1 << form.leaf_level)

    return stencil.from_cells(state, alive_at, masks)


@inline
def _cube(arena: Arena, stencil: Stencil, corners: Corners, generations: int) -> Content:
    form, planes = arena.form, range(stencil.planes)
    side, dimensions, lanes = 1 << form.leaf_level, form.dimensions, form.children // 2
    stack = _Stack(stencil, form, on_stack(U64, 2 * side * stencil.planes * lanes))
    for first, leaves in ((0, corners[:lanes]), (side, corners[lanes:])):
        for z in range(runtime(side)):
            words = [vector([leaf[plane * side + z] for leaf in leaves]) for plane in planes]
            stack.write(first + z, [_layer_of(each, side, dimensions) for each in words])

    for generation in range(generations):
        first = side // 2 - generations + generation + 1  # of those that can reach the middle
        before, own = stack.shared(first - 1), stack.shared(first)
        for z in range(first, 2 * side - first):
            state, after = stack.state(z), stack.shared(z + 1)
            masks = masks_at(stencil, arena.rules, _turn(arena, generation), state[0])
            stack.write(z, _next_layer(stencil, state, (before, own, after), masks, form))
            before, own = own, after

    middle = zip(*[stack.state(z) for z in range(side // 2, 3 * side // 2)], strict=True)
    return [joined([_middle_of_layer(z, side, dimensions) for z in plane]) for plane in middle]


@kernel
def middle_leaf(worker: Worker, leaves: Bits, generations: int) -> int:
    """The middle of a cube of leaves, up to a quarter of its side in generations on, or STOPPED."""
    arena, (rule, dimensions) = worker.arena, worker.form
    corners = corners_of(arena, leaves)
    if isinstance(rule, Walk):
        return leaf_of(worker, _bytes(arena, rule, corners, generations))
    step = (_line, _square, _cube, _cube)[dimensions - 1]
    return leaf_of(worker, step(arena, rule, corners, generations))
