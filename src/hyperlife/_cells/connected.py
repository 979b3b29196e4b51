"""Which cells lie near each other, in any dimension and however far the rest are."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.memory import Memory
from .base import Cells, Coordinates, narrowed
from .field import from_listed
from .listed import CellList

Indices = NDArray[np.intp]


def components(cells: Cells, reach: int) -> Iterator[Cells]:
    """The groups that hops within reach join, in the reading order of their first cells."""
    rows = cells.coordinates()
    _, first, group = np.unique(labels_of(rows, reach), return_index=True, return_inverse=True)
    order = first[group].argsort(kind="stable")
    cuts = [*np.flatnonzero(np.diff(first[group[order]], prepend=-1)).tolist(), len(rows)]
    rows, states = rows[order], cells.listed_states()[order]
    for start, stop in pairwise(cuts):
        if cells.top_state > 1:
            yield from_listed(rows[start:stop], states[start:stop])
        else:
            yield CellList(narrowed(rows[start:stop]) if rows.dtype == object else rows[start:stop])


def neighbour_counts(rows: Coordinates) -> Indices:
    """For each of some distinct cells, how many of the others touch it."""
    places, firsts, seconds = near_pairs(rows, 1)
    counts: Indices = np.bincount(np.concatenate([firsts, seconds]))[places] - 2
    return counts


def labels_of(rows: Coordinates, reach: int) -> Indices:
    """A number for each row, shared by all that a chain of hops within reach leads to."""
    places, firsts, seconds = near_pairs(rows, reach)
    labels = np.arange(places.max(initial=0) + 1)
    while len(firsts):
        np.minimum.at(labels, np.maximum(firsts, seconds), np.minimum(firsts, seconds))
        while not np.array_equal(jumped := labels[labels], labels):
            labels = jumped
        firsts, seconds = labels[firsts], labels[seconds]
        differ = firsts != seconds
        firsts, seconds = firsts[differ], seconds[differ]
    found: Indices = labels[places]
    return found


def near_pairs(rows: Coordinates, reach: int) -> tuple[Indices, Indices, Indices]:
    """A number for each distinct cell, and the pairs of those within reach on every axis.

    Each pair comes once, lower number first, and each cell is paired with itself.

    Pairs that are near on the axes so far are refined one axis at a time, so the work follows the
    pairs that exist, not the 3^d or more that might.
    """
    places = np.zeros(len(rows), np.intp)
    firsts = seconds = np.zeros(1, np.intp)
    for column in rows.T:
        values, ranks = np.unique(column, return_inverse=True)
        if len(values) < 2:
            continue
        # Closing the wide gaps keeps the numbers small, however far apart the cells lie.
        closed = np.cumsum([reach, *np.minimum(np.diff(values), reach + 1).tolist()])
        width = closed[-1] + reach + 1
        keys, places = np.unique(places * width + closed[ranks], return_inverse=True)
        pairs, children = _spans(keys, firsts * width, firsts * width + width)
        wanted = seconds[pairs] * width + keys[children] % width
        owners, seconds = _spans(keys, wanted - reach, wanted + reach + 1)
        firsts = children[owners]
        firsts, seconds = firsts[firsts <= seconds], seconds[firsts <= seconds]
    return places, firsts, seconds


def _spans(keys: NDArray[Any], starts: Indices, stops: Indices) -> tuple[Indices, Indices]:
    """For every key within each range: the range's index, and the key's."""
    first = keys.searchsorted(starts)
    counts = keys.searchsorted(stops) - first
    Memory().require(64 * int(counts.sum()), "Finding the cells that lie near each other")
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (first - (counts.cumsum() - counts))[owners]
