"""How the text formats spell things: cells as numbers or as rows of marks, and comments."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.errors import BadValueError
from .._base.machine import Memory
from .._base.text import brief
from .._cells import MAX_LISTED, Bitmap, CellList, Cells, Coordinates, Grid, States
from .._cells.base import slices, translated
from .._document import Document
from .._rules import Rule
from .._space import Box, corner, lengths, volume

# Indexed [item, character]. Zero bytes are padding, which `joined` drops.
Characters = NDArray[np.uint8]

_VALUES_A_BATCH = 2**18
# Golly reads the rest of a very long line as a new one.
_LONGEST_COMMENT = 4000
RULE_REMARK = re.compile(r"\s*rule *[:=] *(\S.*)", re.IGNORECASE)


def spelled_numbers(numbers: NDArray[Any]) -> Characters:
    if numbers.dtype == object:
        return numbers.astype(np.bytes_).view(np.uint8).reshape(len(numbers), -1)
    rest = np.abs(numbers)
    largest = int(rest.max(initial=0))
    rest = rest.astype(np.min_scalar_type(largest))
    characters = np.zeros((len(numbers), 1 + len(str(largest))), np.uint8)
    characters[numbers < 0, 0] = ord("-")
    characters[:, -1] = rest % 10 + ord("0")
    for column in range(characters.shape[1] - 2, 0, -1):
        rest //= 10
        characters[:, column] = (rest % 10 + ord("0")) * (rest > 0)
    return characters


def joined(characters: Characters) -> bytes:
    return characters.tobytes().translate(None, b"\0")


def spelled_rows(rows: Coordinates, separator: str) -> bytes:
    """A line of numbers for each row."""
    ends = np.full(rows.shape, ord(separator), np.uint8)
    ends[:, -1] = ord("\n")
    return joined(np.hstack([spelled_numbers(rows.reshape(-1)), ends.reshape(-1, 1)]))


def batches(cells: Cells) -> Iterator[tuple[Coordinates, States]]:
    """The cells in reading order, a few at a time. A crowded box is never listed whole."""
    box = cells.bounds
    if box and cells.population > _VALUES_A_BATCH and volume(box) < 32 * cells.population:
        for part in slices(box):
            window = cells.state_window(part).reshape(-1)
            keys = np.flatnonzero(window != 0)
            states = window[keys] if cells.top_state > 1 else np.ones(len(keys), np.uint8)
            rows = np.empty((len(keys), cells.dimensions), np.int64)
            for axis, length in enumerate(lengths(part)):
                keys, rows[:, axis] = np.divmod(keys, length)
            yield from _cut(translated(rows, corner(part)), states)
    else:
        yield from _cut(cells.coordinates(), cells.listed_states())


def _cut(rows: Coordinates, states: States) -> Iterator[tuple[Coordinates, States]]:
    count = max(1, _VALUES_A_BATCH // rows.shape[1])
    for start in range(0, len(rows), count):
        yield rows[start : start + count], states[start : start + count]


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


def comment_text(line: str) -> str:
    """A comment without its `#`, `#C`, `#D` or `#O`."""
    return re.sub(r"^#(?:[CcDdOo](?![A-Za-z]))?[ \t]?", "", line).rstrip()


def with_stated_rule(document: Document) -> Document:
    """Heed the last title or comment like `Rule: B36/S23`, in a format with no place for a rule."""
    lines = (document.name or "", *document.comments)
    stated = [found for line in lines if (found := RULE_REMARK.fullmatch(line))]
    if not stated:
        return document
    line, words = stated[-1][0], stated[-1][1]
    # It stays text, so that a rule file or the caller's rule can stand in for a name.
    first = words.split()[0]
    rule = first if re.search(r"[0-9/]", first) else words.partition("(")[0].strip(" .,;") or words
    for text in (first, words.partition("(")[0], words):
        with suppress(BadValueError):
            Rule(text := text.strip(" .,;"))
            rule = text
    return replace(
        document,
        rule=rule,
        name=None if document.name == line else document.name,
        comments=tuple(comment for comment in document.comments if comment != line),
    )


def remarks(document: Document, name_mark: str, comment_mark: str) -> list[str]:
    """The name and the comments as lines, none of which can break out of its mark."""
    lines = [name_mark + " ".join(document.name.split())] if document.name else []
    for comment in document.comments:
        lines += [comment_mark + line for line in comment.splitlines() or [""]]
    return [
        (comment_mark * (start > 0) + line[start : start + _LONGEST_COMMENT]).rstrip()
        for line in lines
        for start in range(0, len(line), _LONGEST_COMMENT)
    ]


def encoded(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).replace("\0", " ").encode(errors="replace")
