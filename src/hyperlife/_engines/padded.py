"""Boards of bytes inside a margin, which shows what lies past their edges, stepped in NumPy."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._cells import States
from .._compiler.records import aligned_zeros
from .._rules import Counts, Transition, is_life_like
from .._rules.counts import runs_of
from .._space import Space

FlatIndices = NDArray[np.intp]
_ArrayCall = Callable[[], object]

_MOST_DIMENSIONS_IN_PLACE = 4  # twice the count must fit a byte
# In the time that a table takes, so many runs of counts can be compared: on few cells, and on many.
_FEW_RUNS, _MANY_CELLS, _MANY_RUNS = 3, 2**14, 9
_BYTES = [np.array(value, np.uint8) for value in range(256)]  # quicker operands than integers


class Margin(NamedTuple):
    """Places are flat indices into an array of `shape`."""

    shape: tuple[int, ...]
    inside: tuple[slice, ...]
    copies: FlatIndices  # the places that show a cell of the board
    originals: FlatIndices  # and that cell's own place
    walls: FlatIndices  # the places that show nothing


def padded_shape(space: Space, reach: int) -> tuple[int, ...]:
    return tuple([(side or 0) + 2 * reach for side in space.sides[::-1]])


@lru_cache(16)
def padded_cells(space: Space, reach: int) -> int:
    return math.prod(padded_shape(space, reach))


@lru_cache(4)
def margin_of(space: Space, reach: int) -> Margin:
    shape = padded_shape(space, reach)
    inside = (slice(reach, -reach),) * len(shape)
    is_margin = np.ones(shape, np.bool_)
    is_margin[inside] = False
    places = np.flatnonzero(is_margin)
    seen, exists = space.fold([at - reach for at in np.unravel_index(places, shape)[::-1]])
    exists = np.broadcast_to(exists, places.shape)
    originals = np.ravel_multi_index([at[exists] + reach for at in seen[::-1]], shape)
    return Margin(shape, inside, places[exists], np.asarray(originals), places[~exists])


def steps_in_place(transition: Transition, dimensions: int) -> bool:
    """Whether `PaddedBoards` has a quicker way for the rule than `apply`."""
    return is_life_like(transition) and dimensions <= _MOST_DIMENSIONS_IN_PLACE


class PaddedBoards:
    """So many boards, `[board, ..., y, x]`. A generation is a list of operations, made once."""

    def __init__(self, transition: Transition, space: Space, count: int = 1) -> None:
        reach, dimensions = transition.neighbourhood.range, space.dimensions
        shape = (count, *padded_shape(space, reach))
        size, is_quick = math.prod(shape), steps_in_place(transition, dimensions)
        # Results are written from the start of a cache line: the first cell that has neighbours.
        lead = sum(math.prod(shape[axis:]) for axis in range(2, dimensions + 2))
        length = size + 128 - size % 64
        lines = aligned_zeros((1 + 3 * is_quick) * length, np.uint8).reshape(-1, length)
        cells, *spare = lines[:, -lead % 64 :][:, :size]
        padded = cells.reshape(shape)
        inside = padded[:, *[slice(reach, -reach)] * dimensions]
        self._row = np.dtype((np.void, inside.shape[-1]))  # whole rows are copied much sooner
        self._rows = inside.view(self._row)
        self._operations = [*_filling(padded, space, reach)]
        if is_quick:
            assert isinstance(transition, Counts)
            self._operations += _counting(transition, cells, padded.strides[:0:-1], spare)
        else:
            self._operations.append(lambda: np.copyto(inside, transition.apply(padded, dimensions)))

    def write(self, boards: States) -> None:
        """Set the first boards, from an array whose rows are contiguous."""
        self._rows[: len(boards)] = boards.view(self._row)

    def read(self, boards: States) -> None:
        boards.view(self._row)[...] = self._rows[: len(boards)]

    def step(self) -> None:
        for operation in self._operations:
            operation()


def _filling(padded: States, space: Space, reach: int) -> Iterator[_ArrayCall]:
    """Fills the margin."""
    if space.is_twisted or (space.edges == "wrap" and min(padded.shape[1:]) < 3 * reach):
        margin, flat = margin_of(space, reach), padded.reshape(len(padded), -1)
        yield lambda: flat.__setitem__((..., margin.copies), flat.take(margin.originals, axis=1))
        return
    for axis in range(padded.ndim - 1, 0, -1):
        layers = padded.swapaxes(0, axis)
        for target, source in (
            (slice(reach), slice(-2 * reach, -reach)),
            (slice(-reach, None), slice(reach, 2 * reach)),
        ):
            yield partial(
                layers.__setitem__, target, layers[source] if space.edges == "wrap" else 0
            )


def _counting(
    rule: Counts, cells: States, strides: tuple[int, ...], spare: list[States]
) -> Iterator[_ArrayCall]:
    """All boards run on as one line. What crosses a board's edge lands in its margin."""
    lead, stop = sum(strides), len(cells) - sum(strides)
    counts, sums, other = spare
    # The neighbours along the axes so far, and `sums`, which has the cell itself as well.
    yield partial(np.add, cells[:-2], cells[2:], counts[1:-1])
    for stride in strides[1:]:
        yield partial(np.add, counts, cells, sums)
        edge = lead if stride == strides[-1] else stride
        inner = counts[edge:-edge]
        for first in (edge - stride, edge + stride):
            yield partial(np.add, inner, sums[first : first + len(inner)], inner)
    cells, counts, other = cells[lead:stop], counts[lead:stop], other[lead:stop]
    lives = cells.view(np.bool_)
    if rule.birth == {3} and rule.survival == {2, 3}:
        yield partial(np.bitwise_or, counts, cells, counts)
        yield partial(np.equal, counts, _BYTES[3], lives)
        return
    # Twice the count and the cell's own state say all about it.
    yield partial(np.add, counts, counts, counts)
    yield partial(np.add, counts, cells, counts)
    table, runs = _living(rule)
    if not 0 < len(runs) <= (_FEW_RUNS if len(cells) < _MANY_CELLS else _MANY_RUNS):
        yield partial(table.take, counts, None, cells, "wrap")
        return
    for run in runs:
        found = lives if run is runs[0] else other.view(np.bool_)
        yield partial(np.subtract, counts, _BYTES[run[0]], other)
        yield partial(np.less, other, _BYTES[len(run)], found)
        if found is not lives:
            yield partial(np.bitwise_or, cells, other, cells)


def _living(rule: Counts) -> tuple[States, list[range]]:
    """The values of twice the count plus the state at which a cell lives."""
    values = {2 * n + state for state, ns in enumerate((rule.birth, rule.survival)) for n in ns}
    values = {value for value in values if 0 <= value < 255}
    table = np.zeros(256, np.uint8)
    table[list(values)] = 1
    return table, runs_of(frozenset(values))
