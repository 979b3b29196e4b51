"""Spaces that run as a walled board, on which some cells are a halo: copies of others."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..._cells import Bitmap, Cells, States, Words, from_planes
from ..._compiler import load_kernels
from ..._space import Box, corner, lengths
from ..base import Settings
from . import HALO_KERNEL, halo_depth
from .boards import PlaneBoard, plain_board

SHORTEST = 4096  # cells; no row is wider
_ROWS_AT_ONCE = 32
_MOST_OWNED = 3072
_LEAST_HALOS = 512
_CELLS_A_SLICE = 2**14
_BYTES_A_RUN = 48  # while they are gathered, each is held twice


class FoldedBoard:
    """A twisted or shifted surface, whose halo `Space.fold` fills.

    The halo is a whole word on the left, so that the cells keep their bits.
    """

    def __init__(self, box: Box, settings: Settings) -> None:
        self.box = box
        self._settings = settings
        self._width, self._height = box[0].stop, box[1].stop
        self._depth = depth = halo_depth(settings)
        padded = (range(-64, self._width + depth), range(-depth, self._height + depth), *box[2:])
        further = (side is not None for side in settings.space.sides[2:])
        self._inner = plain_board(padded, (False, False, *further), settings)
        self.tuning = self._inner.tuning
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

    def fill(self, cells: Cells, elapsed: int = 0) -> None:
        self._fill_halo = load_kernels(HALO_KERNEL)["fill"]
        self._runs = np.concatenate([self._runs_of(*part) for part in self._halo_parts()])
        self._inner.fill(cells, elapsed)

    def step(self, most: int) -> None:
        layer_bits, runs = self._row_bits * (self._height + 2 * self._depth), self._runs
        self._inner.edit(
            lambda words: self._fill_halo(words, 64 * words.size, layer_bits, runs, len(runs))
        )
        self._inner.step(min(most, self._depth))

    def cells(self, keep: bool) -> Cells:
        rows, words = slice(self._depth, -self._depth), slice(1, (self._width + 127) // 64)
        own = self._inner.plain(keep=False)[..., rows, words].copy()
        own[..., -1] &= np.uint64(2**64 - 1 >> -self._width % 64)
        return from_planes(Bitmap(words, corner(self.box)) for words in own)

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


class LineBoard(PlaneBoard):
    """A long line under an elementary rule, cut into overlapping rows to fill a plane's vectors.

    Such a rule reads only its own row. Each row owns a stretch of the line and has a halo on both
    sides, which goes wrong by a cell a generation. A row at a wall ends there, and needs none.
    """

    def __init__(self, box: Box, settings: Settings) -> None:
        (self._length,) = lengths(box)
        self._rows = _ROWS_AT_ONCE * -(-self._length // (_ROWS_AT_ONCE * _MOST_OWNED))
        self._owned = -(-self._length // self._rows)
        self._width = (self._owned // _LEAST_HALOS + 2) * _LEAST_HALOS
        self._halo = (self._width - self._owned) // 2
        super().__init__((range(self._width), range(self._rows)), (False, False), settings)
        self.box = box

    @property
    def bytes_needed(self) -> int:
        """The line and its rows are a byte a cell while the halos are filled."""
        return super().bytes_needed + 2 * self._length + self._rows * self._width

    def step(self, most: int) -> None:
        if self.elapsed >= self._good_until:
            self._spread(self._joined(), self.plain(keep=False))
        super().step(min(most, self._good_until - self.elapsed))

    def cells(self, keep: bool) -> Cells:
        return Bitmap.of(self._joined().view(np.bool_), corner(self.box))

    def _pack(self, cells: Cells, plain: Words) -> None:
        # Where on the line each row's own cells start, and where the row does.
        self._firsts = np.minimum(np.arange(self._rows) * self._owned, self._length - self._owned)
        self._starts = self._firsts - self._halo
        if self._settings.space.edges != "wrap":
            self._starts = self._starts.clip(0, self._length - self._width)
        self._spread(cells.state_window(self.box).reshape(-1), plain)

    def _spread(self, line: States, plain: Words) -> None:
        padded = np.concatenate([line[-self._width :], line, line[: self._width]])
        windows = np.lib.stride_tricks.sliding_window_view(padded, self._width)
        plain[0] = np.packbits(windows[self._starts + self._width], 1, "little").view(np.uint64)
        self._good_until = self.elapsed + self._halo

    def _joined(self) -> States:
        rows = np.unpackbits(self.plain(keep=False)[0].view(np.uint8), 1, None, "little")
        line, owned = np.empty(self._length, np.uint8), self._owned
        for row, first, start in zip(
            rows, self._firsts.tolist(), self._starts.tolist(), strict=True
        ):
            line[first : first + owned] = row[first - start :][:owned]
        return line
