"""Adds up a neighbourhood around every cell of an array.

Most shapes are long runs of equal weights. The difference between such a shape and itself, moved
one step along the runs, is nearly all zeros. So a few *taps* on a running sum give the whole count,
whatever the range. Running sums wrap around, which the taps undo.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._space import Cell
from .neighbourhood import MOORE, Neighbourhood

_TAPS_A_RUNNING_SUM = 6  # about what one costs


class TapRecipe(NamedTuple):
    """A count is the taps' sum, less `centre` times the cell itself.

    Taps read the array after a running sum, `sums[cell] += sums[cell - step]`, along each step.
    """

    steps: tuple[Cell, ...]
    taps: tuple[tuple[Cell, int], ...]  # an offset, and its factor
    centre: int


def interior(blocks: NDArray[Any], dimensions: int, margin: int, offset: Cell = ()) -> NDArray[Any]:
    """The blocks less their margin, or the cells at an offset from those."""
    offset = offset or (0,) * dimensions
    pairs = zip(blocks.shape[-dimensions:], offset[::-1], strict=True)
    index: Any = (..., *(slice(margin + by, length - margin + by) for length, by in pairs))
    return np.asarray(blocks[index])


def counts(
    values: NDArray[np.uint8], neighbourhood: Neighbourhood, dimensions: int, most: int = 1
) -> NDArray[Any]:
    """The weighted sum around each interior cell, of values up to `most`."""
    low, high = (most * extreme for extreme in neighbourhood.extremes(dimensions))
    dtype = np.min_scalar_type(min(low, -high - 1) if low else high)
    # All blocks run on as one line. What crosses a block's edge lands in its margin.
    strides = np.cumprod([1, *values.shape[:-dimensions:-1]]).tolist()
    own = np.ascontiguousarray(values, dtype).reshape(-1)
    if neighbourhood == MOORE:
        total, centre = own, 1
        for stride in strides:
            total = _tapped(total, [(-stride, 1), (0, 1), (stride, 1)], stride)
    else:
        steps, taps, centre = recipe(neighbourhood, dimensions)
        flat_taps = [(int(np.dot(offset, strides)), factor) for offset, factor in taps]
        flat_steps = [int(np.dot(step, strides)) for step in steps]
        lead, reach = sum(flat_steps), neighbourhood.range * sum(strides)
        line = np.concatenate([np.zeros(lead, dtype), own]) if lead else own
        for step in flat_steps:
            line = _running_sum(line, step)
        total = _tapped(line, flat_taps, reach, lead)
    if centre:
        total -= _times(own, centre)
    return interior(total.reshape(values.shape), dimensions, neighbourhood.range)


@lru_cache(16)
def recipe(neighbourhood: Neighbourhood, dimensions: int) -> TapRecipe:
    """Take whichever difference saves the most taps, until none pays."""
    r = neighbourhood.range
    block = neighbourhood.weight_block(dimensions)
    centre, corner = int(block[(r,) * dimensions]), np.full(dimensions, -r)
    units = [tuple(row) for row in np.eye(dimensions, dtype=int)[::-1].tolist()]
    choices = [[unit] for unit in units]
    if dimensions == 2:
        choices += [units, [*units, (1, 1)], [(0, 2), (2, 0)], [(1, 1), (-1, 1)]]
        choices += [[unit, unit] for unit in units]
    steps: list[Cell] = []
    while r > 1:
        tried = [(_differenced(block, choice), choice) for choice in choices]
        after, choice = min(tried, key=lambda each: _cost(*each))
        if _cost(after, choice) >= _cost(block, []):
            break
        block, steps = after, steps + choice
        corner -= np.maximum(choice, 0).sum(axis=0)
    offsets = map(tuple, (np.argwhere(block)[:, ::-1] + corner).tolist())
    return TapRecipe(
        tuple(steps), tuple(zip(offsets, block[block != 0].tolist(), strict=True)), centre
    )


def _cost(block: NDArray[Any], steps: list[Cell]) -> int:
    return int(np.count_nonzero(block)) + _TAPS_A_RUNNING_SUM * len(steps)


def _differenced(block: NDArray[Any], steps: list[Cell]) -> NDArray[Any]:
    for step in steps:
        room = [(max(by, 0), max(-by, 0)) for by in step[::-1]]
        block = np.pad(block, room) - np.pad(block, [ends[::-1] for ends in room])
    return block


def _running_sum(line: NDArray[Any], step: int) -> NDArray[Any]:
    rows = np.concatenate([line, np.zeros(-len(line) % step, line.dtype)]).reshape(-1, step)
    return rows.cumsum(axis=0, dtype=line.dtype).reshape(-1)[: len(line)]


def _tapped(
    line: NDArray[Any], taps: list[tuple[int, int]], reach: int, lead: int = 0
) -> NDArray[Any]:
    """The taps' sum at each place after the lead, and 0 within reach of either end."""
    total = np.zeros(len(line) - lead, line.dtype)
    inner = total[reach : len(total) - reach]
    for offset, factor in taps:
        term = line[lead + reach + offset :][: len(inner)]
        if factor == -1:
            inner -= term
        else:
            inner += _times(term, factor)
    return total


def _times(values: NDArray[Any], factor: int) -> NDArray[Any]:
    return values if factor == 1 else values * np.array(factor).astype(values.dtype)
