"""Tables as spreadsheets and programs save them: headers, rows, whole numbers and safe CSV."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

import numpy as np

from .._base.errors import BadValueError
from .._base.files import AnyPath, replacing
from .._base.machine import Memory
from .._base.text import printable, quoted
from .._cells import Coordinates
from .._cells.base import narrowed
from . import decoding, vocabulary
from .lines import MAX_DIGITS, Source, line_error

SEPARATORS = ";\t|,"  # the comma last, because beside another it is a decimal mark
_MAX_LINES_ABOVE = 20
_AXIS = re.compile(r"[xyzwuv]|x[1-9][0-9]{0,4}")
# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_CHUNK = 2**18
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[., '][0-9]{3})+")
_NUMBER = re.compile(r"[-+]?[0-9]+(?:[.,][0-9]*)?(?:[eE][-+]?[0-9]{1,3})?")


class SheetHeader(NamedTuple):
    """A table's first row."""

    line: int
    separator: str | None  # None means spaces
    cells: list[str]

    @property
    def names(self) -> list[str]:
        return list(map(column_name, self.cells))

    def columns(self, *kinds: str) -> list[int]:
        """Where the columns of some kinds stand. `words.toml` has the names of each kind."""
        names = self.names
        known = [vocabulary("columns", kind) for kind in kinds]
        return [at for at, name in enumerate(names) if any(k.fullmatch(name) for k in known)]

    def axes(self) -> list[tuple[int, int]]:
        """The axis and the column of each of x, y, z, w, x5 and so on."""
        return [
            ("xyzwuv".index(name) if len(name) == 1 else int(name[1:]) - 1, at)
            for at, name in enumerate(cell.lower().lstrip("# ") for cell in self.cells)
            if _AXIS.fullmatch(name)
        ]

    def rows(
        self, text: str, origin: str, may_be_wider: bool = False
    ) -> Iterator[tuple[int, list[str]]]:
        """Each row under it with its line, padded to its width."""
        separator, width = self.separator or " ", len(self.cells)
        for line, cells in rows_of(text, separator, origin):
            if line <= self.line or cells == self.cells:
                continue
            if any(cells[width:]) and not may_be_wider:
                raise line_error(
                    origin,
                    line,
                    "this row has more values than the header. Put quotation marks around a "
                    f"value that holds {quoted(separator)}.",
                )
            yield line, (cells + [""] * width)[:width]


def find_header(text: str, fits: Callable[[SheetHeader], object]) -> SheetHeader | None:
    """The widest of the first rows that fits. A title such as "Students" may fit too."""
    lines = (
        found for found in enumerate(io.StringIO(text), 1) if found[1].strip(SEPARATORS + "\n")
    )
    headers = (header_in(row, line, fits) for line, row in islice(lines, _MAX_LINES_ABOVE))
    return max(filter(None, headers), key=_width, default=None)


def header_in(
    row: str,
    line: int,
    fits: Callable[[SheetHeader], object],
    separators: Iterable[str | None] = SEPARATORS,
) -> SheetHeader | None:
    """One line as a header that fits, cut at the separator that makes it widest."""
    headers = (SheetHeader(line, separator, values_of(row, separator)) for separator in separators)
    return max(filter(fits, headers), key=_width, default=None)


def _width(header: SheetHeader) -> tuple[int, int]:
    return sum(map(bool, header.cells)), len(header.cells)


def column_name(cell: str) -> str:
    """Only the letters and digits of a header, without a remark in brackets."""
    return re.sub(r"\([^()]*+\)|[\W_]", "", cell).casefold()


def values_of(line: str, separator: str | None) -> list[str]:
    """The values on a line, without quotes or spaces around them."""
    if separator and '"' in line:
        with suppress(csv.Error):
            values = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            return [value.strip() for value in values]
    return [value.strip() for value in line.replace('"', "").split(separator)]


def text_of(data: bytes, origin: str) -> str:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF", b"{\\rtf")):
        raise BadValueError(f"{origin} is a document or an archive. Save it as plain text or CSV.")
    text = decoding.clean(decoding.decoded(decoding.unpacked(data, origin), origin))
    if "\0" in text:
        raise BadValueError(f"{origin} is not text.")
    return text


def rows_of(text: str, separator: str, origin: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds something, with its line."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t")
    line = 1
    try:
        for row in reader:
            if any(cells := [_revealed(cell.strip()) for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise line_error(origin, line, "a quotation mark is never closed.") from None


def write_sheet(path: AnyPath, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text stays text. Excel takes a file for UTF-8 only if it starts with a byte-order mark."""
    sheet = io.StringIO()
    csv.writer(sheet, lineterminator="\n").writerows(map(_harmless, row) for row in (header, *rows))
    text = sheet.getvalue()
    with replacing(path) as stream:
        stream.write(text.encode("utf-8" if text.isascii() else "utf-8-sig"))


def _harmless(value: object) -> str:
    text = "" if value is None else printable(str(value))
    # Where the list separator is a semicolon, one would start a new cell.
    text = re.sub(r"(?<=;)(?=\s*[=+\-@])", "'", text)
    return "'" + text if _FORMULA.match(text) else text


def _revealed(cell: str) -> str:
    cell = re.sub(r"(?<=;)'(?=\s*[=+\-@])", "", cell)
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


@dataclass(frozen=True)
class Layout:
    width: int  # columns past these must be empty
    wanted: list[int]
    separator: str | None = None  # None means spaces
    comment: str = "#"


def integer_rows(source: Source, start: int, layout: Layout) -> Coordinates:
    """The wanted columns of each line from `start` on. Empty rows and comments are skipped."""
    parts = [np.empty((0, len(layout.wanted)), np.int64)]
    held = 0
    memory = Memory()
    while start < len(source.text):
        stop = source.line_end(start + _CHUNK)
        rows = _plain_rows(source.text[start:stop], layout)
        parts.append(_any_rows(source, start, stop, layout) if rows is None else rows)
        held += parts[-1].nbytes
        memory.require(4 * held, f"Reading {source.origin}")
        start = stop + 1
    return narrowed(np.concatenate(parts))


def _plain_rows(text: str, layout: Layout) -> Coordinates | None:
    """The fast way, for nothing but small integers. None if the text is anything else."""
    separator = layout.separator
    text = text.replace("\t", " ") if separator != "\t" else text
    shape = text.encode(errors="replace").translate(_DIGITS_TO_ZERO)
    odd = shape.translate(None, f"0+- \n{separator or ''}".encode())
    if odd or b"0" not in shape or b"0" * 19 in shape:
        return None
    try:
        rows = np.loadtxt(text.split("\n"), np.int64, None, separator, ndmin=2)
    except ValueError:
        return None
    return rows[:, layout.wanted] if rows.shape[1] == layout.width else None


def _any_rows(source: Source, at: int, stop: int, layout: Layout) -> Coordinates:
    wanted, least = layout.wanted, max(layout.wanted) + 1
    rows = []
    for line in source.text[at:stop].split("\n"):
        values = values_of(line, layout.separator)
        while values and not values[-1]:
            values.pop()
        if values and not f"{values[0]} ".startswith(layout.comment):
            if not least <= len(values) <= layout.width:
                found = sum(column < len(values) for column in wanted)
                found += max(0, len(values) - layout.width)
                raise source.error(
                    at, f"expected {len(wanted)} numbers, not {found}: {quoted(line.strip())}."
                )
            rows.append([_integer(values[i], layout.separator, source, at) for i in wanted])
        at += len(line) + 1
    return narrowed(np.array(rows, object).reshape(-1, len(wanted)))


def _integer(value: str, separator: str | None, source: Source, at: int) -> int:
    """A whole number as a spreadsheet may spell it: 3, 3.0, 3,00 or 3.0e+00."""
    plain = value.replace("−", "-")
    if len(plain) > MAX_DIGITS:
        raise source.error(at, f"a number is past the limit of {MAX_DIGITS:,} digits.")
    if plain.isascii() and plain.removeprefix("-").isdigit():
        return int(plain)
    if not plain:
        raise source.error(at, "a value is empty.")
    if _GROUPED.fullmatch(plain) and not (separator == "," and "." in plain):
        fault = "may have a thousands separator or decimals. Write it in plain digits"
    elif not _NUMBER.fullmatch(plain):
        fault = "is not a whole number"
    else:
        number = Decimal(plain.replace(",", "."))
        numerator, denominator = number.as_integer_ratio()
        if denominator != 1:
            fault = "is not a whole number"
        elif int(number.as_tuple().exponent) > 0:
            fault = "may have been rounded. Write it in plain digits"
        else:
            return numerator
    raise source.error(at, f"{quoted(value)} {fault}.")
