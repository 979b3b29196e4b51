"""Cells to run-length text, in any dimension. `runs` defines the words."""

from typing import BinaryIO

import numpy as np

from ..._cells import Cells, Coordinates
from ..._cells.base import translated
from ..._space import corner
from ..parsing.numbers import batches, joined, spelled

BREAKS = ("$", "/", "%W", "%U", "%V")
_LINE = 70


def write_runs(cells: Cells, stream: BinaryIO) -> None:
    """The cells, counted from the corner of their bounds, and the closing mark."""
    to_origin = tuple(-start for start in corner(cells.bounds or ()))
    previous = np.array([[-1] + [0] * (cells.dimensions - 1)])
    for index, batch in enumerate(batches(cells)):
        rows = np.concatenate([previous, translated(batch, to_origin)])
        stream.write(b"\n" * (index > 0) + _spell(rows))
        previous = rows[-1:]
    stream.write(b"!\n")


def _spell(rows: Coordinates) -> bytes:
    """The tokens that lead from the first cell, which is written already, through the others."""
    dimensions = rows.shape[1]
    steps = np.diff(rows, axis=0)
    opens = (steps[:, 0] != 1) | (steps[:, 1:] != 0).any(axis=1)
    opens[0] = True
    at = np.flatnonzero(opens)
    # A run's tokens: a break for each axis from the last to y, dead cells, then live ones.
    counts = np.empty((len(at), dimensions + 1), rows.dtype)
    counts[:, -1] = np.diff(at, append=len(steps))
    steps[:, 0] -= 1
    reset = np.zeros(len(at), np.bool_)
    for column, axis in enumerate(reversed(range(dimensions))):
        counts[:, column] = np.where(reset, rows[at + 1, axis], steps[at, axis])
        reset |= counts[:, column] != 0

    used = np.flatnonzero(counts)
    numbers = counts.reshape(-1)[used]
    digits = spelled(numbers)
    digits[numbers == 1] = 0
    tags = np.array([*BREAKS[: dimensions - 1][::-1], "b", "o"], "S2").view(np.uint8).reshape(-1, 2)
    tokens = np.hstack([np.zeros((len(used), 1), np.uint8), digits, tags[used % (dimensions + 1)]])
    # A token starts a line when it passes a multiple of the width, so that none is split.
    widths = np.count_nonzero(tokens, axis=1)
    lines = (np.cumsum(widths) - widths) // max(1, _LINE - int(widths.max()))
    tokens[1:, 0] = ord("\n") * (np.diff(lines) > 0)
    return joined(tokens)
