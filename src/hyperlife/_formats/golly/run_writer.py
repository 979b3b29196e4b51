"""Cells to run-length text, in any dimension. `tokens` defines the words."""

from typing import BinaryIO

import numpy as np

from ..._cells import Cells, Coordinates, States
from ..._cells.base import translated
from ..._space import corner
from ..numbers import batches_with_states, joined, spelled
from .tokens import LETTERS

BREAKS = ("$", "/", "%W", "%U", "%V")
PREFIXES = "pqrstuvwxy"
_LINE = 70


def write_runs(cells: Cells, stream: BinaryIO, has_states: bool = False) -> None:
    """The cells, counted from the corner of their bounds, and the closing mark."""
    tags = ["b", "o"]
    if has_states:
        tags = [".", *(prefix + letter for prefix in ("", *PREFIXES) for letter in LETTERS)]
    to_origin = tuple(-start for start in corner(cells.bounds or ()))
    previous = np.array([[-1] + [0] * (cells.dimensions - 1)])
    for index, (batch, states) in enumerate(batches_with_states(cells)):
        rows = np.concatenate([previous, translated(batch, to_origin)])
        stream.write(b"\n" * (index > 0) + _spell(rows, states, tags))
        previous = rows[-1:]
    stream.write(b"!\n")


def _spell(rows: Coordinates, states: States, state_tags: list[str]) -> bytes:
    """The tokens that lead from the first cell, which is written already, through the others."""
    dimensions = rows.shape[1]
    steps = np.diff(rows, axis=0)
    opens = (steps[:, 0] != 1) | (steps[:, 1:] != 0).any(axis=1)
    opens[0] = True
    opens[1:] |= states[1:] != states[:-1]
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
    tags = np.array([*BREAKS[: dimensions - 1][::-1], *state_tags], "S2")
    run_tags = np.tile(tags[: dimensions + 1], (len(at), 1))
    run_tags[:, -1] = tags[dimensions - 1 :][states[at]]
    columns = [*digits.T, *run_tags.reshape(-1)[used].view(np.uint8).reshape(-1, 2).T]
    tokens = np.stack([np.zeros(len(used), np.uint8), *columns], axis=1)
    # A token starts a line when it passes a multiple of the width, so that none is split.
    widths = np.count_nonzero(columns, axis=0)
    lines = (np.cumsum(widths) - widths) // max(1, _LINE - int(widths.max()))
    tokens[1:, 0] = ord("\n") * (np.diff(lines) > 0)
    return joined(tokens)
