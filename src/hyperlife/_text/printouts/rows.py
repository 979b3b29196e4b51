"""Rows of cells, in whatever marks a program chose."""

import re
from collections import Counter
from typing import NamedTuple

from ..lines import line_error, whole
from ..words import ADVICE, DEAD_MARKS, DEAD_WORDS, LIVE_MARKS, LIVE_WORDS
from . import own
from .claims import Ambiguity, Expectation

_GAPS = str.maketrans("", "", " \t,|")
_NUMBERED = r"(?:[yY] ?= ?|[rR]ow )?(?P<y>[-+]?[0-9]{1,100000}+)"
_KEYED = re.compile(rf"[ \t]*+(?:{_NUMBERED}[ \t]++(?=\S))?(?P<marks>[.#0-9A-Za-z]++)[ \t]*+")
_STATE_WORD = f"(?:{'|'.join(LIVE_WORDS + DEAD_WORDS)})\\b"
_WORD_ROWS = re.compile(rf"(?im)^(?:[ \t]*+{_STATE_WORD}(?:[ \t,]++{_STATE_WORD})++[ \t,]*+$\n?)++")
_FRAME = re.compile(r"\+(?:-++\+)++")
_ROWS_SAMPLED = 100


class ScannedRow(NamedTuple):
    states: bytes
    y: int | None
    column: int  # of its first cell in the line
    is_spaced: bool


def with_words_as_marks(text: str) -> str:
    """Rows like `False True False` in `#` and `.`. Just two such words may head two columns."""

    def drawn(rows: re.Match[str]) -> str:
        if len(re.findall(r"\w+", rows[0])) == 2:
            return rows[0]
        return re.sub(r"(\w+)[ \t,]*", lambda word: ".#"[word[1].lower() in LIVE_WORDS], rows[0])

    return _WORD_ROWS.sub(drawn, text)


class RowReader:
    """It knows `#` and `.`, and the pair of marks that most rows of a text are made of."""

    def __init__(self, text: str, expected: Expectation, ambiguity: Ambiguity) -> None:
        self._origin, states = expected.origin, expected.states
        pair = None if expected.is_plain else _commonest_pair(text)
        live, dead = pair or "#."
        self.are_digits = not expected.is_plain and _has_digit_rows(text, expected, ambiguity)
        values = {".": 0, "#": 1, dead: 0, live: 1}
        if states == 2 and dead == "." and live in "#*oO":
            values |= dict.fromkeys("*oO", 1)
        if self.are_digits or (states > 2 and re.search(r"\.[1-9]\.|[1-9]\.\.|\.\.[1-9]", text)):
            values |= {str(state): state for state in range(min(states, 10))}
        elif states > 2 and pair:
            values |= {str(state): state for state in range(2, min(states, 10))}
        self._has_digit_marks = self.are_digits or dead == "0"
        self._values = str.maketrans({mark: chr(state) for mark, state in values.items()})
        self._may_mix = live not in "oO"
        self._has_o = self._has_hash = False
        single = f"(?<!{re.escape(live)})(?:{re.escape(live * 2)})*+{re.escape(live)}"
        self._is_doubled = bool(pair) and not re.search(single, text) and ambiguity.is_unusual()
        mark = f"[{re.escape(''.join(values))}]"
        spaced = "" if self.are_digits else r"|[ \t]++(?:\| *+)?"
        self._row = re.compile(
            rf"[ \t]*+(?:{_NUMBERED}(?: ?[:|][ \t]*+{spaced}))??(?:\| ?)?"
            rf"(?P<marks>{mark}(?:{mark}++|(?P<apart>(?:[ \t,|]++{mark})++))?)[ \t,|]*+"
        )

    def row(self, text: str, line: int) -> ScannedRow | None:
        if not (row := self._row.fullmatch(text)):
            return None
        marks = row["marks"].translate(_GAPS) if row["apart"] else row["marks"]
        if not self._has_digit_marks and marks.isdigit():
            return None
        self.check_one_live_mark(marks, line)
        states = marks.translate(self._values).encode("latin-1")
        if self._is_doubled and states[::2] == states[1::2]:
            states = states[::2]
        y = None if row["y"] is None else whole(row["y"])
        return ScannedRow(states, y, row.start("marks"), bool(row["apart"]))

    def keyed_row(self, text: str, line: int, width: int) -> ScannedRow | None:
        """A row under the key of our own printouts, with `width` characters a cell."""
        if not (row := _KEYED.fullmatch(text)):
            return None
        if (states := own.states_in(row["marks"].upper(), width)) is None:
            raise line_error(self._origin, line, "this row does not follow the key above.")
        y = None if row["y"] is None else whole(row["y"])
        return ScannedRow(states, y, row.start("marks"), False)

    def check_one_live_mark(self, marks: str, line: int) -> None:
        self._has_o = self._has_o or "o" in marks or "O" in marks
        self._has_hash = self._has_hash or "#" in marks or "*" in marks
        if self._has_o and self._has_hash and self._may_mix:
            problem = f"beside '#' or '*', an 'o' may be a dead cell or a live one. {ADVICE}"
            raise line_error(self._origin, line, problem)


def _commonest_pair(text: str) -> tuple[str, str] | None:
    """The live and the dead mark of most rows that have both."""
    pairs: Counter[tuple[str, str]] = Counter()
    has_walls = "|" in text
    for line in re.finditer(r"\S.*", text):
        marks = set(line[0][:1000].translate(_GAPS))
        live, dead = marks.intersection(LIVE_MARKS + "+"), marks.intersection(DEAD_MARKS)
        is_frame = marks == {"+", "-"} and (has_walls or _FRAME.fullmatch(line[0]))
        is_number = marks in ({"1", "0"}, {"1", "-"}, {"1", "."})
        if len(marks) == 2 and live and dead and not (is_frame or is_number):
            pairs[live.pop(), dead.pop()] += 1
        elif marks == {"1", "."} and ".." in line[0]:
            pairs["1", "."] += 1
        if pairs.total() == _ROWS_SAMPLED:
            break
    return pairs.most_common(1)[0][0] if pairs else None


def _has_digit_rows(text: str, expected: Expectation, ambiguity: Ambiguity) -> bool:
    digit = f"[0-{min(expected.states - 1, 9)}]"
    if 2 < expected.dimensions < 20:
        # A line of coordinates may look like a row, but others beside it will not.
        place = rf"-?[0-9]++(?:[ \t,]++-?[0-9]++){{{expected.dimensions - 1}}}"
        if re.search(rf"(?m)^[ \t]*+(?!(?:{digit}\b[ \t,]*+)++$){place}[ \t]*+$", text):
            return False
    # Unlike a total, or a cycle beside its total, two of these can only be rows.
    rows = re.finditer(
        rf"(?m)^[ \t]*+(?:-?[0-9]++[:|] ?)?\|?"
        rf"(?:0{digit}++|{digit}(?:[ \t,]++{digit}){{2,}}+)[ \t,|]*+$",
        text,
    )
    if next(rows, None) and next(rows, None):
        return True
    return bool(re.search(r"(?m)^[ \t]*+[01][01 \t]*+$", text)) and ambiguity.is_unusual()
