"""A picture as a few kinds of shape, so that every kind of file shares one layout."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._rules.transition import Colour
from .sampling import Tones

Point = tuple[int, int]
Anchor = Literal["start", "middle", "end"]
Legend = list[tuple[Colour, str]]  # what each colour stands for

# In cell widths: near enough to the square root of 3/4, and exact in binary.
ROW_PITCH = 7 / 8
# A hexagon's corners, from its middle. It is a third taller than a row.
CORNERS = tuple(
    (x / 2, y * ROW_PITCH / 3) for x, y in ((0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1))
)


def evenly(numbers: Sequence[int], most: int) -> list[int]:
    """All of them, or as many as may be, from the first to the last."""
    if len(numbers) <= most:
        return list(numbers)
    return [numbers[round(n * (len(numbers) - 1) / (most - 1))] for n in range(most)]


class Text(NamedTuple):
    """One line. `at` is on its baseline."""

    at: Point
    text: str
    size: int
    colour: Colour
    anchor: Anchor = "start"


def text_width(text: str, size: int) -> int:
    """Enough room for a line in any common sans-serif font."""
    return round(0.56 * size * len(text))


class LayerImage(NamedTuple):
    """One layer of cells, `scale` pixels each, with lines between them if `ruling` is a colour."""

    at: Point
    tones: Tones
    scale: int
    colours: tuple[Colour, ...]  # one for each tone
    ruling: Colour | None
    is_hexagonal: bool = False


class Polyline(NamedTuple):
    points: tuple[Point, ...]
    colour: Colour


class Polygon(NamedTuple):
    corners: tuple[Point, ...]
    colour: Colour


class Stamps(NamedTuple):
    """Small glyphs, drawn in turn. A row of `places` is a top-left corner, and which glyph."""

    glyphs: tuple[tuple[Polygon, ...], ...]
    places: NDArray[np.int64]


class Inset(NamedTuple):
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


def hexagons_span(columns: int, rows: int) -> tuple[float, float]:
    """The width and height of a parallelogram of cells."""
    return columns + (rows - 1) / 2, (rows + 1 / 3) * ROW_PITCH


def hexagon_middle(x: float, y: float, rows: int) -> tuple[float, float]:
    """Each row lies half a cell left of the one above, so NE and SW are not neighbours."""
    return x + (rows - y) / 2, (y + 2 / 3) * ROW_PITCH
