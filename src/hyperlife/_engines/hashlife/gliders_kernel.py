"""Finds the gliders in a square of four leaves: all that moves a cell diagonally in 4 generations.

A square *drifts* with a heading if, four generations on, all but its rim of four cells is what it
was, moved by that heading. By induction its middle then goes on moving for as long as the rim's
errors cannot reach it. Meanwhile each cell keeps its *lane*: x - y, or x + y on the other diagonal.
"""

from functools import reduce
from operator import or_

from ..._compiler.language import Bits, inline, kernel, runtime, spread, trailing_zeros, vector
from ..._stencils.registers import deal, step_square
from ..._stencils.stencil import Stencil
from .leaves_kernel import corners_of, middle_of_square, read_square
from .records import Arena, Drift, Lanes
from .store_kernel import Content

Rows = list[Bits]  # one plane of a `Square`

# Heading h lies along diagonal h % 2. The first two are forward, and the others backward.
HEADINGS = ((-1, -1), (1, -1), (1, 1), (-1, 1))
PERIOD = 4
_SIDE = 64


def _rows_of(arena: Arena, leaves: Bits) -> Rows:
    return read_square(arena.form, corners_of(arena, leaves))[0]


def _either(*squares: Rows) -> Rows:
    return [reduce(or_, rows) for rows in zip(*squares, strict=True)]


def _both(first: Rows, second: Rows) -> Rows:
    return [a & b for a, b in zip(first, second, strict=True)]


def _without(first: Rows, second: Rows) -> Rows:
    return _both(first, [~rows for rows in second])


def _moved(square: Rows, x: int, y: int) -> Rows:
    """By one cell at most along each axis."""
    lanes = square[0].lanes
    if y > 0:
        square = [square[-1].shuffle([lanes, *range(lanes - 1)]), *square[:-1]]
    elif y < 0:
        square = [*square[1:], square[0].shuffle(range(1, lanes + 1))]
    return [rows << x if x >= 0 else rows >> -x for rows in square]


@inline
def _widened(square: Rows) -> Rows:
    """With all that is within two cells."""
    for _ in range(runtime(2)):
        square = _either(_moved(square, -1, 0), square, _moved(square, 1, 0))
        square = _either(_moved(square, 0, -1), square, _moved(square, 0, 1))
    return square


def _inside(rim: int) -> Rows:
    row = spread(-1, 1) << rim & spread(-1, 1) >> rim
    return [
        (y - rim).compare("<", _SIDE - 2 * rim).choose(y.like(row.lane(0)), 0)
        for y in deal(vector(range(_SIDE)))
    ]


def _mismatch(start: Rows, later: Rows, heading: tuple[int, int]) -> Rows:
    return [a ^ b for a, b in zip(_moved(start, *heading), later, strict=True)]


@kernel
def _after(arena: Arena, square: Rows, generations: int) -> Rows:
    assert isinstance(arena.form.rule, Stencil)
    for _ in range(generations):
        (square,) = step_square(arena.form.rule, arena.rules, 0, [square])
    return square


def _projected(square: Rows, diagonal: int) -> tuple[int, int]:
    """Two words, with a bit for each lane that has a cell."""
    shifts = [y if diagonal else _SIDE - 1 - y for y in deal(vector(range(_SIDE)))]
    low = reduce(or_, (rows << by for rows, by in zip(square, shifts, strict=True)))
    high = reduce(or_, (rows >> 1 >> 63 - by for rows, by in zip(square, shifts, strict=True)))
    return low.reduce("or"), high.reduce("or")


@kernel
def _set_lanes(lanes: Lanes, low: int, high: int, first: int) -> None:
    lowest, highest, mask = 2 * _SIDE, -2 * _SIDE, 0
    for start, word in ((first, low), (first + 64, high)):
        while word:
            lane, word = start + trailing_zeros(word), word & word - 1
            lowest, highest = min(lowest, lane), max(highest, lane)
            mask |= 1 << (lane - 2) // 4 % 64 | 1 << (lane + 2) // 4 % 64
    lanes.lowest, lanes.highest, lanes.mask = lowest, highest, mask


@kernel
def drift_of_leaves(arena: Arena, leaves: Bits, drift: Drift) -> int:
    """A bit for each heading with which the square drifts. If there is any, it sets the lanes."""
    start = _rows_of(arena, leaves)
    later, inside = _after(arena, start, PERIOD), _inside(PERIOD)
    headings = 0
    for bit, heading in enumerate(HEADINGS):
        headings |= (not reduce(or_, _both(_mismatch(start, later, heading), inside)).any()) << bit
    if not headings:
        return 0
    seen = now = start
    for generation in range(1, runtime(PERIOD)):
        now = _after(arena, now, 1)
        seen = _either(seen, _both(now, _inside(generation)))
    for diagonal in range(2):
        _set_lanes(drift.lanes[diagonal], *_projected(seen, diagonal), 0 if diagonal else 1 - _SIDE)
    return headings


@inline
def step_and_sort(
    arena: Arena, first: Bits, second: Bits, generations: int
) -> tuple[Content, Content]:
    """Step two squares as one. Gives the middle less what seems to be backward ships, and those.

    Any way of sorting the cells is right. A good one only lets more pairs be stepped apart.
    """
    start = _either(_rows_of(arena, first), _rows_of(arena, second))
    later = _after(arena, start, PERIOD)
    end = (
        _after(arena, later, generations - PERIOD)
        if generations >= PERIOD
        else _after(arena, start, generations)
    )
    backward = [rows.like(0) for rows in start]
    for heading in HEADINGS[2:]:
        ships = _without(start, _widened(_mismatch(start, later, heading)))
        for _ in range(generations // PERIOD):
            ships = _moved(ships, *heading)
        backward = _either(backward, ships)
    backward = _both(end, _widened(backward))
    return middle_of_square([_without(end, backward)]), middle_of_square([backward])
