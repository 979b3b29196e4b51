"""Random inputs that depend only on a text, and are the same on every machine."""

import hashlib
import math
from collections.abc import Sequence

import numpy as np

from ..._base.errors import BadValueError
from ..._base.text import quoted
from ..._cells import Grid
from ..._formats.rows import spelled
from ..._space import board_size

DEFAULT_SIDE = 8
DEFAULT_DENSITY = 0.5
_MAX_CELLS = 2**24


def soup(seed: str, size: Sequence[int | None], density: float) -> Grid:
    """Each cell in reading order takes two bytes of the seed's SHAKE-256, as a fraction of 1."""
    if len(size) != 2 or None in size:
        raise BadValueError("An input is a flat picture. Write its size like 8x8.")
    width, height = board_size(size)
    if width * height > _MAX_CELLS:
        raise BadValueError(f"An input is past the limit of {_MAX_CELLS:,} cells.")
    if not 0 <= density <= 1:
        raise BadValueError(f"A density lies between 0 and 1, not {quoted(str(density))}.")
    stream = hashlib.shake_256(seed.encode(errors="surrogateescape")).digest(2 * width * height)
    return np.frombuffer(stream, ">u2").reshape(height, width) < math.ceil(density * 2**16)


def picture(grid: Grid) -> str:
    return "\n".join(spelled(grid)) + "\n"
