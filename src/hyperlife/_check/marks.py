"""Rows that a program printed in other marks, in colour or spaced out, rewritten in `#` and `.`."""

import re
from collections import Counter

from .._formats.parsing.rows import DEAD_MARKS, LIVE_MARKS

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_GAPS = str.maketrans("", "", " \t,|")
# Unlike a total, or a cycle beside its total, this can only be a row.
_DIGIT_ROW = re.compile(r"(?m)^[ \t]*(?:0[01]++|[01](?:[ \t,]++[01]){2,}+)[ \t,]*$")


def without_colours(text: str) -> str:
    return _COLOUR.sub("", text)


def has_digit_rows(text: str) -> bool:
    """Whether cells are printed as 0 and 1. One such line may still be a list of totals."""
    first = _DIGIT_ROW.search(text)
    return bool(first and _DIGIT_ROW.search(text, first.end()))


def with_plain_marks(text: str) -> str:
    """Every line keeps its number. The marks are the pair that most rows are made of."""
    lines = text.split("\n")
    cells = [line.translate(_GAPS) for line in lines]
    pairs = Counter(
        (live, dead)
        for marks in map(set, cells)
        if len(marks) == 2
        for live in marks.intersection(LIVE_MARKS)
        for dead in marks.intersection(DEAD_MARKS)
    )
    if not has_digit_rows(text):
        del pairs["1", "0"]
    if pairs and len(lines) > 1 + text.endswith("\n"):
        (live, dead), _ = pairs.most_common(1)[0]
        plain = str.maketrans(live + dead, "#.")
        for index, (line, row) in enumerate(zip(lines, cells, strict=True)):
            if row and not row.strip(live + dead) and _is_even(line, row):
                lines[index] = line.removesuffix(line.lstrip()) + row.translate(plain)
            elif live != "*" and not row.strip("*"):
                lines[index] = ""  # a rule drawn across the page
    return "\n".join(lines)


def _is_even(line: str, row: str) -> bool:
    """Whether the cells stand all together or all apart."""
    return len(re.findall(r"[^ \t,|]+", line)) in (1, len(row))
