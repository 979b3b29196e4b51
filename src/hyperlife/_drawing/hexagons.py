"""Hexagonal cells. Each row lies half a cell left of the one above, so that a cell touches its
six neighbours: all but the north-east and south-west ones."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from .._document import Document
from .._rules import transition_of
from .states import known_rule

# In cell widths: near enough to the square root of 3/4, and exact in binary.
ROW_PITCH = 7 / 8
# A hexagon's corners, from its middle. It is a third taller than a row.
CORNERS = tuple(
    (x / 2, y * ROW_PITCH / 3) for x, y in ((0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1))
)


def is_hexagonal(document: Document) -> bool:
    shape = transition_of(known_rule(document.rule)).neighbourhood.shape
    return shape in ("hexagonal", "asterisk", "tripod") and document.cells.dimensions == 2


def span(columns: int, rows: int) -> tuple[float, float]:
    """The width and height of a parallelogram of cells."""
    return columns + (rows - 1) / 2, (rows + 1 / 3) * ROW_PITCH


def middle(x: float, y: float, rows: int) -> tuple[float, float]:
    return x + (rows - y) / 2, (y + 2 / 3) * ROW_PITCH


@lru_cache(1)
def cell_map(columns: int, rows: int, scale: int, gap: int) -> NDArray[np.int32]:
    """For each pixel, its cell's place in reading order, or -1 between and around them."""
    width, height = (round(scale * length) for length in span(columns, rows))
    x = (np.arange(width, dtype=np.float32) + 0.5) / scale
    found = np.full((height, width), -1, np.int32)
    for line, places in enumerate(found):
        y = (line + 0.5) / scale / ROW_PITCH - 2 / 3
        for row in range(max(0, int(y // 1)), min(rows, int(y // 1) + 2)):
            along = x - middle(0, row, rows)[0]
            column = np.rint(along)
            half = min(0.5, 1 - 1.5 * abs(y - row) - gap / scale / 2) - gap / scale / 2
            is_inside = (abs(along - column) <= half) & (column >= 0) & (column < columns)
            places[is_inside] = row * columns + column[is_inside].astype(np.int32)
    return found
