"""A picture as a few kinds of shape, so that PNG, GIF and SVG share one layout."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from .sampling import Tones

Colour = tuple[int, int, int]
Point = tuple[int, int]

HUES = 9
SMALLEST_RULED_CELL = 5


def mix(first: Colour, second: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(first, second, strict=True))
    return red, green, blue


@dataclass(frozen=True)
class Theme:
    paper: Colour
    ink: Colour
    muted: Colour
    tile: Colour
    # Live cells in the middle layer, half way out, and in the outermost layers.
    ramp: tuple[Colour, Colour, Colour]

    @property
    def empty_tile(self) -> Colour:
        return mix(self.paper, self.tile, 0.45)

    def hue(self, distance: float) -> Colour:
        """The colour of live cells, from 0 in the middle layer to 1 in the outermost."""
        along = 2 * round(min(1, distance) * (HUES - 1)) / (HUES - 1)
        near, half, far = self.ramp
        return mix(near, half, along) if along < 1 else mix(half, far, along - 1)


def distance_out(index: int, count: int) -> float:
    """How far a layer is from the middle of `count`: 0 there, and up to 1 at the ends."""
    return abs(2 * index - count + 1) / max(count - 1, 6)


BLACK, WHITE = (0, 0, 0), (255, 255, 255)
PALETTES = {
    "light": Theme(
        paper=WHITE,
        ink=(24, 26, 46),
        muted=(98, 103, 128),
        tile=(232, 234, 244),
        ramp=((61, 64, 214), (200, 52, 146), (240, 124, 20)),
    ),
    "dark": Theme(
        paper=(13, 15, 30),
        ink=(238, 240, 250),
        muted=(148, 154, 184),
        tile=(33, 37, 64),
        ramp=((255, 204, 92), (255, 112, 166), (125, 190, 255)),
    ),
}


@dataclass(frozen=True)
class Text:
    """One line. `at` is on its baseline."""

    at: Point
    text: str
    size: int
    colour: Colour
    anchor: Literal["start", "middle", "end"] = "start"


def text_width(text: str, size: int) -> int:
    """Enough room for a line in any common sans-serif font."""
    return round(0.56 * size * len(text))


@dataclass(frozen=True)
class Tile:
    """One layer of cells, `scale` pixels each, with lines between them if `ruling` is a colour."""

    at: Point
    tones: Tones
    scale: int
    dead: Colour
    live: Colour
    ruling: Colour | None


@dataclass(frozen=True)
class Polygon:
    corners: tuple[Point, ...]
    colour: Colour


@dataclass(frozen=True)
class Stamps:
    """One small figure, drawn with its top-left corner at each row of `places` in turn."""

    figure: tuple[Polygon, ...]
    places: NDArray[np.int64]


Shape = Text | Tile | Polygon | Stamps


@dataclass
class Scene:
    """Shapes, back to front."""

    width: int
    height: int
    paper: Colour
    shapes: list[Shape] = field(default_factory=list)
