"""The population of a diagram, as a formula in the number of added axes, k.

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
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .base import batches
from .diagram import Diagram, Reserve
from .distinct import Ids

# Indexed [node, j, m]: the c of each term, as a Python integer.
TermTable = NDArray[Any]

_BYTES_A_COEFFICIENT = 48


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
