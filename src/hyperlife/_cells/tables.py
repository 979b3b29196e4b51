"""The tables of a quadtree, whatever its leaves hold. `Quadtree` describes their layout."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.memory import Memory

Table = NDArray[np.uint32]

_ROWS_A_SLICE = 2**8  # so that a slice's copies stay in the cache
_ODD = np.uint64(0x9E3779B97F4A7C15)


def distinct_rows(rows: NDArray[Any], dtype: Any = np.uint32) -> tuple[NDArray[Any], Table]:
    """A table of the distinct rows with the empty row first, and where each given row is in it."""
    width = rows.shape[1]
    padded = np.zeros((len(rows) + 1, width), dtype)
    padded[1:] = rows
    whole_rows = padded.view(f"V{padded.itemsize * width}").reshape(-1)
    table, numbers = np.unique(whole_rows, return_inverse=True)
    return table.view(dtype).reshape(-1, width), numbers[1:].astype(np.uint32)


def distinct_within(rows: Table, memory: Memory) -> tuple[Table, Table]:
    """`distinct_rows` within a limit. It is slow and makes five copies, so repeats go first."""
    slices = [slice(start, start + _ROWS_A_SLICE) for start in range(0, len(rows), _ROWS_A_SLICE)]
    salt = np.cumprod(np.full(rows.shape[1], _ODD))
    hashes = np.empty(len(rows), np.uint64)
    for some in slices:
        hashes[some] = rows[some] @ salt
    hashes, groups = np.unique(hashes, return_inverse=True)
    samples, is_kept = np.empty(len(hashes), np.intp), np.empty(len(rows), np.bool_)
    samples[groups] = np.arange(len(rows))
    samples = samples[groups]
    for some in slices:  # a row that shares only its hash with its sample stands for itself
        is_kept[some] = (rows[some] != rows[samples[some]]).any(axis=1)
    samples[is_kept] = np.flatnonzero(is_kept)
    is_kept[samples] = True
    memory.require(rows.nbytes + 5 * int(is_kept.sum()) * rows[:1].nbytes, "The pattern")
    table, places = distinct_rows(rows[is_kept])
    return table, places[np.cumsum(is_kept)[samples] - 1]


def tidy(tables: Sequence[NDArray[Any]], root: int) -> list[NDArray[Any]]:
    """Canonical tables for the tree under row `root` of the last table."""
    used = np.array([root])
    kept = []
    for table in tables[:0:-1]:
        used, children = np.unique(table[used], return_inverse=True)
        kept.append(children.reshape(-1, 4))
    table, numbers = distinct_rows(tables[0][used], tables[0].dtype)
    result = [table]
    for children in reversed(kept):
        table, numbers = distinct_rows(numbers[children])
        result.append(table)
    return result


def overlaid(trees: Sequence[Sequence[Table]]) -> tuple[Table, list[Table]]:
    """Trees of one depth as a single tree, each of whose leaves names a leaf of every one.

    Gives those leaves as [leaf, tree], and the tables above them. The root is in row 0.
    """
    nodes = np.array([[len(tables[-1]) - 1 for tables in trees]], np.uint32)
    above = []
    for depth in range(len(trees[0]) - 1, 0, -1):
        quarters = [tables[depth][rows] for tables, rows in zip(trees, nodes.T, strict=True)]
        nodes, children = distinct_rows(np.stack(quarters, axis=2).reshape(-1, len(trees)))
        above.append(children.reshape(-1, 4))
    return nodes, above[::-1]


def occurrences(tables: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """How many times each leaf occurs in the tree."""
    counts: NDArray[Any] = np.zeros(len(tables[-1]), np.int64)
    counts[-1] = 1
    for table, below in zip(tables[:0:-1], tables[-2::-1], strict=True):
        counts[0] = 0  # empty space would only overflow
        wide = counts.dtype == object or counts.sum() >= 2**52
        sums = np.zeros(len(below), object if wide else np.int64)
        np.add.at(sums, table, counts.astype(sums.dtype)[:, None])
        counts = sums
    return counts


def distinct_values(values: NDArray[Any]) -> NDArray[Any]:
    """`np.unique`, whose plain form imports `numpy.ma` and so costs a short run 10 ms."""
    return np.unique(values, return_counts=True)[0]
