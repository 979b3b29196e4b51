"""The Life challenge's board: `*` and spaces inside a wall of `#`."""

import re
from typing import BinaryIO

from ..._base.errors import BadValueError
from ..._base.text import quoted
from ..._document import Document, space_of
from ..._text.lines import line_error, lines_from, split_title
from ..spelling import bands, cells_of, check_area

_HEADER = re.compile(r"\s*#+ *(Round [0-9]+: *[0-9]+ Generations?) *#+", re.IGNORECASE)
_TOP = re.compile(r"\s*###++\s*+(?<=\s)#[ *]++#[^\S\n]*(?:\n|\Z)")
_STRAY = re.compile(r"[^ *]")
_TIMEOUT = "Too slow!"  # ends what `nc` saves from a server


def recognises(text: str) -> bool:
    """True for a damaged board too, so that its error speaks of the frame."""
    _, start = split_title(text)
    if _HEADER.match(text.lstrip("\n")[:200]) or _HEADER.match(text, start):
        return True
    top = _TOP.match(text, start)
    return top is not None and "\n" in top[0].strip()


def read(text: str, origin: str) -> Document:
    title, start = ((), 0) if _HEADER.match(text) else split_title(text)
    header = _HEADER.match(text, start)
    if header:
        start = text.find("\n", header.end()) + 1 or len(text)
    lines, first = lines_from(text.rstrip().removesuffix(_TIMEOUT), start)
    wall = lines[0].lstrip() if lines else ""
    if len(wall) < 3 or wall.strip("#"):
        raise line_error(origin, first, "a board starts with a row of three or more '#'.")

    left = lines[0].removesuffix(wall) + "#"
    rows: list[str] = []
    for number, line in enumerate(lines[1:], first + 1):
        if line == lines[0] and rows:
            if number < first + len(lines) - 1:
                raise line_error(origin, number, "the board ends here, but more text follows.")
            break
        if not line:
            continue
        if len(line) != len(lines[0]) or not line.startswith(left) or not line.endswith("#"):
            raise line_error(
                origin, number, f"a row of this board is {len(wall) - 2} cells between two '#'."
            )
        rows.append(line[len(left) : -1])
        if stray := _STRAY.search(rows[-1]):
            raise line_error(
                origin,
                number,
                f"{quoted(stray[0])} is not a cell of a board. "
                "Use '*' for live cells and a space for dead ones.",
            )
    else:
        raise line_error(origin, first + len(lines) - 1, "the board lacks its bottom row of '#'.")

    cells = cells_of(rows, "*")
    size = (len(wall) - 2, len(rows))
    empty = f"{origin} is an empty framed board. If the '#' are live cells, write dead ones as '.'."
    return Document(
        cells,
        edges="dead",
        size=size,
        extent=size,
        name=title[0] if title else None,
        comments=(*title[1:], header[1]) if header else title[1:],
        notices=() if cells.population else (empty,),
    )


def check(document: Document) -> None:
    if (frame := space_of(document).board) is None or space_of(document).edges != "dead":
        raise BadValueError(
            "A framed board has dead edges. Give it a size and dead edges, "
            "or use the format printout or rle."
        )
    check_area(frame, "board")


def write(document: Document, stream: BinaryIO) -> None:
    frame = space_of(document).frame(None)
    wall = b"#" * (len(frame[0]) + 2) + b"\n"
    stream.write(wall)
    for rows in bands(document.cells, frame, " *"):
        stream.write("".join(f"#{row}#\n" for row in rows).encode())
    stream.write(wall)
