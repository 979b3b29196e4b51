"""Which format some content is in: by its header, then by its suffix, then by its look."""

import re

from .._base.errors import BadValueError
from .registry import BINARY, NATIVE

NATIVE_MEMBER = "hyperlife.json"
_ZIP = b"PK\x03\x04"
_FOREIGN = (
    (_ZIP, "a zip archive or a workbook. Unpack it, or save the sheet as CSV"),
    (b"\xd0\xcf\x11\xe0", "an Office document. Save it as CSV or plain text"),
    (b"{\\rtf", "rich text. Save it as plain text"),
    (b"%PDF-", "a PDF document, not a pattern"),
    (b"\x1f\x8b", "gzipped twice. Unpack it once"),
    ((b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf"), "packed, but not with gzip"),
    ((b"GIF8", b"\xff\xd8\xff"), "a GIF or JPEG image. Save it as a black-and-white PNG"),
)
_GAP = r'[ ,;|\t"]'
_HEADERS = (
    (r"\[M2\]", "macrocell"),
    (r"# ?Life +1\.05", "life105"),
    (r"# ?Life +1\.06", "life106"),
    (r"#MCell\b", "MCell"),
    (r"3D +(?:version|size) *=", "rle3"),
    (r"Printout from hyperlife", "printout"),
    (rf"x *= *-?\d++{_GAP}*+y *= *-?\d++(?!\.)", "rle"),
    (rf"(?=.*y){_GAP}*+(?:(?:x\d++|[xyzwuv])(?:{_GAP}++|$)){{2,}}+$|x\n-?\d++$|sep=.$", "csv"),
)
# What no picture looks like: commas between cells, or words or decimals for them.
_GRID_ROW = (
    r'^[ ,;\t"]*+(?:(?:[01](?:[.,]0+)?|true|false)"? *[,;]'
    r"|(?:(?:true|false|[01]\.0++(?:e\+0++)?)(?:[ \t]++|$)){2,}+$)"
)
_HEAD = 2**20


def is_native(data: bytes) -> bool:
    """Our format is a zip archive, known by the name of its first member."""
    return data.startswith(_ZIP) and data.startswith(NATIVE_MEMBER.encode(), 30)


def binary_format(data: bytes, origin: str) -> str | None:
    """The format of bytes that are not text, or None if they may be."""
    if data.startswith(b"\x89PNG"):
        return "png"
    if data.startswith(b"\x93NUMPY"):
        return "npy"
    if is_native(data):
        return NATIVE
    for start, kind in _FOREIGN:
        if data.startswith(start):
            raise BadValueError(f"{origin} is {kind}.")
    return None


def text_format(text: str, origin: str, by_suffix: str | None) -> str:
    head = text[:_HEAD]
    if "\0" in head:
        raise BadValueError(f"{origin} is neither text nor a pattern in a known format.")
    # Every header holds a letter, so a plain picture is spared the search.
    drawn = not head.strip(".#* \n")
    if not drawn and (named := _by_header(head)):
        if named == "MCell":
            raise BadValueError(f"{origin} is an MCell file. Save it from Golly as RLE.")
        return named
    if by_suffix in BINARY:
        raise BadValueError(f"{origin} does not start as a .{by_suffix} file does.")
    if by_suffix == "life105" and re.search(r"^[ \t]*-?[0-9]", head, re.MULTILINE):
        return "life106"
    if by_suffix == "csv" and re.fullmatch(r"(?:[01]{2,}+\s++)++", head + "\n"):
        return "picture"  # rows with no separators
    if by_suffix and not (drawn and "#" in head and "." in head):
        return by_suffix
    if not drawn and (looks := _by_look(text, head)):
        return looks
    from .text import board

    return "board" if board.recognises(text) else "picture"


def _by_header(head: str) -> str | None:
    headers = "|".join(f"({header})" for header, _ in _HEADERS)
    if found := re.search(rf"^[ \t]*+(?:{headers})", head, re.IGNORECASE | re.MULTILINE):
        assert found.lastindex is not None
        return _HEADERS[found.lastindex - 1][1]
    return "cells" if re.match(r"\s*!", head) else None


def _by_look(text: str, head: str) -> str | None:
    from .printout import printout

    if printout.recognises(text):
        return "printout"
    if re.search(r"^[ \t]*![A-Za-z ]", head, re.MULTILINE):
        return "cells"
    has_runs = re.search(r"(?im)^(?=.*[$!])(?=.*[oa])[0-9bo$.a \t]++(?:!|$)", head)
    if has_runs and not re.search(r"^[ \t]*+[.#]{2,}+[ \t]*$", head, re.MULTILINE):
        return "rle"
    if re.search(r"^[ \t]*#P +-?[0-9]+ +-?[0-9]+[ \t]*\n[ \t]*[.*]", head, re.MULTILINE):
        return "life105"
    is_sheet = "\t" in head and "11" not in head and head.strip() and not head.strip("1\t\n")
    if is_sheet or re.search(_GRID_ROW, head, re.IGNORECASE | re.MULTILINE):
        return "csv"
    return None
