"""Random inputs that depend only on a text, and are the same on every machine."""

import hashlib
import math
from collections.abc import Sequence

import numpy as np

from .._base.arguments import real_number, whole_number
from .._base.errors import BadValueError
from .._cells import Grid
from .._cells.algebra import MAX_ARRAY_AXES
from .._formats.spelling import spelled
from .._space import board_size

DEFAULT_SIDE = 8
DEFAULT_DENSITY = 0.5
_MAX_CELLS = 2**24


def soup(seed: str, size: Sequence[int | None], density: float) -> Grid:
    """Each cell in reading order takes two bytes of the seed's SHAKE-256, as a fraction of 1."""
    if None in size or len(size) > MAX_ARRAY_AXES:
        raise BadValueError("A soup has a length on each of a few axes, like 8x8 or 8x8x8.")
    shape = board_size(size)[::-1]
    count = whole_number(math.prod(shape), "A soup's number of cells", most=_MAX_CELLS)
    density = real_number(density, "A density", 0, 1)
    stream = hashlib.shake_256(seed.encode(errors="surrogateescape")).digest(2 * count)
    return np.frombuffer(stream, ">u2").reshape(shape) < math.ceil(density * 2**16)


def drawn(grid: Grid) -> str:
    return "\n".join(spelled(grid)) + "\n"
