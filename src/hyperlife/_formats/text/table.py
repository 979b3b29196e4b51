"""CSV: coordinates under an `x,y,z,...` header, or a grid of 0 and 1."""

import re
from dataclasses import replace
from itertools import groupby
from statistics import median_high
from string import ascii_lowercase
from typing import BinaryIO

from ..._base.memory import Memory
from ..._base.text import quoted
from ..._cells import CellList
from ..._document import Document
from ..._space import MAX_DIMENSIONS, axis_name
from ..holding import check_listable, check_no_board, check_no_rule
from ..parsing.columns import Layout, integer_rows, values_of
from ..parsing.lines import Source, encoded, with_stated_rule
from ..parsing.numbers import batches, spelled_rows
from ..parsing.rows import cells_of

_SEPARATORS = ";\t|,"  # the comma last, because beside another it is a decimal mark
_AXIS = re.compile(r"[xyzwuv]|x[1-9][0-9]{0,4}")
_NEARLY_AXIS = re.compile(r"rows?|col(?:umn)?s?|[xyzw][_ ]?(?:pos|coord)[a-z]*|[a-z]+[_ ][xyzw]")
_CELL = re.compile(r"[01](?:[.,]0+)?(?:e[-+]?0+)?|true|false")
_LABEL = re.compile(r"|id|index|no\.?|name|label|(?:note|comment|remark)s?|unnamed: [0-9]+")
_COMMENT = "# "  # with no space it may be a spreadsheet's error, such as #N/A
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
        if "x" in filled and sum(map(bool, map(_AXIS.fullmatch, set(filled)))) > (len(filled) > 1):
            document = _coordinates(source, match, values, separator)
        elif len(filled) > 1 and all(map(_NEARLY_AXIS.fullmatch, filled)):
            raise source.error(match.start(), "name the columns of coordinates x, y, z, w, x5, ...")
        elif line.lstrip().startswith(_COMMENT) or _is_title(filled):
            title.append(match[0].strip(f'#" {_SEPARATORS}'))
            continue
        elif _are_column_names(values):
            document = _grid(source, match.end(), separator, has_index=not values[0])
        else:
            document = _grid(source, match.start(), separator)
        named = replace(document, name=title[0] if title else None, comments=tuple(title[1:]))
        return with_stated_rule(named, origin)
    raise source.error(0, "there is neither a header like x,y,z nor a grid of 0 and 1.")


def check_settings(document: Document) -> None:
    check_no_rule("csv", document)
    check_no_board("csv", document)


def write(document: Document, stream: BinaryIO) -> None:
    check_listable("csv", document)
    stream.write(encoded([",".join(map(axis_name, range(document.cells.dimensions)))]))
    for batch in batches(document.cells):
        stream.write(spelled_rows(batch, ","))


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
        elif not _LABEL.fullmatch(name):
            raise source.error(
                header.start(), f"the column {quoted(name)} is not an axis: x, y, z, w, x5, ..."
            )
    if (gap := min(set(range(len(columns) + 1)) - set(columns))) < len(columns):
        raise source.error(header.start(), f"the header has no column {axis_name(gap)}.")
    if len(columns) > MAX_DIMENSIONS:
        raise source.error(header.start(), f"the header is past {MAX_DIMENSIONS:,} dimensions.")
    width = 1 + max(column for column, name in enumerate(names) if name)
    layout = Layout(width, [columns[axis] for axis in range(len(columns))], separator, _COMMENT)
    return Document(CellList.of(integer_rows(source, header.end() + 1, layout)))


def _grid(source: Source, start: int, separator: str | None, has_index: bool = False) -> Document:
    """Dead cells are all 0 or all blank. Among zeros, a blank row or outer column is no cell."""
    Memory().require(8 * len(source.text) + 160 * source.text.count("\n"), "Reading the grid")
    first = source.text.count("\n", 0, start)
    text = source.text[start:].rstrip()
    if "#" in text:
        text = re.sub(f"(?m)^{_COMMENT}.*", "", text)
    lines = _plain_values(text, separator).split("\n")
    if has_index:
        lines = _without_index(source, lines, first)
    rows = {}
    for index, line in enumerate(lines, first):
        if not line:
            continue
        # Two passes, because neighbouring blanks share their comma.
        filled = f",{line},".replace(",,", ",_,").replace(",,", ",_,")
        rows[index] = filled[1::2]
        if filled[::2].strip(",") or rows[index].strip("01_") or "_" in line:
            value = next(value for value in line.split(",") if value not in ("0", "1", ""))
            raise source.line_error(
                index,
                f"{quoted(value)} is not a cell. A grid holds 0 and 1; "
                "coordinates need a header like x,y.",
            )
    if any("0" in row for row in rows.values()):
        rows = _without_margins(source, rows)
    if not rows:
        raise source.line_error(first, "the grid has no cells.")
    marks = list(rows.values())
    heights = [len(list(run)) for _, run in groupby(enumerate(rows), lambda at: at[1] - at[0])]
    are_layers = len(heights) > 1 and len(set(heights)) == 1 and heights[0] > 1
    notice = f"{source.origin}: empty rows are skipped, so its blocks are one grid, not layers."
    return Document(
        cells_of(marks, "1"),
        extent=(max(map(len, marks)), len(marks)),
        notices=(notice,) if are_layers else (),
    )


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
        text = re.sub(rf"(?<=[01])(?:{mark}0++(?:e[-+]?0++)?|e[-+]?0++)(?![0-9])", "", text)
    if separator is None:
        return "\n".join(",".join(line.replace(",", ".").split()) for line in text.split("\n"))
    if separator != ",":
        text = text.replace(",", ".").replace(separator, ",")
    return text.replace(" ", "").replace("\t", "")


def _without_margins(source: Source, rows: dict[int, str]) -> dict[int, str]:
    rows = {index: row.rstrip("_") for index, row in rows.items() if row.strip("_")}
    margin = min(len(row) - len(row.lstrip("_")) for row in rows.values())
    width = median_high(map(len, rows.values()))
    for index, row in rows.items():
        if "_" in row[margin:]:
            raise source.line_error(index, "a value is empty. Write 0 for a dead cell.")
        if len(row) != width:
            raise source.line_error(
                index, f"this row has {len(row) - margin} values, not {width - margin}."
            )
    return {index: row[margin:] for index, row in rows.items()}
