"""Cells as rows of characters: what pictures, boards and printouts share."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ..._base.errors import BadValueError
from ..._base.memory import Memory
from ..._base.text import brief, printable
from ..._cells import MAX_LISTED, Bitmap, CellList, Cells, Grid
from ..._cells.base import slices
from ..._space import Box, volume

ADVICE = "Use '#' for live cells and '.' for dead ones."
LIVE_MARKS = "#*OoXx1@█■●"
DEAD_MARKS = ".0-_·□○"

_BYTES_A_LINE = 160
_MAX_TITLE_LINES = 100
_LINE = re.compile(r"\s*(.*)(\n[^\S\n]*\n)?")
_UNDERLINE = re.compile(r"[-=~]{3,}")


def line_error(origin: str, line: int, problem: str) -> BadValueError:
    return BadValueError(f"{printable(origin)}, line {line}: {problem}")


def is_prose(line: str) -> bool:
    """Tell words from a row of cells, even one with a slip in it."""
    sample = line[:200]
    others = sum(c.isalnum() and c not in LIVE_MARKS + DEAD_MARKS for c in sample)
    return others > 0 and others >= min(3, sum(c in ".#*01" for c in sample))


def split_title(text: str) -> tuple[tuple[str, ...], int]:
    """The lines of words that stand above a blank line, and where the text after them starts."""
    title: list[str] = []
    kept = start = 0
    for match, _ in zip(_LINE.finditer(text), range(_MAX_TITLE_LINES), strict=False):
        line = match[1].rstrip()
        if is_prose(line):
            title.append(line)
        elif not (len(title) > kept and _UNDERLINE.fullmatch(line)):
            break
        if match[2]:
            kept, start = len(title), match.end()
    return tuple(title[:kept]), start


def lines_from(text: str, start: int) -> tuple[list[str], int]:
    """The lines from `start` on, less trailing spaces and outer blanks; and the first's number."""
    if not (first := re.compile(r"\S").search(text, start)):
        return [], 1
    start = text.rfind("\n", 0, first.start()) + 1
    body = text[start:].rstrip()
    Memory().require(4 * len(body) + _BYTES_A_LINE * body.count("\n"), "Reading the picture")
    return [line.rstrip() for line in body.split("\n")], text.count("\n", 0, start) + 1


def cells_of(rows: Sequence[str], live: str) -> Cells:
    """Where the mark `live` stands in ASCII rows, which may differ in length."""
    width = max(map(len, rows))
    if max(width, 64) * len(rows) > 64 * sum(map(len, rows)):
        return CellList.of(np.column_stack(live_places(rows, live)))
    words = np.zeros((len(rows), (width + 63) // 64), np.uint64)
    for _, band in slices((range(width), range(len(rows)))):
        marks = "".join([row.ljust(width) for row in rows[band.start : band.stop]]).encode()
        grid = np.frombuffer(marks, np.uint8).reshape(-1, width) == ord(live)
        words[band.start : band.stop] = Bitmap.of(grid).words
    return Bitmap(words, (0, 0))


def live_places(rows: Sequence[str], live: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The column and the row of each `live` mark in ASCII rows."""
    marks = "".join(rows).encode()
    Memory().require(2 * len(marks) + 64 * marks.count(live.encode()), "Reading the picture")
    places = np.flatnonzero(np.frombuffer(marks, np.uint8) == ord(live))
    starts = np.cumsum([0, *map(len, rows)])
    row = starts.searchsorted(places, "right") - 1
    return places - starts[row], row


def spelled(grid: Grid, marks: str = ".#") -> list[str]:
    """The rows of a grid, in the marks for a dead and a live cell."""
    text = np.frombuffer(marks.encode(), np.uint8)[grid.view(np.uint8)].tobytes().decode()
    width = grid.shape[-1]
    return [text[start : start + width] for start in range(0, len(text), width)]


def bands(cells: Cells, frame: Box, marks: str = ".#") -> Iterator[list[str]]:
    """The rows of a frame, a few million cells at a time."""
    return (spelled(cells.window(part), marks) for part in slices(frame))


def check_area(frame: Box, kind: str) -> None:
    if volume(frame) > MAX_LISTED:
        raise BadValueError(
            f"The {kind} would show {brief(volume(frame))} cells, past the limit of 10^8. "
            "Use the format rle or hyperlife."
        )
