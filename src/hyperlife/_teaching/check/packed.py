"""Lines of cells packed into integers, so that comparing two costs little memory or time."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, pairwise

import numpy as np

from ..._cells import Cells
from ..._space import Cell, corner, lengths, volume

# The chunks that hold a live cell, by rising index. Byte i of chunk k is the state at
# x = k * _CHUNK + i - _BIAS. Chunks keep far-apart cells cheap, and the bias keeps most small
# patterns in one.
PackedRow = tuple[tuple[int, int], ...]
TrueLayer = dict[int, PackedRow]  # by rising y; no line is empty

_CHUNK, _BIAS = 256, 32
_DENSE = 16  # a box is unpacked whole if it has at most this many cells for each live one
_SMALL_BOX = 2**16


def line_of(states: bytes, left: int) -> PackedRow:
    first, offset = divmod(left + _BIAS, _CHUNK)
    if offset + len(states) <= _CHUNK:
        value = int.from_bytes(states, "little")
        return ((first, value << 8 * offset),) if value else ()
    padded = bytes(offset) + states
    values = (
        int.from_bytes(padded[at : at + _CHUNK], "little") for at in range(0, len(padded), _CHUNK)
    )
    return tuple((index, value) for index, value in enumerate(values, first) if value)


def joined(lines: Iterable[PackedRow]) -> PackedRow:
    chunks: dict[int, int] = defaultdict(int)
    for index, value in chain.from_iterable(lines):
        chunks[index] |= value
    return tuple(sorted(chunks.items()))


def differing(first: PackedRow, second: PackedRow) -> int:
    """How many cells differ."""
    if len(first) == len(second) == 1 and first[0][0] == second[0][0]:
        return _CHUNK - (first[0][1] ^ second[0][1]).to_bytes(_CHUNK).count(0)
    return sum(
        _CHUNK - value.to_bytes(_CHUNK).count(0) for value in _changes(first, second).values()
    )


def first_difference(shown: PackedRow, true: PackedRow) -> tuple[int, int]:
    """The x of the leftmost cell that differs, and its state as shown."""
    index, change = min(chunk for chunk in _changes(shown, true).items() if chunk[1])
    offset = ((change & -change).bit_length() - 1) // 8
    return index * _CHUNK + offset - _BIAS, dict(shown).get(index, 0) >> 8 * offset & 255


def _changes(first: PackedRow, second: PackedRow) -> dict[int, int]:
    changes = dict(first)
    for index, value in second:
        changes[index] = changes.get(index, 0) ^ value
    return changes


class TrueLayers:
    """Cells by layer, with axes added to make `axes`. A layer is packed when it is asked for."""

    def __init__(self, cells: Cells, axes: int) -> None:
        self.sizes: dict[Cell, int] = {}
        self.extremes: tuple[list[int], list[int]] = ([], [])  # of x and of y
        self._parts: dict[Cell, slice] = {}  # of the grid's layers, or else of the list
        if cells.bounds is None:
            return
        self._box = cells.bounds + (range(1),) * (axes - cells.dimensions)
        xs, ys = ([axis.start, axis.stop - 1] for axis in self._box[:2])
        self.extremes = xs, ys
        self._is_dense = volume(self._box) <= max(_SMALL_BOX, _DENSE * cells.population)
        if self._is_dense:
            self._states = cells.state_window(cells.bounds)
            for index in np.flatnonzero(self._states.any(axis=(1, 2))).tolist():
                size = int(np.count_nonzero(self._states[index]))
                self._add(self._layer_at(index), slice(index, index + 1), size)
        else:
            listed, self._states = cells.coordinates(), cells.listed_states()
            added = np.zeros((len(listed), axes - cells.dimensions), np.int64)
            self._listed = np.hstack([listed, added])
            is_new = (self._listed[1:, 2:] != self._listed[:-1, 2:]).any(axis=1)
            for start, stop in pairwise([0, *(np.flatnonzero(is_new) + 1).tolist(), len(listed)]):
                self._add(tuple(self._listed[start, 2:].tolist()), slice(start, stop), stop - start)

    def layer(self, at: Cell) -> TrueLayer:
        if (part := self._parts.get(at)) is None:
            return {}
        if self._is_dense:
            grid, (left, top) = self._states[part.start], corner(self._box[:2])
            used = np.flatnonzero(grid.any(axis=1)).tolist()
            return {top + y: line_of(grid[y].tobytes(), left) for y in used}
        found: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        places, states = self._listed[part], self._states[part].tolist()
        for x, y, state in zip(places[:, 0].tolist(), places[:, 1].tolist(), states, strict=True):
            index, offset = divmod(x + _BIAS, _CHUNK)
            found[y][index] |= state << 8 * offset
        return {y: tuple(chunks.items()) for y, chunks in found.items()}

    def _add(self, layer: Cell, part: slice, size: int) -> None:
        self._parts[layer], self.sizes[layer] = part, size

    def _layer_at(self, index: int) -> Cell:
        layer = []
        for axis, length in zip(self._box[2:], lengths(self._box[2:]), strict=True):
            index, offset = divmod(index, length)
            layer.append(axis.start + offset)
        return tuple(layer)
