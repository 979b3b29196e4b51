"""CSV: coordinates under an `x,y,z,...` header, with a `state` column if need be, or a grid."""

import re
from collections.abc import Iterator
from dataclasses import replace
from string import ascii_lowercase
from typing import BinaryIO

import numpy as np

from ..._base.text import brief, quoted
from ..._cells import CellList, Coordinates, from_listed
from ..._document import Document, Doubt
from ..._space import MAX_DIMENSIONS, axis_name
from ..._text.columns import Layout, integer_rows
from ..._text.lines import Source
from ..._text.sheets import SEPARATORS, SheetHeader, values_of
from ..comments import encoded, with_stated_rule
from ..holding import check_listable, rule_of
from ..numbers import batches, batches_with_states, spelled_rows
from . import grid

_NEARLY_AXIS = re.compile(r"rows?|col(?:umn)?s?|[xyzw][_ ]?(?:pos|coord)[a-z]*|[a-z]+[_ ][xyzw]")
_CELL = re.compile(r"[01](?:[.,]0+)?(?:e[-+]?0+)?|true|false")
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
        header = SheetHeader(0, separator, values)
        axes = len({axis for axis, _ in header.axes()})
        if "x" in filled and axes + ("state" in filled) > (len(filled) > 1):
            header = header._replace(line=source.text.count("\n", 0, match.start()) + 1)
            document = _coordinates(source, header, match.end() + 1)
        elif len(filled) > 1 and all(map(_NEARLY_AXIS.fullmatch, filled)):
            raise source.error(match.start(), "name the columns of coordinates x, y, z, w, x5, ...")
        elif separator and _is_title(filled) and (columns := grid.cell_columns(values)):
            document = grid.read_columns(source, match.end(), separator, values, columns)
        elif line.lstrip().startswith(grid.COMMENT) or _is_title(filled):
            title.append(match[0].strip(f'#" {SEPARATORS}'))
            continue
        elif _are_column_names(values):
            document = grid.read(source, match.end(), separator, has_index=not values[0])
            if values[0] == "0":
                either = "may be the names of the columns, or cells. --from csv takes it for names"
                doubt = Doubt(f"{origin}: the row 0, 1, 2, ... {either}.", states=len(values))
                document = replace(document, doubt=document.doubt or doubt)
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
    marks = set(text[:_SAMPLE]) - set(f'{SEPARATORS}". \n')
    is_marked = marks and any(marks <= set(kind) for kind in ("xX", "oO", "#", "*"))
    if is_marked and any(mark in text for mark in SEPARATORS):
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
    return next((mark for mark in SEPARATORS if mark in inner), "\t" if "\t" in line else None)


def _is_title(values: list[str]) -> bool:
    """Tell words from a row of cells, even one with a slip in it."""
    cells = sum(map(bool, map(_CELL.fullmatch, values)))
    return 2 * cells <= len(values) and any(
        re.search(r"[^\W\d]{2}", value) and not _CELL.fullmatch(value) for value in values
    )


def _coordinates(source: Source, header: SheetHeader, start: int) -> Document:
    """Labels and row numbers are left out. Any other column might say which cells live."""
    names, columns = header.cells, dict[int, int]()
    for axis, column in header.axes():
        if columns.setdefault(axis, column) != column:
            raise source.line_error(header.line - 1, f"two columns hold {axis_name(axis)}.")
    known = {*columns.values(), *header.columns("label")}
    for column, name in enumerate(names):
        if column not in known and (name != "state" or names.count(name) > 1):
            raise source.line_error(
                header.line, f"the column {quoted(name)} is not an axis: x, y, z, w, x5, ..."
            )
    if (gap := min(set(range(len(columns) + 1)) - set(columns))) < len(columns):
        raise source.line_error(header.line - 1, f"the header has no column {axis_name(gap)}.")
    if len(columns) > MAX_DIMENSIONS:
        raise source.line_error(
            header.line - 1, f"the header is past {MAX_DIMENSIONS:,} dimensions."
        )
    width = 1 + max(column for column, name in enumerate(names) if name)
    wanted = [columns[axis] for axis in range(len(columns))]
    wanted += [names.index("state")] if "state" in names else []
    rows = integer_rows(source, start, Layout(width, wanted, header.separator, grid.COMMENT))
    left_out = ("its other columns",) * (sum(map(bool, names)) > len(wanted))
    if "state" not in names:
        return Document(CellList.of(rows), left_out=left_out)
    states = rows[:, -1]
    if len(odd := states[(states < 0) | (states > 255)]):
        raise source.line_error(
            header.line - 1, f"the state {brief(int(odd[0]))} is not from 0 to 255."
        )
    return Document(from_listed(rows[:, :-1], states), left_out=left_out)
