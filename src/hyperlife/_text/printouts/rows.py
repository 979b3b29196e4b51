"""Pictures: rows of cells, in whatever marks a program chose."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import count, pairwise, repeat

from ..._base.text import quoted
from .. import ADVICE, DEAD_MARKS, DEAD_WORDS, LIVE_MARKS, LIVE_WORDS
from ..lines import is_prose, line_error, whole
from . import states_by_mark
from .claims import Expectation, PrintedRow

_GAPS = str.maketrans("", "", " \t,|")
_NUMBERED = r"(?:[yY] ?= ?|[rR]ow )?(?P<y>[-+]?[0-9]{1,100000}+)"
_KEYED = re.compile(rf"[ \t]*+(?:{_NUMBERED}[ \t]++(?=\S))?(?P<marks>[.#0-9A-Za-z]++)[ \t]*+")
_STATE_WORD = f"(?:{'|'.join(LIVE_WORDS + DEAD_WORDS)})\\b"
_WORD_ROWS = re.compile(rf"(?im)^(?:[ \t]*+{_STATE_WORD}(?:[ \t,]++{_STATE_WORD})++[ \t,]*+$\n?)++")
_FRAME = re.compile(r"\+(?:-++\+)++")
_ROWS_SAMPLED = 100
_LONGEST_TOTAL = 4  # digits; a longer line of 0 and 1 is a row
_BARE_ROWS = re.compile(r"(?:[.#]++\n){1,999}+")
_OWN_ROWS = re.compile(r" *+x=(?P<x>-?[0-9]{1,18}+)\n(?P<rows>(?: ++-?[0-9]{1,18}+ [.#]++\n)++)")
_PLAIN_MARKS = bytes.maketrans(b".#", b"\0\1")


@dataclass(slots=True)
class Picture:
    """Rows on consecutive lines, all starting in one column of the text."""

    line: int
    rows: list[PrintedRow]
    column: int = 0
    is_spaced: bool = False
    is_whole: bool = False  # an array: no row of it stands elsewhere
    gap: int = 0  # the blank lines above it
    x: int | None = None  # from a column mark

    def lines_up_with(self, other: "Picture") -> bool:
        return (self.column, self.is_spaced, self.x) == (other.column, other.is_spaced, other.x)


def with_words_as_marks(text: str) -> str:
    """Rows like `False True False` in `#` and `.`. Just two such words may head two columns."""

    def drawn(rows: re.Match[str]) -> str:
        if len(re.findall(r"\w+", rows[0])) == 2:
            return rows[0]
        return re.sub(r"(\w+)[ \t,]*", lambda word: ".#"[word[1].lower() in LIVE_WORDS], rows[0])

    return _WORD_ROWS.sub(drawn, text)


class RowReader:
    """It knows `#` and `.`, and the pair of marks that most rows of a text are made of."""

    def __init__(self, text: str, expected: Expectation) -> None:
        self.key = 0  # under the key of our own printouts, the characters to a cell
        self._expected, self._text, states = expected, text, expected.states
        pair = None if expected.is_plain else _commonest_pair(text)
        live, dead = pair or "#."
        has_numbers = not (expected.is_plain or pair) and _has_numbered_digit_rows(text, expected)
        self._are_digits = has_numbers or _has_digit_rows(text, expected)
        values = {".": 0, "#": 1, dead: 0, live: 1}
        if states == 2 and dead == "." and live in "#*oO":
            values |= dict.fromkeys("*oO", 1)
        if self._are_digits or (states > 2 and re.search(r"\.[1-9]\.|[1-9]\.\.|\.\.[1-9]", text)):
            values |= {str(state): state for state in range(min(states, 10))}
        elif states > 2 and pair:
            values |= {str(state): state for state in range(2, min(states, 10))}
        self._has_digit_marks = self._are_digits or dead == "0"
        self._values = str.maketrans({mark: chr(state) for mark, state in values.items()})
        self._may_mix = live not in "oO"
        self._has_o = self._has_hash = False
        single = f"(?<!{re.escape(live)})(?:{re.escape(live * 2)})*+{re.escape(live)}"
        self._is_doubled = bool(pair) and not re.search(single, text) and expected.takes_unusual()
        mark = f"[{re.escape(''.join(values))}]"
        spaced = "" if self._are_digits else r"|[ \t]++(?:\| *+)?"
        number = rf"(?:{_NUMBERED}(?: ?[:|][ \t]*+{spaced}))??"
        if has_numbers:
            number = rf"(?:{_NUMBERED}[ \t,]++(?={mark}[ \t,]))?"
        self._row = re.compile(
            rf"[ \t]*+{number}(?:\| ?)?"
            rf"(?P<marks>{mark}(?:{mark}++|(?P<apart>(?:[ \t,|]++{mark})++))?)[ \t,|]*+"
        )

    def plain_rows(self, start: int, line: int) -> tuple[Picture, int] | None:
        """The quick way through lines of `#` and `.`, bare or as we number them, and their end."""
        own = _OWN_ROWS.match(self._text, start)
        run = own or _BARE_ROWS.match(self._text, start)
        if not run or self.key or self._is_doubled:
            return None
        x, marks, line = (int(own["x"]), own["rows"], line + 1) if own else (None, run[0], line)
        self._check_one_live_mark(marks, line)
        words = marks.encode().translate(_PLAIN_MARKS).split()
        states, ys = (words, repeat(None)) if x is None else (words[1::2], map(int, words[::2]))
        rows = list(map(PrintedRow, states, repeat(x), ys, count(line)))
        return Picture(line, rows, x=x), run.end() - 1

    def row(self, text: str, line: int, above: Picture | None) -> Picture | None:
        """One line as a picture. `above` is one that ends on the line before."""
        if not (row := (_KEYED if self.key else self._row).fullmatch(text)):
            return None
        is_spaced = bool(not self.key and row["apart"])
        marks = row["marks"].translate(_GAPS) if is_spaced else row["marks"]
        if self.key:
            states = self._keyed_states(marks.upper(), line)
        elif marks.isdigit() and (not self._has_digit_marks or _is_total(text.strip(), above)):
            return None
        else:
            self._check_one_live_mark(marks, line)
            states = marks.translate(self._values).encode("latin-1")
            if self._is_doubled and states[::2] == states[1::2]:
                states = states[::2]
        y = None if row["y"] is None else whole(row["y"])
        return Picture(line, [PrintedRow(states, None, y, line)], row.start("marks"), is_spaced)

    def _keyed_states(self, row: str, line: int) -> bytes:
        marks = row if self.key == 1 else re.findall("..?", row)
        try:
            return bytes(map(states_by_mark(self.key).__getitem__, marks))
        except KeyError:
            raise self._error(line, "this row does not follow the key above.") from None

    def _check_one_live_mark(self, marks: str, line: int) -> None:
        self._has_o = self._has_o or "o" in marks or "O" in marks
        self._has_hash = self._has_hash or "#" in marks or "*" in marks
        if self._has_o and self._has_hash and self._may_mix:
            problem = f"beside '#' or '*', an 'o' may be a dead cell or a live one. {ADVICE}"
            raise self._error(line, problem)

    def review(self, pictures: list[Picture]) -> None:
        """What only all the rows together show: ornaments, and spaces for dead cells."""
        rows = (row.states for picture in pictures for row in picture.rows)
        widths = {len(row) for row in rows if 0 < row.count(0) < len(row)}  # of rows of both marks
        if widths and not self._expected.is_plain:
            for picture in pictures:
                _drop_ornaments(picture, widths)
        elif not (widths or self._are_digits):
            drawn = [p for p in pictures if not p.is_whole and p.rows[0].y is None and p.x is None]
            if odd := next((p for p in drawn if not p.lines_up_with(drawn[0])), None):
                raise self._error(odd.line, f"a space is not a cell. {ADVICE}")

    def _error(self, line: int, problem: str) -> Exception:
        return line_error(self._expected.origin, line, problem)


def _is_total(text: str, above: Picture | None) -> bool:
    """Under rows of 0 and 1, a number such as 11 that is not as wide as they are."""
    if not (above and text.isdigit()) or len(text) > _LONGEST_TOTAL or re.match("0.", text):
        return False
    return above.is_spaced or (len(above.rows) > 1 and len(text) != len(above.rows[-1].states))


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


def _has_digit_rows(text: str, expected: Expectation) -> bool:
    if expected.is_plain:
        return False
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
    return bool(re.search(r"(?m)^[ \t]*+[01][01 \t]*+$", text)) and expected.takes_unusual()


def _has_numbered_digit_rows(text: str, expected: Expectation) -> bool:
    """Whether lines like `2 0 1 1 0` start with their row's number, which then rises downwards."""
    states = range(min(expected.states, 10))
    digit = f"[0-{states[-1]}]"
    # Three numbers with commas between them are rather a row of a table.
    row = rf"^[ \t]*+-?[0-9]++(?:(?:[ \t]++{digit}){{2,}}+|(?:, *+{digit}){{3,}}+)[ \t,]*+$\n?"
    # Shorter lines may be coordinates, in either part of the puzzle.
    longest_cell = max(4, expected.dimensions) if expected.dimensions > 2 else 2
    may_be = False
    for picture in re.finditer(rf"(?m)(?:{row}){{2,{_ROWS_SAMPLED}}}+", text):
        rows = [line.replace(",", " ").split() for line in picture[0].splitlines()]
        numbers = [whole(row[0]) for row in rows]
        if any(above >= below for above, below in pairwise(numbers)):
            return False
        if len(rows[0]) > longest_cell and any(number not in states for number in numbers):
            return True
        may_be = True
    return may_be and expected.takes_unusual()


def _drop_ornaments(picture: Picture, widths: set[int]) -> None:
    """Take off a line such as `##########` that is as wide as no row of both marks."""
    for end in (0, -1):
        if picture.rows and picture.rows[end].y is None:
            bar = picture.rows[end].states
            is_bar = len(bar) > _LONGEST_TOTAL and len(bar) not in widths and len(set(bar)) == 1
            if is_bar and (bar[0] or len(picture.rows) == 1):
                del picture.rows[end]


def slip_in_row(words: str) -> str:
    """What is wrong with a line that is nearly a row."""
    marks = words.lstrip("-0123456789 ")
    if is_prose(marks) or 2 * sum(mark in ".#" for mark in marks) <= len(marks):
        return ""
    if stray := re.search(r"[^.#*oO0-9 |]", marks):
        return f"{quoted(stray[0])} is not a cell. {ADVICE}"
    return f"a space is not a cell. {ADVICE}" if " " in marks and not marks.strip("# ") else ""


def looks_like_cells(text: str) -> bool:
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
