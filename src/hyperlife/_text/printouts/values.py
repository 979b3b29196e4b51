"""Cells and totals as a language prints them: arrays, coordinates, and the rows of a table."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..._base.errors import BadValueError
from ..._cells import Coordinates, States
from ..._space import Cell
from .. import literals
from ..lines import Source, whole
from ..sheets import SheetHeader
from ..words import state_of
from .claims import Ambiguity, Expectation, PrintedRow

_WRAPPER = r"(?:\b[\w.]{1,30}\((?:<[^>]{0,60}>, ?)?)?"
# Where a value starts among words: at a bracket in a bracket, or one that is empty or ends a line.
_START = re.compile(
    rf"{_WRAPPER}(?P<open>[\[{{(])"
    rf"(?=[ \t]*+(?:[\[(\]}}'\"]|[A-Za-z][\w.]{{0,40}}+[(\[]|$)|(?<={{)[0-9]++:)"
    r"|\b(?:frozen)?set(?P<empty>\(\))"
)
_TAIL = re.compile(r"(?:,\s*+(?:dtype|shape)=(?:\([^)]*+\)|[^,)]*+))*+\)?[,;]?")
_BRACKET = re.compile(r"[\[\](){}]")
_FLAT_LINE = r"[ \t]*+(?:\w*+[\[({](?![zw] ?=)(?:[^\[\](){}:\n]|\([-0-9]++\))*+[\])}][ \t,;]*+)++"
_FLAT_LINES = re.compile(rf"{_FLAT_LINE}(?:\n{_FLAT_LINE}(?!.))*+(?!.)")
_NUMBER_LINE = (
    r"[ \t]*+(?:x ?[=:] ?)?-?[0-9]++"
    r"(?:(?:[ \t,;]++(?:[yzw] ?[=:] ?)?|: ++)-?[0-9]++)++[ \t,;]*+(?!.)"
)
_THOUSANDS = re.compile(r"(?:\s*+[0-9]{1,3}(?:,[0-9]{3})++)++")
_NUMBER_LINES = re.compile(rf"{_NUMBER_LINE}(?:\n{_NUMBER_LINE})++")
_INTEGER = re.compile(r"([-+]?[0-9]{1,3}(?:,[0-9]{3})++|[-+]?[0-9]{1,100000}+)(?:\.0{0,2})?")
_STRIP = 256


@dataclass(slots=True)
class Listing:
    """Cells by their coordinates, in the order that they were printed."""

    cells: Coordinates
    states: States | None = None  # where the text gives them
    is_x_first: bool = False  # a header has named the axes


class TableEntry(NamedTuple):
    """What one row of a table says."""

    cycle: int | None
    total: int | None
    cell: list[int] | None = None
    state: int | None = None


PrintedValue = Listing | States | list[TableEntry]


class ValueSpan(NamedTuple):
    """A value's place in the text: with its wrapper, such as `array(`, and without."""

    outer: slice
    inner: slice
    is_flat: bool  # rows or cells with no bracket around them all


class ValueSpans:
    """Finds the values in a text, which may run over many lines."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._is_balanced = True

    def first(self, start: int, end: int) -> ValueSpan | None:
        """The first value that starts in a line."""
        text = self._text
        if flat := _FLAT_LINES.match(text, start) or _NUMBER_LINES.match(text, start):
            return ValueSpan(slice(*flat.span()), slice(*flat.span()), True)
        if not (_BRACKET.search(text, start, end) and (opening := _START.search(text, start, end))):
            return None
        if opening["empty"]:
            return ValueSpan(slice(*opening.span()), slice(*opening.span("empty")), False)
        if not (stop := self._closing(opening.start("open"), end)):
            return None
        tail = _TAIL.match(text, stop)
        outer = slice(opening.start(), tail.end() if tail else stop)
        return ValueSpan(outer, slice(opening.start("open"), stop), False)

    def _closing(self, start: int, line_end: int) -> int | None:
        depth = 0
        end = len(self._text) if self._is_balanced else line_end
        for bracket in _BRACKET.finditer(self._text, start, end):
            depth += 1 if bracket[0] in "[({" else -1
            if not depth:
                return bracket.end()
        self._is_balanced = False  # so that no later line is searched to the end again
        return None


def parsed(text: str, is_flat: bool) -> Any:
    """The lists and dictionaries that a span spells, or None."""
    if not _BRACKET.search(text):
        rows = [list(map(whole, re.findall("-?[0-9]++", line))) for line in text.split("\n")]
        # "5,101" and "6,112" are cycles and totals, but "3,384" and "5,160" are thousands.
        counts_up = all(b[0] == a[0] + 1 for a, b in pairwise(rows))
        return rows if counts_up or not _THOUSANDS.fullmatch(text) else None
    with suppress(BadValueError):
        return literals.parse(Source(f"[{text}]" if is_flat else text, ""))
    return None


def value_of(
    value: Any, is_bare: bool, expected: Expectation, ambiguity: Ambiguity
) -> PrintedValue | None:
    """What a literal says. `is_bare` rows had no brackets. None if it is no cells or totals."""
    if value in ([], {}, [[]], [{}]):
        return Listing(np.empty((0, 2), np.int64))
    if isinstance(value, dict):
        return _from_keys(value, expected)
    if not isinstance(value, list):
        return None
    if all(isinstance(item, dict) and set(item) <= set("xyzw") for item in value):
        return _listing([list(item.values()) for item in value], expected)
    is_set = getattr(value, "opener", "[") == "{"
    array = None if is_bare or is_set else _array(value, expected)
    listing = _listing(value, expected)
    if listing is None:
        return array
    width, opener = listing.cells.shape[1], getattr(value[0], "opener", "[")
    if array is not None:
        is_likely = opener != "[" or (width == 2 and len(value) > 2)
        return listing if is_likely != ambiguity.is_unusual() else array
    rises = all(a[0] < b[0] for a, b in pairwise(value)) and listing.cells.min() >= 0
    if width == 2 and rises and len(value) > 1 and not is_set:
        is_likely = is_bare or expected.dimensions != 2
        if is_likely != ambiguity.is_unusual():
            return [TableEntry(int(cycle), int(total)) for cycle, total in value]
    return listing


def _array(value: Any, expected: Expectation) -> States | None:
    with suppress(BadValueError):
        array = literals.grid_in(value, "")
        return array if array.max() < expected.states else None
    return None


def _listing(rows: Any, expected: Expectation) -> Listing | None:
    """Distinct tuples of two, of one for each dimension, or of the puzzle's three or four."""
    with suppress(BadValueError):
        cells = literals.whole_numbers(rows, "")
        if cells.ndim != 2 or len(set(map(tuple, rows))) < len(rows):
            return None
        width = cells.shape[1]
        is_tuple = isinstance(rows[0], tuple) or getattr(rows[0], "opener", "[") != "["
        if width in (2, expected.dimensions) or (is_tuple and width in (3, 4)):
            return Listing(cells)
    return None


def _from_keys(pairs: dict[Any, Any], expected: Expectation) -> PrintedValue | None:
    """Cells with their states, or cycles with their totals."""
    if all(type(key) is int and key >= 0 and type(pairs[key]) is int for key in pairs):
        return [TableEntry(cycle, total) for cycle, total in pairs.items()]
    states = [state_of(value) for value in pairs.values()]
    if not all(isinstance(key, tuple) for key in pairs) or not all(
        state is not None and state < expected.states for state in states
    ):
        return None
    listing = _listing(list(pairs), expected)
    return listing and Listing(listing.cells, np.array(states, np.uint8))


class Columns(NamedTuple):
    """Where a table has its axes and states, or else its totals, and the cycle."""

    header: SheetHeader
    axes: list[int]
    cycle: int | None
    total: int | None
    state: int | None
    has_strangers: bool  # columns that are none of those, nor labels or settings

    @classmethod
    def of(cls, header: SheetHeader) -> "Columns | None":
        """None if this is no header of cells or of totals."""
        cycle, total, state, x, y = (
            next(iter(header.columns(kind)), None) for kind in ("cycle", "total", "state", "x", "y")
        )
        named = {axis: at for axis, at in [(0, x), (1, y), *header.axes()] if at is not None}
        axes = [named[axis] for axis in range(len(named)) if axis in named]
        total, state = (None, state) if axes else (total, None)
        known = {*axes, cycle, total, state, *header.columns("label", "setting")}
        has_strangers = not known >= set(range(len(header.cells)))
        is_prose = has_strangers and (header.separator is None or len(axes) == 1)
        if is_prose or len(axes) < len(named) or (not axes and None in (cycle, total)):
            return None
        return cls(header, axes, cycle, total, state, has_strangers)

    def entry(self, values: list[str], expected: Expectation) -> TableEntry | None:
        width = len(self.header.cells)
        if self.header.separator is None and len(values) == width + 1:
            values = values[1:]  # the index that pandas prints
        wanted = [at for at in (*self.axes, self.total, self.cycle) if at is not None]
        if any(values[width:]) or len(values) <= max(*wanted, self.state or 0):
            return None
        found = [_INTEGER.fullmatch(values[at]) for at in wanted]
        numbers = [whole(number[1].replace(",", "")) for number in found if number]
        state = None if self.state is None else state_of(values[self.state])
        if len(numbers) < len(found) or (self.state is not None and state is None):
            return None
        cycle = None if self.cycle is None else numbers.pop()
        if (cycle or 0) < 0 or (state or 0) >= expected.states:
            return None
        return (
            TableEntry(cycle, None, numbers, state) if self.axes else TableEntry(cycle, numbers[0])
        )


class Order(Enum):
    """How a program orders a cell's coordinates, or an array's indices."""

    USUAL = auto()  # (x, y, z, w), but array[w][z][y][x]
    ROW_FIRST = auto()  # (y, x, z, w), and array[y][x][z][w]
    REVERSED = auto()  # (w, z, y, x), but array[x][y][z][w]
    LAYER_FIRST = auto()  # (z, w, x, y), for coordinates only
    LAYER_AND_ROW = auto()  # (z, w, y, x), and array[z][w][y][x]

    def places(self, width: int) -> list[int]:
        """Where x, y, z and so on stand in a printed tuple."""
        axes = list(range(width))
        match self:
            case Order.USUAL:
                return axes
            case Order.ROW_FIRST:
                return axes[:2][::-1] + axes[2:]
            case Order.REVERSED:
                return axes[::-1]
            case Order.LAYER_FIRST:
                return axes[-2:] + axes[:-2]
            case Order.LAYER_AND_ROW:
                return axes[-2:][::-1] + axes[:-2]

    def array(self, array: States) -> States:
        """The array as `[..., z, y, x]`. Its layers are never transposed in place."""
        swapped = {Order.USUAL: Order.REVERSED, Order.REVERSED: Order.USUAL}
        order = Order.REVERSED if self is Order.LAYER_FIRST else swapped.get(self, self)
        return array.transpose(order.places(array.ndim)[::-1])


def listed_rows(listing: Listing, order: Order, line: int) -> Iterator[tuple[Cell, PrintedRow]]:
    """Each layer with one short stretch of a row, so that far-apart cells take no room."""
    cells = listing.cells
    states = np.ones(len(cells), np.uint8) if listing.states is None else listing.states
    if not listing.is_x_first:
        cells = cells[:, order.places(cells.shape[1])]
    if cells.shape[1] == 1:
        cells = np.hstack([cells, 0 * cells])
    cells, states = cells[states > 0], states[states > 0]
    if not len(cells):
        return
    ordered = np.lexsort(cells.T)
    cells, states = cells[ordered], states[ordered]
    strips = (cells[:, 0] + _STRIP // 2) // _STRIP
    is_new = (strips[1:] != strips[:-1]) | (cells[1:, 1:] != cells[:-1, 1:]).any(axis=1)
    starts = [0, *(np.flatnonzero(is_new) + 1).tolist()]
    strip_of = np.append(0, np.cumsum(is_new))
    columns = (cells[:, 0] - cells[starts, 0][strip_of]).astype(np.int64)
    edges = np.append(0, np.cumsum(np.maximum.reduceat(columns, starts) + 1))
    painted = np.zeros(edges[-1], np.uint8)  # all the strips, end to end
    painted[edges[strip_of] + columns] = states
    marks = painted.tobytes()
    for first, (start, stop) in zip(cells[starts].tolist(), pairwise(edges.tolist()), strict=True):
        yield tuple(first[2:]), PrintedRow(marks[start:stop], first[0], first[1], line)
