"""Steps opposed streams of gliders apart. The method is Adam P. Goucher's StreamLife.

Streams that pass each other make a new node of every pairing of their phases. So the cells are kept
as a *pair* of trees, the second of which holds the ships that fly backward. Where each tree of a
pair drifts, and their lanes are too far apart to touch, each has its plain result. Elsewhere the
pair is recursed on, down to leaves, which are stepped together and sorted again.

A pair is a node with the children (first, second, PAIR, 0). So it is kept once, remembered, claimed
and collected like any other.

A square *drifts* with a heading if, four generations on, all but its rim of four cells is what it
was, moved a cell by that heading. By induction its middle then goes on moving for as long as the
rim's errors cannot reach it. Meanwhile each cell keeps its *lane*: x - y, or x + y on the other
diagonal.
"""

from functools import reduce
from operator import or_

from ..._compiler.language import (
    U32,
    Array,
    Bits,
    inline,
    kernel,
    on_stack,
    runtime,
    select,
    spread,
    trailing_zeros,
    unsigned_shift,
    vector,
)
from ..._stencils.registers import deal, step_square
from ..._stencils.stencil import Stencil
from .geometry_kernel import first_middles, first_round, has_rim, joined, padded, second_round
from .kernel import PLAIN, RECURSE, Sort, frame_of, gather, jump_root, result
from .leaves_kernel import corners_of, middle_of_square, read_square
from .records import LEAF, PAIR, STOPPED, Arena, Drift, Lanes, Worker
from .store_kernel import Content, children_of, find_all, leaf_of, node_of

Rows = list[Bits]  # one plane of a `Square`

# Heading h lies along diagonal h % 2. The first two are forward, and the others backward.
HEADINGS = ((-1, -1), (1, -1), (1, 1), (-1, 1))
PERIOD = 4
_SIDE = 64
_PAIR_FRAME, _DRIFT_FRAME = 1, 2
_OVERLAPS = 9
_EVERY_HEADING, _FORWARD, _IS_KNOWN = 0b1111, 0b0011, 0b10000
_HIGHEST_DRIFT = 29  # the level up to which lanes fit their fields
_TOUCHING = 4  # cells with a neighbour in common are at most so many lanes apart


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
def _drift_of_leaves(arena: Arena, leaves: Bits, drift: Drift) -> int:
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
def _step_and_sort(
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


def _part(worker: Worker, pair: int, part: int) -> int:
    return worker.arena.nodes[pair].children[part]


@kernel
def _headings(worker: Worker, node: int, level: int) -> int:
    """Those with which a node drifts, as each of its overlapping squares must; or STOPPED."""
    arena = worker.arena
    if not node or level > _HIGHEST_DRIFT:
        return 0 if node else _EVERY_HEADING
    if known := arena.headings.atomic(node).get():
        return known ^ _IS_KNOWN
    worker.work -= 1
    if worker.work < 0:
        return STOPPED
    if level == worker.form.leaf_level + 1:
        headings = _drift_of_leaves(arena, children_of(arena, node), arena.drifts[node])
    else:
        # The children settle most nodes, and no new node need be made for them.
        headings = _common_headings(worker, arena.nodes[node].children, 4, level - 1)
        if headings > 0:
            squares = frame_of(worker, level, _DRIFT_FRAME).nodes
            if not first_round(worker, node, squares):
                return STOPPED
            if (headings := _common_headings(worker, squares, _OVERLAPS, level - 1)) > 0:
                _join_lanes(worker, node, squares, 1 << level - 2)
    if headings != STOPPED:
        arena.headings.atomic(node).set(headings | _IS_KNOWN)
    return headings


@inline
def _common_headings(worker: Worker, nodes: Array[U32], count: int, level: int) -> int:
    common = _EVERY_HEADING
    for place in range(runtime(count)):
        if (own := _headings(worker, nodes[place], level)) == STOPPED:
            return STOPPED
        if not (common := common & own):
            break
    return common


@inline
def _join_lanes(worker: Worker, node: int, squares: Array[U32], quarter: int) -> None:
    drifts = worker.arena.drifts
    for diagonal in range(2):
        lowest, highest, mask = 2**31, -(2**31), 0
        for place in range(runtime(_OVERLAPS)):
            if squares[place]:
                y, x = divmod(place, 3)
                lanes = drifts[squares[place]].lanes[diagonal]
                offset = (x + y if diagonal else x - y) * quarter
                lowest = min(lowest, lanes.lowest + offset)
                highest = max(highest, lanes.highest + offset)
                turn = offset // 4 % 64
                mask |= lanes.mask << turn | unsigned_shift(lanes.mask, -turn % 64)
        joint = drifts[node].lanes[diagonal]
        joint.lowest, joint.highest, joint.mask = lowest, highest, mask


@inline
def _pass_by(worker: Worker, first: int, second: int, opposed: int) -> bool:
    """Whether the lanes are clear along any diagonal that has its bit in `opposed`."""
    for diagonal in range(2):
        if opposed >> diagonal & 1:
            ours, theirs = (worker.arena.drifts[node].lanes[diagonal] for node in (first, second))
            gap = max(ours.lowest - theirs.highest, theirs.lowest - ours.highest)
            if gap > _TOUCHING or not ours.mask & theirs.mask:
                return True
    return False


@inline
def _pair_of(worker: Worker, first: int, second: int) -> int:
    if first | second <= 0:
        return first | second
    return node_of(worker, vector([first, second, PAIR, 0], 32))


@kernel
def _of_leaves(worker: Worker, first: int, second: int) -> int:
    arena = worker.arena
    generations = 1 << min(arena.step, worker.form.leaf_level - 1)
    sorted_cells = _step_and_sort(
        arena, children_of(arena, first), children_of(arena, second), generations
    )
    return _pair_of(worker, leaf_of(worker, sorted_cells[0]), leaf_of(worker, sorted_cells[1]))


@inline
def _at_once(worker: Worker, pair: int, level: int, is_owner: bool) -> int:
    first, second = _part(worker, pair, 0), _part(worker, pair, 1)
    ours = _headings(worker, first, level)
    theirs = _headings(worker, second, level) if ours > 0 else 0
    if ours | theirs == STOPPED:
        return STOPPED
    if first and second:
        are_apart = _pass_by(worker, first, second, ours & theirs >> 2)
    else:
        are_apart = ours & theirs != 0
        first, second = (first | second, 0) if ours & theirs & _FORWARD else (0, first | second)
    if are_apart:
        frame = frame_of(worker, level, _PAIR_FRAME)
        frame.nodes[0], frame.nodes[1] = first, second
        status = gather(PLAIN, worker, frame, (0, 2), level, is_owner)
        return status or _pair_of(worker, frame.results[0], frame.results[1])
    return _of_leaves(worker, first, second) if level == worker.form.leaf_level + 1 else RECURSE


@kernel
def _paired(worker: Worker, parts: Array[U32], count: int, pairs: Array[U32]) -> bool:
    """`parts` holds the first of each pair, and from _OVERLAPS on the second."""
    rows = on_stack(U32, 4 * _OVERLAPS)
    for place in range(count):
        first, second = parts[place], parts[_OVERLAPS + place]
        rows.store(4 * place, vector([first, second, select(first | second, PAIR, 0), 0], 32))
    return find_all(worker, rows, count, pairs)


@kernel
def _first_round(worker: Worker, pair: int, squares: Array[U32]) -> bool:
    parts = on_stack(U32, 2 * _OVERLAPS)
    for part in range(runtime(2)):
        if not first_round(worker, _part(worker, pair, part), parts[part * _OVERLAPS :]):
            return False
    return _paired(worker, parts, _OVERLAPS, squares)


@kernel
def _first_middles(worker: Worker, pair: int, level: int, middles: Array[U32]) -> bool:
    parts = on_stack(U32, 2 * _OVERLAPS)
    for part in range(runtime(2)):
        if not first_middles(worker, _part(worker, pair, part), level, parts[part * _OVERLAPS :]):
            return False
    return _paired(worker, parts, _OVERLAPS, middles)


@kernel
def _second_round(worker: Worker, results: Array[U32], squares: Array[U32]) -> bool:
    parts, grid = on_stack(U32, 2 * _OVERLAPS), on_stack(U32, _OVERLAPS)
    for part in range(runtime(2)):
        for place in range(_OVERLAPS):
            grid[place] = _part(worker, results[place], part)
        if not second_round(worker, grid, parts[part * _OVERLAPS :]):
            return False
    return _paired(worker, parts, 4, squares)


@kernel
def _joined(worker: Worker, pairs: Array[U32]) -> int:
    children = on_stack(U32, 8)
    for place in range(8):
        children[place] = _part(worker, pairs[place % 4], place // 4)
    return _pair_of(worker, joined(worker, children), joined(worker, children[4:]))


def _padded(worker: Worker, pair: int) -> int:
    return _pair_of(worker, *(padded(worker, _part(worker, pair, part)) for part in range(2)))


def _has_rim(worker: Worker, pair: int) -> bool:
    return has_rim(worker, _part(worker, pair, 0)) | has_rim(worker, _part(worker, pair, 1))


PAIRS = Sort(
    _PAIR_FRAME, _at_once, _first_round, _first_middles, _second_round, _joined, _padded, _has_rim
)


@kernel
def jump(worker: Worker) -> int:
    return jump_root(PAIRS, worker)


@kernel
def holds_passing_streams(worker: Worker, node: int) -> bool:
    """Whether a node's middle is nothing but gliders that pass each other. The step must be 0."""
    if _part(worker, node, 2) == PAIR:
        return False
    level, below = worker.form.leaf_level, node
    while below < LEAF:
        level, below = level + 1, children_of(worker.arena, below).reduce("umax")
    if level < worker.form.leaf_level + 2:
        return False
    pair = _pair_of(worker, node, 0)
    middle = STOPPED if pair == STOPPED else result(PAIRS, worker, pair, level, True)
    if middle == STOPPED:
        return False
    first, second = _part(worker, middle, 0), _part(worker, middle, 1)
    ours, theirs = _headings(worker, first, level - 1), _headings(worker, second, level - 1)
    if not (first and second) or ours | theirs == STOPPED:
        return False
    return _pass_by(worker, first, second, ours & theirs >> 2)


ENTRIES = (jump, holds_passing_streams)
