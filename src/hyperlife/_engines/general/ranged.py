"""Runs wide or weighted counts through a kernel, once it is there. Until then NumPy does."""

import numpy as np

from ..._jit import Kernels, Readiness, kernels_if_ready
from ..._jit.buffers import aligned_zeros
from ..._jit.loader import is_loaded
from ..._rules import Counts, Transition
from ..._rules.sums import recipe
from .blocks import Blocks, Line
from .ranged_layout import LANES, Form

KERNEL = "_engines.general.ranged_kernel"
_WORTH_COMPILING = 0.3  # seconds in NumPy
_FEW_TAPS, _FEW_RUNS = 12, 2
_TAPS_A_CALL = 2**30  # cells times taps
_BEFORE, _AFTER, _FIRST, _FIRST_WRITTEN, _STOP = 0, 1, 7, 8, 9  # the kernel's arguments


def form_of(phases: tuple[Transition, ...], dimensions: int) -> Form | None:
    """The kernel for these rules, or None if it is not for them."""
    rule, shape = phases[0], phases[0].neighbourhood
    if not isinstance(rule, Counts) or rule.state_weights or dimensions == 1:
        return None
    low, high = shape.extremes(dimensions)
    if (shape.range == 1 and not shape.weights) or high - low >= 2**32:
        return None
    steps, taps, _ = recipe(shape, dimensions)
    is_plain = all(len(_runs(phase, dimensions)) == _FEW_RUNS for phase in phases)
    return Form(
        16 if high - low < 2**16 else 32,
        tuple(0 if any(step[1:]) else step[0] for step in steps),
        (len(taps) if steps and len(taps) <= _FEW_TAPS else 0, _FEW_RUNS * is_plain),
    )


def kernels_for(form: Form, seconds: float) -> Kernels | None:
    """The kernels, if they are ready and so many seconds of NumPy are at stake. It never waits."""
    if seconds < Readiness.CACHED.value and not is_loaded(KERNEL, form):
        return None
    return kernels_if_ready(KERNEL, form, start=seconds > _WORTH_COMPILING)


def _runs(rule: Transition, dimensions: int) -> list[tuple[int, int, int]]:
    """As the kernel takes them, and never fewer than _FEW_RUNS."""
    assert isinstance(rule, Counts)
    low, high = rule.neighbourhood.extremes(dimensions)
    ends = [
        (max(run[0], low), min(run[-1], high), bit)
        for bit, runs in zip((1, 2), rule.runs, strict=True)
        for run in runs
    ]
    runs = [(first, last - first, bit) for first, last, bit in ends if first <= last]
    return runs + [(0, 0, 0)] * (_FEW_RUNS - len(runs))


class RangedStep:
    """One rule on blocks of one shape, whose rows are longer than LANES."""

    def __init__(
        self, rule: Transition, shape: tuple[int, ...], form: Form, kernels: Kernels
    ) -> None:
        dimensions, self._margin = len(shape), rule.neighbourhood.range
        steps, taps, centre = recipe(rule.neighbourhood, dimensions)
        strides = np.cumprod([1, *shape[:0:-1]])
        flat_steps = np.array(steps, np.int64).reshape(-1, dimensions) @ strides
        flat_taps = np.array([(np.dot(at, strides), factor) for at, factor in taps], np.int64)
        runs = np.array(_runs(rule, dimensions), np.int64)
        ring = 1 << int(flat_steps.max(initial=0) + LANES).bit_length()
        plan = np.array([len(taps), len(runs), ring, centre, rule.states], np.int64)
        self._rings = rings = aligned_zeros(2 * len(steps) * ring * form.bits // 8, np.uint8)
        self._step = kernels["step"].prepare(
            rings, rings, rings, plan, flat_taps, flat_steps, runs, 0, 0, 0
        )
        self._kernels = kernels
        self._reach = self._margin * int(strides.sum())
        self._has_b0 = rule.has_b0
        self._cells_a_call = LANES * (1 + _TAPS_A_CALL // LANES // (len(taps) + len(runs) + 8))

    def __call__(self, blocks: Blocks, after: Line) -> None:
        """Fill the margins, and write the next generation with empty margins."""
        line, start = blocks.line.cells, blocks.line.start
        end = start + blocks.states.size
        blocks.clear_unowned()
        self._kernels["copy_cells"](line[start:], *blocks.links, len(blocks.links[0]))
        first, last = start, end - 1 - (end - 1) % LANES
        if not self._has_b0:  # only what lies near a cell can change
            first = self._kernels["find_cells"](line, first, last, LANES)
            last = self._kernels["find_cells"](line, last, first, -LANES)
        first -= self._reach + -self._reach % LANES
        stop = min(last + LANES + self._reach, end - self._reach)
        after.cells[start:first] = after.cells[stop:end] = self._rings[:] = 0
        step = self._step
        step[_BEFORE], step[_AFTER], step[_FIRST_WRITTEN] = line, after.cells, start
        for at in range(first, stop, self._cells_a_call):
            step[_FIRST], step[_STOP] = at, min(at + self._cells_a_call, stop)
            step()
        if blocks.grid.follows_cells:  # no cell is near a margin
            return
        for axis in range(1, after.states.ndim):
            faces = after.states.swapaxes(0, axis)
            faces[: self._margin] = faces[-self._margin :] = 0
