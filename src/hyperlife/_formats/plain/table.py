"""CSV: coordinates under an `x,y,z,...` header, with a `state` column if need be, or a grid."""

import re
from collections.abc import Iterator
from dataclasses import replace
from string import ascii_lowercase
from typing import BinaryIO

import numpy as np

from ..._base.text import brief, quoted
from ..._cells import CellList, Coordinates, from_listed
from ..._document import Document
from ..._space import MAX_DIMENSIONS, axis_name
from ..._text.columns import Layout, integer_rows, values_of
from ..._text.lines import Source
from ..comments import encoded, with_stated_rule
from ..holding import check_listable, rule_of
from ..numbers import batches, batches_with_states, spelled_rows
from . import grid

_SEPARATORS = ";\t|,"  # the comma last, because beside another it is a decimal mark
_AXIS = re.compile(r"[xyzwuv]|x[1-9][0-9]{0,4}")
_NEARLY_AXIS = re.compile(r"rows?|col(?:umn)?s?|[xyzw][_ ]?(?:pos|coord)[a-z]*|[a-z]+[_ ][xyzw]")
_CELL = re.compile(r"[01](?:[.,]0+)?(?:e[-+]?0+)?|true|false")
_LABEL = re.compile(r"|id|index|no\.?|name|label|(?:note|comment|remark)s?|unnamed: [0-9]+")
_ROW_WITH_SLIP = re.compile(r"(?:^|[,;\t|])[0-9]++[,;\t|][0-9]")
_SAMPLE = 2**16
_LINE = re.compile(r".+")


def read(text: str, origin: str) -> Document:
    source = Source(_with_digits(text), origin)
    title = []
    for match in _LINE.finditer(source.text):
        line = match[0].lower()
        separator = _separator(line)
        values = values_of(line.lstrip("#"), separator)
        filled = [value for value in values if value]
        if not filled or re.fullmatch(r"\s*\"?sep=.\"?\s*", line):
            continue
        axes = sum(map(bool, map(_AXIS.fullmatch, set(filled))))
        if "x" in filled and axes + ("state" in filled) > (len(filled) > 1):
            document = _coordinates(source, match, values, separator)
        elif len(filled) > 1 and all(map(_NEARLY_AXIS.fullmatch, filled)):
            raise source.error(match.start(), "name the columns of coordinates x, y, z, w, x5, ...")
        elif separator and _is_title(filled) and (columns := grid.cell_columns(values)):
            document = grid.read_columns(source, match.end(), separator, values, columns)
        elif line.lstrip().startswith(grid.COMMENT) or _is_title(filled):
            title.append(match[0].strip(f'#" {_SEPARATORS}'))
            continue
        elif _are_column_names(values):
            document = grid.read(source, match.end(), separator, has_index=not values[0])
            if values[0] == "0" and document.cells.top_state > 1:
                notice = f"{origin}: the row 0, 1, 2, ... is read as column names, not as states."
                document = replace(document, notices=(notice, *document.notices))
        else:
            document = grid.read(source, match.start(), separator)
            if document.cells.top_state > 1 and title and _ROW_WITH_SLIP.search(title[-1]):
                raise source.error(match.start() - 1, f"{quoted(title[-1])} is not a row of cells.")
        named = replace(document, name=title[0] if title else None, comments=tuple(title[1:]))
        return with_stated_rule(named, origin)
    raise source.error(0, "there is neither a header like x,y,z nor a grid of 0 and 1.")


def check_settings(document: Document) -> None:
    rule_of(document)


def write(document: Document, stream: BinaryIO) -> None:
    check_listable("csv", document)
    cells = document.cells
    header = ",".join(map(axis_name, range(cells.dimensions)))
    parts: Iterator[Coordinates]
    if cells.top_state > 1:
        header, parts = f"{header},state", map(np.column_stack, batches_with_states(cells))
    else:
        parts = batches(cells)
    stream.write(encoded([header]))
    for part in parts:
        stream.write(spelled_rows(part, ","))


def _with_digits(text: str) -> str:
    """A sheet whose live cells hold a mark, and its dead ones a dot or nothing, in 1 and 0."""
    marks = set(text[:_SAMPLE]) - set(f'{_SEPARATORS}". \n')
    is_marked = marks and any(marks <= set(kind) for kind in ("xX", "oO", "#", "*"))
    if is_marked and any(mark in text for mark in _SEPARATORS):
        return text.translate({ord("."): "0", **dict.fromkeys(map(ord, marks), "1")})
    return text


def _are_column_names(values: list[str]) -> bool:
    """The header that pandas, R or a spreadsheet puts above a grid: 0,1,2 or V1,V2 or A,B."""
    names = values if values[0] else values[1:]
    numbers = range(len(names))
    return len(names) > 2 and names in (
        [str(number) for number in numbers],
        [f"v{number + 1}" for number in numbers],
        list(ascii_lowercase[: len(names)]),
    )


def _separator(line: str) -> str | None:
    """None means spaces. A tab at either end separates only if nothing else does."""
    inner = line.strip()
    return next((mark for mark in _SEPARATORS if mark in inner), "\t" if "\t" in line else None)


def _is_title(values: list[str]) -> bool:
    """Tell words from a row of cells, even one with a slip in it."""
    cells = sum(map(bool, map(_CELL.fullmatch, values)))
    return 2 * cells <= len(values) and any(
        re.search(r"[^\W\d]{2}", value) and not _CELL.fullmatch(value) for value in values
    )


def _coordinates(
    source: Source, header: re.Match[str], names: list[str], separator: str | None
) -> Document:
    """Labels and row numbers are left out. Any other column might say which cells live."""
    columns: dict[int, int] = {}
    for column, name in enumerate(names):
        if _AXIS.fullmatch(name):
            axis = "xyzwuv".index(name) if len(name) == 1 else int(name[1:]) - 1
            if columns.setdefault(axis, column) != column:
                raise source.error(header.start(), f"two columns hold {axis_name(axis)}.")
        elif not _LABEL.fullmatch(name) and (name != "state" or names.count(name) > 1):
            raise source.error(
                header.start(), f"the column {quoted(name)} is not an axis: x, y, z, w, x5, ..."
            )
    if (gap := min(set(range(len(columns) + 1)) - set(columns))) < len(columns):
        raise source.error(header.start(), f"the header has no column {axis_name(gap)}.")
    if len(columns) > MAX_DIMENSIONS:
        raise source.error(header.start(), f"the header is past {MAX_DIMENSIONS:,} dimensions.")
    width = 1 + max(column for column, name in enumerate(names) if name)
    wanted = [columns[axis] for axis in range(len(columns))]
    wanted += [names.index("state")] if "state" in names else []
    rows = integer_rows(source, header.end() + 1, Layout(width, wanted, separator, grid.COMMENT))
    left_out = ("its other columns",) * (sum(map(bool, names)) > len(wanted))
    if "state" not in names:
        return Document(CellList.of(rows), left_out=left_out)
    states = rows[:, -1]
    if len(odd := states[(states < 0) | (states > 255)]):
        raise source.error(header.start(), f"the state {brief(int(odd[0]))} is not from 0 to 255.")
    return Document(from_listed(rows[:, :-1], states), left_out=left_out)
