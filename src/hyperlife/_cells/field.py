"""Cells with states above 1, kept as one two-state form for each bit of the state."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import and_, or_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.lazy import cached_property
from .._space import Box, Cell
from .algebra import combine, is_listed, without
from .base import CellList, Cells, Coordinates, Grid, Shades, Words, narrowed, reading_order
from .bitmap import Bitmap

_COUNTED_BY_LIST = 2**16


class Field(Cells):
    """The cells that are not in state 0. Code that ignores states sees just that set.

    There are two planes or more, and the last is not empty. The `from_` functions see to that.
    """

    def __init__(self, planes: Sequence[Cells], occupied: Cells | None = None) -> None:
        self.dimensions = planes[-1].dimensions
        self.is_tree = any(plane.is_tree for plane in planes)
        self._planes = tuple(planes)
        self._occupied = occupied

    @property
    def bit_planes(self) -> tuple[Cells, ...]:
        return self._planes

    @property
    def occupied(self) -> Cells:
        if self._occupied is None:
            self._occupied = reduce(lambda a, b: combine(a, b, or_), self.bit_planes)
        return self._occupied

    @cached_property
    def top_state(self) -> int:
        *lower, highest = self.bit_planes
        state = 1
        for plane in reversed(lower):
            both = combine(highest, plane, and_)
            state, highest = (2 * state + 1, both) if both.population else (2 * state, highest)
        return state

    def state_counts(self) -> dict[int, int]:
        return dict(self._state_counts)

    def contains(self, cell: Cell) -> bool:
        return any(plane.contains(cell) for plane in self.bit_planes)

    def packed(self, box: Box, words: Words) -> None:
        self.occupied.packed(box, words)

    @cached_property
    def _state_counts(self) -> dict[int, int]:
        if is_listed(self.occupied) or self.population <= _COUNTED_BY_LIST:
            counts = np.bincount(self.listed_states()).tolist()
            return {state: count for state, count in enumerate(counts) if count}
        return {state: cells.population for state, cells in by_state(self)}

    def _count(self) -> int:
        return self.occupied.population

    def _measure(self) -> Box | None:
        return self.occupied.bounds

    def _list(self) -> Coordinates:
        return self.occupied.coordinates()

    def _paint(self, grid: Grid, box: Box) -> None:
        self.occupied._paint(grid, box)

    def _shade(self, shades: Shades, box: Box, zoom: int) -> None:
        self.occupied._shade(shades, box, zoom)


def by_state(cells: Cells) -> Iterator[tuple[int, Cells]]:
    """Each state that occurs, in rising order, with its cells as a two-state form."""

    def split(part: Cells, planes: Sequence[Cells], state: int) -> Iterator[tuple[int, Cells]]:
        if part.population and not planes:
            yield state, part
        elif part.population:
            for bit, keep in enumerate((without, and_)):
                yield from split(combine(part, planes[-1], keep), planes[:-1], 2 * state + bit)

    if len(cells.bit_planes) == 1:
        return split(cells.occupied, (), 1)
    return split(cells.occupied, cells.bit_planes, 0)


def from_planes(planes: Iterable[Cells], occupied: Cells | None = None) -> Cells:
    """Cells from the bits of their states, lowest first. `occupied` is the union, if at hand."""
    kept = list(planes)
    while len(kept) > 1 and kept[-1].bounds is None:
        kept.pop()
    return Field(kept, occupied) if len(kept) > 1 else kept[0]


def from_states(array: NDArray[Any], origin: Cell | None = None) -> Cells:
    """Cells from an array of states from 0 to 255, indexed [..., z, y, x]."""
    occupied = Bitmap.of(array, origin)
    bits = 1 if array.dtype == np.bool_ else int(array.max(initial=0)).bit_length()
    if bits < 2:
        return occupied
    states = array.astype(np.uint8, copy=False)
    return Field([Bitmap.of(states & 1 << bit, origin) for bit in range(bits)], occupied)


def from_listed(coordinates: Coordinates, states: NDArray[Any]) -> Cells:
    """Cells from an (n, d) array in any order, and the state of each. A cell's last state holds."""
    rows, states = narrowed(coordinates), np.asarray(states, np.uint8)
    order = reading_order(rows)
    rows, states = rows[order], states[order]
    occupied = CellList(rows if states.all() else narrowed(rows[states != 0]))
    bits = int(states.max(initial=0)).bit_length()
    if bits < 2:
        return occupied
    planes = [CellList(narrowed(rows[states & 1 << bit != 0])) for bit in range(bits)]
    return Field(planes, occupied)


def on_first_axes(cells: Cells, count: int) -> Cells:
    """Cells that are one layer thick along all the other axes, without those."""
    return from_listed(np.ascontiguousarray(cells.coordinates()[:, :count]), cells.listed_states())
