"""The sparse engine: sorted exact keys, in NumPy alone.

Each cell is one integer key. The sum over a cell's 3^d block is separable, so it takes one
merge of sorted keys an axis, and a binary search then finds which of the sums belong to live cells.
"""

import math
from itertools import pairwise
from time import perf_counter
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from ..._cells import CellList, Cells, States, from_listed
from ..._cells.base import Keys
from ..._rules import MOORE, Counts, saturation
from ..._rules.transition import aged
from ..._space import grown
from ..base import SECONDS_A_CALL, Settings

# Ascending keys, and a count for each.
KeyCounts = tuple[NDArray[Any], NDArray[np.int32]]

_MARGINS = 48  # shared among the axes, because a wide box needs wide keys
# Merges go in pieces of about this many keys, so that Ctrl-C is seen between them.
_KEYS_A_PIECE = 2**16
_BYTES_A_KEY = 112


class _Keyed(NamedTuple):
    numbers: NDArray[Any]  # ascending
    states: States | None  # None under a two-state rule
    keys: Keys


class SparseEngine:
    def __init__(self, cells: Cells, settings: Settings) -> None:
        self._settings = settings
        self._rule = settings.phases[0]
        phases = cast(tuple[Counts, ...], settings.phases)
        self._saturation = max(map(saturation, phases))  # no sum goes past it
        self._fates = [_fates(rule, self._saturation) for rule in phases]
        self._cells: Cells | None = cells  # None while only the keys are up to date
        self._keyed: _Keyed | None = None
        # The generation up to which every cell stays inside the keys' box.
        self._safe_until: float = 0
        self.elapsed = 0

    def advance(self, generations: int) -> None:
        goal = self.elapsed + generations
        deadline = perf_counter() + SECONDS_A_CALL
        while self.elapsed < goal and perf_counter() < deadline:
            if not self.population() and not self._rule.has_b0:
                self.elapsed = goal
            elif self._keyed is None or self.elapsed == self._safe_until:
                self._number_cells()
            else:
                after = self._next(self._keyed, self._fates[self.elapsed % len(self._fates)])
                self._keyed, self._cells, self.elapsed = after, None, self.elapsed + 1

    def population(self) -> int:
        return len(self._keyed.numbers) if self._keyed else self.cells().population

    def cells(self) -> Cells:
        if self._cells is None:
            assert self._keyed is not None
            numbers, states, keys = self._keyed
            rows = keys.decode(numbers)
            self._cells = CellList(rows) if states is None else from_listed(rows, states)
        return self._cells

    def _number_cells(self) -> None:
        """Key the cells in the board, with a margin of one cell a generation on endless axes."""
        cells, space = self.cells(), self._settings.space
        margin = max(2, _MARGINS // cells.dimensions)
        keys = Keys(space.frame(grown(cells.bounds or (), margin)))
        self._require(cells.population, keys)
        states = cells.listed_states() if self._rule.states > 2 else None
        keyed = _Keyed(keys.encode(cells.coordinates()), states, keys)
        self._keyed, self._safe_until = keyed, math.inf if space.board else self.elapsed + margin

    def _next(self, now: _Keyed, fates: NDArray[np.bool_]) -> _Keyed:
        (numbers, states, keys), (born, survives) = now, fates
        alive = np.ones(len(numbers), np.int32) if states is None else (states == 1).astype("i4")
        near, sums = self._block_sums((numbers, alive), keys)
        if born[0]:
            self._require(volume := math.prod(keys.size), keys)
            near, sums = self._merge([(np.arange(volume), np.zeros(volume, "i4")), (near, sums)])
        lives = born[sums]
        places = near.searchsorted(numbers)
        lives[places] = survives[sums[places]]
        if states is None:
            return _Keyed(near[lives], None, keys)
        before = np.zeros(len(near), np.uint8)
        before[places] = states
        after = aged(before, lives, self._rule.states)
        return _Keyed(near[after != 0], after[after != 0], keys)

    def _block_sums(self, cells: KeyCounts, keys: Keys) -> KeyCounts:
        """Moore's block is the sums so far, summed along each axis. A diamond adds the cells."""
        is_moore = self._rule.neighbourhood == MOORE
        tallies, stride = [cells], 1
        for length, side in zip(keys.size, self._settings.space.sides, strict=True):
            self._require(len(tallies[0][0]) * len(tallies), keys)
            tallies += self._copies(tallies[0], stride, side)
            if is_moore:
                tallies = [self._merge(tallies)]
            stride *= length
        return tallies[0] if is_moore else self._merge(tallies)

    def _copies(self, tally: KeyCounts, stride: int, length: int | None) -> list[KeyCounts]:
        """The tally moved one cell each way along an axis, which may be endless."""
        keys, counts = tally
        if length is None:
            return [(keys - stride, counts), (keys + stride, counts)]
        copies = []
        position = keys // stride % length
        for edge, step in ((0, -stride), (length - 1, stride)):
            leaving = position == edge
            copies.append((keys[~leaving] + step, counts[~leaving]))
            if self._settings.space.edges == "wrap":
                copies.append((keys[leaving] - step * (length - 1), counts[leaving]))
        return copies

    def _merge(self, tallies: list[KeyCounts]) -> KeyCounts:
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

    def _add(self, tallies: list[KeyCounts]) -> KeyCounts:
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


def _fates(rule: Counts, most: int) -> NDArray[np.bool_]:
    """Whether a dead cell and a live one live next, as [state, block sum]."""
    fates = np.zeros((2, most + 1), np.bool_)
    fates[0, list(rule.birth)] = True
    fates[1, [count + 1 for count in rule.survival if count >= 0]] = True
    return fates


def _joined(tallies: list[KeyCounts]) -> KeyCounts:
    keys, counts = zip(*tallies, strict=True)
    return np.concatenate(keys), np.concatenate(counts)
