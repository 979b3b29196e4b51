"""All that depends on the kind of leaf: reading, comparing and stepping them.

A leaf's rows are a tuple of vectors, one for each bit of the state or one of bytes. A square is
four leaves, in whatever form steps fastest.
"""

from functools import reduce
from operator import add, or_

from ..._compiler.language import traced
from ..._compiler.vectors import Bits, Pointer
from ..._stencils.squares import collect, deal, step_planes
from ..._stencils.stencil import Stencil
from .layout import BIT_LEAF_LEVEL, BYTE_LEAF_LEVEL, Walk

Kind = Stencil | Walk
Rows = tuple[Bits, ...]

ODD = (0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93)
_BIT_SIDE, _BYTE_SIDE = 1 << BIT_LEAF_LEVEL, 1 << BYTE_LEAF_LEVEL


def mixed(value: Bits) -> Bits:
    return (value ^ value >> 32) * ODD[1]


def _load(kind: Kind, arena: Pointer, at: Bits) -> Rows:
    if isinstance(kind, Walk):
        return (arena.load(at, _BYTE_SIDE),)
    return tuple(arena.load(at + plane * _BIT_SIDE, _BIT_SIDE) for plane in range(kind.planes))


load_rows = traced(_load)


@traced
def store_rows(arena: Pointer, at: Bits, rows: Rows) -> None:
    for plane, vector in enumerate(rows):
        arena.store(at + plane * vector.lanes, vector)


@traced
def rows_differ(ours: Rows, theirs: Rows) -> Bits:
    return reduce(or_, (a ^ b for a, b in zip(ours, theirs, strict=True))).reduce("or")


@traced
def any_cell(rows: Rows) -> Bits:
    return reduce(or_, rows).reduce("or")


@traced
def leaf_hash(rows: Rows) -> Bits:
    """A sum of products of two salted rows: AVX2 and NEON have no multiplication of wider lanes."""

    def products(plane: int, vector: Bits) -> Bits:
        places = range(plane * vector.lanes, (plane + 1) * vector.lanes)
        salt = [ODD[0] * (2 * place + 3) ** 9 % 2**64 >> 32 for place in places]
        pairs = (vector + vector.like(salt)).view(64)
        return (pairs & 2**32 - 1) * (pairs >> 32)

    return mixed(reduce(add, map(products, range(len(rows)), rows)).reduce("add"))


@traced
def read_square(kind: Kind, arena: Pointer, leaves: tuple[Bits, ...]) -> tuple[Bits, ...]:
    """Four leaves as 64-bit rows: scalars of bytes, or bits dealt into registers plane by plane."""
    if isinstance(kind, Walk):
        return tuple(
            arena.load(west + row).resize(64) | arena.load(east + row).resize(64) << 32
            for west, east in (leaves[:2], leaves[2:])
            for row in range(_BYTE_SIDE)
        )
    paired = [lane for row in range(64) for lane in (row, 64 + row)]
    return tuple(
        hand
        for nw, ne, sw, se in zip(*(_load(kind, arena, at) for at in leaves), strict=True)
        for hand in deal(nw.join(sw).shuffle(paired, ne.join(se)).view(64))
    )


@traced
def step_square(kind: Kind, rules: Pointer, turn: Bits, square: Rows) -> Rows:
    """One generation. The outermost cells come out wrong."""
    if isinstance(kind, Walk):
        return _walk_square(kind, rules, rules.load(turn), square)
    hands = len(square) // kind.planes
    masks = kind.masks_at(rules, turn, like=square[0])
    after = step_planes(kind, masks, [list(square[hand::hands]) for hand in range(hands)])
    return tuple(state[plane] for plane in range(kind.planes) for state in after)


def _walk_square(walk: Walk, tree: Pointer, root: Bits, square: Rows) -> Rows:
    """A row's cells go down the tree side by side, so that their loads overlap."""
    side = len(square)
    cells = [[row >> 8 * x & 0xFF for x in range(side)] for row in square]
    rows = []
    for y in range(1, side - 1):
        at = dict.fromkeys(range(1, side - 1), root)
        for across, down in walk.inputs:
            at = {x: tree.load(row + cells[y + down][x + across]) for x, row in at.items()}
        rows.append(reduce(or_, (state << 8 * x for x, state in at.items())))
    return (square[0], *rows, square[-1])


@traced
def middle_rows(kind: Kind, square: Rows) -> Rows:
    if isinstance(kind, Walk):
        first, second, third, fourth = ((row >> 16).spread(1, 32) for row in square[2:6])
        return (first.join(second).join(third.join(fourth)),)
    hands = len(square) // kind.planes
    narrow = [(rows >> 16).resize(32) for rows in square]
    return tuple(
        collect(narrow[first : first + hands], range(16, 48))
        for first in range(0, len(square), hands)
    )
