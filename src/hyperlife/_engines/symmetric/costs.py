"""About what the next generation takes, by each method.

Each time is a fixed overhead plus a price for each piece of work, measured on one machine. Only
their proportions matter, and a poor estimate costs time but never changes a result.
"""

from typing import NamedTuple

from ..._cells import orbits
from ..._cells.symmetric import DiagramCells, SymmetricCells
from ..._rules import Rule, saturation
from ..._space import Box, grown, volume
from .steps import BlockSums

_COPIES_OF_SUMS = 7  # that NumPy holds at once
_NODE_GROWTH = 2.5  # each generation, in a diagram of Life
_COUNTLESS = 10**100  # keeps counts of orbits within a float


class Extent(NamedTuple):
    """All that the cost of orbit planes depends on."""

    axes: int
    reach: int
    frame: Box

    @classmethod
    def of(cls, cells: SymmetricCells) -> "Extent":
        assert cells.bounds is not None
        return cls(cells.axes, cells.reach, cells.bounds[:2])

    def after(self, generations: int) -> "Extent":
        """As large as it can be by then."""
        return Extent(self.axes, self.reach + generations, grown(self.frame, generations))


def diagram_seconds(cells: DiagramCells, rule: Rule, ahead: int = 0) -> float:
    """For the next generation, or one so many later."""
    levels = len(cells.diagram.levels) + ahead
    nodes = sum(map(len, cells.diagram.levels)) * _NODE_GROWTH**ahead
    a_node = 6e-6 * saturation(rule) * levels + 1e-8 * volume(cells.frame)
    return float(2.5e-4 * (levels + 1) ** 2 + nodes * a_node)


def numpy_seconds(extent: Extent) -> float:
    return 3e-4 + 5e-5 * extent.axes + 3e-10 * (extent.axes + 4) * _most_sums(extent)


def numpy_bytes(extent: Extent, rule: Rule) -> int:
    return _COPIES_OF_SUMS * _most_sums(extent) * BlockSums(rule).dtype.itemsize


def kernel_seconds(extent: Extent) -> float:
    axes, reach, frame = extent.after(1)
    slots = min(axes * orbits.count(axes, reach + 1), _COUNTLESS)
    return 1e-4 * (axes + 1) + 1.5e-11 * slots * (volume(frame) + 600)


def _most_sums(extent: Extent) -> int:
    """The cells in NumPy's largest array, which comes when half of the axes are done."""
    axes, reach, frame = extent.after(1)
    planes = orbits.count(axes // 2, reach) * orbits.count(axes - axes // 2, reach)
    return min(planes, _COUNTLESS) * (volume(frame) + 16)
