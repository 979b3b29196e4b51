"""Which layer is chosen along each axis from z on, and which layers a slider offers."""

from dataclasses import dataclass, replace

import numpy as np

from ..._cells import Cells
from ..._drawing.sampling import home_layer, layers_around
from ..._space import Box, Cell, Space, hull

_MOST_NOTCHES = 1001
_MOST_COORDINATES_SEARCHED = 2 * 10**7


@dataclass(frozen=True)
class Depth:
    """Each tuple has an entry for every axis. Those for x and y are unused."""

    space: Space
    chosen: Cell
    # They only grow until the next pattern, so that a slider holds still under the pointer.
    offered: Box

    @classmethod
    def of(cls, cells: Cells, space: Space, extent: Box) -> "Depth":
        chosen = tuple(map(home_layer, cells.bounds or extent[: space.dimensions]))
        depth = cls(space, chosen, tuple(range(at, at + 1) for at in chosen))
        return depth.offering(extent)

    @property
    def z_and_w(self) -> tuple[int, int]:
        z, w, *_ = *self.chosen[2:4], 0, 0
        return z, w

    def fixed(self, first: int) -> Box:
        """The chosen layer of each axis from this one on."""
        return tuple(range(at, at + 1) for at in self.chosen[first:])

    def offering(self, extent: Box) -> "Depth":
        """Also these layers, and the next on each side, where cells may be born."""
        wider = tuple(
            range(side) if side else range(axis.start - 1, axis.stop + 1)
            for axis, side in zip(extent, self.space.sides, strict=False)
        )
        return self._with(self.chosen, hull(self.offered, wider))

    def at(self, axis: int, layer: int) -> "Depth":
        """With another layer chosen: any that the space has."""
        if side := self.space.sides[axis]:
            layer = min(max(layer, 0), side - 1)
        chosen = (*self.chosen[:axis], layer, *self.chosen[axis + 1 :])
        return self._with(chosen, hull(self.offered, tuple(range(at, at + 1) for at in chosen)))

    def occupied(self, cells: Cells, first: int) -> "Depth":
        """The nearest layer that has a cell, by moves along the axes from `first` on."""
        is_searched = 0 < cells.population * cells.dimensions <= _MOST_COORDINATES_SEARCHED
        if first >= cells.dimensions or not is_searched:
            return self
        places, here = cells.coordinates()[:, first:], np.array(self.chosen[first:])
        nearest = places[abs(places - here).astype(np.float64).sum(axis=1).argmin()].tolist()
        chosen = (*self.chosen[:first], *nearest)
        return self._with(chosen, hull(self.offered, tuple(range(at, at + 1) for at in chosen)))

    def _with(self, chosen: Cell, wanted: Box) -> "Depth":
        offered = tuple(
            old
            if at in old and len(old) == _MOST_NOTCHES
            else layers_around(at, new, _MOST_NOTCHES)
            for at, old, new in zip(chosen, self.offered, wanted, strict=True)
        )
        return replace(self, chosen=chosen, offered=offered)
