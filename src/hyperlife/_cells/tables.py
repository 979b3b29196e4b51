"""The tables of a tree, whatever its leaves hold. `CellTree` describes their layout.

Places here count in leaves from the root's corner, and a height is a number of levels above them.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.machine import Memory
from .._space import Box, lengths
from .base import Coordinates, Keys, States, extent_of

# Indexed [leaf, byte].
Leaves = NDArray[np.uint8]

BYTES = 0
# From this level up, a row of bits is whole bytes.
BYTE_ROW_LEVEL = 3
_BYTES_A_SLICE = 2**17  # of leaves, so that what is made of them stays in the cache


class LeafLayout(NamedTuple):
    """A leaf is a cube of 2^level cells a side, in reading order: x fastest.

    It has a plane of bits, lowest bit first, for each of `planes` bits of the state, and then at
    least 8 cells. Or `planes` is BYTES, and it has a byte for each cell's state.
    """

    dimensions: int
    level: int
    planes: int

    @classmethod
    def plain(cls, dimensions: int) -> "LeafLayout":
        """The two-state layout in which trees are edited and drawn."""
        return cls(dimensions, 5 if dimensions <= 2 else 3, 1)

    @property
    def side(self) -> int:
        return 1 << self.level

    @property
    def size(self) -> int:
        """The bytes of one leaf."""
        cells = 1 << self.level * self.dimensions
        return cells if self.planes == BYTES else self.planes * cells // 8

    def at(self, level: int) -> "LeafLayout":
        return self._replace(level=level)

    def states(self, leaves: Leaves) -> States:
        """Leaves unpacked, as [leaf, ..., y, x]."""
        if self.planes != BYTES:
            first, *others = self._by_plane(leaves)
            leaves = np.unpackbits(first, axis=1, bitorder="little")
            for bit, plane in enumerate(others, 1):
                leaves |= np.unpackbits(plane, axis=1, bitorder="little") * np.uint8(1 << bit)
        return leaves.reshape(-1, *[self.side] * self.dimensions)

    def rows(self, leaves: Leaves) -> NDArray[Any]:
        """Leaves of one plane as [leaf, ..., y], with x as the bit."""
        return leaves.view(f"u{self.side // 8}").reshape(-1, *[self.side] * (self.dimensions - 1))

    def of_rows(self, rows: NDArray[Any]) -> Leaves:
        return np.ascontiguousarray(rows).view(np.uint8).reshape(-1, self.size)

    def plane(self, leaves: Leaves, bit: int | None) -> Leaves:
        """The cells with that bit of the state set, or with any, as leaves of one plane."""
        if self.planes == BYTES:
            wanted = leaves if bit is None else leaves & 1 << bit
            return np.packbits(wanted, axis=1, bitorder="little")
        planes = self._by_plane(leaves)
        if bit is None:
            return leaves if self.planes == 1 else np.asarray(np.bitwise_or.reduce(planes))
        return np.asarray(planes[bit]) if bit < self.planes else np.zeros_like(planes[0])

    def converted(self, leaves: Leaves, planes: int) -> Leaves:
        """The leaves in another number of planes. One plane holds the cells in any state."""
        if planes == BYTES:
            return self.states(leaves).reshape(len(leaves), -1)
        if planes == 1:
            return self.plane(leaves, None)
        return np.hstack([self.plane(leaves, bit) for bit in range(planes)])

    def populations(self, leaves: Leaves) -> NDArray[np.int64]:
        occupied = leaves if self.planes == BYTES else self.plane(leaves, None)
        counts = occupied != 0 if self.planes == BYTES else np.bitwise_count(as_words(occupied))
        return np.asarray(counts.sum(axis=1, dtype=np.int64))

    def top_state(self, leaves: Leaves) -> int:
        if self.planes == BYTES:
            return int(leaves.max())
        state, highest = 0, np.uint8(255)
        for plane in self._by_plane(leaves)[::-1]:
            both = highest & plane
            state, highest = (2 * state + 1, both) if both.any() else (2 * state, highest)
        return state

    def split(self, leaves: Leaves) -> Leaves:
        """The children of each leaf in turn, which are leaves of the level below."""
        return self._regrouped(leaves, is_split=True).reshape(-1, self.at(self.level - 1).size)

    def joined(self, children: Leaves) -> Leaves:
        """The reverse of `split`."""
        return self._regrouped(children.reshape(-1, self.size), is_split=False)

    def gathered(
        self, leaves: Leaves, groups: NDArray[Any], offsets: list[list[int]], merge: np.ufunc
    ) -> Leaves:
        """For each group of 2^d leaves of one plane, the AND or OR of its cubes at the offsets."""
        rows, most = self.rows(leaves), _BYTES_A_SLICE // self.size
        slices = (groups[start : start + most] for start in range(0, len(groups), most))
        return np.concatenate([_gathered(rows[some.T], self, offsets, merge) for some in slices])

    def _regrouped(self, leaves: Leaves, is_split: bool) -> Leaves:
        """Leaves from reading order to child after child, or back."""
        if self.planes != BYTES and self.level <= BYTE_ROW_LEVEL:  # a half row is part of a byte
            bits = np.unpackbits(leaves, axis=1, bitorder="little")
            regrouped = _regrouped(bits, self, self.side // 2, is_split)
            return np.packbits(regrouped, axis=1, bitorder="little")
        return _regrouped(leaves, self, self.side // (2 if self.planes == BYTES else 16), is_split)

    def _by_plane(self, leaves: Leaves) -> NDArray[np.uint8]:
        return leaves.reshape(-1, self.planes, self.size // self.planes).swapaxes(0, 1)


def as_words(leaves: Leaves) -> NDArray[Any]:
    """The same bytes in the widest integers that they fill, which NumPy is quicker with."""
    width = leaves.shape[1]
    return np.ascontiguousarray(leaves).view(f"u{min(8, width & -width)}")


def _gathered(
    groups: NDArray[Any], layout: LeafLayout, offsets: list[list[int]], merge: np.ufunc
) -> Leaves:
    """The rows of the groups are indexed [member, group, ..., y]."""
    side, others = layout.side, layout.dimensions - 1
    wide = groups.astype(f"u{side // 4}")
    wide = (wide[::2] | wide[1::2] << side).reshape(*[2] * others, *groups.shape[1:])
    # As [..., y, group], so that NumPy's inner loop is the long one.
    order = [axis + part for axis in range(others) for part in (0, others + 1)]
    wide = wide.transpose(*order, others).reshape(*[2 * side] * others, -1)
    rows = None
    for x in sorted({offset[0] for offset in offsets}):
        moved = (wide >> x).astype(groups.dtype)
        for offset in (offset for offset in offsets if offset[0] == x):
            part = moved[tuple(slice(start, start + side) for start in offset[:0:-1])]
            rows = part.copy() if rows is None else merge(rows, part, out=rows)
    assert rows is not None
    return layout.of_rows(np.moveaxis(rows, -1, 0))


def _regrouped(leaves: Leaves, layout: LeafLayout, half_row: int, is_split: bool) -> Leaves:
    # In reading order the axes are: plane, half of z, z, half of y, y, half of x, x.
    shape = [max(1, layout.planes), *[2, layout.side // 2] * layout.dimensions][:-1]
    order = [*range(1, len(shape), 2), *range(0, len(shape), 2)]
    if not is_split:
        shape, order = [shape[axis] for axis in order], np.argsort(order).tolist()
    runs = np.ascontiguousarray(leaves).view(f"V{half_row}").reshape(-1, *shape)
    moved = np.ascontiguousarray(runs.transpose(0, *(axis + 1 for axis in order)))
    return moved.view(np.uint8).reshape(leaves.shape)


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
