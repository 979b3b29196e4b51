"""Runs wide or weighted counts through a kernel, once it is there. Until then NumPy does."""

import math

import numpy as np

from ..._cells import States
from ..._jit import Kernels, Readiness, kernels_if_ready
from ..._jit.buffers import aligned_zeros
from ..._jit.loader import is_loaded
from ..._rules import Counts, Transition
from ..._rules.sums import interior, recipe
from .ranged_layout import LANES as LANES

KERNEL = "_engines.general.ranged_kernel"
_WORTH_COMPILING = 0.3  # seconds in NumPy
_TAPS_A_CALL = 2**28  # cells times taps


def count_bits(rule: Transition, dimensions: int) -> int | None:
    """The width of the kernel's counts, or None for a rule that it is not for."""
    if not isinstance(rule, Counts) or rule.state_weights:
        return None
    if rule.neighbourhood.range == 1 and not rule.neighbourhood.weights:
        return None
    low, high = rule.neighbourhood.extremes(dimensions)
    return next((bits for bits in (16, 32) if high - low < 2**bits), None)


def kernels_for(bits: int, seconds: float) -> Kernels | None:
    """The kernels, if they are ready and so many seconds of NumPy are at stake. It never waits."""
    if seconds < Readiness.CACHED.value and not is_loaded(KERNEL, bits):
        return None
    return kernels_if_ready(KERNEL, bits, start=seconds > _WORTH_COMPILING)


class RangedStep:
    """One rule on blocks of one shape, whose rows have LANES cells or more inside the margin."""

    def __init__(
        self, rule: Transition, shape: tuple[int, ...], bits: int, kernels: Kernels
    ) -> None:
        assert isinstance(rule, Counts)
        dimensions, reach, size = len(shape), rule.neighbourhood.range, math.prod(shape)
        steps, taps, centre = recipe(rule.neighbourhood, dimensions)
        strides = np.cumprod([1, *shape[:0:-1]])
        self._steps = np.array(steps, np.int64).reshape(-1, dimensions) @ strides
        self._taps = np.array([(np.dot(at, strides), factor) for at, factor in taps], np.int64)
        low, high = rule.neighbourhood.extremes(dimensions)
        ends = [
            (max(run[0], low), min(run[-1], high), bit)
            for bit, runs in zip((1, 2), rule.runs, strict=True)
            for run in runs
        ]
        self._runs = np.array([(a, b - a, bit) for a, b, bit in ends if a <= b], np.int64)
        starts = np.arange(0, size, shape[-1]).reshape(shape[:-1]) + reach
        self._rows = (interior(starts, dimensions - 1, reach) if dimensions > 1 else starts).ravel()
        lead, length = int(self._steps.sum()), shape[-1] - 2 * reach
        self._plan = np.array([size, lead, length, centre, rule.states], np.int64)
        self._line = aligned_zeros((lead + size + LANES) * bits // 8, np.uint8)
        self._rows_a_call = 1 + _TAPS_A_CALL // (length * (len(self._taps) + len(self._runs) + 1))
        self._kernels = kernels

    def __call__(self, before: States, after: States) -> None:
        line, plan, rows = self._line, self._plan, self._rows
        rule = (self._taps, len(self._taps), self._runs, len(self._runs))
        for block in range(len(before)):
            self._kernels["sum_block"](before, line, plan, self._steps, len(self._steps), block)
            for first in range(0, len(rows), self._rows_a_call):
                stop = min(first + self._rows_a_call, len(rows))
                self._kernels["step_rows"](
                    before, after, line, plan, *rule, rows, block, first, stop
                )
