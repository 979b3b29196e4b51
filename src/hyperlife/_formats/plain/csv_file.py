"""CSV: coordinates under an `x,y,z,...` header, with a `state` column if need be, or a grid."""

import math
import re
from dataclasses import replace
from itertools import groupby
from string import ascii_lowercase
from typing import BinaryIO

import numpy as np

from ..._base.machine import Memory
from ..._base.text import brief, quoted
from ..._cells import CellList, Cells, from_listed, from_states
from ..._document import Document, Doubt
from ..._space import MAX_DIMENSIONS, axis_name
from ..._text.lines import Source
from ..._text.sheets import SEPARATORS, Layout, SheetHeader, integer_rows, values_of
from ..spelling import batches, cells_of, encoded, spelled_rows, with_stated_rule
from ..writing import check_listable

_NEARLY_AXIS = re.compile(r"rows?|col(?:umn)?s?|[xyzw][_ ]?(?:pos|coord)[a-z]*|[a-z]+[_ ][xyzw]")
_CELL = re.compile(r"[01](?:[.,]0+)?(?:e[-+]?0+)?|true|false")
_ROW_WITH_SLIP = re.compile(r"(?:^|[,;\t|])[0-9]++[,;\t|][0-9]")
_SAMPLE = 2**16
_LINE = re.compile(r".+")

_COMMENT = "# "  # with no space it may be a spreadsheet's error, such as #N/A
# A row is kept as one character a cell: `_` for a blank, a digit, or this plus a larger state.
_LARGE = 0x100
_MARKS = {"": "_"} | {str(n): str(n) if n < 10 else chr(_LARGE + n) for n in range(256)}
_OTHER_COLUMNS = ("its other rows and columns",)
_NUMBERED = re.compile(r"(\D*)([0-9]{1,9})")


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
        elif separator and _is_title(filled) and (columns := _cell_columns(values)):
            document = _read_columns(source, match.end(), separator, values, columns)
        elif line.lstrip().startswith(_COMMENT) or _is_title(filled):
            title.append(match[0].strip(f'#" {SEPARATORS}'))
            continue
        elif _are_column_names(values):
            document = _read_grid(source, match.end(), separator, has_index=not values[0])
            if values[0] == "0":
                either = "may be the names of the columns, or cells. --from csv takes it for names"
                doubt = Doubt(f"{origin}: the row 0, 1, 2, ... {either}.", states=len(values))
                document = replace(document, doubt=document.doubt or doubt)
        else:
            document = _read_grid(source, match.start(), separator)
            if document.cells.top_state > 1 and title and _ROW_WITH_SLIP.search(title[-1]):
                raise source.error(match.start() - 1, f"{quoted(title[-1])} is not a row of cells.")
        named = replace(document, name=title[0] if title else None, comments=tuple(title[1:]))
        return with_stated_rule(named)
    raise source.error(0, "there is neither a header like x,y,z nor a grid of 0 and 1.")


def write(document: Document, stream: BinaryIO) -> None:
    check_listable(document)
    cells, has_states = document.cells, document.cells.top_state > 1
    names = [*map(axis_name, range(cells.dimensions))] + ["state"] * has_states
    stream.write(encoded([",".join(names)]))
    for rows, states in batches(cells):
        stream.write(spelled_rows(np.column_stack([rows, states]) if has_states else rows, ","))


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
    rows = integer_rows(source, start, Layout(width, wanted, header.separator, _COMMENT))
    left_out = ("its other columns",) * (sum(map(bool, names)) > len(wanted))
    if "state" not in names:
        return Document(CellList.of(rows), left_out=left_out)
    states = rows[:, -1]
    if len(odd := states[(states < 0) | (states > 255)]):
        raise source.line_error(
            header.line - 1, f"the state {brief(int(odd[0]))} is not from 0 to 255."
        )
    return Document(from_listed(rows[:, :-1], states), left_out=left_out)


def _read_grid(
    source: Source, start: int, separator: str | None, has_index: bool = False
) -> Document:
    """Dead cells are all 0 or all blank. Among zeros, a blank row or outer column is no cell."""
    lines, first = _lines(source, start, separator)
    return _document(source, _without_index(source, lines, first) if has_index else lines, first)


def _cell_columns(names: list[str]) -> list[int] | None:
    """Which columns hold cells, under a header like `id,delta,start_0,...` that has others too."""
    families: dict[str, dict[int, int]] = {}
    for column, name in enumerate(names):
        if found := _NUMBERED.fullmatch(name):
            families.setdefault(found[1], {})[int(found[2])] = column
    family = (
        families.get("start_")
        or families.get("start.")
        or max(families.values(), key=len, default={})
    )
    columns = [family[number] for number in sorted(family)]
    if len(columns) < 3 and names[0] in ("id", "index"):
        columns = [column for column, name in enumerate(names) if column and name]
    return columns if 3 <= len(columns) < sum(map(bool, names)) else None


def _read_columns(
    source: Source, start: int, separator: str | None, names: list[str], columns: list[int]
) -> Document:
    """Some columns as the grid. In Kaggle's files, each line is a whole square board instead."""
    lines, first = _lines(source, start, separator)
    filled = [index for index, line in enumerate(lines) if line.strip(",")]
    span = f"the columns {quoted(names[columns[0]])} to {quoted(names[columns[-1]])}"
    side = math.isqrt(len(columns))
    is_kaggle = "delta" in names or names[columns[0]].startswith(("start", "stop"))
    if is_kaggle and side * side != len(columns):
        raise source.line_error(first, f"{span} are {len(columns)}, which is no square board.")
    is_flat = is_kaggle or (len(filled) == 1 and side * side == len(columns))
    for index in filled[:1] if is_flat else filled:
        values = lines[index].split(",")
        if len(values) <= max(columns):
            raise source.line_error(first + index, "this row has fewer values than the header.")
        if any(values[len(names) :]):
            raise source.line_error(first + index, "this row has more values than the header.")
        lines[index] = ",".join(values[column] for column in columns)
    if not (is_flat and filled):
        document = _document(source, lines, first)
        notice = f"{source.origin}: {span} are read as the grid."
        return replace(document, notices=(notice,), left_out=_OTHER_COLUMNS)
    line = _document(source, [lines[filled[0]]], first + filled[0])
    if line.extent != (side * side, 1):
        raise source.line_error(first + filled[0], "a value is empty. Write 0 for a dead cell.")
    board = line.cells.state_window((range(side * side), range(1))).reshape(side, side)
    which = f" This is the first of its {len(filled):,} boards." * (len(filled) > 1)
    notice = f"{source.origin}: {span} are read row by row, as a {side}x{side} board.{which}"
    doubt = Doubt(
        f"{source.origin}: {span} may be one row, or a {side}x{side} board. "
        "--from csv takes them for the board."
    )
    return Document(
        from_states(board),
        extent=(side, side),
        notices=(notice,),
        left_out=_OTHER_COLUMNS,
        doubt=None if is_kaggle else doubt,
    )


def _lines(source: Source, start: int, separator: str | None) -> tuple[list[str], int]:
    """The lines as plain values between commas, and the index of the first."""
    Memory().require(8 * len(source.text) + 160 * source.text.count("\n"), "Reading the grid")
    text = source.text[start:].rstrip()
    if "#" in text:
        text = re.sub(f"(?m)^{_COMMENT}.*", "", text)
    return _plain_values(text, separator).split("\n"), source.text.count("\n", 0, start)


def _document(source: Source, lines: list[str], first: int) -> Document:
    rows = {}
    for index, line in enumerate(lines, first):
        if not line:
            continue
        # Two passes, because neighbouring blanks share their comma.
        filled = f",{line},".replace(",,", ",_,").replace(",,", ",_,")
        rows[index] = filled[1::2]
        if filled[::2].strip(",") or rows[index].strip("01_") or "_" in line:
            try:
                rows[index] = "".join([_MARKS[value] for value in line.split(",")])
            except KeyError as stray:
                raise source.line_error(
                    index,
                    f"{quoted(stray.args[0])} is not a cell. A grid holds 0 and 1, or states up "
                    "to 255; coordinates need a header like x,y.",
                ) from None
    if any("0" in row for row in rows.values()):
        rows = _without_margins(source, rows)
    if not rows:
        raise source.line_error(first, "the grid has no cells.")
    marks = list(rows.values())
    heights = [len(list(run)) for _, run in groupby(enumerate(rows), lambda at: at[1] - at[0])]
    are_layers = len(heights) > 1 and len(set(heights)) == 1 and heights[0] > 1
    layers = Doubt(
        f"{source.origin}: the blocks between its empty rows may be layers, or one grid. Put z=0, "
        "z=1, ... above layers, or read one grid with --from csv."
    )
    return Document(
        _cells(marks),
        extent=(max(map(len, marks)), len(marks)),
        doubt=layers if are_layers else None,
    )


def _cells(rows: list[str]) -> Cells:
    marks = "".join(rows)
    if not marks.strip("01_"):
        return cells_of(rows, "1")
    Memory().require(48 * len(marks), "Reading the grid")
    codes = np.frombuffer(marks.encode("utf-32-le"), "<u4")
    places = np.flatnonzero((codes != ord("0")) & (codes != ord("_")))
    starts = np.cumsum([0, *map(len, rows)])
    row = starts.searchsorted(places, "right") - 1
    states = np.where(codes < _LARGE, codes - ord("0"), codes - _LARGE)[places]
    return from_listed(np.column_stack([places - starts[row], row]), states)


def _without_index(source: Source, lines: list[str], first: int) -> list[str]:
    """The lines without their row numbers, which must count up from 0 or 1."""
    parts = [line.partition(",") for line in lines]
    numbers = [number for number, _, _ in parts if number]
    start = int(numbers[:1] == ["1"])
    if numbers != [str(number) for number in range(start, start + len(numbers))]:
        raise source.line_error(first, "the first column has no name, and is not row numbers.")
    return [cells for _, _, cells in parts]


def _plain_values(text: str, separator: str | None) -> str:
    """The values as bare 0 and 1 between commas, as far as they are cells at all."""
    text = text.lower().replace('"', "").replace("true", "1").replace("false", "0")
    if "." in text or "e" in text or (separator not in (",", None) and "," in text):
        mark = "[.]" if separator in (",", None) else "[.,]"
        text = re.sub(rf"(?<=[0-9])(?:{mark}0++(?:e[-+]?0++)?|e[-+]?0++)(?![0-9])", "", text)
    if separator is None:
        return "\n".join(",".join(line.replace(",", ".").split()) for line in text.split("\n"))
    if separator != ",":
        text = text.replace(",", ".").replace(separator, ",")
    return text.replace(" ", "").replace("\t", "")


def _without_margins(source: Source, rows: dict[int, str]) -> dict[int, str]:
    rows = {index: row.rstrip("_") for index, row in rows.items() if row.strip("_")}
    margin = min(len(row) - len(row.lstrip("_")) for row in rows.values())
    width = sorted(map(len, rows.values()))[len(rows) // 2]  # the median
    for index, row in rows.items():
        if "_" in row[margin:]:
            raise source.line_error(index, "a value is empty. Write 0 for a dead cell.")
        if len(row) != width:
            raise source.line_error(
                index, f"this row has {len(row) - margin} values, not {width - margin}."
            )
    return {index: row[margin:] for index, row in rows.items()}
