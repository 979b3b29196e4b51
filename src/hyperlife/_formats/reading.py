"""From a name, a text, a stream or a file to a document.

Its format is the one that is named, or else is known by its header, its suffix or its look.
"""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import BinaryIO

from .._base.errors import BadValueError, HyperlifeError
from .._base.files import AnyPath
from .._base.text import printable
from .._document import Document
from .._rules import Rule
from .._text import DEAD_MARKS, LIVE_MARKS, decoding
from .._text.lines import line_error, split_title
from . import builtins
from .registry import FORMATS, Format, format_by_suffix, format_named

_LONGEST_RETRIED = 2**17

# Programming exercises put a size above a picture or a grid: `3 4`, `3x4` or `3`.
_SIZE = (
    r"(?i)\s*+([0-9]{1,9})(?:(?:[ \t]*+(?:[x×*,;\n]|by)[ \t]*+|[ \t]++)([0-9]{1,9}))?[ \t,;]*+\n"
)
_TWO_ROWS = r"[ \t]*+\n([01]++)[ \t]*+\n([01]++)\s"

_FOREIGN = (
    (b"PK\x03\x04", "a zip archive or a workbook. Unpack it, or save the sheet as CSV"),
    (b"\xd0\xcf\x11\xe0", "an Office document. Save it as CSV or plain text"),
    (b"{\\rtf", "rich text. Save it as plain text"),
    (b"%PDF-", "a PDF document, not a pattern"),
    (b"\x1f\x8b", "gzipped twice. Unpack it once"),
    ((b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf"), "packed, but not with gzip"),
    ((b"GIF8", b"\xff\xd8\xff"), "a GIF or JPEG image. Save it as a black-and-white PNG"),
)
# What no picture looks like: commas between cells, or words or decimals for them.
_GRID_ROW = (
    r'[ ,;\t"]*+(?:(?:[01](?:[.,]0+)?|true|false)"? *[,;]'
    r"|(?:(?:true|false|[01]\.0++(?:e\+0++)?)(?:[ \t]++|$)){2,}+$)"
)
_ROW_OF_STATES = r"(?=.*[2-9])[ \t]*+(?:\d{1,3}(?:\.0++)?(?:[ \t,;]++|$)){3,}+$"
_PICTURE_ROW = r"[ \t]*+(?:[-.#*_OoXx@█■●·□○]{2,}+|[01]{3,}+|(?:[.#*O] ){2,}+[.#*O])[ \t]*$"
# Brackets that open a list of cells or rows, perhaps after `grid = np.array(`.
_BRACKETS = (
    r"[ \t]*+(?:[\w. \[\]]{1,40}[=:] *+)?(?:[\w.]{1,20}(?=\([\[({]))?"
    r"[\[({][\s\[({]*+(?:[-+]?\d|[\"'\]}]|true|false|np\.)"
)
_COUNTED_ROW = r"(?=.*O)[.O]*+(?:\d++[.O]++)++[ \t]*$"
_HEAD, _TOP = 2**20, 2**15
_HEADED = [format for format in FORMATS if format.header and not format.is_binary]
_HEADERS = "|".join(f"({format.header})" for format in _HEADED)


def read_named(name: str, rule: Rule | str | None = None) -> Document | None:
    """The built-in pattern, named object or object code of this name. A code may need the rule."""
    found = builtins.find(name)
    if found is None and name.lstrip()[:1].isalnum() and "\n" not in name.strip():
        from .plain import apgcode

        return apgcode.read(name, rule)
    return found


def read_text(text: str, origin: str = "pattern", format: str | None = None) -> Document:
    """The pattern that some text spells. This never opens a file."""
    decoding.check_length(len(text), origin)
    named = _reader_named(format)
    if named and named.is_binary:
        raise BadValueError(f"{origin} is text, and the {named.name} format is not.")
    return _parse_text(text, origin, named, None)


def read_stream(stream: BinaryIO, origin: str, format: str | None = None) -> Document:
    """The pattern in a stream. If `origin` is a file's name, its suffix counts."""
    named = _reader_named(format)
    return _parse(decoding.all_bytes(stream, origin), origin, named)


def read_file(path: AnyPath, format: str | None = None) -> Document:
    named = _reader_named(format)
    origin = printable(os.fsdecode(path))
    return _parse(decoding.file_bytes(path, origin), origin, named)


def _reader_named(name: str | None) -> Format | None:
    named = format_named(name) if name else None
    if named and not named.reads:
        raise BadValueError(f"The {named.name} format is written, but not read.")
    return named


def _parse(data: bytes, origin: str, named: Format | None) -> Document:
    data = decoding.unpacked(data, origin)
    found = next((format for format in FORMATS if format.starts(data)), None)
    for start, kind in _FOREIGN:
        if data.startswith(start) and not found:
            raise BadValueError(f"{origin} is {kind}.")
    if named and named != found and (found or named.is_binary):
        advice = f" --from {found.name} would read it." if found else ""
        raise BadValueError(f"{origin} is not in the {named.name} format.{advice}")
    if found:
        return _settled(_read_as(found, data, origin), named)
    return _parse_text(decoding.decoded(data, origin), origin, named, format_by_suffix(origin))


def _parse_text(text: str, origin: str, named: Format | None, by_suffix: Format | None) -> Document:
    def format_of(text: str) -> Format:
        return named or format_named(_text_format(text, origin, by_suffix))

    text, chosen = decoding.clean(text), None
    try:
        document = _read_as(chosen := format_of(text), text, origin)
    except BadValueError as refusal:
        if below_size := _read_below_size(text, origin, format_of):
            return _settled(below_size, named)
        if hint := "built-in name" in str(refusal) and builtins.did_you_mean(text):
            raise BadValueError(f"{refusal}{hint}") from None
        if other := _another_reader(text, chosen, str(refusal)):
            raise BadValueError(f"{refusal} --from {other} would read it as it is.") from None
        raise
    return _settled(document, named)


def _settled(document: Document, named: Format | None) -> Document:
    """A doubt that only some rules raise is left for whoever knows the rule."""
    if document.doubt and named:
        return replace(document, doubt=None)
    if document.doubt and document.doubt.states == 2:
        raise BadValueError(document.doubt.message)
    return document


def _read_as(format: Format, content: str | bytes, origin: str) -> Document:
    document: Document = format.function("read")(content, origin)
    return document if document.format else replace(document, format=format.name)


def _another_reader(text: str, failed: Format | None, refusal: str) -> str | None:
    """The name of a format in which a refused text has live cells."""
    if len(text) > _LONGEST_RETRIED or "--from" in refusal:
        return None
    # The printout's reader passes over words, so it takes texts that it does not understand.
    # The RLE reader takes NDCell's too.
    left_out = ("printout", "ndrle", failed and failed.name)
    for format in sorted(FORMATS, key=lambda format: bool(format.header)):
        if format.reads and not format.is_binary and format.name not in left_out:
            with suppress(HyperlifeError):
                found = format.function("read")(text, "")
                # To take the faulty line for a title is not to read it.
                skips_fault = ", line 1:" in refusal and (found.name or found.comments)
                # Any rows of small numbers are a grid of states, which Life would then refuse.
                lacks_rule = format.name == "csv" and found.cells.top_state > 1 and not found.rule
                if found.cells.population and not (skips_fault or lacks_rule):
                    return format.name
    return None


def _read_below_size(text: str, origin: str, format_of: Callable[[str], Format]) -> Document | None:
    """The rows under a size, which may be height first. None if the text is no such thing."""
    size_at, two_rows_at = re.compile(_SIZE).match, re.compile(_TWO_ROWS).match
    size = size_at(text) or size_at(text, split_title(text)[1])
    if size and (rows := two_rows_at(text, size.end(1))) and len(rows[1]) == len(rows[2]):
        size = size_at(text, size.start(), rows.start(1))  # no second side, but a row
    if size is None or max(int(side) for side in size.groups("0")) < 2:  # or else it is cells
        return None
    start, stop = size.span()
    rest = text[:start] + "\n" * size[0].count("\n") + text[stop:]
    try:
        document = _read_as(format_of(rest), rest, origin)
    except BadValueError:
        if re.compile(r"\s*+[.#*Oo]{2}").match(text, stop):
            raise  # the fault is in the picture
        return None
    if document.format not in ("picture", "csv", "cells") or not document.extent:
        return None
    first, second = int(size[1]), int(size[2] or size[1])
    width, height = document.extent
    if size[2] is None and first in (width, height):
        return document
    for stated in ((first, second), (second, first)):
        if width <= stated[0] and height == stated[1]:
            return replace(document, extent=stated)
    raise line_error(
        origin,
        text.count("\n", 0, size.start(1)) + 1,
        f"the size here is {first} by {second}, but {height} rows of {width} cells follow.",
    )


def _text_format(text: str, origin: str, by_suffix: Format | None) -> str:
    head = text[:_HEAD]
    # Every header holds a letter, so a plain picture is spared the search.
    drawn = not head.strip(".#* \n")
    if not drawn and "\0" not in head and (named := _by_header(head)):
        is_bare_list = head.startswith("sep=") and _lists_cells(head, origin)
        return "coordinates" if is_bare_list else named
    if by_suffix and not by_suffix.reads:
        raise BadValueError(f"{origin}: the {by_suffix.name} format is written, but not read.")
    if "\0" in head:
        raise BadValueError(f"{origin} is neither text nor a pattern in a known format.")
    if by_suffix and _is_plain_picture(head, by_suffix.name):
        by_suffix = None
    if by_suffix and by_suffix.is_binary:
        raise BadValueError(f"{origin} does not start as a .{by_suffix.name} file does.")
    if by_suffix:
        return _by_suffix(head, origin, by_suffix.name)
    if not drawn and (looks := _by_look(text, head, origin)):
        return looks
    from .plain import board

    return "board" if board.recognises(text) else "picture"


def _is_plain_picture(head: str, by_suffix: str) -> bool:
    """Rows of one live mark and one dead, unless the suffix's own format has such rows."""
    marks = set(head) - set(" \n")
    if marks == set("#."):
        return True
    if by_suffix in ("cells", "life105", "csv") or len(head.split()) < 2:
        return False
    return len(marks) == 2 and len(marks & set(LIVE_MARKS)) == len(marks & set(DEAD_MARKS)) == 1


def _by_header(head: str) -> str | None:
    if re.match(r'\s*+\{\s*+"', head):  # JSON, whose comments may look like anything
        return "json"
    if found := _line(rf"[ \t]*+(?:{_HEADERS})", head, re.IGNORECASE):
        assert found.lastindex is not None
        return _HEADED[found.lastindex - 1].name
    if re.match(r"\s*!", head):
        return "dblife" if _has_row(_COUNTED_ROW, head) else "cells"
    return None


def _by_suffix(head: str, origin: str, name: str) -> str:
    """Some suffixes stand for more than one format."""
    if name == "life105" and _line(r"[ \t]*-?[0-9]", head):
        return "life106"
    if name == "csv" and re.fullmatch(r"(?:[01]{2,}+\s++)++", head + "\n"):
        return "picture"  # rows with no separators
    return "coordinates" if name == "csv" and _lists_cells(head, origin) else name


def _by_look(text: str, head: str, origin: str) -> str | None:
    from .plain import printout

    if printout.recognises(text):
        return "printout"
    if _line(r"[ \t]*![A-Za-z ]", head):
        return "cells"
    has_runs = _line(r"(?=.*[$!])(?=.*[oa])[0-9bo$.a \t]++(?:!|$)", head, re.IGNORECASE)
    has_runs = has_runs or re.search(r"\A[0-9.A-Xp-y$\s]*\$[0-9.A-Xp-y\s]*+!\s*\Z", head[:4096])
    if has_runs and not _line(r"[ \t]*+[.#]{2,}+[ \t]*$", head):
        return "rle"
    if _line(r"[ \t]*#P +-?[0-9]+ +-?[0-9]+[ \t]*\n[ \t]*[.*]", head):
        return "life105"
    # Brackets or numbers above a picture are its title or its size.
    may_be_picture = _line(_PICTURE_ROW, head[:_TOP]) and not re.match(r"\s*\[\s*\[", head)
    if not may_be_picture:
        if _is_bracketed(text, head):
            return "json"
        if _lists_cells(head, origin):
            return "coordinates"
        if _has_row(_ROW_OF_STATES, head):
            return "csv"
    is_sheet = "\t" in head and "11" not in head and head.strip() and not head.strip("1\t\n")
    if is_sheet or _line(_GRID_ROW, head, re.IGNORECASE):
        return "csv"
    return None


def _line(pattern: str, head: str, flags: int = 0) -> re.Match[str] | None:
    """The first line that starts so. A search for the line end is far quicker than one for `^`."""
    return re.search(f"\n{pattern}", f"\n{head}", flags | re.MULTILINE)


def _has_row(row: str, head: str) -> bool:
    """Whether some line is such a row of counts or states, which needs a digit above 1."""
    return any(digit in head for digit in "23456789") and bool(_line(row, head))


def _is_bracketed(text: str, head: str) -> bool:
    """A title may hold brackets too, but the last line is no title. Nor is a count a list."""
    last_line = text[-_HEAD:].rstrip().rpartition("\n")[2]
    if re.match(r"\s*+\d++[ \t]*\n", head) or not re.search(r"[][(){}]", last_line):
        return False
    return _line(_BRACKETS, head, re.IGNORECASE) is not None


def _lists_cells(head: str, origin: str) -> bool:
    from .plain import coordinates

    return coordinates.recognises(head, origin)
