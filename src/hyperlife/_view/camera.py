"""Which part of the xy plane a window shows. Exact, because coordinates have no limit."""

import math
from dataclasses import dataclass
from fractions import Fraction

from .._space import Box, lengths

_LEVELS = (-4000, 7)
_STEPS_AN_OCTAVE = 32


@dataclass
class Camera:
    """The point `(x, y)` is in the middle of the window, and a cell is about 2^level pixels."""

    x: Fraction = Fraction(1, 2)
    y: Fraction = Fraction(1, 2)
    level: float = 0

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

    def fit(self, box: Box, width: float, height: float, closest: float) -> None:
        """Centre on a box and fill the room, with at most `closest` pixels to a cell."""
        across, down = lengths(box)
        self.x, self.y = (Fraction(axis.start + axis.stop, 2) for axis in box)
        self.level = min(
            math.log2(closest),
            math.log2(width) - math.log2(across),
            math.log2(height) - math.log2(down),
        )

    def pan(self, right: int, down: int) -> None:
        self.x += right / self.scale
        self.y += down / self.scale

    def magnify(self, octaves: float, right: int = 0, down: int = 0) -> None:
        """Zoom in, keeping still the point that is so many pixels from the middle."""
        self.pan(right, down)
        self.level = min(max(self.level + octaves, min(self.level, _LEVELS[0])), _LEVELS[1])
        self.pan(-right, -down)

    def corner(self, width: int, height: int) -> tuple[Fraction, Fraction]:
        """The window's top-left point, moved so that cells begin on whole pixels."""
        scale = self.scale
        return (
            math.floor(self.x * scale - Fraction(width, 2)) / scale,
            math.floor(self.y * scale - Fraction(height, 2)) / scale,
        )

    def visible(self, width: int, height: int) -> Box:
        return tuple(
            range(math.floor(start), math.ceil(start + pixels / self.scale))
            for start, pixels in zip(self.corner(width, height), (width, height), strict=True)
        )
