"""Decision diagrams: functions from histograms to planes, for any number of added axes at once.

To look a histogram up, start at a root and go down one level for each bin, highest first. At each
node, the bin's count picks the child. The last child serves every larger count too, which is how a
finite diagram covers every dimension. Below bin 0 lies a leaf, the plane.

A level is one table, `levels[v][node, count]`, so each operation here handles all its nodes at
once. No operation changes a diagram.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .base import batches
from .tables import Ids, distinct, distinct_ids

# Is told how many bytes are about to be needed. It raises to stop the work.
Reserve = Callable[[int], None]

# Indexed [node, j, m]: the c of each term of a generating function, as a Python integer.
TermTable = NDArray[Any]

# Measured, with some to spare: the bytes that `combine` holds at its peak, by child and by leaf.
_BYTES_A_CHILD = 96
_COPIES_OF_LEAVES = 6
_BYTES_A_COEFFICIENT = 48

_FEW_TUPLES = 128  # so few that finding the equal ones costs more than following them all


class Diagram(NamedTuple):
    """One function for each root. The functions share their nodes."""

    roots: Ids  # nodes of the top level
    levels: tuple[Ids, ...]  # levels[v] names nodes of levels[v - 1], and levels[0] names leaves
    leaves: NDArray[Any]

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (self.roots, *self.levels, self.leaves))

    def with_leaves(self, leaves: NDArray[Any]) -> "Diagram":
        return self._replace(leaves=leaves)

    def shifted(self, value: int) -> "Diagram":
        """The function of a histogram that has one more coordinate at this value."""
        levels = list(self.levels)
        if levels[value].shape[1] > 1:
            levels[value] = levels[value][:, 1:]
        return self._replace(levels=tuple(levels))

    def without_top_bin(self) -> "Diagram":
        """The function of the lower bins when the top one counts 0."""
        *lower, top = self.levels
        return Diagram(top[self.roots, 0], tuple(lower), self.leaves)

    def with_empty_bin(self) -> "Diagram":
        """One more bin on top. Any coordinate in it leads to a leaf of zeros."""
        leaves = np.concatenate([self.leaves, np.zeros_like(self.leaves[:1])])
        empty = len(self.leaves)
        levels = []
        for table in self.levels:
            levels.append(np.vstack([table, np.full_like(table[0], empty)]))
            empty = len(table)
        top = np.column_stack([self.roots, np.full_like(self.roots, empty)])
        return Diagram(np.arange(len(top), dtype=np.int32), (*levels, top), leaves)


def constant(leaf: NDArray[Any]) -> Diagram:
    """The same leaf whatever the count in bin 0, which is the only bin: a flat seed."""
    return Diagram(np.zeros(1, np.int32), (np.zeros((1, 1), np.int32),), leaf[None])


def children(table: Ids, nodes: Ids, counts: NDArray[Any]) -> Ids:
    """Where each node leads with its count."""
    found: Ids = table[nodes, np.minimum(counts, table.shape[1] - 1)]
    return found


def combine(
    operation: Callable[..., NDArray[Any]], diagrams: Sequence[Diagram], reserve: Reserve
) -> Diagram:
    """Apply an operation leaf by leaf to diagrams with the same bins. The result is reduced.

    Each node of the result is a tuple, with one node from each diagram, that some histogram meets.
    """
    tuples = np.array([diagram.roots for diagram in diagrams]).T
    roots = np.arange(len(tuples), dtype=np.int32)
    levels = []
    for_children = 0
    by_bin = list(zip(*(diagram.levels for diagram in diagrams), strict=True))
    for value, tables in reversed(list(enumerate(by_bin))):
        width = max([table.shape[1] for table in tables])
        for_children = max(for_children, len(tuples) * width * _BYTES_A_CHILD)
        reserve(for_children)
        below = np.empty((len(tuples), width, len(tables)), np.int32)
        for side, table in enumerate(tables):
            below[..., side] = _widened(table, width).take(tuples[:, side], axis=0)
        tuples = below.reshape(-1, len(tables))
        if value and len(tuples) <= _FEW_TUPLES:
            places = np.arange(len(tuples), dtype=np.int32)
        else:
            tuples, places = distinct_ids(tuples, int(tuples.max()) + 1)
        levels.append(places.reshape(-1, width))
    leaf_bytes = max(diagram.leaves[0].nbytes for diagram in diagrams)
    reserve(for_children + len(tuples) * leaf_bytes * _COPIES_OF_LEAVES)
    operands = (each.leaves.take(tuples[:, side], axis=0) for side, each in enumerate(diagrams))
    return _merged(Diagram(roots, tuple(levels[::-1]), operation(*operands)))


def reduced(diagram: Diagram, reserve: Reserve) -> Diagram:
    """The same functions with nothing out of reach, nothing twice and no needless last column."""
    return combine(lambda leaves: leaves, [diagram], reserve)


def equal(first: Diagram, second: Diagram) -> bool:
    """Whether two diagrams are the same arrays, as reduced ones of the same functions are."""
    ours, theirs = ((d.leaves, *d.levels, d.roots) for d in (first, second))
    return all(map(np.array_equal, ours, theirs))


def side_by_side(diagrams: Sequence[Diagram]) -> Diagram:
    """One diagram with the roots of them all, in order."""
    leaves = np.concatenate([diagram.leaves for diagram in diagrams])
    starts = _starts([diagram.leaves for diagram in diagrams])
    levels = []
    for tables in zip(*(diagram.levels for diagram in diagrams), strict=True):
        width = max(table.shape[1] for table in tables)
        moved = [_widened(t, width) + start for t, start in zip(tables, starts, strict=True)]
        levels.append(np.vstack(moved))
        starts = _starts(tables)
    roots = [diagram.roots + start for diagram, start in zip(diagrams, starts, strict=True)]
    return Diagram(np.concatenate(roots), tuple(levels), leaves)


def _merged(diagram: Diagram) -> Diagram:
    """Make equal leaves one, and then, level by level, nodes with equal children."""
    leaves, renamed = distinct(diagram.leaves)
    levels: list[Ids] = []
    below = leaves
    for table in diagram.levels:
        below, renamed = distinct_ids(_narrowed(renamed.take(table)), len(below))
        levels.append(below)
    return Diagram(renamed[diagram.roots], tuple(levels), leaves)


def _widened(table: Ids, width: int) -> Ids:
    """The same nodes, with the last child written out up to a width."""
    if table.shape[1] == width:
        return table
    return table.take(np.arange(width), axis=1, mode="clip")


def _narrowed(table: Ids) -> Ids:
    """The same nodes, without columns that only repeat the last child."""
    while table.shape[1] > 1 and table[:, -1].tobytes() == table[:, -2].tobytes():
        table = table[:, :-1]
    return table


def _starts(parts: Sequence[NDArray[Any]]) -> list[int]:
    return [0, *accumulate(map(len, parts[:-1]))]


class Term(NamedTuple):
    """`coefficient * C(k, choose) * base^(k - choose)`, which is 0 for k below `choose`."""

    coefficient: int
    choose: int
    base: int


def population_terms(diagram: Diagram, reserve: Reserve) -> tuple[Term, ...]:
    """A one-root diagram's population in k added axes. The terms that grow fastest come first.

    A histogram h of k coordinates stands for k! * product of w^h[v] / h[v]! layers, where w is the
    number of coordinates that bin v holds: 1 for bin 0, and 2 for the others. That is the
    coefficient of x^k / k! in the product of (w x)^h[v] / h[v]!, so each node has an exponential
    generating function. Its last child takes all of the series e^(w x), and each earlier child
    makes up for its difference from the last:

        node = e^(w x) * last + sum over counts h of (w x)^h / h! * (child[h] - last)

    So every such function is a finite sum of terms c * e^(j x) * x^m / m!, with whole c, and in
    each term the coefficient of x^k / k! is c * C(k, m) * j^(k - m).
    """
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
