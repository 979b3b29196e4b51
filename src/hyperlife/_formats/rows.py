"""Cells as rows of characters: what pictures, boards and printouts share."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from .._base.errors import BadValueError
from .._base.machine import Memory
from .._base.text import brief
from .._cells import MAX_LISTED, Bitmap, CellList, Cells, Grid
from .._cells.base import slices
from .._space import Box, volume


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
