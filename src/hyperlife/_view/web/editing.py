"""The changes that the page can make to a pattern and its settings. Each gives a new document."""

import re
from dataclasses import replace

import numpy as np

from ..._base.errors import BadValueError
from ..._base.text import parse_count
from ..._cells import Bitmap, CellList, Cells, place
from ..._document import Document
from ..._pattern import Pattern, in_dimensions
from ..._rules import LIFE, Rule
from ..._space import Cell, Space, board_size, dimension_count, lengths, overlap

MOST_EDITED = 5_000_000
_MOST_SOUP_DIMENSIONS = 8
# Dimensions: the side of a board or a soup that nobody has chosen, and a density that lasts.
_USUAL = {1: (96, 0.5), 2: (96, 0.35), 3: (16, 0.12), 4: (8, 0.04)}


def painted(document: Document, strokes: dict[Cell, bool]) -> Document:
    """With these cells made live or dead."""
    if document.cells.population > MOST_EDITED:
        raise BadValueError(f"A pattern of more than {MOST_EDITED:,} cells cannot be drawn on.")
    pattern = Pattern._of(document.cells)
    changed = [cell for cell, is_alive in strokes.items() if (cell in pattern) != is_alive]
    return replace(document, cells=(pattern ^ Pattern(changed))._cells)


def cleared(start: Document) -> Document:
    return _same_settings(start, CellList.empty(start.cells.dimensions), None)


def soup(start: Document) -> Document:
    dimensions = start.cells.dimensions
    if dimensions > _MOST_SOUP_DIMENSIONS:
        raise BadValueError(f"A soup has at most {_MOST_SOUP_DIMENSIONS} dimensions here.")
    side, density = _usual(dimensions)
    cells = Bitmap.random(start.size or (side,) * dimensions, density, None)
    return _same_settings(start, cells, "Random soup")


def pasted(start: Document, document: Document) -> Document:
    """A bare picture has no settings of its own, so it keeps the page's rule and dimensions."""
    if document.rule is not None or document.size is not None or document.cells.dimensions != 2:
        return document
    cells = in_dimensions(document.cells, max(2, start.cells.dimensions))
    needs_board = 0 in Rule(start.rule or LIFE).birth
    return replace(document, cells=cells, rule=None if needs_board else start.rule)


def with_rule(start: Document, text: str) -> Document:
    """The comments go, here and in other dimensions, since they tell of another pattern's life."""
    return replace(start, rule=text.strip() or None, comments=())


def with_dimensions(start: Document, text: str) -> Document:
    dimensions = dimension_count(parse_count(text, "dimensions"))
    cells = _flattened(start.cells, dimensions)
    start = replace(start, comments=())
    if start.size is None:
        return replace(start, cells=cells)
    added = (_usual(dimensions)[0],) * (dimensions - len(start.size))
    offset = (0,) * (dimensions - len(added)) + tuple(length // 2 for length in added)
    return replace(start, cells=place(cells, offset), size=(start.size + added)[:dimensions])


def with_edges(start: Document, edges: str) -> Document:
    if edges == "infinite":
        return replace(start, edges=edges, size=None)
    if start.size is not None:
        return replace(start, edges=edges)
    side, _ = _usual(start.cells.dimensions)
    used = lengths(start.cells.bounds or (range(1),) * start.cells.dimensions)
    size = tuple(max(side, length + 2) for length in used)
    return replace(start, cells=_centred(start.cells, size), edges=edges, size=size)


def with_size(start: Document, text: str) -> Document:
    """On a board of this size: where the cells are if they fit there, and else in its middle."""
    size = board_size([parse_count(part, "cells") for part in re.split("[x×]", text.lower())])
    cells = start.cells
    board = Space(cells.dimensions, "dead", size).board
    if board and cells.bounds and overlap(cells.bounds, board) != cells.bounds:
        cells = _centred(cells, size)
    return replace(start, cells=cells, size=size, edges=start.edges if start.size else "dead")


def _usual(dimensions: int) -> tuple[int, float]:
    return _USUAL.get(dimensions, (4, 3.0 ** (1 - dimensions)))


def _same_settings(start: Document, cells: Cells, name: str | None) -> Document:
    return Document(cells, rule=start.rule, edges=start.edges, size=start.size, name=name)


def _centred(cells: Cells, size: tuple[int, ...]) -> Cells:
    if cells.bounds is None:
        return cells
    spans = zip(cells.bounds, size, strict=True)
    return place(cells, tuple((length - axis.start - axis.stop) // 2 for axis, length in spans))


def _flattened(cells: Cells, dimensions: int) -> Cells:
    """In more dimensions, or in fewer if the cells are one layer thick along the axes lost."""
    if dimensions >= cells.dimensions or (
        cells.bounds and max(lengths(cells.bounds)[dimensions:]) > 1
    ):
        return in_dimensions(cells, dimensions)
    return CellList(np.ascontiguousarray(cells.coordinates()[:, :dimensions]))
