"""Files for 3-D programs, which are written and not read, and the three axes that they show."""

import numpy as np
from numpy.typing import NDArray

from ..._base.errors import BadValueError
from ..._base.text import brief
from ..._cells import Cells, States, place
from ..._cells.base import translated
from ..._document import Document, frame_of
from ..._drawing.colours import state_colours
from ..._space import Box, axis_name, corner, lengths

# Past this, a mesh's single-precision corners would blur.
LONGEST_SIDE = 2**15


def check_one_slice(document: Document) -> None:
    """Refuse cells that spread along a fourth axis, unless a slice of it was chosen."""
    window = document.window or (None,) * document.cells.dimensions
    for axis, used in enumerate((document.cells.bounds or ())[3:], 3):
        chosen = window[axis]
        if min(lengths((used, used if chosen is None else chosen))) > 1:
            letter = axis_name(axis)
            raise BadValueError(
                f"The {document.format} format holds 3 dimensions, and the cells spread from "
                f"{letter}={brief(used.start)} to {brief(used.stop - 1)}. Choose one slice, "
                f"like --slice {letter}={brief((used.start + used.stop - 1) // 2)}, "
                "or crop the pattern."
            )


def solid_of(document: Document) -> tuple[Cells, Box]:
    """The cells with three axes or more, and a frame whose further axes have length 1."""
    check_one_slice(document)
    cells, frame = document.cells, frame_of(document)
    added = max(0, 3 - cells.dimensions)
    further = (cells.bounds or (range(1),) * cells.dimensions)[3:]
    return place(cells, (0,) * (cells.dimensions + added)), frame[:3] + further + (
        range(1),
    ) * added


def voxels_of(document: Document) -> tuple[NDArray[np.int64], States, tuple[int, ...]]:
    """Each cell's place in the frame, sorted by z, y and x; its state; and the frame's size.

    Our y runs down a layer, and that of 3-D programs runs up it, so it is reversed here.
    """
    cells, frame = solid_of(document)
    size = tuple(max(1, length) for length in lengths(frame[:3]))
    if max(size) > LONGEST_SIDE:
        raise BadValueError(
            f"The {document.format} format cannot hold a side of {brief(max(size))} cells, "
            f"past the limit of {LONGEST_SIDE:,}. Choose a part with --slice, or crop the pattern."
        )
    rows = translated(cells.coordinates()[:, :3], tuple(-start for start in corner(frame[:3])))
    places = rows.astype(np.int64) * (1, -1, 1) + (0, size[1] - 1, 0)
    order = np.lexsort(places.T)
    return places[order], cells.listed_states()[order], size


def palette(document: Document) -> NDArray[np.uint8]:
    """Red, green, blue and opacity for each of 256 states."""
    colours = state_colours(document.rule, document.cells.top_state + 1)[:256]
    table = np.full((256, 4), 255, np.uint8)
    table[: len(colours), :3] = colours
    return table
