"""Lay one cycle's printed rows over the true cells, so that as few as possible differ.

A printout's frame may be shifted, by the same amount in every layer. Its rows have numbers, or fill
the frame, or are squeezed: then each layer may have left out any of its empty rows.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from itertools import product, takewhile
from typing import NamedTuple

from ..._cells import Cells
from ..._space import Box, Cell, volume
from ..._text.printouts.claims import CycleBlock, PrintedRow, population_of

_Layers = dict[Cell, list[PrintedRow]]
# A layer's live chunks by y and index, as integers, so that comparing costs little memory or time.
# Byte i of chunk k is the state at x = k * _CHUNK + i - _BIAS. Chunks keep far-apart cells cheap,
# and the bias keeps most small patterns in one.
_Packed = dict[tuple[int, int], int]
_Heights = Callable[[int], int]  # the true y of each printed one

_CHUNK, _BIAS = 256, 32
_LAYERS_KEPT = 256
_DENSE = 16  # a box is unpacked whole if it has at most this many cells for each live one
_SMALL_BOX = 2**16


class Fit(NamedTuple):
    shift: Cell  # what is added to the printout's own coordinates
    is_squeezed: bool
    wrong: int  # how many cells differ


class Difference(NamedTuple):
    cell: Cell
    state: int = 0  # as shown
    row: PrintedRow | None = None  # that shows it
    column: int = 0


class Alignment:
    """One cycle's rows and the true cells. Layers are packed only as they are compared."""

    def __init__(self, block: CycleBlock, cells: Cells, last_shift: Cell) -> None:
        axes = max(cells.dimensions, block.axes)
        self._block = block
        self._is_numbered = is_numbered = all(row.y is not None for row in block.rows())
        bounds = cells.bounds or ()
        self._box = box = bounds + (range(1),) * (axes - len(bounds))
        self._last_x, self._last_y, *last_depth = _padded(last_shift, axes)
        true = _true_layers(cells, box)
        own = {_padded(layer, axes - 2): rows for layer, rows in block.layers.items()}
        self._depth = tuple(
            _depth_shift(own, true, axis, last) for axis, last in enumerate(last_depth)
        )
        shown = {tuple(map(int.__add__, at, self._depth)): rows for at, rows in own.items()}
        self._shown = shown
        self._layers = sorted(shown.keys() | true.keys(), key=lambda at: at[::-1])

        @lru_cache(_LAYERS_KEPT)
        def true_layer(at: Cell) -> _Packed:
            return _packed(_unrolled(true.get(at, []), box[0].stop - box[0].start), 0)

        @lru_cache(min(_LAYERS_KEPT, len(self._layers)))
        def shown_layer(at: Cell, dx: int) -> _Packed:
            return _packed(_placed(shown.get(at, []), is_numbered), dx)

        self._true_layer, self._shown_layer = true_layer, shown_layer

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
            if least <= 1:
                break
        assert best is not None
        return best

    def first_difference(self, fit: Fit) -> Difference | None:
        """In reading order. There is none if some cells were merely shown twice."""
        dx, dy, *_ = fit.shift
        for layer in self._layers:
            heights = self._heights(layer, dx, None if fit.is_squeezed else dy)
            changes = _changes(self._shown_layer(layer, dx), heights, self._true_layer(layer))
            for (y, index), change in sorted(changes)[:1]:
                x = index * _CHUNK - _BIAS + ((change & -change).bit_length() - 1) // 8
                rows, found = self._shown.get(layer, []), Difference((x, y, *layer))
                for row, (left, top, _) in zip(rows, _placed(rows, self._is_numbered), strict=True):
                    column = x - dx - left
                    if heights(top) == y and 0 <= column < len(row.states) and not found.state:
                        found = Difference(found.cell, row.states[column], row, column)
                return found
        return None

    def _places(self, tries: int | None = None) -> Iterator[tuple[int, int | None]]:
        """The shifts along x and y that are worth a try. None for y squeezes the rows."""
        xs, ys = set[int](), set[int]()
        for rows in self._shown.values():
            for x, y, states in _placed(rows, self._is_numbered):
                if live := states.strip(b"\0"):
                    left = x + states.index(live[0])
                    xs.update((left, left + len(live) - 1))
                    ys.add(y)
        true_xs, true_ys = ([axis[0], axis[-1]] for axis in self._box[:2])
        for dx in _shifts(xs, true_xs, self._last_x)[:tries]:
            for dy in _shifts(ys, true_ys, self._last_y)[:tries]:
                yield dx, dy
            if not self._is_numbered:
                yield dx, None

    def _fit(self, dx: int, dy: int | None, most: float) -> Fit | None:
        """The fit at one place, unless more than `most` cells differ."""
        wrong = 0
        for layer in self._layers:
            heights = self._heights(layer, dx, dy)
            for _, change in _changes(
                self._shown_layer(layer, dx), heights, self._true_layer(layer)
            ):
                wrong += _cells_in(change)
                if wrong > most:
                    return None
        if dy is None and not wrong and _fills_frame(self._block):
            return None
        return Fit((dx, self._last_y if dy is None else dy, *self._depth), dy is None, wrong)

    def _heights(self, layer: Cell, dx: int, dy: int | None) -> _Heights:
        if dy is not None:
            return dy.__add__
        count = len(self._shown.get(layer, []))
        return _unsqueezed(count, self._shown_layer(layer, dx), self._true_layer(layer))


def _padded(cell: Cell, length: int) -> Cell:
    return (cell + (0,) * length)[:length]


def _shifts(shown: Collection[int], true: Collection[int], last: int) -> list[int]:
    """The shifts along one axis that are worth a try, the likeliest first."""
    if not shown or not true:
        return [last]
    low, high = min(true) - min(shown), max(true) - max(shown)
    return list(dict.fromkeys([last, low, high, 0, (low + high) // 2, low - 1, low + 1]))


def _depth_shift(shown: _Layers, true: _Layers, axis: int, last: int) -> int:
    """Along z, w or a later axis, the shift that best matches the populations of the slices."""
    theirs, ours = Counter[int](), Counter[int]()
    for sizes, layers in (theirs, shown), (ours, true):
        for layer, rows in layers.items():
            sizes[layer[axis]] += population_of(rows)

    def cost(shift: int) -> int:
        moved = Counter({at + shift: size for at, size in theirs.items()})
        return ((moved - ours) + (ours - moved)).total() * (1 if shift == last else 2)

    return min(_shifts(+theirs, ours, last), key=cost)


def _fills_frame(block: CycleBlock) -> bool:
    """Layers of one height, some with an empty row at the top or bottom, have left none out."""
    layers = [rows for rows in block.layers.values() if rows]
    return len(set(map(len, layers))) == 1 and any(
        not any(rows[end].states) for rows in layers for end in (0, -1)
    )


def _unsqueezed(count: int, shown: _Packed, true: _Packed) -> _Heights:
    """Where a layer's rows fit best, if any of its empty ones may be left out."""
    filled, heights = (list(dict.fromkeys(y for y, _ in layer)) for layer in (shown, true))
    anchors = [dict(enumerate(heights))]
    if filled and heights:
        # Rows that agree at the bottom pair up from there, and all others from the top.
        upward = dict(zip(reversed(filled), reversed(heights), strict=False))
        changes = _changes(shown, lambda y: upward.get(y, heights[0] - 1), true)
        unequal = {y for (y, _), _ in changes}
        agreed = dict(takewhile(lambda pair: pair[1] not in unequal, upward.items()))
        anchors.append(
            dict(zip(filled, heights[: len(upward) - len(agreed)], strict=False)) | agreed
        )
        anchors += [{filled[end]: heights[end]} for end in (0, -1)]

    def wrong(option: _Heights) -> int:
        return sum(_cells_in(change) for _, change in _changes(shown, option, true))

    return min((_spread(count, wanted).__getitem__ for wanted in anchors), key=wrong)


def _spread(count: int, wanted: dict[int, int]) -> list[int]:
    """Rising heights for so many rows: those wanted, where the rows above leave room."""
    first = min(wanted, default=0)
    y = wanted.get(first, 0) - first - 1
    heights = []
    for index in range(count):
        y = max(y + 1, wanted.get(index, y + 1))
        heights.append(y)
    return heights


def _true_layers(cells: Cells, box: Box) -> _Layers:
    """A crowded layer is one long row, which runs on at the box's edge. Else each cell is a row."""
    layers: _Layers = defaultdict(list)
    if cells.bounds and volume(box) <= max(_SMALL_BOX, _DENSE * cells.population):
        for at, grid in zip(product(*box[:1:-1]), cells.state_window(cells.bounds), strict=True):
            if grid.any():
                layers[at[::-1]].append(PrintedRow(grid.tobytes(), box[0].start, box[1].start, 0))
        return layers
    for cell, state in zip(cells.coordinates().tolist(), cells.listed_states(), strict=True):
        x, y, *layer = _padded(tuple(cell), len(box))
        layers[tuple(layer)].append(PrintedRow(state.tobytes(), x, y, 0))
    return layers


def _unrolled(rows: list[PrintedRow], width: int) -> Iterator[tuple[int, int, bytes]]:
    for row in rows:
        for y, start in enumerate(range(0, len(row.states), width), row.y or 0):
            yield row.x or 0, y, row.states[start : start + width]


def _placed(rows: list[PrintedRow], is_numbered: bool) -> Iterator[tuple[int, int, bytes]]:
    """Each row's x, y and states, in the printout's own coordinates."""
    for index, row in enumerate(rows):
        yield row.x or 0, (row.y or 0) if is_numbered else index, row.states


def _packed(rows: Iterable[tuple[int, int, bytes]], dx: int) -> _Packed:
    packed: _Packed = {}
    for x, y, states in rows:
        first, offset = divmod(x + dx + _BIAS, _CHUNK)
        padded = (bytes(offset) + states).rstrip(b"\0")
        for index, start in enumerate(range(0, len(padded), _CHUNK), first):
            if chunk := int.from_bytes(padded[start : start + _CHUNK], "little"):
                packed[y, index] = packed.get((y, index), 0) | chunk
    return packed


def _changes(
    shown: _Packed, heights: _Heights, true: _Packed
) -> Iterator[tuple[tuple[int, int], int]]:
    """The true place of each chunk that differs, and the bits in which it does."""
    missing = true.copy()
    for (y, index), chunk in shown.items():
        place = heights(y), index
        if change := chunk ^ missing.pop(place, 0):
            yield place, change
    yield from missing.items()


def _cells_in(chunk: int) -> int:
    return _CHUNK - chunk.to_bytes(_CHUNK).count(0)
