"""Symmetric cells kept as one plane of bits an orbit: the form for long runs in few dimensions."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._space import Cell, box_at, corner, lengths, volume
from ..base import Grid
from . import orbits
from .base import SavedArrays, SymmetricCells, array_in, batches, header, insist, read_header
from .orbits import Orbits

# Indexed [orbit's number, y, byte]. Bit i of byte j is the cell 8 j + i from the frame's left edge.
PackedPlanes = NDArray[np.uint8]


class OrbitPlanes(SymmetricCells):
    """The planes of all orbits within some reach. Nothing may change them while this lives."""

    def __init__(self, bits: PackedPlanes, axes: int, origin: Cell) -> None:
        super().__init__(axes, box_at(origin, (8 * bits.shape[2], bits.shape[1])))
        self.bits = bits

    @classmethod
    def of(cls, cells: SymmetricCells) -> "OrbitPlanes":
        """The same cells in this form, given that there are some."""
        assert cells.bounds is not None
        frame = cells.bounds[:2]
        width, height = lengths(frame)
        bits = np.empty((orbits.count(cells.axes, cells.reach), height, (width + 7) // 8), np.uint8)
        for batch in batches(len(bits), volume(frame) + 8 * cells.axes):
            wanted = orbits.numbered(np.arange(batch.start, batch.stop), cells.axes, cells.reach)
            bits[batch] = packed(cells.planes(wanted, frame))
        return cls(bits, cells.axes, corner(frame))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """`header` (see `base.header`) and `bits` (see `PackedPlanes`)."""
        bits = self.bits[: orbits.count(self.axes, self.reach)].copy()
        return {"header": header(self.axes, corner(self.frame)), "bits": bits}

    @classmethod
    def from_arrays(cls, arrays: SavedArrays) -> "OrbitPlanes":
        axes, origin = read_header(arrays)
        bits = array_in(arrays, "bits", np.uint8, 3)
        insist(bits.size, "the planes have no size")
        whole = orbits.count(axes, _reach_of(len(bits), axes))
        insist(len(bits) == whole, "the number of planes does not fit the dimensions")
        return cls(bits, axes, origin)

    def _count(self) -> int:
        if self.bounds is None:
            return 0
        # No sum below, nor any product on the way to an orbit's size, is larger than this.
        dtype = np.int64 if volume(self.bounds) * self.dimensions < 2**63 else object
        total = 0
        for live, cells in self._tallies():
            total += int((cells * orbits.sizes(live, dtype)).sum())
        return total

    def _find_footprint(self) -> tuple[NDArray[Any], NDArray[Any]]:
        anywhere = np.zeros_like(self.bits[0])
        for batch in batches(len(self.bits), anywhere.size):
            anywhere |= np.bitwise_or.reduce(self.bits[batch])
        return unpacked(np.bitwise_or.reduce(anywhere)), anywhere.any(axis=1)

    def _find_reach(self) -> int:
        reach = _reach_of(len(self.bits), self.axes)
        while reach and not self._starting_with(reach).max():
            reach -= 1
        return reach

    def _read(self, wanted: Orbits, rows: slice, columns: slice) -> Grid:
        first_byte, skipped = divmod(columns.start, 8)
        bits = self.bits[orbits.numbers_of(wanted), rows, first_byte : (columns.stop + 7) // 8]
        return unpacked(bits)[..., skipped : skipped + columns.stop - columns.start]

    def _live_orbits(self) -> Iterator[Orbits]:
        return (live for live, _ in self._tallies())

    def _same_shape(self, other: SymmetricCells) -> bool:
        assert self.bounds is not None and other.bounds is not None
        # If our cells are all among as many of theirs, they have no others.
        return all(
            np.array_equal(self.planes(live, self.bounds[:2]), other.planes(live, other.bounds[:2]))
            for live in self._live_orbits()
        )

    def _starting_with(self, value: int) -> PackedPlanes:
        return self.bits[orbits.count(self.axes, value - 1) : orbits.count(self.axes, value)]

    def _tallies(self) -> Iterator[tuple[Orbits, NDArray[np.int64]]]:
        """Batches of the orbits that hold any cell, and how many each one's plane holds."""
        for batch in batches(len(self.bits), volume(self.frame) + 8 * self.axes):
            cells = _bits_set(self.bits[batch])
            live = np.flatnonzero(cells)
            yield orbits.numbered(batch.start + live, self.axes, self.reach), cells[live]


def packed(cells: NDArray[Any]) -> PackedPlanes:
    return np.packbits(cells, axis=-1, bitorder="little")


def unpacked(bits: PackedPlanes) -> Grid:
    return np.unpackbits(bits, axis=-1, bitorder="little").view(np.bool_)


def _bits_set(bits: PackedPlanes) -> NDArray[np.int64]:
    """In each plane. Counting whole words is several times faster than counting bytes."""
    size = bits[0].size
    words = np.zeros((len(bits), (size + 7) // 8), np.uint64)
    words.view(np.uint8)[:, :size] = bits.reshape(-1, size)
    counts: NDArray[np.int64] = np.bitwise_count(words).sum(axis=1, dtype=np.int64)
    return counts


def _reach_of(planes: int, axes: int) -> int:
    """The least reach that has so many orbits."""
    return bisect_left(range(planes), planes, key=lambda reach: orbits.count(axes, reach))
