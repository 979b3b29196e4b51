"""Cells kept as several forms, such as a large 3-D bitmap and a glider far from it."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from .._space import Box, Cell, corner, hull
from .base import Cells, Coordinates, Grid, Shades
from .listed import CellList
from .placed import Placed, place


class Parts(Cells):
    """Two or more two-state forms. None is empty, and no two have a cell in common."""

    def __init__(self, parts: Sequence[Cells]) -> None:
        self.dimensions = parts[0].dimensions
        self.parts = tuple(parts)

    def contains(self, cell: Cell) -> bool:
        return any(part.contains(cell) for part in self.parts)

    def _count(self) -> int:
        return sum(part.population for part in self.parts)

    def _measure(self) -> Box:
        return reduce(hull, (part.bounds for part in self.parts if part.bounds))

    def _list(self) -> Coordinates:
        rows = np.concatenate([part.coordinates() for part in self.parts])
        return CellList.of(rows).coordinates()

    def _paint(self, grid: Grid, box: Box) -> None:
        for part in self.parts:
            if part._meets(box):
                grid |= part.window(box)

    def _shade(self, shades: Shades, box: Box, zoom: int) -> None:
        for part in self.parts:
            shades += part.shades(corner(box), shades.shape[1], shades.shape[0], zoom)

    def _matches(self, other: Cells) -> bool:
        from .algebra import combine, without

        return combine(self, other, without).bounds is None


def parts_of(cells: Cells) -> Sequence[Cells]:
    if isinstance(cells, Placed) and isinstance(cells.base, Parts):
        return [place(part, cells.offset) for part in cells.base.parts]
    return cells.parts if isinstance(cells, Parts) else (cells,)
