"""Larger than Life on bytes: the taps and running sums of `_rules.sums`, in one pass.

All blocks are one line of cells, with zeros before and after it. Taps and running sums are both
linear, so the taps can go first, straight on the cells. Each running sum then needs only its last
few rows, which it keeps in a ring.
"""

from ..._compiler.language import U8, Array, Bits, inline, kernel, spread
from .records import LANES, SumsForm, Sweep


def _load(form: SumsForm, counts: Array[U8], at: int) -> Bits:
    return counts.load(at * (form.bits // 8), LANES * form.bits // 8).view(form.bits)


def _store(form: SumsForm, counts: Array[U8], at: int, sums: Bits) -> None:
    counts.store(at * (form.bits // 8), sums)


@inline
def _tapped(sweep: Sweep, cells: Array[U8], at: int) -> Bits:
    """A few taps are added in bytes. To be widened, they start from the middle of their range."""
    form = sweep.form
    bias = 128 if form.taps and form.bits > 8 else 0
    total = spread(bias, LANES, 8 if form.taps else form.bits)
    for number in range(form.taps or sweep.tap_count):
        tap = sweep.taps[number]
        is_alive = cells.load(at + tap.offset, LANES).compare("==", 1)
        total += is_alive.choose(total.like(tap.factor), 0)
    return total.resize(form.bits) - bias


@inline
def _run_down(sweep: Sweep, sums: Bits, at: int) -> Bits:
    """The running sums between rows."""
    form, rings, ring = sweep.form, sweep.rings, sweep.ring
    starts = [(ring + LANES) * index + LANES * len(form.across) for index in range(form.down)]
    for index, start in enumerate(starts):
        sums += _load(form, rings, start + (at - sweep.steps.constant(index) & ring - 1))
        _store(form, rings, start + (at & ring - 1), sums)
    if not at & ring - 1:  # past its end each ring has its first vector again, so no load wraps
        for start in starts:
            _store(form, rings, start + ring, _load(form, rings, start))
    return sums


def _run_across(sweep: Sweep, sums: Bits) -> Bits:
    """The running sums along a row."""
    for index, step in enumerate(sweep.form.across):
        for gap in (2**power for power in range(step - 1, LANES.bit_length() - 1)):
            # Each odd group of `gap` lanes adds the end of the group before: few cross a register.
            sums += sums.shuffle(
                n - n % gap - step + n % step if n & gap else LANES for n in range(LANES)
            )
        carried = _load(sweep.form, sweep.rings, LANES * index)
        ends = sums.shuffle(LANES - step + lane % step for lane in range(LANES))
        _store(sweep.form, sweep.rings, LANES * index, carried + ends)
        sums += carried
    return sums


def _is_busy(sweep: Sweep, sums: Bits, cells: Bits) -> int:
    """Whether any cell here is alive, or will have a count."""
    for index in range(len(sweep.form.across)):
        sums |= _load(sweep.form, sweep.rings, LANES * index)
    words, own = sums.view(64), cells.view(64)
    for first in range(0, words.lanes, own.lanes):
        own |= words.shuffle(range(first, first + own.lanes))
    return own.nonzero_lanes()


@inline
def _next_states(sweep: Sweep, counts: Bits, cells: Bits) -> Bits:
    form, lives = sweep.form, spread(0, LANES, 8)
    for run in range(form.runs or sweep.run_count):
        low, span, state = (_load(form, sweep.runs, (3 * run + n) * LANES) for n in range(3))
        in_state = cells.compare("==", state.view(8).shuffle(range(LANES)))
        lives |= ((counts - low).compare("<=", span) & in_state).choose(lives.like(-1), 0)
    older = cells.compare("==", 0).choose(cells, cells + 1)
    older = older.compare("!=", sweep.states).choose(older, 0)
    return (older & ~lives) - lives


@kernel
def step(
    sweep: Sweep, before: Array[U8], after: Array[U8], first: int, first_written: int, stop: int
) -> int:
    """Go on along the line, from a multiple of LANES. The rings start as zeros, before any cell."""
    for at in range(first, stop, LANES):
        counts, cells = _run_down(sweep, _tapped(sweep, before, at), at), before.load(at, LANES)
        if _is_busy(sweep, counts, cells):
            counts = _run_across(sweep, counts)
            if at >= first_written:
                after.store(at, _next_states(sweep, counts, cells))
        elif at >= first_written:
            after.store(at, spread(sweep.has_b0, LANES, 8))
    return 0


@kernel
def find_cells(cells: Array[U8], at: int, stop: int, stride: int) -> int:
    """The first vector from `at` that holds any cell, or `stop`."""
    while (stop - at) * stride > 0:
        if cells.load(at, LANES).view(64).nonzero_lanes():
            return at
        at += stride
    return stop


@kernel
def copy_cells(cells: Array[U8], targets: Array[int], sources: Array[int], count: int) -> int:
    for index in range(count):
        cells[targets[index]] = cells[sources[index]]
    return 0


ENTRIES = (step, find_cells, copy_cells)
