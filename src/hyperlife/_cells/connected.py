"""Which cells lie near each other, in any dimension and however far the rest are."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.machine import Memory
from .base import CellList, Cells, Coordinates, narrowed
from .field import from_listed

Indices = NDArray[np.intp]

_MOST_REACH_BY_PAIRS = 2
_COMPARED_AT_ONCE = 2**18  # coordinates
_SCATTER = 7919  # a stride that spreads the first comparisons over a block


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
    if reach > _MOST_REACH_BY_PAIRS and len(rows):
        return _labels_by_blocks(rows, reach)
    places, firsts, seconds = near_pairs(rows, reach)
    return _joined(np.arange(places.max(initial=0) + 1), firsts, seconds)[places]


def _labels_by_blocks(rows: Coordinates, reach: int) -> Indices:
    """`labels_of` in memory that does not grow with the reach.

    The cells of a block of side `reach + 1` are all within reach of each other, and can reach only
    the blocks that touch it. Two such blocks are compared, a few pairs of cells at a time, until
    they are joined, directly or through others.
    """
    rows = np.stack([_closed(column, reach) for column in rows.T], axis=1)
    blocks, firsts, seconds = near_pairs(rows // (reach + 1), 1)
    cells, starts = _row_ends(rows, blocks)
    counts = np.diff(starts, append=len(cells))
    for low, high in zip(
        np.minimum.reduceat(cells, starts).T, np.maximum.reduceat(cells, starts).T, strict=True
    ):
        gaps = np.maximum(low[firsts] - high[seconds], low[seconds] - high[firsts])
        firsts, seconds = firsts[gaps <= reach], seconds[gaps <= reach]
    labels, done = np.arange(len(starts)), 0
    while True:
        is_open = (labels[firsts] != labels[seconds]) & (counts[firsts] * counts[seconds] > done)
        firsts, seconds = firsts[is_open], seconds[is_open]
        if not len(firsts):
            return labels[blocks]
        batch = max(1, min(done, _COMPARED_AT_ONCE // (len(firsts) * rows.shape[1])))
        turns, theirs = np.divmod(np.arange(done, done + batch)[:, None], counts[seconds])
        ours = starts[firsts] + (turns + _SCATTER * theirs) % counts[firsts]
        meet = np.ones(ours.shape, np.bool_)
        for column in cells.T:
            meet &= abs(column[ours] - column[starts[seconds] + theirs]) <= reach
        met = meet.any(axis=0)
        labels, done = _joined(labels, firsts[met], seconds[met]), done + batch


def _row_ends(rows: Coordinates, blocks: Indices) -> tuple[Coordinates, Indices]:
    """Block by block, the first and last cell of each row; and where each block's cells start.

    Whatever a cell reaches in another block, an end of its row reaches too.
    """
    order = np.lexsort([*rows.T, blocks])
    rows, blocks = rows[order], blocks[order]
    cuts = np.diff(blocks).astype(np.bool_) | np.diff(rows[:, 1:], axis=0).any(axis=1)
    is_end = np.append(True, cuts) | np.append(cuts, True)
    return rows[is_end], np.flatnonzero(np.diff(blocks[is_end], prepend=-1))


def _joined(labels: Indices, firsts: Indices, seconds: Indices) -> Indices:
    """The labels with each pair's groups merged. A label is the lowest number in its group."""
    while True:
        firsts, seconds = labels[firsts], labels[seconds]
        differ = firsts != seconds
        firsts, seconds = firsts[differ], seconds[differ]
        if not len(firsts):
            return labels
        np.minimum.at(labels, np.maximum(firsts, seconds), np.minimum(firsts, seconds))
        while not np.array_equal(jumped := labels[labels], labels):
            labels = jumped


def near_pairs(rows: Coordinates, reach: int) -> tuple[Indices, Indices, Indices]:
    """A number for each distinct cell, and the pairs of those within reach on every axis.

    Each pair comes once, lower number first, and each cell is paired with itself.

    Pairs that are near on the axes so far are refined one axis at a time, so the work follows the
    pairs that exist, not the 3^d or more that might.
    """
    places = np.zeros(len(rows), np.intp)
    firsts = seconds = np.zeros(1, np.intp)
    for column in rows.T:
        if not len(column) or (column == column[0]).all():
            continue
        closed = _closed(column, reach) + reach
        width = closed.max() + reach + 1
        keys, places = np.unique(places * width + closed, return_inverse=True)
        pairs, children = _spans(keys, firsts * width, firsts * width + width)
        wanted = seconds[pairs] * width + keys[children] % width
        owners, seconds = _spans(keys, wanted - reach, wanted + reach + 1)
        firsts = children[owners]
        firsts, seconds = firsts[firsts <= seconds], seconds[firsts <= seconds]
    return places, firsts, seconds


def _closed(column: Coordinates, reach: int) -> Indices:
    """Coordinates from 0, with each gap past the reach narrowed, so that they are small numbers."""
    values, ranks = np.unique(column, return_inverse=True)
    gaps = np.minimum(np.diff(values), reach + 1).astype(np.intp)
    return np.append(0, gaps.cumsum())[ranks]


def _spans(keys: NDArray[Any], starts: Indices, stops: Indices) -> tuple[Indices, Indices]:
    """For every key within each range: the range's index, and the key's."""
    first = keys.searchsorted(starts)
    counts = keys.searchsorted(stops) - first
    Memory().require(64 * int(counts.sum()), "Finding the cells that lie near each other")
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (first - (counts.cumsum() - counts))[owners]
