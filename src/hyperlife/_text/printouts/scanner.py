"""A text as a list of items: pictures, arrays, listed cells, phrases, settings and unread lines.

Where words do not say what a number is, its shape does. The numbers in one place of lines with the
same words make a series. A series that counts up is the cycle. One that stands over pictures and
creeps or goes below 0 is the layer. One that is set out as a result is a total, and any other is
not read.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from ..._base.machine import Memory
from ..._space import EDGES
from ..lines import whole
from . import BACKGROUND_WORDS, KEYS, SUMMARY_ADVICE, SUMMARY_WORDS, VERSION_WORDS
from .claims import Expectation, Unread, Wording
from .phrases import Number, Phrase, Role, own_layer, phrase_of
from .rows import Picture, RowReader, looks_like_cells, slip_in_row, with_words_as_marks
from .values import DeepArray, Listing, PrintedTable, ValueReader

_BYTES_A_LINE = 400
_BARE = " # "  # the style of a number alone
_SIDE = "(?:[0-9]{1,100000}+|inf)"
_SETTINGS = {
    "version": rf"{VERSION_WORDS} (?P<number>[0-9]{{1,9}})",
    "rule": r"rule: *(?P<text>\S+)",
    "board": rf"board: *(?P<size>{_SIDE}(?:x{_SIDE})*+), *(?P<edges>{'|'.join(EDGES[1:])}) edges"
    r"(?:, (?P<twist>[xy]) reversed)?(?:, (?P<shifted>[xy]) shifted (?P<shift>[-+]?[0-9]++))?",
    "background": BACKGROUND_WORDS,
    "key": "|".join(f"(?P<key{width}>{re.escape(key)})" for width, key in KEYS.items()),
    "dimensions": r"dimensions: *(?P<count>[0-9]{1,9})",
    "summary": rf"{SUMMARY_WORDS}.*|{SUMMARY_ADVICE}",
}
_SETTING = re.compile(
    "|".join(f"(?P<{k}>{entry})" for k, entry in _SETTINGS.items()), re.IGNORECASE
)
_COLUMN_MARK = re.compile(r"\s*+x=(-?[0-9]++)")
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
_PASTED_ENTRY = (
    rf"(?i){_PASTED_ROW}|(?P<ruler>{_PASTED_RULER})|{_PASTED_WORD}"
    rf"(?:\s++(?!{_PASTED_ROW}|{_PASTED_RULER}|{_PASTED_OPENING}){_PASTED_WORD})*+"
)


@dataclass(slots=True)
class Setting:
    """A line of our own printouts. `lost ruler` is a 0 that no longer stands above its column."""

    line: int
    kind: str
    match: re.Match[str]


CellItem = Picture | DeepArray | Listing
Item = CellItem | Phrase | Setting | Unread


def scan(text: str, expected: Expectation) -> list[Item]:
    """The items, with a role for every number."""
    Memory().require(4 * len(text) + _BYTES_A_LINE * text.count("\n"), "Reading the printout")
    text = text.replace("…", "...").replace("−", "-")  # a word processor's doing
    if not expected.is_plain:
        text = with_words_as_marks(re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text))
    items = _Scanner(text, expected).scanned()
    _settle(items, expected)
    return items


class _Scanner:
    def __init__(self, text: str, expected: Expectation) -> None:
        self._text, self._expected = text, expected
        self._items: list[Item] = []
        self._rows, self._values = RowReader(text, expected), ValueReader(text, expected)
        self._table: PrintedTable | None = None  # under the last header
        self._x: int | None = None  # from the last column mark of this cycle
        self._line, self._gap = 1, 0
        self._last_pasted = -1

    def scanned(self) -> list[Item]:
        text, at = self._text, 0
        while at < len(text):
            end = text.find("\n", at)
            reached = self._take(at, len(text) if end < 0 else end)
            reached += text[reached : reached + 1] == "\n"
            self._line += text.count("\n", at, reached) if reached != end + 1 else 1
            at = reached
        self._rows.review([item for item in self._items if isinstance(item, Picture)])
        return [item for item in self._items if not isinstance(item, Picture) or item.rows]

    def _take(self, start: int, end: int) -> int:
        """Read from a line, or the rest of one, and return where that ended."""
        text, line = self._text[start:end], self._line
        if not text.strip(' \t,;"]}'):
            self._gap += start == 0 or self._text[start - 1] == "\n"
            return end
        if self._table and (items := self._table.row_items(text, line)) is not None:
            self._add(*items)
        elif text[0] == "z" and (layer := own_layer(line, text)):
            self._items.append(layer)
        elif rows := self._rows.plain_rows(start, line):
            picture, end = rows
            if picture.x is not None:
                self._x, self._gap = picture.x, 0
            self._add(picture)
        elif column := _COLUMN_MARK.fullmatch(text):
            self._x = whole(column[1])
        elif row := self._rows.row(text, line, self._picture_above):
            self._add(row)
        elif value := self._values.read(start, end, line):
            items, end = value
            self._add(*items)
        elif table := PrintedTable.under(text, line, self._expected):
            self._table = table
            self._add(*table.header_items(text))
        elif _RUN_TOGETHER.search(text) and not re.match(r"\s*+#++ ++\w|.*[\[{]", text):
            self._take_pasted(text)
        else:
            for words in [text] if self._expected.is_plain else _SECOND_PART.split(text):
                self._take_words(words)
        self._gap = 0
        return end

    @property
    def _picture_above(self) -> Picture | None:
        above = self._items[-1] if self._items and not self._gap else None
        return above if isinstance(above, Picture) else None

    def _add(self, *items: Item) -> None:
        """Rows that line up with those just above them join their picture."""
        for item in items:
            if isinstance(item, Picture):
                item.x, item.gap = self._x, max(self._gap, item.is_whole)
                above = self._picture_above
                if above and not (above.is_whole or item.is_whole) and above.lines_up_with(item):
                    above.rows += item.rows
                    continue
            elif isinstance(item, Phrase) and (item.is_start or item.having(Role.CYCLE)):
                self._x = None
            self._items.append(item)

    def _take_pasted(self, text: str) -> None:
        has_words = re.search(r"[^\s.#*0-9-]", text)
        if not has_words and self._last_pasted == self._line - 1:
            problem = "this line holds several rows. Give each its own line."
            self._add(Unread(self._line, text.strip()[:200], True, problem))
        self._last_pasted = -1 if has_words else self._line
        for entry in re.finditer(_PASTED_ENTRY, text):
            if entry["ruler"]:
                self._add(Setting(self._line, "lost ruler", entry))
            elif row := self._rows.row(" ".join(entry[0].split()), self._line, self._picture_above):
                self._add(row)
            else:
                self._take_words(entry[0])
            self._gap = 0

    def _take_words(self, text: str) -> None:
        words = text.strip()
        if setting := _SETTING.fullmatch(words):
            self._add(Setting(self._line, setting.lastgroup or "", setting))
            if setting["key"]:
                self._rows.key = 1 if setting["key1"] else 2
            return
        phrase, words = phrase_of(self._line, text), words[:200]
        is_placed = phrase.having(Role.CYCLE, Role.LAYER, Role.COLUMN) or phrase.is_silent
        if phrase.having(Role.TOTAL, Role.CYCLE):
            self._rows.key = 0
        if is_placed and not re.search(r"[.#]#\.|\.#[.#]", words):
            self._add(phrase)
            self._x = next((column.value for column in phrase.having(Role.COLUMN)), self._x)
        elif problem := slip_in_row(words):
            self._add(Unread(self._line, words, True, problem))
        elif self._is_under_another_bar(words) or (
            not phrase.having(Role.TOTAL) and looks_like_cells(words)
        ):
            self._add(Unread.cells(self._line, words))
        else:
            self._add(phrase)

    def _is_under_another_bar(self, words: str) -> bool:
        """One line of dashes or pluses is an ornament, but two unlike ones of a width are rows."""
        above = self._items[-1] if self._items and not self._gap else None
        if not isinstance(above, Phrase | Unread) or above.text == words:
            return False
        return len(above.text) == len(words) and not (above.text + words).strip("-+=~_/<> ")


@dataclass
class _NumberSeries:
    numbers: list[Number] = field(default_factory=list)
    phrases: list[Phrase] = field(default_factory=list)
    below: list[list[Item]] = field(default_factory=list)  # the next two items, for each

    @property
    def values(self) -> list[int]:
        return [number.value for number in self.numbers]

    @property
    def is_open(self) -> bool:
        return self.numbers[0].role is Role.OPEN

    @property
    def is_over_flat_pictures(self) -> bool:
        """Whether each line has one picture under it, and no more."""
        kinds = ([isinstance(item, Picture) for item in pair] for pair in self.below)
        return all(pair in ([True], [True, False]) for pair in kinds)

    def become(self, role: Role) -> None:
        for number in self.numbers:
            number.role, number.is_inferred = role, True


def _settle(items: list[Item], expected: Expectation) -> None:
    """Give a role to every number that has none."""
    found: dict[object, _NumberSeries] = defaultdict(_NumberSeries)
    roles = set()
    for place, phrase in enumerate(items):
        if not isinstance(phrase, Phrase):
            continue
        is_bare = phrase.shape == _BARE and phrase.style == _BARE
        above = items[place - 1] if place else None
        for index, number in enumerate(phrase.numbers):
            if is_bare and isinstance(above, Phrase) and not above.numbers:
                number.role = Role.OTHER if above.names_other_data else number.role
            roles.add(number.role)
            if number.role is Role.OPEN:
                below = items[place + 1 : place + 3]
                series = found[phrase.style, is_bare and _tops_cells(below), index]
                series.numbers.append(number)
                series.phrases.append(phrase)
                series.below.append(below)
    every = list(found.values())
    for series in every:
        is_zeros = all(phrase.text == "0" for phrase in series.phrases)
        if is_zeros and _is_cells(series.below[0]):
            series.become(Role.RULER)
        elif series.phrases[0].style == _BARE and not _tops_cells(series.below[0]):
            cycles = expected.generations or 0
            is_long = expected.dimensions > 2 and 2 < cycles < len(series.numbers)
            if is_long and min(series.values) >= 0:
                series.become(Role.TOTAL)
                _mark_progress(series, cycles)
    if not expected.is_plain:
        if Role.CYCLE not in roles:
            _find_cycles(every, items, expected, roles)
        _find_layers(every, expected, has_layers=Role.LAYER in roles)
    _find_totals([series for series in every if series.is_open], expected, roles)


def _is_cells(below: list[Item]) -> bool:
    return bool(below) and isinstance(below[0], CellItem)


def _tops_cells(below: list[Item]) -> bool:
    """Whether cells follow, at once or under the name of their layer."""
    is_layer = below and isinstance(below[0], Phrase) and below[0].having(Role.LAYER)
    return bool(is_layer) or _is_cells(below)


def _mark_progress(series: _NumberSeries, cycles: int) -> None:
    """A loop may print its counter alone, and then the answer."""
    values = series.values
    counters = [list(range(cycles)), list(range(1, cycles + 1))]
    for start in range(0, len(values) - cycles, cycles + 1):
        if values[start : start + cycles] in counters:
            for number in series.numbers[start : start + cycles]:
                number.role = Role.IDLE


def _counts_up(values: list[int]) -> bool:
    """By one step, but for the first and the last. It may start again, for another run."""
    steps = [after - before for before, after in pairwise(values) if after != values[0]]
    return bool(steps) and values[0] >= 0 and min(steps) > 0 and len(set(steps[1:-1] or steps)) == 1


def _find_cycles(
    every: list[_NumberSeries], items: list[Item], expected: Expectation, roles: set[Role]
) -> None:
    first_cells = next((item.line for item in items if isinstance(item, CellItem)), 0)

    def heads(series: _NumberSeries) -> bool:
        values, phrase = [value for value, _ in groupby(series.values)], series.phrases[0]
        leads = len(phrase.numbers) > 1 and phrase.numbers[0] is series.numbers[0]
        ends_well = values[-1] == expected.generations
        if expected.dimensions > 2 and Role.LAYER not in roles and series.is_over_flat_pictures:
            return False
        if len(series.numbers) == 1:
            is_top = len(phrase.numbers) == 1 and phrase.line <= first_cells
            is_terse = expected.generations is None and len(phrase.shape.split()) == 2
            return values[0] >= 0 and (leads or is_top) and (ends_well or is_terse)
        if leads and not first_cells and values == [1, 2] and expected.generations not in (None, 2):
            series.become(Role.IDLE)  # the two parts of the puzzle
            return False
        leaps = len(values) > 1 and values[-1] != values[-2] + 1 and not ends_well
        if leaps and phrase.style == _BARE and not _tops_cells(series.below[-1]):
            return False  # a loop's counter, and then the answer
        is_free = leads or len(every) > 1 or Role.TOTAL in roles or _tops_cells(series.below[0])
        return _counts_up(values) and (values[0] <= 1 or ends_well) and is_free

    if headings := [series for series in every if series.is_open and heads(series)]:
        max(headings, key=lambda series: len(set(series.values))).become(Role.CYCLE)


def _find_layers(every: list[_NumberSeries], expected: Expectation, has_layers: bool) -> None:
    for series in (series for series in every if series.is_open):
        values, phrase = series.values, series.phrases[0]
        named = len(phrase.having(Role.LAYER))
        tops_cells = 2 * sum(map(_is_cells, series.below)) > len(values)
        creeps = 2 * sum(abs(b - a) <= 1 for a, b in pairwise(values)) >= len(values) - 1
        creeps &= (len(values) > 1 or values == [0]) and named < expected.dimensions - 2
        is_free = named or not has_layers
        if is_free and tops_cells and (min(values) < 0 or creeps):
            series.become(Role.LAYER)
            has_layers = True


def _find_totals(left: list[_NumberSeries], expected: Expectation, roles: set[Role]) -> None:
    has_rivals = len(left) > 1 or Role.TOTAL in roles or Role.OTHER in roles
    for series in left:
        number, phrase = series.numbers[0], series.phrases[0]
        is_alone = len(phrase.numbers) - len(phrase.having(Role.CYCLE, Role.IDLE)) == 1
        is_result = len(series.numbers) > 1 or bool(phrase.having(Role.CYCLE))
        is_result = is_result or (number.is_announced and not has_rivals)
        is_total = number.wording is Wording.NONE or (is_result and not expected.is_plain)
        is_total = is_total and is_alone and min(series.values) >= 0
        series.become(Role.TOTAL if is_total else Role.OTHER)
