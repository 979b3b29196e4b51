"""A twisted or shifted surface, as a walled board with a halo that `Space.fold` fills."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from ..._cells import Bitmap, Cells, Words, from_planes
from ..._compiler import load_kernels
from ..._space import Box, corner
from ..base import Settings
from .board import Board
from .costs import HALO_KERNEL, halo_depth

_CELLS_A_SLICE = 2**14
_BYTES_A_RUN = 48  # while they are gathered, each is held twice

Plan = Callable[[Box, tuple[bool, ...], Settings], Board]


class FoldedBoard:
    """The halo is a whole word on the left, so that the cells keep their bits."""

    def __init__(self, box: Box, settings: Settings, plan: Plan) -> None:
        self.box = box
        self._settings = settings
        self._width, self._height = box[0].stop, box[1].stop
        self._depth = depth = halo_depth(settings)
        padded = (range(-64, self._width + depth), range(-depth, self._height + depth), *box[2:])
        further = (side is not None for side in settings.space.sides[2:])
        self._inner = plan(padded, (False, False, *further), settings)
        self._row_bits = -(-(64 + self._width + depth) // 64) * 64

    @property
    def bytes_needed(self) -> int:
        """With the runs, and a copy of the cells without their halo."""
        width, height, depth = self._width, self._height, self._depth
        runs = 4 * depth * (width // 64 + 4) + 6 * height
        if self._settings.space.edges == "sphere":  # where a run is one cell
            runs = 4 * depth * (width + depth)
        return self._inner.bytes_needed * 3 // 2 + _BYTES_A_RUN * runs

    @property
    def elapsed(self) -> int:
        return self._inner.elapsed

    def skip_to(self, generation: int) -> None:
        self._inner.skip_to(generation)

    def fill(self, cells: Cells, elapsed: int = 0) -> None:
        self._settings.memory.require(self.bytes_needed, "The board")
        self._fill_halo = load_kernels(HALO_KERNEL)["fill"]
        self._runs = np.concatenate([self._runs_of(*part) for part in self._halo_parts()])
        self._inner.fill(cells, elapsed)
        self.tuning = self._inner.tuning

    def step(self, most: int) -> None:
        layer_bits, runs = self._row_bits * (self._height + 2 * self._depth), self._runs
        self._inner.edit(
            lambda words: self._fill_halo(words, 64 * words.size, layer_bits, runs, len(runs))
        )
        self._inner.step(min(most, self._depth))

    def cells(self, keep: bool) -> Cells:
        return from_planes(Bitmap(words, corner(self.box)) for words in self._own_words())

    def _own_words(self) -> Words:
        rows, words = slice(self._depth, -self._depth), slice(1, (self._width + 127) // 64)
        own = self._inner.plain(keep=False)[..., rows, words].copy()
        own[..., -1] &= np.uint64(2**64 - 1 >> -self._width % 64)
        return own

    def _halo_parts(self) -> Iterator[tuple[range, range]]:
        width, height, depth = self._width, self._height, self._depth
        whole_row, rows = range(-depth, width + depth), range(height)
        for xs, ys in (
            (whole_row, range(-depth, 0)),
            (range(-depth, 0), rows),
            (range(width, width + depth), rows),
            (whole_row, range(height, height + depth)),
        ):
            high = max(1, _CELLS_A_SLICE // len(xs))
            for y in range(0, len(ys), high):
                for x in range(0, len(xs), _CELLS_A_SLICE):
                    yield xs[x : x + _CELLS_A_SLICE], ys[y : y + high]

    def _runs_of(self, xs: range, ys: range) -> NDArray[np.int64]:
        """The runs of `halo_kernel` that fill a rectangle."""
        space = self._settings.space
        x, y = np.arange(xs.start, xs.stop), np.arange(ys.start, ys.stop)[:, None]
        seen, _ = space.fold([x, y, *[0] * (space.dimensions - 2)])
        to, source = (
            ((row + self._depth) * self._row_bits + (column + 64)).ravel()
            for column, row in ((x, y), seen[:2])
        )
        steps = np.diff(source, append=-2)
        goes_on = (abs(steps[:-1]) == 1) & (np.diff(to) == 1) & (to[1:] & 63 != 0)
        goes_on &= source[:-1] >> 6 == source[1:] >> 6
        goes_on[1:] &= steps[1:-1] != -steps[:-2]
        starts = np.flatnonzero(np.append(True, ~goes_on))
        lengths = np.diff(starts, append=len(to))
        is_mirrored = (lengths > 1) & (steps[starts] < 0)
        lowest = source[starts] - is_mirrored * (lengths - 1)
        return np.stack([to[starts], lowest, np.where(is_mirrored, -lengths, lengths)], axis=1)
