"""Listed cells as rows, in each order of axes that programs use."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise

import numpy as np

from ..._cells import States
from ..._space import Cell
from .claims import PrintedRow
from .values import Listing

_STRIP = 256


class Order(Enum):
    """How a program orders a cell's coordinates, or an array's indices."""

    USUAL = auto()  # (x, y, z, w), but array[w][z][y][x]
    ROW_FIRST = auto()  # (y, x, z, w), and array[y][x][z][w]
    REVERSED = auto()  # (w, z, y, x), but array[x][y][z][w]
    LAYER_FIRST = auto()  # (z, w, x, y), for coordinates only
    LAYER_AND_ROW = auto()  # (z, w, y, x), and array[z][w][y][x]

    def places(self, width: int) -> list[int]:
        """Where x, y, z and so on stand in a printed tuple."""
        axes = list(range(width))
        match self:
            case Order.USUAL:
                return axes
            case Order.ROW_FIRST:
                return axes[:2][::-1] + axes[2:]
            case Order.REVERSED:
                return axes[::-1]
            case Order.LAYER_FIRST:
                return axes[-2:] + axes[:-2]
            case Order.LAYER_AND_ROW:
                return axes[-2:][::-1] + axes[:-2]

    def array(self, array: States) -> States:
        """The array as `[..., z, y, x]`. Its layers are never transposed in place."""
        swapped = {Order.USUAL: Order.REVERSED, Order.REVERSED: Order.USUAL}
        order = Order.REVERSED if self is Order.LAYER_FIRST else swapped.get(self, self)
        return array.transpose(order.places(array.ndim)[::-1])


def listed_rows(listing: Listing, order: Order, line: int) -> Iterator[tuple[Cell, PrintedRow]]:
    """Each layer with one short stretch of a row, so that far-apart cells take no room."""
    cells = listing.cells
    states = np.ones(len(cells), np.uint8) if listing.states is None else listing.states
    if not listing.is_x_first:
        cells = cells[:, order.places(cells.shape[1])]
    if cells.shape[1] == 1:
        cells = np.hstack([cells, 0 * cells])
    cells, states = cells[states > 0], states[states > 0]
    if not len(cells):
        return
    ordered = np.lexsort(cells.T)
    cells, states = cells[ordered], states[ordered]
    strips = (cells[:, 0] + _STRIP // 2) // _STRIP
    is_new = (strips[1:] != strips[:-1]) | (cells[1:, 1:] != cells[:-1, 1:]).any(axis=1)
    starts = [0, *(np.flatnonzero(is_new) + 1).tolist()]
    strip_of = np.append(0, np.cumsum(is_new))
    columns = (cells[:, 0] - cells[starts, 0][strip_of]).astype(np.int64)
    edges = np.append(0, np.cumsum(np.maximum.reduceat(columns, starts) + 1))
    painted = np.zeros(edges[-1], np.uint8)  # all the strips, end to end
    painted[edges[strip_of] + columns] = states
    marks = painted.tobytes()
    for first, (start, stop) in zip(cells[starts].tolist(), pairwise(edges.tolist()), strict=True):
        yield tuple(first[2:]), PrintedRow(marks[start:stop], first[0], first[1], line)
