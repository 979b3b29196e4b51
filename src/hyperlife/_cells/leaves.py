"""The leaves of a tree: how their cells lie in bytes, and how they are split and joined."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .base import States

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
