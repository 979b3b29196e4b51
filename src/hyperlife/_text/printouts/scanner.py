"""A text as a list of items: pictures, arrays, listed cells, phrases, settings and unread lines."""

import re
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from ..._base.machine import Memory
from ..._base.text import quoted
from ..._cells import States
from ..._cells.base import narrowed
from ..._space import EDGES
from ..lines import is_prose, line_error
from ..sheets import SEPARATORS, SheetHeader, header_in, values_of
from ..words import ADVICE, vocabulary
from . import own
from .claims import Ambiguity, Expectation, PrintedRow, Unread, Wording
from .phrases import Number, Phrase, Role, own_place, phrase_of
from .rows import RowReader, ScannedRow, with_words_as_marks
from .values import (
    Columns,
    Listing,
    PrintedValue,
    TableEntry,
    ValueSpan,
    ValueSpans,
    parsed,
    value_of,
)

_BYTES_A_LINE = 400
_LONGEST_TOTAL = 4  # digits; a longer line of 0 and 1 is a row
_SIDE = "(?:[0-9]{1,100000}+|inf)"
_SETTINGS = {
    "version": rf"{own.VERSION_WORDS} (?P<number>[0-9]{{1,9}})",
    "rule": r"rule: *(?P<text>\S+)",
    "board": rf"board: *(?P<size>{_SIDE}(?:x{_SIDE})*+), *(?P<edges>{'|'.join(EDGES[1:])}) edges"
    r"(?:, (?P<twist>[xy]) reversed)?(?:, (?P<shifted>[xy]) shifted (?P<shift>[-+]?[0-9]++))?",
    "background": own.BACKGROUND_WORDS,
    "key": "|".join(f"(?P<key{width}>{re.escape(key)})" for width, key in own.KEYS.items()),
    "dimensions": r"dimensions: *(?P<count>[0-9]{1,9})",
    "summary": rf"{own.SUMMARY_WORDS}.*|{own.SUMMARY_ADVICE}",
}
_SETTING = re.compile(
    "|".join(f"(?P<{k}>{entry})" for k, entry in _SETTINGS.items()), re.IGNORECASE
)
_OWN_ROWS = re.compile(r"(?: ++-?[0-9]{1,18}+ [.#]++\n){2,999}+")
_OWN_MARKS = bytes.maketrans(b".#", b"\0\1")
_SECOND_PART = re.compile(r"(?i)(?<=[0-9])[,;| \t]++(?=p(?:art)? ?(?:2|two|b) ?[:=])")

# Text that was pasted from a web page has spaces for its line breaks.
_MARKS = r"[.#*]++(?!\S)"
_RUN_TOGETHER = re.compile(
    rf"(?<!\S)(?:(?=[.#]*?(?:\.#|#\.)){_MARKS}|(?:z ?= ?-?[0-9]++|cycles?:?|[.#*]++)\s++{_MARKS})"
)
_PASTED_ROW = rf"(?:-?[0-9]++\s++)?{_MARKS}"
_PASTED_RULER = rf"0(?=\s++{_PASTED_ROW})"
_PASTED_WORD = r"(?:(?:\S*[:=]|cycle|generation|gen|step|round|layer|version)\s++(?=-?[0-9]))?\S++"
_PASTED_OPENING = r"after|starting|before|time|total|rule:|board:|dimensions:|x=|(?<!, )z ?="
_PASTED_ENTRY = re.compile(
    rf"{_PASTED_ROW}|(?P<ruler>{_PASTED_RULER})|{_PASTED_WORD}"
    rf"(?:\s++(?!{_PASTED_ROW}|{_PASTED_RULER}|{_PASTED_OPENING}){_PASTED_WORD})*+",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Picture:
    """Rows on consecutive lines, all starting in one column."""

    line: int
    gap: int  # the blank lines above it
    rows: list[PrintedRow]
    column: int = 0
    is_spaced: bool = False
    is_whole: bool = False  # an array: no row of it stands elsewhere


@dataclass(slots=True)
class DeepArray:
    """An array of three axes or more."""

    line: int
    array: States


@dataclass(slots=True)
class Listed:
    line: int
    listing: Listing
    is_whole: bool  # one pair of brackets holds it all


@dataclass(slots=True)
class Setting:
    """A line of our own printouts. `lost ruler` is a 0 that no longer stands above its column."""

    line: int
    kind: str
    match: re.Match[str]


CellItem = Picture | DeepArray | Listed
Item = CellItem | Phrase | Setting | Unread


def scan(text: str, expected: Expectation, ambiguity: Ambiguity) -> list[Item]:
    Memory().require(4 * len(text) + _BYTES_A_LINE * text.count("\n"), "Reading the printout")
    text = text.replace("…", "...").replace("−", "-")  # a word processor's doing
    if not expected.is_plain:
        text = with_words_as_marks(re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text))
    return _Scanner(text, expected, ambiguity).scanned()


class _Scanner:
    def __init__(self, text: str, expected: Expectation, ambiguity: Ambiguity) -> None:
        self._text, self._expected, self._ambiguity = text, expected, ambiguity
        self._items: list[Item] = []
        self._rows = RowReader(text, expected, ambiguity)
        self._spans = ValueSpans(text)
        self._columns: Columns | None = None  # of the table that is being read
        self._entries: list[tuple[int, TableEntry]] = []  # its rows so far, each with its line
        self._key = 0  # under the key of our own printouts, the characters to a cell
        self._line, self._gap = 1, 0
        self._last_pasted = -1
        self._values_from = 0  # lines that together are no value are read one by one

    def scanned(self) -> list[Item]:
        text, at = self._text, 0
        while at < len(text):
            end = text.find("\n", at)
            reached = self._take(at, len(text) if end < 0 else end)
            reached += text[reached : reached + 1] == "\n"
            self._line += text.count("\n", at, reached) if reached != end + 1 else 1
            at = reached
        self._end_entries()
        pictures = [item for item in self._items if isinstance(item, Picture)]
        rows = (row.states for picture in pictures for row in picture.rows)
        widths = {len(row) for row in rows if 0 < row.count(0) < len(row)}  # of rows of both marks
        if not widths:
            self._check_dead_cells_are_drawn(pictures)
        elif not self._expected.is_plain:
            for picture in pictures:
                _drop_ornaments(picture, widths)
        return [item for item in self._items if not isinstance(item, Picture) or item.rows]

    def _take(self, start: int, end: int) -> int:
        """Read from a line, or the rest of one, and return where that ended."""
        line = self._text[start:end]
        if not line.strip(' \t,;"]}'):
            self._gap += start == 0 or self._text[start - 1] == "\n"
            return end
        if place := not self._columns and own_place(self._line, line):
            self._items.append(place)
        elif rows := self._own_rows(start):
            self._items.append(Picture(self._line, self._gap, rows[0]))
            end = rows[1]
        elif not (self._takes_table_row(line) or self._takes_row(line)):
            may_be_value = start >= self._values_from and not self._expected.is_plain
            span = self._spans.first(start, end) if may_be_value else None
            if span and self._takes_value(start, span):
                end = span.outer.stop
            elif not (self._takes_header(line) or self._takes_pasted(line)):
                for words in [line] if self._expected.is_plain else _SECOND_PART.split(line):
                    self._take_words(words)
        self._gap = 0
        return end

    def _own_rows(self, start: int) -> tuple[list[PrintedRow], int] | None:
        """The quick way through our own printouts: the rows under `x=`, and where they end."""
        above = self._items[-1] if self._items else None
        is_ours = isinstance(above, Phrase) and above.shape == "x # " and not self._key
        if not (is_ours and (run := _OWN_ROWS.match(self._text, start))):
            return None
        self._rows.check_one_live_mark(run[0], self._line)
        words = run[0].encode().translate(_OWN_MARKS).split()
        numbered = enumerate(zip(words[::2], words[1::2], strict=True), self._line)
        return [PrintedRow(row, None, int(y), line) for line, (y, row) in numbered], run.end() - 1

    def _takes_row(self, line: str) -> bool:
        if self._key:
            marked = self._rows.keyed_row(line, self._line, self._key)
        else:
            marked = self._rows.row(line, self._line)
        if marked is None or (self._rows.are_digits and self._is_total(line, marked)):
            return False
        self._add_row(marked)
        return True

    def _add_row(self, marked: ScannedRow) -> None:
        row = PrintedRow(marked.states, None, marked.y, self._line)
        above = self._items[-1] if self._items else None
        if (
            isinstance(above, Picture)
            and not (self._gap or above.is_whole)
            and (above.column, above.is_spaced) == (marked.column, marked.is_spaced)
        ):
            above.rows.append(row)
        else:
            self._items.append(Picture(self._line, self._gap, [row], *marked[2:]))

    def _is_total(self, line: str, row: ScannedRow) -> bool:
        """Under rows of 0 and 1, a number such as 11 that is not as wide as they are."""
        above = self._items[-1] if self._items else None
        return (
            isinstance(above, Picture)
            and line.strip().isdigit()
            and (len(row.states) == 1 or line.strip()[0] != "0")
            and (len(row.states) != len(above.rows[-1].states) or above.is_spaced != row.is_spaced)
            and (len(above.rows) > 1 or above.is_spaced)
            and len(row.states) <= _LONGEST_TOTAL
            and not self._gap
        )

    def _takes_pasted(self, line: str) -> bool:
        if not _RUN_TOGETHER.search(line) or re.match(r"\s*+#++ ++\w|.*[\[{]", line):
            return False
        has_words = re.search(r"[^\s.#*0-9-]", line)
        if not has_words and self._last_pasted == self._line - 1:
            problem = "this line holds several rows. Give each its own line."
            self._items.append(Unread(self._line, line.strip()[:200], True, problem))
        self._last_pasted = -1 if has_words else self._line
        for entry in _PASTED_ENTRY.finditer(line):
            if entry["ruler"]:
                self._items.append(Setting(self._line, "lost ruler", entry))
            elif not self._takes_row(" ".join(entry[0].split())):
                self._take_words(entry[0])
            self._gap = 0
        return True

    def _take_words(self, line: str) -> None:
        words = line.strip()
        if setting := _SETTING.fullmatch(words):
            self._items.append(Setting(self._line, setting.lastgroup or "", setting))
            if setting["key"]:
                self._key = 1 if setting["key1"] else 2
            return
        phrase, words = phrase_of(self._line, line), words[:200]
        is_placed = phrase.having(Role.CYCLE, Role.LAYER, Role.COLUMN) or phrase.is_silent
        if phrase.having(Role.TOTAL, Role.CYCLE):
            self._key = 0
        if is_placed and not re.search(r"[.#]#\.|\.#[.#]", words):
            self._items.append(phrase)
        elif problem := _slip_in_row(words):
            self._items.append(Unread(self._line, words, True, problem))
        elif self._is_under_another_bar(words) or (
            not phrase.having(Role.TOTAL) and _looks_like_cells(words)
        ):
            self._items.append(Unread.cells(self._line, words))
        else:
            self._items.append(phrase)

    def _is_under_another_bar(self, words: str) -> bool:
        """One line of dashes or pluses is an ornament, but two unlike ones of a width are rows."""
        above = self._items[-1] if self._items and not self._gap else None
        if not isinstance(above, Phrase | Unread) or above.text == words:
            return False
        return len(above.text) == len(words) and not (above.text + words).strip("-+=~_/<> ")

    def _takes_value(self, start: int, span: ValueSpan) -> bool:
        text = self._text[span.inner]
        literal = parsed(text, span.is_flat)
        if isinstance(literal, dict) and all(isinstance(key, str) for key in literal):
            return self._takes_object(literal, text)
        is_bare = span.is_flat and not re.search(r"[\[({]", text)
        value = value_of(literal, is_bare, self._expected, self._ambiguity)
        if span.is_flat and (
            value is None or (isinstance(value, Listing) and len(value.cells) == 1)
        ):
            self._values_from = span.outer.stop
            return False  # a list of totals, or an array's shape
        label = phrase_of(self._line, self._text[start : span.outer.start])
        if value is None or (label.names_other_data and not label.having(Role.LAYER)):
            if not re.search(r"[0-9#]|True", text) or "error" in label.shape:
                return False
            self._items.append(Unread.cells(self._line, self._text[start : start + 200]))
            return True
        if label.text:
            label.is_silent = True
            self._items.append(label)
        self._add_value(value, span.is_flat, text.count("\n") + 1)
        return True

    def _add_value(self, value: PrintedValue, is_flat: bool, lines: int) -> None:
        if isinstance(value, Listing):
            self._items.append(Listed(self._line, value, is_whole=not is_flat))
        elif isinstance(value, list):
            step = int(lines == len(value))
            self._entries += [(self._line + step * at, entry) for at, entry in enumerate(value)]
            self._end_entries()
        elif value.ndim > 2:
            self._items.append(DeepArray(self._line, value))
        elif value.ndim == 1 or (is_flat and len(value) == 1):
            self._add_row(ScannedRow(value.tobytes(), None, 0, False))
        else:
            rows = rows_of(value, self._line, lines)
            self._items.append(Picture(self._line, max(1, self._gap), rows, is_whole=True))

    def _takes_object(self, fields: dict[str, Any], text: str) -> bool:
        """JSON such as `run --json` prints, which may also hold the cells."""
        header, values = SheetHeader(self._line, ",", list(fields)), list(fields.values())
        idle = header.columns("label", "setting")
        unread = [at for at in range(len(values)) if at not in idle]
        for at in header.columns("cycle") + header.columns("total", "cells"):
            if type(value := values[at]) is int and value >= 0:
                self._items.append(phrase_of(self._line, f"{header.cells[at]}: {value}"))
            elif (cells := value_of(value, False, self._expected, self._ambiguity)) is not None:
                self._add_value(cells, False, 1)
            else:
                continue
            unread.remove(at)
        if unread:
            self._items.append(Unread(self._line, text[:200].partition("\n")[0]))
        return True

    def _takes_header(self, line: str) -> bool:
        if self._expected.is_plain or len(line) > 10**5 or re.search(r"[=:]|\b[0-9]", line):
            return False
        if not any(
            re.search(rf"(?i)\b{vocabulary('columns', k).pattern}\b", line) for k in ("x", "cycle")
        ):
            return False
        header = header_in(line, self._line, Columns.of, (*SEPARATORS, None))
        if not (columns := header and Columns.of(header)):
            return False
        self._columns = columns
        if columns.has_strangers:
            unread = Unread(self._line, line.strip()[:200])
            self._items.append(Unread.cells(*unread[:2]) if columns.axes else unread)
        if columns.axes and columns.cycle is None:
            self._items.append(Listed(self._line, Listing(np.empty((0, 2), np.int64)), False))
        return True

    def _takes_table_row(self, line: str) -> bool:
        if not (columns := self._columns):
            return False
        values = values_of(line, columns.header.separator)
        if entry := columns.entry(values, self._expected):
            self._entries.append((self._line, entry))
            return True
        self._end_entries()
        is_worded = re.match(r"\W*+[^\W\d]{2,}+[ :=]++[^,;\t]*+$", line)
        if len(values) < len(columns.header.cells) or is_worded or not re.search("[0-9]", line):
            return not line.strip("-:=+| ")
        if columns.total is not None and not re.match("[0-9]", total := values[columns.total]):
            raise self._error(self._line, f"{quoted(total)} is not a whole number in digits.")
        self._items.append(Unread.cells(self._line, line))
        return True

    def _end_entries(self) -> None:
        """Rows of a table become headings, with totals or listed cells."""
        for cycle, group in groupby(self._entries, lambda row: row[1].cycle):
            lines, entries = zip(*group, strict=True)
            heading = [] if cycle is None else [Number(cycle, Role.CYCLE)]
            if entries[0].cell is None:
                wording = Wording.PLAIN if self._columns else Wording.NONE
                heading[0].is_inferred = not self._columns
                for line, entry in zip(lines, entries, strict=True):
                    numbers = [*heading, Number(entry.total, Role.TOTAL, wording=wording)]
                    self._items.append(
                        Phrase(line, f"{cycle}: {entry.total}", numbers, "cycle # #")
                    )
                continue
            if heading:
                self._items.append(Phrase(lines[0], f"cycle {cycle}", heading, "cycle #"))
            cells = narrowed(np.array([entry.cell for entry in entries], object))
            states = [entry.state for entry in entries]
            listing = Listing(cells, None if None in states else np.array(states, np.uint8), True)
            self._items.append(Listed(lines[0], listing, is_whole=False))
        self._entries = []

    def _check_dead_cells_are_drawn(self, pictures: list[Picture]) -> None:
        """Rows with no dead mark that start or run unevenly have spaces for their dead cells."""
        phrases = (item for item in self._items if isinstance(item, Phrase))
        if self._rows.are_digits or any(p.having(Role.COLUMN) for p in phrases):
            return
        drawn = [p for p in pictures if not p.is_whole and p.rows[0].y is None]
        for picture in drawn:
            if (picture.column, picture.is_spaced) != (drawn[0].column, drawn[0].is_spaced):
                raise self._error(picture.line, f"a space is not a cell. {ADVICE}")

    def _error(self, line: int, problem: str) -> Exception:
        return line_error(self._expected.origin, line, problem)


def rows_of(grid: States, line: int, lines: int) -> list[PrintedRow]:
    """A printed array's rows. Each has its own line only if there are as many lines as rows."""
    step = int(lines == len(grid))
    return [PrintedRow(row.tobytes(), None, None, line + step * at) for at, row in enumerate(grid)]


def _drop_ornaments(picture: Picture, widths: set[int]) -> None:
    """Take off a line such as `##########` that is as wide as no row of both marks."""
    for end in (0, -1):
        if picture.rows and picture.rows[end].y is None:
            bar = picture.rows[end].states
            is_bar = len(bar) > _LONGEST_TOTAL and len(bar) not in widths and len(set(bar)) == 1
            if is_bar and (bar[0] or len(picture.rows) == 1):
                del picture.rows[end]


def _slip_in_row(words: str) -> str:
    """What is wrong with a line that is nearly a row."""
    marks = words.lstrip("-0123456789 ")
    if is_prose(marks) or 2 * sum(mark in ".#" for mark in marks) <= len(marks):
        return ""
    if stray := re.search(r"[^.#*oO0-9 |]", marks):
        return f"{quoted(stray[0])} is not a cell. {ADVICE}"
    return f"a space is not a cell. {ADVICE}" if " " in marks and not marks.strip("# ") else ""


def _looks_like_cells(text: str) -> bool:
    """Whether a line that could not be read seems to be a row, an array or coordinates."""
    marks = "".join(text.split())
    if not marks or re.fullmatch(r"[-=~_+|*#/<>─━═┌┐└┘╔╗╚╝]+", marks):
        return False
    if re.search(r"[\[(]['\"\[(]|\{[\[(]|[\[(]-?[0-9]+[, ]+-?[0-9]+[,)\] ]|[.#]#\.|\.#[.#]", text):
        return True
    if re.search(r"[0-9][ ,;\t]+-?[0-9]+[ ,;\t]+-?[0-9?]|(?<![0-9.:,])0[01]{2}", text):
        return not re.search(r"[^\W\d_]{2}", text)
    words = re.findall(r"[^\W\d]++", text.lower())
    is_row_of_words = len(set(words)) <= 2 < len(words) or words in (["true"], ["false"])
    has_few_marks = len(set(marks)) <= 2 + (len(marks) > 5)
    return (is_row_of_words or has_few_marks) and not re.search("[0-9]", marks)
