"""The step of a program that writes each new cell into the grid that it is still reading."""

from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from .._cells import Bitmap, Cells, place
from .._rules import Counts
from .._space import Box, corner, lengths

MAX_VOLUME = 2**20


def step_in_place(cells: Cells, box: Box, rule: Counts, is_x_outermost: bool) -> Cells:
    """Scan a box, with x innermost or outermost.

    A cell's code is twice its count of neighbours, plus 1 if it lives. The scan leaps to the next
    cell whose code says that it changes, and then mends the codes around it.
    """
    grid = cells.window(box).reshape(lengths(box)[::-1])
    grid = grid.T if is_x_outermost else grid
    offsets, changes = _tables(rule, grid.ndim)
    inner = (slice(1, -1),) * grid.ndim
    alive = np.zeros([length + 2 for length in grid.shape], np.uint8)
    alive[inner] = grid
    # The margin's codes stay in the half of the table where nothing changes.
    codes = np.full(alive.shape, len(changes) * 3 // 4, np.intp)
    codes[inner] = 2 * rule.count(alive, grid.ndim).astype(np.intp) + grid
    flat = codes.reshape(-1)
    around = offsets @ np.array(alive.strides)
    birth = np.where(around == 0, 1, 2)
    steps = (birth, -birth)

    due = bytearray(changes[flat].tobytes())
    is_due = np.frombuffer(due, np.bool_)
    at = -1
    while (at := due.find(1, at + 1)) >= 0:
        near = around + at
        flat[near] = mended = flat[near] + steps[flat.item(at) & 1]
        is_due[near] = changes[mended]
    after = (codes[inner] & 1).astype(np.bool_)
    return place(Bitmap.of(after.T if is_x_outermost else after), corner(box))


@cache
def _tables(rule: Counts, dimensions: int) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """The offsets of a cell's block, and for each code whether the cell changes."""
    offsets = np.array(list(product((-1, 0, 1), repeat=dimensions)))
    changes = np.zeros(8 * len(offsets), np.bool_)
    for count in range(len(offsets)):
        changes[2 * count : 2 * count + 2] = count in rule.birth, count not in rule.survival
    return offsets, changes
