"""Larger than Life on bytes: the taps and running sums of `_rules.sums`, in one pass.

All blocks are one line of cells, with zeros before and after it. Taps and running sums are both
linear, so the taps can go first, straight on the cells. Each running sum then needs only its last
few rows, which it keeps in a ring.
"""

from ..._compiler.language import Int64s, Uint8s, kernel, traced
from ..._compiler.vectors import Bits, Pointer
from .ranged_layout import HAS_B0, LANES, RING, RUNS, STATES, TAPS, Form


@traced
def _count(form: Form, plan: Pointer, like: Bits) -> tuple[Bits, ...]:
    pairs = zip(form.counts, (TAPS, RUNS), strict=True)
    return tuple(like.like(known) if known else plan.load(field) for known, field in pairs)


def _bias(form: Form) -> int:
    """A few taps are added in bytes. To be widened, they start from the middle of their range."""
    return 128 if form.counts[0] and form.bits > 8 else 0


@traced
def _no_taps(form: Form, like: Bits) -> Bits:
    return like.like(_bias(form)).spread(LANES, 8 if form.counts[0] else form.bits)


@traced
def _widened(form: Form, total: Bits) -> Bits:
    return total.resize(form.bits) - _bias(form)


@traced
def _tap(total: Bits, cells: Pointer, at: Bits, taps: Pointer, tap: Bits) -> Bits:
    offset, factor = (taps.load_constant(tap * 2 + field) for field in range(2))
    return total + cells.load(at + offset, LANES).compare("==", 1).choose(total.like(factor), 0)


def _load(form: Form, rings: Pointer, at: Bits | int) -> Bits:
    return rings.load(at * (form.bits // 8), LANES * form.bits // 8).view(form.bits)


def _store(form: Form, rings: Pointer, at: Bits | int, sums: Bits) -> None:
    rings.store(at * (form.bits // 8), sums.view(8))


def _ring_start(form: Form, ring: Bits, index: int) -> Bits:
    return (ring + LANES) * index + LANES * len(form.across)


@traced
def _run_down(form: Form, sums: Bits, rings: Pointer, ring: Bits, steps: Pointer, at: Bits) -> Bits:
    """The running sums between rows."""
    for index in range(form.down):
        start = _ring_start(form, ring, index)
        sums += _load(form, rings, start + (at - steps.load_constant(index) & ring - 1))
        _store(form, rings, start + (at & ring - 1), sums)
    return sums


@traced
def _repeat_starts(form: Form, rings: Pointer, ring: Bits) -> None:
    """Past its end each ring has its first vector again, so that no load wraps."""
    for start in (_ring_start(form, ring, index) for index in range(form.down)):
        _store(form, rings, start + ring, _load(form, rings, start))


@traced
def _run_across(form: Form, sums: Bits, rings: Pointer) -> Bits:
    """The running sums along a row. What each carries to the next vector lies before the rings."""
    for index, step in enumerate(form.across):
        for gap in (2**power for power in range(step - 1, LANES.bit_length() - 1)):
            # Each odd group of `gap` lanes adds the end of the group before: few cross a register.
            sums += sums.shuffle(
                n - n % gap - step + n % step if n & gap else LANES for n in range(LANES)
            )
        carried = _load(form, rings, LANES * index)
        ends = sums.shuffle(LANES - step + lane % step for lane in range(LANES))
        _store(form, rings, LANES * index, carried + ends)
        sums += carried
    return sums


@traced
def _is_busy(form: Form, sums: Bits, rings: Pointer, cells: Pointer, at: Bits) -> Bits:
    """Whether any cell here is alive, or will have a count."""
    for index in range(len(form.across)):
        sums |= _load(form, rings, LANES * index)
    words, own = sums.view(64), cells.load(at, LANES).view(64)
    for first in range(0, words.lanes, own.lanes):
        own |= words.shuffle(range(first, first + own.lanes))
    return own.nonzero_lanes()


@traced
def _fill(cells: Pointer, at: Bits, state: Bits) -> None:
    cells.store(at, state.spread(LANES, 8))


@traced
def _also_living(
    form: Form, lives: Bits, counts: Bits, cells: Pointer, at: Bits, runs: Pointer, run: Bits
) -> Bits:
    low, span, state = (_load(form, runs, (run * 3 + field) * LANES) for field in range(3))
    in_state = cells.load(at, LANES).compare("==", state.view(8).shuffle(range(LANES)))
    return lives | ((counts - low).compare("<=", span) & in_state).choose(lives.like(-1), 0)


@traced
def _none_living(like: Bits) -> Bits:
    return like.like(0).spread(LANES, 8)


@traced
def _finish(after: Pointer, before: Pointer, at: Bits, lives: Bits, states: Bits) -> None:
    cells = before.load(at, LANES)
    older = cells.compare("==", 0).choose(cells, cells + 1)
    older = older.compare("!=", states).choose(older, 0)
    after.store(at, (older & ~lives) - lives)


@traced
def _holds_cells(cells: Pointer, at: Bits) -> Bits:
    return cells.load(at, LANES).view(64).nonzero_lanes()


@kernel
def step(
    form: Form,
    before: Uint8s,
    after: Uint8s,
    rings: Uint8s,
    plan: Int64s,
    taps: Int64s,
    steps: Int64s,
    runs: Uint8s,
    first: int,
    first_written: int,
    stop: int,
) -> int:
    """Go on along the line, from a multiple of LANES. The rings start as zeros, before any cell.

    A tap is an offset and a factor. A run is three vectors: a count, how many more follow, and in
    each byte the state that lives there.
    """
    ring, states, has_b0 = plan[RING], plan[STATES], plan[HAS_B0]
    tap_count, run_count = _count(form, plan, ring)
    for at in range(first, stop, LANES):
        total = _no_taps(form, at)
        for tap in range(tap_count):
            total = _tap(total, before, at, taps, tap)
        counts = _run_down(form, _widened(form, total), rings, ring, steps, at)
        if not at & ring - 1:
            _repeat_starts(form, rings, ring)
        if not _is_busy(form, counts, rings, before, at):
            if at >= first_written:
                _fill(after, at, has_b0)
            continue
        counts = _run_across(form, counts, rings)
        if at >= first_written:
            lives = _none_living(at)
            for run in range(run_count):
                lives = _also_living(form, lives, counts, before, at, runs, run)
            _finish(after, before, at, lives, states)
    return 0


@kernel
def find_cells(form: Form, cells: Uint8s, start: int, stop: int, stride: int) -> int:
    """The first vector from `start` that holds any cell, or `stop`."""
    for at in range(start, stop, stride):
        if _holds_cells(cells, at):
            return at
    return stop


@kernel
def copy_cells(form: Form, cells: Uint8s, targets: Int64s, sources: Int64s, count: int) -> int:
    for index in range(count):
        cells[targets[index]] = cells[sources[index]]
    return 0


ENTRIES = (step, find_cells, copy_cells)
