"""The tables of a tree, whatever its leaves hold. `CellTree` describes their layout.

Places here count in leaves from the root's corner, and a height is a number of levels above them.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.machine import Memory
from .._space import Box, lengths
from .base import Coordinates
from .leaves import as_words
from .listed import Keys, extent_of

Table = NDArray[np.uint32]
# The leaves, then a table for each level of nodes.
Tables = list[NDArray[Any]]

_ROWS_A_SLICE = 2**8  # so that a slice's copies stay in the cache
_ODD = np.uint64(0x9E3779B97F4A7C15)


@cache
def child_places(dimensions: int) -> NDArray[np.int64]:
    """Which half each child lies in, as [child, axis]."""
    return np.arange(2**dimensions)[:, None] >> np.arange(dimensions) & 1


def child_at(places: NDArray[Any]) -> NDArray[np.int64]:
    """The reverse of `child_places`, from the lowest bit of each place."""
    return np.asarray((places & 1).astype(np.int64) @ (1 << np.arange(places.shape[-1])))


def root_over(tables: Tables, dimensions: int, child: int = 0) -> Table:
    """One more table, whose root has the last one's as its only child."""
    root = len(tables[-1]) - 1
    table = np.zeros((2 if root else 1, 2**dimensions), np.uint32)
    table[-1, child] = root
    return table


def built_over(places: Coordinates, leaves: Table) -> Tables:
    """The tables of nodes that put each of the numbered leaves at its place."""
    tables: Tables = []
    numbers = leaves
    while places.any():
        keys = Keys(extent_of(places >> 1))
        parents, parent = np.unique(keys.encode(places >> 1), return_inverse=True)
        children = np.zeros((len(parents), 2 ** places.shape[1]), np.uint32)
        children[parent, child_at(places)] = numbers
        table, numbers = distinct_rows(children)
        tables.append(table)
        places = keys.decode(parents)
    return tables


def distinct_rows(rows: NDArray[Any]) -> tuple[NDArray[Any], Table]:
    """A table of the distinct rows in the order of their bytes, and where each given row is in it.

    The empty row is always there, and so comes first.
    """
    padded = np.zeros((len(rows) + 1, rows.shape[1]), rows.dtype)
    padded[1:] = rows
    size = padded[0].nbytes
    kind = f">u{size}" if size in (1, 2, 4, 8) else f"V{size}"  # integers sort sooner
    table, numbers = np.unique(padded.view(kind).reshape(-1), return_inverse=True)
    table = table.astype(kind, copy=False).view(rows.dtype)
    return table.reshape(-1, rows.shape[1]), numbers[1:].astype(np.uint32)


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


def tidy(tables: Tables, root: int) -> Tables:
    """Canonical tables for the tree under row `root` of the last table."""
    used = np.array([root])
    kept = []
    for table in tables[:0:-1]:
        used, children = np.unique(table[used], return_inverse=True)
        kept.append(children.reshape(-1, table.shape[1]))
    table, numbers = distinct_rows(tables[0][used])
    result = [table]
    for children in reversed(kept):
        table, numbers = distinct_rows(numbers[children])
        result.append(table)
    return result


def pruned(tables: Tables) -> Tables:
    """With one empty row, the first. Equal rows stay apart: merging them would take a sort."""
    result, numbers = [], None
    for table in tables:
        rows = table if numbers is None else numbers[table]
        is_kept = np.bitwise_or.reduce(as_words(rows.view(np.uint8)), axis=1) != 0
        numbers = np.cumsum(is_kept, dtype=np.uint32) * is_kept
        result.append(np.concatenate([np.zeros_like(rows[:1]), rows[is_kept]]))
    return result


def overlaid(trees: Sequence[Tables]) -> tuple[Table, Tables]:
    """Trees of one height as a single tree, each of whose leaves names a leaf of every one.

    Gives those leaves as [leaf, tree], and the tables above them. The last has only the root.
    """
    nodes = np.array([[len(tables[-1]) - 1 for tables in trees]], np.uint32)
    above: Tables = []
    for height in range(len(trees[0]) - 1, 0, -1):
        children = [tables[height][rows] for tables, rows in zip(trees, nodes.T, strict=True)]
        nodes, numbers = distinct_rows(np.stack(children, axis=2).reshape(-1, len(trees)))
        above.append(numbers.reshape(children[0].shape))
    return nodes, above[::-1]


def straddled(
    tables: Tables, start: Sequence[int], height: int, spills: Sequence[bool]
) -> tuple[Table, Tables]:
    """The cube of that height at `start`, which is no higher than the tree, as a tree.

    Each of its leaves is a group of 2^d old ones, ordered as children: the one at its place, and
    the next along the axes that it `spills` over. Gives those, and tables as `overlaid` does.
    """
    places = child_places(len(start))
    top = len(tables) - 1
    # Each new node straddles a group of old ones, at one offset for the whole level.
    is_root = (places + np.array([value >> top for value in start], object) == 0).all(axis=1)
    groups = (is_root[None] * (len(tables[-1]) - 1)).astype(np.uint32)
    above: Tables = []
    for below in reversed(range(top)):
        # Where each member of each child's group lies, among the group's grandchildren.
        children = places if below < height else places[:1]
        at = children[:, None] + places + [value >> below & 1 for value in start]
        members = tables[below + 1][groups][:, child_at(at >> 1), child_at(at)]
        is_flush = [not (s or value % (1 << below)) for value, s in zip(start, spills, strict=True)]
        members[..., (places & is_flush).any(axis=1)] = 0
        groups, numbers = distinct_rows(members.reshape(-1, len(places)))
        if below < height:
            above.append(numbers.reshape(-1, len(places)))
        else:
            groups = groups[numbers]
    return groups, above[::-1]


def nodes_in(tables: Tables, box: Box) -> tuple[Coordinates, NDArray[Any]]:
    """The occupied rows of the first table in a box: their places from its corner, and numbers."""
    # Places count from the box's first node, so they stay small however high the tree is.
    kind = np.int64 if max(lengths(box)) < 2**60 else object
    steps = child_places(len(box))
    nodes = np.array([len(tables[-1]) - 1])
    places = np.array([[-(axis.start >> len(tables) - 1) for axis in box]], kind)
    for below in reversed(range(len(tables) - 1)):
        slip = [axis.start >> below & 1 for axis in box]
        most = np.array([(axis.stop - 1 >> below) - (axis.start >> below) for axis in box], kind)
        children = tables[below + 1][nodes]
        parent, child = children.nonzero()
        places = 2 * places[parent] + (steps - slip)[child]
        is_wanted = ((places >= 0) & (places <= most)).all(axis=1)
        places, nodes = places[is_wanted], children[parent, child][is_wanted]
    return places, nodes


def outermost(tables: Tables, axis: int, is_far: bool) -> tuple[int, list[int]]:
    """The first or last place along an axis that has leaves, and those leaves."""
    nodes, place = [len(tables[-1]) - 1], 0
    for table in tables[:0:-1]:
        halves: tuple[set[int], set[int]] = (set(), set())
        for child, column in enumerate(table.take(nodes, axis=0).T.tolist()):
            halves[child >> axis & 1].update(column)
        half = is_far if any(halves[is_far]) else not is_far
        nodes, place = list(halves[half] - {0}), 2 * place + half
    return place, nodes


def totals(tables: Tables, of_leaves: NDArray[np.int64]) -> list[NDArray[Any]]:
    """For each row of each table, the sum of a count over the leaves under it."""
    counts: list[NDArray[Any]] = [of_leaves]
    for table in tables[1:]:
        below = counts[-1]
        if below.dtype != object and below.max() >= 2**58:
            below = below.astype(object)
        counts.append(below[table].sum(axis=1))
    return counts


def distinct_values(values: NDArray[Any]) -> NDArray[Any]:
    """`np.unique`, whose plain form imports `numpy.ma` and so costs a short run 10 ms."""
    return np.unique(values, return_counts=True)[0]
