"""A size above a picture or a grid, as programming exercises have it: `3 4`, `3x4` or `3`."""

import re
from collections.abc import Callable
from dataclasses import replace

from ..._base.errors import BadValueError
from ..._document import Document
from ..._text.lines import line_error, split_title

_SIZE = re.compile(
    r"\s*+([0-9]{1,9})(?:(?:[ \t]*+(?:[x×*,;\n]|by)[ \t]*+|[ \t]++)([0-9]{1,9}))?[ \t,;]*+\n",
    re.IGNORECASE,
)
_TWO_ROWS = re.compile(r"[ \t]*+\n([01]++)[ \t]*+\n([01]++)\s")


def read_below(text: str, origin: str, read: Callable[[str], Document]) -> Document | None:
    """The rows under a size, which may be height first. None if the text is no such thing."""
    size = _SIZE.match(text) or _SIZE.match(text, split_title(text)[1])
    if size and (rows := _TWO_ROWS.match(text, size.end(1))) and len(rows[1]) == len(rows[2]):
        size = _SIZE.match(text, size.start(), rows.start(1))  # no second side, but a row
    if size is None or max(int(side) for side in size.groups("0")) < 2:  # or else it is cells
        return None
    start, stop = size.span()
    try:
        document = read(text[:start] + "\n" * size[0].count("\n") + text[stop:])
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
