"""Plaintext, or `.cells`: `!` comments, then rows of `O` and `.`. An empty line is a row.

David Bell's dbLife is the same, but its rows may have counts.
"""

import re
from dataclasses import replace
from typing import BinaryIO

from ..._base.text import quoted
from ..._cells import CellList, place
from ..._document import Document, Doubt, frame_of
from ..._rules import LIFE
from ..._text.lines import Source, is_prose, lines_from
from ..spelling import RULE_REMARK, bands, cells_of, check_area, encoded, remarks, with_stated_rule
from ..writing import check_listable
from . import picture

# What only the picture reader understands: other marks, and separators between cells.
_PICTURE_ONLY = " \t,;|#Xx01"
_DBLIFE_OPENING = r"(?:\s*+!.*+)*+\s*+(?:((?:[0-9]{0,100}[hjkl])*+)@!?[ \t]*+\n)?"
_MOVES = {"h": (-1, 0), "l": (1, 0), "k": (0, -1), "j": (0, 1)}


def read(text: str, origin: str) -> Document:
    source = Source(text, origin)
    lines, first = lines_from(text, 0)
    if not lines:
        raise source.error(0, "there is nothing here: neither a '!' comment nor a row.")
    name, comments = _take_remarks(lines, source, first)
    numbered = [(index, line) for index, line in enumerate(lines, first - 1) if line != "!"]
    filled = [place for place, (_, line) in enumerate(numbered) if line]
    empty = with_stated_rule(Document(CellList.empty(2), name=name, comments=comments))
    if not filled:
        return empty
    numbered = numbered[filled[0] : filled[-1] + 1]
    indent = min(len(line) - len(line.lstrip()) for _, line in numbered if line)
    body = "\n".join(line[indent:] for _, line in numbered)

    if stray := re.search(r"[^.Oo*\n]", body):
        if stray[0] in _PICTURE_ONLY and len(filled) > 1:
            bare = "\n" * (first - 1) + "\n".join("" if line == "!" else line for line in lines)
            drawn = picture.read(bare, origin)
            return replace(empty, cells=drawn.cells, extent=drawn.extent, doubt=drawn.doubt)
        raise source.line_error(
            numbered[body.count("\n", 0, stray.start())][0],
            f"{quoted(stray[0])} is not a cell. Use 'O' for live cells and '.' for dead ones.",
        )
    rows = body.upper().replace("*", "O").split("\n")
    return _with_rows(empty, rows, origin)


def write(document: Document, stream: BinaryIO) -> None:
    check_listable(document)
    box = frame_of(document)
    check_area(box, "cells format")
    lines = remarks(document, "!Name: ", "!") or ["!"]
    if any(RULE_REMARK.match(line.removeprefix("!Name:").removeprefix("!")) for line in lines):
        lines.append(f"!Rule: {LIFE}")  # or else a comment would be heeded
    stream.write(encoded(lines))
    for rows in bands(document.cells, box, ".O"):
        stream.write(encoded(rows))


def _take_remarks(
    lines: list[str], source: Source, first: int
) -> tuple[str | None, tuple[str, ...]]:
    """The name and comments. Their lines, and those of a title, become a bare `!`."""
    comments = []
    title = None  # where words with no mark began, until a blank line or a comment closes them
    in_rows = False
    for index, line in enumerate(lines):
        words = line.lstrip()
        if words.startswith("!"):
            title = None
            comments.append(words[1:].strip())
            lines[index] = "!"
        elif not words:
            title = None
        elif not in_rows and is_prose(words):
            title = index if title is None else title
            comments.append(words)
            lines[index] = "!"
        elif title is None:
            in_rows = True
        else:
            break
    if title is not None:
        raise source.line_error(
            first - 1 + title, "these words are not a row of cells. Put '!' before a comment."
        )
    name = next((comment for comment in comments if comment.lower().startswith("name:")), None)
    kept = tuple(comment for comment in comments if comment and comment is not name)
    return name and name[5:].strip(), kept


def _with_rows(document: Document, rows: list[str], origin: str) -> Document:
    """An empty line is a row, unless a file that spells out its dead cells is double-spaced."""
    filled = [row for row in rows if row]
    spelled_out = len(set(map(len, filled))) == 1 and any(row.endswith(".") for row in filled)
    if spelled_out and len(filled) > 2 and filled == rows[::2]:
        notice = f"{origin} is double-spaced: its empty lines are not read as rows."
        rows, document = filled, replace(document, notices=(notice,))
    elif spelled_out and len(filled) < len(rows):
        doubt = Doubt(
            f"{origin}: an empty line may be a row of dead cells, or a stray line. Remove a stray "
            "one, or keep a row with --from cells."
        )
        document = replace(document, doubt=doubt)
    return replace(document, cells=cells_of(rows, "O"), extent=(max(map(len, rows)), len(rows)))


def read_dblife(text: str, origin: str) -> Document:
    """A line such as `2k3h@!` moves the top-left corner with the keys of vi: 2 up and 3 left."""
    from ..golly.run_lengths import Alphabet, parse

    source = Source(text, origin)
    opening = re.match(_DBLIFE_OPENING, text)
    assert opening is not None
    if not opening[0].strip():
        raise source.error(0, "a dbLife file starts with a '!' comment.")
    x = y = 0
    for times, key in re.findall(r"([0-9]*)(.)", opening[1] or ""):
        x, y = (at + step * int(times or 1) for at, step in zip((x, y), _MOVES[key], strict=True))
    start = opening.end()
    stop = re.compile(r"^!|\Z", re.MULTILINE).search(text, start)
    assert stop is not None
    if more := re.compile(r"^[ \t]*+[^!\s]", re.MULTILINE).search(text, stop.start()):
        raise source.error(more.start(), "the cells go on after a comment. Move it to the top.")
    if count := re.compile(r"[0-9][ \t]*+\n").search(text, start, stop.start()):
        raise source.error(count.start(), "a count has no cell after it.")
    stray = "is not part of a row. Use 'O', '.' and counts."
    cells, _ = parse(source, start, stop.start(), Alphabet(".", "O*", "\n", stray, ignored=" \t"))
    comments = tuple(line.strip() for line in re.findall(r"(?m)^[ \t]*!(.*)", text))
    return with_stated_rule(Document(place(cells, (x, y)), comments=comments))
