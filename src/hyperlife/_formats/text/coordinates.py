"""A bare list of live cells, one a line and x first, in any dimension."""

import re
from collections.abc import Sequence

from ..._base.errors import BadValueError
from ..._cells import CellList
from ..._document import Document
from ..._space import dimension_count
from ..parsing.columns import Layout, integer_rows
from ..parsing.lines import Source, comment_text, with_stated_rule
from ..parsing.rows import split_title

_TO_SPACES = str.maketrans(',;|"()[]', " " * 8)
_ROW = re.compile(r" *+(?:[-+−]?(?:0|[1-9][0-9]{0,3999}+)(?:\.0++)?(?:[ \t]++|$))++")
_LINE = re.compile(r"^[ \t]*+[^#\s].*", re.MULTILINE)
_SAMPLE = 2**14
_WIDEST_GUESSED = 4


def recognises(text: str, origin: str) -> bool:
    lines = _LINE.findall(text[split_title(text)[1] :][:_SAMPLE].replace("−", "-"))
    lines = lines[:-1] if len(text) > _SAMPLE else lines
    if any(re.search(r"^\s*[,;|]|[,;|\t]\s*[,;|\t]\s*[0-9]|[0-9],[0-9]+;", line) for line in lines):
        return False  # a blank cell, or a decimal comma, of a spreadsheet
    spaced = [line.translate(_TO_SPACES).strip() for line in lines]
    if not all(_ROW.fullmatch(line) for line in spaced if line):
        return False
    rows = [[int(word.partition(".")[0]) for word in line.split()] for line in spaced if line]
    rows = rows[1:] if len(rows) > 1 and len(rows[0]) == 1 else rows
    if len(set(map(len, rows))) != 1 or len(rows[0]) < 2:
        return False
    # `010 001 111` is a picture on one line, and so is `11 11`.
    if len(rows) == 1 and not "".join(spaced).strip("01 \t"):
        return False
    if rows[0] == list(range(max(3, len(rows[0])))) and max(map(max, rows[1:]), default=2) <= 1:
        return False  # the column names that pandas puts above a grid
    return are_coordinates(rows, origin, "--from csv")


def are_coordinates(rows: Sequence[Sequence[int]], origin: str, as_grid: str) -> bool:
    """Tell cells from a grid of states, given rows of one length. Refuse what may be either."""
    values = [value for row in rows for value in row]
    if not values or (min(values) >= 0 and max(values) <= 1):
        return False
    if min(values) < 0 or max(values) > 255 or len(rows[0]) == 2:
        return True
    if len(rows[0]) > _WIDEST_GUESSED or len(set(map(tuple, rows))) < len(rows):
        return False
    if 2 * sum(value <= 1 for value in values) < len(values):
        return True
    raise BadValueError(
        f"{origin} may be coordinates in {len(rows[0])} dimensions, or a grid with states above 1. "
        f"Choose with --from coordinates or {as_grid}."
    )


def read(text: str, origin: str) -> Document:
    title, start = split_title(text)
    source = Source(text[:start] + _spaced(text[start:]), origin)
    lines = _LINE.finditer(source.text, start)
    first, second = next(lines, None), next(lines, None)
    if first is None:
        raise source.error(0, "there is no line of coordinates, such as '4 -2'.")
    count = None
    if second and len(first[0].split()) == 1 < len(second[0].split()):
        count = source.integer(first[0].strip(), text.count("\n", 0, first.start()), "a count")
        first = second
    width = dimension_count(len(first[0].split()))
    rows = integer_rows(source, first.start(), Layout(width, list(range(width))))
    if count not in (None, len(rows)):
        raise source.error(start, f"the count at the top is not the {len(rows):,} cells below it.")
    remarks = [*title, *map(comment_text, re.findall(r"(?m)^#.*", text[start : first.start()]))]
    notice = f"{origin} is read as coordinates in {width} dimensions. --from csv reads a grid."
    document = Document(
        CellList.of(rows), comments=tuple(remarks), notices=(notice,) if width > 2 else ()
    )
    return with_stated_rule(document, origin)


def _spaced(text: str) -> str:
    """One cell a line, between spaces, though they came as `(1, 2), (3, 4)`."""
    if ")" in text or "]" in text:
        text = re.sub(r"[)\]][ ,;]*+[(\[]", "\n", text)
    return text.translate(_TO_SPACES)
