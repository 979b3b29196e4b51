"""Life 1.05 and 1.06, which share the suffix `.lif`.

The first is blocks of `*` and `.`, each under a `#P x y` line that places it. The second is one
`x y` line for each live cell.
"""

import re
from dataclasses import replace
from typing import BinaryIO

import numpy as np

from ..._base.text import quoted
from ..._cells import CellList, Coordinates
from ..._cells.base import narrowed, translated
from ..._document import Document, rule_of
from ..._rules import LIFE
from ..._space import corner
from ..._text.lines import Source, lines_from
from ..._text.sheets import Layout, integer_rows
from ..spelling import batches, encoded, live_places, remarks, spelled, spelled_rows
from ..writing import check_listable
from . import Header, after_signature, check_for_golly, spell_rule, stored_cells

_BLOCK = 64  # cells a side: a line may have 80 characters
_PAIR = r"([-+]?[0-9]{1,4000})[\s,;]+([-+]?[0-9]{1,4000})"


def read_life105(text: str, origin: str) -> Document:
    source = Source(text, origin)
    start = after_signature(text, r"# ?Life +1\.05")
    header = Header(source)
    lines, first = lines_from(text, start or 0)
    rows, starts = [], []
    x = y = 0
    for index, line in enumerate(map(str.lstrip, lines), first - 1):
        if re.match(r"#P(?![a-z])", line, re.IGNORECASE):
            place = re.fullmatch(rf"..(?:\s*{_PAIR})?", line)
            if not place:
                raise source.line_error(index, "'#P' takes two whole numbers, like '#P -4 1'.")
            x, y = (int(place[1]), int(place[2])) if place[1] else (x, y)
        elif cell := re.fullmatch(_PAIR, line):  # Life 1.06 under the wrong header
            rows.append("*")
            starts.append((int(cell[1]), int(cell[2])))
        elif stray := line.lstrip(".*Oo"):
            if not re.match(r"#(?![.#]*$)|#$", line):
                fault = "is not a cell. Use '*' for live cells and '.' for dead ones."
                raise source.line_error(index, f"{quoted(stray[0])} {fault}")
            header.read_remark(line, index)
        elif line:
            rows.append(line.upper().replace("O", "*"))
            starts.append((x, y))
            y += 1
    if start is None and not rows:
        raise source.error(0, "there is no '#Life 1.05' line, nor any row of cells.")
    column, row = live_places(rows, "*")
    coordinates = narrowed(np.array(starts, object).reshape(-1, 2))[row]
    coordinates[:, 0] += column
    return header.document(CellList.of(coordinates))


check_life105 = check_for_golly


def write_life105(document: Document, stream: BinaryIO) -> None:
    check_listable(document)
    stored_cells(replace(document, generation=0))  # checks the background
    old_order = re.sub(r"^B([0-9]*)/S([0-9]*)$", r"\2/\1", spell_rule(document))
    rule_line = "#N" if rule_of(document) == LIFE else f"#R {old_order}"
    stream.write(encoded(["#Life 1.05", *remarks(document, "#D Name: ", "#D "), rule_line]))
    left, top = corner(document.cells.bounds or (range(0), range(0)))
    for batch, _ in batches(document.cells):
        blocks = translated(batch, (-left, -top)) // _BLOCK
        order = np.lexsort(blocks.T)
        cuts = 1 + np.flatnonzero((np.diff(blocks[order], axis=0) != 0).any(axis=1))
        for block in np.split(batch[order], cuts):
            stream.write(encoded(_block_lines(block)))


def _block_lines(cells: Coordinates) -> list[str]:
    start = cells.min(axis=0)
    x, y = (cells - start).astype(np.int64).T
    grid = np.zeros((1, y.max() + 1, x.max() + 1), np.bool_)
    grid[0, y, x] = True
    return [f"#P {start[0]} {start[1]}", *(row.rstrip(".") or "." for row in spelled(grid, ".*"))]


def read_life106(text: str, origin: str) -> Document:
    source = Source(text, origin)
    start = after_signature(text, r"# ?Life +1\.06")
    header = Header(source)
    header.read_remarks(start or 0)
    spaced = Source(text.replace(",", " ").replace(";", " "), origin)
    rows = integer_rows(spaced, start or 0, Layout(2, [0, 1]))
    if start is None and not len(rows):
        raise source.error(0, "there is no '#Life 1.06' line, nor any cell.")
    return header.document(CellList.of(rows))


def write_life106(document: Document, stream: BinaryIO) -> None:
    check_listable(document)
    stream.write(b"#Life 1.06\n")
    for batch, _ in batches(document.cells):
        stream.write(spelled_rows(batch, " "))
