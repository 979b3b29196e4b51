"""Symmetric cells kept as a decision diagram: the form for short runs in many dimensions.

Its population is a formula in the number of added axes, k.

A histogram h of k coordinates stands for k! * product of w^h[v] / h[v]! layers, where w is the
number of coordinates that bin v holds: 1 for bin 0, and 2 for the others. That is the coefficient
of x^k / k! in the product of (w x)^h[v] / h[v]!, so each node has an exponential generating
function. Its last child takes all of the series e^(w x), and each earlier child makes up for its
difference from the last:

    node = e^(w x) * last + sum over counts h of (w x)^h / h! * (child[h] - last)

So every such function is a finite sum of terms c * e^(j x) * x^m / m!, with whole c, and in each
term the coefficient of x^k / k! is c * C(k, m) * j^(k - m).
"""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base.machine import Memory
from ..._space import Cell, box_at, corner
from ..base import Grid, index_of
from .base import SavedArrays, SymmetricCells, array_in, batches, header, insist, read_header
from .diagram import Diagram, Reserve, children, combine, shifted, with_empty_bin, with_leaves
from .distinct import Ids
from .orbits import Orbits
from .planes import packed, unpacked

# Indexed [node, j, m]: the c of each term, as a Python integer.
TermTable = NDArray[Any]

_BYTES_A_COEFFICIENT = 48


class DiagramCells(SymmetricCells):
    """A diagram with one root, whose leaves are planes of booleans that start at `origin`.

    Only histograms that count `axes` coordinates in all are cells. The rest mean nothing here.
    """

    def __init__(self, diagram: Diagram, axes: int, origin: Cell) -> None:
        super().__init__(axes, box_at(origin, diagram.leaves.shape[:0:-1]))
        self.diagram = diagram

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """`header` (see `base.header`), the `root`, and the `leaves` as `planes.PackedPlanes`.

        `shapes` gives each level's nodes and width, from bin 0 up. `children` holds their tables,
        one after another.
        """
        roots, levels, leaves = self.diagram
        return {
            "header": header(self.axes, corner(self.frame)),
            "root": roots,
            "shapes": np.array([table.shape for table in levels], np.int64),
            "children": np.concatenate([table.ravel() for table in levels]),
            "leaves": packed(leaves),
        }

    @classmethod
    def from_arrays(cls, arrays: SavedArrays) -> "DiagramCells":
        axes, origin = read_header(arrays)
        root = array_in(arrays, "root", np.int32, 1)
        shapes = array_in(arrays, "shapes", np.int64, 2)
        rest = array_in(arrays, "children", np.int32, 1)
        leaves = array_in(arrays, "leaves", np.uint8, 3)
        insist(leaves.size, "the planes have no size")
        insist(shapes.size and shapes.shape[1] == 2, "the diagram has no levels")
        levels, below = [], len(leaves)
        for nodes, width in shapes.tolist():
            insist(nodes > 0 and 0 < nodes * width <= len(rest), "a level is cut off")
            table, rest = rest[: nodes * width], rest[nodes * width :]
            insist(0 <= table.min() <= table.max() < below, "a node's child is missing")
            levels.append(table.reshape(nodes, width))
            below = nodes
        insist(not len(rest), "there are children without a node")
        insist(len(root) == 1 and 0 <= root[0] < below, "the root is missing")
        _reserve(8 * leaves.size)
        return cls(Diagram(root, tuple(levels), unpacked(leaves)), axes, origin)

    def _count(self) -> int:
        return evaluate(population_terms(self.diagram, _reserve), self.axes)

    def _find_footprint(self) -> tuple[NDArray[Any], NDArray[Any]]:
        leaves = self.diagram.leaves
        marks = packed(np.hstack([leaves.any(axis=1), leaves.any(axis=2)]))
        found = unpacked(_marks_met(self.diagram, marks, self.axes))
        width, height = map(len, self.frame)
        return found[:width], found[width : width + height]

    def _find_reach(self) -> int:
        values = range(len(self.diagram.levels) - 1, 0, -1)
        return next((v for v in values if _has_cells(shifted(self.diagram, v), self.axes - 1)), 0)

    def _read(self, wanted: Orbits, rows: slice, columns: slice) -> Grid:
        nodes = self.diagram.roots.repeat(len(wanted))
        for value, table in reversed(list(enumerate(self.diagram.levels))):
            nodes = children(table, nodes, (wanted == value).sum(axis=1))
        return self.diagram.leaves[nodes, rows, columns]

    def _live_orbits(self) -> Iterator[Orbits]:
        """Extend histograms bin by bin, keeping only those that can still end at a live leaf."""
        alive = _marks_by_total(self.diagram, _live_leaves(self.diagram), self.axes)
        nodes = self.diagram.roots
        histograms = np.zeros((1, 0), np.int64)  # the highest bin first
        for table, alive_below in zip(self.diagram.levels[::-1], alive[-2::-1], strict=True):
            left = self.axes - histograms.sum(axis=1)
            parents, counts = (np.arange(self.axes + 1) <= left[:, None]).nonzero()
            nodes = children(table, nodes[parents], counts)
            kept = children(alive_below[..., 0], nodes, left[parents] - counts).nonzero()
            nodes, histograms = nodes[kept], np.column_stack([histograms[parents], counts])[kept]
        values = np.tile(np.arange(histograms.shape[1])[::-1], len(histograms))
        yield values.repeat(histograms.ravel()).reshape(len(histograms), self.axes)

    def _same_shape(self, other: SymmetricCells) -> bool:
        if not isinstance(other, DiagramCells):
            return other._same_shape(self)
        bins = max(len(cells.diagram.levels) for cells in (self, other))
        difference = combine(np.not_equal, [self._fitted(bins), other._fitted(bins)], _reserve)
        return not _has_cells(difference, self.axes)

    def _fitted(self, bins: int) -> Diagram:
        """The diagram with so many bins, and with its leaves cut to the bounds."""
        assert self.bounds is not None
        rows, columns = index_of(self.bounds[:2], self.frame)
        diagram = with_leaves(self.diagram, self.diagram.leaves[:, rows, columns])
        while len(diagram.levels) < bins:
            diagram = with_empty_bin(diagram)
        return diagram


def _reserve(size: int) -> None:
    Memory().require(size, "The pattern's diagram")


def _has_cells(diagram: Diagram, axes: int) -> bool:
    return bool(_marks_met(diagram, _live_leaves(diagram), axes).any())


def _live_leaves(diagram: Diagram) -> NDArray[np.uint8]:
    live: NDArray[np.uint8] = diagram.leaves.max(axis=(1, 2)).view(np.uint8)
    return live[:, None]


def _marks_met(diagram: Diagram, marks: NDArray[np.uint8], axes: int) -> NDArray[np.uint8]:
    """The OR of the marks (a row of bytes a leaf) over all histograms of `axes` coordinates."""
    met: NDArray[np.uint8] = _marks_by_total(diagram, marks, axes)[-1][diagram.roots[0], -1]
    return met


def _marks_by_total(diagram: Diagram, marks: NDArray[np.uint8], axes: int) -> list[NDArray[Any]]:
    """For the leaves and then each level, [node, t] is the OR of the marks that t coordinates meet.

    Totals go up to `axes` or the sum of the levels' widths, whichever is less. Larger ones answer
    like that sum: each of their histograms is past some node's last child, with a count to spare.
    """
    totals = 1 + min(axes, sum(table.shape[1] for table in diagram.levels))
    _reserve(3 * totals * marks.shape[1] * (len(marks) + sum(map(len, diagram.levels))))
    met = [np.zeros((len(marks), totals, marks.shape[1]), np.uint8)]
    met[0][:, 0] = marks
    for table in diagram.levels:
        below = met[-1]
        here = np.zeros((len(table), *below.shape[1:]), np.uint8)
        for count, nodes in enumerate(table.T[:totals]):
            through = below[nodes, : totals - count]
            if count == table.shape[1] - 1:  # the last child also takes every larger count
                through = np.bitwise_or.accumulate(through, axis=1)
            here[:, count:] |= through
        met.append(here)
    return met


class Term(NamedTuple):
    """`coefficient * C(k, choose) * base^(k - choose)`, which is 0 for k below `choose`."""

    coefficient: int
    choose: int
    base: int


def population_terms(diagram: Diagram, reserve: Reserve) -> tuple[Term, ...]:
    """The terms for a diagram with one root, those that grow fastest first."""
    series = diagram.leaves.sum(axis=(1, 2)).astype(object).reshape(-1, 1, 1)
    for value, table in enumerate(diagram.levels):
        series = _level_series(table, series, 2 if value else 1, reserve)
    root = series[diagram.roots[0]]
    terms = [Term(root[j, m], m, j) for j, m in np.argwhere(root).tolist()]
    return tuple(terms[::-1])


def evaluate(terms: Iterable[Term], axes: int) -> int:
    return sum(c * math.comb(axes, m) * int(j ** (axes - m)) for c, m, j in terms if m <= axes)


def _level_series(table: Ids, below: TermTable, weight: int, reserve: Reserve) -> TermTable:
    """The series of a level's nodes, from those of the level below."""
    _, bases, orders = below.shape
    last_count = table.shape[1] - 1
    shape = (len(table), bases + weight, orders + last_count)
    reserve((below.size + math.prod(shape)) * _BYTES_A_COEFFICIENT)
    series = np.zeros(shape, object)
    for batch in batches(len(table), below[0].size * _BYTES_A_COEFFICIENT):
        last = below[table[batch, -1]]
        series[batch, weight:, :orders] = last  # times e^(w x)
        for h in range(last_count):
            # (w x)^h / h! times x^m / m! is w^h C(m + h, h) times x^(m + h) / (m + h)!
            factors = np.array([weight**h * math.comb(m + h, h) for m in range(orders)], object)
            series[batch, :bases, h : h + orders] += (below[table[batch, h]] - last) * factors
    return series
