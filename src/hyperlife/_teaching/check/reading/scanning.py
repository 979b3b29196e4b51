"""A text as a list of items: pictures, arrays, listed cells, lines of words and unread lines."""

import re
from dataclasses import dataclass

from ...._base.memory import Memory
from ...._base.text import quoted
from ...._cells import States
from ...._text.lines import is_prose, line_error
from ...._text.marks import ADVICE
from .claims import Passed, Question, Row, Style, looks_like_cells
from .columns import Header, bare_cell, header_of
from .marks import Marked, Marks
from .phrases import MAX_LENGTH, Number, Phrase, Role, phrase_of
from .values import Listing, Span, Spans, value_of, without_types

_BYTES_A_LINE = 600
_ROWS_KEPT, _LONGEST_KEPT = 10_000, 200
_LONGEST_TOTAL = 4  # digits; a longer line of 0 and 1 is a row


@dataclass(slots=True)
class Picture:
    """Rows on consecutive lines, all starting in one column."""

    line: int
    gap: int  # the blank lines above it
    rows: list[Row]
    column: int = 0
    is_spaced: bool = False
    is_whole: bool = False  # an array: no row of it stands elsewhere


@dataclass(slots=True)
class Layers:
    """An array of three axes or more."""

    line: int
    array: States


@dataclass(slots=True)
class Listed:
    line: int
    listing: Listing
    is_whole: bool = False


CellItem = Picture | Layers | Listed
Item = CellItem | Phrase | Passed  # a `Passed` here seemed to be cells


def scan(text: str, question: Question, style: Style) -> list[Item]:
    Memory().require(6 * len(text) + _BYTES_A_LINE * text.count("\n"), "Reading the printout")
    return _Scanner(text, question, style).items


class _Scanner:
    def __init__(self, text: str, question: Question, style: Style) -> None:
        self.items: list[Item] = []
        self._text, self._question, self._style = text, question, style
        self._marks = Marks(text, question, style)
        self._spans = Spans(text)
        self._header: Header | None = None
        self._cycle: int | None = None
        self._known_rows: dict[str, Marked] = {}  # most rows of a padded grid are alike
        self._line, self._gap = 1, 0
        at = 0
        while at < len(text):
            end = text.find("\n", at)
            end = len(text) if end < 0 else end
            is_short = end - at < _LONGEST_KEPT and not self._header
            if is_short and (row := self._known_rows.get(text[at:end])):
                self._take_row(row)
                self._line, self._gap, at = self._line + 1, 0, end + 1
                continue
            reached = self._take(at, end)
            reached += text[reached : reached + 1] == "\n"
            self._line += text.count("\n", at, reached)
            at = reached
        self._check_dead_cells_are_drawn()

    def _take(self, start: int, end: int) -> int:
        """Read from a line, or the rest of one, and return where that ended."""
        line = self._text[start:end]
        if not line.strip(' \t,;"]}'):
            self._gap += start == 0 or self._text[start - 1] == "\n"
            return end
        if self._header and (run := self._header.plain_cells(self._text, start)):
            self._take_cells(run[0])
            end = run[1]
        elif self._header and (cell := self._header.cell(line, self._question)):
            self._take_named_cell(*cell)
        elif (row := self._marks.row(line)) and not self._is_total(line, row):
            self._take_row(row)
            if (
                _LONGEST_TOTAL < len(row.states) < _LONGEST_KEPT
                and len(self._known_rows) < _ROWS_KEPT
            ):
                self._known_rows[line] = row
        elif (span := self._spans.first(start, end)) and self._takes_value(start, span):
            end = end if span.is_flat else span.outer.stop
        elif header := header_of(line):
            self._header, self._cycle = header, None
            self.items.append(Listed(self._line, Listing(0, [], None, is_x_first=True)))
            if header.has_strangers:
                self.items.insert(-1, Passed(self._line, line.strip()[:200], True))
        elif self._header is None and (listing := bare_cell(line, self._question)):
            self._take_cells(listing)
        elif not (self._header and re.fullmatch(r"[-:| ]+", line)):
            self._take_words(line)
        self._gap = 0
        return end

    def _is_total(self, line: str, row: Marked) -> bool:
        """Under rows of 0 and 1, a number such as 11 that is not as wide as they are."""
        above = self.items[-1] if self.items else None
        return (
            isinstance(above, Picture)
            and line.strip().isdigit()
            and (len(row.states) == 1 or line.strip()[0] != "0")
            and (len(row.states) != len(above.rows[-1].states) or above.is_spaced != row.is_spaced)
            and (len(above.rows) > 1 or above.is_spaced)
            and len(row.states) <= _LONGEST_TOTAL
            and not self._gap
            and len({len(other.states) for other in above.rows[-3:]}) == 1
        )

    def _take_row(self, marked: Marked) -> None:
        row = Row(marked.states, None, marked.y, self._line)
        above = self.items[-1] if self.items else None
        if (
            isinstance(above, Picture)
            and not (self._gap or above.is_whole)
            and (above.column, above.is_spaced) == (marked.column, marked.is_spaced)
        ):
            above.rows.append(row)
        else:
            self.items.append(
                Picture(self._line, self._gap, [row], marked.column, marked.is_spaced)
            )

    def _take_named_cell(self, cycle: int | None, listing: Listing) -> None:
        if cycle != self._cycle and cycle is not None:
            if isinstance(above := self.items[-1], Listed) and not above.listing.numbers:
                self.items.pop()
            self._cycle = cycle
            number = Number(cycle, Role.CYCLE if cycle >= 0 else Role.OTHER)
            self.items.append(Phrase(self._line, f"cycle {cycle}", [number], "cycle # "))
        self._take_cells(listing)

    def _take_cells(self, listing: Listing) -> None:
        above = self.items[-1] if self.items else None
        if isinstance(above, Listed) and not above.is_whole:
            if not above.listing.numbers:
                above.listing = listing
                return
            if (self._header or not self._gap) and above.listing.absorbs(listing):
                return
        self.items.append(Listed(self._line, listing))

    def _takes_value(self, start: int, span: Span) -> bool:
        value = value_of(self._text[span.inner], span.is_flat, self._question, self._style)
        if value is None and span.is_flat:
            return False
        label = phrase_of(self._line, self._text[start : span.outer.start][:MAX_LENGTH])
        if value is None or (label.names_other_data and not label.having(Role.LAYER)):
            if not re.search(r"[0-9#]|True", self._text[span.inner]) or "error" in label.shape:
                return False
            shown = self._text[start : start + 200].partition("\n")[0].strip()
            self.items.append(Passed(self._line, shown, True))
            return True
        if label.text:
            label.is_silent = True
            self.items.append(label)
        if isinstance(value, Listing):
            if span.is_flat:
                self._take_cells(value)
            else:
                self.items.append(Listed(self._line, value, is_whole=True))
        elif value.ndim == 1 or (span.is_flat and len(value) == 1):
            self._take_row(Marked(value.tobytes(), None, 0, False))
        elif value.ndim == 2:
            rows = rows_of(value, self._line, self._text.count("\n", *_ends(span.inner)) + 1)
            self.items.append(Picture(self._line, max(1, self._gap), rows, is_whole=True))
        else:
            self.items.append(Layers(self._line, value))
        return True

    def _take_words(self, line: str) -> None:
        word = line.strip()[:200]
        if not is_prose(word) and 2 * sum(mark in ".#" for mark in word) > len(word):
            if stray := re.search(r"[^.#*oO0-9 |]", word):
                raise self._error(self._line, f"{quoted(stray[0])} is not a cell. {ADVICE}")
            if " " in word and not word.strip("# "):
                raise self._error(self._line, f"a space is not a cell. {ADVICE}")
        phrase = None if len(line) > MAX_LENGTH else phrase_of(self._line, without_types(line))
        is_placed = phrase and (phrase.having(Role.CYCLE, Role.LAYER) or phrase.is_silent)
        has_row = re.search(r"[.#]#\.|\.#[.#]", word)
        is_like_cells = looks_like_cells(word) or (self._header and self._header.heads(line))
        is_like_cells = is_like_cells or self._is_under_another_bar(word)
        if phrase is None or (is_like_cells and (has_row or not is_placed)):
            self.items.append(Passed(self._line, word, True))
        else:
            self.items.append(phrase)

    def _is_under_another_bar(self, word: str) -> bool:
        """One line of dashes or pluses is an ornament, but two unlike ones of a width are rows."""
        above = self.items[-1] if self.items and not self._gap else None
        if not isinstance(above, Phrase | Passed) or above.text == word:
            return False
        return len(above.text) == len(word) and not (above.text + word).strip("-+=~_/<> ")

    def _check_dead_cells_are_drawn(self) -> None:
        """Rows with no dead mark that start or run unevenly have spaces for their dead cells."""
        pictures = [item for item in self.items if isinstance(item, Picture)]
        phrases = (item for item in self.items if isinstance(item, Phrase))
        if any(0 in row.states for picture in pictures for row in picture.rows) or any(
            phrase.having(Role.COLUMN) for phrase in phrases
        ):
            return
        shapes = set()
        for picture in pictures:
            if not picture.is_whole and picture.rows[0].y is None:
                shapes.add((picture.column, picture.is_spaced))
            if len(shapes) > 1 and not self._marks.are_digits:
                raise self._error(picture.line, f"a space is not a cell. {ADVICE}")

    def _error(self, line: int, problem: str) -> Exception:
        return line_error(self._question.origin, line, problem)


def rows_of(grid: States, line: int, lines: int) -> list[Row]:
    """A printed array's rows. Each has its own line only if there are as many lines as rows."""
    step = int(lines == len(grid))
    return [Row(row.tobytes(), None, None, line + step * at) for at, row in enumerate(grid)]


def _ends(span: slice) -> tuple[int, int]:
    return span.start, span.stop
