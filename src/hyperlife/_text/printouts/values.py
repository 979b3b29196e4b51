"""Cells and totals as a language prints them: arrays, coordinates, and the rows of a table."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, pairwise
from typing import Any

from ..._base.errors import BadValueError
from ..._base.text import quoted
from ..._cells import States
from ..._space import Cell
from .. import literals, state_of, vocabulary
from ..lines import Source, line_error, whole
from ..sheets import SEPARATORS, SheetHeader, header_in, values_of
from .claims import Expectation, PrintedRow, Unread, Wording
from .phrases import Number, Phrase, Role, phrase_of
from .rows import Picture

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
# A number such as 0010 is a row of cells.
_NUMBER_LINE = (
    r"[ \t]*+(?:x ?[=:] ?)?-?[0-9]++"
    r"(?:(?:[ \t,;]++(?:[yzw] ?[=:] ?)?|: ++)-?(?!0[01]{3})[0-9]++)++[ \t,;]*+(?!.)"
)
_THOUSANDS = re.compile(r"(?:\s*+[0-9]{1,3}(?:,[0-9]{3})++)++")
_NUMBER_LINES = re.compile(rf"{_NUMBER_LINE}(?:\n{_NUMBER_LINE})++")
_INTEGER = re.compile(r"([-+]?[0-9]{1,3}(?:,[0-9]{3})++|[-+]?[0-9]{1,100000}+)(?:\.0{0,2})?")


@dataclass(slots=True)
class Listing:
    """The state of each cell, by its coordinates in the order that they were printed."""

    line: int
    cells: dict[Cell, int]
    has_states: bool = False  # the text gives them
    is_x_first: bool = False  # a header has named the axes
    is_whole: bool = False  # one pair of brackets holds it all

    @property
    def width(self) -> int:
        return len(next(iter(self.cells), (0, 0)))


@dataclass(slots=True)
class DeepArray:
    """An array of three axes or more."""

    line: int
    array: States


ValueItems = list[Picture | DeepArray | Listing | Phrase | Unread]


class ValueReader:
    """Finds and reads the values in a text, which may run over many lines."""

    def __init__(self, text: str, expected: Expectation) -> None:
        self._text, self._expected = text, expected
        self._lines = range(0)  # of the value that is being read
        # So that no stretch of the text is searched again for each of its lines:
        self._is_balanced = True
        self._read_from = 0

    def read(self, start: int, end: int, line: int) -> tuple[ValueItems, int] | None:
        """The first value that starts in a line, with any label, and where it ends."""
        text = self._text
        if start < self._read_from or self._expected.is_plain:
            return None
        if flat := _FLAT_LINES.match(text, start) or _NUMBER_LINES.match(text, start):
            self._lines, self._read_from = range(line, line + flat[0].count("\n") + 1), flat.end()
            return (items, flat.end()) if (items := self._flat_items(flat[0])) else None
        if not (_BRACKET.search(text, start, end) and (opening := _START.search(text, start, end))):
            return None
        first = opening.start("open" if opening["open"] else "empty")
        if not (stop := self._closing(first, end)):
            return None
        self._lines = range(line, line + text.count("\n", first, stop) + 1)
        label = phrase_of(line, text[start : opening.start()])
        found = self._labelled_items(label, text[first:stop], text[start : start + 200])
        tail = _TAIL.match(text, stop)
        return None if found is None else (found, tail.end() if tail else stop)

    def _closing(self, start: int, line_end: int) -> int | None:
        depth = 0
        end = len(self._text) if self._is_balanced else line_end
        for bracket in _BRACKET.finditer(self._text, start, end):
            depth += 1 if bracket[0] in "[({" else -1
            if not depth:
                return bracket.end()
        self._is_balanced = False
        return None

    def _flat_items(self, text: str) -> ValueItems:
        """Rows or cells with no bracket around them all. One alone may be totals, or a shape."""
        if _BRACKET.search(text):
            items = self._items(_parsed(f"[{text}]"), is_whole=False)
        else:
            rows = [list(map(whole, re.findall("-?[0-9]++", line))) for line in text.split("\n")]
            # "5,101" and "6,112" are cycles and totals, but "3,384" and "5,160" are thousands.
            if _THOUSANDS.fullmatch(text) and any(b[0] != a[0] + 1 for a, b in pairwise(rows)):
                return []
            items = self._items(rows, is_whole=False, is_bare=True)
        return [] if items and isinstance(items[0], Listing) and len(items[0].cells) == 1 else items

    def _labelled_items(self, label: Phrase, text: str, whole_line: str) -> ValueItems | None:
        value = _parsed(text)
        if isinstance(value, dict) and all(isinstance(key, str) for key in value):
            return self._object_items(value, text)
        items = self._items(value)
        if not items or (label.names_other_data and not label.having(Role.LAYER)):
            is_data = re.search(r"[0-9#]|True", text) and "error" not in label.shape
            return [Unread.cells(label.line, whole_line)] if is_data else None
        label.is_silent = True
        return [label, *items] if label.text else items

    def _object_items(self, fields: dict[str, Any], text: str) -> ValueItems:
        """JSON such as `run --json` prints, which may also hold the cells."""
        header, values = SheetHeader(self._lines[0], ",", list(fields)), list(fields.values())
        items: ValueItems = []
        read = set(header.columns("label", "setting"))
        for at in header.columns("cycle") + header.columns("total", "cells"):
            if type(value := values[at]) is int and value >= 0:
                items.append(phrase_of(header.line, f"{header.cells[at]}: {value}"))
                read.add(at)
            elif cells := self._items(value):
                items += cells
                read.add(at)
        if len(read) < len(values):
            items.append(Unread(header.line, text[:200].partition("\n")[0]))
        return items

    def _items(self, value: Any, is_whole: bool = True, is_bare: bool = False) -> ValueItems:
        """What a value says, if it is cells or totals. `is_bare` rows had no brackets."""
        expected = self._expected
        if value in ([], {}, [[]], [{}]):
            return [Listing(self._lines[0], {}, is_whole=is_whole)]
        if isinstance(value, dict):
            return self._keyed_items(value)
        if not isinstance(value, list):
            return []
        if all(isinstance(item, dict) and set(item) <= set("xyzw") for item in value):
            listing = self._listing([list(item.values()) for item in value], is_whole)
            return [listing] if listing else []
        is_set = _opener(value) == "{"
        array = [] if is_bare or is_set else self._array_items(value, is_whole)
        if not (listing := self._listing(value, is_whole)):
            return array
        if array:
            is_likely = _opener(value[0]) != "[" or (listing.width == 2 and len(value) > 2)
            return [listing] if is_likely != expected.takes_unusual() else array
        rises = all(a[0] < b[0] for a, b in pairwise(value)) and min(map(min, value)) >= 0
        if listing.width == 2 and rises and len(value) > 1 and not is_set:
            is_likely = is_bare or expected.dimensions != 2
            if is_likely != expected.takes_unusual():
                return self._totals({cell[0]: cell[1] for cell in listing.cells})
        return [listing]

    def _keyed_items(self, pairs: dict[Any, Any]) -> ValueItems:
        """Cells with their states, or cycles with their totals."""
        if all(type(key) is int and key >= 0 and type(pairs[key]) is int for key in pairs):
            return self._totals(pairs)
        states = [_state(value, self._expected) for value in pairs.values()]
        listing = self._listing(list(pairs), is_whole=True)
        if not listing or None in states:
            return []
        cells = {cell: state or 0 for cell, state in zip(listing.cells, states, strict=True)}
        return [Listing(listing.line, cells, has_states=True, is_whole=True)]

    def _listing(self, rows: list[Any], is_whole: bool) -> Listing | None:
        """Distinct tuples of two, of one for each dimension, or of the puzzle's three or four."""
        with suppress(BadValueError):
            numbers = literals.whole_numbers(rows, "")
            is_tuple = isinstance(rows[0], tuple) or _opener(rows[0]) != "["
            widths = (2, self._expected.dimensions, *((3, 4) if is_tuple else ()))
            if numbers.ndim == 2 and numbers.shape[1] in widths:
                cells = dict.fromkeys(map(tuple, numbers.tolist()), 1)
                if len(cells) == len(rows):
                    return Listing(self._lines[0], cells, is_whole=is_whole)
        return None

    def _array_items(self, value: list[Any], is_whole: bool) -> ValueItems:
        try:
            array = literals.grid_in(value, "")
        except BadValueError:
            return []
        if array.max() >= self._expected.states:
            return []
        if array.ndim > 2:
            return [DeepArray(self._lines[0], array)]
        grid = array.reshape(-1, array.shape[-1])
        is_row = array.ndim == 1 or (len(grid) == 1 and not is_whole)
        rows = rows_of(grid, self._line_numbers(len(grid)))
        return [Picture(self._lines[0], rows, is_whole=not is_row)]

    def _totals(self, totals: dict[int, int]) -> ValueItems:
        pairs = zip(self._line_numbers(len(totals)), totals.items(), strict=False)
        return [_total_phrase(line, cycle, total, Wording.NONE) for line, (cycle, total) in pairs]

    def _line_numbers(self, entries: int) -> Iterator[int]:
        """Each entry has its own line only if there are as many lines as entries."""
        return count(self._lines[0], int(len(self._lines) == entries))


def rows_of(grid: States, lines: Iterator[int]) -> list[PrintedRow]:
    return [PrintedRow(row.tobytes(), None, None, next(lines)) for row in grid]


def _parsed(text: str) -> Any:
    """The lists and dictionaries that a text spells, or None."""
    with suppress(BadValueError):
        return literals.parse(Source(text, ""))
    return None


def _opener(value: Any) -> str:
    return getattr(value, "opener", "[")


def _state(value: object, expected: Expectation) -> int | None:
    state = state_of(value)
    return state if state is not None and state < expected.states else None


def _total_phrase(line: int, cycle: int, total: int, wording: Wording) -> Phrase:
    heading = Number(cycle, Role.CYCLE, is_inferred=wording is Wording.NONE)
    numbers = [heading, Number(total, Role.TOTAL, wording=wording)]
    return Phrase(line, f"{cycle}: {total}", numbers, "cycle # #")


class PrintedTable:
    """The rows under a header: cells with their states, or else totals, and their cycles."""

    def __init__(self, header: SheetHeader, expected: Expectation) -> None:
        self._header, self._expected = header, expected
        cycle, total, state, x, y = (
            next(iter(header.columns(kind)), None) for kind in ("cycle", "total", "state", "x", "y")
        )
        named = {axis: at for axis, at in [(0, x), (1, y), *header.axes()] if at is not None}
        self._axes = axes = [named[axis] for axis in range(len(named)) if axis in named]
        self._cycle = cycle
        self._total = None if axes else total
        self._state = state if axes else None
        known = {*axes, cycle, self._total, self._state, *header.columns("label", "setting")}
        self._has_strangers = not known >= set(range(len(header.cells)))
        is_prose = self._has_strangers and (header.separator is None or len(axes) == 1)
        is_complete = len(axes) == len(named) and (bool(axes) or None not in (cycle, total))
        self._fits = is_complete and not is_prose
        self._open: dict[int | None, Listing] = {}  # by its cycle, the one that rows are added to

    @classmethod
    def under(cls, text: str, line: int, expected: Expectation) -> "PrintedTable | None":
        """None if the line is no header of cells or of totals."""
        if expected.is_plain or len(text) > 10**5 or re.search(r"[=:]|\b[0-9]", text):
            return None
        words = "|".join(vocabulary("columns", kind).pattern for kind in ("x", "cycle"))
        if not re.search(rf"(?i)\b(?:{words})\b", text):
            return None
        header = header_in(text, line, lambda row: cls(row, expected)._fits, (*SEPARATORS, None))
        return header and cls(header, expected)

    def header_items(self, text: str) -> ValueItems:
        line, items = self._header.line, ValueItems()
        if self._has_strangers:
            items.append(
                Unread.cells(line, text) if self._axes else Unread(line, text.strip()[:200])
            )
        if self._axes and self._cycle is None:
            items.append(Listing(line, {}))
        return items

    def row_items(self, text: str, line: int) -> ValueItems | None:
        """None if the line is no part of the table."""
        values = values_of(text, self._header.separator)
        if (items := self._entry(values, line)) is not None:
            return items
        self._open = {}
        is_worded = re.match(r"\W*+[^\W\d]{2,}+[ :=]++[^,;\t]*+$", text)
        if len(values) < len(self._header.cells) or is_worded or not re.search("[0-9]", text):
            return None if text.strip("-:=+| ") else []
        if self._total is not None and not re.match("[0-9]", total := values[self._total]):
            problem = f"{quoted(total)} is not a whole number in digits."
            raise line_error(self._expected.origin, line, problem)
        return [Unread.cells(line, text)]

    def _entry(self, values: list[str], line: int) -> ValueItems | None:
        width = len(self._header.cells)
        if self._header.separator is None and len(values) == width + 1:
            values = values[1:]  # the index that pandas prints
        wanted = [at for at in (*self._axes, self._total, self._cycle) if at is not None]
        if any(values[width:]) or len(values) <= max(*wanted, self._state or 0):
            return None
        found = [_INTEGER.fullmatch(values[at]) for at in wanted]
        numbers = [whole(number[1].replace(",", "")) for number in found if number]
        state = 1 if self._state is None else _state(values[self._state], self._expected)
        if len(numbers) < len(found) or state is None:
            return None
        cycle = None if self._cycle is None else numbers.pop()
        if (cycle or 0) < 0:
            return None
        if not self._axes:
            return [_total_phrase(line, cycle or 0, numbers[0], Wording.PLAIN)]
        items: ValueItems = []
        if cycle not in self._open:
            self._open = {cycle: Listing(line, {}, self._state is not None, is_x_first=True)}
            if cycle is not None:
                items.append(Phrase(line, f"cycle {cycle}", [Number(cycle, Role.CYCLE)], "cycle #"))
            items.append(self._open[cycle])
        self._open[cycle].cells[tuple(numbers)] = state
        return items
