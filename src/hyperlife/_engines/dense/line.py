"""A long line under an elementary rule, cut into overlapping rows to fill a plane's vectors.

Such a rule reads only its own row. Each row owns a stretch of the line and has a halo on both
sides, which goes wrong by a cell a generation. A row at a wall ends there, and needs none.
"""

import numpy as np

from ..._cells import Bitmap, Cells, States, Words
from ..._space import Box, corner, lengths
from ..base import Settings
from .plane import PlaneBoard

SHORTEST = 4096  # cells; no row is wider
_ROWS_AT_ONCE = 32
_MOST_OWNED = 3072
_LEAST_HALOS = 512


class LineBoard:
    def __init__(self, box: Box, wraps: bool, settings: Settings) -> None:
        self.box, self._wraps, self._settings = box, wraps, settings
        (self._length,) = lengths(box)
        self._rows = _ROWS_AT_ONCE * -(-self._length // (_ROWS_AT_ONCE * _MOST_OWNED))
        self._owned = -(-self._length // self._rows)
        self._width = (self._owned // _LEAST_HALOS + 2) * _LEAST_HALOS
        self._halo = (self._width - self._owned) // 2
        self._inner = PlaneBoard((range(self._width), range(self._rows)), (False, False), settings)

    @property
    def bytes_needed(self) -> int:
        """The line and its rows are a byte a cell while the halos are filled."""
        return self._inner.bytes_needed + 2 * self._length + self._rows * self._width

    @property
    def elapsed(self) -> int:
        return self._inner.elapsed

    def skip_to(self, generation: int) -> None:
        self._inner.skip_to(generation)

    def fill(self, cells: Cells, elapsed: int = 0) -> None:
        self._settings.memory.require(self.bytes_needed, "The board")
        # Where on the line each row's own cells start, and where the row does.
        self._firsts = np.minimum(np.arange(self._rows) * self._owned, self._length - self._owned)
        self._starts = self._firsts - self._halo
        if not self._wraps:
            self._starts = self._starts.clip(0, self._length - self._width)
        rows = self._cut(cells.state_window(self.box).reshape(-1))
        self._inner.fill(Bitmap(rows, (0, 0)), elapsed)
        self._good_until = elapsed + self._halo
        self.tuning = self._inner.tuning

    def step(self, most: int) -> None:
        if self.elapsed >= self._good_until:
            rows = self._cut(self._joined())
            self._inner.edit(lambda words: np.copyto(words, rows))
            self._good_until = self.elapsed + self._halo
        self._inner.step(min(most, self._good_until - self.elapsed))

    def cells(self, keep: bool) -> Cells:
        return Bitmap.of(self._joined().view(np.bool_), corner(self.box))

    def _cut(self, line: States) -> Words:
        padded = np.concatenate([line[-self._width :], line, line[: self._width]])
        windows = np.lib.stride_tricks.sliding_window_view(padded, self._width)
        return np.packbits(windows[self._starts + self._width], 1, "little").view(np.uint64)

    def _joined(self) -> States:
        rows = np.unpackbits(self._inner.plain(keep=False)[0].view(np.uint8), 1, None, "little")
        line, owned = np.empty(self._length, np.uint8), self._owned
        for row, first, start in zip(
            rows, self._firsts.tolist(), self._starts.tolist(), strict=True
        ):
            line[first : first + owned] = row[first - start :][:owned]
        return line
