"""Larger than Life on blocks of bytes: the running sums and taps of `_rules.sums`, in vectors.

The constant is the width of a count in bits. The rule and its shape are data. `line` holds one
count for each cell of a block, after a lead of zeros and before a vector of slack.
"""

from collections.abc import Callable
from typing import Any

from ..._jit.language import Int64s, Uint8s, inline, kernel, traced
from ..._jit.vectors import Bits, Pointer
from .ranged_layout import BLOCK, CENTRE, LANES, LEAD, ROW, STATES

Width = int


def _load(width: Width, line: Pointer, at: Bits) -> Bits:
    return line.load(at * (width // 8), LANES * width // 8).view(width)


def _store(width: Width, line: Pointer, at: Bits, counts: Bits) -> None:
    line.store(at * (width // 8), counts.view(8))


def _alive(width: Width, cells: Bits) -> Bits:
    return cells.compare("==", 1).resize(width)


@traced
def _zeros(width: Width, like: Bits) -> Bits:
    return like.like(0).spread(LANES, width)


@traced
def _enter(width: Width, line: Pointer, to: Bits, states: Pointer, at: Bits) -> None:
    _store(width, line, to, _alive(width, states.load(at, LANES)))


@traced
def _add_earlier(width: Width, line: Pointer, at: Bits, step: Bits) -> None:
    _store(width, line, at, _load(width, line, at) + _load(width, line, at - step))


def _running_within(step: int) -> Callable[..., Any]:
    def add(width: Width, line: Pointer, at: Bits, carried: Bits) -> Bits:
        """A running sum whose step is shorter than a vector. Gives what the next one adds."""
        sums, gap = _load(width, line, at), step
        while gap < LANES:
            sums += sums.shuffle([lane - gap if lane >= gap else LANES for lane in range(LANES)])
            gap *= 2
        _store(width, line, at, sums + carried)
        return carried + sums.shuffle([LANES - step + lane % step for lane in range(LANES)])

    return traced(add)


_add_each, _add_alternate = _running_within(1), _running_within(2)


@traced
def _own_share(width: Width, states: Pointer, at: Bits, factor: Bits) -> Bits:
    return _alive(width, states.load(at, LANES)) * factor


@traced
def _tap(width: Width, total: Bits, line: Pointer, at: Bits, factor: Bits) -> Bits:
    return total + _load(width, line, at) * factor


@traced
def _also_within(found: Bits, counts: Bits, low: Bits, span: Bits, bit: Bits) -> Bits:
    return (counts - low).compare("<=", span).choose(found | bit, found)


@traced
def _finish(after: Pointer, before: Pointer, at: Bits, found: Bits, states: Bits) -> None:
    """Bit 0 of `found` gives birth, and bit 1 survival."""
    cells, one = before.load(at, LANES), states.like(1).spread(LANES, 8)
    older = cells.compare("==", 0).choose(cells, cells + 1)
    older = older.compare("!=", states).choose(older, 0)
    needed = cells.compare("<=", 1).choose(cells + 1, 0)
    after.store(at, (found.resize(8) & needed).compare("!=", 0).choose(one, older))


@inline
def _sum_up(width: Width, line: Uint8s, first: int, stop: int, step: int) -> None:
    carried = _zeros(width, step)
    if step == 1:
        for at in range(first, stop, LANES):
            carried = _add_each(width, line, at, carried)
    elif step == 2:
        for at in range(first, stop, LANES):
            carried = _add_alternate(width, line, at, carried)
    else:
        for at in range(first, stop, LANES):
            _add_earlier(width, line, at, step)


@kernel
def sum_block(
    width: Width, states: Uint8s, line: Uint8s, plan: Int64s, steps: Int64s, count: int, block: int
) -> int:
    """Fill the line with a block's running sums."""
    size, lead = plan[BLOCK], plan[LEAD]
    for start in range(0, size, LANES):
        at = min(start, size - LANES)
        _enter(width, line, lead + at, states, block * size + at)
    for index in range(count):
        _sum_up(width, line, lead, lead + size, steps[index])
    return 0


@kernel
def step_rows(
    width: Width,
    before: Uint8s,
    after: Uint8s,
    line: Uint8s,
    plan: Int64s,
    taps: Int64s,
    tap_count: int,
    runs: Int64s,
    run_count: int,
    rows: Int64s,
    block: int,
    first: int,
    stop: int,
) -> int:
    """Step some rows of the block that the line holds. `rows` has the place where each starts.

    A tap is an offset and a factor. A run is a count, how many more follow, and a bit of `found`.
    """
    length, lead, base = plan[ROW], plan[LEAD], block * plan[BLOCK]
    centre, states = -plan[CENTRE], plan[STATES]
    for row in range(first, stop):
        for start in range(0, length, LANES):
            at = rows[row] + min(start, length - LANES)
            counts = _own_share(width, before, base + at, centre)
            for tap in range(0, 2 * tap_count, 2):
                counts = _tap(width, counts, line, lead + at + taps[tap], taps[tap + 1])
            found = _zeros(width, at)
            for run in range(0, 3 * run_count, 3):
                found = _also_within(found, counts, runs[run], runs[run + 1], runs[run + 2])
            _finish(after, before, base + at, found, states)
    return 0


ENTRIES = (sum_block, step_rows)
