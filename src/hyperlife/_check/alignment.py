"""Lay one cycle's printed rows over the true cells, so that as few as possible differ.

A printout's frame may be shifted, by the same amount in every layer. Its rows have numbers, or fill
the frame, or are squeezed: then each layer may have left out any of its empty rows.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from .._formats.printout.parser import Block, Row
from .._pattern import Pattern
from .._space import Cell

_Columns = frozenset[int]
_TrueLayer = dict[int, _Columns]  # the x of the live cells, by rising y; no row is empty
_NONE: _Columns = frozenset()


class _Shown(NamedTuple):
    """A printed row, and where it and its live cells lie."""

    row: Row
    left: int
    y: int
    columns: _Columns

    def moved(self, dx: int) -> "_Shown":
        return _Shown(self.row, self.left + dx, self.y, frozenset(x + dx for x in self.columns))


_Layers = dict[Cell, list[_Shown]]


@dataclass(frozen=True)
class Fit:
    """Printed rows in true coordinates. `shift` is what was added to the printout's own."""

    shown: _Layers
    truth: dict[Cell, _TrueLayer]
    shift: Cell
    wrong: int  # how many cells differ

    def first_wrong(self) -> tuple[Cell, Row | None, int]:
        """The first differing cell in reading order, the row that shows it, and its place there."""
        for layer in sorted(self.shown.keys() | self.truth.keys(), key=lambda at: at[::-1]):
            rows = self.shown.get(layer, [])
            if differences := _differences(rows, self.truth.get(layer, {})):
                y = min(differences)
                x = min(differences[y])
                for shown in rows:
                    if shown.y == y and 0 <= x - shown.left < len(shown.row.marks):
                        return (x, y, *layer), shown.row, x - shown.left
                return (x, y, *layer), None, 0
        raise AssertionError("no cell differs")


def align(block: Block, pattern: Pattern, last_shift: Cell) -> Fit:
    """The best fit. Among equals, the frame stays where the last cycle had it."""
    axes = max(pattern.dimensions, 2 + len(next(iter(block.layers), ())))
    is_numbered = all(row.y is not None for row in block.rows())
    has_left = all(row.x is not None for row in block.rows())
    truth = _true_layers(pattern, axes)
    shown = _shown_layers(block, axes, is_numbered)
    last_x, last_y, *last_depth = _padded(last_shift, axes)
    depth = _depth_shift(shown, truth, last_depth)
    shown = {tuple(map(int.__add__, layer, depth)): rows for layer, rows in shown.items()}

    live = [row for rows in shown.values() for row in rows if row.columns]
    true_rows = [row for layer in truth.values() for row in layer.items()]
    across = _shifts(
        [x for row in live for x in row.columns], [x for _, xs in true_rows for x in xs], last_x
    )
    down = _shifts([row.y for row in live], [y for y, _ in true_rows], last_y)

    def fit(layers: _Layers, dx: int, dy: int) -> Fit:
        wrong = sum(
            _wrong_count(layers.get(layer, []), truth.get(layer, {}))
            for layer in layers.keys() | truth.keys()
        )
        return Fit(layers, truth, (dx, dy, *depth), wrong)

    def fits() -> Iterator[Fit]:
        for dx in across:
            moved = {layer: [row.moved(dx) for row in rows] for layer, rows in shown.items()}
            for dy in down:
                yield fit({at: _lowered(rows, dy) for at, rows in moved.items()}, dx, dy)
            if not is_numbered:
                layers = {at: _unsqueezed(rows, truth.get(at, {})) for at, rows in moved.items()}
                squeezed = fit(layers, dx, last_y)
                if squeezed.wrong or not _fills_frame(block):
                    yield squeezed

    def cost(option: Fit) -> int:
        """Coordinates that the printout states are doubted only for a much better fit."""
        dx, dy, *_ = option.shift
        is_doubted = (has_left and dx != last_x) or (is_numbered and dy != last_y)
        return option.wrong * (2 if is_doubted else 1)

    options = fits()
    best = next(options)
    while best.wrong and (option := next(options, None)):
        best = min(best, option, key=cost)
    return best


def _padded(cell: Cell, length: int) -> Cell:
    return (cell + (0,) * length)[:length]


def _true_layers(pattern: Pattern, axes: int) -> dict[Cell, _TrueLayer]:
    found: dict[Cell, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    added = (0,) * (axes - pattern.dimensions)
    for cell in pattern:
        cell += added
        found[cell[2:]][cell[1]].append(cell[0])
    return {layer: {y: frozenset(xs) for y, xs in rows.items()} for layer, rows in found.items()}


def _shown_layers(block: Block, axes: int, is_numbered: bool) -> _Layers:
    def shown(index: int, row: Row) -> _Shown:
        left = row.x or 0
        columns = frozenset(x for x, mark in enumerate(row.marks, left) if mark == "#")
        return _Shown(row, left, row.y or 0 if is_numbered else index, columns)

    return {
        _padded(layer, axes - 2): [shown(index, row) for index, row in enumerate(rows)]
        for layer, rows in block.layers.items()
    }


def _shifts(shown: Sequence[int], true: Sequence[int], last: int) -> list[int]:
    """The shifts along one axis that are worth a try, the likeliest first."""
    if not shown or not true:
        return [last]
    low, high = min(true) - min(shown), max(true) - max(shown)
    return list(dict.fromkeys([last, low, high, 0, (low + high) // 2, low - 1, low + 1]))


def _depth_shift(shown: _Layers, truth: dict[Cell, _TrueLayer], last: Sequence[int]) -> Cell:
    """Along z, w and so on, the shift that best matches the populations of the slices."""
    shown_sizes = {layer: sum(len(row.columns) for row in rows) for layer, rows in shown.items()}
    true_sizes = {layer: sum(map(len, rows.values())) for layer, rows in truth.items()}

    def along(axis: int) -> int:
        theirs, ours = (_slice_sizes(sizes, axis) for sizes in (shown_sizes, true_sizes))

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


def _fills_frame(block: Block) -> bool:
    """Layers of one height, some with an empty row at the top or bottom, have left none out."""
    layers = [rows for rows in block.layers.values() if rows]
    return len(set(map(len, layers))) == 1 and any(
        "#" not in rows[end].marks for rows in layers for end in (0, -1)
    )


def _lowered(rows: Iterable[_Shown], dy: int) -> list[_Shown]:
    return [row._replace(y=row.y + dy) for row in rows]


def _unsqueezed(rows: list[_Shown], truth: _TrueLayer) -> list[_Shown]:
    """One layer's rows, spread out to where they fit best."""
    filled = [index for index, row in enumerate(rows) if row.columns]
    heights = list(truth)
    if not heights:
        return rows
    options = [_spread(rows, dict(zip(range(len(rows)), heights, strict=False)))]
    if filled:
        # Rows that agree at the bottom pair up from there, and all others from the top.
        upward = zip(reversed(filled), reversed(heights), strict=False)
        agreed = dict(takewhile(lambda pair: rows[pair[0]].columns == truth[pair[1]], upward))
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
        spread.append(row._replace(y=y))
    return spread


def _differences(rows: list[_Shown], truth: _TrueLayer) -> dict[int, _Columns]:
    shown: dict[int, _Columns] = {}
    for row in rows:
        shown[row.y] = shown[row.y] | row.columns if row.y in shown else row.columns
    pairs = ((y, shown.get(y, _NONE) ^ truth.get(y, _NONE)) for y in shown.keys() | truth.keys())
    return {y: columns for y, columns in pairs if columns}


def _wrong_count(rows: list[_Shown], truth: _TrueLayer) -> int:
    return sum(map(len, _differences(rows, truth).values()))
