"""The layered printout: what `hyperlife run` prints, and what the exercise and the puzzle do."""

import re
from itertools import chain, islice
from typing import BinaryIO

from ..._base.errors import BadValueError
from ..._base.text import brief, digits
from ..._cells import MAX_LISTED, Cells
from ..._document import Document
from ..._space import Box, Cell, volume
from ..._text.printouts.own import VERSION, VERSION_WORDS, width_for
from ..holding import frame_of, rule_of
from . import layout
from .layout import heading

__all__ = ["check_settings", "heading", "read", "recognises", "render", "write"]

MAX_PRINTED = 10**5
_MAX_FILE = 2**30
# A file takes one shared frame unless that costs more than both of these.
_ROOMY_FILE, _ROOMY_CELL = 10**7, 100
_OPENING = (
    rf"(?im)^[^\S\n]*(?:{VERSION_WORDS}|starting condition|before any cycles"
    r"|after [0-9]+ cycle|total active:|z *= *[-+−]?[0-9])"
)


def recognises(text: str) -> bool:
    return re.search(_OPENING, text[:4096]) is not None


def read(text: str, origin: str) -> Document:
    from . import reader  # every run prints, and few read

    return reader.read(text, origin)


def check_settings(document: Document) -> None:
    """A printout holds every dimension, board and rule that can run."""
    rule_of(document)


def write(document: Document, stream: BinaryIO) -> None:
    from .. import settings

    cells = document.cells
    too_large = BadValueError(
        f"A printout of these {brief(cells.population)} cells would pass the limit of 10^8 cells "
        "or 1 GiB. Use the format hyperlife."
    )
    if (
        cells.population > MAX_LISTED
        or 5 * _least_layer_count(cells) * cells.dimensions > _MAX_FILE
    ):
        raise too_large
    room = max(_ROOMY_FILE, _ROOMY_CELL * cells.population)
    plan = _plan(document, room)
    body = layout.framed(cells, *plan) if plan else layout.in_strips(cells)
    version = 1 if settings.fit_version_1(document) else VERSION
    lines = chain(
        [f"{VERSION_WORDS} {version}", *layout.opening(document)], body, [_total_line(cells)]
    )
    written = 0
    while batch := list(islice(lines, 256)):
        text = "\n".join(batch) + "\n"
        written += len(text)
        if written > _MAX_FILE:
            raise too_large
        stream.write(text.encode())


def render(document: Document, *, seconds: float | None = None) -> str:
    """One generation for a terminal, from its heading to its total, with no final line break."""
    cells = document.cells
    plan = _plan(document, MAX_PRINTED)
    body = list(layout.framed(cells, *plan)) if plan else []
    if cells.bounds and (not plan or sum(map(len, body)) + len(body) > MAX_PRINTED):
        body = layout.summary(cells.bounds)
    time = [] if seconds is None else [f"Time: {seconds:.6f} s"]
    return "\n".join([*layout.opening(document), *body, *time, _total_line(cells)])


def _total_line(cells: Cells) -> str:
    return f"Total active: {digits(cells.population)}"


def _least_layer_count(cells: Cells) -> int:
    return -(-cells.population // volume(cells.bounds[:2])) if cells.bounds else 0


def _plan(document: Document, room: int) -> tuple[Box, list[Cell]] | None:
    """A frame and its layers within `room` characters: the board, or else the cells' own box."""
    cells = document.cells
    window = document.window or (None,) * cells.dimensions
    layers = None
    if not cells.population and all(axis and axis.stop - axis.start == 1 for axis in window[2:]):
        layers = [tuple(axis.start for axis in window[2:] if axis)]
    for on_board in (True, False):
        sides = document.size if on_board and document.size else (None, None)
        if not cells.population and not all(
            a or b for a, b in zip(window[:2], sides, strict=False)
        ):
            continue
        frame = frame_of(document, on_board)[:2]
        length = layout.layer_length(frame, cells.dimensions) * width_for(cells.top_state)
        if length * max(1, _least_layer_count(cells)) <= room:
            layers = layout.used_layers(cells) if layers is None else layers
            if length * len(layers) <= room:
                return frame, layers
    return None if cells.population else ((range(0),), [])
