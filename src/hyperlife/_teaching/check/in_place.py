"""The step of a program that writes each new cell into the grid that it is still reading."""

import re
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ..._cells import States
from ..._rules import Counts
from .patches import Patch

MAX_DIMENSIONS = 4  # past that, a cell's code does not fit a byte


def step_in_place(patch: Patch, rule: Counts, is_x_outermost: bool) -> Patch:
    """Scan a patch, with x innermost or outermost.

    A cell's code is twice its count of neighbours, plus 1 if it lives. The scan leaps to the next
    cell whose code says that it changes, and then mends the codes around it.
    """
    grid = patch.states.T if is_x_outermost else patch.states
    changing, steps = _tables(rule, grid.ndim)
    inner = (slice(1, -1),) * grid.ndim
    alive, is_inner = np.zeros((2, *(length + 2 for length in grid.shape)), np.uint8)
    alive[inner], is_inner[inner] = grid, 1
    buffer, scanned = bytearray(alive.size), is_inner.tobytes()
    codes = np.frombuffer(buffer, np.uint8).reshape(alive.shape)
    codes[inner] = 2 * rule.count(alive, grid.ndim) + grid
    first = sum(codes.strides)  # the place of the first inner cell, and of any block's middle
    blocks = as_strided(codes, (alive.size - 2 * first, *steps[0].shape), (1, *codes.strides))

    for change in changing.finditer(buffer):  # which reads the codes as they are by then
        if scanned[at := change.start()]:
            block = blocks[at - first]
            np.add(block, steps[buffer[at] & 1], block)
    after = codes[inner] & np.uint8(1)
    return Patch(after.T if is_x_outermost else after, patch.origin)


@cache
def _tables(rule: Counts, dimensions: int) -> tuple[re.Pattern[bytes], tuple[States, States]]:
    """What finds the codes of cells that change, and what a birth and a death add to a block."""
    counts = range(3**dimensions)
    codes = [2 * n for n in counts if n in rule.birth]
    codes += [2 * n + 1 for n in counts if n not in rule.survival]
    birth = np.full((3,) * dimensions, 2, np.uint8)
    birth[(1,) * dimensions] = 1
    return re.compile(b"[%s]" % re.escape(bytes(codes)) if codes else b"(?!)"), (birth, -birth)
