"""A picture as a few kinds of shape, so that every kind of file shares one layout."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from .._rules.transition import Colour as Colour
from .sampling import Tones

Point = tuple[int, int]
Anchor = Literal["start", "middle", "end"]
Legend = list[tuple[Colour, str]]  # what each colour stands for

HUES = 9
SMALLEST_RULED_CELL = 5
_MOST_OUTLINED = 50_000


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

    def hue(self, distance: float) -> Colour:
        """The colour of live cells, from 0 in the middle layer to 1 in the outermost."""
        along = 2 * round(min(1, distance) * (HUES - 1)) / (HUES - 1)
        near, half, far = self.ramp
        return mix(near, half, along) if along < 1 else mix(half, far, along - 1)


def distance_out(index: int, count: int) -> float:
    """How far a layer is from the middle of `count`: 0 there, and up to 1 at the ends."""
    return abs(2 * index - count + 1) / max(count - 1, 6)


def evenly(numbers: Sequence[int], most: int) -> list[int]:
    """All of them, or as many as may be, from the first to the last."""
    if len(numbers) <= most:
        return list(numbers)
    return [numbers[round(n * (len(numbers) - 1) / (most - 1))] for n in range(most)]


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
    anchor: Anchor = "start"


def text_width(text: str, size: int) -> int:
    """Enough room for a line in any common sans-serif font."""
    return round(0.56 * size * len(text))


@dataclass(frozen=True)
class LayerImage:
    """One layer of cells, `scale` pixels each, with lines between them if `ruling` is a colour."""

    at: Point
    tones: Tones
    scale: int
    colours: tuple[Colour, ...]  # one for each tone
    ruling: Colour | None
    is_hexagonal: bool = False


@cache
def gradient(dead: Colour, live: Colour) -> tuple[Colour, ...]:
    return tuple(mix(dead, live, tone / 255) for tone in range(256))


@dataclass(frozen=True)
class Colouring:
    """How one frame's samples are coloured."""

    theme: Theme
    # Each state's colour, unless cells are coloured by their layer.
    states: tuple[Colour, ...] | None = None
    # Otherwise a sample is a tone, which tells how many cells differ from the background.
    are_samples_states: bool = False
    background: int = 0

    def of_layer(self, distance: float, *, is_faint: bool = False) -> tuple[Colour, ...]:
        dead, live, *others = self.states or (self.theme.tile, self.theme.hue(distance))
        if is_faint and not self.background:
            dead = mix(self.theme.paper, dead, 0.45)
        if self.are_samples_states:
            return dead, live, *others
        return gradient(live, dead) if self.background else gradient(dead, live)


@dataclass(frozen=True)
class Polyline:
    points: tuple[Point, ...]
    colour: Colour


def arrow(start: Point, end: Point, colour: Colour, heads: int = 1) -> list[Polyline]:
    heading = complex(end[0] - start[0], end[1] - start[1])
    heading /= abs(heading) or 1
    lines = [Polyline((start, end), colour)]
    for head in range(heads):
        barbs = (complex(*end) + heading * (at - 6 * head) for at in (-6 - 4j, 0, -6 + 4j))
        lines.append(Polyline(tuple((round(at.real), round(at.imag)) for at in barbs), colour))
    return lines


@dataclass(frozen=True)
class Polygon:
    corners: tuple[Point, ...]
    colour: Colour


@dataclass(frozen=True)
class Stamps:
    """Small glyphs, drawn in turn. A row of `places` is a top-left corner, and which glyph."""

    glyphs: tuple[tuple[Polygon, ...], ...]
    places: NDArray[np.int64]


@dataclass(frozen=True)
class Inset:
    """Elements whose origin is at `at`."""

    at: Point
    elements: "list[Element]"


Element = Text | LayerImage | Polyline | Polygon | Stamps | Inset


@dataclass
class Scene:
    """Elements, back to front."""

    width: int
    height: int
    paper: Colour
    elements: list[Element] = field(default_factory=list)
    description: str = ""


def are_outlined(elements: list[Element]) -> bool:
    """Whether a vector file gives these tiles' cells as shapes. Many, or shaded, are an image."""
    tiles = [element for element in elements if isinstance(element, LayerImage)]
    shapes = sum(5 * t.tones.size if t.is_hexagonal else np.count_nonzero(t.tones) for t in tiles)
    is_shaded = any(len(t.colours) == 256 and (t.tones % 255).any() for t in tiles)
    return bool(shapes <= _MOST_OUTLINED) and not is_shaded
