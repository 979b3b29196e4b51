"""The sparse engine: sorted exact keys, in NumPy alone.

Each live cell is one integer key. The sum over a cell's 3^d block is separable, so it takes one
merge of sorted keys an axis, and a binary search then finds which of the sums belong to live cells.
"""

import math
from itertools import pairwise
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._cells import CellList, Cells
from ..._cells.listed import Keys
from ..._rules import saturation
from ..base import SECONDS_A_CALL, Settings

# Ascending keys, and a count for each.
Tally = tuple[NDArray[Any], NDArray[np.int32]]

_MARGINS = 48  # shared among the axes, because a wide box needs wide keys
# Merges go in pieces of about this many keys, so that Ctrl-C is seen between them.
_KEYS_A_PIECE = 2**16
_BYTES_A_KEY = 112


class SparseEngine:
    def __init__(self, cells: Cells, settings: Settings) -> None:
        self._settings = settings
        self._saturation = saturation(settings.rule)
        self._born = np.zeros(self._saturation + 1, np.bool_)
        self._born[list(settings.rule.birth)] = True
        self._survives = np.zeros(self._saturation + 1, np.bool_)
        self._survives[[count + 1 for count in settings.rule.survival]] = True
        self._cells: Cells | None = cells  # None while only the keys are up to date
        self._keyed: tuple[NDArray[Any], Keys] | None = None
        # The generation up to which every cell stays inside the keys' box.
        self._safe_until: float = 0
        self.elapsed = 0

    def advance(self, generations: int) -> None:
        goal = self.elapsed + generations
        deadline = perf_counter() + SECONDS_A_CALL
        while self.elapsed < goal and perf_counter() < deadline:
            if not self.population() and not self._born[0]:
                self.elapsed = goal
            elif self._keyed is None or self.elapsed == self._safe_until:
                self._number_cells()
            else:
                live, keys = self._keyed
                after = self._next(live, keys)
                self._keyed, self._cells, self.elapsed = (after, keys), None, self.elapsed + 1

    def population(self) -> int:
        return len(self._keyed[0]) if self._keyed else self.cells().population

    def cells(self) -> Cells:
        if self._cells is None:
            assert self._keyed is not None
            live, keys = self._keyed
            self._cells = CellList(keys.decode(live))
        return self._cells

    def _number_cells(self) -> None:
        """Key the cells in the board, or in a box with a margin of one cell a generation."""
        cells, board = self.cells(), self._settings.space.board
        margin = max(2, _MARGINS // cells.dimensions)
        grown = (range(axis.start - margin, axis.stop + margin) for axis in cells.bounds or ())
        keys = Keys(board or tuple(grown))
        self._require(cells.population, keys)
        live = keys.encode(cells.coordinates())
        self._keyed, self._safe_until = (live, keys), math.inf if board else self.elapsed + margin

    def _next(self, live: NDArray[Any], keys: Keys) -> NDArray[Any]:
        tally: Tally = live, np.ones(len(live), np.int32)
        stride = 1
        for length in keys.size:
            self._require(len(tally[0]), keys)
            tally = self._merge(self._copies(tally, stride, length))
            stride *= length
        if self._born[0]:
            self._require(stride, keys)
            tally = self._merge([(np.arange(stride), np.zeros(stride, np.int32)), tally])
        near, sums = tally
        alive = self._born[sums]
        were_alive = near.searchsorted(live)
        alive[were_alive] = self._survives[sums[were_alive]]
        return near[alive]

    def _copies(self, tally: Tally, stride: int, length: int) -> list[Tally]:
        """The tally in place, and moved one cell each way along an axis."""
        keys, counts = tally
        edges = self._settings.space.edges
        if edges == "infinite":
            return [tally, (keys - stride, counts), (keys + stride, counts)]
        copies = [tally]
        position = keys // stride % length
        for edge, step in ((0, -stride), (length - 1, stride)):
            leaving = position == edge
            copies.append((keys[~leaving] + step, counts[~leaving]))
            if edges == "wrap":
                copies.append((keys[leaving] - step * (length - 1), counts[leaving]))
        return copies

    def _merge(self, tallies: list[Tally]) -> Tally:
        """Add tallies key by key."""
        pivots = tallies[0][0][_KEYS_A_PIECE::_KEYS_A_PIECE]
        if not len(pivots):
            return self._add(tallies)
        pieces = [
            [
                (keys[start:stop], counts[start:stop])
                for start, stop in pairwise([0, *keys.searchsorted(pivots), len(keys)])
            ]
            for keys, counts in tallies
        ]
        return _joined([self._add(list(piece)) for piece in zip(*pieces, strict=True)])

    def _add(self, tallies: list[Tally]) -> Tally:
        keys, counts = _joined(tallies)
        if not len(keys):
            return keys, counts
        order = keys.argsort(kind="stable")  # it finds the sorted runs and merges them
        keys = keys[order]
        is_first = np.ones(len(keys), np.bool_)
        np.not_equal(keys[1:], keys[:-1], out=is_first[1:])
        starts = is_first.nonzero()[0]
        sums = np.add.reduceat(counts[order], starts, dtype=np.int32)
        return keys[starts], np.minimum(sums, self._saturation)

    def _require(self, count: int, keys: Keys) -> None:
        wide = 3 * (32 + math.prod(keys.size).bit_length() // 7) if keys.dtype is object else 0
        each = _BYTES_A_KEY + wide + 8 * len(keys.size)
        self._settings.memory.require(count * each, "The next generation")


def _joined(tallies: list[Tally]) -> Tally:
    keys, counts = zip(*tallies, strict=True)
    return np.concatenate(keys), np.concatenate(counts)
