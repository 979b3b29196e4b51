"""Which part of the xy plane a window shows. Exact, because coordinates have no limit."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from .._drawing.scene import ROW_PITCH
from .._space import Box, Cell, lengths, overlap

_LEVELS = (-4000, 7)
_STEPS_AN_OCTAVE = 32
_HALF = Fraction(1, 2)
_ROW_PITCH = Fraction(ROW_PITCH)

ExactPoint = tuple[Fraction, Fraction]


class Camera(NamedTuple):
    """The point `(x, y)` is in the middle of the window, and a cell is about 2^level pixels.

    They are measured on the page, in cell widths. That matters for hexagons, each row of which
    lies half a cell left of the one above.
    """

    x: Fraction = _HALF
    y: Fraction = _HALF
    level: float = 0
    is_hexagonal: bool = False

    @property
    def scale(self) -> Fraction:
        """Pixels to a cell: a whole number once cells are large enough to look uneven."""
        octave = math.floor(self.level)
        if octave >= 2:
            return Fraction(int(2**self.level + 1e-6))
        steps = int(2 ** (self.level - octave) * _STEPS_AN_OCTAVE)
        return Fraction(steps, _STEPS_AN_OCTAVE) * Fraction(2) ** octave

    @property
    def zoom(self) -> int:
        """The least zoom at which a sample of 2^zoom cells fills a pixel."""
        return max(0, -math.floor(self.level))

    def fitted(self, box: Box, width: float, height: float, closest: float) -> "Camera":
        """Centred on a box that fills the room, with at most `closest` pixels to a cell."""
        box = self._around(box)
        across, down = map(math.log2, lengths(box))
        x, y = (Fraction(axis.start + axis.stop, 2) for axis in box)
        level = min(math.log2(closest), math.log2(width) - across, math.log2(height) - down)
        return Camera(x, y, level, self.is_hexagonal)

    def panned(self, right: int, down: int) -> "Camera":
        return self._replace(x=self.x + right / self.scale, y=self.y + down / self.scale)

    def magnified(self, octaves: float, right: int = 0, down: int = 0) -> "Camera":
        """Zoomed in, keeping still the point that is so many pixels from the middle."""
        level = min(max(self.level + octaves, min(self.level, _LEVELS[0])), _LEVELS[1])
        return self.panned(right, down)._replace(level=level).panned(-right, -down)

    def corner(self, width: int, height: int) -> ExactPoint:
        """The window's top-left point, moved so that cells begin on whole pixels."""
        scale = self.scale
        return (
            math.floor(self.x * scale - Fraction(width, 2)) / scale,
            math.floor(self.y * scale - Fraction(height, 2)) / scale,
        )

    def visible(self, width: int, height: int) -> Box:
        """The cells in the window. For hexagons, a box that holds them."""
        across, down = self._window(width, height)
        if not self.is_hexagonal:
            return across, down
        spare = 2**self.zoom
        top, bottom = down.start // _ROW_PITCH - spare, down.stop // _ROW_PITCH + 2 * spare
        return range(across.start + top // 2, across.stop + bottom // 2 + 1), range(top, bottom)

    def shows(self, box: Box, width: int, height: int) -> bool:
        """Whether all of a box is in the window."""
        box = self._around(box)
        return overlap(box, self._window(width, height)) == box

    def _laid(self, x: Fraction | int, y: Fraction | int) -> ExactPoint:
        """Where a point of the lattice lies on the page. A cell is named by its top-left corner."""
        if self.is_hexagonal:
            return x - (y - _HALF) / 2, y * _ROW_PITCH
        return Fraction(x), Fraction(y)

    def step(self, right: int, down: int) -> tuple[float, float]:
        """How far a move of so many cells goes on the page."""
        return (right - down / 2, down * ROW_PITCH) if self.is_hexagonal else (right, down)

    def pixel_of(self, point: Iterable[Fraction | int], width: int, height: int) -> ExactPoint:
        (x, y), (left, top) = self._laid(*point), self.corner(width, height)
        return (x - left) * self.scale, (y - top) * self.scale

    def middle_of(self, cell: Cell, width: int, height: int) -> ExactPoint:
        return self.pixel_of((at + _HALF for at in cell), width, height)

    def cell_at(self, right: int, down: int, width: int, height: int) -> Cell:
        """The cell under the middle of a pixel."""
        left, top = self.corner(width, height)
        x, y = left + (right + _HALF) / self.scale, top + (down + _HALF) / self.scale
        if not self.is_hexagonal:
            return math.floor(x), math.floor(y)

        def size_that_reaches(cell: Cell) -> Fraction:
            middle_x, middle_y = self._laid(cell[0] + _HALF, cell[1] + _HALF)
            across, rows = abs(x - middle_x), abs(y - middle_y) / _ROW_PITCH
            return max(2 * across, across + rows * 3 / 2)

        above = math.floor(y / _ROW_PITCH - _HALF)
        near = [(math.floor(x + row * _HALF), row) for row in (above, above + 1)]
        return min(near, key=size_that_reaches)

    def _window(self, width: int, height: int) -> Box:
        return tuple(
            range(math.floor(start), math.ceil(start + pixels / self.scale))
            for start, pixels in zip(self.corner(width, height), (width, height), strict=True)
        )

    def _around(self, box: Box) -> Box:
        """The part of the page that a box of cells takes."""
        if not self.is_hexagonal:
            return box
        x, y = box
        return (
            range(x.start - y.stop // 2, x.stop - y.start // 2),
            range(math.floor(y.start * _ROW_PITCH), math.ceil(y.stop * _ROW_PITCH)),
        )
