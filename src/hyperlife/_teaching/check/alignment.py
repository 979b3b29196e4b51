"""Lay one cycle's printed rows over the true cells, so that as few as possible differ.

A printout's frame may be shifted, by the same amount in every layer. Its rows have numbers, or fill
the frame, or are squeezed: then each layer may have left out any of its empty rows.
Rows are packed into integers, so that comparing two costs little memory or time.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise, takewhile
from typing import NamedTuple

import numpy as np

from ..._cells import Cells
from ..._space import Cell, corner, lengths, volume
from ..._text.printouts.claims import CycleBlock, PrintedRow, population_of

_LAYERS_KEPT = 256
# The chunks that hold a live cell, by rising index. Byte i of chunk k is the state at
# x = k * _CHUNK + i - _BIAS. Chunks keep far-apart cells cheap, and the bias keeps most small
# patterns in one.
PackedRow = tuple[tuple[int, int], ...]
TrueLayer = dict[int, PackedRow]  # by rising y; no line is empty

_CHUNK, _BIAS = 256, 32
_DENSE = 16  # a box is unpacked whole if it has at most this many cells for each live one
_SMALL_BOX = 2**16


class _Shown(NamedTuple):
    """A printed row, and where its cells lie."""

    row: PrintedRow
    y: int
    cells: PackedRow


class Fit(NamedTuple):
    shift: Cell  # what is added to the printout's own coordinates
    is_squeezed: bool
    wrong: int  # how many cells differ


class Difference(NamedTuple):
    cell: Cell
    state: int  # as shown
    row: PrintedRow | None  # that shows it
    column: int


class Alignment:
    """One cycle's rows and the true cells. Layers are unpacked only as they are compared."""

    def __init__(self, block: CycleBlock, cells: Cells, last_shift: Cell) -> None:
        axes = max(cells.dimensions, 2 + len(next(iter(block.layers), ())))
        self._block = block
        self._is_numbered = all(row.y is not None for row in block.rows())
        self._truth = TrueLayers(cells, axes)
        self._true_layer = lru_cache(_LAYERS_KEPT)(self._truth.layer)
        self._last_x, self._last_y, *last_depth = _padded(last_shift, axes)
        shown = {_padded(layer, axes - 2): rows for layer, rows in block.layers.items()}
        sizes = {layer: population_of(rows) for layer, rows in shown.items()}
        self._depth = _depth_shift(sizes, self._truth.sizes, last_depth)
        self._shown = {tuple(map(int.__add__, at, self._depth)): rows for at, rows in shown.items()}
        self._layers = sorted(
            self._shown.keys() | self._truth.sizes.keys(), key=lambda at: at[::-1]
        )
        self._dx = 0
        self._placed: dict[Cell, list[_Shown]] = {}

    def exact(self) -> Fit | None:
        """A fit with no wrong cell. If it can, the frame stays where the last cycle had it."""
        return next((fit for place in self._places() if (fit := self._fit(*place, 0))), None)

    def best(self, tries: int | None = None) -> Fit:
        """Coordinates that the printout states are doubted only for a much better fit.

        `tries` limits the shifts on each axis, for a quick estimate.
        """
        has_left = all(row.x is not None for row in self._block.rows())
        best, least = None, float("inf")
        for dx, dy in self._places(tries):
            is_doubted = (has_left and dx != self._last_x) or (
                self._is_numbered and dy != self._last_y
            )
            fit = self._fit(dx, dy, (least - 1) / (1 + is_doubted))
            if fit is not None:
                best, least = fit, fit.wrong * (1 + is_doubted)
        assert best is not None
        return best

    def first_difference(self, fit: Fit) -> Difference:
        """In reading order."""
        dx, dy, *_ = fit.shift
        for layer in self._layers:
            rows = self._rows(layer, dx, None if fit.is_squeezed else dy)
            for y, shown, true in sorted(_unequal(rows, self._true_layer(layer)))[:1]:
                x, state = first_difference(shown, true)
                for row in (placed.row for placed in rows if placed.y == y):
                    if 0 <= (column := x - dx - (row.x or 0)) < len(row.states):
                        return Difference((x, y, *layer), state, row, column)
                return Difference((x, y, *layer), state, None, 0)
        raise AssertionError("no cell differs")

    def _places(self, tries: int | None = None) -> Iterator[tuple[int, int | None]]:
        """The shifts along x and y that are worth a try. None for y squeezes the rows."""
        xs: list[int] = []
        ys: list[int] = []
        for rows in self._shown.values():
            live = [(at, row) for at, row in enumerate(rows) if row.states.strip(b"\0")]
            if live:
                heights = [row.y or 0 if self._is_numbered else at for at, row in live]
                ys += min(heights), max(heights)
                xs.append(min(_right(row) - len(row.states.lstrip(b"\0")) for _, row in live))
                xs.append(max((r.x or 0) + len(r.states.rstrip(b"\0")) - 1 for _, r in live))
        true_xs, true_ys = self._truth.extremes
        for dx in _shifts(xs, true_xs, self._last_x)[:tries]:
            for dy in _shifts(ys, true_ys, self._last_y)[:tries]:
                yield dx, dy
            if not self._is_numbered:
                yield dx, None

    def _fit(self, dx: int, dy: int | None, most: float) -> Fit | None:
        """The fit at one place, unless more than `most` cells differ."""
        wrong = 0
        for layer in self._layers:
            for _, shown, true in _unequal(self._rows(layer, dx, dy), self._true_layer(layer)):
                wrong += differing(shown, true)
                if wrong > most:
                    return None
        if dy is None and not wrong and _fills_frame(self._block):
            return None
        return Fit((dx, self._last_y if dy is None else dy, *self._depth), dy is None, wrong)

    def _rows(self, layer: Cell, dx: int, dy: int | None) -> list[_Shown]:
        if dx != self._dx or len(self._placed) > _LAYERS_KEPT:
            self._dx, self._placed = dx, {}
        if layer not in self._placed:
            self._placed[layer] = [
                _Shown(
                    row,
                    row.y or 0 if self._is_numbered else index,
                    line_of(row.states, (row.x or 0) + dx),
                )
                for index, row in enumerate(self._shown.get(layer, ()))
            ]
        rows = self._placed[layer]
        return _unsqueezed(rows, self._true_layer(layer)) if dy is None else _lowered(rows, dy)


def _right(row: PrintedRow) -> int:
    return (row.x or 0) + len(row.states)


def _padded(cell: Cell, length: int) -> Cell:
    return (cell + (0,) * length)[:length]


def _shifts(shown: Sequence[int], true: Sequence[int], last: int) -> list[int]:
    """The shifts along one axis that are worth a try, the likeliest first."""
    if not shown or not true:
        return [last]
    low, high = min(true) - min(shown), max(true) - max(shown)
    return list(dict.fromkeys([last, low, high, 0, (low + high) // 2, low - 1, low + 1]))


def _depth_shift(shown: dict[Cell, int], true: dict[Cell, int], last: Sequence[int]) -> Cell:
    """Along z, w and so on, the shift that best matches the populations of the slices."""

    def along(axis: int) -> int:
        theirs, ours = (_slice_sizes(sizes, axis) for sizes in (shown, true))

        def cost(shift: int) -> int:
            moved = Counter({at + shift: size for at, size in theirs.items()})
            return ((moved - ours) + (ours - moved)).total() * (1 if shift == last[axis] else 2)

        return min(_shifts(list(theirs), list(ours), last[axis]), key=cost)

    return tuple(map(along, range(len(last))))


def _slice_sizes(layer_sizes: dict[Cell, int], axis: int) -> Counter[int]:
    sizes: Counter[int] = Counter()
    for layer, size in layer_sizes.items():
        sizes[layer[axis]] += size
    return +sizes


def _fills_frame(block: CycleBlock) -> bool:
    """Layers of one height, some with an empty row at the top or bottom, have left none out."""
    layers = [rows for rows in block.layers.values() if rows]
    return len(set(map(len, layers))) == 1 and any(
        rows[end].is_empty for rows in layers for end in (0, -1)
    )


def _lowered(rows: list[_Shown], dy: int) -> list[_Shown]:
    return [_Shown(row, y + dy, cells) for row, y, cells in rows] if dy else rows


def _unsqueezed(rows: list[_Shown], truth: TrueLayer) -> list[_Shown]:
    """One layer's rows, spread out to where they fit best."""
    filled = [index for index, row in enumerate(rows) if row.cells]
    heights = list(truth)
    if not heights:
        return rows
    options = [_spread(rows, dict(zip(range(len(rows)), heights, strict=False)))]
    if filled:
        # Rows that agree at the bottom pair up from there, and all others from the top.
        upward = zip(reversed(filled), reversed(heights), strict=False)
        agreed = dict(takewhile(lambda pair: rows[pair[0]].cells == truth[pair[1]], upward))
        others = min(len(filled), len(heights)) - len(agreed)
        options.append(_spread(rows, dict(zip(filled, heights[:others], strict=False)) | agreed))
        options.append(_lowered(rows, heights[0] - filled[0]))
        options.append(_lowered(rows, heights[-1] - filled[-1]))
    return min(options, key=lambda option: _wrong_count(option, truth))


def _spread(rows: list[_Shown], wanted: dict[int, int]) -> list[_Shown]:
    """The rows in order, at the y wanted for their index where the rows above leave room."""
    first = min(wanted, default=0)
    y = wanted.get(first, 0) - first - 1
    spread = []
    for index, row in enumerate(rows):
        y = max(y + 1, wanted.get(index, y + 1))
        spread.append(_Shown(row.row, y, row.cells))
    return spread


def _unequal(
    rows: Iterable[_Shown], truth: TrueLayer
) -> Iterator[tuple[int, PackedRow, PackedRow]]:
    """Each y at which the shown and the true cells differ, with both."""
    shown: dict[int, PackedRow] = {}
    pieces: dict[int, list[PackedRow]] = {}
    for _, y, cells in rows:
        if not cells:
            continue
        if y in shown:
            pieces.setdefault(y, [shown[y]]).append(cells)
        shown[y] = cells
    shown |= {y: joined(lines) for y, lines in pieces.items()}
    yield from (
        (y, cells, true) for y, cells in shown.items() if cells != (true := truth.get(y, ()))
    )
    yield from ((y, (), cells) for y, cells in truth.items() if y not in shown)


def _wrong_count(rows: list[_Shown], truth: TrueLayer) -> int:
    return sum(differing(shown, true) for _, shown, true in _unequal(rows, truth))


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
