"""Which format some content is in: by its header, then by its suffix, then by its look."""

import re

from .._base.errors import BadValueError
from .._text.words import DEAD_MARKS, LIVE_MARKS
from .registry import FORMATS, NATIVE, Format, format_named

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


def is_native(data: bytes) -> bool:
    """Our format is a zip archive, known by the name of its first member."""
    return _starts_as(format_named(NATIVE), data)


def binary_format(data: bytes, origin: str) -> Format | None:
    """The format of bytes that are not text, or None if they may be."""
    for format in FORMATS:
        if format.is_binary and format.header and _starts_as(format, data):
            return format
    for start, kind in _FOREIGN:
        if data.startswith(start):
            raise BadValueError(f"{origin} is {kind}.")
    return None


def text_format(text: str, origin: str, by_suffix: Format | None) -> Format:
    head = text[:_HEAD]
    # Every header holds a letter, so a plain picture is spared the search.
    drawn = not head.strip(".#* \n")
    if not drawn and "\0" not in head and (named := _by_header(head)):
        is_bare_list = head.startswith("sep=") and _lists_cells(head, origin)
        return format_named("coordinates") if is_bare_list else named
    if by_suffix and not by_suffix.reads:
        raise BadValueError(f"{origin}: the {by_suffix.name} format is written, but not read.")
    if "\0" in head:
        raise BadValueError(f"{origin} is neither text nor a pattern in a known format.")
    if by_suffix and _is_plain_picture(head, by_suffix.name):
        by_suffix = None
    if by_suffix and by_suffix.is_binary:
        raise BadValueError(f"{origin} does not start as a .{by_suffix.name} file does.")
    if by_suffix:
        return format_named(_by_suffix(head, origin, by_suffix.name))
    if not drawn and (looks := _by_look(text, head, origin)):
        return format_named(looks)
    from .plain import board

    return format_named("board" if board.recognises(text) else "picture")


def _is_plain_picture(head: str, by_suffix: str) -> bool:
    """Rows of one live mark and one dead, unless the suffix's own format has such rows."""
    marks = set(head) - set(" \n")
    if marks == set("#."):
        return True
    if by_suffix in ("cells", "life105", "csv") or len(head.split()) < 2:
        return False
    return len(marks) == 2 and len(marks & set(LIVE_MARKS)) == len(marks & set(DEAD_MARKS)) == 1


def _starts_as(format: Format, data: bytes) -> bool:
    return re.match(format.header.encode(), data, re.DOTALL) is not None


def _by_header(head: str) -> Format | None:
    if re.match(r'\s*+\{\s*+"', head):  # JSON, whose comments may look like anything
        return format_named("json")
    if found := _line(rf"[ \t]*+(?:{_HEADERS})", head, re.IGNORECASE):
        assert found.lastindex is not None
        return _HEADED[found.lastindex - 1]
    if re.match(r"\s*!", head):
        return format_named("dblife" if _has_row(_COUNTED_ROW, head) else "cells")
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
