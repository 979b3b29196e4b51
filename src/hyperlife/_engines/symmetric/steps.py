"""One generation of either symmetric form, in NumPy alone, on planes of a small integer a cell.

A cell's block is the 3^d cells around it, itself included. The sum is separable: adding three
neighbours along each axis in turn gives all of it. Sums stop at the rule's saturation, past which
every cell dies alike. They are only ever added to, so stopping early changes nothing.

A von Neumann count adds each axis's two neighbours themselves, and not their sums. So there a sum
is twice the count so far, plus the cell's own state, which is all that the neighbours take from it.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._cells import orbits
from ..._cells.diagram import Diagram, Reserve, combine, equal, reduced, side_by_side
from ..._cells.symmetric import OrbitPlanes, SymmetricCells, packed, used_range
from ..._cells.tables import Ids, distinct
from ..._rules import VON_NEUMANN, Rule, saturation, transition_of
from ..._rules.counts import in_runs, runs_of
from ..._space import Cell, corner, grown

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
        born = in_runs(sums, runs_of(self._rule.birth))
        survives = in_runs(sums, runs_of(frozenset(count + 1 for count in self._rule.survival)))
        return np.asarray((born & ~alive) | (survives & alive))


def step_planes(cells: SymmetricCells, rule: Rule) -> OrbitPlanes:
    """The added axes are summed one at a time.

    Part way through, a sum depends on the coordinates that are done and on those still pending, but
    on the order of neither. So there is one plane for each pair of an orbit of done coordinates and
    an orbit of pending ones.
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
        seen = (sums[rests[:, None], joined.T[value]] for value in _neighbours(values))
        sums = arithmetic.add(*seen)
    return OrbitPlanes(packed(arithmetic.next_state(alive, sums[:, 0])), axes, corner(frame))


def _neighbours(value: Any) -> tuple[Any, Any, Any]:
    """The absolute values that a coordinate of this absolute value sees. So 0 sees 1 twice."""
    return abs(value - 1), value, value + 1


class DiagramStep:
    """With `axes`, results are right for that many added axes; without, for any number.

    The block sum over the added axes is taken one coordinate at a time. A coordinate of value v
    adds up three functions: those with one more coordinate at v - 1, at v and at v + 1. A histogram
    with h coordinates at v does that h times. Sums saturate, so after a few times nothing changes
    any more, and that last result is the child that serves every larger count.
    """

    def __init__(self, rule: Rule, reserve: Reserve, axes: int | None = None) -> None:
        self._arithmetic = BlockSums(rule)
        self._reserve = reserve
        self._largest_count = math.inf if axes is None else axes

    def __call__(self, cells: Diagram) -> tuple[Diagram, Cell]:
        """The next generation, and how far the corner of its leaves has moved in x and y."""
        self._reserve(12 * cells.leaves.size * self._arithmetic.dtype.itemsize)
        # Room to spread along every axis: a margin around each leaf, and a bin on top.
        alive = cells.with_leaves(np.pad(cells.leaves, [(0, 0), (1, 1), (1, 1)])).with_empty_bin()
        plane_sums = alive.with_leaves(self._arithmetic.in_plane(alive.leaves))
        alive, plane_sums, kind_at = _one_place_of_each_kind(alive, plane_sums)

        block_sums = self._sum_over_added_axes(plane_sums)
        after = combine(self._arithmetic.next_state, [alive, block_sums], self._reserve)

        self._reserve(2 * len(after.leaves) * kind_at.size)
        after, (left, top) = _cropped(after.with_leaves(after.leaves[:, kind_at]))
        return reduced(_without_empty_bins(after), self._reserve), (left - 1, top - 1)

    def _sum_over_added_axes(self, plane_sums: Diagram) -> Diagram:
        """Build the levels of the block sums, from the top bin down.

        Before bin v, `pending` has one root for each node of the new level v. That root is the sum
        over all the coordinates above v. It is still a function of the values that the other
        coordinates see, so it has bins v + 1 and below.
        """
        pending = plane_sums.with_empty_bin()  # the top bin's coordinates see one further
        levels = []
        for value in reversed(range(len(plane_sums.levels))):
            by_count = self._sum_over_bin(pending, value)
            # Its roots are the new level's children. Equal ones are one node, and go on as one.
            levels.append(by_count.roots.reshape(-1, len(pending.roots)).T)
            pending = by_count._replace(roots=np.arange(len(by_count.levels[-1]), dtype=np.int32))
        # No coordinate remains to see anything, so bin 0 counts 0 too.
        leaves = pending.leaves[pending.without_top_bin().roots]
        return Diagram(np.zeros(1, np.int32), tuple(levels[::-1]), leaves)

    def _sum_over_bin(self, sums: Diagram, value: int) -> Diagram:
        """Sum over 0, 1, 2, ... coordinates of this value, until one more changes nothing.

        The result has all the roots for a count of 0, then all those for 1, and so on. It lacks
        bin value + 1, which the coordinates still to come are too small to see.
        """
        by_count: list[Diagram] = []
        held = 0

        def reserve(size: int) -> None:
            self._reserve(held + size)

        while len(by_count) <= self._largest_count:
            by_count.append(sums.without_top_bin())
            held += 2 * sums.nbytes  # joining them will make a copy
            seen = [sums.shifted(neighbour) for neighbour in _neighbours(value)]
            with_one_more = combine(self._arithmetic.add, seen, reserve)
            if equal(with_one_more, sums):
                break
            sums = with_one_more
        return reduced(side_by_side(by_count), reserve)


def _one_place_of_each_kind(alive: Diagram, plane_sums: Diagram) -> tuple[Diagram, Diagram, Ids]:
    """Both with leaves indexed by kind of place, not by y and x; and the kind at each [y, x].

    Places are of a kind if they are alike in every leaf, as all the empty ones are. The added axes
    never mix one place with another, so those of a kind have the same future.
    """
    count, height, width = alive.leaves.shape
    places = np.stack([alive.leaves, plane_sums.leaves]).reshape(2, count, -1).T
    kinds, kind_at = distinct(places)
    # Spare kinds make each leaf whole words, which `distinct` then need not copy to pad.
    spare = np.zeros((-len(kinds) % 4, count, 2), kinds.dtype)
    states, sums = np.ascontiguousarray(np.concatenate([kinds, spare]).T)
    return (
        alive.with_leaves(states.astype(np.bool_)),
        plane_sums.with_leaves(sums),
        kind_at.reshape(height, width),
    )


def _cropped(cells: Diagram) -> tuple[Diagram, Cell]:
    """The leaves without empty margins, and where their corner was."""
    used = cells.leaves.max(axis=0)
    if not used.any():
        return cells.with_leaves(cells.leaves[:, :1, :1]), (0, 0)
    x, y = used_range(used.any(axis=0)), used_range(used.any(axis=1))
    leaves = cells.leaves[:, y.start : y.stop, x.start : x.stop]
    return cells.with_leaves(leaves), (x.start, y.start)


def _without_empty_bins(cells: Diagram) -> Diagram:
    """Drop top bins in which no live cell has a coordinate."""
    alive = [cells.leaves.max(axis=(1, 2))]
    for table in cells.levels:
        alive.append(alive[-1][table].any(axis=1))
    while len(cells.levels) > 1:
        with_a_coordinate = cells.shifted(len(cells.levels) - 1).levels[-1][cells.roots]
        if alive[len(cells.levels) - 1][with_a_coordinate].any():
            break
        cells = cells.without_top_bin()
    return cells
