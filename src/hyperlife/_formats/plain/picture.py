"""A flat picture: rows of `#` and `.`, on several lines or on one."""

import re
from collections.abc import Callable
from itertools import groupby
from typing import BinaryIO

from ..._base.errors import BadValueError
from ..._base.machine import Memory
from ..._base.text import printable, quoted
from ..._document import Document, Doubt, frame_of
from ..._text import ADVICE, DEAD_MARKS, LIVE_MARKS
from ..._text.lines import is_prose, line_error, lines_from, split_title
from ..spelling import bands, cells_of, check_area, with_stated_rule

_Refusal = Callable[[int, str], BadValueError]  # a row's index and its problem

_GAP = re.compile(r"[ \t]+|[,;|] ?")


def read(text: str, origin: str) -> Document:
    text = text.replace("…", "...")  # a word processor's doing
    title, start = split_title(text)
    lines, first = lines_from(text, start)
    if not lines:
        cause = f"has no picture under {quoted(title[0])}" if title else "is empty"
        raise BadValueError(f"{printable(origin)} {cause}. {ADVICE}")
    one_line = len(lines) == 1

    def refuse(row: int, problem: str) -> BadValueError:
        return line_error(origin, first if one_line else first + row, problem)

    if is_prose(lines[0]):
        words = quoted(lines[0].strip())
        if one_line:
            raise refuse(0, f"{words} is neither a picture nor a built-in name. {ADVICE}")
        raise refuse(0, f"{words} is not a row of cells. A title needs a blank line after it.")

    if one_line:
        rows = _split_line(lines[0])
    else:
        rows = _spaces_as_dead(lines, refuse) or _close_gaps(_dedent(lines, refuse), refuse)
    rows = _plain_marks(rows, refuse)
    doubt = None
    if "" in rows:
        if any(rows[1::2]) or not all(rows[::2]):  # it is not merely double-spaced
            doubt = Doubt(
                f"{origin}, line {first + rows.index('')}: a blank line may be a row of dead "
                "cells, or no row. Fill it with '.', or give --from picture to skip it."
            )
        rows = _without_blanks(rows, refuse)
    document = Document(
        cells_of(rows, "#"),
        extent=(max(map(len, rows)), len(rows)),
        name=title[0] if title else None,
        comments=title[1:],
        format="picture",
        doubt=doubt,
    )
    return with_stated_rule(document)


def write(document: Document, stream: BinaryIO) -> None:
    """The smallest box around the cells: a picture has no position."""
    frame = frame_of(document)
    check_area(frame, "picture")
    for rows in bands(document.cells, frame):
        stream.write(("\n".join(rows) + "\n").encode())


def _split_line(line: str) -> list[str]:
    Memory().require(160 * (line.count(" ") + line.count("\t")), "Reading the picture")
    return line.split()


def _spaces_as_dead(lines: list[str], refuse: _Refusal) -> list[str] | None:
    """The rows of a picture of one mark and spaces. Marks side by side show that none separates."""
    mark = lines[0][-1]
    if mark not in LIVE_MARKS or any(line.strip(f" {mark}") for line in lines):
        return None
    indent = min(line.index(mark) for line in lines if line)
    rows = [line[indent:] for line in lines]
    if not (any(" " in row for row in rows) and any(mark * 2 in row for row in rows)):
        return None
    if len(rows) > 3 and not any(rows[1::2]):
        raise refuse(
            1, "every other line is blank. Remove these lines, or write dead cells as '.'."
        )
    return [row.replace(" ", ".") or "." for row in rows]


def _dedent(lines: list[str], refuse: _Refusal) -> list[str]:
    rows = [line.lstrip() for line in lines]
    indent = min(len(line) - len(row) for line, row in zip(lines, rows, strict=True) if row)
    for index, (line, row) in enumerate(zip(lines, rows, strict=True)):
        if len(line) - len(row) > indent:
            raise refuse(index, f"this row is indented more than another. {ADVICE}")
    return rows


def _close_gaps(rows: list[str], refuse: _Refusal) -> list[str]:
    """The rows without what separates single cells, which must be the same everywhere."""
    gap = _GAP.match(next((row for row in rows if len(row) > 1), ""), 1)
    if not gap:
        return rows
    closed = [row[:: len(gap[0]) + 1] for row in rows]
    for index, (row, cells) in enumerate(zip(rows, closed, strict=True)):
        if gap[0][0] in cells or gap[0].join(cells) != row:
            raise refuse(index, f"the cells are not evenly spaced. {ADVICE}")
    lengths = [len(cells) for cells in closed if cells]
    if gap[0][0] == " " and len(set(lengths)) > 1 and not set(DEAD_MARKS) & set("".join(closed)):
        raise refuse(0, f"a space is not a cell. {ADVICE}")
    return closed


def _plain_marks(rows: list[str], refuse: _Refusal) -> list[str]:
    """The rows in `#` and `.`. A picture has one mark for live cells and one for dead ones."""
    body = "\n".join(rows).replace("o", "O").replace("x", "X")
    live, dead = (
        max((mark for mark in marks if mark in body), key=body.count, default=marks[0])
        for marks in (LIVE_MARKS, DEAD_MARKS)
    )
    if stray := re.search(f"[^{re.escape(live + dead)}\n]", body):
        index = body.count("\n", 0, stray.start())
        typed = rows[index][stray.start() - body.rfind("\n", 0, stray.start()) - 1]
        what = "a space" if typed == " " else quoted(typed)
        beside = (
            f" in a picture of '{live}' and '{dead}'" if typed in LIVE_MARKS + DEAD_MARKS else ""
        )
        raise refuse(index, f"{what} is not a cell{beside}. {ADVICE}")
    return body.replace(live, "#").replace(dead, ".").split("\n")


def _without_blanks(rows: list[str], refuse: _Refusal) -> list[str]:
    """A blank line is no row where every dead cell is written out. Elsewhere it might be one."""
    filled = [row for row in rows if row]
    heights = {len(list(group)) for has_cells, group in groupby(rows, bool) if has_cells}
    if len(set(map(len, filled))) > 1 or not any("." in row for row in filled):
        raise refuse(rows.index(""), "a blank line in a picture. Remove it, or fill it with '.'.")
    if len(heights) == 1 and heights != {1}:
        raise refuse(
            rows.index(""),
            "a blank line in a picture. Remove it, or put z=0, z=1, ... above the layers.",
        )
    return filled
