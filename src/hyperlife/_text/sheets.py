"""CSV as spreadsheets save it and open it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from .._base.errors import BadValueError
from .._base.files import AnyPath, replacing
from .._base.text import printable
from . import decoding
from .lines import line_error

SEPARATORS = ",;\t|"
# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")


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
