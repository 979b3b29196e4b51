"""Block sums on planes of one small integer a cell.

A cell's block is the 3^d cells around it, itself included. The sum is separable: adding three
neighbours along each axis in turn gives all of it. Sums stop at the rule's saturation, past which
every cell dies alike. They are only ever added to, so stopping early changes nothing.

A von Neumann count adds each axis's two neighbours themselves, and not their sums. So there a sum
is twice the count so far, plus the cell's own state, which is all that the neighbours take from it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._cells.symmetric import OrbitPlanes, orbits
from ..._cells.symmetric.planes import packed
from ..._rules import VON_NEUMANN, Rule, saturation, transition_of
from ..._rules.counts import runs_of
from ..._space import corner, grown

SumPlanes = NDArray[Any]


class BlockSums:
    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._is_diamond = transition_of(rule).neighbourhood == VON_NEUMANN
        self.dtype = np.min_scalar_type(3 * saturation(rule) + 2 * self._is_diamond)
        # With limits of the array's own type, NumPy clips 20 times as fast.
        self._limits = self.dtype.type(0), self.dtype.type(saturation(rule))

    def add(self, first: SumPlanes, second: SumPlanes, third: SumPlanes) -> SumPlanes:
        """From the sums before, at and after a cell along one axis."""
        if self._is_diamond:
            count: SumPlanes = (second >> 1) + (first & 1) + (third & 1)
            return np.asarray(2 * count.clip(*self._limits, out=count) + (second & 1))
        total: SumPlanes = first + second
        total += third
        return total.clip(*self._limits, out=total)

    def in_plane(self, alive: NDArray[np.bool_]) -> SumPlanes:
        """The 3x3 sums of planes [..., y, x] whose outermost cells are all dead."""
        sums = alive.astype(self.dtype)
        # The planes roll as one long line, but only those dead cells cross an edge.
        for stride in (1, alive.shape[-1]):
            sums = self.add(np.roll(sums, stride), sums, np.roll(sums, -stride))
        return sums

    def next_state(self, alive: NDArray[np.bool_], sums: SumPlanes) -> NDArray[np.bool_]:
        """Apply the rule. A live cell's sum counts the cell itself."""
        if self._is_diamond:
            sums = (sums >> 1) + (sums & 1)
        born = _among(sums, self._rule.birth)
        survives = _among(sums, frozenset(count + 1 for count in self._rule.survival))
        return (born & ~alive) | (survives & alive)


def step_planes(cells: OrbitPlanes, rule: Rule) -> OrbitPlanes:
    """One generation of orbit planes, in NumPy alone.

    The added axes are summed one at a time. Part way through, a sum depends on the coordinates that
    are done and on those still pending, but on the order of neither. So there is one plane for each
    pair of an orbit of done coordinates and an orbit of pending ones.
    """
    assert cells.bounds is not None
    axes, reach, frame = cells.axes, cells.reach, grown(cells.bounds[:2], 1)
    arithmetic = BlockSums(rule)
    within_next_reach = np.arange(orbits.count(axes, reach + 1))
    alive = cells.planes(orbits.numbered(within_next_reach, axes, reach + 1), frame)

    # Indexed [done, pending, y, x]. The last pending orbit is the first out of reach, so is empty.
    sums = arithmetic.in_plane(alive[: orbits.count(axes, reach) + 1])[None]
    for done, joined in enumerate(reversed(orbits.joining_tables(axes, reach)), start=1):
        values, rests = orbits.split(np.arange(orbits.count(done, reach + 1)), done, reach + 1)
        seen = (sums[rests[:, None], joined.T[value]] for value in neighbours(values))
        sums = arithmetic.add(*seen)
    return OrbitPlanes(packed(arithmetic.next_state(alive, sums[:, 0])), axes, corner(frame))


def neighbours(value: Any) -> tuple[Any, Any, Any]:
    """The absolute values that a coordinate of this absolute value sees. So 0 sees 1 twice."""
    return abs(value - 1), value, value + 1


def _among(sums: SumPlanes, wanted: frozenset[int]) -> NDArray[np.bool_]:
    found = np.zeros(sums.shape, np.bool_)
    for run in runs_of(wanted):
        found |= (sums >= run[0]) & (sums <= run[-1])
    return found
