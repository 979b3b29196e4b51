"""Cells as a language prints them: sets and lists of tuples, dictionaries, nested lists."""

import re
from typing import NamedTuple

import numpy as np

from ...._base.errors import BadValueError
from ...._cells import Coordinates, States
from ...._formats.printout.parser import whole
from ...._text.literals import nested_array
from ...._text.marks import DEAD_MARKS, LIVE_MARKS
from .claims import DEAD_WORDS, LIVE_WORDS, Question, Style, Way

_WRAPPER = r"(?:\b[\w.]{1,30}\((?:<[^>]{0,60}>, ?)?)?"
# Where a value starts among words: at a bracket in a bracket, or one that is empty or ends a line.
_START = re.compile(
    rf"{_WRAPPER}(?!{{\s*+['\"])(?P<open>[\[{{(])"
    rf"(?=[ \t]*+(?:[\[(\]}}'\"]|[A-Za-z][\w.]{{0,40}}+[(\[]|$))"
    r"|\b(?:frozen)?set(?P<empty>\(\))"
)
_FLAT = re.compile(rf"[ \t]*+(?:{_WRAPPER}[\[({{][^\[\](){{}}:]*+[\])}}]\)?[ \t,;]*+)++")
_TAIL = re.compile(r"(?:,\s*+(?:dtype|shape)=(?:\([^)]*+\)|[^,)]*+))*+\)?[,;]?")
_BRACKET = re.compile(r"[\[\](){}]")
_SCALAR = re.compile(r"\b(?:np|numpy)\.\w++\(([^()]*+)\)")
_NAMES = re.compile(r"\b[A-Za-z_][\w.]*+(?=[(\[])|\b[a-z]{1,3} ?= ?")
_INTEGER = r"[-+]?[0-9]{1,100000}+(?:\.0*+)?"
_TUPLE = re.compile(
    rf"[\s,;]*+[(\[]\s*+({_INTEGER}(?:(?:\s*+,\s*+|\s++){_INTEGER})*+),?\s*+[)\]]"
    r"(?:\s*+[:=]\s*+['\"]?([^\s,'\"}]++)['\"]?)?"
)


class Listing(NamedTuple):
    """Cells by their coordinates, in the order that they were printed."""

    width: int
    numbers: list[int]  # all the coordinates, cell after cell
    states: bytearray | None  # where the text gives them
    is_x_first: bool = False  # a header has named the axes

    def coordinates(self) -> Coordinates:
        try:
            return np.array(self.numbers, np.int64).reshape(-1, max(1, self.width))
        except OverflowError:
            return np.array(self.numbers, object).reshape(-1, self.width)

    def absorbs(self, other: "Listing") -> bool:
        """Add more cells of the same kind."""
        if (self.width, self.states is None) != (other.width, other.states is None):
            return False
        self.numbers.extend(other.numbers)
        if self.states is not None and other.states is not None:
            self.states.extend(other.states)
        return True


class Span(NamedTuple):
    """A value's place in the text: with its wrapper, such as `array(`, and without."""

    outer: slice
    inner: slice
    is_flat: bool


class Spans:
    """Finds the values in a text, which may run over many lines."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._is_balanced = True

    def first(self, start: int, end: int) -> Span | None:
        """The first value that starts in a line."""
        if not _BRACKET.search(self._text, start, end):
            return None
        if opening := _START.search(self._text, start, end):
            if opening["empty"]:
                return Span(slice(*opening.span()), slice(*opening.span("empty")), False)
            if stop := self._closing(opening.start("open"), end):
                tail = _TAIL.match(self._text, stop)
                outer = slice(opening.start(), tail.end() if tail else stop)
                return Span(outer, slice(opening.start("open"), stop), False)
        elif _FLAT.fullmatch(self._text, start, end):
            return Span(slice(start, end), slice(start, end), True)
        return None

    def _closing(self, start: int, line_end: int) -> int | None:
        depth = 0
        end = len(self._text) if self._is_balanced else line_end
        for bracket in _BRACKET.finditer(self._text, start, end):
            depth += 1 if bracket[0] in "[({" else -1
            if not depth:
                return bracket.end()
        self._is_balanced = False  # so that no later line is searched to the end again
        return None


def value_of(text: str, is_flat: bool, question: Question, style: Style) -> Listing | States | None:
    """Round brackets suggest coordinates and square ones rows, where the numbers allow both."""
    text = without_types(text).strip(" \t,;")
    if is_flat:
        text = re.sub(r"^[\w.]+\((\[.*\])\)$", r"\1", text)
        if re.search("=.*=|=[^,]*$", text[:200]) and not re.search(
            r"\b(?:x|row|r|i) ?=", text[:200]
        ):
            return None  # such as (z=0, w=1)
    if not text.strip("[](){} \n"):
        return Listing(0, [], None)
    inner = text if is_flat else text[1:-1]
    is_square = inner.lstrip()[:1] == "[" and text[0] != "{"
    array = None if text[0] == "{" else _array(text, question)
    listing = _listing(inner, question, array is None)
    if listing is None or array is None:
        return array if listing is None else listing
    return array if is_square != style.takes(Way.OTHER_BRACKETS) else listing


def without_types(text: str) -> str:
    """NumPy prints 5 as `np.int64(5)`."""
    return _SCALAR.sub(r"\1", text)


def _array(text: str, question: Question) -> States | None:
    try:
        array = nested_array(text, question.origin)
    except BadValueError:
        return None
    return array if array.size and array.max() < question.states else None


def _listing(text: str, question: Question, may_be_any_width: bool) -> Listing | None:
    text = _NAMES.sub("", text).rstrip(" \t\n,;")
    numbers: list[int] = []
    states = bytearray()
    width = at = count = 0
    while at < len(text):
        if not (cell := _TUPLE.match(text, at)):
            return None
        values = [whole(value.partition(".")[0]) for value in cell[1].replace(",", " ").split()]
        width, at, count = width or len(values), cell.end(), count + 1
        fits = width in (2, question.dimensions) or (
            may_be_any_width and width > 2 and "(" in cell[0]
        )
        if len(values) != width or not fits:
            return None
        numbers += values
        if cell[2] is not None:
            if (state := state_of(cell[2], question.states)) is None:
                return None
            states.append(state)
    return Listing(width, numbers, states or None) if len(states) in (0, count) else None


def state_of(word: str, states: int) -> int | None:
    if re.fullmatch("[0-9]{1,3}", word):
        return int(word) if int(word) < states else None
    if word.lower() in (*LIVE_WORDS, *LIVE_MARKS):
        return 1
    return 0 if word.lower() in (*DEAD_WORDS, *DEAD_MARKS) else None
