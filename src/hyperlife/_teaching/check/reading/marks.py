"""Rows of cells, in whatever marks a program chose."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ...._formats.printout.parser import whole
from ...._text.marks import DEAD_MARKS, LIVE_MARKS
from .claims import DEAD_WORDS, LIVE_WORDS, Question, Style, Way

_LIVE, _DEAD = LIVE_MARKS + "▓+", DEAD_MARKS + "░"
_GAPS = str.maketrans("", "", " \t,|")
_NUMBERED = r"(?:(?:[yY] ?= ?|[rR]ow )?(?P<y>[-+]?[0-9]{1,100000}+)"
_PAIRS_SAMPLED = 100
_LONG_BAR = 20
_STATE_WORD = f"(?:{'|'.join(LIVE_WORDS + DEAD_WORDS)})\\b"
_WORD_ROWS = re.compile(rf"(?im)^(?:[ \t]*+{_STATE_WORD}(?:[ \t,]++{_STATE_WORD})++[ \t,]*+$\n?)++")
_FRAME = re.compile(r"\+(?:-++\+)++")


class Marked(NamedTuple):
    states: bytes
    y: int | None
    column: int  # of its first cell in the line
    is_spaced: bool


def lines_of(text: str) -> Iterator[str]:
    """The lines that are not empty, one at a time."""
    return (line[0] for line in re.finditer(".+", text))


def with_words_as_marks(text: str) -> str:
    """Rows like `False True False` in `#` and `.`. Just two such words may head two columns."""

    def drawn(rows: re.Match[str]) -> str:
        if len(re.findall(r"\w+", rows[0])) == 2:
            return rows[0]
        return re.sub(r"(\w+)[ \t,]*", lambda word: ".#"[word[1].lower() in LIVE_WORDS], rows[0])

    return _WORD_ROWS.sub(drawn, text)


def has_digit_rows(text: str, question: Question) -> bool:
    """Unlike a total, or a cycle beside its total, two of these can only be rows."""
    digit = f"[0-{min(question.states - 1, 9)}]"
    if 2 < question.dimensions < 20:
        # A line of coordinates may look like a row, but others beside it will not.
        place = rf"-?[0-9]++(?:[ \t,]++-?[0-9]++){{{question.dimensions - 1}}}"
        if re.search(rf"(?m)^[ \t]*+(?!(?:{digit}\b[ \t,]*+)++$){place}[ \t]*+$", text):
            return False
    rows = re.finditer(
        rf"(?m)^[ \t]*+(?:-?[0-9]++[:|] ?)?\|?"
        rf"(?:0{digit}++|{digit}(?:[ \t,]++{digit}){{2,}}+)[ \t,|]*+$",
        text,
    )
    return bool(next(rows, None) and next(rows, None))


class Marks:
    """The pair of marks that most rows are made of, beside `#` and `.`, which always count."""

    def __init__(self, text: str, question: Question, style: Style) -> None:
        states = question.states
        self._style = style
        pairs, self._widths, self._bars = _survey(text)
        self.are_digits = has_digit_rows(text, question)
        pairs.pop(("1", "0"), None)
        if not (self.are_digits or pairs) and re.search(r"(?m)^[ \t]*+[01][01 \t]*+$", text):
            self.are_digits = style.takes(Way.DIGITS_ARE_ROWS)
        live, dead = pairs.most_common(1)[0][0] if pairs else "#."
        self._own = live + dead
        single = f"(?<!{re.escape(live)})(?:{re.escape(live * 2)})*+{re.escape(live)}"
        is_doubled = bool(pairs) and not re.search(single, text)
        self._step = 1 + (is_doubled and style.takes(Way.CELLS_ARE_DOUBLE))
        values = {".": 0, "#": 1, dead: 0, live: 1}
        # With no dead mark in sight, an `o` beside a `#` is more likely dead than live.
        is_o_dead = not pairs and re.search(r"[#*] ?[oO]\b|\b[oO] ?[#*]", text)
        if states == 2 and dead == "." and live in "#*oO" and not is_o_dead:
            values |= dict.fromkeys("*oO", 1)
        if self.are_digits or (states > 2 and re.search(r"\.[1-9]\.|[1-9]\.\.|\.\.[1-9]", text)):
            values |= {str(state): state for state in range(min(states, 10))}
        elif states > 2 and pairs:
            values |= {str(state): state for state in range(2, min(states, 10))}
        self._values = str.maketrans({mark: chr(state) for mark, state in values.items()})
        mark = f"[{re.escape(''.join(values))}]"
        spaced = "" if self.are_digits else r"|[ \t]++(?:\| *+)?"
        self._row = re.compile(
            rf"[ \t]*+(?:{_NUMBERED}(?: ?[:|][ \t]*+{spaced})))??(?:\| ?)?"
            rf"(?P<marks>{mark}(?:{mark}++|(?P<apart>(?:[ \t,|]++{mark})++))?)[ \t,|]*+"
        )

    def row(self, line: str) -> Marked | None:
        if not (row := self._row.fullmatch(line)):
            return None
        marks = row["marks"].translate(_GAPS) if row["apart"] else row["marks"]
        if (not self.are_digits and marks.isdigit() and "0" not in self._own) or self._is_bar(line):
            return None
        states = marks.translate(self._values).encode("latin-1")
        if self._step > 1 and states[::2] == states[1::2]:
            states = states[::2]
        y = None if row["y"] is None else whole(row["y"])
        return Marked(states, y, row.start("marks"), bool(row["apart"]))

    def _is_bar(self, line: str) -> bool:
        """One mark over and over, in a length that no other row has."""
        bar = line.strip()
        if bar not in self._bars or not self._widths:
            return False
        if bar[0] not in self._own and not self.are_digits:
            return bar[0] != "."
        is_odd = len(bar) not in self._widths and (self._bars[bar] > 1 or len(bar) >= _LONG_BAR)
        return is_odd and not self._style.takes(Way.BARS_ARE_ROWS)


def _survey(text: str) -> tuple[Counter[tuple[str, str]], set[int], Counter[str]]:
    """How many rows have each pair of marks, their widths, and the lines of a single mark."""
    pairs: Counter[tuple[str, str]] = Counter()
    widths: set[int] = set()
    bars: Counter[str] = Counter()
    sampled, has_walls = 0, "|" in text
    for line in map(str.strip, lines_of(text)):
        if not line.strip("."):
            continue
        if len(line) > 4 and line[0] in "#*-_" and not line.strip(line[0]):
            bars[line] += 1
            continue
        cells = line.translate(_GAPS) if line.strip(".#") else line
        if sampled < _PAIRS_SAMPLED or len(cells) not in widths:
            marks = set(cells)
            live, dead = marks.intersection(_LIVE), marks.intersection(_DEAD)
            is_frame = marks == {"+", "-"} and (has_walls or _FRAME.fullmatch(line))
            if len(marks) == 2 and live and dead and not is_frame:
                pairs[live.pop(), dead.pop()] += 1
                widths.add(len(cells))
                sampled += 1
    return pairs, widths, bars
