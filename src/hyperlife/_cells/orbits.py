"""Numbering orbits, and the layers that each one stands for.

Orbits are numbered in dictionary order: (0, 0), (1, 0), (1, 1), (2, 0), (2, 1), (2, 2), ...
So those within a reach come first, and an orbit keeps its number as the reach grows.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

# One row an orbit and one column an added axis. A row's values descend.
Orbits = NDArray[np.int64]
OrbitNumbers = NDArray[np.int64]


def count(axes: int, reach: int) -> int:
    """How many orbits lie within a reach."""
    return math.comb(reach + axes, axes)


def firsts(axes: int, reach: int) -> OrbitNumbers:
    """For v from 0 to `reach`, the number of (v, 0, 0, ...), the first orbit that starts with v."""
    return np.array([count(axes, value - 1) for value in range(reach + 1)], np.int64)


def split(numbers: OrbitNumbers, axes: int, reach: int) -> tuple[OrbitNumbers, OrbitNumbers]:
    """Each orbit's first value, and the number that the rest has as an orbit of one axis fewer."""
    starts = firsts(axes, reach)
    first_values = starts.searchsorted(numbers, "right") - 1
    return first_values, numbers - starts[first_values]


def numbered(numbers: OrbitNumbers, axes: int, reach: int) -> Orbits:
    """The orbits with these numbers."""
    orbits = np.empty((len(numbers), axes), np.int64)
    for axis in range(axes):
        orbits[:, axis], numbers = split(numbers, axes - axis, reach)
    return orbits


def numbers_of(orbits: Orbits) -> OrbitNumbers:
    """The inverse of `numbered`."""
    axes, reach = orbits.shape[1], int(orbits.max(initial=0))
    numbers = np.zeros(len(orbits), np.int64)
    for axis in np.flatnonzero(orbits.any(axis=0)).tolist():
        numbers += firsts(axes - axis, reach)[orbits[:, axis]]
    return numbers


def holding(layers: NDArray[np.int64]) -> Orbits:
    """The orbit of each layer, given as a row of added coordinates."""
    return np.sort(np.abs(layers), axis=1)[:, ::-1]


def sizes(orbits: Orbits, dtype: type) -> NDArray[Any]:
    """How many layers each orbit holds: its distinct orderings, times 2 for each non-zero value."""
    layers: NDArray[Any] = np.ones(len(orbits), dtype)
    repeats = np.zeros(len(orbits), np.int64)  # of the present value, so far
    for axis, values in enumerate(orbits.T):
        repeats = np.where(values == orbits[:, axis - 1], repeats + 1, 1)
        layers = layers * ((axis + 1) * np.where(values, 2, 1)) // repeats
    return layers


def layers_of(orbits: Orbits) -> NDArray[np.int64]:
    """Every layer of these orbits, in reading order."""
    layers = _orderings(orbits)
    for axis in np.flatnonzero(layers.any(axis=0)):
        mirrored = layers[layers[:, axis] > 0]
        mirrored[:, axis] *= -1
        layers = np.vstack([layers, mirrored])
    return layers[np.lexsort(layers.T)] if len(layers) > 1 else layers


def _orderings(orbits: Orbits) -> NDArray[np.int64]:
    """Every distinct ordering of each row. Column by column, each value left takes its turn."""
    rows = orbits.copy()
    for axis in range(rows.shape[1]):
        left = rows[:, axis:]
        left.sort(axis=1)
        if (left[:, 0] == left[:, -1]).all():
            break
        row, column = np.diff(left, prepend=-1).nonzero()
        rows = rows[row]
        rows[np.arange(len(rows)), axis + column] = left[row, 0]
        rows[:, axis] = left[row, column]
    return rows


def joining_tables(axes: int, reach: int) -> list[NDArray[np.int64]]:
    """`tables[m][orbit, v]` is the number of an orbit of m axes once the value v has joined it.

    Values go up to reach + 2, which the next generation sees. All orbits out of reach are empty,
    so the first of them stands for them all, as a result and as each table's last row.
    """
    values = np.arange(reach + 3)
    tables: list[NDArray[np.int64]] = []
    for m in range(axes):
        starts = firsts(m + 1, reach + 2)
        numbers = np.arange(count(m, reach))
        table = starts + numbers[:, None]  # right wherever v goes in front
        if m:
            first_values, rests = split(numbers, m, reach)
            behind = starts[first_values, None] + tables[-1][rests]
            table = np.where(values < first_values[:, None], behind, table)
        empty = count(m + 1, reach)
        tables.append(np.vstack([np.minimum(table, empty), np.full_like(values, empty)]))
    return tables
