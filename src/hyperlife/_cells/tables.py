"""Tables of distinct rows, which hold the nodes of trees and diagrams; and walks down a tree.

`CellTree` describes a tree's tables. Places here count in leaves from the root's corner, and a
height is a number of levels above the leaves.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._space import Box, lengths
from .base import Coordinates, distinct_cells
from .blocks import as_words

Ids = NDArray[np.int32]
Table = NDArray[np.uint32]
# The leaves, then a table for each level of nodes.
Tables = list[NDArray[Any]]


def distinct(rows: NDArray[Any]) -> tuple[NDArray[Any], Ids]:
    """The different rows, and each row's place among them.

    Their order depends only on which rows there are, so equal sets of rows give equal arrays.
    Hashes only suggest which rows are equal. If they suggest wrongly, other hashes are tried.
    """
    if len(rows) < 2:
        return rows, np.zeros(len(rows), np.int32)
    words = _padded_to_words(rows)
    for seed in count():
        hashes = np.einsum("ij,j->i", words, _multipliers(words.shape[1], seed))
        samples, places = _group(hashes)
        if (words.take(samples.take(places), axis=0) == words).all():
            break
    return rows.take(samples, axis=0), places


def distinct_ids(rows: Ids, limit: int) -> tuple[Ids, Ids]:
    """`distinct` for rows of ids below a limit. Their order depends on the limit too.

    Most such rows fit one integer, as its digits, and then nothing needs hashing or checking.
    """
    bits, width = limit.bit_length(), rows.shape[1]
    if bits * width > 63 or len(rows) == 1:
        return distinct(rows)
    samples, places = _group(rows @ _place_values(bits, width))
    return rows.take(samples, axis=0), places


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


def distinct_values(values: NDArray[Any]) -> NDArray[Any]:
    """`np.unique`, whose plain form imports `numpy.ma` and so costs a short run 10 ms."""
    return np.unique(values, return_counts=True)[0]


def _group(keys: NDArray[Any]) -> tuple[NDArray[np.intp], Ids]:
    """One position of each key, by rising key, and each key's place in that order."""
    order = keys.argsort()
    ordered = keys[order]
    rises = np.zeros(len(keys), np.bool_)
    rises[1:] = ordered[1:] != ordered[:-1]
    places = np.empty(len(keys), np.int32)
    places[order] = np.add.accumulate(rises.astype(np.int32), dtype=np.int32)
    rises[0] = True
    return order.compress(rises), places


def _padded_to_words(rows: NDArray[Any]) -> NDArray[np.uint32]:
    data = np.ascontiguousarray(rows).reshape(len(rows), -1).view(np.uint8)
    if spare := -data.shape[1] % 4:
        data = np.hstack([data, np.zeros((len(rows), spare), np.uint8)])
    return data.view(np.uint32)


@cache
def _place_values(bits: int, width: int) -> NDArray[np.int64]:
    return 1 << bits * np.arange(width, dtype=np.int64)


@lru_cache(32)
def _multipliers(length: int, seed: int) -> NDArray[np.uint64]:
    from random import Random

    return np.frombuffer(Random(seed).randbytes(8 * length), np.uint64)


@cache
def child_places(dimensions: int) -> NDArray[np.int64]:
    """Which half each child lies in, as [child, axis]."""
    return np.arange(2**dimensions)[:, None] >> np.arange(dimensions) & 1


def child_at(places: NDArray[Any]) -> NDArray[np.int64]:
    """The reverse of `child_places`, from the lowest bit of each place."""
    return np.asarray((places & 1).astype(np.int64) @ (1 << np.arange(places.shape[-1])))


def built_over(places: Coordinates, leaves: Table) -> Tables:
    """The tables of nodes that put each of the numbered leaves at its place."""
    tables: Tables = []
    numbers = leaves
    while places.any():
        parents, parent = distinct_cells(places >> 1)
        children = np.zeros((len(parents), 2 ** places.shape[1]), np.uint32)
        children[parent, child_at(places)] = numbers
        table, numbers = distinct_rows(children)
        tables.append(table)
        places = parents
    return tables


def tidy(tables: Tables) -> Tables:
    """Canonical tables for the tree under the very last row."""
    used = np.array([len(tables[-1]) - 1])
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


def layered(tables: Tables, places: Coordinates) -> tuple[list[Table], Tables]:
    """The xy layers at some places along the other axes, as 2-D trees that share their tables.

    Gives for each height its rows as pairs of an old row and a layer; and the tables above the
    leaves. The last has a root for each layer that lies in the tree.
    """
    layers = np.flatnonzero((places >> len(tables) - 1 == 0).all(axis=1))
    roots = np.column_stack([np.full(len(layers), len(tables[-1]) - 1), layers])
    pairs, above = [distinct_rows(roots.astype(np.uint32))[0]], []
    for below in reversed(range(len(tables) - 1)):
        nodes, layers = pairs[-1].T[..., None]
        children = tables[below + 1][nodes, 4 * child_at(places >> below)[layers] + np.arange(4)]
        rows = np.stack([children, layers * (children != 0)], axis=2, dtype=np.uint32)
        found, numbers = distinct_rows(rows.reshape(-1, 2))
        pairs.append(found)
        above.append(numbers.reshape(-1, 4))
    return pairs[::-1], above[::-1]


def nodes_in(tables: Tables, box: Box) -> tuple[Coordinates, NDArray[Any]]:
    """The occupied rows of the first table in a box: their places from its corner, and numbers."""
    # Places count from the box's first node, so they stay small however high the tree is.
    kind = np.int64 if max(lengths(box)) < 2**60 else object
    steps = child_places(len(box))
    nodes = np.arange(1, len(tables[-1]))  # the root, or those of `layered`
    places = np.array([[-(a.start >> len(tables) - 1) for a in box]], kind).repeat(len(nodes), 0)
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
